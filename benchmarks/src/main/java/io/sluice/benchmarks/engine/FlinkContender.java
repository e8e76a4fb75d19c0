package io.sluice.benchmarks.engine;

import io.sluice.benchmarks.flink.FlinkJob;
import io.sluice.benchmarks.harness.Checksum;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.BiConsumer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.columnar.ColumnarRowData;

/** A workload in Flink SQL. Where only the order of events matters, it uses processing time. */
record FlinkContender(Workload workload) implements Contender {

  private static final String FIELDS =
      "device STRING NOT NULL, ts TIMESTAMP(3) NOT NULL, temp DOUBLE NOT NULL, amount BIGINT NOT"
          + " NULL";
  private static final String EVENT_TIME = FIELDS + ", WATERMARK FOR ts AS SOURCE_WATERMARK()";
  private static final String PROCESSING_TIME = FIELDS + ", arrival AS PROCTIME()";
  private static final int EVENTS_PER_WATERMARK = 1_000;

  private record Query(String columns, String sql, BiConsumer<RowData, Checksum> row) {}

  @Override
  public Checksum process(Iterator<EventBlock> blocks)
      throws InterruptedException, ExecutionException {
    Query query = query();
    Checksum rows = new Checksum();
    new FlinkJob(Map.of())
        .table("events", query.columns, output -> emit(blocks, output))
        .run(query.sql, row -> query.row.accept(row, rows));
    return rows;
  }

  private static boolean emit(Iterator<EventBlock> blocks, FlinkJob.Output output) {
    if (!blocks.hasNext()) {
      return false;
    }
    EventBlock events = blocks.next();
    ColumnarRowData row = FlinkColumns.of(events);
    for (int index = 0; index < events.count; index++) {
      if (index % EVENTS_PER_WATERMARK == 0) {
        output.watermark(events.ts[index] - 1);
      }
      row.setRowId(index);
      output.row(row);
    }
    return true;
  }

  private Query query() {
    return switch (workload) {
      case FOLLOWED_BY, ABSENCE ->
          throw new IllegalArgumentException("Flink's SQL has no event patterns");
      case FILTER ->
          new Query(
              FIELDS,
              "SELECT device, ts, temp * 1.8E0 + 32 FROM events WHERE temp >= 90",
              FlinkContender::reading);
      case TUMBLE -> windows("TUMBLE(TABLE events, DESCRIPTOR(ts), INTERVAL '10' SECOND)");
      case HOP ->
          windows("HOP(TABLE events, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '60' SECOND)");
      case LENGTH ->
          new Query(
              PROCESSING_TIME,
              "SELECT SUM(amount) OVER (ORDER BY arrival ROWS 999 PRECEDING) FROM events",
              (row, rows) -> rows.add(row.getLong(0)).endRow());
      case TIME ->
          new Query(
              EVENT_TIME,
              """
              SELECT device, ts, AVG(temp) OVER (
                PARTITION BY device ORDER BY ts RANGE INTERVAL '9.999' SECOND PRECEDING)
              FROM events
              """,
              FlinkContender::reading);
      case PATTERN ->
          new Query(
              PROCESSING_TIME,
              """
              SELECT * FROM events MATCH_RECOGNIZE (
                PARTITION BY device ORDER BY arrival
                MEASURES A.temp AS low, C.temp AS high
                AFTER MATCH SKIP PAST LAST ROW
                PATTERN (A B C)
                DEFINE B AS B.temp > A.temp, C AS C.temp > B.temp)
              """,
              (row, rows) ->
                  rows.add(row.getString(0).toString())
                      .add(row.getDouble(1))
                      .add(row.getDouble(2))
                      .endRow());
      case JOIN ->
          new Query(
              EVENT_TIME,
              """
              SELECT a.device, a.amount, b.amount
              FROM events a JOIN events b ON a.device = b.device
                AND b.ts BETWEEN a.ts - INTERVAL '1' SECOND AND a.ts + INTERVAL '1' SECOND
              WHERE MOD(a.amount, 2) = 1 AND MOD(b.amount, 2) = 0
              """,
              (row, rows) ->
                  rows.add(row.getString(0).toString())
                      .add(row.getLong(1))
                      .add(row.getLong(2))
                      .endRow());
    };
  }

  private static Query windows(String function) {
    return new Query(
        EVENT_TIME,
        "SELECT window_start, device, COUNT(*), AVG(temp), MAX(temp) FROM TABLE(%s) GROUP BY window_start, window_end, device"
            .formatted(function),
        FlinkContender::window);
  }

  private static void window(RowData row, Checksum rows) {
    rows.add(row.getTimestamp(0, 3).getMillisecond())
        .add(row.getString(1).toString())
        .add(row.getLong(2))
        .add(row.getDouble(3))
        .add(row.getDouble(4))
        .endRow();
  }

  private static void reading(RowData row, Checksum rows) {
    rows.add(row.getString(0).toString())
        .add(row.getTimestamp(1, 3).getMillisecond())
        .add(row.getDouble(2))
        .endRow();
  }
}
