package io.sluice.tck.sql;

import static io.sluice.tck.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import io.sluice.tck.Results;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataDirectoryTest {
  private static final Map<String, ?> OFTEN = Map.of("checkpointInterval", "20ms");
  private static final String STREAM = "CREATE STREAM s (v BIGINT) WITH (TYPE='memory', RETAIN=2)";
  private static final String VIEW =
      "CREATE OR REPLACE MATERIALIZED VIEW total AS SELECT SUM(v) AS v FROM s";

  @TempDir Path root;

  @Test
  void everyKindOfObjectIsThereAfterARestart() throws Exception {
    Map<String, ?> settings = Map.of("filesDir", root);
    List<String> listings =
        List.of(
            "STREAMS",
            "TABLES",
            "MATERIALIZED VIEWS",
            "SINKS",
            "CONNECTIONS",
            "SCHEMAS",
            "CREATE QUERY \"select\"");
    List<List<String>> before = new ArrayList<>();
    Files.writeString(root.resolve("t.json"), "{\"k\":1}");
    try (Database database = new Database(data(), settings)) {
      database.run(
          "CREATE STREAM m (v BIGINT) WITH (DATASOURCE='it''s', CONF_KEY='default')",
          "CREATE CONNECTION \"default\" WITH (SERVER='tcp://127.0.0.1:1', USERNAME='u',"
              + " PASSWORD='it''s secret')",
          "CREATE PROTOBUF SCHEMA p AS 'syntax = \"proto3\"; message M { int64 v = 1; }'",
          "CREATE STREAM encoded () WITH (DATASOURCE='p', FORMAT='protobuf', SCHEMAID='p.M')",
          "CREATE STREAM \"größe 1\" (value BIGINT, a ARRAY(STRUCT(\"x y\" DECIMAL(5, 2)))) WITH"
              + " (TYPE='memory', RETAIN='1d')",
          "CREATE TABLE t (k BIGINT) WITH (TYPE='file', DATASOURCE='t.json')",
          "CREATE STREAM d AS SELECT STREAM * FROM \"größe 1\" -- all of it",
          "CREATE MATERIALIZED VIEW v WITH (RETAIN=5) AS SELECT * FROM d",
          "CREATE SINK out WITH (TYPE='file', DATASOURCE='out.json')",
          "CREATE QUERY \"select\" AS INSERT INTO out (n) SELECT STREAM value FROM d",
          "PAUSE QUERY \"select\"",
          "INSERT INTO \"größe 1\" (value) VALUES (1)",
          "ALTER STREAM \"größe 1\" ADD COLUMN note STRING",
          "CREATE STREAM gone () WITH (TYPE='memory', RETAIN=1)",
          "DROP STREAM gone");
      for (String listing : listings) {
        before.add(database.rows("SHOW " + listing));
      }
    }
    try (Database database = new Database(data(), settings)) {
      for (String listing : listings) {
        assertThat(database.rows("SHOW " + listing))
            .isNotEmpty()
            .isEqualTo(before.get(listings.indexOf(listing)));
      }
      assertThat(database.rows("SELECT * FROM d")).containsExactly("1|null|null");
      assertThat(database.rows("SELECT * FROM v")).containsExactly("1|null");
      assertThat(database.rows("SELECT state, backlog FROM sys.queries WHERE kind = 'standing'"))
          .containsExactly("paused|1");
      database.run("RESUME QUERY \"select\"");
      database.awaitRows(
          "SELECT rows_out, backlog FROM sys.queries WHERE kind = 'standing'", "1|0");
    }
    new Database(data(), settings).close();
    assertThat(Files.readAllLines(root.resolve("out.json"))).containsExactly("{\"n\":1}");
    assertThat(StoreFile.number(data(), "SELECT count(*) FROM log")).isOne();
  }

  @Test
  void theCtiAndOpenEdgesSurvive() throws Exception {
    try (Database database = new Database(data(), Map.of())) {
      database.run(
          "CREATE STREAM e (k STRING, ts DATETIME, until DATETIME) WITH (TYPE='memory',"
              + " TIMESTAMP='ts', END_TIMESTAMP='until', EVENT_MODEL='edge', LATE_POLICY='drop',"
              + " RETAIN=1)");
      for (int edge = 1; edge <= 9; edge++) {
        database.run("INSERT INTO e VALUES ('k" + edge + "', " + 1000 * edge + ", NULL)");
      }
      database.run("ALTER STREAM e ADD COLUMN note STRING");
    }
    try (Database database = new Database(data(), Map.of())) {
      database.run(
          "INSERT INTO e VALUES ('k1', 1000, 9500, NULL), ('k9', 9000, 9600, NULL), ('late', 8000,"
              + " NULL, NULL)");
      assertThat(database.rows("SELECT k FROM e")).containsExactly("k9");
      database
          .assertRefused("22000", "INSERT INTO e VALUES ('k1', 1000, 9700, NULL)")
          .hasMessageContaining("start edge");
    }
  }

  @Test
  void aWindowOnProcessingTimeClosesAfterARestart() throws Exception {
    try (Database database = new Database(data(), Map.of())) {
      database.run(
          STREAM,
          "CREATE MATERIALIZED VIEW w AS SELECT SUM(v) AS v FROM s GROUP BY TUMBLINGWINDOW(ms,"
              + " 300)",
          "INSERT INTO s VALUES (1), (2)");
    }
    try (Database database = new Database(data(), Map.of())) {
      database.awaitRows("SELECT v FROM w", "3");
    }
  }

  @Test
  void aViewGoesOnWhereItWasInAFollowedFile() throws Exception {
    Map<String, ?> settings = Map.of("filesDir", root);
    Files.writeString(root.resolve("log.csv"), "v\n1\n2\n");
    try (Database database = new Database(data(), settings)) {
      database.run(
          "CREATE STREAM s (v BIGINT) WITH (TYPE='file', DATASOURCE='log.csv', FORMAT='delimited',"
              + " FOLLOW=true)",
          VIEW);
      database.awaitRows("SELECT v FROM total", "3");
    }
    Files.writeString(root.resolve("log.csv"), "4\n", StandardOpenOption.APPEND);
    try (Database database = new Database(data(), settings)) {
      database.awaitRows("SELECT v FROM total", "7");
    }
  }

  @Test
  void theJournalIsTrimmedOnceRetentionAndCheckpointsHavePassed() throws Exception {
    try (Database database = new Database(data(), OFTEN)) {
      database.run(
          STREAM,
          VIEW,
          "CREATE STREAM copy (v BIGINT) WITH (TYPE='memory')",
          "CREATE QUERY q AS INSERT INTO copy SELECT STREAM v FROM s",
          "PAUSE QUERY q");
      insertEach(database, 10);
      assertThat(database.rows("SELECT v FROM s")).containsExactly("9", "10");
      database.run("RESUME QUERY q");
      database.awaitRows("SELECT SUM(v) FROM copy", "55");
      awaitEntries(2);
    }
  }

  @Test
  void aDroppedQueryWhoseCheckpointWaitedForItsSinkHoldsNothing() throws Exception {
    int port;
    try (ServerSocket gone = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = gone.getLocalPort();
    }
    try (Database database = new Database(data(), OFTEN)) {
      database.run(
          STREAM,
          "CREATE SINK away WITH (TYPE='http', DATASOURCE='http://127.0.0.1:" + port + "/')",
          "CREATE QUERY q AS INSERT INTO away SELECT STREAM v FROM s",
          "INSERT INTO s VALUES (0)");
      database.awaitRows("SELECT state FROM sys.queries WHERE id = 'q'", "waiting");
      insertEach(database, 30);
      database.run("DROP QUERY q");
      awaitEntries(2);
    }
  }

  @Test
  void historyMovesToTheStoreForAViewAndBackWithoutIt() throws Exception {
    try (Database database = new Database(data(), Map.of())) {
      database.run(
          "CREATE STREAM s (v BIGINT) WITH (TYPE='memory')",
          "INSERT INTO s VALUES (1)",
          VIEW,
          "INSERT INTO s VALUES (2)");
    }
    try (Database database = new Database(data(), Map.of())) {
      assertThat(database.rows("SELECT v FROM total")).containsExactly("3");
      database.run("DROP MATERIALIZED VIEW total", "INSERT INTO s VALUES (4)");
      assertThat(database.rows("SELECT v FROM s")).containsExactly("1", "2", "4");
      assertThat(StoreFile.entries(data())).isEmpty();
    }
  }

  @Test
  void oneDamagedCheckpointLosesNothingAndAllDamagedSaysSo() throws Exception {
    try (Database database = new Database(data(), OFTEN)) {
      database.run(STREAM, VIEW);
      insertEach(database, 10);
      awaitEntries(2);
    }
    StoreFile.run(
        data(),
        "UPDATE checkpoint SET data = zeroblob(length(data)) WHERE generation = (SELECT"
            + " max(generation) FROM checkpoint)");
    try (Database database = new Database(data(), Map.of())) {
      assertThat(database.rows("SELECT v FROM total")).containsExactly("55");
    }
    StoreFile.run(data(), "UPDATE checkpoint SET data = x'00' WHERE generation > 0");
    try (Database database = new Database(data(), Map.of())) {
      database
          .assertRefused("58031", "SELECT v FROM total")
          .hasMessageContainingAll("total", "checkpoint is damaged", "create it again");
      database.run(VIEW);
      assertThat(database.rows("SELECT state FROM sys.queries WHERE id = 'total'"))
          .containsExactly("failed");
      database.run("DROP MATERIALIZED VIEW total", VIEW);
      assertThat(database.rows("SELECT v FROM total")).containsExactly("19");
    }
  }

  @Test
  void aCheckpointOfAnotherPlanIsRebuiltFromTheJournal() throws Exception {
    try (Database database = new Database(data(), Map.of())) {
      database.run("CREATE STREAM s (v BIGINT) WITH (TYPE='memory', RETAIN='1h')", VIEW);
      insertEach(database, 3);
      assertThat(database.rows("SELECT v FROM total")).containsExactly("6");
    }
    StoreFile.run(data(), "UPDATE catalog SET sql = replace(sql, 'SUM', 'MAX')");
    try (Database database = new Database(data(), Map.of())) {
      assertThat(database.rows("SELECT v FROM total")).containsExactly("3");
    }
  }

  @Test
  void aDamagedJournalIsNamedAndHarmsNoOtherStream() throws Exception {
    try (Database database = new Database(data(), Map.of())) {
      database.run(
          STREAM,
          STREAM.replace(" s ", " t "),
          STREAM.replace(" s ", " u "),
          "INSERT INTO s VALUES (1)",
          "INSERT INTO t VALUES (2)");
    }
    Path segment = StoreFile.segments(data()).get(0);
    Files.write(segment, new byte[(int) Files.size(segment)]);
    StoreFile.run(data(), "UPDATE log SET state = x'01' WHERE name = '3'");
    try (Database database = new Database(data(), Map.of())) {
      Results.assertFails("58031", () -> database.rows("SELECT v FROM s"))
          .hasMessageContainingAll("segments/s-1/", "is damaged", "backup");
      database
          .assertRefused("58031", "INSERT INTO u VALUES (1)")
          .hasMessageContaining("journal of u is damaged");
      assertThat(database.rows("SELECT v FROM t")).containsExactly("2");
      database.run("DROP STREAM u", STREAM.replace(" s ", " u "), "INSERT INTO u VALUES (1)");
    }
  }

  @Test
  void aDamagedSegmentFailsABackupAndHoldsUpNoRetention() throws Exception {
    try (Database database = new Database(data(), Map.of())) {
      database.run(
          STREAM.replace("=2", "=3"), STREAM.replace(" s ", " t "), "INSERT INTO t VALUES (1)");
      insertEach(database, 3);
    }
    Files.write(StoreFile.segments(data()).get(0), new byte[9]);
    Path wal = Files.move(data().resolve("wal"), root.resolve("elsewhere"));
    Files.createSymbolicLink(data().resolve("wal"), wal);
    try (Database database = new Database(data(), Map.of("filesDir", root))) {
      database.assertRefused("58031", "BACKUP TO 'copy'").hasMessageContaining("segments/s-1");
      assertThat(root.resolve("copy")).isEmptyDirectory();
      // Only now must the segment be read to find the oldest event.
      database.run("ALTER STREAM s SET (RETAIN=2)");
      assertThat(database.rows("SELECT name FROM sys.streams WHERE problem LIKE '%cut short%'"))
          .containsExactly("s");
      database.run("INSERT INTO t VALUES (2), (3)");
      await().atMost(Duration.ofMinutes(2)).until(() -> StoreFile.segments(data()).size() == 1);
      database.run("INSERT INTO s VALUES (4)", "ALTER STREAM s SET (RETAIN=1)");
      assertThat(database.rows("SELECT v FROM s")).containsExactly("4");
    }
    assertThat(data().resolve("wal")).isSymbolicLink();
  }

  @Test
  void aStateOfManyPartsIsRestored() throws Exception {
    String summary = "SELECT COUNT(*), SUM(n), MAX(CHAR_LENGTH(k)), COUNT(DISTINCT k) FROM keyed";
    try (Database database = new Database(data(), Map.of())) {
      database.run(
          STREAM,
          "CREATE MATERIALIZED VIEW keyed AS SELECT k, COUNT(*) AS n FROM (SELECT REPEAT('ж',"
              + " CAST(v AS INT)) AS k FROM s) GROUP BY k");
      database.run(
          IntStream.range(0, 900)
              .mapToObj(v -> "(" + v + ")")
              .collect(Collectors.joining(", ", "INSERT INTO s VALUES (200000), ", "")));
      assertThat(database.rows(summary)).containsExactly("901|901|200000|901");
    }
    StoreFile.run(data(), "DELETE FROM checkpoint WHERE generation = 0");
    assertThat(StoreFile.number(data(), "SELECT count(*) FROM checkpoint")).isGreaterThan(5);
    try (Database database = new Database(data(), Map.of())) {
      database.run("INSERT INTO s VALUES (0), (899), (200000)");
      assertThat(database.rows(summary)).containsExactly("901|904|200000|901");
    }
  }

  @Test
  void missingEventsAreNoticed() throws Exception {
    for (int life = 0; life < 3; life++) {
      try (Database database = new Database(data(), Map.of())) {
        database.run(STREAM.replace("CREATE", "CREATE OR REPLACE").replace("=2", "=9"));
        insertEach(database, 1);
      }
    }
    StoreFile.run(data(), "DELETE FROM segment_use WHERE file LIKE '%2.parquet'");
    try (Database database = new Database(data(), Map.of())) {
      for (String sql : List.of("SELECT v FROM s", "SELECT STREAM v FROM s /*+ REPLAY('1h') */")) {
        Results.assertFails("58031", () -> database.rows(sql)).hasMessageContaining("missing");
      }
    }
  }

  @Test
  void aFailedWriteChangesNothing() throws Exception {
    try (Database database = new Database(data(), Map.of())) {
      database.run(
          "CREATE STREAM s (v BIGINT, ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts',"
              + " LATE_POLICY='drop')",
          VIEW,
          "INSERT INTO s VALUES (1, 1000)");
    }
    try (Database database = new Database(data(), Map.of())) {
      ResultSet live = database.query("SELECT STREAM v FROM s");
      // The file is opened at the first write.
      Path wal = Collections.max(MoreFiles.listFiles(data().resolve("wal")));
      Files.move(wal, root.resolve("aside"));
      Files.createDirectory(wal);
      StoreFile.run(
          data(),
          "CREATE TRIGGER disk_full BEFORE INSERT ON catalog BEGIN SELECT RAISE(ABORT, 'disk is"
              + " full'); END");
      database
          .assertRefused("58031", "INSERT INTO s VALUES (2, 9000)")
          .hasMessageContainingAll("cannot be written", "Is a directory");
      database.assertRefused("58031", "CREATE STREAM t () WITH (TYPE='memory')");
      assertThat(database.rows("SELECT name, state FROM sys.streams")).containsExactly("s|blocked");
      Files.delete(wal);
      Files.move(root.resolve("aside"), wal);
      database.run("INSERT INTO s VALUES (4, 2000)");
      assertThat(Results.take(live, 1)).containsExactly("4");
      assertThat(database.rows("SELECT v, state FROM total, sys.streams"))
          .containsExactly("5|connected");
    }
  }

  @Test
  void aDefinitionThatNoLongerWorksIsKeptWithAllItsData() throws Exception {
    Map<String, ?> withFiles = Map.of("filesDir", root);
    try (Database database = new Database(data(), withFiles)) {
      database.run(
          STREAM,
          "CREATE SINK out WITH (TYPE='file', DATASOURCE='out.csv', FORMAT='delimited')",
          "CREATE QUERY q AS INSERT INTO out SELECT STREAM v FROM s");
    }
    try (Database database = new Database(data(), OFTEN)) {
      assertThat(database.rows("SELECT state, problem FROM sys.queries WHERE id = 'q'"))
          .singleElement()
          .asString()
          .contains("failed", "--files-dir");
      database.run(STREAM.replace(" s ", " other "));
      insertEach(database, 4);
      database.run(
          "INSERT INTO other VALUES (1)",
          "INSERT INTO other VALUES (2)",
          "INSERT INTO other VALUES (3)");
      awaitEntries(4 + 2);
    }
    try (Database database = new Database(data(), withFiles)) {
      database.awaitRows("SELECT rows_out, backlog FROM sys.queries WHERE id = 'q'", "4|0");
      assertThat(Files.readAllLines(root.resolve("out.csv")))
          .containsExactly("v", "1", "2", "3", "4");
    }
  }

  @Test
  void aBackupOfARunningEngineOpensWithAllThatHadReturned() throws Exception {
    Path files = Files.createDirectory(root.resolve("files"));
    try (Database database = new Database(data(), Map.of("filesDir", files))) {
      database.run(STREAM.replace("=2", "='1d'"), VIEW);
      insertEach(database, 1100);
      database.run("BACKUP TO 'nightly/monday'", "INSERT INTO s VALUES (1)");
      database.assertRefused("42710", "BACKUP TO 'nightly'").hasMessageContaining("new or empty");
      database.assertRefused("22000", "BACKUP TO '../out'").hasMessageContaining("--files-dir");
      database.assertRefused("42601", "BACKUP monday").hasMessageContaining("BACKUP TO");
    }
    try (Database database =
        new Database(files.resolve("nightly/monday"), Map.of("filesDir", root))) {
      assertThat(database.rows("SELECT COUNT(*), SUM(s.v), MAX(total.v) FROM s, total"))
          .containsExactly("1100|605550|605550");
      database
          .assertRefused("22000", "BACKUP TO 'files/nightly/monday/segments/x'")
          .hasMessageContaining("the data directory");
    }
    try (Database database = new Database(data(), Map.of())) {
      database.assertRefused("42501", "BACKUP TO 'x'").hasMessageContaining("--files-dir");
    }
    try (Database database = new Database(Map.of("filesDir", files))) {
      database.assertRefused("42809", "BACKUP TO 'x'").hasMessageContaining("stores nothing");
    }
  }

  @Test
  void aDatabaseWithoutItsFilesIsRefusedAndSoAreFilesWithoutIt() throws Exception {
    Path copy = Files.createDirectory(root.resolve("copy"));
    try (Database database = new Database(data(), Map.of())) {
      database.run(STREAM, "INSERT INTO s VALUES (1)");
      StoreFile.run(data(), "VACUUM INTO '" + copy.resolve("sluice.db") + "'");
    }
    assertRefused(copy, "VACUUM INTO", "BACKUP TO");
    Files.move(data().resolve("sluice.db"), root.resolve("aside"));
    assertRefused(data(), "sluice.db is missing");
    StoreFile.run(data(), "PRAGMA journal_mode = WAL");
    assertRefused(data(), "sluice.db is empty");
    Files.delete(data().resolve("sluice.db"));
    Files.copy(copy.resolve("sluice.db"), data().resolve("sluice.db"));
    assertRefused(data(), "VACUUM INTO");
    assertThat(StoreFile.segments(data())).hasSize(1);
  }

  @Test
  void aDirectoryThatCannotBeUsedIsRefused() throws Exception {
    try (Database first = new Database(data(), Map.of());
        Database second = new Database(data().resolve("."), Map.of())) {
      first.run(STREAM);
      assertThat(second.rows("SHOW STREAMS")).hasSize(1);
      assertRefused(Files.createSymbolicLink(root.resolve("link"), data()), "in use by another");
    }
    StoreFile.run(data(), "PRAGMA user_version = 99");
    assertRefused(data(), "format version 99", "newer");
    StoreFile.run(root, "CREATE TABLE recipes (name TEXT)");
    assertRefused(root, "not written by Sluice");
    Files.writeString(data().resolve("sluice.db"), "");
    assertRefused(data(), "is empty", "backup");
    Files.writeString(data().resolve("sluice.db"), "These are somebody's notes.".repeat(100));
    assertRefused(data(), "not a database");
    assertRefused(data().resolve("sluice.db"), "must be a directory");
  }

  private Path data() {
    return root.resolve("data #1");
  }

  private void awaitEntries(long count) {
    await()
        .atMost(Duration.ofMinutes(2))
        .pollInterval(Duration.ofMillis(300))
        .untilAsserted(() -> assertThat(StoreFile.count(data(), entry -> true)).isEqualTo(count));
  }

  private static void insertEach(Database database, int last) throws Exception {
    for (int v = 1; v <= last; v++) {
      database.run("INSERT INTO s VALUES (" + v + ")");
    }
  }

  private static void assertRefused(Path directory, String... words) {
    Results.assertFails("08001", () -> new Database(directory, Map.of()).close())
        .hasMessageContainingAll(words);
  }
}
