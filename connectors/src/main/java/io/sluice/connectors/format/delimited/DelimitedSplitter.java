package io.sluice.connectors.format.delimited;

import io.sluice.connectors.format.delimited.Records.RowText;
import io.sluice.connectors.spi.Splitter;
import io.sluice.connectors.support.Characters;
import io.sluice.connectors.support.Payloads;
import io.sluice.core.spi.SluiceException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a file into one message for each row. Each repeats the header, and the delimiter if it is
 * not the default, so that it can be decoded alone.
 */
final class DelimitedSplitter {
  /** How far into a file its delimiter and header are looked for. */
  private static final int SAMPLE_ROWS = 50;

  private static final Pattern TOTALS =
      Pattern.compile("\"?(grand )?(totals?|sum):?", Pattern.CASE_INSENSITIVE);
  private static final Pattern VALUE = Pattern.compile("\\s*[-+]?\\d[\\d.,:/TZ +-]*");

  private final Dialect dialect;
  private final Splitter.Input input;
  private final int maxMessageSize;
  private final Records records;
  private final Matcher totals = TOTALS.matcher("");
  private final List<RowText> sample = new ArrayList<>();
  private long sampleSize;
  private String delimiters;
  private DecimalPoints decimalPoints = DecimalPoints.TRUSTED;

  /** A row that is held back, since it is no event if it turns out to be the last. */
  private @Nullable RowText possibleTotals;

  DelimitedSplitter(Dialect dialect, Splitter.Input input, int maxMessageSize) throws IOException {
    this.dialect = dialect;
    this.input = input;
    this.maxMessageSize = maxMessageSize;
    this.records = new Records(new Characters(input.text()), maxMessageSize);
    this.delimiters = dialect.delimiters();
  }

  void split() throws IOException, InterruptedException {
    FileLayout layout = findLayout();
    if (sample.isEmpty()) {
      return;
    }
    char delimiter = layout.delimiter();
    String header =
        dialect.hasHeader() ? checkHeader(sample.get(layout.firstRow()), delimiter) : "";
    String preamble =
        (delimiter == dialect.defaultDelimiter() ? "" : Dialect.DELIMITER_LINE + delimiter + "\n")
            + (dialect.hasHeader() ? header + "\n" : "");
    if (dialect.decimalSeparator().isEmpty() && delimiter != ',') {
      decimalPoints = DecimalPoints.of(sample.stream().map(RowText::text).toList(), delimiter);
    }
    int firstEvent = layout.firstRow() + (dialect.hasHeader() ? 1 : 0);
    if (dialect.hasHeader() && signs(firstEvent, delimiter).startsWithUnits()) {
      RowText units = sample.get(firstEvent++);
      input.reject(
          "The row under the header looks like units and not like an event; remove it",
          units.text(),
          units.line());
    }
    refuseDayNumbers(FileLayout.cells(header, delimiter), firstEvent, delimiter);
    for (RowText row : sample.subList(firstEvent, sample.size())) {
      emit(preamble, header, delimiter, row);
    }
    sample.clear();
    String found = String.valueOf(delimiter);
    for (RowText row = records.next(found); row != null; row = records.next(found)) {
      emit(preamble, header, delimiter, row);
    }
    if (possibleTotals != null) {
      input.reject(
          "The last row looks like totals and not like an event; remove it, or fill its empty"
              + " cells",
          possibleTotals.text(),
          possibleTotals.line());
    }
  }

  private SpreadsheetSigns signs(int firstEvent, char delimiter) {
    return new SpreadsheetSigns(
        sample.stream()
            .skip(firstEvent)
            .map(row -> FileLayout.cells(row.text(), delimiter))
            .toList());
  }

  private void refuseDayNumbers(List<String> header, int firstEvent, char delimiter) {
    for (String column : dialect.guessedMillis()) {
      List<Integer> cells =
          dialect.hasHeader()
              ? dialect.match(header).getOrDefault(column, List.of())
              : List.of(dialect.columns().indexOf(column));
      Optional<String> day =
          cells.stream().findFirst().flatMap(signs(firstEvent, delimiter)::dayNumberIn);
      if (day.isPresent()) {
        throw Payloads.reject(
            "line %d: The column %s has numbers such as %s, each of which may be a date as a spreadsheet counts days; save them as dates, as in 2024-03-02 14:05:10, or set TIMESTAMP_UNIT='ms' if they are milliseconds"
                .formatted(sample.get(firstEvent).line(), column, day.get()));
      }
    }
  }

  private void emit(String preamble, String header, char delimiter, RowText row)
      throws InterruptedException {
    // Files that were joined repeat their header.
    if (row.text().isBlank() || row.text().equals(header)) {
      return;
    }
    if (possibleTotals != null) {
      input.emit(preamble + possibleTotals.text(), possibleTotals.line());
      possibleTotals = null;
    }
    Optional<String> unclear = decimalPoints.findUnclear(row.text());
    if (unclear.isPresent()) {
      input.reject(
          unclear.get()
              + " may have a fraction or thousands, in a file with decimal commas; set"
              + " DECIMAL_SEPARATOR to ',' or '.'",
          row.text(),
          row.line());
    } else if (totals.reset(row.text()).lookingAt()
        && looksLikeTotals(FileLayout.cells(row.text(), delimiter))) {
      possibleTotals = row;
    } else {
      input.emit(preamble + row.text(), row.line());
    }
  }

  private static boolean looksLikeTotals(List<String> cells) {
    return cells.contains("") && TOTALS.matcher(cells.get(0)).matches();
  }

  private FileLayout findLayout() throws IOException {
    boolean byNames = dialect.hasHeader() && !dialect.columns().isEmpty();
    while (true) {
      boolean more = sampleRow();
      while (more && records.isReady()) {
        more = sampleRow();
      }
      List<String> rows = sample.stream().map(RowText::text).toList();
      Optional<FileLayout> named =
          byNames ? FileLayout.byNames(rows, delimiters, dialect) : Optional.empty();
      if (named.isPresent()) {
        return named.get();
      }
      // In a file that is still being written, the header may be yet to come.
      if (!more || (!byNames && !sample.isEmpty())) {
        return FileLayout.byShape(rows, delimiters, dialect.hasHeader());
      }
    }
  }

  /** Reads one row into the sample, and tells whether another may follow it there. */
  private boolean sampleRow() throws IOException {
    RowText row = records.next(delimiters);
    if (row == null) {
      return false;
    }
    String text = row.text();
    int named = Dialect.DELIMITER_LINE.length();
    if (sample.isEmpty() && text.startsWith(Dialect.DELIMITER_LINE) && text.length() == named + 1) {
      delimiters = text.substring(named);
    } else if (!text.isBlank()) {
      sample.add(row);
      sampleSize += text.length();
    }
    return sample.size() < SAMPLE_ROWS && sampleSize <= maxMessageSize;
  }

  private String checkHeader(RowText header, char delimiter) {
    List<String> names = FileLayout.cells(header.text(), delimiter);
    try {
      Headers.cellsOfColumns(dialect, names);
      if (dialect.columns().isEmpty()
          && !dialect.headerIsGiven()
          && names.stream().anyMatch(name -> VALUE.matcher(name).matches())) {
        throw Payloads.reject(
            Headers.show(names)
                + " looks like values and not like a header; set HEADER=false or HEADER=true");
      }
    } catch (SluiceException e) {
      throw new SluiceException(e.code(), "line " + header.line() + ": " + e.getMessage());
    }
    return header.text();
  }
}
