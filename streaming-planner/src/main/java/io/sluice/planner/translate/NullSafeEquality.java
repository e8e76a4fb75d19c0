package io.sluice.planner.translate;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.jspecify.annotations.Nullable;

/**
 * Recognises {@code a = b OR (a IS NULL AND b IS NULL)}. BI tools join by it, and Calcite makes it
 * of IS NOT DISTINCT FROM.
 */
final class NullSafeEquality {
  private NullSafeEquality() {}

  /** The equality, or null if the condition has another form. */
  static @Nullable RexNode in(RexNode condition) {
    List<RexNode> branches = operandsOf(condition, SqlKind.OR);
    for (int index = 0; branches.size() == 2 && index < 2; index++) {
      RexNode branch = branches.get(index);
      RexNode equality = operandsOf(branch, SqlKind.IS_TRUE).stream().findFirst().orElse(branch);
      Set<RexNode> absent =
          withoutCasts(
              operandsOf(branches.get(1 - index), SqlKind.AND).stream()
                  .flatMap(test -> operandsOf(test, SqlKind.IS_NULL).stream())
                  .toList());
      if (equality.isA(SqlKind.EQUALS)
          && absent.equals(withoutCasts(operandsOf(equality, SqlKind.EQUALS)))) {
        return equality;
      }
    }
    return null;
  }

  private static List<RexNode> operandsOf(RexNode expression, SqlKind kind) {
    return expression instanceof RexCall call && call.isA(kind) ? call.getOperands() : List.of();
  }

  private static Set<RexNode> withoutCasts(List<RexNode> values) {
    return values.stream().map(RexUtil::removeCast).collect(Collectors.toSet());
  }
}
