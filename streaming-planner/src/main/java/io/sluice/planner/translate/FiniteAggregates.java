package io.sluice.planner.translate;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.window.WindowAggregateSpec;
import io.sluice.planner.finite.DistinctRows;
import io.sluice.planner.finite.Grouping;
import io.sluice.planner.finite.SortRows;
import io.sluice.planner.finite.TumblingGroups;
import io.sluice.planner.function.AggregateOperator;
import io.sluice.planner.plan.PlanNode;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/** Plans one GROUP BY or DISTINCT of a plain SELECT. */
final class FiniteAggregates {
  private final Aggregate aggregate;
  private final Relation input;
  private final OperatorInputs inputs = new OperatorInputs();
  private final List<Integer> keys;

  private FiniteAggregates(Aggregate aggregate, Relation input) {
    this.aggregate = aggregate;
    this.input = input;
    keys =
        aggregate.getGroupSet().asList().stream()
            .map(input.columns()::get)
            .map(inputs::add)
            .toList();
  }

  static Relation translate(Aggregate aggregate, Relation input) {
    if (SeriesTranslator.isNeeded(aggregate)) {
      return SeriesTranslator.finite(aggregate, input);
    }
    boolean simple =
        aggregate.getGroupSets().size() == 1
            && aggregate.getAggCallList().stream()
                .allMatch(call -> call.getAggregation() instanceof AggregateOperator);
    Optional<Relation> inWindow =
        simple ? AggregateTranslator.insideWindow(aggregate, input) : Optional.empty();
    return inWindow
        .map(FiniteAggregates::asGrouping)
        .orElseGet(
            () -> {
              FiniteAggregates translator =
                  new FiniteAggregates(aggregate, WindowTranslator.close(input));
              return simple && aggregate.getAggCallList().isEmpty() && aggregate.getGroupCount() > 0
                  ? translator.distinct()
                  : translator.group();
            });
  }

  static boolean dependsOnOrder(Aggregate aggregate) {
    return aggregate.getAggCallList().stream()
        .anyMatch(
            call ->
                call.getAggregation() instanceof AggregateOperator function
                    && (function.spansWindows()
                        ? function.series() != null
                        : function.call(call.getArgList(), false).dependsOnOrder()));
  }

  /** The results of tumbling windows, from a grouping in place of the streaming operator. */
  static Relation asGrouping(Relation results) {
    if (!(results.source() instanceof RowSource.Planned rows
        && rows.node() instanceof PlanNode.Step step
        && step.operator() instanceof WindowAggregateSpec spec
        && TumblingGroups.canRun(spec))) {
      return results;
    }
    PlanNode events = step.inputs().get(0);
    if (spec.calls().stream().anyMatch(AggregateCall::dependsOnOrder)) {
      events =
          new PlanNode.Finite(
              new SortRows(spec.input(), List.of(), Long.MAX_VALUE), List.of(events));
    }
    PlanNode grouped = new PlanNode.Finite(new TumblingGroups(spec), List.of(events));
    return Relation.of(
        new RowSource.Planned(grouped, rows.fields(), rows.roles(), rows.traits()),
        results.columns());
  }

  private Relation distinct() {
    RowSource.Planned rows = input.compute(inputs.columns());
    Relation distinct = Relation.of(FiniteNodes.through(rows, new DistinctRows(rows.fields())));
    return distinct.select(keys.stream().map(distinct.columns()::get).toList());
  }

  private Relation group() {
    List<PlannedAggregate> calls =
        aggregate.getAggCallList().stream()
            .filter(call -> call.getAggregation() instanceof AggregateOperator)
            .map(call -> PlannedAggregate.of(call, input, inputs))
            .toList();
    List<AggregateCall> specs = calls.stream().map(PlannedAggregate::call).toList();
    RowSource.Planned rows = input.compute(inputs.columns());
    if (specs.stream().anyMatch(AggregateCall::dependsOnOrder)
        && !FiniteNodes.isInOrder(rows.node())) {
      rows = FiniteNodes.through(rows, new SortRows(rows.fields(), List.of(), Long.MAX_VALUE));
    }
    List<List<Integer>> sets =
        aggregate.getGroupSets().stream()
            .map(set -> set.asList().stream().map(aggregate.getGroupSet()::indexOf).toList())
            .toList();
    Grouping operator = new Grouping(rows.fields(), keys, sets, specs);
    Map<Integer, ColumnRole> roles = new HashMap<>();
    for (int key = 0; sets.size() == 1 && key < keys.size(); key++) {
      roles.put(key, rows.role(keys.get(key)));
    }
    List<RexNode> outputs = Expressions.inputs(operator.outputFields());
    List<RexNode> columns = new ArrayList<>(outputs.subList(0, keys.size()));
    int computed = 0;
    for (var call : aggregate.getAggCallList()) {
      if (call.getAggregation() instanceof AggregateOperator) {
        columns.add(calls.get(computed).result().apply(outputs.get(keys.size() + computed)));
        computed++;
      } else {
        columns.add(ofGroupingSet(call.getArgList(), Util.last(outputs)));
      }
    }
    return Relation.of(
        new RowSource.Planned(
            new PlanNode.Finite(operator, List.of(rows.node())),
            operator.outputFields(),
            roles,
            rows.traits().points(false)),
        columns);
  }

  /** GROUPING: a bit for each column that the row's set lacks, picked by the number of that set. */
  private RexNode ofGroupingSet(List<Integer> columns, RexNode number) {
    RexBuilder rex = Expressions.REX;
    List<RexNode> values = new ArrayList<>();
    for (ImmutableBitSet set : aggregate.getGroupSets()) {
      long bits = 0;
      for (int column : columns) {
        bits = 2 * bits + (set.get(column) ? 0 : 1);
      }
      values.add(rex.makeBigintLiteral(BigDecimal.valueOf(bits)));
    }
    return rex.makeCall(
        SqlStdOperatorTable.ITEM,
        rex.makeCall(SqlStdOperatorTable.ARRAY_VALUE_CONSTRUCTOR, values),
        rex.makeCall(SqlStdOperatorTable.PLUS, number, Expressions.ONE));
  }
}
