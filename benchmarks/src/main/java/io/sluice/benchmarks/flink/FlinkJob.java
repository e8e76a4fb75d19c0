package io.sluice.benchmarks.flink;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.data.RowData;

/**
 * One Flink SQL query in a local cluster: parallelism 1, object reuse, heap state, one-phase
 * aggregation and no checkpoints. Rows enter and leave in Flink's internal form, so that nothing is
 * converted.
 */
public final class FlinkJob {
  /** The rows of a table. Called on Flink's thread, once the job runs. */
  public interface Input {
    /** Emits some more rows; false once there are no more. */
    boolean emitMore(Output output);
  }

  /** Where an input puts its rows. */
  public interface Output {
    /** The row may be changed and emitted again once this returns. */
    void row(RowData row);

    /** Says that every row up to and including this time has been emitted. */
    void watermark(long millis);
  }

  private final TableEnvironment tables;

  /** The settings go on top of the usual ones. */
  public FlinkJob(Map<String, String> settings) {
    Map<String, String> all = new HashMap<>();
    all.put("execution.runtime-mode", "streaming");
    all.put("parallelism.default", "1");
    all.put("pipeline.object-reuse", "true");
    all.put("state.backend.type", "hashmap");
    all.put("table.optimizer.agg-phase-strategy", "ONE_PHASE");
    all.put("table.local-time-zone", "UTC");
    all.put("restart-strategy.type", "none");
    // Inputs emit their own watermarks.
    all.put("pipeline.auto-watermark-interval", "0");
    for (String host :
        List.of(
            "rest.address",
            "rest.bind-address",
            "jobmanager.bind-host",
            "taskmanager.bind-host",
            "taskmanager.host")) {
      all.put(host, "127.0.0.1");
    }
    all.putAll(settings);
    tables = TableEnvironment.create(Configuration.fromMap(all));
  }

  /** For views and functions. */
  public TableEnvironment tables() {
    return tables;
  }

  /**
   * Declares a table, which the query may scan only once; Flink shares equal scans.
   *
   * @param columns as in DDL, with {@code WATERMARK FOR ts AS SOURCE_WATERMARK()} for event time
   */
  public FlinkJob table(String name, String columns, Input input) {
    tables.executeSql(
        "CREATE TABLE %s (%s) WITH ('connector'='%s', '%s'='%s')"
            .formatted(
                name,
                columns,
                LocalConnector.NAME,
                LocalConnector.ID.key(),
                InputSource.register(input)));
    return this;
  }

  /** Runs a query until its input ends. The consumer also gets retractions, if there are any. */
  public void run(String query, Consumer<RowData> results)
      throws InterruptedException, ExecutionException {
    tables
        .sqlQuery(query)
        .executeInsert(
            TableDescriptor.forConnector(LocalConnector.NAME)
                .option(LocalConnector.ID, ConsumerSink.register(results))
                .build())
        .await();
  }
}
