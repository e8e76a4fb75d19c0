package io.sluice.planner.translate;

import static java.util.Objects.requireNonNull;

import io.sluice.core.join.Join;
import io.sluice.planner.finite.BoundRows;
import io.sluice.planner.finite.HashJoin;
import io.sluice.planner.plan.PlanNode;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Plans the join of two relations in a plain SELECT.
 *
 * @param nearest the MATCH_CONDITION of an ASOF JOIN
 * @param window the opening of an eKuiper window, within which events pair
 */
record FinitePairs(
    Join.Type type, @Nullable RexNode nearest, @Nullable RexCall window, Smaller smaller) {
  /** The side that is thought to have fewer rows. */
  enum Smaller {
    LEFT,
    RIGHT,
    UNKNOWN
  }

  /** One input while it is planned. */
  private static final class Side {
    final Relation rows;
    final OperatorInputs inputs = new OperatorInputs();
    final List<Integer> keys = new ArrayList<>();

    Side(Relation rows) {
      this.rows = rows;
    }
  }

  /** The left side's columns and then the right side's, which is how the conditions count them. */
  Relation join(
      Relation leftRows, Relation rightRows, List<RexNode> conditions, ImmutableBitSet needed) {
    int width = leftRows.columns().size();
    JoinPredicates predicates = new JoinPredicates(conditions, width, type);
    ImmutableBitSet read = needed.union(RelOptUtil.InputFinder.bits(predicates.onPairs(), nearest));
    // An ASOF JOIN looks back beyond the window, which is cut from its result.
    boolean windowed =
        window != null
            && nearest == null
            && FiniteNodes.hasEvents(leftRows.source())
            && FiniteNodes.hasEvents(rightRows.source());
    Side left = side(leftRows, predicates.onLeft(), read, windowed);
    Side right = side(rightRows, predicates.onRight(), Expressions.after(read, width), windowed);
    List<RexNode> rest = new ArrayList<>(predicates.onPairs());
    for (JoinPredicates.Equality equality : predicates.equalities()) {
      RexNode first = left.rows.resolve(equality.left());
      RexNode second = right.rows.resolve(equality.right());
      rest.remove(equality.whole());
      add(JoinKeys.ofFinite(first, second), left, right);
    }
    for (RexNode condition : rest) {
      Optional.ofNullable(NullSafeEquality.in(condition))
          .flatMap(predicates::across)
          .ifPresent(
              equality ->
                  keysOf(equality, left, right)
                      .withNulls()
                      .forEach(keys -> add(keys, left, right)));
    }
    HashJoin.Nearest partner =
        nearest == null ? null : nearest(predicates.across(nearest).orElseThrow(), left, right);
    ImmutableBitSet used = needed.union(Expressions.inputsOf(rest));
    List<RexNode> leftColumns = left.inputs.addWhole(left.rows.columns(), used);
    List<RexNode> rightColumns =
        right.inputs.addWhole(right.rows.columns(), Expressions.after(used, width));
    RowSource.Planned first = left.rows.compute(left.inputs.columns());
    RowSource.Planned second = right.rows.compute(right.inputs.columns());

    boolean swap = partner == null && isBetterHeld(first.node(), second.node());
    RowSource.Planned probe = swap ? second : first;
    RowSource.Planned held = swap ? first : second;
    List<RexNode> columns =
        Expressions.concat(
            RexUtil.shift(leftColumns, swap ? probe.fields().size() : 0),
            RexUtil.shift(rightColumns, swap ? 0 : probe.fields().size()));
    Join join =
        new Join(
            swap ? mirrored(type) : type,
            probe.fields(),
            held.fields(),
            (swap ? right : left).keys,
            (swap ? left : right).keys,
            JoinTranslator.condition(
                Expressions.resolve(rest, columns), probe.fields(), held.fields()));
    return Relation.of(planned(join, partner, probe, held), columns);
  }

  private Side side(
      Relation input, List<RexNode> conditions, ImmutableBitSet read, boolean windowed) {
    Relation filtered = FiniteSelect.filter(input, conditions);
    Relation rows =
        WindowTranslator.close(filtered.select(Expressions.onlyNeeded(filtered.columns(), read)));
    if (!windowed) {
      return new Side(rows);
    }
    // The rows of one window all have one time.
    Side side = new Side(FromTranslator.inWindow(rows, requireNonNull(window)));
    side.keys.add(side.inputs.add(Expressions.ROWTIME));
    return side;
  }

  private static void add(JoinKeys keys, Side left, Side right) {
    left.keys.add(left.inputs.add(keys.left()));
    right.keys.add(right.inputs.add(keys.right()));
  }

  private static JoinKeys keysOf(RexCall comparison, Side left, Side right) {
    return JoinKeys.ofFinite(
        left.rows.resolve(comparison.getOperands().get(0)),
        right.rows.resolve(comparison.getOperands().get(1)));
  }

  private static HashJoin.Nearest nearest(RexCall comparison, Side left, Side right) {
    JoinKeys values = keysOf(comparison, left, right);
    return new HashJoin.Nearest(
        left.inputs.add(Expressions.withoutNan(values.left())),
        right.inputs.add(Expressions.withoutNan(values.right())),
        comparison.isA(EnumSet.of(SqlKind.LESS_THAN, SqlKind.LESS_THAN_OR_EQUAL)),
        comparison.isA(EnumSet.of(SqlKind.LESS_THAN_OR_EQUAL, SqlKind.GREATER_THAN_OR_EQUAL)));
  }

  /** What stays the same is worth holding, and a history may be too large to hold. */
  private boolean isBetterHeld(PlanNode left, PlanNode right) {
    if (varies(left) != varies(right)) {
      return varies(right);
    }
    return smaller == Smaller.UNKNOWN
        ? FiniteNodes.isLarge(right) && !FiniteNodes.isLarge(left)
        : smaller == Smaller.LEFT;
  }

  private static boolean varies(PlanNode node) {
    return !BoundRows.readBy(node).isEmpty();
  }

  private static Join.Type mirrored(Join.Type type) {
    return switch (type) {
      case LEFT -> Join.Type.RIGHT;
      case RIGHT -> Join.Type.LEFT;
      case INNER, FULL -> type;
    };
  }

  /**
   * A pair has the later of its events' times, or in an ASOF JOIN the left one's; a table's rows
   * have none.
   */
  private static RowSource.Planned planned(
      Join join,
      HashJoin.@Nullable Nearest partner,
      RowSource.Planned probe,
      RowSource.Planned held) {
    HashJoin.Time time = HashJoin.Time.LEFT;
    if (FiniteNodes.hasEvents(held) && !FiniteNodes.hasEvents(probe)) {
      time = HashJoin.Time.RIGHT;
    } else if (FiniteNodes.hasEvents(held) && partner == null) {
      time = HashJoin.Time.LATER;
    }
    boolean ofHeld = time == HashJoin.Time.RIGHT;
    RowSource.Planned timed = ofHeld ? held : probe;
    Map<Integer, ColumnRole> roles = new HashMap<>();
    if (!(ofHeld ? join.type().padsLeftRows() : join.type().padsRightRows())) {
      timed
          .roles()
          .forEach(
              (column, role) -> roles.put(column + (ofHeld ? probe.fields().size() : 0), role));
    }
    if (time == HashJoin.Time.LATER) {
      roles.values().removeIf(ColumnRole.TIME::equals);
    }
    HashJoin operator =
        new HashJoin(join, partner, time, varies(probe.node()) && !varies(held.node()));
    return new RowSource.Planned(
        new PlanNode.Finite(operator, List.of(probe.node(), held.node())),
        join.outputFields(),
        roles,
        timed.traits().points(false));
  }
}
