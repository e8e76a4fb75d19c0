package io.sluice.connectors.format.delimited;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds a column of dates as a spreadsheet counts them, which no single cell shows. */
final class DayNumbers {
  /** The years 1982 to 2064, or as milliseconds the first minute of 1970. */
  private static final Pattern DAY_NUMBER = Pattern.compile("[3-5]\\d{4}([.,]\\d+)?");

  private DayNumbers() {}

  /** A cell of the column, if all are day numbers. Round ones, as 45000 is, are milliseconds. */
  static Optional<String> findIn(List<List<String>> rows, int column) {
    List<String> cells =
        rows.stream()
            .filter(row -> column < row.size())
            .map(row -> row.get(column).strip())
            .filter(cell -> !CellValues.isNoValue(cell))
            .toList();
    return cells.stream().allMatch(DAY_NUMBER.asMatchPredicate())
        ? cells.stream().filter(cell -> cell.contains(".") || !cell.endsWith("00")).findFirst()
        : Optional.empty();
  }
}
