package io.sluice.core.window;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.SingleInputOperator;
import io.sluice.core.operator.Stateful;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import org.jspecify.annotations.Nullable;

/** Runs a {@link RetimeSpec}. */
final class RetimeOperator extends SingleInputOperator implements Stateful {
  private static final long UNKNOWN = -1;

  private final int column;
  private final @Nullable Grid grid;

  /** How far a row's new start may be before its old one, where no grid says so. */
  private final long lag;

  private long latestStart = Long.MIN_VALUE;

  RetimeOperator(RetimeSpec spec, Receiver output) {
    super(output);
    column = spec.column();
    boolean byStart = spec.bound() == RetimeSpec.Bound.START;
    grid = byStart && spec.window() instanceof Window.Fixed fixed ? new Grid(fixed) : null;
    lag = byStart ? lagOfStart(spec.window()) : 0;
  }

  private static long lagOfStart(Window window) {
    if (window instanceof Window.Session session && session.longest() != Window.Session.UNLIMITED) {
      return session.greatestLength() - 1;
    }
    return window instanceof Window.Sliding sliding ? sliding.size() : UNKNOWN;
  }

  @Override
  public void accept(Batch batch) {
    long[] starts = ((LongColumn) batch.column(column)).values();
    latestStart = starts[batch.size() - 1];
    output.accept(batch.withStarts(starts).withLateCtis(this::heldBack));
  }

  @Override
  public void advance(long cti) {
    output.advance(cti == Long.MIN_VALUE ? cti : heldBack(cti));
  }

  private long heldBack(long cti) {
    if (grid != null) {
      return grid.start(grid.firstEndingAfter(cti));
    }
    return lag == UNKNOWN ? latestStart : cti - lag;
  }

  @Override
  public long inputCtiFor(long outputCti) {
    if (outputCti == NO_DEADLINE) {
      return NO_DEADLINE;
    }
    if (grid != null) {
      return grid.end(grid.lastStartingBy(outputCti - 1));
    }
    return lag == UNKNOWN ? NO_DEADLINE : outputCti + lag;
  }

  @Override
  public byte[] snapshot(int shard) {
    StateWriter state = new StateWriter();
    state.writeLong(latestStart);
    return state.toBytes();
  }

  @Override
  public void restore(int shard, int version, byte[] state) {
    latestStart = Math.max(latestStart, new StateReader(state).readLong());
  }
}
