package io.sluice.core.window;

import static java.util.Objects.requireNonNull;

import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.state.ValueKey;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What must leave and enter to make the rows that were given the right ones. */
final class Correction {
  private record Row(long time, ValueKey values) implements Comparable<Row> {
    /** For the map, when hashes collide. */
    @Override
    public int compareTo(Row other) {
      return time == other.time ? values.compareTo(other.values) : Long.compare(time, other.time);
    }
  }

  /** How often each row must enter; negative for how often it must leave. */
  private final Map<Row, Integer> counts = new LinkedHashMap<>();

  void given(long time, List<?> values) {
    counts.merge(new Row(time, new ValueKey(values)), -1, Integer::sum);
  }

  void wanted(long time, List<?> values) {
    counts.merge(new Row(time, new ValueKey(values)), 1, Integer::sum);
  }

  /** As one update, with the rows that leave first. */
  void giveTo(OutputBuffer buffer) {
    buffer.beginUpdate();
    counts.forEach((row, count) -> give(row, -count, true, buffer));
    counts.forEach((row, count) -> give(row, count, false, buffer));
  }

  private static void give(Row row, int count, boolean removal, OutputBuffer buffer) {
    List<?> values = (List<?>) requireNonNull(row.values.value());
    for (int left = count; left > 0; left--) {
      int next = buffer.nextRow();
      for (int column = 0; column < values.size(); column++) {
        buffer.column(column).set(next, values.get(column));
      }
      buffer.commit(row.time, removal);
    }
  }
}
