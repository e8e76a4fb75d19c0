package io.sluice.flink;

import static io.sluice.tck.outside.Sluice.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import io.sluice.tck.outside.Sluice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A job is paused in the middle of a match, and its plan is another when it goes on. */
class ChangedPlanIT {
  private static final String QUERY =
      "CREATE OR REPLACE QUERY q WITH (ENGINE='flink', CONF_KEY='cluster', PARALLELISM=2) AS INSERT"
          + " INTO log SELECT STREAM low, high FROM (SELECT * FROM s WHERE v > 0) MATCH_RECOGNIZE"
          + " (PARTITION BY k ORDER BY ts MEASURES a.v AS low, b.v AS high PATTERN (a b) DEFINE b"
          + " AS b.v > a.v)";

  @TempDir Path files;
  @TempDir Path clusterFiles;
  private SmallCluster cluster;
  private Sluice sluice;

  @BeforeEach
  void pauseInAMatch() throws Exception {
    Files.createFile(files.resolve("log.csv"));
    Files.writeString(files.resolve("s.csv"), "k,v,ts\nx,1,1000\ny,2,2000\ny,3,3000\n");
    cluster = new SmallCluster(clusterFiles, 2, 0);
    sluice = new Sluice(files);
    sluice.run(
        cluster.connection(),
        "CREATE STREAM s (k STRING, v BIGINT, ts DATETIME) WITH (TYPE='file', DATASOURCE='s.csv',"
            + " FORMAT='delimited', FOLLOW=true, TIMESTAMP='ts')",
        "CREATE SINK log WITH (TYPE='file', DATASOURCE='log.csv', FORMAT='delimited')",
        QUERY);
    awaitLog("low,high", "2,3");
    sluice.run("PAUSE QUERY q");
  }

  @AfterEach
  void stop() throws SQLException {
    sluice.close();
    cluster.close();
  }

  @Test
  void goesOnWithOtherStatelessParts() throws Exception {
    restartWith("v > 0", "0 < v AND v <> 7");
    restartWith("STREAM low, high", "STREAM low * 100 AS low, high");

    append("x,7,4000\nx,9,5000\n");
    sluice.run("RESUME QUERY q");

    awaitLog("low,high", "2,3", "100,9");
  }

  @Test
  void isReplacedWithItsStateWhileItRuns() throws Exception {
    sluice.run(
        "RESUME QUERY q", QUERY.replace("STREAM low, high", "STREAM low * 100 AS low, high"));
    append("x,9,5000\n");

    awaitLog("low,high", "2,3", "100,9");
  }

  @Test
  void refusesAnotherPatternAndKeepsItsState() throws Exception {
    restartWith("(a b)", "(a{3} b{5})");

    assertThatThrownBy(() -> sluice.run("RESUME QUERY q"))
        .hasMessageContaining("the operator pattern(s) in stage 1 has changed its pattern");

    restartWith("(a{3} b{5})", "(a b)");
    append("x,7,4000\n");
    sluice.run("RESUME QUERY q");
    awaitLog("low,high", "2,3", "1,7");
  }

  @Test
  void takesANamedSavepointUnlessThePatternIsAnother() throws Exception {
    Path taken = MoreFiles.listFiles(cluster.stateDirectory().resolve("savepoints")).get(0);
    Path savepoint = Files.createDirectory(files.resolve("savepoint"));
    for (Path file : MoreFiles.listFiles(taken)) {
      Files.copy(file, savepoint.resolve(file.getFileName()));
    }
    String resume = "RESUME QUERY q WITH (SAVEPOINT='" + savepoint + "')";

    sluice.run("DROP QUERY q", QUERY.replace("(a b)", "(a{3} b{5})"), "PAUSE QUERY q");
    assertThatThrownBy(() -> sluice.run(resume))
        .hasMessageContainingAll("another query", "pattern");

    // Its own job sees none of the events so far, so only the savepoint has the start of the match.
    sluice.run("DROP QUERY q", QUERY.replace("v > 0", "5 < v"), "PAUSE QUERY q");
    append("x,7,4000\n");
    sluice.run(resume);
    awaitLog("low,high", "2,3", "1,7");
  }

  /** Stands for a release that makes another plan of the same text. */
  private void restartWith(String text, String replacement) throws SQLException {
    sluice.close();
    try (Connection store =
            DriverManager.getConnection("jdbc:sqlite:" + files.resolve("data/sluice.db"));
        PreparedStatement update =
            store.prepareStatement(
                "UPDATE catalog SET sql = replace(sql, ?1, ?2) WHERE instr(sql, ?1)")) {
      update.setString(1, text);
      update.setString(2, replacement);
      assertThat(update.executeUpdate()).isOne();
    }
    sluice.start();
  }

  private void append(String events) throws IOException {
    Files.writeString(files.resolve("s.csv"), events, StandardOpenOption.APPEND);
  }

  private void awaitLog(String... lines) {
    eventually(
        () -> assertThat(Files.readAllLines(files.resolve("log.csv"))).containsExactly(lines));
  }
}
