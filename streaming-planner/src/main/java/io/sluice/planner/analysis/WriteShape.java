package io.sluice.planner.analysis;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.statement.QuerySyntax;
import io.sluice.planner.statement.Statement;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.apache.calcite.sql.SqlLiteral;

/**
 * An INSERT, UPDATE, DELETE or MERGE, taken apart into plain SELECTs and what is done with their
 * rows. A value that is only a parameter or a literal is no part of a SELECT, so one plan serves it
 * whatever its type, and it is converted straight to its column's.
 *
 * <p>For INSERT ... VALUES each action is one row, and the columns of the queries' single rows are
 * numbered as one list. Any other statement has one query, and takes one action for each of its
 * rows. In a MERGE the last column has the action's number, or NULL for none.
 *
 * @param columns those that each added row has a value for: all of a table's
 * @param literals what {@link Value.Literal} counts
 */
public record WriteShape(
    Statement.Write statement,
    StreamSchema target,
    List<Field> columns,
    List<Action> actions,
    List<SqlLiteral> literals,
    List<QuerySyntax> queries) {

  /**
   * One change of a row.
   *
   * @param removes whether the old row leaves, which is the first columns of the query
   * @param values those of the row that is added; none if none is
   */
  public record Action(boolean removes, List<Value> values) {}

  /** Where a value comes from. */
  public sealed interface Value {
    Value DEFAULT = new Default();

    record Parameter(int index) implements Value {}

    record Literal(int index) implements Value {}

    record Selected(int column) implements Value {}

    /** An ARRAY or a ROW, whose members need no common type. */
    record Members(List<Value> members) implements Value {}

    record Default() implements Value {}
  }

  /** What an INSERT names, as only the engine knows it. */
  public interface Targets {
    /** Refuses what the statement cannot write to. */
    StreamSchema require(Statement.Write statement);

    /** The columns of these names; for none, all that take a value. */
    List<Field> columns(List<String> names, StreamSchema target);
  }

  /**
   * Gives each parameter that no query has, with its column's type or ANY if it is only a member.
   */
  public void forEachParameter(BiConsumer<Integer, DataType> action) {
    for (Action each : actions) {
      for (int column = 0; column < each.values.size(); column++) {
        forEachParameter(each.values.get(column), columns.get(column).type(), action);
      }
    }
  }

  /** Checks the columns that the query of an INSERT ... SELECT has turned out to have. */
  public void requireWidth(List<Field> selected) {
    if (statement instanceof Statement.InsertSelect insert) {
      List<Value> values = actions.get(0).values;
      Map<Integer, String> named = new TreeMap<>();
      for (int column = 0; column < values.size(); column++) {
        if (values.get(column) instanceof Value.Selected place) {
          named.put(place.column(), columns.get(column).name());
        }
      }
      if (named.size() != selected.size()) {
        throw SqlNodes.invalid(
            insert.query().tree(),
            "this query gives %d columns, but the INSERT takes %d: %s"
                .formatted(selected.size(), named.size(), String.join(", ", named.values())));
      }
    }
  }

  /** Its line of an EXPLAIN. */
  public String explain() {
    String verb = "Insert into ";
    if (statement instanceof Statement.Update) {
      verb = "Update ";
    } else if (statement instanceof Statement.Delete) {
      verb = "Delete from ";
    } else if (statement instanceof Statement.Merge) {
      verb = "Merge into ";
    }
    return verb + target.displayName();
  }

  private static void forEachParameter(
      Value value, DataType type, BiConsumer<Integer, DataType> action) {
    if (value instanceof Value.Parameter parameter) {
      action.accept(parameter.index(), type);
    } else if (value instanceof Value.Members list) {
      list.members().forEach(member -> forEachParameter(member, DataType.ANY, action));
    }
  }
}
