package io.sluice.planner.translate;

import io.sluice.planner.analysis.RelExpressions;
import io.sluice.planner.function.ClockOperator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/**
 * Writes a subquery's NOW() out in the comparisons that read it by a column's name. Past a join it
 * would else be a value that was computed once, and the comparison would go stale.
 */
final class StampInlining {
  /** Nested subqueries must not multiply an expression without end. */
  private static final int MOST_NODES = 1000;

  /** For each node that has been seen, the columns that are computed from the time alone. */
  private final IdentityHashMap<RelNode, Map<Integer, RexNode>> stamps = new IdentityHashMap<>();

  /** Takes each node after its inputs. */
  RelNode apply(RelNode rel) {
    Map<Integer, RexNode> read = new HashMap<>();
    int offset = 0;
    for (RelNode input : rel.getInputs()) {
      for (Map.Entry<Integer, RexNode> stamp : stamps.getOrDefault(input, Map.of()).entrySet()) {
        read.put(offset + stamp.getKey(), stamp.getValue());
      }
      offset += input.getRowType().getFieldCount();
    }
    boolean passesColumns =
        rel instanceof Filter || rel instanceof Join || rel instanceof Correlate;
    RelNode result =
        read.isEmpty() || !(passesColumns || rel instanceof Project)
            ? rel
            : RelExpressions.rewrite(rel, inComparisons(read));
    if (result instanceof Project project) {
      stamps.put(result, stampsOf(project, read));
    } else if (passesColumns) {
      stamps.put(result, read);
    }
    return result;
  }

  private static Map<Integer, RexNode> stampsOf(Project project, Map<Integer, RexNode> read) {
    Map<Integer, RexNode> found = new HashMap<>();
    for (int column = 0; column < project.getProjects().size(); column++) {
      RexNode value = project.getProjects().get(column);
      RexNode written =
          value instanceof RexInputRef input
              ? read.getOrDefault(input.getIndex(), value)
              : writtenOut(value, read);
      if (written.nodeCount() <= MOST_NODES && ClockOperator.isStamp(written)) {
        found.put(column, written);
      }
    }
    return found;
  }

  private static RexShuttle inComparisons(Map<Integer, RexNode> read) {
    return new RexShuttle() {
      @Override
      public RexNode visitCall(RexCall call) {
        return call.isA(SqlKind.BINARY_COMPARISON) || call.isA(SqlKind.SEARCH)
            ? writtenOut(call, read)
            : super.visitCall(call);
      }
    };
  }

  private static RexNode writtenOut(RexNode expression, Map<Integer, RexNode> read) {
    return expression.accept(
        new RexShuttle() {
          @Override
          public RexNode visitInputRef(RexInputRef input) {
            RexNode stamp = read.getOrDefault(input.getIndex(), input);
            // An outer join may have padded it.
            return input.getType().isNullable() && !stamp.getType().isNullable()
                ? Expressions.onlyIf(
                    Expressions.REX.makeCall(SqlStdOperatorTable.IS_NOT_NULL, input), stamp)
                : stamp;
          }
        });
  }
}
