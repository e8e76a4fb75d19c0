package io.sluice.connectors.format.delimited;

import io.sluice.core.convert.NonFinite;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The places at which a table's first rows have numbers or times, where others would have words.
 */
record ValueColumns(Set<Integer> columns) {
  private static final Pattern VALUE =
      Pattern.compile("\\h*[-+\u2212]?\\.?\\d[\\d.,:/TZ\\h+-]*+([eE][-+]?\\d+|[AP]M|UTC)?\\h*");

  private static final Pattern NO_TEXT = Pattern.compile("|-+|\\[.*]|\\(.*\\)");

  /** A name may end with its unit, as in {@code temp °C} and {@code flow (l/s)}. */
  private static final Pattern UNIT =
      Pattern.compile(
          "\\[.*]|\\(.*\\)|(?!\\p{L}{3,}["
              + " _(\\[])[^#]*[°%/µ²³].*|[Dd]eg.*|[CFK]|[kMm]?(Wh?|Hz|Pa|V|bar)|mA|hPa|[kcm]m|ms|kg|ppm|rpm|lux|dBm?|psi"
              + "|sec(onds)?|knots|UTC|(?i:units?|yyyy.*|hh:mm.*)");

  /**
   * Judges by the distinct rows from the first one with a value on. A tenth of the cells may be
   * bad.
   */
  static ValueColumns of(List<List<String>> rows) {
    Map<Integer, Integer> votes = new HashMap<>();
    boolean begun = false;
    for (List<String> row : new LinkedHashSet<>(rows)) {
      begun = begun || row.stream().anyMatch(cell -> isValue(cell) && !cell.equals("1"));
      for (int column = 0; column < row.size(); column++) {
        String cell = row.get(column);
        if (isValue(cell) || (begun && isWord(cell))) {
          votes.merge(column, isValue(cell) ? 1 : -9, Integer::sum);
        }
      }
    }
    votes.values().removeIf(sum -> sum < 0);
    return new ValueColumns(votes.keySet());
  }

  static boolean isValue(String cell) {
    return VALUE.matcher(cell).matches();
  }

  static boolean isUnit(String cell) {
    return UNIT.matcher(cell).matches();
  }

  ValueColumns without(Set<Integer> others) {
    return new ValueColumns(
        columns.stream().filter(column -> !others.contains(column)).collect(Collectors.toSet()));
  }

  /** Whether the row has words and no values in these columns. */
  boolean isHeadedBy(List<String> row) {
    return cellsOf(row).anyMatch(ValueColumns::isWord)
        && cellsOf(row).noneMatch(ValueColumns::isValue);
  }

  /** Whether the row has values and no words in these columns, as an event does. */
  boolean areFilledBy(List<String> row) {
    return cellsOf(row).anyMatch(ValueColumns::isValue)
        && cellsOf(row).noneMatch(ValueColumns::isWord);
  }

  /** Whether a row under the header has units. One with a bad value among good ones has not. */
  boolean hasUnitsIn(List<String> row) {
    Set<String> words = cellsOf(row).filter(ValueColumns::isWord).collect(Collectors.toSet());
    // The unit of a ratio is 1.
    if (words.isEmpty()
        || cellsOf(row)
            .anyMatch(cell -> isValue(cell) && !(cell.equals("1") && words.size() > 1))) {
      return false;
    }
    return words.size() > 1
        || words.stream().anyMatch(ValueColumns::isUnit)
        || (row.size() > 1
            && IntStream.range(0, row.size())
                .allMatch(
                    column ->
                        columns.contains(column)
                            || NO_TEXT.matcher(row.get(column).strip()).matches()));
  }

  Stream<String> cellsOf(List<String> row) {
    return columns.stream()
        .filter(column -> column < row.size())
        .map(column -> row.get(column).strip());
  }

  static boolean isWord(String cell) {
    String text = cell.strip();
    return !isValue(text) && !CellValues.isNoValue(text) && !NonFinite.isSpelled(text);
  }
}
