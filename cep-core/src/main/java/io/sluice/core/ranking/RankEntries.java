package io.sluice.core.ranking;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Column;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.spi.Field;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.RowStore;
import io.sluice.core.state.SlotPool;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows that all the {@link RankedRows} of one operator hold, and their order. */
final class RankEntries implements Comparator<RankEntries.Entry> {
  private static final long BYTES_PER_ENTRY = 96;

  /** A row, with its rank in the top that was last given and in the latest; 0 where outside. */
  static final class Entry {
    private final int slot;
    private final long number;
    private int values = SlotPool.NONE;
    private @Nullable Entry earlierEqual;
    long givenRank;
    long newRank;
    boolean isBelowTop;
    boolean isRemoved;

    private Entry(int slot, long number) {
      this.slot = slot;
      this.number = number;
    }
  }

  final Ranking ranking;
  private final SortKey[] order;
  private final RowStore rows;
  private final SlotPool slots = new SlotPool();

  /** The different rows; absent where none is ever removed. */
  private final @Nullable KeyTable values;

  private final List<@Nullable Entry> latestByValues = new ArrayList<>();
  private long added;

  RankEntries(List<Field> input, Ranking ranking, boolean removals) {
    this.ranking = ranking;
    order = ranking.order().toArray(new SortKey[0]);
    rows = new RowStore(input);
    values = removals ? new KeyTable(input) : null;
  }

  boolean allowsRemovals() {
    return values != null;
  }

  Entry add(Column[] input, int row) {
    Entry entry = new Entry(slots.take(), added++);
    rows.set(entry.slot, input, row);
    if (values != null) {
      entry.values = values.add(input, row);
      if (entry.values == latestByValues.size()) {
        latestByValues.add(null);
      }
      entry.earlierEqual = latestByValues.set(entry.values, entry);
    }
    return entry;
  }

  /**
   * Marks an entry with these values as removed, if there is one. Of equal rows the last goes,
   * which moves the fewest ranks.
   */
  @Nullable Entry remove(Column[] input, int row) {
    int found = requireNonNull(values).find(input, row);
    return found == SlotPool.NONE ? null : removeLatest(found);
  }

  /** Releases an entry that has not been removed, as must be done with all that equal it. */
  void forget(Entry entry) {
    if (values != null) {
      removeLatest(entry.values);
    }
    release(entry);
  }

  private Entry removeLatest(int equalRows) {
    Entry entry = requireNonNull(latestByValues.get(equalRows));
    latestByValues.set(equalRows, entry.earlierEqual);
    if (entry.earlierEqual == null) {
      requireNonNull(values).remove(equalRows);
    }
    entry.isRemoved = true;
    return entry;
  }

  /** After this its row cannot be read. */
  void release(Entry entry) {
    rows.clear(entry.slot);
    slots.release(entry.slot);
  }

  /** Rows that sort alike stay in the order in which they came. */
  @Override
  public int compare(Entry left, Entry right) {
    int result = compare(rows.columns(), left.slot, right);
    return result != 0 ? result : Long.compare(left.number, right.number);
  }

  int compare(Column[] input, int row, Entry entry) {
    for (SortKey key : order) {
      int result = key.compare(input, row, rows.columns(), entry.slot);
      if (result != 0) {
        return result;
      }
    }
    return 0;
  }

  /** The rank of an entry that follows {@code before} others, of which {@code last} is the last. */
  long rankAfter(@Nullable Entry last, int before, Entry entry) {
    if (last == null || ranking.function() == Ranking.Kind.ROW_NUMBER) {
      return before + 1L;
    }
    return ranking.nextRank(before, last.newRank, compare(rows.columns(), entry.slot, last) == 0);
  }

  /** Sets the first columns of the output's next row, and returns that row. */
  int copy(Entry entry, OutputBuffer output) {
    return output.nextRow(rows.columns(), entry.slot);
  }

  List<@Nullable Object> box(Entry entry) {
    return rows.box(entry.slot);
  }

  Column[] unbox(List<?> boxed) {
    return rows.unbox(boxed);
  }

  long bytes() {
    return rows.bytes() + BYTES_PER_ENTRY * slots.size() + (values == null ? 0 : values.bytes());
  }
}
