package io.sluice.storage.segment;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.github.luben.zstd.Zstd;
import com.google.common.primitives.Ints;
import io.sluice.core.batch.Column;
import io.sluice.core.scan.ColumnStatistics;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import io.sluice.storage.disk.Checksums;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;

/** Writes a Parquet file of one row group into the heap, a column at a time. */
final class ParquetFile {
  private static final byte[] MAGIC = "PAR1".getBytes(US_ASCII);
  private static final int ZSTD_LEVEL = 3;
  private static final byte[] NOTHING = {};
  private static final int DECIMAL_DIGITS = 18;

  /** After a page that compression did not help, it is not tried on so many. */
  private static final int PAGES_UNTRIED = 7;

  private final ByteArrayOutputStream file = new ByteArrayOutputStream();
  private final int rows;
  private final int pageRows;
  private final List<SchemaElement> schema = new ArrayList<>();
  private final List<ColumnChunk> chunks = new ArrayList<>();
  private long rawBytes;

  ParquetFile(int rows, int pageRows) {
    this.rows = rows;
    this.pageRows = pageRows;
    file.writeBytes(MAGIC);
  }

  /** Whether a smaller form is worth the time that it takes to read. */
  static boolean pays(long smaller, long plain) {
    return smaller < plain - plain / 16;
  }

  /** The bytes compressed, or the same array. */
  static byte[] smallest(byte[] raw) {
    byte[] compressed = Zstd.compress(raw, ZSTD_LEVEL);
    return pays(compressed.length, raw.length) ? compressed : raw;
  }

  ChunkIndex add(Field field, Column column) {
    int[] present =
        column.nulls() == null
            ? null
            : IntStream.range(0, rows).filter(row -> !column.isNull(row)).toArray();
    ChunkEncoding chosen =
        present == null
            ? ChunkEncoding.choose(field.type(), column, rows, pageRows)
            : ChunkEncoding.choose(
                field.type(), column.gather(present, present.length), present.length, pageRows);
    long start = file.size();
    rawBytes = 0;
    FileBlock dictionary =
        chosen.encoding() == Encoding.RLE_DICTIONARY ? addDictionary(chosen) : null;
    long firstPage = file.size();
    List<ChunkIndex.Page> pages = new ArrayList<>();
    for (int from = 0, value = 0, untried = 0; from < rows; from += pageRows) {
      int to = Math.min(rows, from + pageRows);
      int nulls =
          present == null ? 0 : (int) IntStream.range(from, to).filter(column::isNull).count();
      byte[] raw = chosen.pages().encode(value, value + to - from - nulls);
      byte[] stored = untried > 0 ? raw : smallest(raw);
      untried = stored != raw ? 0 : untried > 0 ? untried - 1 : PAGES_UNTRIED;
      byte[] levels = PageEncoders.hybrid(row -> column.isNull(row) ? 0 : 1, from, to, 1);
      writeHeader(
          new PageHeader(
                  PageType.DATA_PAGE_V2, levels.length + raw.length, levels.length + stored.length)
              .setData_page_header_v2(
                  new DataPageHeaderV2(
                          to - from, nulls, to - from, chosen.encoding(), levels.length, 0)
                      .setIs_compressed(stored != raw)));
      pages.add(
          new ChunkIndex.Page(
              addBlock(levels, stored, raw),
              nulls,
              ColumnStatistics.of(column, field.type(), from, to)));
      value += to - from - nulls;
    }
    describe(field, chosen, start, firstPage);
    return new ChunkIndex(chosen.form(), chosen.encoding(), dictionary, chosen.entries(), pages);
  }

  /** Bytes that other programs skip. */
  FileBlock attach(byte[] raw) {
    return addBlock(NOTHING, smallest(raw), raw);
  }

  byte[] finish() {
    schema.add(0, new SchemaElement("rows").setNum_children(chunks.size()));
    long bytes = chunks.stream().mapToLong(chunk -> chunk.meta_data.total_uncompressed_size).sum();
    int start = file.size();
    try {
      Util.writeFileMetaData(
          new FileMetaData(
                  2,
                  schema,
                  rows,
                  rows == 0 ? List.of() : List.of(new RowGroup(chunks, bytes, rows)))
              .setCreated_by("sluice version 2.0.0"),
          file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    file.writeBytes(Ints.toByteArray(Integer.reverseBytes(file.size() - start)));
    file.writeBytes(MAGIC);
    return file.toByteArray();
  }

  /** Parquet has no way to leave a dictionary uncompressed. */
  private FileBlock addDictionary(ChunkEncoding chosen) {
    byte[] raw = chosen.dictionary().toArray();
    byte[] stored = Zstd.compress(raw, ZSTD_LEVEL);
    writeHeader(
        new PageHeader(PageType.DICTIONARY_PAGE, raw.length, stored.length)
            .setDictionary_page_header(new DictionaryPageHeader(chosen.entries(), Encoding.PLAIN)));
    return addBlock(NOTHING, stored, raw);
  }

  private void writeHeader(PageHeader header) {
    int start = file.size();
    try {
      Util.writePageHeader(header, file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    rawBytes += file.size() - start + header.uncompressed_page_size;
  }

  private FileBlock addBlock(byte[] prefix, byte[] stored, byte[] raw) {
    byte[] bytes = com.google.common.primitives.Bytes.concat(prefix, stored);
    FileBlock block =
        new FileBlock(
            file.size(),
            bytes.length,
            prefix.length,
            stored == raw ? -1 : raw.length,
            Checksums.of(bytes, 0, bytes.length));
    file.writeBytes(bytes);
    return block;
  }

  private void describe(Field field, ChunkEncoding chosen, long start, long firstPage) {
    String name = field.name();
    while (schema.stream().map(SchemaElement::getName).anyMatch(name::equalsIgnoreCase)) {
      name += "_";
    }
    SchemaElement element = element(name, chosen.form());
    schema.add(element);
    ColumnMetaData column =
        new ColumnMetaData(
            element.type,
            Stream.of(Encoding.RLE, Encoding.PLAIN, chosen.encoding()).distinct().toList(),
            List.of(name),
            CompressionCodec.ZSTD,
            rows,
            rawBytes,
            file.size() - start,
            firstPage);
    chunks.add(
        new ColumnChunk(0)
            .setMeta_data(start < firstPage ? column.setDictionary_page_offset(start) : column));
  }

  private static SchemaElement element(String name, ValueForm form) {
    SchemaElement element =
        new SchemaElement(name).setRepetition_type(FieldRepetitionType.OPTIONAL);
    return switch (form.physical()) {
      case BOOLEAN -> element.setType(Type.BOOLEAN);
      case REAL -> element.setType(Type.DOUBLE);
      case SCALED, DECIMAL ->
          element
              .setType(Type.INT64)
              .setConverted_type(ConvertedType.DECIMAL)
              .setPrecision(
                  form.type().kind() == TypeKind.DECIMAL ? form.type().precision() : DECIMAL_DIGITS)
              .setScale(form.scale());
      case WIDE_DECIMAL ->
          element
              .setType(Type.BYTE_ARRAY)
              .setConverted_type(ConvertedType.DECIMAL)
              .setPrecision(form.type().precision())
              .setScale(form.scale());
      case TEXT -> element.setType(Type.BYTE_ARRAY).setConverted_type(ConvertedType.UTF8);
      case BYTES, SERIALIZED -> element.setType(Type.BYTE_ARRAY);
      case WHOLE ->
          switch (form.type().kind()) {
            case DATE -> element.setType(Type.INT32).setConverted_type(ConvertedType.DATE);
            case TIME -> element.setType(Type.INT32).setConverted_type(ConvertedType.TIME_MILLIS);
            case DATETIME ->
                element.setType(Type.INT64).setConverted_type(ConvertedType.TIMESTAMP_MILLIS);
            default -> element.setType(Type.INT64);
          };
    };
  }
}
