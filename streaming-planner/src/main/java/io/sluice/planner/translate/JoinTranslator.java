package io.sluice.planner.translate;

import io.sluice.core.datawindow.DataWindowSpec;
import io.sluice.core.grouping.GroupAggregateSpec;
import io.sluice.core.grouping.SlidingAggregateSpec;
import io.sluice.core.join.AsofJoinSpec;
import io.sluice.core.join.ChangingJoinSpec;
import io.sluice.core.join.IntervalJoinSpec;
import io.sluice.core.join.Join;
import io.sluice.core.operator.JoinCondition;
import io.sluice.core.operator.LimitSpec;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.spi.Field;
import io.sluice.core.window.Window;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.codegen.CalcCompiler;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.runtime.CalcSpec;
import io.sluice.planner.runtime.CompiledCondition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Plans the join of two relations of which neither is a lookup table. */
final class JoinTranslator {
  private final Join.Type type;
  private final JoinPredicates predicates;
  private final ImmutableBitSet needed;
  private final long stateTtl;

  /** The needed columns are those of both sides that something after the join reads. */
  JoinTranslator(Join.Type type, JoinPredicates predicates, ImmutableBitSet needed, long stateTtl) {
    this.type = type;
    this.predicates = predicates;
    this.needed = needed;
    this.stateTtl = stateTtl;
  }

  Relation join(Relation left, Relation right) {
    if (left.source().traits().changing() || right.source().traits().changing()) {
      return changing(left, right);
    }
    if (predicates.equalities().stream()
        .anyMatch(equality -> isSameWindow(equality, left, right))) {
      return withinWindows(left, right);
    }
    TimeBounds bounds = new TimeBounds(predicates, left, right);
    return bounds.isBounded()
        ? interval(bounds.timed(left, true), bounds.timed(right, false), bounds)
        : changing(left, right);
  }

  /** The results of one window all have one time, so equal windows are an interval of no length. */
  Relation withinWindows(Relation left, Relation right) {
    Sides sides = new Sides(left, right, Set.of());
    Traits traits = (type == Join.Type.RIGHT ? right : left).source().traits();
    return sides.result(
        new IntervalJoinSpec(sides.join, 0, 0), UnaryOperator.identity(), traits.points(false));
  }

  /** A pair has the time of its left event. */
  Relation asOf(Relation left, Relation right, long gap) {
    Sides sides = new Sides(left, right, Set.of());
    PlanNode node =
        new PlanNode.Step(
            new AsofJoinSpec(sides.join, gap, stateTtl),
            List.of(sides.left.node(), sides.right.node()));
    return Relation.of(
        new RowSource.Planned(
            node, sides.join.outputFields(), sides.left.roles(), sides.left.traits().points(false)),
        sides.columns);
  }

  private Relation interval(Relation left, Relation right, TimeBounds bounds) {
    Sides sides = new Sides(left, right, bounds.conditions());
    long lag = Math.max(Math.abs(bounds.lower()), Math.abs(bounds.upper()));
    return sides.result(
        new IntervalJoinSpec(sides.join, bounds.lower(), bounds.upper()),
        role -> role == ColumnRole.TIME ? ColumnRole.EARLIER_TIME : ColumnRole.NONE,
        left.source().traits().union(right.source().traits()).resultsOf(null).lagging(lag));
  }

  private Relation changing(Relation left, Relation right) {
    Sides sides = new Sides(left, right, Set.of());
    Traits inputs = left.source().traits().union(right.source().traits());
    ChangingJoinSpec.Mode mode = ChangingJoinSpec.Mode.IMMEDIATE;
    if (sides.left.hasDataWindow() || sides.right.hasDataWindow()) {
      boolean sameStream =
          windowedStream(sides.left.node())
              .filter(stream -> Optional.of(stream).equals(windowedStream(sides.right.node())))
              .isPresent();
      mode = sameStream ? ChangingJoinSpec.Mode.ORDERED_SAME_STREAM : ChangingJoinSpec.Mode.ORDERED;
    }
    return sides.result(
        new ChangingJoinSpec(
            sides.join,
            mode,
            Math.max(sides.left.ttl(stateTtl), sides.right.ttl(stateTtl)),
            List.of(
                UnidirectionalJoins.replacesRows(sides.left.node()),
                UnidirectionalJoins.replacesRows(sides.right.node()))),
        role -> ColumnRole.NONE,
        inputs.resultsOf(null).points(inputs.changing() || type != Join.Type.INNER));
  }

  private static boolean isSameWindow(
      JoinPredicates.Equality equality, Relation left, Relation right) {
    ColumnRole role = left.role(left.resolve(equality.left())).unlessNull();
    Window window = left.source().traits().closedBy();
    Window other = right.source().traits().closedBy();
    return role == right.role(right.resolve(equality.right())).unlessNull()
        && left.source().traits().identifiesWindow(role)
        && other != null
        && (other.equals(window)
            || (role == ColumnRole.WINDOW_END
                && !(window instanceof Window.Sliding)
                && !(other instanceof Window.Sliding)));
  }

  /** The one stream that the node reads, if each of its updates stays that of one arrival. */
  private static Optional<StreamSchema> windowedStream(PlanNode node) {
    if (!(node instanceof PlanNode.Step step)) {
      return node instanceof PlanNode.Scan scan ? Optional.of(scan.stream()) : Optional.empty();
    }
    boolean keepsUpdates =
        Set.of(
                DataWindowSpec.class,
                CalcSpec.class,
                GroupAggregateSpec.class,
                SlidingAggregateSpec.class,
                ChangingJoinSpec.class,
                LimitSpec.class)
            .contains(step.operator().getClass());
    Set<Optional<StreamSchema>> streams =
        step.inputs().stream().map(JoinTranslator::windowedStream).collect(Collectors.toSet());
    return keepsUpdates && streams.size() == 1 ? streams.iterator().next() : Optional.empty();
  }

  /**
   * The two inputs, computed. A column is computed before the join, since padding makes it NULL.
   */
  private final class Sides {
    private final RowSource.Planned left;
    private final RowSource.Planned right;
    private final List<RexNode> columns;
    private final Join join;

    /** The conditions that are {@code met} are so by the choice of operator. */
    Sides(Relation leftRows, Relation rightRows, Set<RexNode> met) {
      OperatorInputs leftInputs = new OperatorInputs();
      OperatorInputs rightInputs = new OperatorInputs();
      List<RexNode> rest = new ArrayList<>(predicates.onPairs());
      rest.removeAll(met);
      List<RexNode> leftValues = new ArrayList<>();
      List<RexNode> rightValues = new ArrayList<>();
      List<Integer> leftKeys = new ArrayList<>();
      List<Integer> rightKeys = new ArrayList<>();
      for (JoinPredicates.Equality equality : predicates.equalities()) {
        if (rest.remove(equality.whole())) {
          leftValues.add(leftRows.resolve(equality.left()));
          rightValues.add(rightRows.resolve(equality.right()));
          JoinKeys keys = JoinKeys.of(Util.last(leftValues), Util.last(rightValues));
          leftKeys.add(leftInputs.add(keys.left()));
          rightKeys.add(rightInputs.add(keys.right()));
        }
      }
      ImmutableBitSet used = needed.union(Expressions.inputsOf(rest));
      List<RexNode> leftColumns = leftInputs.addWhole(leftRows.columns(), used);
      List<RexNode> rightColumns =
          rightInputs.addWhole(rightRows.columns(), Expressions.after(used, leftColumns.size()));
      respell(leftKeys, leftValues, rightValues, leftInputs);
      respell(rightKeys, rightValues, leftValues, rightInputs);
      left = leftRows.compute(leftInputs.columns());
      right = rightRows.compute(rightInputs.columns());
      columns =
          Expressions.concat(
              leftColumns,
              rightColumns.stream()
                  .map(column -> RexUtil.shift(column, left.fields().size()))
                  .toList());
      join =
          new Join(
              type,
              left.fields(),
              right.fields(),
              leftKeys,
              rightKeys,
              condition(Expressions.resolve(rest, columns), left.fields(), right.fields()));
    }

    Relation result(OperatorSpec operator, UnaryOperator<ColumnRole> newRole, Traits traits) {
      Map<Integer, ColumnRole> roles = new HashMap<>();
      left.roles()
          .forEach(
              (column, role) ->
                  roles.put(
                      column,
                      type.padsRightRows() ? newRole.apply(role).padded() : newRole.apply(role)));
      right
          .roles()
          .forEach(
              (column, role) ->
                  roles.put(
                      left.fields().size() + column,
                      type.padsLeftRows() ? newRole.apply(role).padded() : newRole.apply(role)));
      PlanNode node = new PlanNode.Step(operator, List.of(left.node(), right.node()));
      return Relation.of(new RowSource.Planned(node, join.outputFields(), roles, traits), columns);
    }
  }

  /** A key that needs it gets a further column, after all others, where format 1 had none. */
  private static void respell(
      List<Integer> keys, List<RexNode> values, List<RexNode> others, OperatorInputs inputs) {
    for (int key = 0; key < keys.size(); key++) {
      Optional<RexNode> respelled = JoinKeys.respelled(values.get(key), others.get(key));
      if (respelled.isPresent()) {
        keys.set(key, inputs.add(respelled.get()));
      }
    }
  }

  /** Compiles conditions over the fields of a pair. */
  static @Nullable JoinCondition condition(
      List<RexNode> conditions, List<Field> left, List<Field> right) {
    if (conditions.isEmpty()) {
      return null;
    }
    return new CompiledCondition(
        CalcCompiler.compile(
            Stream.concat(left.stream(), right.stream()).toList(), conditions, List.of()));
  }
}
