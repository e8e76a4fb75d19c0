package io.sluice.connectors.format.delimited;

import io.sluice.connectors.support.Payloads;
import io.sluice.core.spi.SluiceException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Checks a header against a stream's columns. */
final class Headers {
  private static final int LONGEST_SHOWN = 200;

  private Headers() {}

  /** The cell of each declared column that the header names. Rejects a header that cannot serve. */
  static Map<String, Integer> cellsOfColumns(Dialect dialect, List<String> header) {
    if (dialect.columns().isEmpty()) {
      Set<String> names = new HashSet<>();
      for (String name : header) {
        if (!name.isBlank() && !names.add(name.strip())) {
          throw twice(name);
        }
      }
      return Map.of();
    }
    Map<String, Integer> cells = new HashMap<>();
    dialect
        .match(header)
        .forEach(
            (column, matches) -> {
              if (matches.size() > 1) {
                throw twice(column);
              }
              cells.put(column, matches.get(0));
            });
    if (cells.isEmpty()) {
      throw Payloads.reject(
          ("The header %s names none of the columns %s; check the names and DELIMITER, or set"
                  + " HEADER=false to match by position")
              .formatted(show(header), dialect.columns()));
    }
    return cells;
  }

  static String show(List<String> header) {
    String text = header.toString();
    return text.length() > LONGEST_SHOWN ? text.substring(0, LONGEST_SHOWN) + "..." : text;
  }

  private static SluiceException twice(String name) {
    return Payloads.reject("The header names " + name + " twice; rename one");
  }
}
