package io.sluice.core.over;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LateMark;
import io.sluice.core.keyed.ClockedOperator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.Release;
import io.sluice.core.state.HeldRows;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.SlotState;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** Runs an {@link OverSpec}. */
final class OverOperator extends ClockedOperator {
  private final List<Integer> partitionColumns;
  private final boolean needsTies;

  /** The longest frame, if all are bounded ranges. */
  private final OptionalLong reach;

  private final OverColumns[] columns;
  private final SlotState state;
  private final HeldRows<Column[]> ties = new HeldRows<>();
  private long current = Long.MIN_VALUE;

  OverOperator(OverSpec spec, OperatorContext context, Receiver output) {
    super(
        needsTies(spec) ? Release.PASSED : Release.REACHED,
        spec.input(),
        spec.partition(),
        reach(spec).stream().map(millis -> millis + 1).findAny().orElse(spec.ttl()),
        spec.outputFields(),
        context,
        output);
    partitionColumns = spec.partition();
    needsTies = needsTies(spec);
    columns = columns(spec, partitions.keys, context);
    state = new SlotState.All(Stream.of(columns).map(OverColumns::state).toList());
    reach = reach(spec);
    if (reach.isPresent()) {
      partitions.keepIdle(
          partition -> Stream.of(columns).mapToInt(each -> each.events(partition)).sum());
    }
  }

  private static boolean needsTies(OverSpec spec) {
    return spec.calls().stream()
        .anyMatch(
            call -> call instanceof OverCall.Aggregate aggregate && aggregate.frame().range());
  }

  private static OptionalLong reach(OverSpec spec) {
    long longest = 0;
    for (OverCall call : spec.calls()) {
      if (!(call instanceof OverCall.Aggregate aggregate)
          || !aggregate.frame().range()
          || aggregate.frame().from() == OverFrame.UNBOUNDED) {
        return OptionalLong.empty();
      }
      longest = Math.max(longest, aggregate.frame().from());
    }
    return OptionalLong.of(longest);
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
      LateMark late = batch.lateMark(row);
      long start = batch.starts()[row];
      if (start != current || late != null) {
        catchUp(batch.dueAt(row));
        current = start;
      }
      if (late != null) {
        if (!isInOrder(partitions.keys.find(key, row), start)) {
          lose(batch, row);
          continue;
        }
        buffer.markLate(late);
      }
      int partition = partitions.use(key, row);
      clocks.set(partition, start);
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

  /** Whether a late event changes no row that has been given, and has all of its frames. */
  private boolean isInOrder(int partition, long start) {
    if (partition == SlotPool.NONE) {
      return reach.isEmpty() || start - reach.getAsLong() > forgotten();
    }
    return needsTies ? start > clocks.get(partition) : start >= clocks.get(partition);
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
