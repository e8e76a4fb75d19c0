package io.sluice.connectors.format.decode;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.spi.RowWriter;
import io.sluice.core.convert.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
  record Target(ColumnSlot slot, boolean exact, @Nullable Target next) {}

  private final Target[] targets;
  private final Map<String, Integer> byName = new HashMap<>();
  private final Map<String, Integer> byFoldedName = new HashMap<>();

  FieldIndex(ColumnSlot[] slots) {
    List<Target> chains = new ArrayList<>();
    Map<String, List<ColumnSlot>> groups =
        Stream.of(slots).collect(Collectors.groupingBy(slot -> Names.fold(slot.name())));
    groups.forEach(
        (folded, group) -> {
          byFoldedName.put(folded, chains.size());
          chains.add(chain(group, null));
          for (ColumnSlot member : group) {
            byName.put(member.name(), chains.size());
            chains.add(chain(group, member.name()));
          }
        });
    targets = chains.toArray(Target[]::new);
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
    return targets[field];
  }

  private static Target chain(List<ColumnSlot> group, @Nullable String exactName) {
    Target chain = null;
    for (ColumnSlot slot : group) {
      chain = new Target(slot, slot.name().equals(exactName), chain);
    }
    return requireNonNull(chain);
  }
}
