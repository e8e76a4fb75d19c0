package io.sluice.connectors.decode;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.convert.Names;
import io.sluice.connectors.spi.RowWriter;
import io.sluice.core.spi.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the columns that a name in a payload fills. There can be several, since two queries on a
 * schemaless stream may spell one name differently.
 */
final class FieldIndex {
  /** Payloads choose the names, so only so many answers are remembered. */
  private static final int MOST_REMEMBERED = 4096;

  private static final int LONGEST_REMEMBERED = 256;

  /** A column to fill, and the link to the next one for the same name. */
  record Target(int column, boolean exact, @Nullable Target next) {}

  private final List<Target> targets = new ArrayList<>();
  private final Map<String, Integer> byName = new HashMap<>();
  private final Map<String, Integer> byFoldedName = new HashMap<>();

  FieldIndex(List<Field> columns, int[] readColumns) {
    Map<String, List<Integer>> groups = new HashMap<>();
    for (int column : readColumns) {
      groups
          .computeIfAbsent(Names.fold(columns.get(column).name()), name -> new ArrayList<>())
          .add(column);
    }
    groups.forEach(
        (folded, group) -> {
          byFoldedName.put(folded, add(group, column -> false));
          for (int member : group) {
            String name = columns.get(member).name();
            byName.put(name, add(group, column -> columns.get(column).name().equals(name)));
          }
        });
  }

  int find(String name) {
    Integer known = byName.get(name);
    if (known != null) {
      return known;
    }
    int field = byFoldedName.getOrDefault(Names.fold(name), RowWriter.UNREAD);
    if (byName.size() < MOST_REMEMBERED && name.length() <= LONGEST_REMEMBERED) {
      byName.put(name, field);
    }
    return field;
  }

  Target target(int field) {
    return targets.get(field);
  }

  private int add(List<Integer> group, IntPredicate exact) {
    Target chain = null;
    for (int column : group) {
      chain = new Target(column, exact.test(column), chain);
    }
    targets.add(requireNonNull(chain));
    return targets.size() - 1;
  }
}
