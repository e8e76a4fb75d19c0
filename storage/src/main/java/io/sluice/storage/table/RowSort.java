package io.sluice.storage.table;

import com.google.common.base.Strings;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One merge sort of row numbers. It compares numbers that stand for the first two columns, and the
 * values themselves only where those cannot tell, since a text costs two cache misses.
 */
final class RowSort {
  private static final int LAST_CHARACTER = 0xff;

  private final ColumnOrder order;
  private final Column[] values;
  private final int[] rows;

  /** Two for each of the rows, in the order in which those are. */
  private final long[] numbers;

  private final int[] spareRows;
  private final long[] spareNumbers;

  /** Whether rows with equal numbers are equal. */
  private boolean exact = true;

  /** The {@code leading} are the order's columns among the values. */
  RowSort(ColumnOrder order, List<Column> leading, Column[] values, int[] rows) {
    this.order = order;
    this.values = values;
    this.rows = rows;
    this.numbers = new long[2 * rows.length];
    this.spareRows = new int[rows.length / 2];
    this.spareNumbers = new long[2 * spareRows.length];
    for (int place = 0; place < leading.size() && exact; place++) {
      exact = place < 2 && abbreviate(leading.get(place), place);
    }
  }

  void run() {
    sort(0, rows.length);
  }

  private void sort(int from, int to) {
    if (to - from < 2) {
      return;
    }
    int middle = (from + to) >>> 1;
    sort(from, middle);
    sort(middle, to);
    if (isInOrder(rows, numbers, middle - 1, middle)) {
      return;
    }
    System.arraycopy(rows, from, spareRows, 0, middle - from);
    System.arraycopy(numbers, 2 * from, spareNumbers, 0, 2 * (middle - from));
    for (int left = 0, right = middle, next = from; left < middle - from; next++) {
      if (right == to || isInOrder(spareRows, spareNumbers, left, right)) {
        move(spareRows, spareNumbers, left++, next);
      } else {
        move(rows, numbers, right++, next);
      }
    }
  }

  private boolean isInOrder(int[] leftRows, long[] leftNumbers, int left, int right) {
    if (leftNumbers[2 * left] != numbers[2 * right]) {
      return leftNumbers[2 * left] < numbers[2 * right];
    }
    if (leftNumbers[2 * left + 1] != numbers[2 * right + 1]) {
      return leftNumbers[2 * left + 1] < numbers[2 * right + 1];
    }
    return exact || order.compare(values, leftRows[left], values, rows[right]) <= 0;
  }

  private void move(int[] fromRows, long[] fromNumbers, int from, int to) {
    rows[to] = fromRows[from];
    numbers[2 * to] = fromNumbers[2 * from];
    numbers[2 * to + 1] = fromNumbers[2 * from + 1];
  }

  /** Gives a lower value no higher number. False if two values may have the same. */
  private boolean abbreviate(Column column, int place) {
    if (column instanceof LongColumn longs) {
      boolean distinct = true;
      for (int index = 0; index < rows.length; index++) {
        boolean isNull = column.isNull(rows[index]);
        numbers[2 * index + place] = isNull ? Long.MIN_VALUE : longs.values()[rows[index]];
        distinct &= isNull || numbers[2 * index + place] != Long.MIN_VALUE;
      }
      return distinct;
    }
    return column instanceof ObjectColumn objects && abbreviateTexts(objects.values(), place);
  }

  /** Eight characters after those that all have in common. */
  private boolean abbreviateTexts(@Nullable Object[] texts, int place) {
    String shared = null;
    for (int row : rows) {
      if (texts[row] instanceof String text) {
        shared =
            shared == null
                ? text
                : text.startsWith(shared) ? shared : Strings.commonPrefix(shared, text);
      } else if (texts[row] != null) {
        return false;
      }
    }
    int skipped = shared == null ? 0 : shared.length();
    boolean distinct = true;
    for (int index = 0; index < rows.length; index++) {
      long packed = 0;
      if (texts[rows[index]] instanceof String text) {
        int end = Math.min(text.length(), skipped + Long.BYTES);
        distinct &= end == text.length();
        // One more than its code, so that 0 stands for the end.
        for (int at = skipped, code = 0; at < end && code < LAST_CHARACTER; at++) {
          code = Math.min(text.charAt(at) + 1, LAST_CHARACTER);
          packed |= (long) code << (Byte.SIZE * (Long.BYTES - 1 - (at - skipped)));
          distinct &= code < LAST_CHARACTER;
        }
        // A text that ends at once is above NULL, and below all that go on.
        packed = packed == 0 ? 1 : packed;
      }
      numbers[2 * index + place] = packed ^ Long.MIN_VALUE;
    }
    return distinct;
  }
}
