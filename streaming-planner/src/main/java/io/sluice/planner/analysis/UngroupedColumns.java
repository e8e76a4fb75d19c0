package io.sluice.planner.analysis;

import static java.util.Objects.requireNonNull;

import io.sluice.core.aggregate.AggregateKind;
import io.sluice.planner.function.AggregateOperator;
import io.sluice.planner.function.FieldOperator;
import io.sluice.planner.function.OverMarker;
import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.util.Litmus;
import org.jspecify.annotations.Nullable;

/** Marks the columns that are neither grouped nor aggregated, which Calcite would refuse. */
final class UngroupedColumns extends SqlShuttle {
  private final List<SqlNode> grouped;

  private final boolean inWindow;

  UngroupedColumns(List<SqlNode> grouped, boolean inWindow) {
    this.inWindow = inWindow;
    this.grouped = grouped;
  }

  /** Those of a subquery are its own. */
  static boolean containsAggregate(@Nullable SqlNode node) {
    if (node instanceof SqlCall call) {
      return call.getOperator() instanceof AggregateOperator
          || (!call.isA(SqlKind.QUERY)
              && call.getOperandList().stream().anyMatch(UngroupedColumns::containsAggregate));
    }
    return node instanceof SqlNodeList list
        && list.stream().anyMatch(UngroupedColumns::containsAggregate);
  }

  /** Whether the expression reads no column but through the keys. */
  static boolean followsFrom(SqlNode expression, List<SqlNode> keys) {
    return !containsAggregate(new UngroupedColumns(keys, false).admit(expression));
  }

  SqlNode admit(SqlNode expression) {
    return requireNonNull(expression.accept(this));
  }

  @Override
  public SqlNode visit(SqlIdentifier name) {
    return isGrouped(name) ? name : mark(name);
  }

  @Override
  public @Nullable SqlNode visit(SqlCall call) {
    SqlOperator operator = call.getOperator();
    if (isGrouped(call)
        || call.isA(SqlKind.QUERY)
        || operator instanceof AggregateOperator
        || call.getKind() == SqlKind.FILTER) {
      return call;
    }
    if (operator instanceof OverMarker over
        && over.isBeforeWhere()
        && !(over.computation() instanceof OverMarker.Lag)
        && inWindow) {
      // Whoever asks a window for the latest value does not mean that of its first row.
      return AggregateOperator.of(AggregateKind.LAST_VALUE)
          .createCall(call.getParserPosition(), call);
    }
    boolean readsEvent =
        operator instanceof FieldOperator
            || (operator instanceof OverMarker over && over.isBeforeWhere());
    return readsEvent && !containsAggregate(call) ? mark(call) : super.visit(call);
  }

  private boolean isGrouped(SqlNode expression) {
    return grouped.stream()
        .anyMatch(
            group ->
                group instanceof SqlIdentifier && expression instanceof SqlIdentifier
                    ? SqlNodes.name(group).equalsIgnoreCase(SqlNodes.name(expression))
                    : group.equalsDeep(expression, Litmus.IGNORE));
  }

  private static SqlNode mark(SqlNode column) {
    return AggregateOperator.UNGROUPED.createCall(column.getParserPosition(), column);
  }
}
