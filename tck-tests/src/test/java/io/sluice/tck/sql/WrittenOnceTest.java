package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What subscriptions and standing queries write in one piece, and what they must not skip. */
class WrittenOnceTest {
  @Test
  void aTableAndASubscriptionAreReadAtOneMoment(@TempDir Path root) throws Exception {
    int rows = 200;
    try (Database reader = new Database(root, Map.of());
        Database worker = new Database(root, Map.of())) {
      worker.run(
          "CREATE STREAM s (v BIGINT) WITH (TYPE='memory')",
          "CREATE SUBSCRIPTION q AS SELECT STREAM v FROM s",
          "CREATE TABLE done (v BIGINT)",
          "INSERT INTO s VALUES " + "(0), ".repeat(rows - 1) + "(0)");
      String total = "SELECT (SELECT COUNT(*) FROM q) + (SELECT COUNT(*) FROM done)";
      reader.awaitRows(total, "" + rows);
      FutureTask<Boolean> work =
          new FutureTask<>(
              () -> {
                for (int row = 1; row <= rows; row++) {
                  worker.run(
                      "BEGIN", "INSERT INTO done VALUES (0)", "ACKNOWLEDGE q TO " + row, "COMMIT");
                }
                return true;
              });
      new Thread(work).start();
      Set<String> seen = new HashSet<>();
      while (!work.isDone()) {
        seen.addAll(reader.rows(total));
      }
      assertThat(work.get()).isTrue();
      assertThat(seen).isSubsetOf("" + rows);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE SUBSCRIPTION o AS ",
        "CREATE STREAM o (x BIGINT) WITH (TYPE='memory', RETAIN='1d'); CREATE QUERY w AS INSERT"
            + " INTO o ",
        "CREATE STREAM o () WITH (TYPE='memory', RETAIN='1d'); CREATE QUERY w AS INSERT INTO o "
      })
  void rowsThatAreTooManyForOneWriteWaitForAHigherLimit(String target, @TempDir Path root)
      throws Exception {
    try (Database database = new Database(root, Map.of("maxQueryState", "512KiB"))) {
      database.run("CREATE STREAM s (n INTEGER) WITH (TYPE='memory')");
      database.run(
          (target
                  + "SELECT STREAM CAST(i AS BIGINT) AS x FROM s, UNNEST(SPLIT(REPEAT(',', n - 1),"
                  + " ',')) WITH ORDINALITY AS u(e, i)")
              .split(";", -1));
      database.run("INSERT INTO s VALUES (12000)");
      database.awaitRows(
          "SELECT state FROM sys.queries WHERE problem LIKE '%--max-query-state%'", "failed");
      assertThat(database.rows("SELECT COUNT(*) FROM o")).containsExactly("0");
    }
    try (Database database = new Database(root, Map.of())) {
      database.awaitRows("SELECT COUNT(*), SUM(CAST(x AS BIGINT)) FROM o", "12000|72006000");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE OR REPLACE SUBSCRIPTION o AS ",
        "CREATE STREAM IF NOT EXISTS o (v BIGINT) WITH (TYPE='memory', RETAIN='1d'); CREATE OR"
            + " REPLACE QUERY w AS INSERT INTO o ",
        "CREATE TABLE IF NOT EXISTS o (v BIGINT); CREATE OR REPLACE QUERY w AS INSERT INTO o "
      })
  void theReplayOfAnotherInputIsNotTakenAsWritten(String target) throws Exception {
    try (Database database = new Database()) {
      database.run(
          "CREATE STREAM a (v BIGINT) WITH (TYPE='memory')",
          "CREATE STREAM b (v BIGINT) WITH (TYPE='memory', RETAIN='1d')",
          "INSERT INTO b VALUES (2)");
      database.run((target + "SELECT STREAM v FROM a").split(";", -1));
      database.run("INSERT INTO a VALUES (1)");
      database.awaitRows("SELECT v FROM o", "1");
      database.run((target + "SELECT STREAM v FROM b /*+ REPLAY('1h') */").split(";", -1));
      database.run("INSERT INTO b VALUES (3)");
      database.awaitRows("SELECT MAX(v) FROM o", "3");
      assertThat(database.rows("SELECT v FROM o ORDER BY v")).containsExactly("1", "2", "3");
    }
  }

  @Test
  void theWallClockGivesASubscriptionNoRows() throws Exception {
    try (Database database = new Database()) {
      database.run("CREATE STREAM s (v BIGINT) WITH (TYPE='memory')");
      database
          .assertRefused(
              "42P17", "CREATE SUBSCRIPTION q AS SELECT /*+ EMIT_EVERY('1s') */ STREAM v FROM s")
          .hasMessageContaining("EMIT_EVERY");
    }
  }
}
