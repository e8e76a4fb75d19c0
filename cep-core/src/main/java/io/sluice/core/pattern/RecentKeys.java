package io.sluice.core.pattern;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.keyed.KeyClocks;
import io.sluice.core.spi.Field;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntConsumer;

/**
 * The clocks of the keys that have had events lately, also of those with no partial match. Once
 * they are many, the half that has been silent longest is forgotten, and a late event of an unknown
 * key must be later than all of those.
 */
final class RecentKeys {
  private static final int MOST_KEYS = 1 << 16;

  private final List<Integer> columns;
  private final KeyTable keys;
  private final KeyClocks clocks = new KeyClocks();

  /** The stream's time at each key's last event, if that was late. */
  private final KeyClocks heard = new KeyClocks();

  private final int[] slots = new int[256];
  private long forgotten = Long.MIN_VALUE;

  RecentKeys(List<Field> input, List<Integer> columns) {
    this.columns = columns;
    keys = new KeyTable(Keys.fields(input, columns));
  }

  /** The events that are in order for their keys. The rows of the others go to {@code lost}. */
  Batch inOrder(Batch events, IntConsumer lost) {
    Column[] key = Keys.columns(events.rows(), columns);
    BitSet refused = new BitSet(0);
    for (int first = 0, count; first < events.size(); first += count) {
      // Keys are forgotten at the same event whatever the size of the batch.
      count =
          Math.max(
              1, Math.min(Math.min(slots.length, events.size() - first), MOST_KEYS - keys.size()));
      keys.addAll(key, first, first + count, slots);
      for (int row = first; row < first + count; row++) {
        int slot = slots[row - first];
        if (!events.isLate(row)) {
          clocks.set(slot, events.starts()[row]);
        } else if (!takeLate(slot, events.starts()[row], events.dueAt(row))) {
          refused.set(row);
          lost.accept(row);
        }
      }
      if (keys.size() >= MOST_KEYS) {
        forgetHalf();
      }
    }
    return refused.isEmpty() ? events : events.filter(row -> !refused.get(row));
  }

  long bytes() {
    return keys.bytes() + 2L * Long.BYTES * keys.size();
  }

  void write(int shard, StateWriter state) {
    state.writeLong(forgotten);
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
    keys.read(
        state,
        slot -> {
          clocks.set(slot, state.readLong());
          heard.set(slot, state.readLong());
        });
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

  private void forgetHalf() {
    int[] all = keys.slots(slot -> true);
    long median = Arrays.stream(all).mapToLong(this::lastHeard).sorted().toArray()[all.length / 2];
    for (int slot : all) {
      if (lastHeard(slot) <= median) {
        forgetThrough(clocks.get(slot));
        clocks.clear(slot);
        heard.clear(slot);
        keys.remove(slot);
      }
    }
  }

  private long lastHeard(int slot) {
    return Math.max(clocks.get(slot), heard.get(slot));
  }
}
