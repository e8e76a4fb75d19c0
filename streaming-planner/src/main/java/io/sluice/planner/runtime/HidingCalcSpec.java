package io.sluice.planner.runtime;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.layout.ColumnLineage;
import io.sluice.core.layout.Lineage;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Sharding;
import io.sluice.core.operator.SingleInputOperator;
import io.sluice.core.operator.StatelessSpec;
import io.sluice.core.spi.DataType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * As its {@link CalcSpec}, but leaves no row out: a last column is false where the row fails a
 * condition or cannot be computed. So a window that is cut first still counts it.
 */
public record HidingCalcSpec(CalcSpec calc) implements StatelessSpec {
  @Override
  public Operator create(OperatorContext context, Receiver output) {
    CalcPrograms programs = new CalcPrograms(calc, context.runValues());
    return SingleInputOperator.mapping(
        output, batch -> batch.withRows(compute(programs, batch, context)));
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    Lineage rows = calc.describe(inputs);
    List<ColumnLineage> columns = new ArrayList<>(rows.columns());
    columns.add(ColumnLineage.of(DataType.BOOLEAN, "#visible"));
    return rows.withColumns(columns);
  }

  @Override
  public Sharding sharding() {
    return calc.sharding();
  }

  @Override
  public String explain() {
    return calc.explain() + ", hiding the other rows";
  }

  private Rows compute(CalcPrograms programs, Batch batch, OperatorContext context) {
    int size = batch.size();
    ColumnBuilder[] computed = new ColumnBuilder[calc.outputs().size()];
    Arrays.setAll(computed, column -> new ColumnBuilder(calc.outputs().get(column), size));
    int[] selected = new int[size];
    int count = programs.run(batch.rows(), batch.starts(), computed, selected, context);
    int[] places = new int[size];
    Arrays.fill(places, count);
    long[] visible = new long[size];
    for (int place = 0; place < count; place++) {
      places[selected[place]] = place;
      visible[selected[place]] = 1;
    }
    List<Column> columns = new ArrayList<>();
    for (int source : calc.sources()) {
      ColumnBuilder values = computed[columns.size()];
      if (count < size) {
        values.setNull(count);
      }
      columns.add(
          source == CalcSpec.COMPUTED ? values.build().gather(places, size) : batch.column(source));
    }
    columns.add(new LongColumn(visible, null));
    return new Rows(size, columns);
  }
}
