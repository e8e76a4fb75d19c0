package io.sluice.core.state;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.Values;
import io.sluice.core.spi.Field;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Gives each distinct key a slot, by which arrays of state are indexed. Slots count up from 0, and
 * those of removed keys are used again. Open addressing with linear probing, at most half full.
 */
public final class KeyTable {
  private static final long BYTES_PER_KEY = 3 * Long.BYTES + Integer.BYTES;

  private final RowStore keys;
  private final Column[] stored;
  private final SlotPool pool = new SlotPool();

  /** The hash in the high half and the slot plus one in the low half; 0 where empty. */
  private long[] entries = new long[4];

  private int[] hashes = new int[0];

  public KeyTable(List<Field> keyFields) {
    keys = new RowStore(keyFields);
    stored = keys.columns();
  }

  public int size() {
    return pool.size();
  }

  /** The keys, to read by slot. */
  public Column[] columns() {
    return stored;
  }

  public List<@Nullable Object> box(int slot) {
    return keys.box(slot);
  }

  public int shard(int slot) {
    return Keys.shard(hashes[slot]);
  }

  /** The slots of the keys in a shard, in ascending order. */
  public int[] slotsInShard(int shard) {
    return slots(slot -> shard(slot) == shard);
  }

  /** The slots in use that pass the test, in ascending order. */
  public int[] slots(IntPredicate test) {
    return pool.slots(test);
  }

  public long bytes() {
    return size() * BYTES_PER_KEY + keys.bytes();
  }

  /** The key's slot, or {@link SlotPool#NONE}. */
  public int find(Column[] key, int row) {
    return slotIn(entries[position(Keys.hash(key, row), key, row)]);
  }

  /** The key's slot; a key that is new gets one. */
  public int add(Column[] key, int row) {
    return add(Keys.hash(key, row), key, row);
  }

  /** Adds a key of another table without hashing it again. */
  public int add(KeyTable other, int otherSlot) {
    return add(other.hashes[otherSlot], other.stored, otherSlot);
  }

  /** Adds a key in the form that {@link #box} gives. */
  public int add(List<?> boxed) {
    return add(keys.unbox(boxed), 0);
  }

  /** Adds the keys of a range of rows, and puts the slot of each at {@code row - from}. */
  public void addAll(Column[] key, int from, int to, int[] slots) {
    if (key.length == 0) {
      Arrays.fill(slots, 0, to - from, add(key, from));
    } else if (key.length == 1 && key[0].nulls() == null && key[0] instanceof ObjectColumn column) {
      addObjects(key, column.values(), from, to, slots);
    } else {
      for (int row = from; row < to; row++) {
        slots[row - from] = add(key, row);
      }
    }
  }

  public void remove(int slot) {
    int mask = entries.length - 1;
    int hole = hashes[slot] & mask;
    while (slotIn(entries[hole]) != slot) {
      hole = (hole + 1) & mask;
    }
    // Later entries of the run move back, so that no probe stops at the hole before its key.
    for (int next = (hole + 1) & mask; entries[next] != 0; next = (next + 1) & mask) {
      if (((next - hashIn(entries[next])) & mask) >= ((next - hole) & mask)) {
        entries[hole] = entries[next];
        hole = next;
      }
    }
    entries[hole] = 0;
    keys.clear(slot);
    pool.release(slot);
  }

  /** Hashing has a loop of its own so that the processor overlaps the probes' cache misses. */
  private void addObjects(Column[] key, @Nullable Object[] values, int from, int to, int[] slots) {
    for (int row = from; row < to; row++) {
      slots[row - from] = Keys.mix(Values.hash(values[row]));
    }
    for (int row = from; row < to; row++) {
      int hash = slots[row - from];
      int mask = entries.length - 1;
      int position = hash & mask;
      long entry = entries[position];
      while (entry != 0 && hashIn(entry) != hash) {
        position = (position + 1) & mask;
        entry = entries[position];
      }
      boolean found =
          entry != 0
              && Values.equal(values[row], ((ObjectColumn) stored[0]).values()[slotIn(entry)]);
      slots[row - from] = found ? slotIn(entry) : add(hash, key, row);
    }
  }

  private int add(int hash, Column[] key, int row) {
    int position = position(hash, key, row);
    return entries[position] != 0 ? slotIn(entries[position]) : insert(position, hash, key, row);
  }

  /** Where the key is, or where it would go. */
  private int position(int hash, Column[] key, int row) {
    int mask = entries.length - 1;
    for (int position = hash & mask; ; position = (position + 1) & mask) {
      long entry = entries[position];
      if (entry == 0 || (hashIn(entry) == hash && Keys.equal(key, row, stored, slotIn(entry)))) {
        return position;
      }
    }
  }

  private int insert(int position, int hash, Column[] key, int row) {
    int slot = pool.take();
    if (slot >= hashes.length) {
      hashes = Arrays.copyOf(hashes, SlotPool.capacityFor(slot));
    }
    hashes[slot] = hash;
    keys.set(slot, key, row);
    entries[position] = ((long) hash << Integer.SIZE) | (slot + 1L);
    if (2 * size() > entries.length) {
      rehash();
    }
    return slot;
  }

  private void rehash() {
    long[] old = entries;
    entries = new long[2 * old.length];
    int mask = entries.length - 1;
    for (long entry : old) {
      if (entry != 0) {
        int position = hashIn(entry) & mask;
        while (entries[position] != 0) {
          position = (position + 1) & mask;
        }
        entries[position] = entry;
      }
    }
  }

  private static int hashIn(long entry) {
    return (int) (entry >>> Integer.SIZE);
  }

  private static int slotIn(long entry) {
    return (int) entry - 1;
  }
}
