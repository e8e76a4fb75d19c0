package io.sluice.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import io.sluice.tck.outside.Kafka;
import io.sluice.tck.outside.Sluice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.JobID;
import org.apache.flink.util.FileUtils;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Goes on from the savepoint that an earlier release wrote. Run with {@code -DwriteSavepoint=DIR}
 * to write that of this release.
 */
class StoredSavepointIT {
  private static final Path STORED_JOBS = Path.of("savepoints", "format-1-every-operator");
  private static final Path STORED_STATE = Path.of("target", "stored-state");

  private static final String BEFORE =
      """
      {"k":"a","v":1,"ts":1000}
      {"k":"b","v":2,"ts":2000}
      {"k":"a","v":4,"ts":11000}
      """;
  private static final String AFTER =
      """
      {"k":"a","v":32,"ts":3000}
      {"k":"a","v":8,"ts":12000}
      {"k":"b","v":16,"ts":21000}
      """;

  @ParameterizedTest
  @ValueSource(strings = "format-1")
  void offsetsTimeAndStagesGoOn(String stored, @TempDir Path files, @TempDir Path clusterFiles)
      throws Exception {
    Path events = Files.writeString(files.resolve("s.jsonl"), BEFORE);
    try (SmallCluster cluster = new SmallCluster(clusterFiles, 3, 0);
        Warehouse warehouse = new Warehouse();
        Sluice sluice = new Sluice(files)) {
      warehouse.run("CREATE TABLE totals (k VARCHAR PRIMARY KEY, total BIGINT)");
      sluice.run(
          cluster.connection(),
          warehouse.connection(),
          "CREATE STREAM s (k STRING, v BIGINT, ts DATETIME) WITH (TYPE='file',"
              + " DATASOURCE='s.jsonl', FOLLOW=true, TIMESTAMP='ts')",
          "CREATE SINK totals WITH (TYPE='jdbc', CONF_KEY='warehouse', DATASOURCE='totals',"
              + " KEY='k')",
          "CREATE QUERY q WITH (ENGINE='flink', CONF_KEY='cluster', PARALLELISM=2) AS INSERT INTO"
              + " totals SELECT STREAM k, SUM(part) AS total FROM (SELECT k, SUM(v) AS part FROM s"
              + " GROUP BY k, TUMBLINGWINDOW(ss, 10)) GROUP BY k");
      Sluice.eventually(() -> assertThat(warehouse.rows("totals")).containsExactly("a|1", "b|2"));
      sluice.run("PAUSE QUERY q");
      if (System.getProperty("writeSavepoint") != null) {
        Path taken = MoreFiles.listFiles(cluster.stateDirectory().resolve("savepoints")).get(0);
        copy(taken, Path.of(System.getProperty("writeSavepoint")));
      }

      warehouse.run("DELETE FROM totals");
      Files.writeString(events, AFTER, StandardOpenOption.APPEND);
      sluice.run(
          "RESUME QUERY q WITH (PARALLELISM=3, SAVEPOINT='"
              + Path.of("savepoints", stored).toAbsolutePath()
              + "')");
      Sluice.eventually(() -> assertThat(warehouse.rows("totals")).containsExactly("a|13"));
    }
  }

  /** The README of the stored directory says what it holds. */
  @Test
  void everyOperatorGoesOnFromTheJobsOfADataDirectory(
      @TempDir Path files, @TempDir Path clusterFiles, @TempDir Path brokerFiles) throws Exception {
    List<String> events = copyStoredJobs(files);
    try (Kafka kafka = new Kafka(brokerFiles);
        SmallCluster cluster = new SmallCluster(clusterFiles, 3, 0);
        Warehouse warehouse = new Warehouse();
        Sluice sluice = new Sluice(files)) {
      kafka.createTopic("events", 1, Map.of());
      kafka.send("events", 0, null, events.toArray(String[]::new));
      sluice.run(
          orReplace(cluster.connection()),
          orReplace(warehouse.connection()),
          orReplace(Readings.connection(kafka)));
      for (String block : Files.readString(STORED_JOBS.resolve("rows.txt")).split("\n\n", -1)) {
        List<String> lines = block.lines().toList();
        String target = lines.get(0);
        String query = target.replace(".jsonl", "");
        boolean isTable = query.equals(target);
        if (isTable) {
          warehouse.run("CREATE TABLE " + target + " (k VARCHAR PRIMARY KEY, total BIGINT)");
        } else {
          Files.createFile(files.resolve(target));
        }
        sluice.run("RESUME QUERY " + query + " WITH (PARALLELISM=3)");
        ThrowingRunnable hasItsRows =
            () ->
                assertThat(isTable ? warehouse.rows(target) : sortedLines(files.resolve(target)))
                    .as("%s", sluice.rows("SELECT id, state, problem FROM sys.queries"))
                    .isEqualTo(lines.subList(1, lines.size()));
        Sluice.eventually(hasItsRows);
        sluice.run("PAUSE QUERY " + query);
        assertThatCode(hasItsRows::run).doesNotThrowAnyException();
      }
    }
  }

  @Test
  void aSavepointOfFormat1StaysUntilThereIsALaterCheckpoint(
      @TempDir Path files, @TempDir Path clusterFiles) throws Exception {
    copyStoredJobs(files);
    List<String> lines = Files.readAllLines(STORED_JOBS.resolve("rows.txt"));
    List<String> rows = lines.subList(lines.indexOf("thinned") + 1, lines.indexOf("cancelled") - 1);
    try (SmallCluster cluster = new SmallCluster(clusterFiles, 2, 0);
        Warehouse warehouse = new Warehouse();
        Sluice sluice = new Sluice(files)) {
      warehouse.run("CREATE TABLE thinned (k VARCHAR PRIMARY KEY, total BIGINT)");
      sluice.run(
          orReplace(cluster.connection().replace("200ms", "1h")),
          orReplace(warehouse.connection()),
          "RESUME QUERY thinned");
      String job = sluice.rows("SELECT job FROM sys.queries WHERE id = 'thinned'").get(0);
      sluice.close();
      cluster.flink().cancelJob(JobID.fromHexString(job)).join();
      sluice.start();
      sluice.awaitStatus("sys.queries WHERE id = 'thinned'", "stopped on the cluster");
      assertThat(MoreFiles.listFiles(STORED_STATE.resolve("savepoints"))).hasSize(6);

      sluice.run(orReplace(cluster.connection()), "RESUME QUERY thinned");

      Sluice.eventually(() -> assertThat(warehouse.rows("thinned")).isEqualTo(rows));
      Sluice.eventually(
          () -> assertThat(MoreFiles.listFiles(STORED_STATE.resolve("savepoints"))).hasSize(5));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"k, v FROM s", "k, SUM(v) FROM s GROUP BY k"})
  void aSavepointOfFormat1IsRefusedByOtherOperators(
      String select, @TempDir Path files, @TempDir Path clusterFiles) throws Exception {
    Files.writeString(files.resolve("s.jsonl"), BEFORE);
    String savepoint = Path.of("savepoints", "format-1").toAbsolutePath().toString();
    try (SmallCluster cluster = new SmallCluster(clusterFiles, 1, 0);
        Sluice sluice = new Sluice(files)) {
      sluice.run(
          cluster.connection(),
          "CREATE STREAM s (k STRING, v BIGINT, ts DATETIME) WITH (TYPE='file',"
              + " DATASOURCE='s.jsonl', FOLLOW=true, TIMESTAMP='ts')",
          "CREATE SINK log WITH (TYPE='file', DATASOURCE='log.jsonl')",
          "CREATE QUERY q WITH (ENGINE='flink', CONF_KEY='cluster') AS INSERT INTO log SELECT"
              + " STREAM "
              + select,
          "PAUSE QUERY q");

      assertThatThrownBy(() -> sluice.run("RESUME QUERY q WITH (SAVEPOINT='" + savepoint + "')"))
          .hasMessageContaining("another query");
    }
  }

  /** Gives all the events, which it has also put into the file that the jobs read. */
  private static List<String> copyStoredJobs(Path files) throws IOException {
    // Flink deletes the state that it has claimed, so it gets a copy.
    FileUtils.deleteDirectory(STORED_STATE.toFile());
    copy(STORED_JOBS.resolve("state"), STORED_STATE);
    copy(STORED_JOBS.resolve("sluice.db"), files.resolve("data/sluice.db"));
    copy(STORED_JOBS.resolve("places.csv"), files.resolve("places.csv"));
    List<String> events = new ArrayList<>(Files.readAllLines(STORED_JOBS.resolve("before.jsonl")));
    events.addAll(Files.readAllLines(STORED_JOBS.resolve("after.jsonl")));
    Files.write(files.resolve("s.jsonl"), events);
    return events;
  }

  private static void copy(Path from, Path to) throws IOException {
    FileUtils.copy(
        org.apache.flink.core.fs.Path.fromLocalFile(from.toFile()),
        org.apache.flink.core.fs.Path.fromLocalFile(to.toFile()),
        false);
  }

  private static List<String> sortedLines(Path file) throws IOException {
    return Files.readAllLines(file).stream().sorted().toList();
  }

  private static String orReplace(String create) {
    return create.replace("CREATE", "CREATE OR REPLACE");
  }
}
