package io.sluice.benchmarks.nexmark;

import io.sluice.benchmarks.flink.FlinkJob;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Phaser;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.RowKind;

/** Runs a query on Flink. */
final class OnFlink {
  /** With these it holds changes back and gives only the last of each key, as Nexmark has it do. */
  private static final Map<String, String> MINI_BATCHES =
      Map.of(
          "table.exec.mini-batch.enabled", "true",
          "table.exec.mini-batch.allow-latency", "2s",
          "table.exec.mini-batch.size", "50000");

  /**
   * The queries that are faster with them. Without them q9 is also wrong: Flink plans a top-1 by
   * two columns as rows that only enter, and so never retracts a bid that is beaten.
   */
  private static final Set<Query> IN_MINI_BATCHES =
      EnumSet.of(Query.Q9, Query.Q15, Query.Q16, Query.Q17);

  private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);

  /** Flink's generated code calls it. */
  public static final class CountCharFunction extends ScalarFunction {
    private static final long serialVersionUID = 1;

    public long eval(String text, String wanted) {
      return CountChar.count(text, wanted);
    }
  }

  private static final class ReusedRow implements AuctionEvent.Cells {
    private final GenericRowData row;
    private int column;

    ReusedRow(AuctionEvent.Kind kind) {
      row = new GenericRowData(kind.columns.split(",", -1).length);
    }

    RowData of(AuctionEvent event) {
      column = 0;
      try {
        event.writeTo(this);
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
      return row;
    }

    @Override
    public AuctionEvent.Cells number(long value) {
      row.setField(column++, value);
      return this;
    }

    @Override
    public AuctionEvent.Cells time(long millis) {
      row.setField(column++, TimestampData.fromEpochMillis(millis));
      return this;
    }

    @Override
    public AuctionEvent.Cells text(String value) {
      row.setField(column++, StringData.fromString(value));
      return this;
    }
  }

  private final Query query;
  private final QueryInput feed;
  private final NetChecksum net;

  /** Each input has a thread of its own, and they go through the blocks in step. */
  private final Phaser nextBlock;

  /** A permit for each bid that a window of processing time has counted. */
  private final Semaphore counted = new Semaphore(0);

  private OnFlink(Query query, QueryInput feed, NetChecksum net) {
    this.query = query;
    this.feed = feed;
    this.net = net;
    nextBlock =
        new Phaser(query.inputs.size()) {
          @Override
          protected boolean onAdvance(int phase, int parties) {
            return !feed.advance();
          }
        };
  }

  static void run(Query query, QueryInput feed, NetChecksum net)
      throws IOException, ExecutionException, InterruptedException {
    new OnFlink(query, feed, net).runJob();
  }

  private void runJob() throws IOException, ExecutionException, InterruptedException {
    FlinkJob job = new FlinkJob(IN_MINI_BATCHES.contains(query) ? MINI_BATCHES : Map.of());
    String time =
        query.onProcessingTime()
            ? "rowtime AS PROCTIME()"
            : "WATERMARK FOR ts AS SOURCE_WATERMARK()";
    for (AuctionEvent.Kind kind : query.inputs) {
      job.table(kind.stream(), kind.columns + ", " + time, output -> emitBlock(kind, output));
    }
    job.tables().createTemporarySystemFunction(CountChar.NAME, CountCharFunction.class);
    job.tables()
        .executeSql(SideTable.DECLARATION + " WITH ('connector'='" + FlinkSideInput.NAME + "')");
    LogicalType[] types =
        job.tables().sqlQuery(query.sql()).getResolvedSchema().getColumnDataTypes().stream()
            .map(type -> type.getLogicalType())
            .toArray(LogicalType[]::new);
    job.run(query.sql(), query.comparesTotals() ? this::addTotal : row -> add(row, types));
  }

  private boolean emitBlock(AuctionEvent.Kind kind, FlinkJob.Output output) {
    nextBlock.arriveAndAwaitAdvance();
    if (nextBlock.isTerminated()) {
      if (query.comparesTotals()) {
        awaitLastWindow();
      }
      return false;
    }
    ReusedRow row = new ReusedRow(kind);
    for (AuctionEvent event : feed.block(kind)) {
      output.row(row.of(event));
    }
    output.watermark(feed.time() - QueryInput.DELAY.toMillis() - 1);
    return true;
  }

  /** Flink drops a window of processing time that is open when its input ends. */
  private void awaitLastWindow() {
    try {
      if (!counted.tryAcquire(
          Math.toIntExact(feed.events()), LONGEST_WAIT.toSeconds(), TimeUnit.SECONDS)) {
        throw new IllegalStateException("Flink's windows have not counted every bid");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void addTotal(RowData row) {
    net.add(row.getLong(0));
    net.endRow(row.getLong(1));
    counted.release(Math.toIntExact(row.getLong(1)));
  }

  private void add(RowData row, LogicalType[] types) {
    for (int column = 0; column < types.length; column++) {
      switch (types[column].getTypeRoot()) {
        case VARCHAR, CHAR -> net.add(row.getString(column).toString());
        case TIMESTAMP_WITHOUT_TIME_ZONE -> net.add(row.getTimestamp(column, 3).getMillisecond());
        case DECIMAL -> {
          DecimalType type = (DecimalType) types[column];
          net.add(
              row.getDecimal(column, type.getPrecision(), type.getScale())
                  .toBigDecimal()
                  .hashCode());
        }
        default -> net.add(row.getLong(column));
      }
    }
    RowKind kind = row.getRowKind();
    net.endRow(kind == RowKind.INSERT || kind == RowKind.UPDATE_AFTER ? 1 : -1);
  }
}
