package io.sluice.storage.segment;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.DoubleColumn;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.scan.ColumnTest;
import java.util.function.IntConsumer;
import org.apache.parquet.format.Encoding;
import org.jspecify.annotations.Nullable;

/** Decodes the pages of one column. Safe for many threads. */
final class ChunkReader {
  /** If fewer than one row in so many is selected, only their ids are decoded. */
  private static final int ROWS_PER_SPARSE_ROW = 8;

  private final SegmentFile file;
  private final ChunkIndex chunk;
  private final ValueForm form;

  /** With a NULL after its entries. */
  private final @Nullable Column dictionary;

  ChunkReader(SegmentFile file, ChunkIndex chunk) {
    this.file = file;
    this.chunk = chunk;
    this.form = chunk.form();
    FileBlock block = chunk.dictionary();
    if (block == null) {
      dictionary = null;
    } else {
      Gaps last = new Gaps(chunk.entries() + 1, new int[] {chunk.entries()}, 1);
      dictionary = decode(new PageDecoder(file.read(block), 0), Encoding.PLAIN, last, null, 0);
    }
  }

  long bytes() {
    return dictionary == null ? 0 : dictionary.estimateBytes(chunk.entries());
  }

  /** False if it has a dictionary, and no entry of that passes. */
  boolean mayPass(ColumnTest test) {
    int entries = chunk.entries();
    return dictionary == null || test.select(dictionary, RowArrays.range(0, entries), entries) > 0;
  }

  /** Of a page's rows the first {@code count} that are selected, in order, or for null all. */
  Column read(int page, int rows, int @Nullable [] selected, int count) {
    ChunkIndex.Page stored = chunk.pages().get(page);
    PageBuffers buffers = PageBuffers.ofThisThread();
    byte[] bytes = file.read(stored.block(), buffers);
    Gaps gaps = new Gaps(rows, buffers.nullRows(stored.nulls()), stored.nulls());
    if (gaps.count > 0) {
      new PageDecoder(bytes, 0).nullRows(gaps.nullRows, rows);
    }
    PageDecoder decoder = new PageDecoder(bytes, stored.block().prefix());
    if (dictionary == null) {
      return decode(decoder, chunk.encoding(), gaps, selected, count);
    }
    // A column of objects keeps its ids.
    boolean keepsIds = dictionary instanceof ObjectColumn;
    if (selected == null) {
      return lookUp(
          dictionary,
          ids(decoder, gaps, keepsIds ? new int[rows] : buffers.ids(rows)),
          rows,
          gaps.marks());
    }
    int[] some = keepsIds ? new int[count] : buffers.selectedIds(count);
    if (count < rows / ROWS_PER_SPARSE_ROW) {
      gaps.placesOf(selected, count, some);
      decoder.idsAt(some, count);
      for (int index = 0; index < count; index++) {
        some[index] = some[index] < 0 ? chunk.entries() : some[index];
      }
    } else {
      int[] ids = ids(decoder, gaps, buffers.ids(rows));
      for (int index = 0; index < count; index++) {
        some[index] = ids[selected[index]];
      }
    }
    return lookUp(dictionary, some, count, gaps.count == 0 ? null : nullsAmong(some, count));
  }

  private int[] ids(PageDecoder decoder, Gaps gaps, int[] target) {
    decoder.ids(target, gaps.present());
    gaps.spread(target, row -> target[row] = chunk.entries());
    return target;
  }

  private boolean @Nullable [] nullsAmong(int[] ids, int count) {
    boolean[] nulls = null;
    for (int index = 0; index < count; index++) {
      if (ids[index] == chunk.entries()) {
        nulls = nulls == null ? new boolean[count] : nulls;
        nulls[index] = true;
      }
    }
    return nulls;
  }

  private static Column lookUp(Column entries, int[] ids, int count, boolean @Nullable [] nulls) {
    if (entries instanceof LongColumn longs) {
      return new LongColumn(RowArrays.gather(longs.values(), ids, count), nulls);
    }
    if (entries instanceof DoubleColumn doubles) {
      double[] known = doubles.values();
      double[] values = new double[count];
      for (int row = 0; row < count; row++) {
        values[row] = known[ids[row]];
      }
      return new DoubleColumn(values, nulls);
    }
    return new ObjectColumn(((ObjectColumn) entries).values(), ids, nulls);
  }

  private Column decode(
      PageDecoder decoder, Encoding encoding, Gaps gaps, int @Nullable [] selected, int count) {
    boolean[] nulls = gaps.marks();
    int present = gaps.present();
    if (!form.isNumeric()) {
      @Nullable Object[] values = new Object[gaps.rows];
      for (int row = 0; row < values.length; row++) {
        values[row] = nulls != null && nulls[row] ? null : decoder.next(form);
      }
      Column all = new ObjectColumn(values, nulls);
      return selected == null ? all : all.gather(selected, count);
    }
    long[] numbers =
        selected == null ? new long[gaps.rows] : PageBuffers.ofThisThread().numbers(gaps.rows);
    switch (encoding) {
      case RLE -> decoder.booleans(numbers, present);
      case DELTA_BINARY_PACKED -> decoder.deltas(numbers, present);
      case BYTE_STREAM_SPLIT -> decoder.byteStreams(numbers, present);
      default -> decoder.plain(numbers, present);
    }
    gaps.spread(numbers, row -> numbers[row] = 0);
    return selected == null
        ? form.fromNumbers(numbers, nulls)
        : form.fromNumbers(
            RowArrays.gather(numbers, selected, count),
            RowArrays.gatherMarks(nulls, selected, count));
  }

  /** Which rows of a page are NULL, and so have no stored value. */
  private static final class Gaps {
    private final int rows;
    private final int[] nullRows;
    private final int count;

    Gaps(int rows, int[] nullRows, int count) {
      this.rows = rows;
      this.nullRows = nullRows;
      this.count = count;
    }

    int present() {
      return rows - count;
    }

    boolean @Nullable [] marks() {
      if (count == 0) {
        return null;
      }
      boolean[] marks = new boolean[rows];
      for (int gap = 0; gap < count; gap++) {
        marks[nullRows[gap]] = true;
      }
      return marks;
    }

    /** Writes where each of some ascending rows is among the stored values, or -1 if it is NULL. */
    void placesOf(int[] selected, int size, int[] places) {
      int before = 0;
      for (int index = 0; index < size; index++) {
        while (before < count && nullRows[before] < selected[index]) {
          before++;
        }
        places[index] =
            before < count && nullRows[before] == selected[index] ? -1 : selected[index] - before;
      }
    }

    /** Moves the stored values at the start of an array to their rows, and has the gaps filled. */
    void spread(Object values, IntConsumer fill) {
      for (int gap = count - 1, end = rows; gap >= 0; end = nullRows[gap--]) {
        int row = nullRows[gap];
        System.arraycopy(values, row - gap, values, row + 1, end - row - 1);
        fill.accept(row);
      }
    }
  }
}
