package io.sluice.tck.sql;

import static io.sluice.tck.Patience.await;
import static io.sluice.tck.Results.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.jdbc.Appender;
import io.sluice.tck.Results;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How a plain SELECT runs: what it reads, holds and reports, and how it is stopped. */
@ResourceLock(Fuzzing.PROCESSOR)
class PlainSelectTest {
  private static final int ROWS = 30_000;
  private static final String CROSS_JOIN =
      "SELECT COUNT(*) FROM s a, s b, s c WHERE a.v + b.v + c.v < 0";
  private static final String RECURSION =
      "WITH RECURSIVE r(n) AS (VALUES (1) UNION ALL SELECT n FROM r) SELECT COUNT(*) FROM r";

  private static Database filled(Map<String, ?> settings) throws SQLException {
    Database database = new Database(settings);
    database.run("CREATE STREAM s (v BIGINT) WITH (TYPE='memory', RETAIN=" + ROWS + ")");
    try (Appender appender = database.appender("s")) {
      for (long v = 0; v < ROWS; v++) {
        appender.append(v).endRow();
      }
    }
    return database;
  }

  @ParameterizedTest
  @ValueSource(strings = {CROSS_JOIN, RECURSION})
  void anEndlessQueryCanBeStoppedAndHoldsUpNoOther(String sql) throws SQLException {
    try (Database database = filled(Map.of())) {
      List<ResultSet> endless = new ArrayList<>();
      for (int query = 0;
          query <= Math.max(2, Runtime.getRuntime().availableProcessors());
          query++) {
        endless.add(database.query(sql));
      }
      assertThat(database.rows("SELECT MAX(v) FROM s")).containsExactly("" + (ROWS - 1));

      for (ResultSet other : endless.subList(1, endless.size())) {
        other.close();
      }
      String id = database.rows("SHOW QUERIES").get(0).split("\\|")[0];
      database.run("CANCEL QUERY '" + id + "'");

      assertFails("57014", endless.get(0)::next);
      assertThat(database.rows("SHOW QUERIES")).isEmpty();
      await().until(() -> !isAnyThreadIn(sql.equals(RECURSION) ? "Recursion" : "JoinProbe"));
    }
  }

  @Test
  void aTimeoutStopsIt() throws SQLException {
    try (Database database = new Database();
        Statement statement = database.connection().createStatement()) {
      statement.setQueryTimeout(1);

      assertThatThrownBy(() -> statement.executeQuery(RECURSION).next())
          .isInstanceOf(SQLTimeoutException.class);
      await().until(() -> database.rows("SHOW QUERIES").isEmpty());
    }
  }

  @Test
  void itWaitsForItsReaderAndSeesNoLaterInsert() throws SQLException {
    try (Database database = filled(Map.of("maxUnreadResults", "16KiB"))) {
      List<ResultSet> unread = new ArrayList<>();
      for (int query = 0; query < 2 * Runtime.getRuntime().availableProcessors(); query++) {
        unread.add(database.query("SELECT v FROM s"));
      }
      database.run("INSERT INTO s VALUES (-1)");

      assertThat(database.rows("SELECT MIN(v) FROM s")).containsExactly("-1");
      assertThat(Results.rest(unread.get(0))).hasSize(ROWS).startsWith("0").doesNotContain("-1");
    }
  }

  @Test
  void onlyWhatItHoldsCountsAsState() throws SQLException {
    try (Database database = filled(Map.of("maxQueryState", "400KiB"))) {
      assertThat(database.rows("SELECT MOD(v, 2), COUNT(*) FROM s GROUP BY 1 ORDER BY 1"))
          .containsExactly("0|15000", "1|15000");
      assertThat(database.rows("SELECT v FROM s ORDER BY v DESC LIMIT 1 OFFSET 1"))
          .containsExactly("29998");
      assertThat(database.rows("SELECT v FROM s ORDER BY MOD(v, 9000), v DESC LIMIT 5"))
          .containsExactly("27000", "18000", "9000", "0", "27001");
      assertThat(database.rows("SELECT COUNT(*) FROM (VALUES (7)) t(w) JOIN s ON v = w"))
          .containsExactly("1");

      for (String sql :
          List.of(
              "SELECT 1 IN (SELECT v FROM s)",
              "SELECT CARDINALITY(COLLECT(v)) FROM s",
              "SELECT (SELECT COUNT(*) FROM s WHERE v = w) FROM (VALUES (1), (2)) t(w)")) {
        assertFails("54000", () -> database.rows(sql)).hasMessageContaining("--max-query-state");
      }
    }
  }

  @Test
  void resultsDoNotDependOnWhereBatchesEnd() throws SQLException {
    try (Database database = filled(Map.of())) {
      assertThat(
              database.rows(
                  """
                  SELECT COUNT(*), COUNT(a.v), COUNT(b.v), SUM(a.v - b.v)
                  FROM s a FULL JOIN s b ON a.v / 3 = b.v / 3 AND a.v > b.v\
                  """))
          .containsExactly("50000|40000|40000|40000");
      assertThat(
              database.rows(
                  """
                  SELECT COUNT(*) FROM (SELECT v, LEAD(v) OVER (ORDER BY v DESC) AS below FROM s) o
                  WHERE v < 5000 AND below = (SELECT MAX(v) - 1 FROM s i WHERE i.v = o.v)\
                  """))
          .containsExactly("4999");
    }
  }

  @Test
  void aLimitStopsTheReading() throws SQLException {
    try (Database database = filled(Map.of())) {
      ResultSet limited = database.query("SELECT 1 / (v - " + (ROWS - 1) + ") FROM s LIMIT 2");
      assertThat(Results.rest(limited)).hasSize(2);
      assertThat(Results.warnings(limited)).isEmpty();

      Statement statement = database.connection().createStatement();
      statement.setMaxRows(3);
      assertThat(Results.rest(statement.executeQuery("SELECT * FROM s a, s b, s c"))).hasSize(3);

      for (String probe :
          List.of("LIMIT 0", "WHERE 1 = 0", "a JOIN s b ON a.v = b.v WHERE FALSE")) {
        assertThat(database.rows("EXPLAIN SELECT * FROM s " + probe))
            .noneMatch(line -> line.contains("Scan"));
      }
    }
  }

  @Test
  void aRowErrorIsAWarningAndASecondRowOfAScalarAnError() throws SQLException {
    try (Database database = new Database()) {
      ResultSet result = database.query("SELECT 6 / n FROM (VALUES (2), (0), (3)) t(n) ORDER BY 1");

      assertThat(Results.rest(result)).containsExactly("2", "3");
      assertThat(Results.warnings(result)).singleElement().asString().contains("division by zero");
      assertFails("21000", () -> database.rows("SELECT (VALUES (1), (2))"))
          .hasMessageContaining("more than one row");
    }
  }

  @Test
  void aPreparedQueryIsDescribedAsItRuns() throws SQLException {
    try (Database database = filled(Map.of());
        PreparedStatement statement =
            database
                .connection()
                .prepareStatement(
                    """
                    SELECT v, (SELECT AVG(i.v) FROM s i WHERE i.v < o.v AND i.v > ?), CUME_DIST() OVER (ORDER BY v)
                    FROM s o WHERE v IN (SELECT v FROM s WHERE v BETWEEN 4 AND ?) ORDER BY v DESC LIMIT ?\
                    """)) {
      List<String> described = columns(statement.getMetaData());
      statement.setInt(1, 1);
      statement.setLong(2, 5);
      statement.setInt(3, 1);
      ResultSet result = statement.executeQuery();

      assertThat(columns(result.getMetaData()))
          .isEqualTo(described)
          .endsWith("CUME_DIST() OVER (ORDER BY v) FLOAT");
      assertThat(Results.rest(result)).containsExactly("5|3.0|1.0");
      assertThat(
              database.rows(
                  "SELECT COUNT(DISTINCT NOW()) FROM s a, s b WHERE b.v < 5 AND a.v <> b.v"))
          .containsExactly("1");
    }
  }

  private static List<String> columns(ResultSetMetaData columns) throws SQLException {
    List<String> texts = new ArrayList<>();
    for (int column = 1; column <= columns.getColumnCount(); column++) {
      texts.add(columns.getColumnLabel(column) + " " + columns.getColumnTypeName(column));
    }
    return texts;
  }

  private static boolean isAnyThreadIn(String className) {
    return Thread.getAllStackTraces().values().stream()
        .flatMap(Stream::of)
        .anyMatch(frame -> frame.getClassName().endsWith(".finite." + className));
  }
}
