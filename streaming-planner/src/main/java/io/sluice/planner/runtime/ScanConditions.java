package io.sluice.planner.runtime;

import io.sluice.core.scan.ColumnTest;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * What a plain SELECT asks of the columns of a scan.
 *
 * @param byColumn by the scan's column, or {@link Split#ROWTIME}; in written order
 * @param timeColumn a schemaless field that is read as the event's time just as a CAST reads it. It
 *     may hold text, which has no useful order, so its lower bound is put on ROWTIME. Its upper
 *     bound is not, as LATE_POLICY may have moved an event on.
 */
public record ScanConditions(Map<Integer, ColumnCondition> byColumn, @Nullable Integer timeColumn)
    implements Serializable {
  public static final ScanConditions NONE = new ScanConditions(Map.of(), null);

  private static final Field ROWTIME = new Field("rowtime", DataType.DATETIME);

  public boolean isEmpty() {
    return byColumn.isEmpty();
  }

  ScanFilter toFilter(List<Object> runValues) {
    List<ColumnTest> tests = new ArrayList<>();
    ranges(runValues).forEach((column, range) -> tests.add(range.toTest(column)));
    return new ScanFilter(tests);
  }

  /** For a plan that has no run values. */
  public String explain(List<Field> columns) {
    StringJoiner text = new StringJoiner(" and ");
    ranges(List.of())
        .forEach(
            (column, range) ->
                text.add(range.explain(column == Split.ROWTIME ? ROWTIME : columns.get(column))));
    return text.toString();
  }

  private Map<Integer, ValueRange> ranges(List<Object> runValues) {
    Map<Integer, ValueRange> ranges = new LinkedHashMap<>();
    byColumn.forEach(
        (column, condition) -> {
          ValueRange range = condition.range(runValues);
          boolean startsLater = column.equals(timeColumn) && range.low() instanceof Number;
          if (startsLater) {
            ranges.merge(
                Split.ROWTIME, ValueRange.between(floor(range.low()), null), ValueRange::intersect);
          }
          if (!startsLater || range.high() != null) {
            ranges.merge(column, range, ValueRange::intersect);
          }
        });
    return ranges;
  }

  private static @Nullable Long floor(@Nullable Object number) {
    return number instanceof Double real ? (Long) (long) Math.floor(real) : (Long) number;
  }
}
