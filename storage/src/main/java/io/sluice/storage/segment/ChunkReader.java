package io.sluice.storage.segment;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.DoubleColumn;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.scan.ColumnTest;
import org.apache.parquet.format.Encoding;
import org.jspecify.annotations.Nullable;

/** Decodes the pages of one column. Safe for many threads. */
final class ChunkReader {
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
      boolean[] nulls = new boolean[chunk.entries() + 1];
      nulls[chunk.entries()] = true;
      dictionary =
          decode(
              new PageDecoder(file.read(block), 0),
              Encoding.PLAIN,
              nulls.length,
              chunk.entries(),
              nulls);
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

  /** Of a page's rows the first {@code count} that are selected, or for null all. */
  Column read(int page, int rows, int @Nullable [] selected, int count) {
    ChunkIndex.Page stored = chunk.pages().get(page);
    byte[] bytes = file.read(stored.block());
    boolean[] nulls = stored.nulls() == 0 ? null : nulls(bytes, rows);
    PageDecoder decoder = new PageDecoder(bytes, stored.block().prefix());
    int present = rows - stored.nulls();
    if (dictionary == null) {
      Column all = decode(decoder, chunk.encoding(), rows, present, nulls);
      return selected == null ? all : all.gather(selected, count);
    }
    int[] ids = new int[rows];
    decoder.ids(ids, present);
    for (int row = rows - 1; nulls != null && row >= 0; row--) {
      ids[row] = nulls[row] ? chunk.entries() : ids[--present];
    }
    if (selected == null) {
      return lookUp(dictionary, ids, nulls);
    }
    int[] some = new int[count];
    for (int index = 0; index < count; index++) {
      some[index] = ids[selected[index]];
    }
    return lookUp(dictionary, some, RowArrays.gatherMarks(nulls, selected, count));
  }

  private static Column lookUp(Column entries, int[] ids, boolean @Nullable [] nulls) {
    if (entries instanceof LongColumn longs) {
      return new LongColumn(RowArrays.gather(longs.values(), ids, ids.length), nulls);
    }
    if (entries instanceof DoubleColumn doubles) {
      double[] known = doubles.values();
      double[] values = new double[ids.length];
      for (int row = 0; row < ids.length; row++) {
        values[row] = known[ids[row]];
      }
      return new DoubleColumn(values, nulls);
    }
    return new ObjectColumn(((ObjectColumn) entries).values(), ids, nulls);
  }

  private Column decode(
      PageDecoder decoder, Encoding encoding, int rows, int present, boolean @Nullable [] nulls) {
    if (!form.isNumeric()) {
      @Nullable Object[] values = new Object[rows];
      for (int row = 0; row < rows; row++) {
        values[row] = nulls != null && nulls[row] ? null : decoder.next(form);
      }
      return new ObjectColumn(values, nulls);
    }
    long[] numbers = new long[rows];
    switch (encoding) {
      case RLE -> decoder.booleans(numbers, present);
      case DELTA_BINARY_PACKED -> decoder.deltas(numbers, present);
      case BYTE_STREAM_SPLIT -> decoder.byteStreams(numbers, present);
      default -> decoder.plain(numbers, present);
    }
    for (int row = rows - 1, left = present; nulls != null && row >= 0; row--) {
      numbers[row] = nulls[row] ? 0 : numbers[--left];
    }
    return form.fromNumbers(numbers, nulls);
  }

  private static boolean[] nulls(byte[] bytes, int rows) {
    int[] levels = new int[rows];
    new PageDecoder(bytes, 0).hybrid(levels, rows, 1);
    boolean[] nulls = new boolean[rows];
    for (int row = 0; row < rows; row++) {
      nulls[row] = levels[row] == 0;
    }
    return nulls;
  }
}
