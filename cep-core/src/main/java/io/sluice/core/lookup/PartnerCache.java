package io.sluice.core.lookup;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.Rows;
import io.sluice.core.join.Join;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.RowStore;
import io.sluice.core.state.SlotPool;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The rows of a {@link TableCopy} for the keys that were asked for lately, also where there are
 * none. A change makes its key unknown again, and a full cache is replaced whole.
 */
final class PartnerCache {
  /** The slot of a row of NULLs. No row of the table has it. */
  static final int PADDING = 0;

  private static final int UNKNOWN = 0;
  private static final long LEAST_WASTED_ROWS = 1024;

  private final TableCopy copy;
  private final OperatorContext context;
  private final KeyTable keys;
  private final RowStore rows;
  private final long mostBytes;

  /** For each key, the range of {@link #order} that has its rows. It begins above 0 once known. */
  private int[] ranges = {};

  /** The slots of the rows, those of a key in ascending order of their values. */
  private int[] order = {PADDING};

  private int size = 1;
  private int wasted;

  PartnerCache(Join join, TableCopy copy, OperatorContext context) {
    this.copy = copy;
    this.context = context;
    this.keys = new KeyTable(Keys.fields(join.right(), join.rightKeys()));
    this.rows = new RowStore(join.right());
    this.mostBytes = copy.cacheBytes();
    rows.set(PADDING, Rows.nulls(join.right()).columnArray(), 0);
  }

  /** Puts a number for the key of each row of a range at {@code row - from}. */
  void number(Column[] key, int from, int to, int[] numbers) {
    keys.addAll(key, from, to, numbers);
    if (2 * keys.limit() > ranges.length) {
      ranges = Arrays.copyOf(ranges, 2 * keys.limit());
    }
  }

  boolean knows(int key) {
    return ranges[2 * key] != UNKNOWN;
  }

  /** The first place of a known key's rows. */
  int from(int key) {
    return ranges[2 * key];
  }

  int to(int key) {
    return ranges[2 * key + 1];
  }

  int slotAt(int place) {
    return order[place];
  }

  /** Reads a key's rows. They are sorted, so that no result depends on where storage had them. */
  void load(int key) {
    int first = size;
    if (Keys.canMatch(keys.columns(), key)) {
      copy.find(keys.columns(), key, this::append);
    }
    if (size - first > 1) {
      int[] sorted =
          IntStream.range(first, size)
              .boxed()
              .sorted((one, other) -> Keys.compare(rows.columns(), one, rows.columns(), other))
              .mapToInt(slot -> slot)
              .toArray();
      System.arraycopy(sorted, 0, order, first, sorted.length);
    }
    ranges[2 * key] = first;
    ranges[2 * key + 1] = size;
  }

  void forget(Column[] key, int row) {
    int known = keys.size() == 0 ? SlotPool.NONE : keys.find(key, row);
    if (known != SlotPool.NONE && knows(known)) {
      wasted += to(known) - from(known);
      ranges[2 * known] = UNKNOWN;
    }
  }

  Rows gather(int[] slots, int count) {
    return new Rows(size, List.of(rows.columns())).gather(slots, count);
  }

  /** The rows of a single key stay, however many they are, as each event needs them all. */
  boolean isFull() {
    return wasted > Math.max(LEAST_WASTED_ROWS, size / 2 - 1)
        || (bytes() > mostBytes && (keys.size() > 1 || wasted > 0));
  }

  long bytes() {
    return keys.bytes()
        + 2L * Integer.BYTES * keys.size()
        + rows.bytes()
        + (long) Integer.BYTES * size;
  }

  private void append(Column[] values, int row) {
    if (size == order.length) {
      order = Arrays.copyOf(order, SlotPool.capacityFor(size));
    }
    rows.set(size, values, row);
    order[size] = size;
    if (++size % Batch.PREFERRED_SIZE == 0) {
      context.checkAlive();
    }
  }
}
