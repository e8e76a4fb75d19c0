package io.sluice.engine.local;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.ingest.LiveStream;
import io.sluice.engine.table.TableEdit;
import io.sluice.planner.TableValues;
import io.sluice.planner.WritePlan;
import io.sluice.planner.analysis.WriteShape.Action;
import io.sluice.planner.analysis.WriteShape.Value;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.statement.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes the changes of one statement to a stored table, from the rows that its query gives.
 *
 * @param now the statement's time, for its DEFAULTs
 */
record TableWriter(WritePlan plan, TableValues values, TableEdit edit, long now) {

  /** The rows of an INSERT ... VALUES, for each of its runs. */
  void insert(List<List<@Nullable Object>> rows, int firstRow) {
    List<Action> actions = plan.shape().actions();
    ColumnBuilder[] columns = ColumnBuilder.of(plan.shape().columns(), rows.size());
    for (int row = 0; row < rows.size(); row++) {
      try {
        for (int column = 0; column < columns.length; column++) {
          columns[column].set(row, values.convert(rows.get(row).get(column), column));
        }
      } catch (SluiceException e) {
        throw LiveStream.refusal(firstRow + row, e.getMessage());
      }
    }
    int[] lacking = new int[rows.size()];
    for (int column = 0; column < columns.length; column++) {
      int count = 0;
      for (int row = 0; row < rows.size(); row++) {
        if (actions.get(row % actions.size()).values().get(column) instanceof Value.Default) {
          lacking[count++] = row;
        }
      }
      if (count > 0) {
        Column defaults = values.defaults(column, count, now);
        for (int index = 0; index < count; index++) {
          columns[column].copy(lacking[index], defaults, index);
        }
      }
    }
    edit.add(Rows.built(rows.size(), columns));
  }

  /** Takes the action of each row of the query, and says for how many there was one. */
  int change(Rows rows, List<Field> fields, List<Constant> parameters) {
    List<Action> actions = plan.shape().actions();
    if (!(plan.shape().statement() instanceof Statement.Merge)) {
      take(actions.get(0), rows, fields, parameters);
      return rows.size();
    }
    LongColumn chosen = (LongColumn) rows.column(fields.size() - 1);
    int[] selected = new int[rows.size()];
    int changed = 0;
    for (int action = 0; action < actions.size(); action++) {
      int count = 0;
      for (int row = 0; row < rows.size(); row++) {
        if (!chosen.isNull(row) && chosen.values()[row] == action) {
          selected[count++] = row;
        }
      }
      if (count > 0) {
        take(
            actions.get(action),
            count == rows.size() ? rows : rows.gather(selected, count),
            fields,
            parameters);
      }
      changed += count;
    }
    return changed;
  }

  private void take(Action action, Rows rows, List<Field> fields, List<Constant> parameters) {
    if (action.removes()) {
      edit.remove(new Rows(rows.size(), rows.columns().subList(0, plan.shape().columns().size())));
    }
    if (action.values().isEmpty()) {
      return;
    }
    List<Column> columns = new ArrayList<>();
    try {
      for (Value value : action.values()) {
        boolean stays = action.removes() && value.equals(new Value.Selected(columns.size()));
        columns.add(
            stays
                ? rows.column(columns.size())
                : column(value, columns.size(), rows, fields, parameters));
      }
    } catch (SluiceException e) {
      throw unchanged(e);
    }
    if (mayTakeAnothersPlace(action)) {
      edit.addLater(new Rows(rows.size(), columns));
    } else {
      edit.add(new Rows(rows.size(), columns));
    }
  }

  static SluiceException unchanged(SluiceException cause) {
    return new SluiceException(cause.code(), "Nothing was changed. " + cause.getMessage(), cause);
  }

  /** A MERGE must also not find its own new row where it has matched the old one twice. */
  private boolean mayTakeAnothersPlace(Action action) {
    return plan.shape().statement() instanceof Statement.Merge
        || (action.removes()
            && requireNonNull(plan.shape().target().view()).key().stream()
                .anyMatch(
                    column -> !action.values().get(column).equals(new Value.Selected(column))));
  }

  private Column column(
      Value value, int column, Rows rows, List<Field> fields, List<Constant> parameters) {
    if (value instanceof Value.Default) {
      return values.defaults(column, rows.size(), now);
    }
    if (value instanceof Value.Selected selected) {
      return values.convert(
          rows.column(selected.column()),
          fields.get(selected.column()).type(),
          rows.size(),
          column);
    }
    DataType type = plan.shape().columns().get(column).type();
    ColumnBuilder built = new ColumnBuilder(type, rows.size());
    Object converted = null;
    for (int row = 0; row < rows.size(); row++) {
      if (row == 0 || value instanceof Value.Members) {
        int current = row;
        converted =
            values.convert(
                plan.valueOf(
                    value, type, parameters, place -> Writes.valueAt(rows, fields, current, place)),
                column);
      }
      built.set(row, converted);
    }
    return built.build();
  }
}
