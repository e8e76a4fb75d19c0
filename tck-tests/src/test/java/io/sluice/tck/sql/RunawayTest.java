package io.sluice.tck.sql;

import static io.sluice.tck.Patience.await;
import static io.sluice.tck.Results.assertFails;
import static io.sluice.tck.Results.take;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.gateway.broker.EmbeddedBroker;
import io.sluice.jdbc.Appender;
import io.sluice.tck.Results;
import io.sluice.tck.outside.Mosquitto;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Work that would take hours leaves others their rows, and ends when it is told to. */
@Execution(ExecutionMode.SAME_THREAD)
class RunawayTest {
  private static final String ENDLESS = "REGEXP_LIKE(REPEAT(s, 10000000), '(a?){1000}a{1000}b')";
  private static final int MORE_THAN_WORKERS = Runtime.getRuntime().availableProcessors() + 2;

  private Database db;

  @BeforeEach
  void start() throws SQLException {
    db = new Database();
    db.run(
        "CREATE STREAM t (s STRING) WITH (TYPE='memory')",
        "CREATE STREAM other (v BIGINT) WITH (TYPE='memory')");
  }

  @AfterEach
  void stop() throws SQLException {
    db.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT STREAM s FROM t WHERE " + ENDLESS,
        "SELECT STREAM s FROM t, UNNEST(SPLIT(REPEAT(s, 100000), s)) AS a(x),"
            + " UNNEST(SPLIT(REPEAT(s, 100000), s)) AS b(y) WHERE x > y"
      })
  void heavyContinuousQueriesLeaveABystanderItsRows(String heavy) throws SQLException {
    List<ResultSet> runaways = new ArrayList<>();
    for (int i = 0; i < MORE_THAN_WORKERS; i++) {
      runaways.add(db.query(heavy));
    }
    db.run("INSERT INTO t VALUES ('a')");

    assertThatABystanderGoesOn();
    for (String id : Results.rows(db.query("SHOW QUERIES"), "id")) {
      db.run("CANCEL QUERY '" + id + "'");
    }
    runaways.forEach(runaway -> assertFails("57014", runaway::next));
    awaitNoQuery();
  }

  @Test
  void heavyPlainSelectsLeaveALightOneItsTurn() throws SQLException {
    db.run("INSERT INTO t VALUES ('a')");
    List<ResultSet> runaways = new ArrayList<>();
    for (int i = 0; i < MORE_THAN_WORKERS; i++) {
      runaways.add(db.query("SELECT s FROM t WHERE " + ENDLESS));
    }

    assertThatABystanderGoesOn();
    for (ResultSet runaway : runaways) {
      runaway.close();
    }
    awaitNoQuery();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "REGEXP_REPLACE(REPEAT(s, 5000000), 'a*b|a', 'x')",
        "REPEAT(s, 9000000) SIMILAR TO '%(a?){1000}a{1000}b'",
        "REPEAT(s, 9000000) LIKE '%' || REPEAT(s, 1000000) || 'b'",
        "STRPOS(REPEAT(s, 9000000), REPEAT(s, 3000000) || 'b')",
        "SPLIT_PART(REPEAT(s, 9000000), REPEAT(s, 3000000) || 'b', 2)",
        "REPLACE(REPEAT(s, 9000000), REPEAT(s, 3000000) || 'b', '')",
        "TRANSLATE(REPEAT(s, 9000000), REPEAT('b', 5000000), 'c')",
        "(SELECT MAX(MD5(REPEAT(s, 9000000) || x)) FROM UNNEST(SPLIT(REPEAT(s, 100000), s)) AS"
            + " a(x))"
      })
  void aQueryIsListedUntilItsExpressionHasStopped(String expression) throws Exception {
    db.run("INSERT INTO t VALUES ('a')");
    ResultSet runaway = db.query("SELECT " + expression + " FROM t");
    await().pollDelay(Duration.ofMillis(50)).until(() -> db.count("rows_in") > 0);

    runaway.close();
    awaitNoQuery();
  }

  @Test
  void aKeptPlanThatWasQuickCanStillBeStopped() throws SQLException {
    String select = "SELECT COUNT(*) FROM t WHERE " + ENDLESS;
    for (int run = 0; run < 50; run++) {
      assertThat(db.rows(select)).containsExactly("0");
    }
    db.run("INSERT INTO t VALUES ('a')");

    db.query(select).close();
    awaitNoQuery();
  }

  @Test
  void theStreamOfARunawayGoesOnForItsOtherReaders() throws SQLException {
    ResultSet runaway = db.query("SELECT STREAM s FROM t WHERE s = 'a' AND " + ENDLESS);
    ResultSet bystander = db.query("SELECT STREAM s FROM t WHERE s = 'last'");
    db.run("INSERT INTO t VALUES ('a')");
    try (Appender appender = db.appender("t")) {
      for (int row = 0; row < 50_000; row++) {
        appender.append("x".repeat(200)).endRow();
      }
      appender.append("last").endRow();
    }

    assertThat(take(bystander, 1)).containsExactly("last");
    db.run("DROP STREAM t");
    assertFails("55000", runaway::next);
    awaitNoQuery();
  }

  @Test
  void aViewThatRunsAwayCanBeDropped() throws SQLException {
    db.run(
        "CREATE MATERIALIZED VIEW v AS SELECT s FROM t WHERE " + ENDLESS,
        "INSERT INTO t VALUES ('a')");

    assertThatABystanderGoesOn();
    db.run("DROP MATERIALIZED VIEW v");
    awaitNoQuery();
  }

  @Test
  void aTimeoutEndsTheComputedTimeOfAnInsert() throws SQLException {
    createStreamWithEndlessTime();
    try (Statement statement = db.connection().createStatement()) {
      statement.setQueryTimeout(1);
      assertFails("HYT00", () -> statement.execute("INSERT INTO timed VALUES ('a', 1)"));
    }

    db.run("INSERT INTO timed VALUES ('', 2)");
    assertThat(db.rows("SELECT n FROM timed")).containsExactly("2");
  }

  @Test
  void aDropEndsTheComputedTimeOfAnInsert() throws Exception {
    createStreamWithEndlessTime();
    FutureTask<Boolean> insert =
        new FutureTask<>(
            () -> db.connection().createStatement().execute("INSERT INTO timed VALUES ('a', 1)"));
    new Thread(insert).start();

    assertThatABystanderGoesOn();
    db.run("DROP STREAM timed");
    await().until(insert::isDone);
    assertThatThrownBy(insert::get).hasCauseInstanceOf(SQLException.class);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          REPLACE(REPEAT(s, 1000000), s, REPEAT(s, 1000000));                     computed for one row
          REGEXP_REPLACE(REPEAT(s, 100000), '.*', REPEAT('$0', 100000));          computed for one row
          ARRAY_TO_STRING(SPLIT(REPEAT(s, 10000), s), REPEAT(s, 1000000));        computed for one row
          SPLIT(REPEAT(s, 16000000), s);                                          computed for one row
          JSON_DEPTH('[' || REPEAT('[],', 5000000) || s);                         computed for one row
          REGEXP_LIKE(s, '((a{1000}){1000}){1000}' || s);                         regular expression is too large
          REGEXP_LIKE(s, '(?i)[\\x80-\\x{FFFF}]' || s);                            cannot ignore the case
          JSON_EXISTS(s, 'lax $[?(@ =~ /(a+)+b/)]');                              use REGEXP_LIKE
          JSON_QUERY(REPEAT('[', 40) || LENGTH(s) || REPEAT(']', 40), 'lax $' || REPEAT('[0,0]', 40)); too many steps
          CAST(REPEAT('9', 5000000) || s AS DECIMAL(10, 2));                      too long for a number
          DATE_FORMAT(rowtime, REPEAT('[', 1000000) || s);                        pattern of a time is longer
          """)
  void whatCouldNotBeStoppedOrHeldIsARowError(String expression, String reason)
      throws SQLException {
    db.run("INSERT INTO t VALUES ('a')");

    assertThat(db.warningsOf("SELECT " + expression + " FROM t"))
        .singleElement()
        .asString()
        .contains(reason);
  }

  @Test
  void longTextsAndFarPlacesGiveWhatShortOnesDo() throws SQLException {
    db.run("INSERT INTO t VALUES ('a')");

    assertThat(
            db.rows(
                """
                SELECT UPPER(REPEAT(s || 'ß𐐨', 100000)) = REPEAT('ASS𐐀', 100000),
                  LOWER(REPEAT('ΟΔΟΣ ' || s || ' ', 1000)) = REPEAT('οδος a ', 1000),
                  REPLACE(REPEAT(s || 'b', 1000000), 'ab', 'c') = REPEAT('c', 1000000),
                  STRPOS(REPEAT(s, 20000) || 'b', REPEAT(s, 10000) || 'b'),
                  SPLIT_PART(s || ',b,c', ',', -3), SPLIT_PART(s, ',', -2), TRANSLATE(s || '𐐨b', '𐐨ab', 'x𐐀'),
                  ROUND(CAST(LENGTH(s) AS DECIMAL(4, 2)), 1000000000), TRUNCATE(LENGTH(s), -1000000000)
                FROM t\
                """))
        .containsExactly("true|true|true|10001|a||𐐀x|1.00|0");
  }

  @Test
  void largeResultsComeInPiecesWithNoRowLost() throws SQLException {
    ResultSet lengths =
        db.query(
            "SELECT STREAM LENGTH(LAG(big) OVER (ORDER BY rowtime)) FROM (SELECT rowtime, REPEAT(s,"
                + " 300000) AS big FROM t WHERE s <> '3')");
    db.run(
        "INSERT INTO t VALUES " + "('1'), ('22'), ('3'), ".repeat(20) + "('4444')",
        "ADVANCE STREAM t TO END");

    List<String> expected = new ArrayList<>(List.of("null"));
    for (int pair = 0; pair < 20; pair++) {
      expected.addAll(List.of("300000", "600000"));
    }
    assertThat(Results.rest(lengths)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"SHARED=true", "RETAIN='1h'"})
  void queriesOnASourceWhoseComputedTimeNeverEndsCanBeStopped(String sharing) throws Exception {
    try (EmbeddedBroker broker = EmbeddedBroker.start(0)) {
      db.run(
          "CREATE CONNECTION b WITH (SERVER='" + broker.url() + "')",
          "CREATE STREAM timed (s STRING, n BIGINT, moment AS TIMESTAMP_MILLIS(CASE WHEN "
              + ENDLESS
              + " THEN 0 ELSE n END)) WITH (CONF_KEY='b', DATASOURCE='t', TIMESTAMP='moment', "
              + sharing
              + ")");
      ResultSet first = db.query("SELECT STREAM n FROM timed");
      ResultSet last = db.query("SELECT STREAM COUNT(*) FROM timed GROUP BY TUMBLINGWINDOW(ss, 1)");
      Mosquitto.publish(broker.url(), "t", Collections.nCopies(20, "{\"s\":\"a\",\"n\":1}"));
      await().until(RunawayTest::isATimeBeingComputed);

      try (Statement late = db.connection().createStatement()) {
        late.setQueryTimeout(1);
        assertFails("HYT00", () -> late.executeQuery("SELECT STREAM s FROM timed"));
      }
      for (String id : db.rows("SELECT id FROM sys.queries WHERE \"sql\" LIKE 'SELECT STREAM%'")) {
        db.run("CANCEL QUERY '" + id + "'");
      }
      assertFails("57014", first::next);
      assertFails("57014", last::next);
      awaitNoQuery();
      if (sharing.startsWith("RETAIN")) {
        db.run("DROP STREAM timed");
      }
      await().until(() -> !isATimeBeingComputed());
    }
  }

  private static boolean isATimeBeingComputed() {
    return Thread.getAllStackTraces().values().stream()
        .map(Arrays::toString)
        .anyMatch(stack -> stack.contains("TimeAssigner") && stack.contains("re2j"));
  }

  private void createStreamWithEndlessTime() throws SQLException {
    db.run(
        "CREATE STREAM timed (s STRING, n BIGINT, moment AS TIMESTAMP_MILLIS(CASE WHEN "
            + ENDLESS
            + " THEN 0 ELSE n END)) WITH (TYPE='memory', TIMESTAMP='moment')");
  }

  private void assertThatABystanderGoesOn() throws SQLException {
    try (ResultSet bystander = db.query("SELECT STREAM v FROM other")) {
      for (int v = 1; v <= 5; v++) {
        db.run("INSERT INTO other VALUES (" + v + ")");
        assertThat(take(bystander, 1)).containsExactly(String.valueOf(v));
        assertThat(db.rows("SELECT MAX(v) FROM other")).containsExactly(String.valueOf(v));
      }
    }
  }

  private void awaitNoQuery() {
    await().pollDelay(Duration.ZERO).until(() -> db.rows("SHOW QUERIES").isEmpty());
  }
}
