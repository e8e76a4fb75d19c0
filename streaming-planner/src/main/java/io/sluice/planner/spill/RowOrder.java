package io.sluice.planner.spill;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.DoubleColumn;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.KeyTable;
import java.util.List;

/**
 * Sorts rows one key at a time, and keeps those that sort alike as they came. A key's values become
 * numbers of the same order where they can, and those are sorted by their digits.
 */
public final class RowOrder {
  /** Fewer rows are quicker to compare. */
  private static final int FEWEST_BY_DIGITS = 128;

  private static final int FEWEST_TO_MERGE = 8;
  private static final int DIGIT_BITS = 11;
  private static final int MOST_RANKED_VALUES = 1 << 14;
  private static final int ROWS_BETWEEN_CHECKS = 1 << 14;

  private final Column[] columns;
  private final SortKey[] keys;
  private final OperatorContext context;
  private final int[] rows;
  private final int[] spareRows;
  private final long[] codes;
  private long[] spareCodes = new long[0];

  private RowOrder(Column[] columns, int size, List<SortKey> keys, OperatorContext context) {
    this.columns = columns;
    this.keys = keys.toArray(new SortKey[0]);
    this.context = context;
    rows = RowArrays.range(0, size);
    spareRows = new int[size];
    codes = new long[size];
  }

  /** All the row numbers, of which at least the first {@code wanted} are in order. */
  public static int[] sort(
      Column[] columns, int size, List<SortKey> keys, long wanted, OperatorContext context) {
    RowOrder order = new RowOrder(columns, size, keys, context);
    order.sortRange(0, size, 0, wanted);
    return order.rows;
  }

  public static int compare(
      List<SortKey> keys, Column[] left, int leftRow, Column[] right, int rightRow) {
    for (int key = 0; key < keys.size(); key++) {
      int order = keys.get(key).compare(left, leftRow, right, rightRow);
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }

  public static boolean hasCode(Column values, int row) {
    return !(values instanceof ObjectColumn) && !values.isNull(row);
  }

  /** A number that sorts as a value of a long or a double column does. */
  public static long code(SortKey key, Column values, int row) {
    long code;
    if (values instanceof LongColumn longs) {
      code = longs.values()[row];
    } else {
      long bits = Double.doubleToLongBits(((DoubleColumn) values).values()[row] + 0.0);
      code = bits ^ ((bits >> 63) & Long.MAX_VALUE);
    }
    return key.descending() ? ~code : code;
  }

  /** The rows of the range sort alike by the keys before this one. */
  private void sortRange(int from, int to, int key, long wanted) {
    if (key == keys.length || to - from < 2 || from >= wanted) {
      return;
    }
    if (to - from < FEWEST_BY_DIGITS) {
      mergeSort(from, to, key);
      return;
    }
    context.checkAlive();
    int nulls = setNullsAside(from, to, keys[key]);
    int first = keys[key].nullsFirst() ? from + nulls : from;
    int end = first + (to - from - nulls);
    sortRange(from, first, key + 1, wanted);
    sortRange(end, to, key + 1, wanted);
    if (!encode(first, end, keys[key])) {
      mergeSort(first, end, key);
      return;
    }
    sortByCodes(first, end);
    for (int tie = first, next = first;
        tie < Math.min(end, wanted) && key + 1 < keys.length;
        tie = next) {
      while (next < end && codes[next] == codes[tie]) {
        next++;
      }
      sortRange(tie, next, key + 1, wanted);
    }
  }

  /** Moves them to their end of the range, and says how many they are. */
  private int setNullsAside(int from, int to, SortKey key) {
    boolean[] nulls = columns[key.column()].nulls();
    if (nulls == null) {
      return 0;
    }
    int front = from;
    int back = 0;
    for (int index = from; index < to; index++) {
      int row = rows[index];
      if (nulls[row] == key.nullsFirst()) {
        rows[front++] = row;
      } else {
        spareRows[back++] = row;
      }
    }
    System.arraycopy(spareRows, 0, rows, front, back);
    return key.nullsFirst() ? front - from : back;
  }

  /** Sets the codes. Objects have their ranks, unless there are too many different ones. */
  private boolean encode(int from, int to, SortKey key) {
    Column values = columns[key.column()];
    if (!(values instanceof ObjectColumn)) {
      for (int index = from; index < to; index++) {
        codes[index] = code(key, values, rows[index]);
      }
      return true;
    }
    KeyTable distinct = new KeyTable(List.of(new Field("key", DataType.ANY)));
    Column[] only = {values};
    for (int index = from; index < to; index++) {
      codes[index] = distinct.add(only, rows[index]);
      if (distinct.size() > Math.min(MOST_RANKED_VALUES, (to - from) / 2)) {
        return false;
      }
    }
    SortKey alone = new SortKey(0, key.descending(), false);
    RowOrder order = new RowOrder(distinct.columns(), distinct.size(), List.of(alone), context);
    order.mergeSort(0, distinct.size(), 0);
    int[] ranks = new int[distinct.size()];
    for (int rank = 0; rank < ranks.length; rank++) {
      ranks[order.rows[rank]] = rank;
    }
    for (int index = from; index < to; index++) {
      codes[index] = ranks[(int) codes[index]];
    }
    return true;
  }

  /** A radix sort, from the lowest digit up to the highest in which the codes differ. */
  private void sortByCodes(int from, int to) {
    long least = Long.MAX_VALUE;
    long greatest = Long.MIN_VALUE;
    boolean ascending = true;
    for (int index = from; index < to; index++) {
      ascending &= codes[index] >= greatest;
      least = Math.min(least, codes[index]);
      greatest = Math.max(greatest, codes[index]);
    }
    int size = to - from;
    int bits = ascending ? 0 : Long.SIZE - Long.numberOfLeadingZeros(greatest - least);
    if (bits > 0 && spareCodes.length < size) {
      spareCodes = new long[size];
    }
    int width = Math.min(DIGIT_BITS, Integer.SIZE - Integer.numberOfLeadingZeros(size));
    for (int shift = 0; shift < bits; shift += width) {
      sortByDigit(from, to, least, shift, (1 << width) - 1);
    }
  }

  private void sortByDigit(int from, int to, long least, int shift, int mask) {
    int[] places = new int[mask + 2];
    for (int index = from; index < to; index++) {
      places[((int) ((codes[index] - least) >>> shift) & mask) + 1]++;
    }
    for (int digit = 0; digit < mask; digit++) {
      places[digit + 1] += places[digit];
    }
    for (int index = from; index < to; index++) {
      int place = places[(int) ((codes[index] - least) >>> shift) & mask]++;
      spareCodes[place] = codes[index];
      spareRows[place] = rows[index];
    }
    System.arraycopy(spareCodes, 0, codes, from, to - from);
    System.arraycopy(spareRows, 0, rows, from, to - from);
  }

  private void mergeSort(int from, int to, int key) {
    if (to - from < FEWEST_TO_MERGE) {
      insertionSort(from, to, key);
      return;
    }
    int middle = (from + to) >>> 1;
    mergeSort(from, middle, key);
    mergeSort(middle, to, key);
    if (to - from > ROWS_BETWEEN_CHECKS) {
      context.checkAlive();
    }
    if (!comesAfter(rows[middle - 1], rows[middle], key)) {
      return;
    }
    System.arraycopy(rows, from, spareRows, 0, middle - from);
    for (int left = 0, right = middle, next = from; left < middle - from; next++) {
      rows[next] =
          right < to && comesAfter(spareRows[left], rows[right], key)
              ? rows[right++]
              : spareRows[left++];
    }
  }

  private void insertionSort(int from, int to, int key) {
    for (int index = from + 1; index < to; index++) {
      int row = rows[index];
      int place = index;
      for (; place > from && comesAfter(rows[place - 1], row, key); place--) {
        rows[place] = rows[place - 1];
      }
      rows[place] = row;
    }
  }

  private boolean comesAfter(int left, int right, int firstKey) {
    int order = 0;
    for (int key = firstKey; order == 0 && key < keys.length; key++) {
      order = keys[key].compare(columns, left, columns, right);
    }
    return order > 0;
  }
}
