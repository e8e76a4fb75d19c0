package io.sluice.core.order;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.SingleInputOperator;
import io.sluice.core.operator.Stateful;
import io.sluice.core.spi.Field;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;

/**
 * An operator that makes rows of its own and follows the CTI. This class puts the events in order
 * where the operator needs it, saves those that wait, and passes rows and time on.
 */
public abstract class TimedOperator extends SingleInputOperator implements Stateful {
  protected final OutputBuffer buffer;
  private final Release release;
  private final TimeOrder waiting;
  private long cti = Long.MIN_VALUE;

  /**
   * Makes an operator that takes events as {@code release} says, which must be at once if any are
   * removals. An event that waits is saved in the shard of its values in {@code shardColumns}.
   */
  protected TimedOperator(
      Release release,
      List<Field> input,
      List<Integer> shardColumns,
      List<Field> outputFields,
      OperatorContext context,
      Receiver output) {
    super(output);
    this.release = release;
    waiting = new TimeOrder(input, shardColumns);
    buffer = new OutputBuffer(outputFields, context, output);
  }

  /** Takes a range of a batch's rows; {@code input} holds the batch's columns. */
  protected abstract void process(Batch batch, Column[] input, int from, int to);

  /**
   * Called between updates, when all the events that the CTI releases have been taken. The CTI may
   * be the same as last time, and is {@code Long.MIN_VALUE} until there is one.
   */
  protected void catchUp(long time) {}

  /** Called when all the events have been taken and the input has ended. */
  protected void end() {
    catchUp(Long.MAX_VALUE);
  }

  /** A time before which no later row will start. */
  protected long outputCti() {
    return cti;
  }

  /** As {@link #deadline}, for the events that have been taken. */
  protected long ownDeadline() {
    return NO_DEADLINE;
  }

  protected long ownBytes() {
    return 0;
  }

  /** Saves what the operator keeps of the events that it has taken. */
  protected void write(int shard, StateWriter state) {}

  protected void read(StateReader state) {}

  protected final long cti() {
    return cti;
  }

  @Override
  public final void accept(Batch batch) {
    if (release == Release.AT_ONCE) {
      process(batch, batch.rows().columnArray(), 0, batch.size());
    } else {
      waiting.add(batch);
    }
    if (!batch.endsMidUpdate()) {
      advance(cti);
    }
  }

  @Override
  public final void advance(long newCti) {
    cti = Math.max(cti, newCti);
    if (cti != Long.MIN_VALUE) {
      waiting.release(release == Release.PASSED ? cti - 1 : cti, this::process);
    }
    catchUp(cti);
    buffer.advance(cti == Long.MIN_VALUE ? cti : outputCti());
  }

  @Override
  public final void finish() {
    waiting.release(Long.MAX_VALUE, this::process);
    end();
    buffer.finish();
  }

  @Override
  public final long deadline() {
    long earliest = waiting.earliest();
    return Math.min(
        ownDeadline(),
        release == Release.PASSED && earliest != NO_DEADLINE ? earliest + 1 : earliest);
  }

  @Override
  public final long stateBytes() {
    return waiting.bytes() + ownBytes();
  }

  @Override
  public final byte[] snapshot(int shard) {
    StateWriter state = new StateWriter();
    state.writeLong(cti);
    waiting.write(shard, state);
    write(shard, state);
    return state.toBytes();
  }

  @Override
  public final void restore(int shard, int version, byte[] saved) {
    StateReader state = new StateReader(saved);
    cti = Math.max(cti, state.readLong());
    waiting.read(state);
    read(state);
  }
}
