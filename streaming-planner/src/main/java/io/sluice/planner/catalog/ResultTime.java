package io.sluice.planner.catalog;

import static java.util.Objects.requireNonNull;

import io.sluice.core.convert.Times;
import io.sluice.core.window.ColumnTime;
import java.io.Serializable;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The columns of a continuous result that follow its time.
 *
 * @param columns by their numbers
 * @param zone where the days of its stream begin
 * @param fields for each column of a view, how the time fields in it are read, by their paths
 */
public record ResultTime(
    Map<Integer, ColumnTime> columns, ZoneId zone, List<Map<String, Times>> fields)
    implements Serializable {
  public static final ResultTime NONE = new ResultTime(Map.of(), ZoneOffset.UTC, List.of());

  /** Far into a second, a day, a week and a year, so that each rounding gives another time. */
  private static final long SAMPLE = Instant.parse("2001-12-29T23:59:59.999Z").toEpochMilli();

  /** The column that is least coarse, and the first of several such. */
  public Optional<Integer> finest() {
    return columns.keySet().stream()
        .sorted()
        .max(
            Comparator.comparingLong(
                column -> requireNonNull(columns.get(column)).earliest(SAMPLE)));
  }

  /** Whether a reader can tell two CTIs apart. */
  public boolean differs(long cti, long other) {
    return cti != other
        && columns.values().stream()
            .anyMatch(column -> column.earliest(cti) != column.earliest(other));
  }
}
