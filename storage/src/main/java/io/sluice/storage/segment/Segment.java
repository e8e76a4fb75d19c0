package io.sluice.storage.segment;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.scan.ColumnStatistics;
import io.sluice.core.scan.ColumnTest;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.storage.disk.Checksums;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Rows in a Parquet file, which never changes. What is wrong with the file is an error with {@code
 * STORAGE_FAILED}, and never another value. Safe for many threads.
 *
 * <p>Whoever makes or loads a segment has one reference to it, and closes it once for that and once
 * for each {@link #retain}.
 */
public final class Segment implements AutoCloseable {
  private static final long BYTES_PER_PAGE = 160;

  private record Described(Field field, Optional<ColumnStatistics> statistics, FileBlock chunk) {}

  private record Part(SegmentFile file, String kind, int column) {}

  private final SegmentFile file;

  private final int rows;
  private final int pageRows;
  private final long fileBytes;
  private final int checksum;

  /** Each column's {@link Described}, parsed at its first use: a history has many wide segments. */
  private final List<byte[]> columns = new ArrayList<>();

  private final @Nullable Described[] described;
  private final List<FileBlock> attachments = new ArrayList<>();
  private final Bytes label;

  /** Reads what {@link #summary} gave. */
  Segment(SegmentFile file, Bytes summary) {
    StateReader state =
        new StateReader(
            Checksums.unseal(summary.toArray())
                .orElseThrow(() -> file.damaged("has a damaged summary in the database")));
    this.file = file;
    rows = state.readInt();
    pageRows = state.readInt();
    for (int left = state.readInt(); left > 0; left--) {
      columns.add(state.readBytes());
    }
    for (int left = state.readInt(); left > 0; left--) {
      attachments.add(FileBlock.read(state));
    }
    label = Bytes.wrap(state.readBytes());
    fileBytes = state.readLong();
    checksum = state.readInt();
    described = new Described[columns.size()];
  }

  /** Writes the file. */
  Segment(SegmentContent content, Function<byte[], SegmentFile> create) {
    rows = content.rows().size();
    pageRows = content.pageRows();
    label = content.label();
    ParquetFile parquet = new ParquetFile(rows, pageRows);
    List<ChunkIndex> chunks = new ArrayList<>();
    for (Field field : content.fields()) {
      chunks.add(parquet.add(field, content.rows().column(chunks.size())));
    }
    for (Field field : content.fields()) {
      ChunkIndex chunk = chunks.get(columns.size());
      StateWriter index = new StateWriter();
      chunk.write(index);
      StateWriter column = new StateWriter();
      column.writeText(field.name());
      column.writeType(field.type());
      ChunkIndex.write(chunk.statistics(), column);
      parquet.attach(index.toBytes()).write(column);
      columns.add(column.toBytes());
    }
    content.attachments().forEach(bytes -> attachments.add(parquet.attach(bytes.toArray())));
    byte[] bytes = parquet.finish();
    fileBytes = bytes.length;
    checksum = Checksums.of(bytes, 0, bytes.length);
    described = new Described[columns.size()];
    file = create.apply(bytes);
  }

  public SegmentFile file() {
    return file;
  }

  /** All that is known of it without its file, to be stored with the file's name. */
  public Bytes summary() {
    StateWriter state = new StateWriter();
    state.writeInt(rows);
    state.writeInt(pageRows);
    state.writeInt(columns.size());
    columns.forEach(state::writeBytes);
    state.writeInt(attachments.size());
    attachments.forEach(block -> block.write(state));
    state.writeBytes(label.toArray());
    state.writeLong(fileBytes);
    state.writeInt(checksum);
    return Bytes.wrap(Checksums.seal(state.toBytes()));
  }

  /** All of its file, for a copy. Throws if any byte has changed. */
  public byte[] content() {
    int length = Math.toIntExact(fileBytes);
    return Arrays.copyOf(file.read(new FileBlock(0, length, 0, -1, checksum)), length);
  }

  public int rows() {
    return rows;
  }

  /** The rows of each page but the last. */
  public int pageRows() {
    return pageRows;
  }

  public long fileBytes() {
    return fileBytes;
  }

  public List<Field> fields() {
    return IntStream.range(0, columns.size()).mapToObj(column -> describe(column).field).toList();
  }

  public Bytes label() {
    return label;
  }

  /** Does not read the file. */
  public Optional<ColumnStatistics> statistics(int column) {
    return describe(column).statistics;
  }

  public Optional<ColumnStatistics> statistics(int column, int page) {
    return chunk(column).pages().get(page).statistics();
  }

  /** False if the column's statistics or its dictionary show that no row passes. */
  public boolean mayPass(int column, ColumnTest test) {
    return statistics(column).map(test::mayPass).orElse(true) && reader(column).mayPass(test);
  }

  /** Of a page's rows the first {@code count} that are selected, in order, or for null all. */
  public Column readPage(int column, int page, int @Nullable [] selected, int count) {
    return reader(column).read(page, rowsOf(page), selected, count);
  }

  /** As {@link #readPage}, for a column of any type whose values are all {@code Long}s. */
  public LongColumn readLongs(int column, int page, int @Nullable [] selected, int count) {
    ChunkReader reader =
        file.store()
            .cached(
                new Part(file, "longs", column),
                () -> new ChunkReader(file, chunk(column).as(DataType.BIGINT)),
                this::bytesOf);
    return (LongColumn) reader.read(page, rowsOf(page), selected, count);
  }

  /** A range of one column's rows. */
  public Column read(int column, int from, int to) {
    return read(describe(column).field, from, to, page -> readPage(column, page, null, 0));
  }

  /** As {@link #read(int, int, int)}, for a column whose values are all {@code Long}s. */
  public long[] readLongs(int column, int from, int to) {
    Field field = new Field("", DataType.BIGINT);
    return ((LongColumn) read(field, from, to, page -> readLongs(column, page, null, 0))).values();
  }

  /** What {@code parse} makes of an attachment, which is kept while the cache has room. */
  public <T> T attachment(int index, Function<byte[], T> parse, ToLongFunction<T> bytes) {
    return file.store()
        .cached(
            new Part(file, "attachment", index),
            () -> {
              byte[] padded = file.read(attachments.get(index));
              return parse.apply(Arrays.copyOf(padded, padded.length - PageDecoder.PADDING));
            },
            bytes);
  }

  @CanIgnoreReturnValue
  public Segment retain() {
    file.retain();
    return this;
  }

  @Override
  public void close() {
    file.release();
  }

  public int rowsOf(int page) {
    return Math.min(pageRows, rows - page * pageRows);
  }

  private Column read(Field field, int from, int to, IntFunction<Column> pages) {
    List<Rows> parts = new ArrayList<>();
    for (int page = from / pageRows; page * pageRows < to; page++) {
      int first = page * pageRows;
      parts.add(
          new Rows(rowsOf(page), List.of(pages.apply(page)))
              .slice(Math.max(0, from - first), Math.min(rowsOf(page), to - first)));
    }
    return Rows.concat(List.of(field), parts).column(0);
  }

  /** Threads may race for it. */
  private Described describe(int column) {
    Described known = described[column];
    if (known == null) {
      StateReader state = new StateReader(columns.get(column));
      known =
          new Described(
              new Field(state.readText(), state.readType()),
              ChunkIndex.readStatistics(state),
              FileBlock.read(state));
      described[column] = known;
    }
    return known;
  }

  private long bytesOf(ChunkReader reader) {
    return reader.bytes() + BYTES_PER_PAGE * (1 + rows / pageRows);
  }

  private ChunkIndex chunk(int column) {
    return file.store()
        .cached(
            new Part(file, "chunk", column),
            () ->
                ChunkIndex.read(
                    describe(column).field.type(),
                    new StateReader(file.read(describe(column).chunk))),
            chunk -> BYTES_PER_PAGE * chunk.pages().size());
  }

  private ChunkReader reader(int column) {
    return file.store()
        .cached(
            new Part(file, "reader", column),
            () -> new ChunkReader(file, chunk(column)),
            this::bytesOf);
  }
}
