package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A view or standing query that was stopped for others' sake comes back by itself. */
class EvictionTest {
  private static final int PAD = 100_000;
  private static final String WINDOWS =
      "window_start AS w, COUNT(DISTINCT pad) AS n FROM TABLE(TUMBLE(TABLE padded, DESCRIPTOR(ts),"
          + " INTERVAL '100' SECOND)) GROUP BY window_start, window_end";

  @TempDir Path root;

  private interface Work {
    void run() throws SQLException;
  }

  /** The four wait out the pause before a try side by side. */
  @Test
  void itGoesOnWithAllItsEventsOnceThereIsRoom() throws SQLException {
    Map<String, String> small = Map.of("maxQueryMemory", "8MiB");
    try (Database storedView = new Database(root.resolve("view"), small);
        Database storedQuery = new Database(root.resolve("query"), small);
        Database view = new Database(small);
        Database query = new Database(small)) {
      List<Database> all = List.of(storedView, storedQuery, view, query);
      for (Database database : all) {
        evict(database, database.equals(storedView) || database.equals(view));
      }
      for (Database database : all) {
        database.awaitRows("SELECT n FROM o", "1", "25", "1");
        database.awaitRows(
            "SELECT DISTINCT state FROM sys.queries WHERE id IN ('big', 'q')", "running");
      }
    }
  }

  @Test
  void withNoDataDirectoryItKeepsWhatHistoryCannotGiveAgain() throws SQLException {
    Map<String, String> small = Map.of("maxQueryMemory", "8MiB");
    String total = "COUNT(DISTINCT REPEAT('x', %d) || v) AS n FROM ".formatted(PAD);
    try (Database view = new Database(small);
        Database query = new Database(small)) {
      for (Database database : List.of(view, query)) {
        database.run(
            "CREATE STREAM s (v BIGINT) WITH (TYPE='memory', RETAIN=1)",
            "CREATE STREAM o (n BIGINT) WITH (TYPE='memory', RETAIN='1d')");
      }
      view.run(
          "CREATE MATERIALIZED VIEW big AS SELECT " + total + "s",
          "CREATE MATERIALIZED VIEW above AS SELECT n FROM big WHERE n > 0",
          "CREATE QUERY q AS INSERT INTO o SELECT STREAM n FROM above");
      query.run(
          "CREATE MATERIALIZED VIEW below AS SELECT v FROM s",
          "CREATE QUERY big AS INSERT INTO o SELECT STREAM " + total + "below HAVING COUNT(*) > 0");
      for (Database database : List.of(view, query)) {
        insert(database, 1, 25);
        database.awaitRows("SELECT MAX(n) FROM o", "25");
        whileEvicted(database, () -> insert(database, 26, 28));
      }
      for (Database database : List.of(view, query)) {
        database.awaitRows("SELECT COUNT(*), COUNT(DISTINCT n), MAX(n) FROM o", "28|28|28");
      }
    }
  }

  @Test
  void aReaderThatCannotStartYetKeepsItsBacklog() throws SQLException {
    try (Database database = new Database(Map.of("maxQueryMemory", "8MiB"))) {
      database.run(
          "CREATE STREAM s (v BIGINT) WITH (TYPE='memory', RETAIN=1)",
          "CREATE STREAM side (v BIGINT) WITH (TYPE='memory', RETAIN=1)",
          "CREATE STREAM o (n BIGINT) WITH (TYPE='memory', RETAIN='1d')",
          "CREATE MATERIALIZED VIEW big AS SELECT COUNT(DISTINCT REPEAT('x', %d) || v) AS n FROM s"
              .formatted(PAD),
          "CREATE QUERY q AS INSERT INTO o SELECT STREAM n FROM big UNION ALL SELECT v FROM side");
      insert(database, 1, 25);
      database.awaitRows("SELECT MAX(n) FROM o", "25");
      whileEvicted(
          database,
          () -> {
            database.awaitRows("SELECT state FROM sys.queries WHERE id = 'q'", "failed");
            database.run("INSERT INTO side VALUES (101)");
            assertThatThrownBy(() -> database.run("RESUME QUERY q"))
                .hasMessageContaining("'big' has stopped");
            database.run("INSERT INTO side VALUES (102)", "INSERT INTO side VALUES (103)");
            insert(database, 26, 28);
          });
      database.awaitRows(
          "SELECT n FROM o WHERE n > 25 ORDER BY n", "26", "27", "28", "101", "102", "103");
    }
  }

  private static void insert(Database database, int first, int last) throws SQLException {
    for (int value = first; value <= last; value++) {
      database.run("INSERT INTO s VALUES (" + value + ")");
    }
  }

  /** History has lost the events of its first window by then. */
  private static void evict(Database database, boolean isView) throws SQLException {
    database.run(
        "CREATE STREAM s (v BIGINT, ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts', RETAIN=40)",
        "CREATE STREAM padded AS SELECT STREAM ts, REPEAT('x', %d) || v AS pad FROM s WHERE v > 0"
            .formatted(PAD),
        "CREATE STREAM o (w DATETIME, n BIGINT) WITH (TYPE='memory', RETAIN='1d')");
    if (isView) {
      database.run(
          "CREATE MATERIALIZED VIEW big AS SELECT " + WINDOWS,
          "CREATE QUERY q AS INSERT INTO o SELECT STREAM w, n FROM big");
    } else {
      database.run("CREATE QUERY big AS INSERT INTO o SELECT STREAM " + WINDOWS);
    }
    for (int event = 0; event < 40; event++) {
      database.run("INSERT INTO s VALUES (0, 0)");
    }
    database.run("INSERT INTO s VALUES (1, 500000)");
    for (int event = 1; event <= 25; event++) {
      database.run("INSERT INTO s VALUES (%d, 600000)".formatted(event));
    }
    database.awaitRows("SELECT n FROM o", "1");
    whileEvicted(database, () -> database.run("INSERT INTO s VALUES (1, 700000), (1, 800000)"));
  }

  private static void whileEvicted(Database database, Work work) throws SQLException {
    database.run("CREATE STREAM t (v BIGINT) WITH (TYPE='memory')", "INSERT INTO t VALUES (0)");
    int others = 0;
    while (database
        .rows("SELECT id FROM sys.queries WHERE id = 'big' AND problem LIKE '%max-query-memory%'")
        .isEmpty()) {
      database.run(
          "CREATE MATERIALIZED VIEW other%d AS SELECT COUNT(DISTINCT REPEAT('x', %d) || v) AS n FROM t"
              .formatted(others, 5 * PAD));
      database.awaitRows("SELECT n FROM other" + others++, "1");
    }
    work.run();
    while (others > 0) {
      database.run("DROP MATERIALIZED VIEW other" + --others);
    }
  }
}
