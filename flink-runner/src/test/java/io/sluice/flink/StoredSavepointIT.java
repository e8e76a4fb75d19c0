package io.sluice.flink;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import io.sluice.tck.outside.Sluice;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Goes on from the savepoint that an earlier release wrote. Run with {@code -DwriteSavepoint=DIR}
 * to write that of this release.
 */
class StoredSavepointIT {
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
        FileUtils.copy(
            org.apache.flink.core.fs.Path.fromLocalFile(taken.toFile()),
            org.apache.flink.core.fs.Path.fromLocalFile(
                new File(System.getProperty("writeSavepoint"))),
            false);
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
}
