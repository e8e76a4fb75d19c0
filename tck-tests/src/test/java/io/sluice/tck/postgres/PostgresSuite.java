package io.sluice.tck.postgres;

import static io.sluice.tck.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Lookup joins against a real PostgreSQL. Its name keeps it out of {@code mvn verify}. */
@Execution(ExecutionMode.SAME_THREAD)
class PostgresSuite {
  private static final String NAMES =
      "SELECT STREAM e.id, m.name FROM events e JOIN machines m ON m.id = e.id";
  private static Postgres postgres;

  private Connection sluice;

  @BeforeAll
  static void startDatabase() throws Exception {
    postgres = new Postgres();
    postgres.execute(
        """
        CREATE TABLE machines (id int, name text);
        INSERT INTO machines VALUES (1, 'press'), (2, 'saw'), (3, 'drill'), (3, 'oven');
        CREATE TYPE mood AS ENUM ('calm', 'busy');
        CREATE TABLE "user" (id uuid, "Mood" mood, code char(5), seen timestamptz, built timestamp,
          price numeric(6, 2), tags text[], extra jsonb, live boolean);
        INSERT INTO "user" VALUES ('00000000-0000-0000-0000-000000000001', 'busy', 'ab',
          '2024-03-02 14:00+02', '2024-03-02 14:00', 9.5, '{a,NULL}', '{"a":1}', true);
        """);
  }

  @AfterAll
  static void stopDatabase() throws IOException {
    postgres.close();
  }

  @BeforeEach
  void define() throws SQLException {
    sluice = DriverManager.getConnection("jdbc:sluice:mem:" + UUID.randomUUID());
    createConnection("db", Postgres.PASSWORD);
    run("CREATE STREAM events (id BIGINT, word STRING) WITH (TYPE='memory')");
    run(
        "CREATE TABLE machines (id BIGINT, name STRING) WITH (TYPE='jdbc', CONF_KEY='db',"
            + " DATASOURCE='public.Machines', CACHE_TTL='0s')");
  }

  @AfterEach
  void disconnect() throws SQLException {
    sluice.close();
  }

  @Test
  void innerAndLeftJoinsGiveTheTablesRows() throws SQLException {
    ResultSet inner = open(NAMES);
    ResultSet left =
        open(
            "SELECT STREAM e.id, m.name FROM events e LEFT JOIN machines FOR SYSTEM_TIME AS OF"
                + " e.rowtime AS m ON m.id = e.id");
    run("INSERT INTO events (id) VALUES (2), (9), (NULL), (3), (5000000000)");
    run("ADVANCE STREAM events TO END");
    assertThat(rest(inner)).containsExactly("2|saw", "3|drill", "3|oven");
    assertThat(rest(left))
        .containsExactly("2|saw", "9|null", "null|null", "3|drill", "3|oven", "5000000000|null");
  }

  @Test
  void postgresTypesAreReadAndAKeyItCannotTakeCostsOnlyItsEvent() throws SQLException {
    run(
        """
        CREATE TABLE people (id STRING, mood STRING, code STRING, seen DATETIME, built DATETIME,
          price DECIMAL(6, 2), tags ARRAY(STRING), extra STRING, live BOOLEAN)
        WITH (TYPE='jdbc', CONF_KEY='db', DATASOURCE='user')
        """);
    String id = new UUID(0, 1).toString();
    ResultSet byId = open("SELECT STREAM p.* FROM events e JOIN people p ON p.id = e.word");
    ResultSet byMood = open("SELECT STREAM p.code FROM events e JOIN people p ON p.mood = e.word");
    run("INSERT INTO events (word) VALUES ('busy'), ('" + id + "'), (''' OR true --')");
    run("ADVANCE STREAM events TO END");
    assertThat(rest(byId))
        .containsExactly(
            id
                + "|busy|ab|2024-03-02 12:00:00.000|2024-03-02"
                + " 14:00:00.000|9.50|[\"a\",null]|{\"a\": 1}|true");
    assertThat((Throwable) byId.getWarnings()).hasMessageContaining("uuid");
    assertThat(rest(byMood)).containsExactly("ab");
  }

  @Test
  void aStoppedDatabaseStallsOnlyItsOwnQueryAndLosesNothing() throws Exception {
    ResultSet joined = open(NAMES);
    ResultSet neighbour = open("SELECT STREAM id FROM events");
    run("INSERT INTO events (id) VALUES (1)");
    assertThat(next(joined)).isEqualTo("1|press");
    assertThat(next(neighbour)).isEqualTo("1");
    postgres.stop();
    try {
      run("INSERT INTO events (id) VALUES (2)");
      assertThat(awaitWarning(joined)).contains("unavailable").doesNotContain(Postgres.PASSWORD);
      run("INSERT INTO events (id) VALUES (1)");
      assertThat(List.of(next(neighbour), next(neighbour))).containsExactly("2", "1");
      assertThat((Throwable) neighbour.getWarnings()).isNull();
    } finally {
      postgres.start();
    }
    run("ADVANCE STREAM events TO END");
    assertThat(rest(joined)).containsExactly("2|saw", "1|press");
  }

  @Test
  void aSlowDatabaseIsReportedAndWaitedFor() throws Exception {
    ResultSet joined = open(NAMES);
    try (Connection blocker = postgres.connect();
        Statement statement = blocker.createStatement()) {
      blocker.setAutoCommit(false);
      statement.execute("LOCK TABLE machines");
      run("INSERT INTO events (id) VALUES (2)");
      assertThat(awaitWarning(joined)).contains("QUERY_TIMEOUT");
    }
    assertThat(next(joined)).isEqualTo("2|saw");
  }

  @ParameterizedTest
  @CsvSource({
    "s3cret, absent, name, absent",
    "s3cret, machines, nme, no column nme",
    "not-s3cret, machines, name, PASSWORD"
  })
  void aWrongDefinitionFailsTheQuery(String password, String table, String column, String cause)
      throws SQLException {
    createConnection("other", password);
    run(
        "CREATE TABLE t (id BIGINT, %s STRING) WITH (TYPE='jdbc', CONF_KEY='other', DATASOURCE='%s')"
            .formatted(column, table));
    ResultSet rows = open("SELECT STREAM t.* FROM events e JOIN t ON t.id = e.id");
    run("INSERT INTO events (id) VALUES (1)");
    assertThatThrownBy(rows::next).hasMessageContaining(cause).hasMessageNotContaining(password);
  }

  private void createConnection(String name, String password) throws SQLException {
    run(
        "CREATE CONNECTION %s WITH (TYPE='jdbc', URL='%s?password=%s', USERNAME='%s', QUERY_TIMEOUT='2s')"
            .formatted(name, postgres.url(), password, Postgres.USER));
  }

  private void run(String sql) throws SQLException {
    try (Statement statement = sluice.createStatement()) {
      statement.execute(sql);
    }
  }

  private ResultSet open(String sql) throws SQLException {
    return sluice.createStatement().executeQuery(sql);
  }

  private static String awaitWarning(ResultSet rows) throws SQLException {
    await().until(() -> rows.getWarnings() != null);
    return rows.getWarnings().getMessage();
  }

  private static String next(ResultSet rows) throws SQLException {
    assertThat(rows.next()).isTrue();
    return text(rows);
  }

  private static List<String> rest(ResultSet rows) throws SQLException {
    List<String> lines = new ArrayList<>();
    while (rows.next()) {
      lines.add(text(rows));
    }
    return lines;
  }

  private static String text(ResultSet rows) throws SQLException {
    StringJoiner cells = new StringJoiner("|");
    for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
      cells.add(rows.getString(column));
    }
    return cells.toString();
  }
}
