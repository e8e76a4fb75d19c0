package io.sluice.connectors.format.delimited;

import io.sluice.connectors.support.Payloads;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Checks a header against a stream's columns. */
final class Headers {
  private static final int LONGEST_SHOWN = 200;

  private Headers() {}

  /** The cells of each declared column that the header names. Rejects a header that names none. */
  static Map<String, List<Integer>> cellsOfColumns(Dialect dialect, List<String> header) {
    Map<String, List<Integer>> cells = dialect.match(header);
    if (cells.isEmpty() && !dialect.columns().isEmpty()) {
      throw Payloads.reject(
          ("The header %s names none of the columns %s; check the names and DELIMITER, or set"
                  + " HEADER=false to match by position")
              .formatted(show(header), dialect.columns()));
    }
    return cells;
  }

  /** The names that it has more than once. */
  static Set<String> repeated(List<String> header) {
    Set<String> seen = new HashSet<>();
    return header.stream()
        .map(String::strip)
        .filter(name -> !name.isEmpty() && !seen.add(name))
        .collect(Collectors.toSet());
  }

  static String show(List<String> header) {
    String text = header.toString();
    return text.length() > LONGEST_SHOWN ? text.substring(0, LONGEST_SHOWN) + "..." : text;
  }
}
