package io.sluice.planner.translate;

import io.sluice.core.join.Join;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.codegen.ConstantEvaluator;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AsofJoin;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.ImmutableBitSet;

/** Plans an ASOF JOIN in a continuous query. */
record AsofJoinTranslator(FromTranslator from, AsofJoin join) {
  /** The pairs, of which the conditions of WHERE may already have left some out. */
  Relation translate(List<RexNode> where, ImmutableBitSet needed) {
    AsofConditions.check(join);
    Join.Type type = join.getJoinType() == JoinRelType.LEFT_ASOF ? Join.Type.LEFT : Join.Type.INNER;
    int width = join.getLeft().getRowType().getFieldCount();
    RexCall match = (RexCall) join.getMatchCondition();

    JoinPredicates predicates = AsofConditions.predicates(join);
    List<RexNode> on = new ArrayList<>(predicates.onPairs());
    List<RexNode> constants =
        RowTranslator.conjuncts(join.getCondition()).stream()
            .filter(one -> ConstantEvaluator.isConstant(one) && !one.isAlwaysTrue())
            .toList();
    ImmutableBitSet used = needed.union(RelOptUtil.InputFinder.bits(on, match));

    // A condition of WHERE on the right side would give an event another partner.
    List<RexNode> onLeft =
        ClockTranslator.without(where).stream()
            .takeWhile(
                condition ->
                    RexUtil.isDeterministic(condition)
                        && Expressions.inputsOf(List.of(condition)).length() <= width)
            .toList();
    Relation left = side(join.getLeft(), onLeft, used.intersect(ImmutableBitSet.range(width)));
    Relation right =
        side(
            join.getRight(),
            Expressions.concat(constants, predicates.onRight()),
            Expressions.after(used, width));
    TimeBounds bounds =
        new TimeBounds(new JoinPredicates(List.of(match), width, type), left, right);
    check(bounds);
    if (!bounds.conditions().contains(match)) {
      on.add(
          Expressions.REX.makeCall(
              SqlStdOperatorTable.EQUALS,
              unlessNull(match.getOperands().get(0)),
              unlessNull(match.getOperands().get(1))));
    }
    return new JoinTranslator(type, new JoinPredicates(on, width, type), needed, from.stateTtl())
        .asOf(bounds.timed(left, true), bounds.timed(right, false), -bounds.upper());
  }

  private Relation side(RelNode rel, List<RexNode> conditions, ImmutableBitSet needed) {
    Relation rows = from.translate(rel, conditions, needed, null);
    if (LookupTranslator.isTable(rows) || TemporalJoinTranslator.isTable(rows)) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "In a continuous query, ASOF JOIN needs two streams; a plain JOIN gives each event a"
              + " table's rows of its moment, and a plain SELECT has ASOF JOIN on tables");
    }
    rows = WindowTranslator.close(rows.select(Expressions.onlyNeeded(rows.columns(), needed)));
    rows.source().traits().refuseChanging(SqlParserPos.ZERO, "ASOF JOIN");
    return rows;
  }

  private static void check(TimeBounds bounds) {
    if (bounds.lower() != Long.MIN_VALUE) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "In a continuous query, ASOF JOIN can only look back (left time >= or > right time),"
              + " since an event would wait without end for a key's next one, and hold up all later"
              + " rows; bound the wait with an interval join, or use a plain SELECT");
    }
    if (bounds.upper() == Long.MAX_VALUE) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "In a continuous query, MATCH_CONDITION must compare the times of the two sides. Each is"
              + " rowtime, a TIMESTAMP column that is a DATETIME or in milliseconds, or a bound of"
              + " a window, plus or minus a constant interval of days or less");
    }
  }

  /** A key by which a row that has no value for its time joins nothing. */
  private static RexNode unlessNull(RexNode time) {
    return Expressions.onlyIf(
        Expressions.REX.makeCall(SqlStdOperatorTable.IS_NOT_NULL, time), Expressions.ONE);
  }
}
