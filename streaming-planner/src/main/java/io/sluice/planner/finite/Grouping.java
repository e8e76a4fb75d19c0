package io.sluice.planner.finite;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import io.sluice.planner.plan.FiniteOperator;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.runtime.CalcSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * GROUP BY. Output: the keys, NULL where a grouping set lacks them; the calls; the set's number. A
 * group has the time of its latest row.
 *
 * @param sets each as positions in {@code keys}
 */
public record Grouping(
    List<Field> input, List<Integer> keys, List<List<Integer>> sets, List<AggregateCall> calls)
    implements FiniteOperator {
  public List<Field> outputFields() {
    List<Field> fields = new ArrayList<>(Keys.fields(input, keys));
    calls.forEach(call -> fields.add(call.resultField(input)));
    fields.add(CalcSpec.GROUPING_SET);
    return fields;
  }

  @Override
  public void run(List<PlanNode> inputs, FiniteRun run, Consumer<Batch> output) {
    boolean timed = run.isTimed(inputs.get(0));
    List<GroupLayout> layouts =
        sets.stream()
            .map(set -> new GroupLayout(input, set.stream().map(keys::get).toList(), calls, timed))
            .toList();
    try (HashAggregation groups = new HashAggregation(run, layouts)) {
      run.open(inputs.get(0), ScanFilter.NONE, groups::read);
      for (int set = 0; set < sets.size(); set++) {
        int number = set;
        groups.give(set, batch -> output.accept(withAllKeys(batch, number)));
      }
    }
  }

  @Override
  public String explain() {
    return "Aggregate by "
        + sets.stream()
            .map(set -> Keys.names(input, set.stream().map(keys::get).toList()))
            .collect(Collectors.joining(", "))
        + ": "
        + AggregateCall.explain(calls, input);
  }

  /** Given the keys and the results of one set. */
  private Batch withAllKeys(Batch groups, int number) {
    List<Integer> set = sets.get(number);
    List<Column> columns = new ArrayList<>();
    for (int key = 0; key < keys.size(); key++) {
      int stored = set.indexOf(key);
      columns.add(
          stored < 0
              ? Column.ofNulls(input.get(keys.get(key)).type(), groups.size())
              : groups.column(stored));
    }
    columns.addAll(groups.rows().columns().subList(set.size(), set.size() + calls.size()));
    columns.add(new LongColumn(RowArrays.repeat(number, groups.size()), null));
    return new Batch(new Rows(groups.size(), columns), groups.starts());
  }
}
