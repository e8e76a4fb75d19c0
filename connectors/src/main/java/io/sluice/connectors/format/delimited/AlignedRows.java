package io.sluice.connectors.format.delimited;

import java.util.Iterator;
import java.util.List;

/** Reads rows in which runs of spaces or tabs line the values up under their names. */
final class AlignedRows {
  static final String TOO_FEW =
      "The row has fewer values than columns, and spaces do not show which is missing; write NA in"
          + " its place";

  private AlignedRows() {}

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
