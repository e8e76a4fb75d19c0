package io.sluice.planner.runtime;

import com.google.common.collect.Maps;
import io.sluice.core.scan.ColumnTest;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/**
 * What a plain SELECT asks of the columns of a scan.
 *
 * @param byColumn by the scan's column, or {@link Split#ROWTIME}; in written order
 */
public record ScanConditions(Map<Integer, ColumnCondition> byColumn) implements Serializable {
  public static final ScanConditions NONE = new ScanConditions(Map.of());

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
    return Maps.transformValues(byColumn, condition -> condition.range(runValues));
  }
}
