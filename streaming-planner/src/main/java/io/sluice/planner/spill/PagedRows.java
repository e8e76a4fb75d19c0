package io.sluice.planner.spill;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.Rows;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.spi.Field;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Rows that are read by their numbers, once all have been added. Reading is quick near the last.
 */
public final class PagedRows extends SpillingState {
  private static final int CACHED_PAGES = 8;

  private static final class Page {
    final long first;
    final Batch batch;
    final Column[] columns;

    Page(long first, Batch batch) {
      this.first = first;
      this.batch = batch;
      columns = batch.rows().columnArray();
    }
  }

  private final List<Field> fields;

  /** By their first rows: all pages, or once there is a file those that were read last. */
  private final NavigableMap<Long, Page> pages = new TreeMap<>();

  private final Deque<Long> cached = new ArrayDeque<>();
  private @Nullable SpillFile file;
  private long size;
  private long bytes;

  /** Takes the rows of a sort, and closes that. */
  public static PagedRows of(SpillContext run, List<Field> fields, ExternalSort sort) {
    PagedRows rows = new PagedRows(run, fields);
    try (sort) {
      sort.give(rows::add);
      if (rows.file != null) {
        rows.file.flush();
      }
      return rows;
    } catch (RuntimeException | Error e) {
      rows.close();
      throw e;
    }
  }

  private PagedRows(SpillContext run, List<Field> fields) {
    super(run);
    this.fields = fields;
  }

  public long size() {
    return size;
  }

  public Cursor newCursor() {
    return new Cursor();
  }

  /**
   * The first number of a range that fails a test, which all before it pass and none after it. The
   * cost grows with the logarithm of its distance from the start.
   */
  public static long search(long from, long to, LongPredicate passes) {
    long low = from;
    long high = to;
    for (long step = 1; low < high; step *= 2) {
      long probe = Math.min(high - 1, low + step - 1);
      if (!passes.test(probe)) {
        high = probe;
        break;
      }
      low = probe + 1;
    }
    while (low < high) {
      long middle = (low + high) >>> 1;
      if (passes.test(middle)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  @Override
  public long bytes() {
    return bytes;
  }

  @Override
  protected void free() {
    pages.clear();
    if (file != null) {
      file.close();
    }
  }

  private void add(Batch batch) {
    if (file != null) {
      file.add(batch);
    } else {
      pages.put(size, new Page(size, batch));
      bytes += batch.rows().estimateBytes() + (long) Long.BYTES * batch.size();
      if (mustSpill()) {
        SpillFile spilled = new SpillFile(run, fields);
        file = spilled;
        pages.values().forEach(page -> spilled.add(page.batch));
        pages.clear();
        bytes = CACHED_PAGES * SpillFile.blockBytes(run);
      }
    }
    size += batch.size();
  }

  private Page pageOf(long row) {
    Map.Entry<Long, Page> before = pages.floorEntry(row);
    if (before != null && row < before.getKey() + before.getValue().batch.size()) {
      return before.getValue();
    }
    int block = requireNonNull(file).blockOf(row);
    Page page = new Page(file.firstRow(block), file.block(block));
    pages.put(page.first, page);
    cached.addLast(page.first);
    if (cached.size() > CACHED_PAGES) {
      pages.remove(cached.removeFirst());
    }
    return page;
  }

  /** A place in the rows, which keeps its page in memory. */
  public final class Cursor {
    private Page page = new Page(0, new Batch(new Rows(0, List.of()), new long[0]));

    /** Moves to a row, and returns its number in {@link #columns}. */
    public int seek(long row) {
      if (row < page.first || row >= page.first + page.batch.size()) {
        page = pageOf(row);
      }
      return (int) (row - page.first);
    }

    public Column[] columns() {
      return page.columns;
    }

    /** The page of the row. */
    public Batch batch() {
      return page.batch;
    }

    public boolean isNull(long row, int column) {
      int inPage = seek(row);
      return page.columns[column].isNull(inPage);
    }

    public @Nullable Object box(long row, int column) {
      int inPage = seek(row);
      return page.columns[column].box(inPage, fields.get(column).type());
    }

    /**
     * The first row from {@code from} up to {@code to} that does not sort like the one at {@code
     * from}.
     */
    public long endOfRun(long from, long to, List<SortKey> keys) {
      if (keys.isEmpty()) {
        return to;
      }
      int first = seek(from);
      Column[] firstColumns = page.columns;
      return search(
          from + 1,
          to,
          other -> {
            int row = seek(other);
            return RowOrder.compare(keys, firstColumns, first, page.columns, row) == 0;
          });
    }
  }
}
