package io.sluice.core.result;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.Release;
import io.sluice.core.order.TimedOperator;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.RowQueues;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/** Runs an {@link EmitEverySpec}. Each key has two queues of at most one row, for one period. */
final class EmitEveryOperator extends TimedOperator {
  /** The period's end before the host has told the time; being past, it asks for just that. */
  private static final long UNKNOWN = 0;

  private final EmitEverySpec spec;
  private final RowQueues leaving;
  private final RowQueues entering;

  /** No key is removed from it, so its slots count up in the order in which the keys came. */
  private KeyTable keys;

  private long latestStart = Long.MIN_VALUE;
  private long periodEnd = UNKNOWN;

  EmitEveryOperator(EmitEverySpec spec, OperatorContext context, Receiver output) {
    super(Release.AT_ONCE, spec.fields(), spec.keyColumns(), spec.fields(), context, output);
    this.spec = spec;
    leaving = new RowQueues(spec.fields());
    entering = new RowQueues(spec.fields());
    keys = new KeyTable(Keys.fields(spec.fields(), spec.keyColumns()));
  }

  @Override
  protected void process(Batch batch, Column[] input, int from, int to) {
    Column[] key = Keys.columns(batch.rows(), spec.keyColumns());
    for (int row = from; row < to; row++) {
      long start = batch.starts()[row];
      latestStart = Math.max(latestStart, start);
      int known = keys.size();
      int queue = keys.add(key, row);
      if (!batch.isRemoval(row)) {
        entering.clear(queue);
        entering.append(queue, input, row, start);
      } else if (keys.size() > known) {
        leaving.append(queue, input, row, start);
      } else if (entering.size(queue) > 0
          && Keys.equal(input, row, entering.columns(), entering.first(queue))) {
        entering.clear(queue);
      }
    }
  }

  @Override
  public long wallDeadline() {
    return keys.size() == 0 ? NO_DEADLINE : periodEnd;
  }

  @Override
  public void onWallClock(long now) {
    if (keys.size() == 0) {
      return;
    }
    // A period that has yet to begin is from before the clock was set back.
    if (periodEnd == UNKNOWN || now < periodEnd - spec.periodMillis()) {
      periodEnd = now - now % spec.periodMillis() + spec.periodMillis();
    } else if (now >= periodEnd) {
      givePeriod();
      advance(cti());
    }
  }

  @Override
  protected void end() {
    givePeriod();
  }

  private void givePeriod() {
    buffer.beginUpdate();
    give(leaving, true);
    give(entering, false);
    keys = new KeyTable(Keys.fields(spec.fields(), spec.keyColumns()));
    periodEnd = UNKNOWN;
  }

  private void give(RowQueues held, boolean removal) {
    for (int queue = 0; queue < keys.size(); queue++) {
      if (held.size(queue) > 0) {
        buffer.nextRow(held.columns(), held.first(queue));
        buffer.commit(Math.max(latestStart, cti()), removal);
        held.clear(queue);
      }
    }
  }

  @Override
  protected long ownBytes() {
    return keys.bytes() + leaving.bytes() + entering.bytes();
  }

  @Override
  protected void write(int shard, StateWriter state) {
    state.writeLong(latestStart);
    state.writeLong(periodEnd);
    int[] queues = keys.slotsInShard(shard);
    state.writeInt(queues.length);
    for (int queue : queues) {
      state.writeValue(keys.box(queue));
      leaving.write(queue, state);
      entering.write(queue, state);
    }
  }

  @Override
  protected void read(StateReader state) {
    latestStart = Math.max(latestStart, state.readLong());
    periodEnd = Math.max(periodEnd, state.readLong());
    for (int left = state.readInt(); left > 0; left--) {
      int queue = keys.add(state.readList());
      leaving.read(queue, state);
      entering.read(queue, state);
    }
  }
}
