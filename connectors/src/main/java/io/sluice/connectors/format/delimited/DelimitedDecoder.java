package io.sluice.connectors.format.delimited;

import io.sluice.connectors.format.decode.HeaderReader;
import io.sluice.connectors.format.delimited.Records.RowText;
import io.sluice.connectors.spi.Decoder;
import io.sluice.connectors.spi.RowWriter;
import io.sluice.connectors.support.Characters;
import io.sluice.connectors.support.Payloads;
import io.sluice.core.convert.JsonText;
import io.sluice.core.spi.SluiceException;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the rows of a message, after its header if the stream has one. */
final class DelimitedDecoder implements Decoder, HeaderReader {
  /** The lines before a message's rows. Each row of a file repeats them. */
  private record Preamble(String text, char delimiter, boolean padded) {}

  private static final Pattern QUOTED = Pattern.compile("\"((?:[^\"]++|\"\")*+)\" *");

  private final Dialect dialect;
  private final RowWriter writer;
  private final CellValues values;
  private final Map<String, String> columnsNotInHeader = new LinkedHashMap<>();

  /** The last header, and the field that each of its cells fills. */
  private List<String> header = List.of();

  private int[] fields;

  /** The columns, or the fields of a schemaless stream, that the header names more than once. */
  private Set<String> repeated = Set.of();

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
    String text = Payloads.text(payload);
    if (dialect.hasHeader()
        && !dialect.readsFiles()
        && SentFile.seemsOne(text, dialect.defaultDelimiter())) {
      new SentFile(text, this::decodeTable, writer).read(dialect);
    } else {
      decodeTable(text);
    }
  }

  private void decodeTable(String text) throws IOException {
    Preamble known = preamble;
    if (known != null && text.startsWith(known.text())) {
      addRows(text.substring(known.text().length()), known.delimiter(), known.padded());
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
    if (!dialect.hasHeader()) {
      addRows(text, delimiter, false);
      return;
    }
    boolean padded = Cells.isPadded(text.lines().findFirst().orElse(""), delimiter);
    try (Cells cells = new Cells(text, delimiter, padded)) {
      List<String> names = cells.nextRow();
      useHeader(delimiter == ' ' ? AlignedRows.values(names) : names);
      String line = text.substring(0, text.indexOf('\n') + 1);
      if (isWholeHeader(line, names, delimiter, padded)) {
        int end = message.length() - text.length() + line.length();
        preamble = new Preamble(message.substring(0, end), delimiter, padded);
        addRows(message.substring(end), delimiter, padded);
      } else {
        addRows(cells, delimiter);
      }
    }
  }

  /** Whether the names are those of the line, and nothing else is in it. */
  private static boolean isWholeHeader(
      String line, List<String> names, char delimiter, boolean padded) throws IOException {
    try (Cells cells = new Cells(line, delimiter, padded)) {
      return !names.isEmpty() && cells.nextRow().equals(names) && cells.nextRow().isEmpty();
    } catch (SluiceException quoteGoesOn) {
      return false;
    }
  }

  private void useHeader(List<String> names) {
    if (names.isEmpty() || !names.equals(header)) {
      int[] matched = new int[names.size()];
      Arrays.fill(matched, RowWriter.UNREAD);
      Set<String> twice =
          new HashSet<>(dialect.columns().isEmpty() ? Headers.repeated(names) : Set.of());
      Map<String, List<Integer>> cells = Headers.cellsOfColumns(dialect, names);
      for (String column : dialect.columns()) {
        List<Integer> own = dialect.cellsOf(column, cells);
        if (own.isEmpty()) {
          columnsNotInHeader.putIfAbsent(column, Headers.show(names));
        } else if (own.size() == 1) {
          matched[own.get(0)] = writer.field(column);
        } else {
          twice.add(column);
        }
      }
      fields = matched;
      repeated = twice;
      header = names;
    }
  }

  /** How many values a row has; 0 if nothing says. */
  private int width() {
    return dialect.hasHeader() ? header.size() : dialect.columns().size();
  }

  private void addRows(String text, char delimiter, boolean padded) throws IOException {
    if (dialect.columns().size() == 1
        && width() == 1
        && (text.indexOf(delimiter) >= 0 || text.indexOf('"') >= 0)) {
      addWholeLines(text, delimiter);
    } else {
      try (Cells cells = new Cells(text, delimiter, padded)) {
        addRows(cells, delimiter);
      }
    }
  }

  private void addRows(Cells cells, char delimiter) throws IOException {
    int width = width();
    for (List<String> cut = cells.nextRow(width); !cut.isEmpty(); cut = cells.nextRow(width)) {
      List<String> row = AlignedRows.place(cut, delimiter, width, header);
      String misfit = misfit(row, delimiter);
      if (misfit != null) {
        writer.rejectPart(misfit);
      } else if (dialect.columns().isEmpty()) {
        addSchemaless(row, delimiter);
      } else {
        addDeclared(row, delimiter);
      }
    }
  }

  /** The one column takes all of each line, unless that is one value in quotes. */
  private void addWholeLines(String text, char delimiter) throws IOException {
    Records records = new Records(new Characters(new StringReader(text)), text.length());
    for (RowText row = records.next(""); row != null; row = records.next("")) {
      String line = row.text();
      Matcher quoted = QUOTED.matcher(line);
      if (quoted.matches()) {
        addDeclared(List.of(quoted.group(1).replace("\"\"", "\"")), delimiter);
      } else if (!line.replace(delimiter, ' ').isBlank()) {
        addDeclared(
            List.of(dialect.textColumns().isEmpty() ? withoutLast(delimiter, line) : line),
            delimiter);
      }
    }
  }

  private static String withoutLast(char delimiter, String line) {
    return line.charAt(line.length() - 1) == delimiter
        ? line.substring(0, line.length() - 1)
        : line;
  }

  /** Why the row's values cannot be given to the columns; null if they can. */
  private @Nullable String misfit(List<String> row, char delimiter) {
    int width = width();
    if (delimiter == ' ' && row.size() != width && row.subList(0, Cells.width(row)).contains("")) {
      return AlignedRows.TOO_FEW;
    }
    if (width > 0 && Cells.width(row) > width) {
      return dialect.hasHeader()
          ? "The row has %d values and the header has %d; put quotes around a value that holds '%s'"
              .formatted(Cells.width(row), Cells.width(header), delimiter)
          : "The row has %d values and the stream has %d columns; declare them all, or put quotes around a value that holds '%s'"
              .formatted(Cells.width(row), width, delimiter);
    }

    if (row.size() == 1 && Cells.width(header) > 1) {
      return "The row has no '%s' and the header has %d names; if it is a note, remove it"
          .formatted(delimiter, Cells.width(header));
    }
    return null;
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
    for (String name : repeated) {
      int field = writer.field(name);
      if (field != RowWriter.UNREAD) {
        writer.setFault(field, "The header names " + name + " twice; rename one");
      }
    }
    writer.endRow();
  }

  /** A repeated name has all its values as an array, since history keeps only the document. */
  private void addSchemaless(List<String> row, char delimiter) {
    Map<String, @Nullable Object> event = new LinkedHashMap<>();
    Map<String, List<@Nullable Object>> arrays = new HashMap<>();
    for (int cell = 0; cell < row.size(); cell++) {
      String name = cell < header.size() ? header.get(cell).strip() : "";
      Object value = values.infer(unescape(row.get(cell)), delimiter);
      if (repeated.contains(name)) {
        arrays.computeIfAbsent(name, unused -> new ArrayList<>()).add(value);
        event.put(name, arrays.get(name));
      } else if (!name.isEmpty() || !dialect.hasHeader() || !row.get(cell).isEmpty()) {
        event.put(name.isEmpty() ? "col" + cell : name, value);
      }
    }
    writer.beginRow();
    event.forEach(
        (name, value) -> {
          int field = writer.field(name);
          if (field != RowWriter.UNREAD) {
            writer.set(field, value);
          }
        });
    if (writer.wantsDocument()) {
      writer.setDocument(JsonText.of(event));
    }
    writer.endRow();
  }

  private String unescape(String cell) {
    return dialect.escapesFormulas() ? Formulas.unescape(cell) : cell;
  }
}
