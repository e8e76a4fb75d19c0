package io.sluice.connectors.format.delimited;

import java.util.Iterator;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Reads rows in which runs of spaces or tabs line the values up under their names. */
final class AlignedRows {
  static final String TOO_FEW =
      "The row has fewer values than columns, and spaces do not show which is missing; write NA in"
          + " its place";

  private static final Pattern GAP = Pattern.compile(" {2,}");

  private static final Pattern START = Pattern.compile("(?<=^|^ |  )[^ ]");
  private static final Pattern DATE_AND_TIME = Pattern.compile("[\\d/.-]{8,10} \\d\\d?:\\S+");

  private AlignedRows() {}

  /** Whether runs of spaces put a date and its time under a name of one word. */
  static boolean hasTimeUnderOneName(String header, String row) {
    String[] names = GAP.split(Comments.withoutMark(header, ' ').strip(), -1);
    String[] values = GAP.split(row.strip(), -1);
    return names.length == values.length
        && IntStream.range(0, names.length)
            .anyMatch(
                at -> !names[at].contains(" ") && DATE_AND_TIME.matcher(values[at]).matches());
  }

  /**
   * The row with quotes around each value, such as a date and time, that a single space divides.
   */
  static String withPhrasesQuoted(String row) {
    return Comments.isMarked(row) || row.indexOf('"') >= 0
        ? row
        : GAP.splitAsStream(row.strip())
            .map(value -> value.indexOf(' ') < 0 ? value : '"' + value + '"')
            .collect(Collectors.joining("  "));
  }

  /** The places at which a row's values begin, where only runs of spaces divide them. */
  static List<Integer> starts(String row) {
    return START.matcher(row).results().map(MatchResult::start).toList();
  }

  static List<String> values(List<String> row) {
    return row.stream().filter(cell -> !cell.isEmpty()).toList();
  }

  /**
   * The row with a value in the place of each column, if it has one for each. Otherwise an empty
   * cell may be a NULL, and the row stays as it is.
   *
   * @param width 0 if it is not known
   * @param header empty if there is none
   */
  static List<String> place(List<String> row, char delimiter, int width, List<String> header) {
    if (delimiter == ' ') {
      List<String> values = values(row);
      return values.size() >= width ? values : row;
    }
    // A header that begins with a tab has a column with no name, such as an index.
    if (delimiter != '\t' || row.size() == width || header.indexOf("") == 0) {
      return row;
    }
    List<String> values = values(row);
    if (header.isEmpty()) {
      return values.size() == width ? values : row;
    }
    if (values.size() != values(header).size()) {
      return row;
    }
    Iterator<String> next = values.iterator();
    return header.stream().map(name -> name.isEmpty() ? "" : next.next()).toList();
  }
}
