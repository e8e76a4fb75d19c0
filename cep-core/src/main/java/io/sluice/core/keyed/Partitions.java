package io.sluice.core.keyed;

import io.sluice.core.batch.Column;
import io.sluice.core.state.Expiries;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.MovingExpiries;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.SlotState;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.function.Supplier;

/** The keys of an operator with no window, which expire as {@link StateTtl} says. */
public final class Partitions {
  private static final long BYTES_PER_TIMER = 4 * Long.BYTES;

  public final KeyTable keys;
  private final long ttl;
  private final Supplier<SlotState> owner;
  private final MovingExpiries expiries = new MovingExpiries();
  private long clock = Long.MIN_VALUE;

  public Partitions(KeyTable keys, long ttl, Supplier<SlotState> owner) {
    this.keys = keys;
    this.ttl = ttl;
    this.owner = owner;
  }

  /** The slot of the row's partition, which is made if need be and counts as used now. */
  public int use(Column[] key, int row) {
    return use(keys.add(key, row));
  }

  /** Counts the partition as used now, and returns it. */
  public int use(int partition) {
    if (ttl != StateTtl.FOREVER) {
      expiries.set(partition, clock + ttl);
    }
    return partition;
  }

  public void remove(int partition) {
    owner.get().clear(partition);
    keys.remove(partition);
    expiries.set(partition, Expiries.NEVER);
  }

  /** Moves the stream's time, and forgets the partitions that have expired. */
  public void pass(long time) {
    clock = Math.max(clock, time);
    for (int due = expiries.poll(clock); due != SlotPool.NONE; due = expiries.poll(clock)) {
      remove(due);
    }
  }

  long deadline() {
    return expiries.earliest();
  }

  long bytes() {
    return keys.bytes() + (ttl == StateTtl.FOREVER ? 0 : BYTES_PER_TIMER * keys.size());
  }

  public void write(int shard, StateWriter state) {
    state.writeLong(clock);
    keys.write(
        keys.slotsInShard(shard),
        state,
        partition -> {
          state.writeLong(ttl == StateTtl.FOREVER ? 0 : expiries.get(partition) - ttl);
          owner.get().write(partition, state);
        });
  }

  public void read(StateReader state) {
    clock = Math.max(clock, state.readLong());
    keys.read(
        state,
        partition -> {
          long used = state.readLong();
          if (ttl != StateTtl.FOREVER) {
            expiries.set(partition, used + ttl);
          }
          owner.get().read(partition, state);
        });
  }
}
