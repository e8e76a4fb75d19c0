package io.sluice.core.state;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Gives each distinct key a slot, by which arrays of state are indexed. Slots count up from 0, and
 * those of removed keys are used again. Open addressing with linear probing, at most half full. No
 * slot depends on a hash, so results are the same in every process.
 */
public final class KeyTable {
  private static final long BYTES_PER_KEY = 2 * Long.BYTES + Integer.BYTES + 1;
  private static final int TEXTS_AT_A_TIME = 256;
  private static final byte UNUSED = 0;
  private static final byte SHARD_UNKNOWN = 1;
  private static final int NONE = SlotPool.NONE;

  private final RowStore keys;
  private final Column[] stored;
  private final SlotPool pool;

  /** For a key of one column that may hold text. */
  private final @Nullable ShortTexts texts;

  /** The hash in the high half and the slot plus one in the low half; 0 where empty. */
  private long[] entries = new long[4];

  private int[] hashes = new int[0];

  /** For each slot the complement of its shard, once that has been asked for. */
  private byte[] shards = new byte[0];

  /** Whether short texts are kept only packed, and the one slot for which a string stands in. */
  private final boolean compact;

  private int unpacked = NONE;

  /** Whether keys have collided, so that it no longer takes their quick hashes. */
  private boolean hardened;

  public KeyTable(List<Field> keyFields) {
    this(keyFields, false);
  }

  /**
   * A table that keeps no strings for short texts, and so needs a third less memory. Its keys are
   * read by {@link #columnsAt}, and are never removed.
   */
  public static KeyTable compact(List<Field> keyFields) {
    return new KeyTable(keyFields, true);
  }

  private KeyTable(List<Field> keyFields, boolean compact) {
    this.compact = compact;
    pool = new SlotPool();
    keys = new RowStore(keyFields);
    stored = keys.columns();
    texts = keyFields.size() == 1 && mayBeText(keyFields.get(0).type()) ? new ShortTexts() : null;
  }

  private KeyTable(KeyTable shared) {
    compact = shared.compact;
    pool = shared.pool;
    keys = shared.keys;
    stored = shared.stored;
    texts = shared.texts == null ? null : shared.texts.reader();
    entries = shared.entries;
    hardened = shared.hardened;
  }

  /** For one more thread to {@link #find} keys in a table that is not compact, and is complete. */
  public KeyTable reader() {
    return new KeyTable(this);
  }

  private static boolean mayBeText(DataType type) {
    return type.kind() == TypeKind.STRING || type.kind() == TypeKind.ANY;
  }

  public int size() {
    return pool.size();
  }

  /** A number above every slot that has been given. */
  public int limit() {
    return hashes.length;
  }

  public boolean isInUse(int slot) {
    return shards[slot] != UNUSED;
  }

  /** The keys, to read by slot. */
  public Column[] columns() {
    return stored;
  }

  /** The keys, of which at least this slot can be read until the table is next used. */
  public Column[] columnsAt(int slot) {
    String text = compact && texts != null ? texts.unpack(slot) : null;
    if (text != null) {
      @Nullable Object[] values = ((ObjectColumn) stored[0]).values();
      if (unpacked != NONE) {
        values[unpacked] = null;
      }
      values[slot] = text;
      unpacked = slot;
    }
    return stored;
  }

  public List<@Nullable Object> box(int slot) {
    columnsAt(slot);
    return keys.box(slot);
  }

  public int shard(int slot) {
    if (shards[slot] == SHARD_UNKNOWN) {
      shards[slot] = (byte) ~Keys.shard(columnsAt(slot), slot);
    }
    return ~shards[slot];
  }

  /** The slots of the keys in a shard, in ascending order. */
  public int[] slotsInShard(int shard) {
    return slots(slot -> shard(slot) == shard);
  }

  /** The slots in use that pass the test, in ascending order. */
  public int[] slots(IntPredicate test) {
    return IntStream.range(0, limit()).filter(slot -> isInUse(slot) && test.test(slot)).toArray();
  }

  /**
   * Writes how many slots there are, and then each one's key, followed by what {@code rest} does.
   */
  public void write(int[] slots, StateWriter state, IntConsumer rest) {
    state.writeInt(slots.length);
    for (int slot : slots) {
      state.writeValue(box(slot));
      rest.accept(slot);
    }
  }

  /** Adds the keys that {@link #write} wrote, and has {@code rest} read what follows each. */
  public void read(StateReader state, IntConsumer rest) {
    for (int left = state.readInt(); left > 0; left--) {
      rest.accept(add(state.readList()));
    }
  }

  public long bytes() {
    return size()
            * (BYTES_PER_KEY
                + (texts == null ? 0 : ShortTexts.BYTES_PER_SLOT)
                + (compact ? Integer.BYTES : 0))
        + keys.bytes();
  }

  /** The key's slot, or {@link SlotPool#NONE}. */
  public int find(Column[] key, int row) {
    return lookUp(key, row, false);
  }

  /** The key's slot; a key that is new gets one. */
  public int add(Column[] key, int row) {
    return lookUp(key, row, true);
  }

  /** Adds a key of another table of the same fields without hashing it again. */
  public int add(KeyTable other, int otherSlot) {
    if (texts == null || !texts.take(requireNonNull(other.texts), otherSlot)) {
      int hash =
          hardened == other.hardened ? other.hashes[otherSlot] : hash(other.stored, otherSlot);
      return lookUp(hash, other.stored, otherSlot, true);
    }
    int slot = lookUpText(texts, other.stored, otherSlot, false);
    return slot != NONE ? slot : lookUpText(texts, other.columnsAt(otherSlot), otherSlot, true);
  }

  /** Adds a key in the form that {@link #box} gives. */
  public int add(List<?> boxed) {
    return add(keys.unbox(boxed), 0);
  }

  /** Adds the keys of a range of rows, and puts the slot of each at {@code row - from}. */
  public void addAll(Column[] key, int from, int to, int[] slots) {
    if (key.length == 0) {
      Arrays.fill(slots, 0, to - from, add(key, from));
    } else if (texts != null && to - from > 1) {
      addTexts(texts, key, from, to, slots);
    } else if (key.length == 1 && key[0] instanceof LongColumn numbers && numbers.nulls() == null) {
      addNumbers(numbers.values(), key, from, to, slots);
    } else {
      for (int row = from; row < to; row++) {
        slots[row - from] = lookUp(key, row, true);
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
    shards[slot] = UNUSED;
    if (texts != null) {
      texts.clear(slot);
    }
    keys.clear(slot);
    pool.release(slot);
  }

  /** Makes room for so many keys at once, which costs less than growing step by step. */
  public void reserve(int count) {
    if (count > hashes.length) {
      int capacity = SlotPool.capacityFor(count - 1);
      hashes = Arrays.copyOf(hashes, capacity);
      shards = Arrays.copyOf(shards, capacity);
      keys.reserve(capacity);
      if (texts != null) {
        texts.grow(capacity);
      }
      rehash(2 * capacity);
    }
  }

  /** Times that are cut to a minute or an hour come in long runs, which need one look-up each. */
  private void addNumbers(long[] values, Column[] key, int from, int to, int[] slots) {
    for (int row = from; row < to; ) {
      long value = values[row];
      int slot = lookUpNumber(value, key, row, true);
      do {
        slots[row++ - from] = slot;
      } while (row < to && values[row] == value);
    }
  }

  /** Packing has a loop of its own, so that the processor overlaps the cache misses in each. */
  private void addTexts(ShortTexts inHand, Column[] key, int from, int to, int[] slots) {
    ShortTexts packed = new ShortTexts();
    packed.grow(Math.min(to - from, TEXTS_AT_A_TIME));
    for (int first = from; first < to; first += TEXTS_AT_A_TIME) {
      int end = Math.min(to, first + TEXTS_AT_A_TIME);
      packed.packAll(((ObjectColumn) key[0]).values(), first, end);
      for (int row = first; row < end; row++) {
        slots[row - from] =
            inHand.take(packed, row - first)
                ? lookUpText(inHand, key, row, true)
                : lookUp(hash(key, row), key, row, true);
      }
    }
  }

  private int lookUp(Column[] key, int row, boolean adds) {
    ShortTexts packer = texts;
    if (packer != null) {
      if (((ObjectColumn) key[0]).get(row) instanceof String text && packer.pack(text)) {
        return lookUpText(packer, key, row, adds);
      }
    } else if (key.length == 1 && key[0] instanceof LongColumn numbers && !numbers.isNull(row)) {
      return lookUpNumber(numbers.values()[row], key, row, adds);
    }
    return lookUp(hash(key, row), key, row, adds);
  }

  private int lookUpText(ShortTexts inHand, Column[] key, int row, boolean adds) {
    int hash = inHand.hash();
    int mask = entries.length - 1;
    for (int position = hash & mask; entries[position] != 0; position = (position + 1) & mask) {
      if (hashIn(entries[position]) == hash && inHand.isAt(slotIn(entries[position]))) {
        return slotIn(entries[position]);
      }
    }
    if (!adds) {
      return NONE;
    }
    int slot = compact ? newSlot(hash) : insert(hash, key, row);
    inHand.put(slot);
    return slot;
  }

  private int lookUpNumber(long number, Column[] key, int row, boolean adds) {
    int hash = SecretHash.ofNumber(number);
    LongColumn numbers = (LongColumn) stored[0];
    int mask = entries.length - 1;
    for (int position = hash & mask; entries[position] != 0; position = (position + 1) & mask) {
      int slot = slotIn(entries[position]);
      if (hashIn(entries[position]) == hash
          && numbers.values()[slot] == number
          && !numbers.isNull(slot)) {
        return slot;
      }
    }
    return adds ? insert(hash, key, row) : NONE;
  }

  private int lookUp(int hash, Column[] key, int row, boolean adds) {
    int mask = entries.length - 1;
    int collisions = 0;
    for (int position = hash & mask; entries[position] != 0; position = (position + 1) & mask) {
      if (hashIn(entries[position]) == hash) {
        int slot = slotIn(entries[position]);
        if (Keys.equal(key, row, columnsAt(slot), slot)) {
          return slot;
        }
        collisions++;
      }
    }
    int slot = adds ? insert(hash, key, row) : NONE;
    if (adds && collisions >= SecretHash.MOST_COLLISIONS && !hardened) {
      harden();
    }
    return slot;
  }

  private int hash(Column[] key, int row) {
    return hardened ? SecretHash.of(key, row) : SecretHash.quick(key, row);
  }

  private void harden() {
    hardened = true;
    entries = new long[entries.length];
    for (int slot = 0; slot < limit(); slot++) {
      if (isInUse(slot)) {
        if (texts == null || !texts.has(slot)) {
          hashes[slot] = hash(stored, slot);
        }
        enter(slot);
      }
    }
  }

  private void enter(int slot) {
    place(((long) hashes[slot] << Integer.SIZE) | (slot + 1L));
  }

  private int insert(int hash, Column[] key, int row) {
    int slot = newSlot(hash);
    keys.set(slot, key, row);
    return slot;
  }

  private int newSlot(int hash) {
    int slot = pool.take();
    reserve(slot + 1);
    hashes[slot] = hash;
    shards[slot] = SHARD_UNKNOWN;
    enter(slot);
    return slot;
  }

  private void rehash(int length) {
    long[] old = entries;
    entries = new long[length];
    for (long entry : old) {
      if (entry != 0) {
        place(entry);
      }
    }
  }

  private void place(long entry) {
    int mask = entries.length - 1;
    int position = hashIn(entry) & mask;
    while (entries[position] != 0) {
      position = (position + 1) & mask;
    }
    entries[position] = entry;
  }

  private static int hashIn(long entry) {
    return (int) (entry >>> Integer.SIZE);
  }

  private static int slotIn(long entry) {
    return (int) entry - 1;
  }
}
