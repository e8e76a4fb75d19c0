package io.sluice.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.Results;
import io.sluice.tck.outside.GatewayProcess;
import io.sluice.tck.outside.Kafka;
import io.sluice.tck.outside.Sluice;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The built jars, a job manager, two task managers and Kafka, each in a process of its own. */
class FailoverIT {
  private static final int ROUND = 5_000;
  private static final List<Twins> QUERIES =
      Twins.ALL.stream()
          .filter(twins -> Set.of("hops", "spread", "pairs").contains(twins.name()))
          .toList();

  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void aKilledTaskManagerAndARescalingLeaveTheRowsOfTheLocalEngine(
      @TempDir Path home, @TempDir Path kafkaFiles, @TempDir Path flinkFiles) throws Exception {
    Path plugins = Files.createDirectories(home.resolve("config/plugins"));
    Files.copy(Path.of("target/sluice-flink.jar"), plugins.resolve("sluice-flink.jar"));
    Files.copy(
        Path.of(org.h2.Driver.class.getProtectionDomain().getCodeSource().getLocation().toURI()),
        plugins.resolve("h2.jar"));
    try (Kafka kafka = new Kafka(kafkaFiles);
        Warehouse warehouse = new Warehouse();
        ProcessCluster flink =
            new ProcessCluster(flinkFiles, 5, List.of("-Xmx1g", "-XX:+UseSerialGC"));
        GatewayProcess gateway = new GatewayProcess(home, "--config-dir config")) {
      flink.startTaskManager();
      flink.startTaskManager();
      Readings readings = new Readings(kafka, "r", 9);
      Connection connection = gateway.start();
      run(
          connection,
          "CREATE CONNECTION cluster WITH (TYPE='flink', URL='%s', STATE_DIR='%s', CHECKPOINT_INTERVAL='500ms')"
              .formatted(flink.url(), flinkFiles.resolve("state")),
          warehouse.connection(),
          Readings.connection(kafka),
          readings.stream());
      for (Twins twins : QUERIES) {
        twins.createTables(warehouse);
        run(connection, twins.statements(3));
      }
      readings.send(ROUND);
      for (Twins twins : QUERIES) {
        Sluice.eventually(() -> assertThat(warehouse.rows(twins.name() + "_flink")).isNotEmpty());
      }

      readings.send(ROUND);
      flink.killTaskManager();
      readings.send(ROUND);
      Sluice.eventually(() -> assertThat(jobs(connection, "state")).contains("waiting"));
      flink.startTaskManager();
      Sluice.eventually(() -> assertThat(jobs(connection, "state")).containsOnly("running"));

      List<String> before = jobs(connection, "job");
      Connection restarted = gateway.start();
      Sluice.eventually(() -> assertThat(jobs(restarted, "state")).containsOnly("running"));
      assertThat(jobs(restarted, "job")).isEqualTo(before);

      int[] tasks = {4, 1, 2};
      for (int query = 0; query < QUERIES.size(); query++) {
        readings.send(ROUND);
        run(
            restarted,
            "RESUME QUERY %s WITH (PARALLELISM=%d)"
                .formatted(QUERIES.get(query).name(), tasks[query]));
      }
      assertThat(jobs(restarted, "job")).doesNotContainAnyElementsOf(before);
      readings.send(ROUND);
      readings.closeWindows();
      for (Twins twins : QUERIES) {
        twins.awaitSameRows(warehouse, restarted, readings.latestCti());
      }
      assertThat(jobs(restarted, "late + rejected + row_errors")).containsOnly("0");
      restarted.close();
    }
  }

  private static List<String> jobs(Connection connection, String column) throws SQLException {
    return Results.rows(
        connection, "SELECT " + column + " FROM sys.queries WHERE job IS NOT NULL ORDER BY id");
  }

  private static void run(Connection connection, String... statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }
}
