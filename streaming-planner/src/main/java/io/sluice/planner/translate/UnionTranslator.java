package io.sluice.planner.translate;

import io.sluice.core.union.UnionSpec;
import io.sluice.core.window.ColumnTime;
import io.sluice.planner.function.ClockOperator;
import io.sluice.planner.plan.PlanNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;

/** Plans UNION ALL. */
final class UnionTranslator {
  private UnionTranslator() {}

  static Relation translate(
      Union union, Demand demand, BiFunction<RelNode, Demand, Relation> inputs) {
    List<Relation> recipes = new ArrayList<>();
    for (RelNode branch : union.getInputs()) {
      Relation rows = WindowTranslator.close(inputs.apply(branch, Demand.inside(demand.needed())));
      List<RexNode> columns = new ArrayList<>();
      for (RexNode column : Expressions.onlyNeeded(rows.columns(), demand.needed())) {
        columns.add(
            Expressions.cast(
                column, union.getRowType().getFieldList().get(columns.size()).getType()));
      }
      recipes.add(rows.select(columns));
    }
    // A stamp that all branches share is left for later, where a condition can keep it true.
    List<RexNode> own = recipes.get(0).columns();
    ImmutableBitSet held =
        ImmutableBitSet.of(
            IntStream.range(0, own.size())
                .filter(
                    column ->
                        !ClockOperator.isStamp(own.get(column))
                            || recipes.stream()
                                .anyMatch(
                                    rows -> !rows.columns().get(column).equals(own.get(column))))
                .toArray());
    List<RowSource.Planned> branches =
        recipes.stream()
            .map(rows -> rows.compute(Expressions.onlyNeeded(rows.columns(), held)))
            .toList();
    RowSource.Planned first = branches.get(0);
    Map<Integer, ColumnRole> roles = new HashMap<>(first.roles());
    roles
        .keySet()
        .removeIf(
            column ->
                branches.stream().anyMatch(branch -> branch.role(column) != first.role(column)));
    Map<Integer, ColumnTime> times = new HashMap<>(first.times());
    branches.forEach(branch -> times.entrySet().retainAll(branch.times().entrySet()));
    PlanNode node =
        new PlanNode.Step(
            new UnionSpec(branches.size()),
            branches.stream().map(RowSource.Planned::node).toList());
    return Relation.of(
        new RowSource.Planned(
            node,
            first.fields(),
            roles,
            branches.stream().map(RowSource::traits).reduce(Traits::union).orElseThrow(),
            times),
        IntStream.range(0, own.size())
            .mapToObj(
                column ->
                    held.get(column)
                        ? Expressions.input(column, first.fields().get(column).type())
                        : own.get(column))
            .toList());
  }
}
