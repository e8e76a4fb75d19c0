package io.sluice.storage.table;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Finds the segments of a table whose ranges hold a row, however many others there are. */
final class SegmentIndex {
  private final NavigableMap<@Nullable Object[], List<SegmentRows>> reaching =
      new TreeMap<>(ColumnOrder::compare);

  /** The segments are in the order of their lowest rows. */
  SegmentIndex(List<SegmentRows> segments) {
    List<SegmentRows> open = new ArrayList<>();
    for (SegmentRows next : segments) {
      open.removeIf(earlier -> ColumnOrder.compare(earlier.sorted.highest, next.sorted.lowest) < 0);
      open.add(next);
      reaching.put(next.sorted.lowest, List.copyOf(open));
    }
  }

  /** Those that begin no later than the row, less most of those that end before it. */
  List<SegmentRows> candidates(@Nullable Object[] row) {
    Map.Entry<@Nullable Object[], List<SegmentRows>> before = reaching.floorEntry(row);
    return before == null ? List.of() : before.getValue();
  }
}
