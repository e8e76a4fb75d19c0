package io.sluice.benchmarks.engine;

import java.nio.charset.StandardCharsets;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.columnar.ColumnarRowData;
import org.apache.flink.table.data.columnar.vector.BytesColumnVector;
import org.apache.flink.table.data.columnar.vector.ColumnVector;
import org.apache.flink.table.data.columnar.vector.DoubleColumnVector;
import org.apache.flink.table.data.columnar.vector.LongColumnVector;
import org.apache.flink.table.data.columnar.vector.TimestampColumnVector;
import org.apache.flink.table.data.columnar.vector.VectorizedColumnBatch;

/** Shows Flink a block in place, so that it builds only the values that its query reads. */
final class FlinkColumns
    implements BytesColumnVector, TimestampColumnVector, DoubleColumnVector, LongColumnVector {
  private final EventBlock events;

  private FlinkColumns(EventBlock events) {
    this.events = events;
  }

  /** The four columns differ in type, so one object can be them all. */
  static ColumnarRowData of(EventBlock events) {
    ColumnVector all = new FlinkColumns(events);
    return new ColumnarRowData(new VectorizedColumnBatch(new ColumnVector[] {all, all, all, all}));
  }

  @Override
  public boolean isNullAt(int row) {
    return false;
  }

  @Override
  public Bytes getBytes(int row) {
    byte[] text = events.device[row].getBytes(StandardCharsets.UTF_8);
    return new Bytes(text, 0, text.length);
  }

  @Override
  public TimestampData getTimestamp(int row, int precision) {
    return TimestampData.fromEpochMillis(events.ts[row]);
  }

  @Override
  public double getDouble(int row) {
    return events.temp[row];
  }

  @Override
  public long getLong(int row) {
    return events.amount[row];
  }
}
