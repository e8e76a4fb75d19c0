package io.sluice.core.keyed;

import io.sluice.core.batch.Column;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.SlotLongs;
import io.sluice.core.state.SlotState;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.state.Timers;
import java.util.BitSet;
import java.util.function.Supplier;

/** The keys of an operator with no window, which expire as {@link StateTtl} says. */
public final class Partitions {
  private static final long BYTES_PER_TIMER = 4 * Long.BYTES;
  private static final long UNUSED = Long.MIN_VALUE;

  public final KeyTable keys;
  private final long ttl;
  private final Supplier<SlotState> owner;
  private final SlotLongs lastUsed = new SlotLongs();

  /** A slot has at most one timer, which is set again when it fires too early. */
  private final Timers timers = new Timers();

  private final BitSet timed = new BitSet();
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
      markUsed(partition, clock);
    }
    return partition;
  }

  private void markUsed(int partition, long time) {
    lastUsed.set(partition, time);
    if (!timed.get(partition)) {
      timed.set(partition);
      timers.add(time + ttl, partition);
    }
  }

  public void remove(int partition) {
    owner.get().clear(partition);
    keys.remove(partition);
    if (ttl != StateTtl.FOREVER) {
      lastUsed.set(partition, UNUSED);
    }
  }

  /** Moves the stream's time, and forgets the partitions that have expired. */
  public void pass(long time) {
    clock = Math.max(clock, time);
    while (timers.isDue(clock)) {
      int partition = timers.poll();
      timed.clear(partition);
      long used = lastUsed.get(partition);
      if (used != UNUSED && used + ttl > clock) {
        markUsed(partition, used);
      } else if (used != UNUSED) {
        remove(partition);
      }
    }
  }

  long deadline() {
    return timers.earliest();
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
          state.writeLong(lastUsed.get(partition));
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
            markUsed(partition, used);
          }
          owner.get().read(partition, state);
        });
  }
}
