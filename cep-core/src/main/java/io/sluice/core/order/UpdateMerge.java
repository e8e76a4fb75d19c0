package io.sluice.core.order;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.Operator;
import io.sluice.core.spi.Field;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;
import java.util.List;

/**
 * Holds the updates of two inputs and releases them in order of time. At one time, those that the
 * clock caused come first, as one update, and the rest follow as they came.
 */
public final class UpdateMerge {
  /** Takes the rows of each update, and is then told that it is complete. */
  public interface Consumer {
    void takeRow(int port, Batch batch, Column[] input, int row);

    void completeUpdate();
  }

  private final TimeOrder[] inputs = new TimeOrder[2];
  private final boolean sameStream;
  private final UpdateTurns turns;

  /**
   * Makes a merge of inputs with the given columns, whose rows are saved in the shard of their
   * values in {@code shardColumns}. If both come from the same stream, the {@link Batch#arrival} of
   * their rows breaks ties, and updates with the same one become one update. For {@code inTurn},
   * see {@link UpdateTurns}.
   */
  public UpdateMerge(
      List<List<Field>> fields,
      List<List<Integer>> shardColumns,
      boolean sameStream,
      List<Boolean> inTurn) {
    turns = new UpdateTurns(inTurn);
    Arrays.setAll(
        inputs, port -> new TimeOrder(fields.get(port), shardColumns.get(port), Release.REACHED));
    this.sameStream = sameStream;
  }

  public void add(int port, Batch batch) {
    inputs[port].numberAfter(inputs[1 - port]);
    inputs[port].add(turns.timed(port, batch.asArrived()));
  }

  /** The time of the earliest update, or {@link Operator#NO_DEADLINE}. */
  public long earliest() {
    return Math.min(inputs[0].earliest(), inputs[1].earliest());
  }

  /** Releases the updates at or before the time, which must all be complete. */
  public void release(long time, Consumer consumer) {
    TimeOrder.Consumer first = rowsOf(0, consumer);
    TimeOrder.Consumer second = rowsOf(1, consumer);
    while (earliest() <= time && earliest() != Operator.NO_DEADLINE) {
      int order = compareNext(inputs[0], inputs[1]);
      if (order <= 0) {
        inputs[0].releaseUpdate(time, first);
      }
      if (order >= 0) {
        inputs[1].releaseUpdate(time, second);
      }
      consumer.completeUpdate();
    }
  }

  private static TimeOrder.Consumer rowsOf(int port, Consumer consumer) {
    return (batch, input, from, to) -> {
      for (int row = from; row < to; row++) {
        consumer.takeRow(port, batch, input, row);
      }
    };
  }

  private int compareNext(TimeOrder first, TimeOrder second) {
    if (first.earliest() != second.earliest()) {
      return Long.compare(first.earliest(), second.earliest());
    }
    long firstCause = first.nextArrival();
    long secondCause = second.nextArrival();
    return sameStream || firstCause == Batch.NO_ARRIVAL || secondCause == Batch.NO_ARRIVAL
        ? Long.compare(firstCause, secondCause)
        : Long.compare(first.nextNumber(), second.nextNumber());
  }

  public long bytes() {
    return inputs[0].bytes() + inputs[1].bytes();
  }

  public void write(int shard, StateWriter state) {
    for (TimeOrder input : inputs) {
      input.write(shard, state);
    }
    turns.write(state);
  }

  /** Its state must be the last that was written, since format 1 had no turns. */
  public void read(StateReader state) {
    for (TimeOrder input : inputs) {
      input.read(state);
    }
    if (!state.isAtEnd()) {
      turns.read(state);
    }
  }
}
