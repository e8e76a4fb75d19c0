package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A statement that is being planned is listed, and stops when it is cancelled. */
class CancelledPlanningTest {
  /** It is a constant, and so is computed during planning, which would take hours. */
  private static final String SLOW = "REGEXP_LIKE(REPEAT('a', 10000000), '(a?){1000}a{1000}b')";

  private static final String PLANNING = "SELECT id FROM sys.queries WHERE state = 'planning'";
  private static final String COUNT = "SELECT COUNT(*) FROM sys.queries WHERE state = 'planning'";

  enum Way {
    CANCEL,
    CANCEL_QUERY,
    TIMEOUT
  }

  static Stream<Arguments> statements() {
    return Stream.of(
        Arguments.of(Way.CANCEL, "SELECT v FROM s WHERE " + SLOW),
        Arguments.of(Way.TIMEOUT, "SELECT STREAM v FROM s WHERE " + SLOW),
        // Calcite needs a deeper stack for this chain, and so another thread.
        Arguments.of(Way.CANCEL_QUERY, "SELECT v" + " + v".repeat(1_500) + " FROM s WHERE " + SLOW),
        Arguments.of(
            Way.CANCEL_QUERY,
            "CREATE MATERIALIZED VIEW m AS SELECT COUNT(*) AS n FROM s WHERE " + SLOW),
        Arguments.of(Way.CANCEL_QUERY, "CREATE TABLE t AS SELECT v FROM s WHERE " + SLOW),
        Arguments.of(Way.CANCEL, "EXPLAIN INSERT INTO s SELECT v FROM s WHERE " + SLOW),
        Arguments.of(Way.CANCEL, "INSERT INTO s VALUES (IF(" + SLOW + ", 1, 0))"));
  }

  @ParameterizedTest(name = "{index} {0}")
  @MethodSource("statements")
  void itStopsAndLeavesNothing(Way way, String sql) throws Exception {
    try (Database database = new Database();
        Statement statement = database.connection().createStatement()) {
      database.run("CREATE STREAM s (v BIGINT) WITH (TYPE='memory', RETAIN='1d')");
      statement.setQueryTimeout(way == Way.TIMEOUT ? 1 : 0);
      FutureTask<Boolean> planning = new FutureTask<>(() -> statement.execute(sql));
      new Thread(planning).start();

      if (way != Way.TIMEOUT) {
        database.awaitRows(COUNT, "1");
      }
      if (way == Way.CANCEL) {
        statement.cancel();
      } else if (way == Way.CANCEL_QUERY) {
        database.run("CANCEL QUERY '%s'".formatted(database.rows(PLANNING).get(0)));
      }

      assertThatThrownBy(planning::get)
          .cause()
          .isInstanceOfSatisfying(
              SQLException.class,
              e -> assertThat(e.getSQLState()).isEqualTo(way == Way.TIMEOUT ? "HYT00" : "57014"));
      database.awaitRows(COUNT, "0");
      database.run("CREATE MATERIALIZED VIEW m AS SELECT COUNT(*) AS n FROM s");
      assertThat(database.rows("SELECT * FROM s")).isEmpty();
    }
  }

  @Test
  void itTakesNoPlaceOfAnOpenQuery() throws Exception {
    try (Database database = new Database(Map.of("maxOpenQueries", 1));
        Statement statement = database.connection().createStatement()) {
      database.run("CREATE STREAM s (v BIGINT) WITH (TYPE='memory')");
      FutureTask<Boolean> planning =
          new FutureTask<>(() -> statement.execute("SELECT v FROM s WHERE " + SLOW));
      new Thread(planning).start();

      database.awaitRows(COUNT, "1");
      statement.cancel();

      assertThatThrownBy(planning::get).hasCauseInstanceOf(SQLException.class);
    }
  }
}
