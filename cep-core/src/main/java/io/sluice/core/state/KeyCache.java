package io.sluice.core.state;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.spi.Field;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the slots of whole batches in a table that loses no keys. Where each column of the key has
 * few values, their ids together index an array of slots, so that a key is hashed only once for
 * each dictionary. No key may be added once {@link #find} has been called.
 */
public final class KeyCache {
  private static final int MOST_CODES = 1 << 18;
  private static final int CODES_PER_ROW = 8;
  private static final int SMALL_NUMBERS = 1 << 10;
  private static final int FEWEST_IDS = 4;
  private static final int BATCHES_BETWEEN_TRIES = 16;

  /** Added to a slot or to {@link SlotPool#NONE}, so that 0 is left for "not known". */
  private static final int KNOWN = 2;

  private final KeyTable table;
  private final List<Field> fields;

  /** For each column what its ids refer to: a dictionary, a table of its values, or themselves. */
  private final @Nullable Object[] sources;

  private final int[] radixes;
  private int[] slotOfCode = new int[0];
  private int[] slots = new int[0];
  private int[] ids = new int[0];
  private boolean stale = true;
  private long rowsSeen;
  private int pause;

  public KeyCache(KeyTable table, List<Field> fields) {
    this.table = table;
    this.fields = fields;
    sources = new Object[fields.size()];
    radixes = new int[fields.size()];
  }

  /** The slot of each row, in an array that is the caller's until the next call. */
  public int[] add(Column[] key, int size) {
    if (!lookUp(key, size, true)) {
      table.addAll(key, 0, size, slots);
    }
    return slots;
  }

  /** As {@link #add}, with {@link SlotPool#NONE} for a key that the table lacks. */
  public int[] find(Column[] key, int size) {
    if (!lookUp(key, size, false)) {
      for (int row = 0; row < size; row++) {
        slots[row] = table.find(key, row);
      }
    }
    return slots;
  }

  private boolean lookUp(Column[] key, int size, boolean adds) {
    if (slots.length < size) {
      slots = new int[size];
    }
    int[] codes = codes(key, size);
    if (codes == null) {
      return false;
    }
    int[] known = slotOfCode;
    int[] found = slots;
    for (int row = copyKnown(codes, 0, size); row < size; row = copyKnown(codes, row + 1, size)) {
      int slot = adds ? table.add(key, row) : table.find(key, row);
      known[codes[row]] = slot + KNOWN;
      found[row] = slot;
    }
    return true;
  }

  /** Returns the first row whose slot is not known. With no call in it, the loop stays tight. */
  private int copyKnown(int[] codes, int from, int to) {
    int[] known = slotOfCode;
    int[] found = slots;
    for (int row = from; row < to; row++) {
      int entry = known[codes[row]];
      if (entry == 0) {
        return row;
      }
      found[row] = entry - KNOWN;
    }
    return to;
  }

  /** One number for each row's key, unless the keys are too many. */
  private int @Nullable [] codes(Column[] key, int size) {
    rowsSeen += size;
    if (pause > 0) {
      pause--;
      return null;
    }
    if (key.length == 0) {
      return null;
    }
    for (int column = 0; column < key.length; column++) {
      if (key[column] instanceof ObjectColumn objects
          && objects.dictionary() != null
          && !isSource(column, objects.dictionary())) {
        Arrays.fill(sources, null);
      }
    }
    boolean fresh = Arrays.stream(sources).noneMatch(KeyTable.class::isInstance);
    int[] codes = combine(key, size);
    if (codes == null) {
      Arrays.fill(sources, null);
      codes = fresh ? null : combine(key, size);
      pause = codes == null && rowsSeen >= Batch.PREFERRED_SIZE ? BATCHES_BETWEEN_TRIES : 0;
    }
    return codes;
  }

  private int @Nullable [] combine(Column[] key, int size) {
    long count = 1;
    int[] codes = slots;
    for (int column = 0; column < key.length; column++) {
      int[] own = ids(key, column, size);
      int radix = radixes[column];
      count *= radix;
      if (own == null || count > Math.min(MOST_CODES, CODES_PER_ROW * rowsSeen)) {
        return null;
      }
      if (key.length == 1) {
        codes = own;
      } else if (column == 0) {
        System.arraycopy(own, 0, codes, 0, size);
      } else {
        for (int row = 0; row < size; row++) {
          codes[row] = codes[row] * radix + own[row];
        }
      }
    }
    if (stale && slotOfCode.length < count) {
      slotOfCode = new int[(int) count];
    } else if (stale) {
      Arrays.fill(slotOfCode, 0, (int) count, 0);
    }
    stale = false;
    return codes;
  }

  /** Of one column, each below its radix; nothing if the table finds the key as quickly. */
  private int @Nullable [] ids(Column[] key, int column, int size) {
    if (key[column] instanceof ObjectColumn objects && objects.dictionary() != null) {
      use(column, objects.dictionary(), objects.dictionary().length);
      return objects.ids();
    }
    if (ids.length < size) {
      ids = new int[size];
    }
    if (key[column] instanceof LongColumn numbers && numbers.nulls() == null) {
      int radix = narrow(numbers.values(), size);
      if (radix > 0) {
        use(column, this, isSource(column, this) ? Math.max(radix, radixes[column]) : radix);
        return ids;
      }
    }
    if (key.length == 1) {
      return null;
    }
    KeyTable values =
        sources[column] instanceof KeyTable known
            ? known
            : new KeyTable(List.of(fields.get(column)));
    values.addAll(new Column[] {key[column]}, 0, size, ids);
    use(column, values, Math.max(FEWEST_IDS, SlotPool.capacityFor(values.size() - 1)));
    return ids;
  }

  /** Takes small numbers as their own ids, and returns a radix for them, or else 0. */
  private int narrow(long[] values, int size) {
    long bits = 0;
    for (int row = 0; row < size; row++) {
      bits |= values[row];
      if ((bits & -SMALL_NUMBERS) != 0) {
        return 0;
      }
      ids[row] = (int) values[row];
    }
    return SlotPool.capacityFor((int) bits);
  }

  private void use(int column, Object source, int radix) {
    stale |= !isSource(column, source) || radixes[column] != radix;
    sources[column] = source;
    radixes[column] = radix;
  }

  private boolean isSource(int column, Object source) {
    return sources[column] == source;
  }
}
