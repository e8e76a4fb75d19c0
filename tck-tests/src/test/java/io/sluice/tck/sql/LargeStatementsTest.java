package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.Results;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/** Statements that are too large for one compiled loop, in each place where a query can stand. */
@ResourceLock(Fuzzing.PROCESSOR)
class LargeStatementsTest {
  private static final String STREAM =
      "CREATE STREAM t (n BIGINT, s STRING) WITH (TYPE='memory', RETAIN='1d')";
  private static final String LABEL =
      "CASE n %s END".formatted(list(300, " ", i -> "WHEN %d THEN 'v%d'".formatted(i, i % 2)));

  @Test
  void aViewAndAStandingQueryGoOnAfterARestart(@TempDir Path directory) throws SQLException {
    try (Database database = new Database(directory, Map.of())) {
      database.run(
          STREAM,
          "CREATE STREAM out (label STRING) WITH (TYPE='memory', RETAIN='1d')",
          "CREATE MATERIALIZED VIEW m AS SELECT %s AS label, COUNT(*) AS total FROM t GROUP BY %1$s"
              .formatted(LABEL),
          "CREATE QUERY q AS INSERT INTO out SELECT STREAM %s FROM t".formatted(LABEL),
          "INSERT INTO t VALUES (1, ''), (2, ''), (300, '')");
      database.awaitRows("SELECT COUNT(*) FROM out", "3");
    }
    try (Database database = new Database(directory, Map.of())) {
      database.run("INSERT INTO t VALUES (299, '')");

      database.awaitRows("SELECT * FROM m ORDER BY label", "v0|1", "v1|2", "null|1");
      database.awaitRows("SELECT * FROM out", "v1", "v0", "null", "v1");
    }
  }

  @Test
  void aLargeExpressionOfAViewReadsTheClock() throws SQLException {
    try (Database database = new Database()) {
      database.run(
          STREAM,
          "CREATE MATERIALIZED VIEW m AS SELECT %s AS label, NOW() AS stamp FROM t"
              .formatted(LABEL),
          "INSERT INTO t VALUES (1, '')");

      database.awaitRows("SELECT label FROM m WHERE stamp > TIMESTAMP '2020-01-01 00:00:00'", "v1");
    }
  }

  @Test
  void aWindowIsGroupedByALongCase() throws SQLException {
    try (Database database = new Database()) {
      database.run("CREATE STREAM e (n BIGINT, ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts')");
      ResultSet counts =
          database.query(
              "SELECT STREAM %s, COUNT(*) FROM e GROUP BY %1$s, TUMBLE(ts, INTERVAL '1' SECOND)"
                  .formatted(LABEL));
      database.run(
          "INSERT INTO e VALUES (1, 0), (3, 1), (2, 2), (1, 1000)", "ADVANCE STREAM e TO END");

      assertThat(Results.rest(counts)).containsExactlyInAnyOrder("v1|2", "v0|1", "v1|1");
    }
  }

  @Test
  void pairsOfParametersAreBoundAnewForEachRun() throws SQLException {
    try (Database database = new Database()) {
      database.run(STREAM, "INSERT INTO t VALUES (5, 's5'), (205, 's205'), (6, 's5'), (7, NULL)");
      PreparedStatement query =
          database
              .connection()
              .prepareStatement(
                  "SELECT n FROM t WHERE (n, s) IN (%s)".formatted(list(200, ", ", i -> "(?, ?)")));
      for (int first : List.of(0, 200)) {
        for (int pair = 0; pair < 200; pair++) {
          query.setLong(2 * pair + 1, first + pair);
          query.setString(2 * pair + 2, "s" + (first + pair));
        }

        assertThat(Results.rows(query.executeQuery())).containsExactly(String.valueOf(first + 5));
      }
    }
  }

  @Test
  void aSchemalessFieldOfAnotherKindIsARowErrorAmongManyKeys() throws SQLException {
    try (Database database = new Database()) {
      database.run(
          "CREATE STREAM t () WITH (TYPE='memory', RETAIN='1d')",
          "INSERT INTO t (n) VALUES (1), ('one'), (2e0), (2.5e0)");
      String sql = "SELECT %s FROM t".formatted(LABEL);

      assertThat(database.rows(sql)).containsExactly("v1", "v0", "null");
      assertThat(database.warningsOf(sql)).singleElement().asString().contains("'one'");
    }
  }

  @Test
  void aRepeatedLabelIsKept() throws SQLException {
    try (Database database = new Database()) {
      database.run(STREAM);
      ResultSet result =
          database.query(
              "SELECT %s FROM t".formatted(list(40, ", ", i -> i % 2 == 0 ? "n" : "n + 1")));

      assertThat(Set.copyOf(Results.columns(result.getMetaData())))
          .containsOnly("n BIGINT", "n + 1 BIGINT");
    }
  }

  @Test
  void aChainOfOperatorsThatIsTooDeepToRunIsRefused() throws SQLException {
    try (Database database = new Database()) {
      database.run(STREAM, "INSERT INTO t VALUES (1, '')");
      IntFunction<String> chain = count -> "SELECT n FROM t" + " EXCEPT SELECT 2".repeat(count);

      assertThat(database.rows(chain.apply(158))).containsExactly("1");
      database.assertRefused("54000", chain.apply(170)).hasMessageContaining("320 operators");
    }
  }

  private static String list(int count, String separator, IntFunction<String> item) {
    return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(separator));
  }
}
