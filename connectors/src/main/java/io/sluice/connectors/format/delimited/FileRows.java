package io.sluice.connectors.format.delimited;

import io.sluice.connectors.format.delimited.Records.RowText;
import io.sluice.connectors.spi.Splitter;
import io.sluice.connectors.support.Payloads;
import io.sluice.core.spi.SluiceException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes messages of the rows below a file's header, and keeps out those that are no events. */
final class FileRows {
  private static final int MOST_ROWS_OF_UNITS = 3;

  private static final Pattern TOTALS =
      Pattern.compile("\"?(grand )?(totals?|sum):?", Pattern.CASE_INSENSITIVE);

  private final Splitter.Input input;
  private final char delimiter;
  private final String header;
  private final String preamble;
  private final int width;
  private final ValueColumns values;

  /** Whether the rows begin with numbers or times, whatever type their column is declared. */
  private final boolean beginsWithValues;

  private final Set<String> units = new HashSet<>();
  private final DecimalPoints decimalPoints;
  private final Matcher totals = TOTALS.matcher("");

  /** Whether runs of spaces line the values up, so that two spaces do not stand for a NULL. */
  private final boolean aligned;

  private final Optional<ColumnSpans> spans;

  /** A row that is held back, since it is no event if it turns out to be the last. */
  private @Nullable RowText possibleTotals;

  /** The sample is the table's first rows, from its header on if it has one. */
  FileRows(
      Dialect dialect,
      char delimiter,
      boolean hasPhrases,
      List<RowText> sample,
      Splitter.Input input) {
    this.input = input;
    this.delimiter = delimiter;
    this.header = dialect.hasHeader() ? sample.get(0).text() : "";
    this.preamble =
        (delimiter == dialect.defaultDelimiter() ? "" : Dialect.DELIMITER_LINE + delimiter + "\n")
            + (dialect.hasHeader() ? Comments.withoutMark(header, delimiter) + "\n" : "");
    List<String> names = FileLayout.names(header, delimiter);
    Map<String, List<Integer>> matches =
        dialect.hasHeader() ? checkHeader(dialect, names, sample.get(0).line()) : Map.of();
    List<RowText> below =
        sample.stream()
            .filter(row -> !row.text().equals(header) && !Comments.isMarked(row.text()))
            .toList();
    List<List<String>> rows =
        below.stream().map(row -> FileLayout.cells(row.text(), delimiter)).toList();
    this.width = dialect.hasHeader() ? names.size() : dialect.columns().size();
    this.beginsWithValues =
        ValueColumns.of(rows.stream().filter(row -> !isLabelledTotal(row)).toList())
            .columns()
            .contains(0);
    this.values =
        ValueColumns.of(rows)
            .without(
                dialect.textColumns().stream()
                    .flatMap(column -> dialect.cellsOf(column, matches).stream())
                    .collect(Collectors.toSet()));
    int first = 0;
    while (dialect.hasHeader()
        && first < Math.min(rows.size(), MOST_ROWS_OF_UNITS)
        && values.hasUnitsIn(rows.get(first))) {
      units.add(below.get(first++).text());
    }
    for (String column : dialect.guessedMillis()) {
      List<Integer> cells =
          dialect.columns().isEmpty()
              ? IntStream.range(0, names.size())
                  .filter(cell -> names.get(cell).strip().equalsIgnoreCase(column))
                  .boxed()
                  .toList()
              : dialect.cellsOf(column, matches);
      for (int cell : cells) {
        Optional<String> day = DayNumbers.findIn(rows.subList(first, rows.size()), cell);
        if (day.isPresent()) {
          throw Payloads.reject(
              "line %d: The column %s has numbers such as %s, each of which may be a date as a spreadsheet counts days; save them as dates, as in 2024-03-02 14:05:10, or set TIMESTAMP_UNIT='ms' if they are milliseconds"
                  .formatted(below.get(first).line(), column, day.get()));
        }
        Optional<String> hour = DayNumbers.findHourIn(rows.subList(first, rows.size()), cell);
        if (hour.isPresent()) {
          throw Payloads.reject(
              "line %d: The column %s has numbers such as %s, each of which may be a date and an hour; set TIMESTAMP_FORMAT='yyyyMMddHH', or TIMESTAMP_UNIT='s' if they are seconds"
                  .formatted(below.get(first).line(), column, hour.get()));
        }
      }
    }
    this.decimalPoints =
        dialect.decimalSeparator().isEmpty() && delimiter != ','
            ? DecimalPoints.of(below.stream().map(RowText::text).toList(), delimiter)
            : DecimalPoints.TRUSTED;
    this.aligned =
        hasPhrases
            || (delimiter == ' '
                && sample.stream()
                    .map(RowText::text)
                    .anyMatch(
                        row ->
                            row.contains("  ")
                                && !row.contains("\"")
                                && FileLayout.cells(row, ' ').size() == width));
    this.spans =
        aligned && !hasPhrases
            ? ColumnSpans.of(header, below.stream().skip(first).map(RowText::text).toList(), width)
            : Optional.empty();
  }

  void take(RowText row) throws InterruptedException {
    String text = row.text();
    // Files that were joined repeat their header.
    if (text.isBlank() || text.equals(header)) {
      return;
    }
    if (Comments.isComment(text, delimiter, width, values)) {
      if (Comments.mayBeEvent(text, delimiter, width)) {
        input.reject(
            "The row may be a comment or an event; put a space after a comment's sign, or quotes"
                + " around the first value",
            text,
            row.line());
      } else {
        input.skip();
      }
      return;
    }
    if (possibleTotals != null) {
      input.emit(preamble + possibleTotals.text(), possibleTotals.line());
      possibleTotals = null;
    }
    Optional<String> refusal = refusal(text);
    if (refusal.isPresent()) {
      input.reject(refusal.get(), text, row.line());
    } else if (totals.reset(text).lookingAt()
        && looksLikeTotals(FileLayout.cells(text, delimiter))) {
      possibleTotals = row;
    } else {
      input.emit(preamble + text, row.line());
    }
  }

  void end() throws InterruptedException {
    if (possibleTotals != null) {
      input.reject(
          "The last row looks like totals and not like an event; remove it"
              + (beginsWithValues ? "" : ", or fill its empty cells"),
          possibleTotals.text(),
          possibleTotals.line());
    }
  }

  private Optional<String> refusal(String row) {
    if (!units.isEmpty() && units.contains(row)) {
      return Optional.of(
          "The row under the header looks like units and not like an event; remove it, or if it is"
              + " the header, put # before the rows above it");
    }
    if (aligned && FileLayout.cells(row, delimiter).size() < width) {
      return Optional.of(AlignedRows.TOO_FEW);
    }
    if (spans.isPresent() && spans.get().isShifted(row)) {
      return Optional.of(
          "The row's words do not stand under their columns, so it may lack a value; write NA in"
              + " its place, and put quotes around a value that holds a space");
    }
    return decimalPoints
        .findUnclear(row)
        .map(
            number ->
                number
                    + " may have a fraction or thousands, in a file with decimal commas; set"
                    + " DECIMAL_SEPARATOR to ',' or '.'");
  }

  /** Among names, a full row may be an event, as the total after used and free memory is. */
  private boolean looksLikeTotals(List<String> cells) {
    return isLabelledTotal(cells) && (beginsWithValues || cells.contains(""));
  }

  private static boolean isLabelledTotal(List<String> cells) {
    return !cells.isEmpty() && TOTALS.matcher(cells.get(0)).matches();
  }

  private static Map<String, List<Integer>> checkHeader(
      Dialect dialect, List<String> names, long line) {
    try {
      if (dialect.columns().isEmpty()
          && !dialect.headerIsGiven()
          && names.stream().anyMatch(ValueColumns::isValue)) {
        throw Payloads.reject(
            Headers.show(names)
                + " looks like values and not like a header; set HEADER=false or HEADER=true");
      }
      return Headers.cellsOfColumns(dialect, names);
    } catch (SluiceException e) {
      throw new SluiceException(e.code(), "line " + line + ": " + e.getMessage());
    }
  }
}
