package io.sluice.tck.sql;

import static io.sluice.tck.Results.assertFails;
import static io.sluice.tck.Results.take;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables in a data directory: what lasts, and what a crash or a damage leaves. */
class StoredTablesTest {
  private static final Map<String, ?> NO_CHECKPOINTS = Map.of("checkpointInterval", "1h");
  private static final String DEVICES =
      "CREATE TABLE devices (id STRING PRIMARY KEY, highest BIGINT)";

  @TempDir Path folder;

  private Path data() {
    return folder.resolve("data");
  }

  private Database crashed(String name) throws IOException, SQLException {
    return new Database(StoreFile.crashImage(data(), folder.resolve(name)), NO_CHECKPOINTS);
  }

  private static String numbers(int count) {
    return "WITH RECURSIVE r(n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM r WHERE n < 100) SELECT"
        + " a.n * 100 + b.n - 100 AS n FROM r a, r b WHERE a.n <= "
        + count / 100;
  }

  @Test
  void aCommitIsWholeWhereverACrashCutsIt() throws IOException, SQLException {
    int before;
    try (Database database = new Database(data(), NO_CHECKPOINTS)) {
      database.run(
          "CREATE TABLE a (v BIGINT)",
          "CREATE TABLE b (v BIGINT PRIMARY KEY)",
          "CREATE STREAM s (v BIGINT) WITH (TYPE='memory', RETAIN='1d')",
          "CREATE STREAM t () WITH (TYPE='memory', RETAIN='1d')");
      database.connection().setAutoCommit(false);
      before = 0;
      for (int v = 1; v <= 2; v++) {
        before = StoreFile.walLength(data());
        for (String target : List.of("s", "a", "t (v)", "b", "s")) {
          database.run("INSERT INTO " + target + " VALUES (" + v + ")");
        }
        database.connection().commit();
      }
      StoreFile.crashImage(data(), folder.resolve("whole"));
    }
    Set<String> outcomes = new HashSet<>();
    int after = StoreFile.walLength(folder.resolve("whole"));
    for (int step = 0; step <= 8; step++) {
      Path image = StoreFile.crashImage(folder.resolve("whole"), folder.resolve("cut " + step));
      StoreFile.tearWal(image, before + (after - before) * step / 8);
      for (int opening = 0; opening < 2; opening++) {
        try (Database database = new Database(image, NO_CHECKPOINTS)) {
          outcomes.addAll(
              database.rows(
                  "SELECT (SELECT SUM(v) FROM a), (SELECT SUM(v) FROM b), (SELECT SUM(v) FROM s),"
                      + " (SELECT COUNT(*) FROM t)"));
        }
      }
    }
    assertThat(outcomes).containsExactlyInAnyOrder("1|1|2|1", "3|3|6|2");
  }

  @Test
  void anAddedColumnHasItsDefaultAndLeavesViewsAsTheyAre() throws IOException, SQLException {
    try (Database database = new Database(data(), NO_CHECKPOINTS)) {
      database.run(
          DEVICES,
          "CREATE MATERIALIZED VIEW copy AS SELECT * FROM devices",
          "INSERT INTO devices VALUES ('a', 1), ('b', 2)");
      database.assertRefused("23502", "ALTER TABLE devices ADD COLUMN site STRING NOT NULL");
      database.assertRefused("42710", "ALTER TABLE devices ADD COLUMN HIGHEST STRING");
      ResultSet changes = database.query("SELECT IRSTREAM * FROM devices WHERE id = 'a'");
      database.run(
          "ALTER TABLE devices ADD COLUMN site STRING NOT NULL DEFAULT 'north'",
          "ALTER TABLE devices ADD COLUMN IF NOT EXISTS site STRING",
          "UPDATE devices SET highest = 5, site = 'south' WHERE id = 'a'");

      assertThat(take(changes, 3)).containsExactly("+|a|1", "-|a|1", "+|a|5");
      try (Database again = crashed("image")) {
        for (Database each : List.of(database, again)) {
          assertThat(each.rows("SELECT * FROM devices ORDER BY id"))
              .containsExactly("a|5|south", "b|2|north");
          assertThat(each.rows("SELECT * FROM copy ORDER BY id")).containsExactly("a|5", "b|2");
        }
      }
    }
  }

  @Test
  void onlyDropDiscardsRows() throws SQLException {
    try (Database database = new Database()) {
      database.run(
          DEVICES,
          "INSERT INTO devices VALUES ('a', 1)",
          DEVICES.replace("CREATE", "CREATE OR REPLACE"));
      for (String other :
          List.of(
              "(id STRING PRIMARY KEY)",
              "(id STRING, highest BIGINT)",
              "(id STRING PRIMARY KEY, highest BIGINT NOT NULL)",
              "AS SELECT 1 AS n")) {
        database
            .assertRefused("2BP01", "CREATE OR REPLACE TABLE devices " + other)
            .hasMessageContaining("DROP TABLE devices");
      }
      database.run(
          "CREATE OR REPLACE TABLE devices (id STRING PRIMARY KEY, highest BIGINT DEFAULT 9, n INT"
              + " DEFAULT 3)",
          "INSERT INTO devices (id) VALUES ('b')");
      assertThat(database.rows("SELECT * FROM devices ORDER BY id"))
          .containsExactly("a|1|3", "b|9|3");

      ResultSet changes = database.query("SELECT STREAM id FROM devices WHERE id = 'c'");
      database.run("DROP TABLE devices", DEVICES);
      assertFails("55000", changes::next);
      assertThat(database.rows("SELECT * FROM devices")).isEmpty();
    }
  }

  @Test
  void aTransactionPastTheLimitIsTakenUnlessItsChangesAreNeeded() throws IOException, SQLException {
    String totals = "SELECT COUNT(*) AS c, SUM(n) AS s FROM big";
    try (Database database =
        new Database(data(), Map.of("maxTransactionSize", "16KiB", "maxQueryState", "1MiB"))) {
      database.run(
          "CREATE TABLE big (PRIMARY KEY (n)) AS " + numbers(10_000),
          "CREATE TABLE small (n BIGINT)");
      database.assertRefused(
          "23505", "CREATE TABLE twice (PRIMARY KEY (n)) AS SELECT MOD(n, 9000) AS n FROM big");
      database.assertRefused("42704", "SELECT * FROM twice");
      database.run("UPDATE big SET n = n + 1", "DELETE FROM big WHERE n = 2");
      database.assertRefused("23505", "UPDATE big SET n = LEAST(n, 9000)");
      database.run("BEGIN", "TRUNCATE big");
      database.assertRefused("54000", "INSERT INTO small VALUES (1)");
      database.run("ROLLBACK", "CREATE MATERIALIZED VIEW total AS " + totals);
      database
          .assertRefused("54000", "DELETE FROM big")
          .hasMessageContaining("--max-transaction-size");

      try (Database again = crashed("image")) {
        for (Database each : List.of(database, again)) {
          assertThat(each.rows(totals))
              .containsExactly("9999|50014998")
              .isEqualTo(each.rows("SELECT * FROM total"));
        }
      }
    }
  }

  @Test
  void oneDamagedCheckpointLosesNothingAndTwoHarmOnlyTheirTable() throws IOException, SQLException {
    try (Database database = new Database(data(), NO_CHECKPOINTS)) {
      database.run(
          DEVICES, "CREATE TABLE other AS SELECT 7 AS n", "INSERT INTO devices VALUES ('a', 1)");
    }
    String ofDevices = " FROM checkpoint WHERE owner = (SELECT MIN(owner) FROM checkpoint)";
    StoreFile.run(
        data(),
        "UPDATE checkpoint SET data = x'00' WHERE (owner, generation) = (SELECT owner,"
            + " MAX(generation)"
            + ofDevices
            + ")");
    try (Database database = new Database(data(), NO_CHECKPOINTS)) {
      assertThat(database.rows("SELECT * FROM devices")).containsExactly("a|1");
    }
    StoreFile.run(data(), "DELETE" + ofDevices);
    try (Database database = new Database(data(), NO_CHECKPOINTS)) {
      database.assertRefused("58031", "SELECT * FROM devices").hasMessageContaining("backup");
      database.assertRefused("58031", "INSERT INTO devices VALUES ('b', 2)");
      assertThat(database.rows("SELECT * FROM other")).containsExactly("7");
      database.run("DROP TABLE devices", DEVICES);
    }
  }

  @Test
  void aStandingQueryWritesEachRowOnce() throws IOException, SQLException {
    try (Database database = new Database(data(), NO_CHECKPOINTS)) {
      database.run(
          "CREATE STREAM s (k STRING, v BIGINT) WITH (TYPE='memory')",
          "CREATE TABLE log (k STRING, v BIGINT NOT NULL)",
          "CREATE TABLE recent (k STRING PRIMARY KEY, note STRING DEFAULT 'new', total BIGINT)",
          "CREATE QUERY appends AS INSERT INTO log SELECT STREAM * FROM s",
          "CREATE QUERY upserts AS INSERT INTO recent (k, total) SELECT STREAM k, SUM(v) FROM"
              + " s#length(3) GROUP BY k",
          "INSERT INTO s VALUES ('a', 1), ('b', 2), ('b', NULL)");
      database
          .assertRefused(
              "42P17", "CREATE QUERY q AS INSERT INTO recent (total) SELECT STREAM v FROM s")
          .hasMessageContaining("PRIMARY KEY");
      database
          .assertRefused("42P17", "CREATE QUERY q AS INSERT INTO log SELECT STREAM * FROM log")
          .hasMessageContaining("loop");
      database.awaitRows("SELECT * FROM recent ORDER BY k", "a|new|1", "b|new|2");
      database.awaitRows("SELECT * FROM log ORDER BY v", "a|1", "b|2");
      database.awaitRows("SELECT query_id FROM sys.errors", "appends");
      database.run(
          "UPDATE recent SET note = 'seen'",
          "DELETE FROM log WHERE v = 1",
          "ALTER TABLE log ADD COLUMN n INT DEFAULT 4");

      try (Database again = crashed("image")) {
        for (Database each : List.of(database, again)) {
          each.run("INSERT INTO s VALUES ('b', 5)");
          each.awaitRows("SELECT * FROM recent", "b|seen|7");
          each.awaitRows("SELECT * FROM log ORDER BY v", "b|2|4", "b|5|4");
        }
        again.run(
            "CREATE OR REPLACE QUERY upserts AS INSERT INTO recent (k, total) SELECT STREAM k,"
                + " MAX(v) FROM s#length(4) GROUP BY k");
        again.awaitRows("SELECT k, total FROM recent ORDER BY k", "a|1", "b|5");
      }
    }
  }

  @Test
  void anOpenTransactionHoldsUpOnlyWritersOfTables() throws SQLException {
    Map<String, ?> settings = Map.of("lockTimeout", "100ms");
    try (Database writer = new Database(data(), settings);
        Database other = new Database(data(), settings)) {
      writer.run(
          DEVICES,
          "CREATE STREAM s (k STRING, v BIGINT) WITH (TYPE='memory')",
          "CREATE QUERY q AS INSERT INTO devices SELECT STREAM * FROM s",
          "BEGIN",
          "INSERT INTO devices VALUES ('a', 1)",
          "INSERT INTO s VALUES ('c', 3)");
      ResultSet events = other.query("SELECT STREAM * FROM s");
      other.run("INSERT INTO s VALUES ('b', 2)");
      other.assertRefused("55P03", "DELETE FROM devices").hasMessageContaining("--lock-timeout");
      other.assertRefused("55P03", "DROP TABLE devices CASCADE");
      assertThat(take(events, 1)).containsExactly("b|2");
      assertThat(other.rows("SELECT * FROM devices")).isEmpty();

      writer.run("COMMIT");
      assertThat(take(events, 1)).containsExactly("c|3");
      other.awaitRows("SELECT * FROM devices ORDER BY id", "a|1", "b|2", "c|3");
    }
  }

  @Test
  void noSelectSeesHalfACommit() throws Exception {
    try (Database writer = new Database(data(), Map.of());
        Database reader = new Database(data(), Map.of())) {
      writer.run(
          "CREATE TABLE a (v BIGINT)",
          "CREATE TABLE b (v BIGINT)",
          "CREATE STREAM s (v BIGINT) WITH (TYPE='memory', RETAIN='1d')",
          "CREATE MATERIALIZED VIEW total AS SELECT SUM(v) AS v FROM (SELECT v FROM a UNION ALL"
              + " SELECT -v FROM b)");
      FutureTask<Boolean> writing =
          new FutureTask<>(
              () -> {
                for (int commit = 0; commit < 150; commit++) {
                  writer.run(
                      "BEGIN",
                      "INSERT INTO a VALUES (1)",
                      "INSERT INTO s VALUES (1)",
                      "INSERT INTO b VALUES (1)",
                      "COMMIT");
                }
                return true;
              });
      new Thread(writing).start();
      do {
        assertThat(
                reader.rows(
                    "SELECT (SELECT COUNT(*) FROM a) - (SELECT COUNT(*) FROM s), (SELECT COUNT(*)"
                        + " FROM a) - (SELECT COUNT(*) FROM b)"))
            .containsExactly("0|0");
        assertThat(reader.rows("SELECT v FROM total WHERE v <> 0")).isEmpty();
      } while (!writing.isDone());
      assertThat(writing.get()).isTrue();
    }
  }
}
