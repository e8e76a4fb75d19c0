package io.sluice.planner.finite;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.Aggregates;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.spi.Field;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.planner.plan.FiniteOperator;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.runtime.CalcSpec;
import java.util.ArrayList;
import java.util.Arrays;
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
    List<Groups> all = sets.stream().map(set -> new Groups(this, set, run.context())).toList();
    run.holding(
        () -> all.stream().mapToLong(Groups::bytes).sum(),
        () -> {
          run.read(inputs.get(0), batch -> all.forEach(groups -> groups.add(batch)));
          OutputBuffer buffer = run.buffer(outputFields(), output);
          for (int set = 0; set < all.size(); set++) {
            all.get(set).give(set, buffer);
          }
          buffer.finish();
        });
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

  /** The groups of one set. */
  private static final class Groups {
    private final Grouping grouping;
    private final List<Integer> set;
    private final List<Integer> keyColumns;
    private final KeyTable table;
    private final Aggregates aggregates;
    private long[] starts = new long[1];

    Groups(Grouping grouping, List<Integer> set, OperatorContext context) {
      this.grouping = grouping;
      this.set = set;
      keyColumns = set.stream().map(grouping.keys::get).toList();
      table = new KeyTable(Keys.fields(grouping.input, keyColumns));
      aggregates = new Aggregates(grouping.calls, grouping.input, context);
      if (set.isEmpty()) {
        // The group of all rows is there even if they are none.
        aggregates.reserve(table.add(new Column[0], 0));
      }
    }

    void add(Batch batch) {
      int known = table.size();
      int[] slots = new int[batch.size()];
      table.addAll(Keys.columns(batch.rows(), keyColumns), 0, batch.size(), slots);
      aggregates.reserve(table.size() - 1);
      aggregates.addAll(slots, batch.rows().columnArray(), 0, batch.size());
      if (table.size() > starts.length) {
        starts = Arrays.copyOf(starts, 2 * table.size());
      }
      Arrays.fill(starts, known, table.size(), Long.MIN_VALUE);
      for (int row = 0; row < batch.size(); row++) {
        starts[slots[row]] = Math.max(starts[slots[row]], batch.starts()[row]);
      }
    }

    void give(int number, OutputBuffer buffer) {
      int width = grouping.keys.size();
      for (int group = 0; group < table.size(); group++) {
        int row = buffer.nextRow();
        for (int key = 0; key < width; key++) {
          int stored = set.indexOf(key);
          if (stored < 0) {
            buffer.column(key).setNull(row);
          } else {
            buffer.column(key).copy(row, table.columns()[stored], group);
          }
        }
        buffer.column(width + grouping.calls.size()).setLong(row, number);
        if (aggregates.results(group, table, buffer.columns(), width, row)) {
          buffer.commit(starts[group]);
        }
      }
    }

    long bytes() {
      return table.bytes() + aggregates.bytes(table.size()) + (long) Long.BYTES * starts.length;
    }
  }
}
