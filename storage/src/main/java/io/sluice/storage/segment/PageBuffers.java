package io.sluice.storage.segment;

/**
 * The arrays that a thread uses again for each page that it decodes. New ones would come from
 * memory that is in no cache, which costs more than the decoding.
 */
final class PageBuffers {
  private static final int MOST_BYTES_KEPT = 1 << 18;
  private static final ThreadLocal<PageBuffers> KEPT = ThreadLocal.withInitial(PageBuffers::new);

  private byte[] stored = new byte[0];
  private byte[] raw = new byte[0];
  private int[] ids = new int[0];
  private int[] selectedIds = new int[0];
  private int[] rowNumbers = new int[0];
  private int[] nullRows = new int[0];
  private long[] numbers = new long[0];

  static PageBuffers ofThisThread() {
    return KEPT.get();
  }

  byte[] stored(int length) {
    if (length > MOST_BYTES_KEPT) {
      return new byte[length];
    }
    stored = stored.length < length ? new byte[length] : stored;
    return stored;
  }

  byte[] raw(int length) {
    if (length > MOST_BYTES_KEPT) {
      return new byte[length];
    }
    raw = raw.length < length ? new byte[length] : raw;
    return raw;
  }

  int[] ids(int rows) {
    ids = ids.length < rows ? new int[rows] : ids;
    return ids;
  }

  int[] selectedIds(int count) {
    selectedIds = selectedIds.length < count ? new int[count] : selectedIds;
    return selectedIds;
  }

  /** Exactly the numbers from 0 up to the count. */
  int[] rowNumbers(int count) {
    rowNumbers = rowNumbers.length == count ? rowNumbers : new int[count];
    for (int row = 0; row < count; row++) {
      rowNumbers[row] = row;
    }
    return rowNumbers;
  }

  int[] nullRows(int count) {
    nullRows = nullRows.length < count ? new int[count] : nullRows;
    return nullRows;
  }

  long[] numbers(int rows) {
    numbers = numbers.length < rows ? new long[rows] : numbers;
    return numbers;
  }
}
