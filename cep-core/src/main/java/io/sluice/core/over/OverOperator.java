package io.sluice.core.over;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.keyed.PartitionedOperator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.Release;
import io.sluice.core.state.HeldRows;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotState;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Runs an {@link OverSpec}. */
final class OverOperator extends PartitionedOperator {
  private final List<Integer> partitionColumns;
  private final boolean needsTies;
  private final OverColumns[] columns;
  private final SlotState state;
  private final HeldRows<Column[]> ties = new HeldRows<>();
  private long current = Long.MIN_VALUE;

  OverOperator(OverSpec spec, OperatorContext context, Receiver output) {
    super(
        needsTies(spec) ? Release.PASSED : Release.REACHED,
        spec.input(),
        spec.partition(),
        ttl(spec),
        spec.outputFields(),
        context,
        output);
    partitionColumns = spec.partition();
    needsTies = needsTies(spec);
    columns = columns(spec, partitions.keys, context);
    state = new SlotState.All(Stream.of(columns).map(OverColumns::state).toList());
  }

  private static boolean needsTies(OverSpec spec) {
    return spec.calls().stream()
        .anyMatch(
            call -> call instanceof OverCall.Aggregate aggregate && aggregate.frame().range());
  }

  private static long ttl(OverSpec spec) {
    long longest = 0;
    for (OverCall call : spec.calls()) {
      if (!(call instanceof OverCall.Aggregate aggregate)
          || !aggregate.frame().range()
          || aggregate.frame().from() == OverFrame.UNBOUNDED) {
        return spec.ttl();
      }
      longest = Math.max(longest, aggregate.frame().from());
    }
    return longest + 1;
  }

  /** Neighbouring calls with the same frame share it. */
  private static OverColumns[] columns(OverSpec spec, KeyTable keys, OperatorContext context) {
    List<OverColumns> columns = new ArrayList<>();
    List<OverCall> calls = spec.calls();
    int next = 0;
    while (next < calls.size()) {
      int firstColumn = spec.input().size() + next;
      if (calls.get(next) instanceof OverCall.Aggregate first) {
        List<AggregateCall> sharing = new ArrayList<>();
        while (next < calls.size()
            && calls.get(next) instanceof OverCall.Aggregate each
            && each.frame().equals(first.frame())) {
          sharing.add(each.call());
          next++;
        }
        columns.add(
            new FrameColumns(first.frame(), sharing, spec.input(), firstColumn, keys, context));
      } else {
        columns.add(new LagColumn((OverCall.Lag) calls.get(next++), spec.input(), firstColumn));
      }
    }
    return columns.toArray(new OverColumns[0]);
  }

  @Override
  protected void process(Batch batch, Column[] input, int from, int to) {
    Column[] key = Keys.columns(batch.rows(), partitionColumns);
    for (int row = from; row < to; row++) {
      if (batch.starts()[row] != current) {
        catchUp(batch.starts()[row]);
        current = batch.starts()[row];
      }
      int partition = partitions.use(key, row);
      if (needsTies) {
        for (OverColumns each : columns) {
          each.announce(partition, input, row, current);
        }
        ties.add(input, row, partition);
      } else {
        give(partition, input, row);
      }
    }
  }

  @Override
  protected void complete() {
    for (int i = 0; i < ties.size(); i++) {
      give(ties.keySlot(i), ties.input(i), ties.row(i));
    }
    ties.clear();
  }

  private void give(int partition, Column[] input, int row) {
    buffer.beginUpdate();
    buffer.nextRow(input, row);
    boolean complete = true;
    for (OverColumns each : columns) {
      complete &= each.give(partition, input, row, current, buffer);
    }
    if (complete) {
      buffer.commit(current);
    }
  }

  @Override
  protected SlotState state() {
    return state;
  }
}
