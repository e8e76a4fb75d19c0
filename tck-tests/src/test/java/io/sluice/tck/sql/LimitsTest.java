package io.sluice.tck.sql;

import static io.sluice.tck.Results.assertFails;
import static io.sluice.tck.Results.rest;
import static io.sluice.tck.Results.take;
import static io.sluice.tck.Results.warnings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.jdbc.Appender;
import io.sluice.tck.sql.ProbeSource.Probe;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each limit names itself, and harms only the statement or message that passes it. */
class LimitsTest {
  private static final int EVENTS = 20_000;

  @TempDir Path config;

  static Stream<Arguments> refusedStatements() {
    return Stream.of(
        Arguments.of(
            "maxSqlSize",
            "1KiB",
            "max-sql-size",
            "SELECT STREAM '" + "x".repeat(1024) + "' FROM s"),
        Arguments.of("maxSqlNesting", "5", "max-sql-nesting", "SELECT STREAM ((((((v)))))) FROM s"),
        Arguments.of(
            "maxSqlNesting", "200", "max-sql-nesting", "SELECT STREAM " + "(".repeat(100_000)),
        Arguments.of(
            "maxSqlNesting",
            "200",
            "2,000 levels of an expression",
            "SELECT STREAM v" + " + v".repeat(20_000) + " FROM s"),
        Arguments.of(
            "maxWindowsPerEvent",
            "10",
            "max-windows-per-event",
            "SELECT STREAM COUNT(*) FROM s GROUP BY HOPPINGWINDOW(ss, 11, 1)"),
        Arguments.of("maxOpenQueries", "1", "max-open-queries", "SELECT STREAM v FROM s"));
  }

  @ParameterizedTest(name = "{index} {0}")
  @MethodSource("refusedStatements")
  void aStatementBeyondALimitIsRefused(String setting, String value, String named, String sql)
      throws SQLException {
    try (Database database = withStream(setting, value)) {
      ResultSet bystander = database.query("SELECT STREAM v FROM s");

      database.assertRefused("54000", sql).hasMessageContaining(named);

      database.run("INSERT INTO s VALUES (1, 0)");
      assertThat(take(bystander, 1)).containsExactly("1");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          v, COUNT(*) FROM s GROUP BY v
          COUNT(DISTINCT v) FROM s GROUP BY TUMBLINGWINDOW(dd, 1)
          COLLECT(v) FROM s GROUP BY SESSIONWINDOW(dd, 9, 1)
          v FROM s GROUP BY COUNTWINDOW(1000000)
          MAX(v) OVER (PARTITION BY v ORDER BY ts) FROM s
          """)
  void aQueryWithTooMuchStateFailsAlone(String query) throws SQLException {
    try (Database database = withStream("maxQueryState", "64KiB")) {
      ResultSet bystander =
          database.query("SELECT STREAM COUNT(*) FROM s GROUP BY HOPPINGWINDOW(dd, 2, 1)");

      ResultSet greedy = database.query("SELECT STREAM " + query);

      feed(database);

      assertFails("54000", () -> rest(greedy)).hasMessageContaining("max-query-state");
      database.run("ADVANCE STREAM s TO END");
      assertThat(rest(bystander)).containsExactly("" + EVENTS, "" + EVENTS);
    }
  }

  @Test
  void aLongEventFailsOnlyTheQueryWithTooManyWindows() throws SQLException {
    try (Database database = new Database(Map.of("maxWindowsPerEvent", 10))) {
      database.run(
          """
          CREATE STREAM s (began DATETIME, ended DATETIME)
          WITH (TYPE='memory', TIMESTAMP='began', END_TIMESTAMP='ended', EVENT_MODEL='interval')\
          """);
      ResultSet fine =
          database.query("SELECT STREAM COUNT(*) FROM s GROUP BY TUMBLINGWINDOW(ss, 1)");
      ResultSet coarse =
          database.query("SELECT STREAM COUNT(*) FROM s GROUP BY TUMBLINGWINDOW(ss, 2)");

      database.run("INSERT INTO s VALUES (0, 20000)", "ADVANCE STREAM s TO END");

      assertFails("54000", () -> rest(fine)).hasMessageContaining("max-windows-per-event");
      assertThat(rest(coarse)).hasSize(10).containsOnly("1");
    }
  }

  @ParameterizedTest
  @CsvSource({"maxMessageSize, 1KiB, max-message-size", "maxJsonNesting, 20, max-json-nesting"})
  void aMessageBeyondALimitIsRejected(String setting, String value, String named) throws Exception {
    try (Probe probe = Probe.start(config, "SHARED=FALSE", Map.of(setting, value))) {
      ResultSet result = probe.database().query("SELECT STREAM v FROM s");

      probe.send(
          "{\"v\":1}", "{\"v\":2,\"deep\":" + "[".repeat(600) + "]".repeat(600) + "}", "{\"v\":3}");

      assertThat(take(result, 2)).containsExactly("1", "3");
      assertThat(warnings(result)).singleElement().asString().contains(named);
    }
  }

  @ParameterizedTest
  @CsvSource({"false, false", "true, false", "false, true", "true, true"})
  void anAppendersTextsCountAsStateUnlessTheirRowIsDiscarded(boolean boxed, boolean discarded)
      throws SQLException {
    try (Database database = withStream("maxQueryState", "256KiB")) {
      database.run(
          "CREATE STREAM t (body STRING, ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts',"
              + " CTI_FREQUENCY=0)");
      ResultSet waiting = database.query("SELECT STREAM body FROM t#firstunique(ts)");
      String body = "x".repeat(500_000);
      try (Appender appender = database.appender("t")) {
        Appender unfinished = boxed ? appender.append((Object) body) : appender.append(body);
        if (discarded) {
          assertThatThrownBy(unfinished::endRow).hasMessageContaining("ts has no value");
          appender.append("short");
        }
        appender.append(0).endRow();
      }
      if (discarded) {
        database.run("ADVANCE STREAM t TO 1");
        assertThat(take(waiting, 1)).containsExactly("short");
      } else {
        assertThatThrownBy(waiting::next).hasMessageContaining("max-query-state");
      }
    }
  }

  private static Database withStream(String setting, String value) throws SQLException {
    Database database = new Database(Map.of(setting, value));
    database.run("CREATE STREAM s (v BIGINT, ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts')");
    return database;
  }

  private static void feed(Database database) throws SQLException {
    try (Appender appender = database.appender("s")) {
      for (long v = 0; v < EVENTS; v++) {
        appender.append(v).append(v).endRow();
      }
    }
  }
}
