package io.sluice.connectors.format.delimited;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** What the first rows under a header show that no single cell does. */
record SpreadsheetSigns(List<List<String>> rows) {
  /** The years 1982 to 2064, or as milliseconds the first minute of 1970. */
  private static final Pattern DAY_NUMBER = Pattern.compile("[3-5]\\d{4}([.,]\\d+)?");

  private static final Pattern NUMBER = Pattern.compile("[-+]?\\d[\\d., ]*([eE][-+]?\\d+)?");
  private static final Pattern NO_TEXT = Pattern.compile("|-+|\\[.*]|\\(.*\\)");

  /** A cell of the column, if all are day numbers. Round ones, as 45000 is, are milliseconds. */
  Optional<String> dayNumberIn(int column) {
    List<String> cells = filled(column, 0);
    return cells.stream().allMatch(DAY_NUMBER.asMatchPredicate())
        ? cells.stream().filter(cell -> cell.contains(".") || !cell.endsWith("00")).findFirst()
        : Optional.empty();
  }

  /**
   * Whether the first row has words over columns of numbers, and nothing that could be a value. A
   * row with one bad value among others is not that.
   */
  boolean startsWithUnits() {
    if (rows.size() < 2 || rows.get(0).size() < 2) {
      return false;
    }
    List<String> first = rows.get(0).stream().map(String::strip).toList();
    List<Integer> overNumbers =
        IntStream.range(0, first.size()).filter(this::isNumbersBelow).boxed().toList();
    return overNumbers.stream().map(first::get).anyMatch(cell -> !CellValues.isNoValue(cell))
        && IntStream.range(0, first.size())
            .allMatch(
                column ->
                    overNumbers.contains(column)
                        ? isWord(first.get(column))
                        : NO_TEXT.matcher(first.get(column)).matches());
  }

  private static boolean isWord(String cell) {
    return !NUMBER.matcher(cell).matches() && !cell.matches("(?i)[-+]?(nan|infinity)");
  }

  private boolean isNumbersBelow(int column) {
    List<String> cells = filled(column, 1);
    return !cells.isEmpty() && cells.stream().allMatch(NUMBER.asMatchPredicate());
  }

  private List<String> filled(int column, int fromRow) {
    return rows.stream()
        .skip(fromRow)
        .filter(row -> column < row.size())
        .map(row -> row.get(column).strip())
        .filter(cell -> !CellValues.isNoValue(cell))
        .toList();
  }
}
