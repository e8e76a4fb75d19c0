package io.sluice.planner.spill;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Numbers rows in a last column, by which their order is restored after they have been moved. */
public final class Positions {
  private static final Field FIELD = new Field("position", DataType.BIGINT);

  private long next;

  public static List<Field> beside(List<Field> fields) {
    return Stream.concat(fields.stream(), Stream.of(FIELD)).toList();
  }

  /** A sort of rows that have these fields and then a position. */
  public static ExternalSort newSort(SpillContext run, List<Field> fields) {
    return new ExternalSort(
        run, beside(fields), List.of(new SortKey(fields.size(), false, false)), Long.MAX_VALUE);
  }

  /** The rows with positions after those that it has given before. */
  public Batch number(Batch batch) {
    next += batch.size();
    return number(batch, next - batch.size());
  }

  public static Batch number(Batch batch, long first) {
    long[] positions = new long[batch.size()];
    Arrays.setAll(positions, row -> first + row);
    return new Batch(
        batch.rows().beside(new Rows(batch.size(), List.of(new LongColumn(positions, null)))),
        batch.starts());
  }

  public static Batch drop(Batch batch) {
    return batch.withRows(without(batch.rows(), batch.rows().columns().size() - 1));
  }

  public static Rows without(Rows rows, int column) {
    List<Column> columns = new ArrayList<>(rows.columns());
    columns.remove(column);
    return new Rows(rows.size(), columns);
  }
}
