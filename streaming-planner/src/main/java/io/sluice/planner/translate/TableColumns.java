package io.sluice.planner.translate;

import com.google.common.collect.Lists;
import io.sluice.core.spi.Field;
import io.sluice.planner.analysis.StreamTable;
import io.sluice.planner.catalog.ComputedColumn;
import io.sluice.planner.plan.ScanColumn;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rex.RexNode;

/** The columns of a stream as one query sees it, as expressions over those that it scans. */
record TableColumns(List<ScanColumn> scanned, List<RexNode> expressions) {
  static TableColumns of(StreamTable table) {
    List<ScanColumn> scanned = new ArrayList<>(table.columns());
    List<RexNode> stored = Expressions.inputs(scanned.stream().map(ScanColumn::field).toList());
    List<RexNode> expressions =
        table.stream().amongComputed(stored, column -> resolve(column, scanned));
    if (table.hasRowtime()) {
      expressions.add(Expressions.ROWTIME);
    }
    return new TableColumns(List.copyOf(scanned), List.copyOf(expressions));
  }

  /** Adds the fields of a schemaless stream that only the computed column reads. */
  private static RexNode resolve(ComputedColumn column, List<ScanColumn> scanned) {
    List<RexNode> inputs = new ArrayList<>();
    for (Field read : column.reads()) {
      int index = Lists.transform(scanned, ScanColumn::label).indexOf(read.name());
      if (index < 0) {
        index = scanned.size();
        scanned.add(new ScanColumn(ScanColumn.Origin.FIELD, read));
      }
      inputs.add(Expressions.input(index, read.type()));
    }
    return Expressions.resolve(List.of(column.expression()), inputs).get(0);
  }
}
