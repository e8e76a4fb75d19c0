package io.sluice.benchmarks.engine;

import io.sluice.benchmarks.flink.FlinkJob;
import io.sluice.benchmarks.harness.Checksum;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;

/** A workload in Flink SQL. */
record FlinkContender(Workload workload) implements Contender {
  private static final String COLUMNS =
      """
      device STRING NOT NULL, ts TIMESTAMP(3) NOT NULL, temp DOUBLE NOT NULL, amount BIGINT NOT NULL,
      WATERMARK FOR ts AS SOURCE_WATERMARK()
      """;

  @Override
  public Checksum process(Iterator<Events> blocks) throws InterruptedException, ExecutionException {
    Checksum rows = new Checksum();
    new FlinkJob(Map.of())
        .table("events", COLUMNS, output -> emit(blocks, output))
        .run(sql(), row -> add(row, rows).endRow());
    return rows;
  }

  private static boolean emit(Iterator<Events> blocks, FlinkJob.Output output) {
    if (!blocks.hasNext()) {
      return false;
    }
    Events events = blocks.next();
    GenericRowData row = new GenericRowData(4);
    for (int index = 0; index < events.count; index++) {
      row.setField(0, StringData.fromString(events.device[index]));
      row.setField(1, TimestampData.fromEpochMillis(events.ts[index]));
      row.setField(2, events.temp[index]);
      row.setField(3, events.amount[index]);
      output.row(row);
    }
    output.watermark(events.ts[events.count - 1]);
    return true;
  }

  private String sql() {
    return "SELECT device, ts, temp * 1.8E0 + 32 FROM events WHERE temp >= 90";
  }

  private Checksum add(RowData row, Checksum rows) {
    return rows.add(row.getString(0).toString())
        .add(row.getTimestamp(1, 3).getMillisecond())
        .add(row.getDouble(2));
  }
}
