package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What meets an open transaction on tables: edits, drops and readers that begin. */
class TableRacesTest {
  private static final String THOUSANDS =
      "WITH RECURSIVE r(n) AS (VALUES (0) UNION ALL SELECT n + 1 FROM r WHERE n < 49) SELECT a.n *"
          + " 50 + b.n FROM r a, r b";

  @TempDir Path folder;
  private Database database;
  private Database writer;

  private void open(String lockTimeout) throws SQLException {
    Map<String, ?> settings = Map.of("maxTransactionSize", "16KiB", "lockTimeout", lockTimeout);
    database = new Database(folder, settings);
    writer = new Database(folder, settings);
    database.run(
        "CREATE STREAM s (v BIGINT) WITH (TYPE='memory', RETAIN='1d')",
        "CREATE TABLE target (v BIGINT)",
        "CREATE TABLE other (v BIGINT)",
        "CREATE QUERY q AS INSERT INTO target SELECT STREAM v FROM s");
  }

  @AfterEach
  void close() throws SQLException {
    writer.close();
    database.close();
  }

  private static void awaitThreadIn(String method) {
    await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .until(
            () ->
                Thread.getAllStackTraces().values().stream()
                    .flatMap(Arrays::stream)
                    .anyMatch(frame -> frame.getMethodName().equals(method)));
  }

  /** Leaves the query waiting for the turn, with the row 1. */
  private void holdUpTheQuery(String rows) throws SQLException {
    writer.run("BEGIN", "INSERT INTO other " + rows);
    database.run("INSERT INTO s VALUES (1)");
    awaitThreadIn("takeTurn");
  }

  @Test
  void aQueryThatWaitsForItsTurnWritesNothingOnceItIsDropped() throws SQLException {
    open("1m");
    holdUpTheQuery("VALUES (1)");
    database.run(
        "DROP QUERY q",
        "CREATE QUERY q AS INSERT INTO target SELECT STREAM v FROM s",
        "INSERT INTO s VALUES (2)");
    writer.run("COMMIT");
    database.awaitRows("SELECT MAX(v) FROM target", "2");
    database.run("UPDATE target SET v = v + 10");
    assertThat(database.rows("SELECT v FROM target")).containsExactly("12");
  }

  @Test
  void aQueryThatIsEditedWhileItWaitsWritesEachRowOnce() throws SQLException {
    open("500ms");
    holdUpTheQuery("VALUES (1)");
    // An edit does not wait for a query whose write has failed, though it is trying again.
    database.awaitRows("SELECT COUNT(problem) FROM sys.queries WHERE id = 'q'", "1");
    awaitThreadIn("takeTurn");
    database.run(
        "CREATE OR REPLACE QUERY q AS INSERT INTO target SELECT STREAM SUM(v) OVER (ORDER BY"
            + " rowtime ROWS 1 PRECEDING) FROM s",
        "INSERT INTO s VALUES (2)");
    writer.run("COMMIT");
    database.awaitRows("SELECT MAX(v) FROM target", "3");
    assertThat(database.rows("SELECT v FROM target ORDER BY v")).containsExactly("1", "3");
  }

  @Test
  void aLargeCommitDoesNotSlipPastAnEditThatHasTakenTheRows() throws Exception {
    open("1m");
    holdUpTheQuery(THOUSANDS);
    FutureTask<Boolean> edit =
        new FutureTask<>(
            () -> {
              database.run(
                  "CREATE OR REPLACE QUERY q AS INSERT INTO target SELECT STREAM s.v FROM s JOIN"
                      + " other o ON o.v = s.v");
              return true;
            });
    new Thread(edit).start();
    awaitThreadIn("awaitBriefly");
    try {
      // It goes through only if it comes before the edit has taken the rows.
      writer.run("COMMIT");
    } catch (SQLException refused) {
      assertThat(refused.getSQLState()).isEqualTo("54000");
      writer.run("INSERT INTO other VALUES (7)");
    }
    assertThat(edit.get()).isTrue();
    database.run("INSERT INTO s VALUES (7)");
    database.awaitRows("SELECT MAX(v) FROM target", "7");
    database.run("DROP QUERY q", "TRUNCATE other", "INSERT INTO other " + THOUSANDS);
  }

  @Test
  void anAcknowledgementIsNeverPartedFromALargeTransaction() throws SQLException {
    open("1m");
    database.run(
        "CREATE SUBSCRIPTION alerts AS SELECT STREAM v FROM s", "INSERT INTO s VALUES (1)");
    database.awaitRows("SELECT v FROM alerts", "1");
    writer.run("BEGIN", "ACKNOWLEDGE alerts TO 1");
    writer.assertRefused("54000", "INSERT INTO other " + THOUSANDS);
    writer.run("ROLLBACK", "BEGIN", "INSERT INTO other " + THOUSANDS);
    writer.assertRefused("54000", "ACKNOWLEDGE alerts TO 1");
  }

  @Test
  void anEntryThatOutgrowsATransactionIsWrittenOnceInParts(@TempDir Path images)
      throws IOException, SQLException {
    open("1m");
    database.run(
        "INSERT INTO other " + THOUSANDS,
        "CREATE TABLE many (v BIGINT, id STRING)",
        "CREATE QUERY pairs AS INSERT INTO many SELECT STREAM s.v * 2500 + o.v, UUID() FROM s,"
            + " other o",
        "INSERT INTO s SELECT v FROM other WHERE v < 8");
    // With the turn, this keeps the query between two parts, unless it has been too quick.
    do {
      writer.run("ROLLBACK", "BEGIN", "DELETE FROM target WHERE v < 0");
    } while (writer.rows("SELECT v FROM many LIMIT 1").isEmpty());
    try (Database again =
        new Database(StoreFile.crashImage(folder, images.resolve("image")), Map.of())) {
      writer.run("ROLLBACK");
      for (Database each : List.of(database, again)) {
        each.awaitRows("SELECT COUNT(DISTINCT v), COUNT(*) FROM many", "20000|20000");
      }
    }
  }

  @Test
  void aQueryThatChangesNoRowLeavesNoHistory() throws IOException, SQLException {
    open("1m");
    database.run(
        "CREATE OR REPLACE QUERY q AS INSERT INTO target SELECT STREAM v FROM s WHERE v < 0",
        "CREATE TABLE seen (v BIGINT PRIMARY KEY)",
        "CREATE QUERY keys AS INSERT INTO seen SELECT STREAM v FROM s");
    for (int write = 0; write < 5; write++) {
      database.run("INSERT INTO s VALUES (1)");
      database.awaitRows("SELECT MAX(backlog) FROM sys.queries WHERE id = 'keys'", "0");
    }
    assertThat(StoreFile.entries(folder).values())
        .filteredOn(entries -> entries.size() > 1)
        .hasSize(1);
  }
}
