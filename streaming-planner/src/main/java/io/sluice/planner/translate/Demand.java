package io.sluice.planner.translate;

import io.sluice.planner.codegen.ConstantEvaluator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * What the operators above want of a relation.
 *
 * @param needed the columns that are read; the others may come back as NULL
 * @param limits for a column that is filtered to be at most a number, that number
 * @param place how far inside the query the relation is
 */
record Demand(ImmutableBitSet needed, Map<Integer, RankLimit> limits, Place place) {
  /** The highest value that passes, and whether anything but that filter reads the column. */
  record RankLimit(long highest, boolean read) {}

  /** What stands between a relation and the reader. */
  enum Place {
    /** Only filters and projections, and the next aggregate is the outermost SELECT's. */
    OUTERMOST_SELECT,
    /** Only filters, projections and limits. */
    TOP,
    INSIDE
  }

  static Demand inside(ImmutableBitSet needed) {
    return new Demand(needed, Map.of(), Place.INSIDE);
  }

  /** The demand on the input of a projection. */
  Demand through(List<RexNode> projects) {
    Map<Integer, RankLimit> below = new HashMap<>();
    limits.forEach(
        (column, limit) -> {
          if (projects.get(column) instanceof RexInputRef input) {
            List<RexNode> others =
                needed.clear(column).asList().stream().map(projects::get).toList();
            below.put(
                input.getIndex(),
                new RankLimit(
                    limit.highest,
                    limit.read || Expressions.inputsOf(others).get(input.getIndex())));
          }
        });
    // Rows may be left out early only if no function here sees them first.
    return new Demand(
        Expressions.inputsOf(projects),
        OverTranslator.anyIn(projects) ? Map.of() : below,
        OverTranslator.anyIn(projects) ? Place.INSIDE : place);
  }

  /** The demand on the input of a filter. */
  Demand filteredBy(List<RexNode> conditions) {
    ImmutableBitSet all = needed.union(Expressions.inputsOf(conditions));
    if (!conditions.stream().allMatch(FromTranslator::isPlain)) {
      return inside(all);
    }
    Map<Integer, RankLimit> below = new HashMap<>();
    for (int column : all) {
      RankLimit above = limits.get(column);
      long highest = above == null ? Long.MAX_VALUE : above.highest;
      boolean read = above == null ? needed.get(column) : above.read;
      for (RexNode condition : conditions) {
        OptionalLong bound = upperBound(condition, column);
        highest = Math.min(highest, bound.orElse(Long.MAX_VALUE));
        boolean isOnlyBound =
            bound.isPresent() && (!condition.isA(SqlKind.EQUALS) || bound.getAsLong() == 1);
        read |= !isOnlyBound && Expressions.inputsOf(List.of(condition)).get(column);
      }
      if (highest != Long.MAX_VALUE) {
        below.put(column, new RankLimit(highest, read));
      }
    }
    return new Demand(all, below, place);
  }

  private static OptionalLong upperBound(RexNode condition, int column) {
    if (!(condition instanceof RexCall call) || !call.isA(SqlKind.BINARY_COMPARISON)) {
      return OptionalLong.empty();
    }
    for (int side = 0; side < 2; side++) {
      RexNode other = call.getOperands().get(1 - side);
      if (call.getOperands().get(side) instanceof RexInputRef input
          && input.getIndex() == column
          && SqlTypeUtil.isIntType(other.getType())
          && ConstantEvaluator.isConstant(other)
          && ConstantEvaluator.evaluate(other).value() instanceof Long bound) {
        return switch (side == 0 ? call.getKind() : call.getKind().reverse()) {
          case EQUALS, LESS_THAN_OR_EQUAL -> OptionalLong.of(bound);
          case LESS_THAN -> OptionalLong.of(Math.max(bound, 0) - 1);
          default -> OptionalLong.empty();
        };
      }
    }
    return OptionalLong.empty();
  }
}
