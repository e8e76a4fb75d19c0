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
  private final List<Field> inputFields;
  private final OperatorContext host;
  private long cti = Long.MIN_VALUE;
  private int releasedUnchecked;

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
    inputFields = input;
    host = context;
    waiting = new TimeOrder(input, shardColumns, release);
    buffer = new OutputBuffer(outputFields, context, output);
  }

  /** Takes a range of a batch's rows; {@code input} holds the batch's columns. */
  protected abstract void process(Batch batch, Column[] input, int from, int to);

  /**
   * Called between updates, when all the events that the CTI releases have been taken. The CTI may
   * be the same as last time, and is {@code Long.MIN_VALUE} until there is one.
   */
  protected void catchUp(long time) {}

  /**
   * Whether {@link #process} gets late events as they are, each when it is {@link Batch#dueAt due},
   * and decides on them. Otherwise they are moved to that time.
   */
  protected boolean judgesLateEvents() {
    return false;
  }

  /** Reports a late event that is missing from some or all of the result. */
  protected final void lose(Batch batch, int row) {
    host.late(batch, row, inputFields);
  }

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

  /** Whether any of the events that were waiting when it was saved is late. */
  protected final boolean restoredLateEvents() {
    return waiting.hasReadLateEvents();
  }

  protected final long cti() {
    return cti;
  }

  @Override
  public final void accept(Batch events) {
    Batch batch = judgesLateEvents() ? events : events.asArrived();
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
      releaseThrough(release == Release.PASSED ? cti - 1 : cti);
    }
    catchUp(cti);
    buffer.advance(cti == Long.MIN_VALUE ? cti : outputCti());
  }

  @Override
  public final void finish() {
    releaseThrough(Long.MAX_VALUE);
    end();
    buffer.finish();
  }

  @Override
  public final long deadline() {
    return Math.min(ownDeadline(), releaseDeadline());
  }

  /** As {@link #deadline}, for the events that wait for the CTI. */
  protected final long releaseDeadline() {
    long earliest = waiting.earliest();
    return release == Release.PASSED && earliest != NO_DEADLINE ? earliest + 1 : earliest;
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

  private void releaseThrough(long time) {
    releasedUnchecked = 0;
    waiting.release(time, this::processReleased);
  }

  /** One CTI can release any number of events, which may give no row for long. */
  private void processReleased(Batch batch, Column[] input, int from, int to) {
    if (releasedUnchecked > Batch.PREFERRED_SIZE) {
      releasedUnchecked = 0;
      host.checkAlive();
    }
    releasedUnchecked += to - from;
    process(batch, input, from, to);
  }
}
