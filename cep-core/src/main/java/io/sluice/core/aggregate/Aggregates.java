package io.sluice.core.aggregate;

import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;

/** The running values of a list of aggregate calls, for groups that events only enter. */
public final class Aggregates {
  final Accumulators[] calls;
  private final OperatorContext context;
  private final int bytesPerSlot;
  private int capacity;

  public Aggregates(List<AggregateCall> calls, List<Field> input, OperatorContext context) {
    this.calls = new Accumulators[calls.size()];
    Arrays.setAll(this.calls, i -> Accumulators.of(calls.get(i), input, context));
    this.context = context;
    bytesPerSlot = Arrays.stream(this.calls).mapToInt(Accumulators::bytesPerSlot).sum();
  }

  /** Makes room for every slot up to this one. */
  public void reserve(int slot) {
    if (slot >= capacity) {
      capacity = SlotPool.capacityFor(slot);
      for (Accumulators call : calls) {
        call.grow(capacity);
      }
    }
  }

  /** Adds a range of rows, each to the reserved slot at {@code row - from}. */
  public void addAll(int[] slots, Column[] input, int from, int to) {
    for (Accumulators call : calls) {
      call.addAll(slots, input, from, to);
    }
  }

  /**
   * Sets the results in the output's next row, from {@code firstColumn} on. If there is none,
   * reports a row error that shows {@code shown} and returns false.
   */
  public boolean results(
      int slot, OutputBuffer output, int firstColumn, IntFunction<String> shown) {
    int row = output.nextRow();
    try {
      for (int i = 0; i < calls.length; i++) {
        calls[i].result(slot, output.column(firstColumn + i), row);
      }
      return true;
    } catch (SluiceException e) {
      String text = shown.apply(slot);
      context.rowError(e.getMessage(), () -> text);
      return false;
    }
  }

  public long bytes(int slotsInUse) {
    long bytes = (long) slotsInUse * bytesPerSlot;
    for (Accumulators call : calls) {
      bytes += call.heapBytes;
    }
    return bytes;
  }

  public void write(int slot, StateWriter state) {
    for (Accumulators call : calls) {
      call.write(slot, state);
    }
  }

  public void read(int slot, StateReader state) {
    reserve(slot);
    for (Accumulators call : calls) {
      call.read(slot, state);
    }
  }
}
