package io.sluice.planner.translate;

import io.sluice.core.join.Join;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.codegen.ConstantEvaluator;
import io.sluice.planner.function.ClockOperator;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.core.AsofJoin;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;

/** Checks the conditions of an ASOF JOIN, in a continuous query and in a plain SELECT alike. */
final class AsofConditions {
  private AsofConditions() {}

  static void check(AsofJoin join) {
    RexNode match = join.getMatchCondition();
    List<RexNode> both = List.of(join.getCondition(), match);
    FromTranslator.refuseOverIn(both);
    if (!both.stream().allMatch(AsofConditions::readsOnlyItsRow)) {
      throw refusal(
          "The conditions of ASOF JOIN can read only its two sides, and no subquery, current time,"
              + " random value or outer query; filter a side by those in a subquery in FROM");
    }
    JoinPredicates on = predicates(join);
    if (!on.onPairs().stream().allMatch(one -> compares(on, one, Set.of(SqlKind.EQUALS)))) {
      throw refusal(
          "ON of ASOF JOIN takes equalities of the two sides, as in a.id = b.id, and conditions on"
              + " the right side alone; compare the times in MATCH_CONDITION, and test the chosen"
              + " pair in WHERE or with CASE");
    }
    if (!compares(on, match, SqlKind.ORDER_COMPARISON)) {
      throw refusal(
          "MATCH_CONDITION takes one comparison of the two sides by >=, >, <= or <, as in"
              + " a.ts >= b.ts; test the chosen pair in WHERE or with CASE");
    }
  }

  /** The conditions of ON that read a column. Only the right side's go to a side. */
  static JoinPredicates predicates(AsofJoin join) {
    return new JoinPredicates(
        RowTranslator.conjuncts(join.getCondition()).stream()
            .filter(condition -> !ConstantEvaluator.isConstant(condition))
            .toList(),
        join.getLeft().getRowType().getFieldCount(),
        Join.Type.LEFT);
  }

  private static boolean compares(JoinPredicates on, RexNode condition, Set<SqlKind> kinds) {
    return on.across(condition).filter(call -> call.isA(kinds)).isPresent();
  }

  private static boolean readsOnlyItsRow(RexNode condition) {
    return RexUtil.isDeterministic(condition)
        && !RexUtil.containsCorrelation(condition)
        && !ClockOperator.isIn(condition)
        && Expressions.find(
                List.of(condition),
                part ->
                    ClockOperator.isCurrentTime(part)
                        || FiniteSubqueries.isSubquery(part)
                        || Bindings.isArgument(part))
            .isEmpty();
  }

  private static SluiceException refusal(String message) {
    return new SluiceException(ErrorCode.UNSUPPORTED_QUERY, message);
  }
}
