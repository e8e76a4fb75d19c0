package io.sluice.core.pattern;

import io.sluice.core.batch.Batch;
import io.sluice.core.keyed.KeyClocks;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;

/**
 * The clocks of a pattern's keys. It keeps keys with no partial match in the table too. Once those
 * are many, the ones that have been silent longest are forgotten, and a late event of an unknown
 * key must be later than all of them.
 */
final class RecentKeys {
  private static final int IDLE_KEYS_KEPT = 1 << 15;

  private final KeyTable keys;
  private final PartitionTable partitions;
  private final KeyClocks clocks = new KeyClocks();

  /** The stream's time at each key's last event, if that was late. */
  private final KeyClocks heard = new KeyClocks();

  private long forgotten = Long.MIN_VALUE;

  /** The size of the table at which keys are next forgotten. */
  private int limit = 2 * IDLE_KEYS_KEPT;

  RecentKeys(KeyTable keys, PartitionTable partitions) {
    this.keys = keys;
    this.partitions = partitions;
  }

  /**
   * How many events may be taken before {@link #forgetIfFull}, so that keys are forgotten at the
   * same event whatever the sizes of batches.
   */
  int room() {
    return Math.max(1, limit - keys.size());
  }

  /** Moves the keys' clocks, and takes away the slot of each event that is behind its key's. */
  void advance(Batch events, int first, int[] slots, int count) {
    long[] starts = events.starts();
    for (int i = 0; i < count; i++) {
      int row = first + i;
      if (!events.isLate(row)) {
        clocks.set(slots[i], starts[row]);
      } else if (!takeLate(slots[i], starts[row], events.dueAt(row))) {
        slots[i] = SlotPool.NONE;
      }
    }
  }

  void forgetIfFull() {
    if (keys.size() < limit) {
      return;
    }
    int[] idle = keys.slots(slot -> partitions.get(slot).isIdle());
    if (idle.length > IDLE_KEYS_KEPT) {
      long[] times = Arrays.stream(idle).mapToLong(this::lastHeard).sorted().toArray();
      long through = times[idle.length - IDLE_KEYS_KEPT - 1];
      Arrays.stream(idle).filter(slot -> lastHeard(slot) <= through).forEach(this::forget);
    }
    limit = 2 * Math.max(IDLE_KEYS_KEPT, keys.size());
  }

  long bytes() {
    return 2L * Long.BYTES * keys.size();
  }

  void write(int shard, StateWriter state) {
    state.writeLong(forgotten);
    state.writeInt(limit);
    keys.write(
        keys.slotsInShard(shard),
        state,
        slot -> {
          state.writeLong(clocks.get(slot));
          state.writeLong(heard.get(slot));
        });
  }

  void read(StateReader state) {
    forgetThrough(state.readLong());
    limit = Math.max(limit, state.readInt());
    keys.read(
        state,
        slot -> {
          clocks.set(slot, state.readLong());
          heard.set(slot, state.readLong());
        });
    partitions.reserve(keys.limit());
  }

  /** Says that an unknown key may have had any event up to this time. */
  void forgetThrough(long time) {
    forgotten = Math.max(forgotten, time);
  }

  private boolean takeLate(int slot, long start, long cti) {
    heard.set(slot, cti);
    if (clocks.get(slot) == Long.MIN_VALUE) {
      clocks.set(slot, forgotten);
    }
    return clocks.advance(slot, start);
  }

  private void forget(int slot) {
    forgetThrough(clocks.get(slot));
    clocks.clear(slot);
    heard.clear(slot);
    keys.remove(slot);
    partitions.remove(slot);
  }

  private long lastHeard(int slot) {
    return Math.max(clocks.get(slot), heard.get(slot));
  }
}
