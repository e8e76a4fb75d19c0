package io.sluice.core.over;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.Rows;
import io.sluice.core.keyed.ClockedOperator;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.Release;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import io.sluice.core.state.RowQueues;
import io.sluice.core.state.RowStore;
import io.sluice.core.state.SlotLongs;
import io.sluice.core.state.SlotState;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Runs an {@link OverSpec} whose calls all look a few rows back, as those for a pattern's PREV do.
 * It adds their columns to whole batches, and saves the same state as an {@link OverOperator}.
 */
final class LagOperator extends ClockedOperator {
  /** Each partition takes room for this many values at most, whether or not it has had them. */
  private static final int LONGEST_OFFSET = 8;

  private final List<Integer> partitionColumns;
  private final List<LastValues> lags;
  private final SlotState state;

  /** Rows are numbered in turn, as those of an {@link OverOperator} are. */
  private long given;

  /** The last values of each partition, in a ring. */
  private final class LastValues implements SlotState {
    final OverCall.Lag lag;
    final int length;
    final DataType type;
    final RowStore values;
    final SlotLongs counts = new SlotLongs();

    LastValues(OverCall.Lag lag, List<Field> input) {
      this.lag = lag;
      length = (int) lag.offset();
      type = input.get(lag.column()).type();
      values = new RowStore(List.of(input.get(lag.column())));
    }

    Column take(Column[] input, int[] partitions) {
      ColumnBuilder result = new ColumnBuilder(type, partitions.length);
      Column[] value = {input[lag.column()]};
      for (int row = 0; row < partitions.length; row++) {
        long count = counts.get(partitions[row]);
        if (count >= length) {
          result.copy(row, values.columns()[0], slot(partitions[row], count));
        } else if (lag.defaultColumn() == OverCall.Lag.NO_DEFAULT) {
          result.setNull(row);
        } else {
          result.copy(row, input[lag.defaultColumn()], row);
        }
        if (!lag.ignoreNulls() || !value[0].isNull(row)) {
          append(partitions[row], value, row);
        }
      }
      return result.build();
    }

    void append(int partition, Column[] value, int row) {
      long count = counts.get(partition);
      int slot = slot(partition, count);
      if (count >= length) {
        values.clear(slot);
      }
      values.set(slot, value, row);
      counts.set(partition, count + 1);
    }

    /** Those of a partition's values, from the oldest on. */
    int[] slots(int partition) {
      long count = counts.get(partition);
      return LongStream.range(Math.max(0, count - length), count)
          .mapToInt(number -> slot(partition, number))
          .toArray();
    }

    @Override
    public long bytes() {
      return values.bytes() + (long) Long.BYTES * length * partitions.keys.size();
    }

    @Override
    public void clear(int partition) {
      Arrays.stream(slots(partition)).forEach(values::clear);
      counts.set(partition, 0);
    }

    /** As {@link RowQueues} does, with marks that nothing reads. */
    @Override
    public void write(int partition, StateWriter out) {
      int[] slots = slots(partition);
      out.writeInt(slots.length);
      for (int slot : slots) {
        out.writeValue(values.box(slot));
        out.writeLong(0);
      }
    }

    @Override
    public void read(int partition, StateReader in) {
      for (int left = in.readInt(); left > 0; left--) {
        append(partition, values.unbox(in.readList()), 0);
        in.readLong();
      }
    }

    private int slot(int partition, long number) {
      return length == 1 ? partition : partition * length + (int) (number % length);
    }
  }

  LagOperator(OverSpec spec, OperatorContext context, Receiver output) {
    super(
        Release.REACHED,
        spec.input(),
        spec.partition(),
        spec.ttl(),
        spec.outputFields(),
        context,
        output);
    partitionColumns = spec.partition();
    lags =
        spec.calls().stream()
            .map(call -> new LastValues((OverCall.Lag) call, spec.input()))
            .toList();
    state = new SlotState.All(lags);
  }

  /** A TTL would end partitions in the middle of a batch. */
  static boolean canRun(OverSpec spec) {
    return spec.ttl() == StateTtl.FOREVER
        && spec.calls().stream()
            .allMatch(
                call ->
                    call instanceof OverCall.Lag lag
                        && lag.offset() > 0
                        && lag.offset() <= LONGEST_OFFSET);
  }

  @Override
  protected void process(Batch batch, Column[] input, int from, int to) {
    Batch events = batch.startsOnly(from, to);
    int[] slots = new int[events.size()];
    partitions.keys.addAll(Keys.columns(events.rows(), partitionColumns), 0, slots.length, slots);
    int[] inOrder = new int[slots.length];
    int size = 0;
    for (int row = 0; row < slots.length; row++) {
      if (clocks.advance(slots[row], events.starts()[row]) || !events.isLate(row)) {
        slots[size] = slots[row];
        inOrder[size++] = row;
      } else {
        lose(events, row);
      }
    }
    if (size > 0) {
      give(events.select(inOrder, size), size == slots.length ? slots : Arrays.copyOf(slots, size));
    }
  }

  private void give(Batch events, int[] slots) {
    Rows rows = events.rows();
    int size = rows.size();
    List<Column> columns = new ArrayList<>(rows.columns());
    for (LastValues lag : lags) {
      columns.add(lag.take(rows.columnArray(), slots));
    }
    buffer.give(events.withRows(new Rows(size, columns)).withArrivalsFrom(given));
    given += size;
  }

  @Override
  protected SlotState state() {
    return state;
  }
}
