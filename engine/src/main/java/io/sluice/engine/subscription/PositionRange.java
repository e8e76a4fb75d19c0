package io.sluice.engine.subscription;

import com.google.common.collect.Iterables;
import io.sluice.core.layout.Derivation;
import io.sluice.core.operator.Sharding;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.union.UnionSpec;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.runtime.CalcSpec;
import io.sluice.planner.runtime.ColumnCondition;
import io.sluice.planner.runtime.ValueRange;
import java.util.List;
import java.util.OptionalLong;

/**
 * The positions that one scan of a subscription asks for.
 *
 * @param after absent if it begins after the acknowledged rows
 * @param through {@code Long.MAX_VALUE} if it has no end
 */
record PositionRange(OptionalLong after, long through) {
  static final PositionRange NONE = new PositionRange(OptionalLong.empty(), 0);

  private static final PositionRange ALL = new PositionRange(OptionalLong.empty(), Long.MAX_VALUE);

  /** A bound below this is only where arithmetic on the position would overflow. */
  private static final long LOWEST_BOUND = Integer.MIN_VALUE;

  /** One for each of the plan's scans, in the order of a pipeline's inputs. */
  static List<PositionRange> of(PlanNode node) {
    if (node instanceof PlanNode.Scan) {
      return List.of(ALL);
    }
    if (node instanceof PlanNode.Step step && step.operator() instanceof CalcSpec calc) {
      PlanNode input = step.inputs().get(0);
      if (input instanceof PlanNode.Scan scan) {
        return List.of(of(scan, calc));
      }
      requireNoTestOfPosition(calc, input);
    }
    return node.inputs().stream().flatMap(input -> of(input).stream()).toList();
  }

  private static PositionRange of(PlanNode.Scan scan, CalcSpec filter) {
    int column =
        Iterables.indexOf(scan.columns(), read -> read.field().equals(StreamSchema.POSITION));
    ColumnCondition condition = column < 0 ? null : filter.scanConditions().byColumn().get(column);
    if (condition == null) {
      return ALL;
    }
    ValueRange range = condition.range(List.of());
    return new PositionRange(
        range.low() instanceof Long low && low > LOWEST_BOUND
            ? OptionalLong.of(Math.max(0, low - 1))
            : OptionalLong.empty(),
        range.high() instanceof Long high ? high : Long.MAX_VALUE);
  }

  /** Such a condition would not move the scan, and so would hide that rows are gone. */
  private static void requireNoTestOfPosition(CalcSpec filter, PlanNode input) {
    if (filter.conditions().stream()
        .flatMap(condition -> condition.nodes().stream())
        .anyMatch(
            part ->
                part.action() == Derivation.Action.COLUMN && isPosition(input, part.number()))) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "A condition on _position says where a subscription is read from, so it must come before"
              + " any join or union: write FROM (SELECT * FROM name WHERE _position > ?)");
    }
  }

  private static boolean isPosition(PlanNode node, int column) {
    if (node instanceof PlanNode.Scan scan) {
      return column < scan.columns().size()
          && scan.columns().get(column).field().equals(StreamSchema.POSITION);
    }
    if (!(node instanceof PlanNode.Step step)) {
      return false;
    }
    int origin =
        step.operator() instanceof UnionSpec
            ? column
            : step.operator().sharding().origins().applyAsInt(column);
    return origin != Sharding.NO_ORIGIN
        && step.inputs().stream().anyMatch(input -> isPosition(input, origin));
  }
}
