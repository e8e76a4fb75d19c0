package io.sluice.storage.segment;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.KeyTable;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.parquet.format.Encoding;
import org.jspecify.annotations.Nullable;

/**
 * The smallest way to store one column's values, less its NULLs, as a trial on one page finds it.
 *
 * @param dictionary its plain page, if the encoding has one
 */
record ChunkEncoding(
    ValueForm form, Encoding encoding, Pages pages, Bytes dictionary, int entries) {
  private static final Bytes NO_DICTIONARY = Bytes.wrap(new byte[0]);
  private static final int MOST_NUMBERS_IN_DICTIONARY = 1 << 16;
  private static final int MOST_PAGES_IN_DICTIONARY = 16;

  /** Encodes a range of the values. */
  @FunctionalInterface
  interface Pages {
    byte[] encode(int from, int to);
  }

  static ChunkEncoding choose(DataType type, Column values, int size, int pageRows) {
    ValueForm form = ValueForm.of(type, values, size);
    Trial trial = new Trial(size, pageRows);
    return form.isNumeric()
        ? ofNumbers(form, values, size, trial)
        : ofBytes(form, ((ObjectColumn) values).values(), size, trial);
  }

  private static ChunkEncoding ofNumbers(ValueForm form, Column values, int size, Trial trial) {
    long[] numbers = form.toNumbers(values, size);
    if (form.physical() == ValueForm.Physical.BOOLEAN) {
      return direct(form, Encoding.RLE, (from, to) -> PageEncoders.booleans(numbers, from, to));
    }
    ChunkEncoding direct =
        form.physical() != ValueForm.Physical.REAL
            ? deltas(form, numbers)
            : form.scaled(numbers)
                .map(scaled -> deltas(scaled, scaled.toNumbers(values, size)))
                .orElseGet(
                    () ->
                        direct(
                            form,
                            Encoding.BYTE_STREAM_SPLIT,
                            (from, to) -> PageEncoders.byteStreams(numbers, from, to)));
    if (form.isNarrow() || size == 0) {
      return direct;
    }
    long directBytes = trial.bytes(direct);
    // With more entries than this, the ids alone would be larger.
    double useful = Math.pow(2, 3 + (double) Byte.SIZE * directBytes / size);
    int[] ids = new int[size];
    KeyTable table =
        distinct(
            DataType.BIGINT,
            new LongColumn(numbers, null),
            ids,
            (int) Math.min(useful, Math.min(trial.mostEntries(), MOST_NUMBERS_IN_DICTIONARY)));
    if (table == null) {
      return direct;
    }
    // In ascending order the dictionary compresses better.
    long[] entries = ((LongColumn) table.columns()[0]).values();
    int[] order = RowArrays.stableOrder(entries, table.size());
    int[] ranks = new int[order.length];
    for (int rank = 0; rank < order.length; rank++) {
      ranks[order[rank]] = rank;
    }
    for (int row = 0; row < size; row++) {
      ids[row] = ranks[ids[row]];
    }
    byte[] dictionary = PageEncoders.plain(RowArrays.gather(entries, order, order.length));
    ChunkEncoding indirect = ofIds(form, ids, dictionary, order.length, trial);
    // A FLOAT stays a double for other programs unless its digits are clearly smaller.
    return trial.bytes(indirect) < (direct.form.equals(form) ? 1 : 1.05) * directBytes
        ? indirect
        : direct;
  }

  private static ChunkEncoding ofBytes(
      ValueForm form, @Nullable Object[] values, int size, Trial trial) {
    Object[] keys = new Object[size];
    Arrays.setAll(keys, row -> form.toKey(requireNonNull(values[row])));
    int[] ids = new int[size];
    KeyTable table = distinct(DataType.ANY, new ObjectColumn(keys, null), ids, trial.mostEntries());
    if (table == null || size == 0) {
      return direct(form, Encoding.PLAIN, (from, to) -> PageEncoders.plain(keys, from, to));
    }
    @Nullable Object[] entries = ((ObjectColumn) table.columns()[0]).values();
    return ofIds(form, ids, PageEncoders.plain(entries, 0, table.size()), table.size(), trial);
  }

  /** Ids in whole bytes are larger, but zstd finds their repeats and their skew. */
  private static ChunkEncoding ofIds(
      ValueForm form, int[] ids, byte[] dictionary, int entries, Trial trial) {
    int least = Math.max(1, Integer.SIZE - Integer.numberOfLeadingZeros(entries - 1));
    IntFunction<ChunkEncoding> ofWidth =
        width ->
            new ChunkEncoding(
                form,
                Encoding.RLE_DICTIONARY,
                (from, to) -> PageEncoders.ids(ids, from, to, width),
                Bytes.wrap(dictionary),
                entries);
    ChunkEncoding packed = ofWidth.apply(least);
    ChunkEncoding aligned = ofWidth.apply(Math.min((least + 7) & -Byte.SIZE, Integer.SIZE - 1));
    return ParquetFile.pays(trial.bytes(aligned), trial.bytes(packed)) ? aligned : packed;
  }

  /** Gives each value an id; null if they are more than {@code most}. */
  private static @Nullable KeyTable distinct(DataType type, Column values, int[] ids, int most) {
    KeyTable table = new KeyTable(List.of(new Field("value", type)));
    int[] slots = new int[Batch.PREFERRED_SIZE];
    for (int from = 0; from < ids.length && table.size() <= most; from += slots.length) {
      int to = Math.min(ids.length, from + slots.length);
      table.addAll(new Column[] {values}, from, to, slots);
      System.arraycopy(slots, 0, ids, from, to - from);
    }
    return table.size() <= most ? table : null;
  }

  private static ChunkEncoding deltas(ValueForm form, long[] numbers) {
    return direct(
        form, Encoding.DELTA_BINARY_PACKED, (from, to) -> PageEncoders.deltas(numbers, from, to));
  }

  private static ChunkEncoding direct(ValueForm form, Encoding encoding, Pages pages) {
    return new ChunkEncoding(form, encoding, pages, NO_DICTIONARY, 0);
  }

  private record Trial(int size, int pageRows) {
    /** Whoever reads one page decodes the whole dictionary, so small pages get a small one. */
    int mostEntries() {
      return (int) Math.min(size / 2, (long) MOST_PAGES_IN_DICTIONARY * pageRows);
    }

    /** An estimate, from a page in the middle. */
    long bytes(ChunkEncoding candidate) {
      int rows = Math.min(size, pageRows);
      int from = (size - rows) / 2;
      return (long) ParquetFile.smallest(candidate.pages.encode(from, from + rows)).length
              * size
              / Math.max(1, rows)
          + ParquetFile.smallest(candidate.dictionary.toArray()).length;
    }
  }
}
