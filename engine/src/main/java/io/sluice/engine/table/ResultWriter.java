package io.sluice.engine.table;

import com.google.common.collect.Lists;
import io.sluice.connectors.spi.Change;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.ValueKey;
import io.sluice.engine.api.TurnListener;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.planner.TableValues;
import io.sluice.planner.analysis.InsertedValues;
import io.sluice.planner.catalog.TableSchema;
import io.sluice.planner.statement.Constant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Writes a standing query's rows to a table. With a primary key, a row takes the place of the one
 * with its key, whose other columns stay, and a removal deletes that. For one thread at a time.
 */
public final class ResultWriter {
  /**
   * What the changes of one write leave of a key.
   *
   * @param row the last, with the DEFAULTs of the columns that the query does not write
   * @param wasDeleted whether the row that the table has was deleted before that
   */
  private record Outcome(List<@Nullable Object> row, boolean isRemoval, boolean wasDeleted) {}

  /** So many changes are converted at once, which takes many times the room that they do. */
  private static final int CHANGES_AT_ONCE = 1024;

  /** A commit copies its part several times, while the rest of the entry fills the heap. */
  private static final int PARTS_PER_TRANSACTION = 8;

  private final Tables tables;
  private final Transaction transaction;
  private final CatalogEntry table;
  private final TableSchema schema;
  private final List<Field> fields;
  private final List<Integer> key;
  private final TableValues values;
  private final List<Field> given;

  /** For each of the table's columns, its place among the query's, or -1. */
  private final int[] places;

  ResultWriter(
      Tables tables,
      CatalogEntry table,
      TableValues values,
      List<Field> given,
      List<Field> written) {
    this.tables = tables;
    this.transaction = tables.newTransaction(TurnListener.NONE);
    this.table = table;
    this.schema = (TableSchema) table.definition();
    this.fields = schema.fields();
    this.key = schema.keyColumns();
    this.values = values;
    this.given = given;
    this.places = fields.stream().mapToInt(written::indexOf).toArray();
  }

  /**
   * Commits the first changes, or all, and says how many those were.
   *
   * @param mayPart whether it may stop once they fill a share of what a transaction may hold
   * @param offsets gives what is to be stored with so many changes
   * @param refusals gets the reasons for those that the table cannot take, once they are committed
   */
  public int write(
      List<Change> changes,
      boolean mayPart,
      IntFunction<Map<String, String>> offsets,
      Consumer<String> refusals) {
    long most = mayPart ? tables.memory.mostBytesOfOne() / PARTS_PER_TRANSACTION : Long.MAX_VALUE;
    List<String> refused = new ArrayList<>();
    int count =
        transaction.statement(
            () -> {
              AtomicLong held = new AtomicLong();
              int done = 0;
              while (done < changes.size() && held.get() <= most) {
                int end = Math.min(changes.size(), done + CHANGES_AT_ONCE);
                writeSome(changes.subList(done, end), held, refused);
                done = end;
              }
              transaction.note(table, offsets.apply(done));
              return done;
            });
    refused.forEach(refusals);
    return count;
  }

  /** Safe on any thread. Later writes fail, as does one that has yet to commit. */
  void close() {
    transaction.closeAfterCommit();
  }

  private void writeSome(List<Change> changes, AtomicLong held, List<String> refusals) {
    Rows defaults = defaults(changes.size());
    List<List<@Nullable Object>> appended = new ArrayList<>();
    Map<ValueKey, Outcome> byKey = new LinkedHashMap<>();
    for (int index = 0; index < changes.size(); index++) {
      Change change = changes.get(index);
      List<@Nullable Object> row = defaults.box(index, fields);
      try {
        fill(row, change);
      } catch (SluiceException e) {
        if (!change.removal()) {
          refusals.add(e.getMessage());
        }
        continue;
      }
      if (key.isEmpty()) {
        appended.add(row);
      } else {
        byKey.merge(
            new ValueKey(key.stream().map(row::get).toList()),
            new Outcome(row, change.removal(), change.removal()),
            (earlier, next) ->
                new Outcome(row, next.isRemoval, earlier.wasDeleted || next.wasDeleted));
      }
    }
    TableEdit edit = transaction.edit(table, held);
    edit.add(
        Rows.of(fields, key.isEmpty() ? appended : replace(List.copyOf(byKey.values()), edit)));
  }

  /** Removes the rows with these keys, and gives those that are to take their places. */
  private List<List<@Nullable Object>> replace(List<Outcome> outcomes, TableEdit edit) {
    List<List<@Nullable Object>> old =
        edit.take(Rows.of(fields, Lists.transform(outcomes, Outcome::row)));
    List<List<@Nullable Object>> added = new ArrayList<>();
    for (int index = 0; index < outcomes.size(); index++) {
      Outcome outcome = outcomes.get(index);
      if (!outcome.isRemoval) {
        for (int column = 0;
            column < places.length && !outcome.wasDeleted && !old.get(index).isEmpty();
            column++) {
          if (places[column] < 0) {
            outcome.row.set(column, old.get(index).get(column));
          }
        }
        added.add(outcome.row);
      }
    }
    return added;
  }

  /** Of a removal only the key counts. */
  private void fill(List<@Nullable Object> row, Change change) {
    for (int column = 0; column < places.length; column++) {
      int place = places[column];
      if (change.removal() && !key.contains(column)) {
        continue;
      }
      if (place >= 0) {
        row.set(
            column,
            values.convert(
                InsertedValues.natural(
                    new Constant(given.get(place).type(), change.values().get(place)),
                    fields.get(column).type()),
                column));
      }
      if (row.get(column) == null && schema.columns().get(column).notNull()) {
        throw new SluiceException(
            ErrorCode.NULL_NOT_ALLOWED,
            "the column '%s' cannot be NULL, as it is in %s"
                .formatted(fields.get(column).name(), change.values()));
      }
    }
  }

  private Rows defaults(int count) {
    long now = tables.get(table).journal().clock().millis();
    List<Column> columns = new ArrayList<>();
    for (int column = 0; column < places.length; column++) {
      columns.add(
          places[column] < 0
              ? values.defaults(column, count, now)
              : Column.ofNulls(fields.get(column).type(), count));
    }
    return new Rows(count, columns);
  }
}
