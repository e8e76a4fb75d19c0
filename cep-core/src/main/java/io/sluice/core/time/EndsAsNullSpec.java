package io.sluice.core.time;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.SingleInputOperator;
import io.sluice.core.spi.DataType;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes the END_TIMESTAMP column of an edge stream NULL in every row, so that an end edge has the
 * values of its start edge and meets the same fate in a filter. It goes right after the source of a
 * window whose filters or keys read that column. All else passes unchanged.
 */
public record EndsAsNullSpec(int column, DataType type) implements OperatorSpec {
  @Override
  public Operator create(OperatorContext context, Receiver receiver) {
    return new SingleInputOperator(receiver) {
      @Override
      public void accept(Batch batch) {
        ColumnBuilder nulls = new ColumnBuilder(type, batch.size());
        for (int row = 0; row < batch.size(); row++) {
          nulls.setNull(row);
        }
        List<Column> columns = new ArrayList<>(batch.rows().columns());
        columns.set(column, nulls.build());
        output.accept(batch.withRows(new Rows(batch.size(), columns)));
      }
    };
  }

  @Override
  public boolean usesTime() {
    return false;
  }

  @Override
  public String explain() {
    return "EndsAsNull";
  }
}
