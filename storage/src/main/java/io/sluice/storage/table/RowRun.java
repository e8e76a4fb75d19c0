package io.sluice.storage.table;

import io.sluice.core.batch.Column;

/** Rows at fixed positions, which can only be removed: the writer's side of a {@link TablePart}. */
abstract sealed class RowRun permits HeapRows, SegmentRows {
  static final int NONE = -1;

  /** How many rows it has had. */
  abstract int limit();

  abstract boolean isPresent(int position);

  abstract void remove(int position);

  abstract TablePart snapshot();

  abstract int pageRows();

  /** No row that is present has an earlier time. */
  abstract long earliest();

  /**
   * For each page, as {@link #earliest}. The caller raises them, and then calls {@link
   * #setEarliest}.
   */
  abstract long[] earliestByPage();

  abstract void setEarliest(long time);

  /** A page of a column, numbered from the page's first row. */
  abstract Column page(int column, int page);

  /**
   * Removes the rows up to a time, page by page, until {@code gone} says that it has enough.
   *
   * @param gone is given the rows of each page
   */
  final void expire(SortLayout layout, long through, ExpiredRows gone) {
    long[] earliest = earliestByPage();
    long least = Long.MAX_VALUE;
    for (int page = 0; page * pageRows() < limit(); page++) {
      if (earliest[page] <= through && !gone.isFull()) {
        earliest[page] = expirePage(layout, page, through, gone);
      }
      least = Math.min(least, earliest[page]);
    }
    setEarliest(least);
  }

  /** Gives the earliest time that is left in it. */
  private long expirePage(SortLayout layout, int page, long through, ExpiredRows gone) {
    int first = page * pageRows();
    int[] due = new int[Math.min(pageRows(), limit() - first)];
    int count = 0;
    long left = Long.MAX_VALUE;
    Column times = page(layout.time(), page);
    for (int row = 0; row < due.length; row++) {
      long time = isPresent(first + row) ? SortLayout.timeAt(times, row) : Long.MAX_VALUE;
      if (time <= through) {
        due[count++] = row;
      } else {
        left = Math.min(left, time);
      }
    }
    gone.add(column -> page(column, page), due, count);
    for (int index = 0; index < count; index++) {
      remove(first + due[index]);
    }
    return left;
  }
}
