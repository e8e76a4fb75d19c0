package io.sluice.tck.sql;

import static io.sluice.tck.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.tck.Results;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What is stored goes on under another plan, or is refused. An edit of the stored text stands for a
 * release that plans or parses it in another way.
 */
class ChangedDefinitionsTest {
  private static final String STREAM =
      "CREATE STREAM s (k STRING, v BIGINT) WITH (TYPE='memory', RETAIN=1)";

  @TempDir Path directory;

  @Test
  void otherStatelessPartsAndOtherLabelsGoOnWithTheState() throws SQLException {
    String before = "SELECT k, SUM(v) AS total FROM s WHERE v > 0 GROUP BY k";
    String after =
        "SELECT name AS device, amount + 0 AS sum_of_v FROM (SELECT name, SUM(n) AS amount FROM"
            + " (SELECT v AS n, k AS name FROM s) WHERE 0 < n AND name IS NOT NULL GROUP BY name)"
            + " WHERE amount >= 0";
    storeTrimmed(
        "CREATE MATERIALIZED VIEW totals AS " + before, "('a', 1)", "('a', 2)", "('b', 4)");
    edit(before, after);
    try (Database database = open()) {
      assertThat(database.rows("EXPLAIN SELECT IRSTREAM " + after.substring(7)))
          .isNotEqualTo(database.rows("EXPLAIN SELECT IRSTREAM " + before.substring(7)));
      database.run("INSERT INTO s VALUES ('a', 8), ('b', -1)");
      assertThat(database.rows("SELECT device, sum_of_v FROM totals"))
          .containsExactlyInAnyOrder("a|11", "b|4");
    }
  }

  @Test
  void partialMatchesOfAnotherPatternAreRefusedAndKept() throws SQLException {
    storeTrimmed(
        "CREATE MATERIALIZED VIEW m AS SELECT * FROM s MATCH_RECOGNIZE (MEASURES FIRST(a.v) AS"
            + " began PATTERN (a b) DEFINE a AS k = 'a', b AS k = 'b')",
        "('c', 1)",
        "('c', 2)",
        "('a', 3)");
    edit("(a b)", "(a{3} b{5})");
    try (Database database = open()) {
      database
          .assertRefused("58031", "SELECT * FROM m")
          .hasMessageContainingAll("another plan", "pattern");
      database.run("INSERT INTO s VALUES ('b', 4)", "INSERT INTO s VALUES ('c', 5)");
    }
    edit("(a{3} b{5})", "(a b)");
    try (Database database = open()) {
      database.awaitRows("SELECT * FROM m", "3");
    }
  }

  @Test
  void columnsAreFoundInAnyOrderAndOneThatIsNotStoredIsAnError() throws SQLException {
    try (Database database = open()) {
      database.run(
          STREAM.replace("=1", "=9"),
          "INSERT INTO s VALUES ('a', 1)",
          "ALTER STREAM s ADD COLUMN note STRING");
    }
    edit("k STRING, v BIGINT", "v BIGINT, k STRING");
    try (Database database = open()) {
      database.run("INSERT INTO s VALUES (2, 'b', 'new')");
      assertThat(database.rows("SELECT * FROM s")).containsExactly("1|a|null", "2|b|new");
    }
    edit("v BIGINT", "v FLOAT");
    assertUnreadable("v");
    edit("v FLOAT", "w BIGINT");
    assertUnreadable("w");
  }

  @Test
  void aDefinitionThatDoesNotParseHarmsOnlyItselfAndKeepsItsData() throws SQLException {
    String view = "MATERIALIZED VIEW totals AS SELECT SUM(v) AS total FROM s";
    storeTrimmed("CREATE " + view, "('a', 1)", "('a', 2)", "('b', 4)");
    try (Database database = open()) {
      database.run(
          "CREATE CONNECTION c WITH (SERVER='tcp://127.0.0.1:1', USERNAME='u', PASSWORD='hunter2')",
          "CREATE STREAM target (v BIGINT) WITH (TYPE='memory')",
          "CREATE QUERY q AS INSERT INTO target SELECT STREAM v FROM s");
    }
    StoreFile.run(
        directory,
        "UPDATE catalog SET sql = replace(replace(sql, 'FROM', 'FROM FROM'), 'PASSWORD=', 'PASSWORD"
            + " ') WHERE kind <> 'STREAM'");
    try (Database database = open()) {
      database.run("INSERT INTO s VALUES ('a', 8)", "INSERT INTO s VALUES ('a', 16)");
      assertThat(database.rows("SELECT id, state, problem FROM sys.queries WHERE kind <> 'finite'"))
          .hasSize(2)
          .allMatch(row -> row.contains("failed") && row.contains("cannot be parsed"));
      assertThat(database.rows("SHOW CONNECTIONS"))
          .singleElement()
          .asString()
          .doesNotContain("hunter2");
      assertThatThrownBy(
              () -> database.run("CREATE STREAM m () WITH (DATASOURCE='m', CONF_KEY='c')"))
          .hasMessageContaining("cannot be parsed")
          .hasMessageNotContaining("hunter2");
      assertThatThrownBy(() -> database.run("RESUME QUERY q"))
          .hasMessageContaining("cannot be parsed");
      database.run("DROP QUERY q", "DROP CONNECTION c");
    }
    try (Database database = open()) {
      database.run("CREATE OR REPLACE " + view);
      assertThat(database.rows("SELECT total FROM totals")).containsExactly("31");
    }
  }

  @Test
  void aRepairByAnotherTextIsBuiltFromHistoryIfThatIsWhole() throws SQLException {
    try (Database database = open()) {
      database.run(
          STREAM.replace("=1", "=9"),
          "CREATE MATERIALIZED VIEW m AS SELECT SUM(ABS(v)) AS n FROM s",
          "INSERT INTO s VALUES ('a', 1), ('a', 2)");
    }
    edit("ABS", "GONE");
    try (Database database = open()) {
      database.run(
          "CREATE OR REPLACE MATERIALIZED VIEW m AS SELECT SUM(ABS(v)) AS n FROM s WHERE v > 1");
      assertThat(database.rows("SELECT n FROM m")).containsExactly("2");
    }
  }

  @Test
  void aRepairThatCouldNotReadTheStateIsRefused() throws SQLException {
    String view = "CREATE OR REPLACE MATERIALIZED VIEW m AS SELECT %s(v) AS n FROM s";
    storeTrimmed(view.formatted("SUM"), "('a', 1)", "('a', 2)", "('b', 4)");
    edit("SUM", "GONE");
    try (Database database = open()) {
      database
          .assertRefused("2BP01", view.formatted("MAX"))
          .hasMessageContainingAll("its state", "DROP MATERIALIZED VIEW m");
      database.run(view.formatted("SUM"));
      assertThat(database.rows("SELECT n FROM m")).containsExactly("7");
    }
  }

  private void assertUnreadable(String column) throws SQLException {
    try (Database database = open()) {
      assertThat(database.rows("SELECT k FROM s")).containsExactly("a", "b");
      Results.assertFails("58031", () -> database.rows("SELECT " + column + " FROM s"))
          .hasMessageContainingAll("column " + column, "stored with the column v BIGINT");
    }
  }

  /** Leaves a journal that is too short to rebuild the view from. */
  private void storeTrimmed(String view, String... rows) throws SQLException {
    try (Database database = open()) {
      database.run(STREAM, view);
      for (String row : rows) {
        database.run("INSERT INTO s VALUES " + row);
      }
      await()
          .atMost(Duration.ofMinutes(2))
          .pollInterval(Duration.ofMillis(300))
          .until(() -> StoreFile.count(directory, entry -> !entry.isProvisional()) == 1);
    }
  }

  private void edit(String before, String after) throws SQLException {
    StoreFile.run(
        directory, "UPDATE catalog SET sql = replace(sql, '%s', '%s')".formatted(before, after));
  }

  private Database open() throws SQLException {
    return new Database(directory, Map.of("checkpointInterval", "20ms"));
  }
}
