package io.sluice.core.batch;

import static java.util.Objects.requireNonNull;

import io.sluice.core.spi.DataType;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A column with {@link ColumnStorage#OBJECT}. A NULL row is both marked and null in the array. */
public final class ObjectColumn extends Column {
  private record Estimate(int size, long bytes) {}

  private static final int[] NO_IDS = {};

  /** Null for a column of ids in a dictionary, whose values are looked up at the first call. */
  private final @Nullable Object @Nullable [] values;

  private final @Nullable Object @Nullable [] dictionary;
  private final int[] ids;
  private volatile @Nullable ObjectColumn lookedUp;

  /** The last one, since every buffer that the column passes asks. Threads may race for it. */
  private @Nullable Estimate estimate;

  public ObjectColumn(@Nullable Object[] values, boolean @Nullable [] nulls) {
    super(nulls);
    this.values = values;
    this.dictionary = null;
    this.ids = NO_IDS;
  }

  /** Each row's value is the dictionary's at its id, which for a NULL row is null. */
  public ObjectColumn(@Nullable Object[] dictionary, int[] ids, boolean @Nullable [] nulls) {
    super(nulls);
    this.values = null;
    this.dictionary = dictionary;
    this.ids = ids;
  }

  /** So many strings, none of them NULL, whose lengths add up to {@code length}. */
  public static ObjectColumn ofTexts(@Nullable Object[] values, int size, long length) {
    ObjectColumn column = new ObjectColumn(values, null);
    column.estimate = new Estimate(size, size * ValueSizes.estimate("") + length);
    return column;
  }

  public @Nullable Object[] values() {
    return values != null ? values : lookUp();
  }

  /** One row's value, for which a column of ids need not look up all of them. */
  public @Nullable Object get(int row) {
    return dictionary != null ? dictionary[ids[row]] : values()[row];
  }

  /** Null unless its rows are {@link #ids}. Many batches of a scan share one array. */
  public @Nullable Object @Nullable [] dictionary() {
    return dictionary;
  }

  /** The dictionary if it has one, and otherwise the values. */
  public @Nullable Object[] entries() {
    return dictionary != null ? dictionary : values();
  }

  public int[] ids() {
    return ids;
  }

  @Override
  public @Nullable Object box(int row, DataType type) {
    return get(row);
  }

  @Override
  public Column slice(int from, int to) {
    return dictionary != null && to <= ids.length
        ? new ObjectColumn(dictionary, Arrays.copyOfRange(ids, from, to), sliceNulls(from, to))
        : new ObjectColumn(Arrays.copyOfRange(values(), from, to), sliceNulls(from, to));
  }

  @Override
  public Column gather(int[] rows, int count) {
    if (dictionary != null) {
      int[] some = new int[count];
      for (int i = 0; i < count; i++) {
        some[i] = ids[rows[i]];
      }
      return new ObjectColumn(dictionary, some, RowArrays.gatherMarks(nulls(), rows, count));
    }
    @Nullable Object[] all = values();
    @Nullable Object[] gathered = new Object[count];
    for (int i = 0; i < count; i++) {
      gathered[i] = all[rows[i]];
    }
    return new ObjectColumn(gathered, RowArrays.gatherMarks(nulls(), rows, count));
  }

  @Override
  public long estimateBytes(int size) {
    Estimate known = estimate;
    if (known != null && known.size == size) {
      return known.bytes;
    }
    long bytes = 0;
    for (int row = 0; row < size; row++) {
      bytes += ValueSizes.estimate(box(row, DataType.ANY));
    }
    estimate = new Estimate(size, bytes);
    return bytes;
  }

  private @Nullable Object[] lookUp() {
    ObjectColumn plain = lookedUp;
    if (plain == null) {
      @Nullable Object[] entries = requireNonNull(dictionary);
      @Nullable Object[] found = new Object[ids.length];
      for (int row = 0; row < found.length; row++) {
        found[row] = entries[ids[row]];
      }
      plain = new ObjectColumn(found, nulls());
      lookedUp = plain;
    }
    return plain.values();
  }
}
