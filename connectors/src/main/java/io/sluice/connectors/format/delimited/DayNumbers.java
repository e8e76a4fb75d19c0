package io.sluice.connectors.format.delimited;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Finds a column of numbers that are dates and no counts since 1970, which no single cell shows.
 */
final class DayNumbers {
  /** The years 1982 to 2064, or as milliseconds the first minute of 1970. */
  private static final Pattern DAY_NUMBER = Pattern.compile("[3-5]\\d{4}([.,]\\d+)?");

  /** As seconds since 1970, these would be in the 2030s. */
  private static final Pattern HOUR =
      Pattern.compile("(19|20)\\d\\d(0[1-9]|1[0-2])(0[1-9]|[12]\\d|3[01])([01]\\d|2[0-4])");

  private DayNumbers() {}

  /** A cell of the column, if all are a date and an hour in digits, as weather services write. */
  static Optional<String> findHourIn(List<List<String>> rows, int column) {
    List<String> cells = cellsOf(rows, column);
    return cells.stream().allMatch(HOUR.asMatchPredicate())
        ? cells.stream().findFirst()
        : Optional.empty();
  }

  /** A cell of the column, if all are day numbers. Round ones, as 45000 is, are milliseconds. */
  static Optional<String> findIn(List<List<String>> rows, int column) {
    List<String> cells = cellsOf(rows, column);
    return cells.stream().allMatch(DAY_NUMBER.asMatchPredicate())
        ? cells.stream().filter(cell -> cell.contains(".") || !cell.endsWith("00")).findFirst()
        : Optional.empty();
  }

  private static List<String> cellsOf(List<List<String>> rows, int column) {
    return rows.stream()
        .filter(row -> column < row.size())
        .map(row -> row.get(column).strip())
        .filter(cell -> !CellValues.isNoValue(cell))
        .toList();
  }
}
