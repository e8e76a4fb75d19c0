package io.sluice.core.operator;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.RowSelector;
import io.sluice.core.batch.Rows;
import io.sluice.core.layout.ColumnLineage;
import io.sluice.core.layout.Lineage;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Picks which changes of a result a reader gets. */
public enum ChangeSelectionSpec implements StatelessSpec {
  /** The rows that enter. */
  ISTREAM,
  /** The rows that leave, no longer marked so. */
  RSTREAM,
  /** Both, after a new first column of {@code +} or {@code -}. */
  IRSTREAM;

  public static final Field OPERATION = new Field("_op", DataType.STRING);

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    if (this == IRSTREAM) {
      return SingleInputOperator.mapping(output, ChangeSelectionSpec::withOperations);
    }
    RowSelector selector = new RowSelector();
    boolean leaving = this == RSTREAM;
    return SingleInputOperator.mapping(
        output,
        batch -> selector.filter(batch, row -> batch.isRemoval(row) == leaving).withRemovals(null));
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    Lineage rows = inputs.get(0);
    List<ColumnLineage> columns = new ArrayList<>(rows.columns());
    if (this == IRSTREAM) {
      columns.add(0, ColumnLineage.of(OPERATION.type(), "#change"));
    }
    return rows.withColumns(columns);
  }

  @Override
  public Sharding sharding() {
    return Sharding.any(column -> this == IRSTREAM ? column - 1 : column);
  }

  @Override
  public String explain() {
    return "Give " + name();
  }

  private static Batch withOperations(Batch batch) {
    Object[] operations = new Object[batch.size()];
    Arrays.setAll(operations, row -> batch.isRemoval(row) ? "-" : "+");
    List<Column> columns = new ArrayList<>(batch.rows().columns());
    columns.add(0, new ObjectColumn(operations, null));
    return batch.withRows(new Rows(batch.size(), columns));
  }
}
