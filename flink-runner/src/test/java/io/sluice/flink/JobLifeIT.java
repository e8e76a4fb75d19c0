package io.sluice.flink;

import static io.sluice.tck.outside.Sluice.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.tck.outside.Ports;
import io.sluice.tck.outside.Sluice;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.executiongraph.AccessExecutionJobVertex;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What statements, restarts and failures do to a job, which here reads a growing file. */
class JobLifeIT {
  private static final String TOTALS =
      "CREATE QUERY q WITH (ENGINE='flink', CONF_KEY='cluster', PARALLELISM=%d) AS INSERT INTO"
          + " totals SELECT STREAM k, SUM(v) AS total FROM s GROUP BY k";

  @TempDir Path files;
  @TempDir Path clusterFiles;
  private final int port = Ports.free();
  private SmallCluster cluster;
  private Warehouse warehouse;
  private Sluice sluice;

  @BeforeEach
  void start() throws Exception {
    cluster = new SmallCluster(clusterFiles, 4, port);
    warehouse = new Warehouse();
    warehouse.run("CREATE TABLE totals (k VARCHAR PRIMARY KEY, total BIGINT)");
    append("a,1", "b,2");
    sluice = new Sluice(files);
    sluice.run(
        cluster.connection(),
        warehouse.connection(),
        "CREATE STREAM s (k STRING, v BIGINT) WITH (TYPE='file', DATASOURCE='s.jsonl',"
            + " FOLLOW=true)",
        "CREATE SINK totals WITH (TYPE='jdbc', CONF_KEY='warehouse', DATASOURCE='totals',"
            + " KEY='k')");
  }

  @AfterEach
  void stop() throws SQLException {
    sluice.close();
    cluster.close();
    warehouse.close();
  }

  @Test
  void keepsItsStateOverPausesAndRescalings() throws Exception {
    sluice.run(TOTALS.formatted(2));
    awaitTotals("a|1", "b|2");
    eventually(
        () ->
            assertThat(status("kind, state, rows_in, rows_out")).isEqualTo("standing|running|2|2"));

    sluice.run("PAUSE QUERY q");
    assertThat(status("state")).isEqualTo("paused");
    assertThat(runningJobs()).isEmpty();
    append("a,10", "c,3");
    sluice.run("RESUME QUERY q WITH (PARALLELISM=3)");
    awaitTotals("a|11", "b|2", "c|3");
    assertThat(tasks()).isEqualTo(3);

    sluice.run("RESUME QUERY q WITH (PARALLELISM=1)");
    append("b,20");
    awaitTotals("a|11", "b|22", "c|3");
    assertThat(tasks()).isOne();
    assertThat(sluice.rows("SHOW CREATE QUERY q").get(0)).containsPattern("PARALLELISM ?= ?'?1");

    sluice.run(TOTALS.formatted(4).replace("CREATE", "CREATE OR REPLACE"));
    append("c,30");
    awaitTotals("a|11", "b|22", "c|33");
    assertThat(tasks()).isEqualTo(4);

    sluice.run("DROP QUERY q");
    assertThat(runningJobs()).isEmpty();
    assertThat(sluice.rows("SHOW QUERIES")).noneMatch(row -> row.startsWith("q|"));
    eventually(() -> assertThat(savedStates()).isEmpty());
  }

  /** The first condition is tested where the events enter, and the second in a later stage. */
  @ParameterizedTest
  @ValueSource(strings = {"WHERE %s GROUP BY k", "GROUP BY k HAVING %s"})
  void isDroppedWhileAnExpressionRunsAway(String clauses) throws Exception {
    String times = clauses.startsWith("WHERE") ? "v" : "SUM(v)";
    sluice.run(
        TOTALS
            .formatted(1)
            .replace(
                "GROUP BY k",
                clauses.formatted(
                    "NOT REGEXP_LIKE(REPEAT(k, CAST(%s AS INTEGER)), '(a?){1000}a{1000}b')"
                        .formatted(times))));
    awaitTotals("a|1", "b|2");
    append("a,9000000");
    eventually(() -> assertThat(threadsThatMatch()).isOne());

    sluice.run("DROP QUERY q");
    assertThat(runningJobs()).isEmpty();
    assertThat(threadsThatMatch()).isZero();
    sluice.run(TOTALS.formatted(4));
    awaitTotals("a|9000001", "b|2");
  }

  @Test
  void goesOnWithoutTheGatewayAndIsFoundAgain() throws Exception {
    sluice.run(TOTALS.formatted(2));
    String job = status("job");
    assertThatThrownBy(() -> sluice.run("CANCEL QUERY 'q'"))
        .hasMessageContaining("stops a client's query");
    assertThat(runningJobs()).containsExactly(job);

    sluice.close();
    append("a,10");
    eventually(() -> assertThat(warehouse.rows("totals")).containsExactly("a|11", "b|2"));
    sluice.start();
    eventually(() -> assertThat(status("state, job")).isEqualTo("running|" + job));
    assertThat(runningJobs()).containsExactly(job);

    sluice.run("PAUSE QUERY q");
    sluice.close();
    sluice.start();
    assertThat(status("state")).isEqualTo("paused");
    append("b,20");
    sluice.run("RESUME QUERY q");
    awaitTotals("a|11", "b|22");
  }

  @Test
  void finishesWithAFileThatIsNotFollowed() throws Exception {
    Files.writeString(files.resolve("names.csv"), "k,name\na,Ada\nb,Bo\n");
    sluice.run(
        "CREATE STREAM once (k STRING, v BIGINT) WITH (TYPE='file', DATASOURCE='s.jsonl')",
        "CREATE TABLE names (k STRING, name STRING) WITH (TYPE='file', DATASOURCE='names.csv')",
        "CREATE QUERY q WITH (ENGINE='flink', CONF_KEY='cluster', PARALLELISM=3) AS INSERT INTO"
            + " totals SELECT STREAM name AS k, SUM(v) AS total FROM once JOIN names ON once.k ="
            + " names.k GROUP BY name");
    awaitState("finished");
    assertThat(warehouse.rows("totals")).containsExactly("Ada|1", "Bo|2");

    sluice.close();
    sluice.start();
    sluice.run("RESUME QUERY q");
    assertThat(status("state")).isEqualTo("finished");
    assertThat(runningJobs()).isEmpty();
  }

  @Test
  void reportsWhatItLeavesOut() throws Exception {
    sluice.run(
        "CREATE SINK log WITH (TYPE='file', DATASOURCE='log.jsonl', SEND_ERROR=true)",
        "CREATE QUERY q WITH (ENGINE='flink', CONF_KEY='cluster', PARALLELISM=2) AS INSERT INTO log"
            + " SELECT STREAM 4 / v AS part FROM s");
    Files.writeString(files.resolve("s.jsonl"), "not json\n", StandardOpenOption.APPEND);
    append("c,0", "d,4");
    eventually(() -> assertThat(status("rows_out, rejected, row_errors")).isEqualTo("3|1|1"));
    eventually(
        () ->
            assertThat(sluice.rows("SELECT kind, stream_name, query_id FROM sys.errors"))
                .containsExactlyInAnyOrder("rejected|s|q", "row_error|s|q"));
    eventually(
        () ->
            assertThat(Files.readAllLines(files.resolve("log.jsonl")))
                .hasSize(5)
                .contains("{\"part\":4}", "{\"part\":2}", "{\"part\":1}")
                .anyMatch(line -> line.contains("not json")));
  }

  @Test
  void waitsForASinkThatIsAwayAndFailsOnOneThatRefuses() throws Exception {
    sluice.run(TOTALS.formatted(2));
    awaitTotals("a|1", "b|2");
    warehouse.stop();
    append("a,10");
    assertThat(awaitState("waiting")).contains("its sink");
    sluice.run("PAUSE QUERY q");
    assertThat(status("state")).isEqualTo("paused");
    warehouse.start();
    sluice.run("RESUME QUERY q");
    awaitTotals("a|11", "b|2");

    warehouse.run("ALTER TABLE totals RENAME TO elsewhere");
    append("b,20");
    assertThat(awaitState("failed"))
        .containsIgnoringCase("totals")
        .contains("RESUME QUERY goes on from file:");
    warehouse.run("ALTER TABLE elsewhere RENAME TO totals");
    sluice.run("RESUME QUERY q");
    awaitTotals("a|11", "b|22");
  }

  @Test
  void isNotStartedAgainAfterAnOperatorHasCancelledIt() throws Exception {
    sluice.run(TOTALS.formatted(2));
    awaitTotals("a|1", "b|2");
    cluster.flink().cancelJob(JobID.fromHexString(status("job"))).join();
    assertThat(awaitState("failed")).contains("stopped on the cluster");
    append("a,10");
    sluice.run("RESUME QUERY q");
    awaitTotals("a|11", "b|2");
  }

  @Test
  void goesOnFromItsNewestCheckpointAfterTheClusterHasLostIt() throws Exception {
    sluice.run(TOTALS.formatted(2));
    awaitTotals("a|1", "b|2");
    sluice.close();
    cluster.close();
    cluster = new SmallCluster(clusterFiles, 4, port);
    sluice.start();
    assertThat(awaitState("failed"))
        .contains("no longer knows its job", savedStates().get(0).getParent().toString());
    append("a,10");
    sluice.run("RESUME QUERY q");
    awaitTotals("a|11", "b|2");
  }

  @Test
  void takesANamedSavepointOnlyIfItIsOfTheSameQuery() throws Exception {
    sluice.run(TOTALS.formatted(2));
    awaitTotals("a|1", "b|2");
    String resume = "RESUME QUERY q WITH (SAVEPOINT='%s')";
    String savepoint =
        cluster
            .flink()
            .triggerSavepoint(
                JobID.fromHexString(status("job")),
                files.toString(),
                false,
                SavepointFormatType.CANONICAL)
            .join();
    assertThatThrownBy(() -> sluice.run(resume.formatted(savepoint)))
        .hasMessageContaining("PAUSE QUERY first");

    String counts =
        TOTALS.formatted(2).replace("CREATE", "CREATE OR REPLACE").replace("SUM", "COUNT");
    assertThatThrownBy(() -> sluice.run(counts))
        .hasMessageContainingAll("aggregates", "DROP QUERY q");
    sluice.run("DROP QUERY q", counts);
    awaitTotals("a|1", "b|1");
    sluice.run("PAUSE QUERY q");
    assertThatThrownBy(() -> sluice.run(resume.formatted(savepoint)))
        .hasMessageContaining("another query");
    assertThatThrownBy(() -> sluice.run(resume.formatted(files.resolve("absent"))))
        .hasMessageContainingAll("absent", "/savepoints/");
    append("a,10");
    sluice.run("RESUME QUERY q");
    awaitTotals("a|2", "b|1");

    sluice.run("DROP QUERY q", TOTALS.formatted(3), "PAUSE QUERY q");
    warehouse.run("DELETE FROM totals");
    sluice.run(resume.formatted(savepoint));
    awaitTotals("a|11");
    sluice.run("DROP QUERY q");
    eventually(() -> assertThat(savedStates()).isEmpty());
    assertThat(Path.of(URI.create(savepoint))).isNotEmptyDirectory();
  }

  @Test
  void deletesTheSavepointOfAPauseOnceAnotherIsNamed() throws Exception {
    sluice.run(TOTALS.formatted(2));
    awaitTotals("a|1", "b|2");
    awaitState("running");
    sluice.run("PAUSE QUERY q");
    Path named = pauseSavepoints().get(0);
    sluice.run("RESUME QUERY q WITH (SAVEPOINT='%s')".formatted(named));
    append("a,10");
    awaitTotals("a|11", "b|2");
    sluice.run("PAUSE QUERY q");
    assertThat(pauseSavepoints()).hasSize(2);

    sluice.run("RESUME QUERY q WITH (SAVEPOINT='%s')".formatted(named));
    eventually(() -> assertThat(pauseSavepoints()).containsExactly(named));
  }

  @Test
  void saysThatItLacksSlots() throws Exception {
    try (Statement create = sluice.connection().createStatement()) {
      create.execute(TOTALS.formatted(5));
      assertThat((Throwable) create.getWarnings()).hasMessageContaining("5 free slots");
    }
    assertThat(awaitState("waiting")).contains("5 free slots", "PARALLELISM");
    sluice.run("RESUME QUERY q WITH (PARALLELISM=4)");
    awaitTotals("a|1", "b|2");
  }

  @Test
  void isNotCreatedWhileTheClusterIsAway() throws Exception {
    cluster.close();
    assertThatThrownBy(() -> sluice.run(TOTALS.formatted(2)))
        .hasMessageContainingAll("Cannot reach Flink at http://127.0.0.1:" + port, "start it");
    assertThat(sluice.rows("SELECT id FROM sys.queries WHERE kind = 'standing'")).isEmpty();
  }

  private void append(String... events) throws IOException {
    Files.write(
        files.resolve("s.jsonl"),
        Stream.of(events)
            .map(event -> event.replaceFirst("(.*),(.*)", "{\"k\":\"$1\",\"v\":$2}"))
            .toList(),
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
  }

  private static long threadsThatMatch() {
    return Thread.getAllStackTraces().values().stream()
        .filter(stack -> Stream.of(stack).anyMatch(frame -> frame.getClassName().contains("re2j")))
        .count();
  }

  private void awaitTotals(String... rows) {
    eventually(
        () ->
            assertThat(warehouse.rows("totals"))
                .as(status("state, problem"))
                .containsExactly(rows));
  }

  /** Gives the problem. */
  private String awaitState(String state) throws SQLException {
    eventually(() -> assertThat(status("state, problem")).startsWith(state));
    return status("problem");
  }

  private String status(String columns) throws SQLException {
    return sluice.rows("SELECT " + columns + " FROM sys.queries WHERE id = 'q'").get(0);
  }

  private List<String> runningJobs() {
    return cluster.flink().listJobs().join().stream()
        .filter(job -> !job.getJobState().isTerminalState())
        .map(job -> job.getJobId().toHexString())
        .toList();
  }

  private int tasks() throws SQLException {
    return cluster
        .flink()
        .getExecutionGraph(JobID.fromHexString(status("job")))
        .join()
        .getAllVertices()
        .values()
        .stream()
        .mapToInt(AccessExecutionJobVertex::getParallelism)
        .max()
        .orElseThrow();
  }

  private List<Path> pauseSavepoints() throws IOException {
    try (Stream<Path> all = Files.list(cluster.stateDirectory().resolve("savepoints"))) {
      return all.toList();
    }
  }

  private List<Path> savedStates() throws IOException {
    try (Stream<Path> all = Files.walk(cluster.stateDirectory())) {
      return all.filter(file -> file.endsWith("_metadata")).toList();
    }
  }
}
