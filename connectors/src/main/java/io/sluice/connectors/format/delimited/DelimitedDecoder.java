package io.sluice.connectors.format.delimited;

import io.sluice.connectors.format.decode.HeaderReader;
import io.sluice.connectors.spi.Decoder;
import io.sluice.connectors.spi.RowWriter;
import io.sluice.connectors.support.Payloads;
import io.sluice.core.spi.SluiceException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the rows of a message, after its header if the stream has one. */
final class DelimitedDecoder implements Decoder, HeaderReader {
  /** The lines before a message's rows. Each row of a file repeats them. */
  private record Preamble(String text, char delimiter, boolean padded) {}

  private static final char REPLACEMENT = 0xFFFD;

  private final Dialect dialect;
  private final RowWriter writer;
  private final CellValues values;
  private final Map<String, String> columnsNotInHeader = new LinkedHashMap<>();

  /** The last header, and the field that each of its cells fills. */
  private List<String> header = List.of();

  private int[] fields;

  /** How the last message began, up to the end of that header, if that is known. */
  private @Nullable Preamble preamble;

  DelimitedDecoder(Dialect dialect, RowWriter writer) {
    this.dialect = dialect;
    this.writer = writer;
    this.values = new CellValues(dialect.decimalSeparator());
    this.fields = dialect.columns().stream().mapToInt(writer::field).toArray();
  }

  @Override
  public void decode(byte[] payload) throws IOException {
    String text = text(payload);
    Preamble known = preamble;
    if (known != null && text.startsWith(known.text())) {
      try (Cells cells =
          new Cells(text.substring(known.text().length()), known.delimiter(), known.padded())) {
        addRows(cells, known.delimiter());
      }
    } else {
      decodeWhole(text);
    }
  }

  @Override
  public Map<String, String> columnsNotInHeader() {
    return columnsNotInHeader;
  }

  private void decodeWhole(String message) throws IOException {
    if (message.isBlank()) {
      throw Payloads.reject("The message is empty");
    }
    preamble = null;
    String text = message;
    char delimiter = dialect.defaultDelimiter();
    int named = Dialect.DELIMITER_LINE.length();
    if (dialect.readsFiles()
        && text.startsWith(Dialect.DELIMITER_LINE)
        && text.startsWith("\n", named + 1)) {
      delimiter = text.charAt(named);
      text = text.substring(named + 2);
    }
    boolean padded =
        dialect.hasHeader() && Cells.isPadded(text.lines().findFirst().orElse(""), delimiter);
    try (Cells cells = new Cells(text, delimiter, padded)) {
      if (dialect.hasHeader()) {
        useHeader(cells.nextRow());
        String line = text.substring(0, text.indexOf('\n') + 1);
        if (isWholeHeader(line, delimiter, padded)) {
          int end = message.length() - text.length() + line.length();
          preamble = new Preamble(message.substring(0, end), delimiter, padded);
        }
      }
      addRows(cells, delimiter);
    }
  }

  /** Whether the header that has been read is the first line, and nothing else is. */
  private boolean isWholeHeader(String line, char delimiter, boolean padded) throws IOException {
    try (Cells cells = new Cells(line, delimiter, padded)) {
      return !header.isEmpty() && cells.nextRow().equals(header) && cells.nextRow().isEmpty();
    } catch (SluiceException quoteGoesOn) {
      return false;
    }
  }

  private void addRows(Cells cells, char delimiter) throws IOException {
    int columns = dialect.hasHeader() ? header.size() : dialect.columns().size();
    for (List<String> row = cells.nextRow(columns); !row.isEmpty(); row = cells.nextRow(columns)) {
      if (dialect.hasHeader()) {
        checkWidth(row, delimiter);
      }
      if (dialect.columns().isEmpty()) {
        addSchemaless(row, delimiter);
      } else {
        addDeclared(row, delimiter);
      }
    }
  }

  private void useHeader(List<String> names) {
    if (names.isEmpty() || !names.equals(header)) {
      int[] matched = new int[names.size()];
      Arrays.fill(matched, RowWriter.UNREAD);
      Map<String, Integer> cells = Headers.cellsOfColumns(dialect, names);
      cells.forEach((column, cell) -> matched[cell] = writer.field(column));
      dialect.columns().stream()
          .filter(column -> !cells.containsKey(column))
          .forEach(column -> columnsNotInHeader.putIfAbsent(column, Headers.show(names)));
      fields = matched;
      header = names;
    }
  }

  private void checkWidth(List<String> row, char delimiter) {
    int expected = Cells.width(header);
    if (Cells.width(row) > header.size()) {
      throw Payloads.reject(
          "The row has %d values and the header has %d; put quotes around a value that holds '%s'"
              .formatted(Cells.width(row), expected, delimiter));
    }
    if (row.size() == 1 && expected > 1) {
      throw Payloads.reject(
          "The row has no '%s' and the header has %d names; if it is a note, remove it"
              .formatted(delimiter, expected));
    }
  }

  private void addDeclared(List<String> row, char delimiter) {
    writer.beginRow();
    for (int cell = 0; cell < Math.min(row.size(), fields.length); cell++) {
      int field = fields[cell];
      if (field != RowWriter.UNREAD) {
        String text =
            values.normalize(unescape(row.get(cell)), writer.type(field).kind(), delimiter);
        if (text != null) {
          writer.setUntyped(field, text);
        }
      }
    }
    writer.endRow();
  }

  private void addSchemaless(List<String> row, char delimiter) {
    Map<String, @Nullable Object> event = new LinkedHashMap<>();
    for (int cell = 0; cell < row.size(); cell++) {
      String name = cell < header.size() ? header.get(cell).strip() : "";
      if (!name.isEmpty() || !dialect.hasHeader() || !row.get(cell).isEmpty()) {
        event.put(
            name.isEmpty() ? "col" + cell : name, values.infer(unescape(row.get(cell)), delimiter));
      }
    }
    writer.addRow(event);
  }

  private String unescape(String cell) {
    return dialect.escapesFormulas() ? Formulas.unescape(cell) : cell;
  }

  private static String text(byte[] payload) {
    byte[] bytes = Payloads.withoutByteOrderMark(payload);
    String lenient = new String(bytes, StandardCharsets.UTF_8);
    try {
      return lenient.indexOf(REPLACEMENT) < 0
          ? lenient
          : StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw Payloads.reject("The message is not text in UTF-8");
    }
  }
}
