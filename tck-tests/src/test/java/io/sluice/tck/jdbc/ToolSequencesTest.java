package io.sluice.tck.jdbc;

import static io.sluice.tck.Results.assertFails;
import static io.sluice.tck.Results.columns;
import static io.sluice.tck.Results.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.jdbc.Server.Reach;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** Replays the calls and the SQL of tools that cannot be run in a test. */
class ToolSequencesTest {
  private static final List<String> COLUMNS = List.of("device STRING", "ts DATETIME", "temp FLOAT");
  private static final List<String> ROWS =
      List.of(
          "a|2025-06-01 12:00:10.000|1.5",
          "b|2025-06-01 12:00:50.000|2.5",
          "c|2025-06-01 12:01:10.000|4.0");

  /** What a user points a tool at. Each gives the same three rows. */
  enum Subject {
    STREAM("\"public\".\"readings\""),
    VIEW("\"public\".\"newest\""),
    CONTINUOUS("(SELECT STREAM * FROM readings /*+ REPLAY('10000d') */)");

    final String from;

    Subject(String from) {
      this.from = from;
    }
  }

  private static Server server;

  @BeforeAll
  static void start() throws SQLException {
    server =
        new Server(
            Reach.REMOTE,
            """
            CREATE STREAM readings (device STRING, ts DATETIME, temp FLOAT)
            WITH (TYPE='memory', RETAIN=100)
            """,
            """
            CREATE MATERIALIZED VIEW newest AS
            SELECT STREAM device, MAX(ts) AS ts, MAX(temp) AS temp FROM readings GROUP BY device
            """,
            """
            INSERT INTO readings VALUES ('a', {ts '2025-06-01 12:00:10'}, 1.5),
              ('b', {ts '2025-06-01 12:00:50'}, 2.5), ('c', {ts '2025-06-01 12:01:10'}, 4)
            """);
  }

  @AfterAll
  static void stop() throws Exception {
    server.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"readings", "newest"})
  void aSchemaBrowserOpensATable(String table) throws SQLException {
    DatabaseMetaData metadata = connect().getMetaData();

    assertThat(rows(metadata.getCatalogs())).isEmpty();
    assertThat(rows(metadata.getSchemas(), "TABLE_SCHEM")).contains("public");
    assertThat(
            rows(
                metadata.getTables(null, "public", "%", new String[] {"TABLE", "VIEW"}),
                "TABLE_NAME",
                "TABLE_TYPE"))
        .containsExactly("readings|TABLE", "newest|VIEW");
    assertThat(rows(metadata.getTables(null, "public", table, null), "REMARKS"))
        .singleElement()
        .asString()
        .containsIgnoringCase(table.equals("newest") ? "view" : "stream");
    assertThat(rows(metadata.getColumns(null, "public", table, "%"), "COLUMN_NAME"))
        .containsExactly("device", "ts", "temp");
    assertThat(rows(metadata.getPrimaryKeys(null, "public", table))).isEmpty();
    assertThat(rows(metadata.getImportedKeys(null, "public", table))).isEmpty();
    assertThat(rows(metadata.getIndexInfo(null, "public", table, false, true))).isEmpty();
    assertThat(rows(metadata.getProcedures(null, "public", "%"))).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void dbeaver(Subject subject) throws SQLException {
    Connection connection = connect();
    connection.setClientInfo("ApplicationName", "DBeaver");
    connection.setAutoCommit(false);
    Statement statement = connection.createStatement();
    statement.setFetchSize(0);
    statement.setEscapeProcessing(true);
    // A continuous result ends only when the page is full.
    statement.setMaxRows(subject == Subject.CONTINUOUS ? ROWS.size() : 200);
    String page = "SELECT x.* FROM " + subject.from + " x";

    assertThat(statement.execute(page)).isTrue();
    assertThat(columns(statement.getResultSet().getMetaData())).isEqualTo(COLUMNS);
    assertThat(rows(statement.getResultSet())).containsExactlyInAnyOrderElementsOf(ROWS);
    assertThat((Object) statement.getWarnings()).isNull();
    assertThat(statement.getMoreResults()).isFalse();
    assertThat(statement.getUpdateCount()).isEqualTo(-1);
    assertThat(rows(statement.executeQuery("SELECT COUNT(*) FROM (" + page + "\n) dbvrcnt")))
        .isEqualTo(subject == Subject.CONTINUOUS ? List.of("1", "2", "3") : List.of("3"));
    connection.rollback();
  }

  @ParameterizedTest
  @EnumSource
  void metabase(Subject subject) throws SQLException {
    Connection connection = connect();
    connection.setReadOnly(true);
    connection.setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED);
    connection.setAutoCommit(false);
    connection.setHoldability(ResultSet.CLOSE_CURSORS_AT_COMMIT);
    assertThat(rows(connection, "SELECT 1")).containsExactly("1");
    assertThat(rows(connection, "SELECT TRUE AS _ FROM " + subject.from + " WHERE 1 <> 1 LIMIT 0"))
        .isEmpty();

    PreparedStatement question =
        connection.prepareStatement(
            """
            -- Metabase:: userID: 1 queryType: MBQL
            SELECT "source"."ts" AS "ts" FROM %s AS "source" WHERE "source"."ts" >= ? LIMIT 1048575
            """
                .formatted(subject.from),
            ResultSet.TYPE_FORWARD_ONLY,
            ResultSet.CONCUR_READ_ONLY,
            ResultSet.CLOSE_CURSORS_AT_COMMIT);
    question.setFetchDirection(ResultSet.FETCH_FORWARD);
    question.setObject(1, LocalDateTime.parse("2025-06-01T12:00:30"));
    ResultSet answer = question.executeQuery();
    List<LocalDateTime> times = new ArrayList<>();
    while (times.size() < 2 && answer.next()) {
      times.add(answer.getObject(1, LocalDateTime.class));
    }
    question.cancel();
    answer.close();

    assertThat(times)
        .containsExactlyInAnyOrder(
            LocalDateTime.parse("2025-06-01T12:00:50"), LocalDateTime.parse("2025-06-01T12:01:10"));
    assertThat(rows(connection, "SELECT 2")).containsExactly("2");
  }

  @ParameterizedTest
  @EnumSource
  void tableau(Subject subject) throws SQLException {
    Statement statement = connect().createStatement();
    String custom = "(SELECT * FROM " + subject.from + " t) \"Custom SQL Query\"";

    for (String probe : List.of(" LIMIT 0", " WHERE 1=0", " WHERE (0 = 1)")) {
      ResultSet empty = statement.executeQuery("SELECT * FROM " + custom + probe);
      assertThat(columns(empty.getMetaData())).isEqualTo(COLUMNS);
      assertThat(rows(empty)).isEmpty();
    }
    statement.setMaxRows(3);
    assertThat(
            rows(
                statement.executeQuery(
                    """
                    SELECT {fn UCASE("Custom SQL Query"."device")} AS "Calculation_1",
                      SUM({fn CONVERT("Custom SQL Query"."temp", SQL_BIGINT)}) AS "sum:temp:ok",
                      MIN({fn MINUTE("Custom SQL Query"."ts")}) AS "min:ts:ok"
                    FROM %s WHERE "Custom SQL Query"."ts" >= {d '2025-06-01'}
                    GROUP BY 1 HAVING (COUNT(1) > 0)
                    """
                        .formatted(custom))))
        .containsExactlyInAnyOrder("A|1|0", "B|2|0", "C|4|1");
    assertThat(
            rows(
                statement.executeQuery("SELECT SUM(temp) FROM " + custom + " HAVING COUNT(1) > 0")))
        .endsWith("8.0");
  }

  @ParameterizedTest
  @EnumSource
  void superset(Subject subject) throws Exception {
    try (PhoenixDb python = new PhoenixDb(server.httpUrl())) {
      assertThat(python.tableNames("", "TABLE", "SYSTEM_TABLE")).containsExactly("readings");
      assertThat(python.tableNames("public", "VIEW")).containsExactly("newest");
      assertThat(python.columnNames("", "newest")).containsExactly("device", "ts", "temp");
      assertThat(python.hasKeysOrIndexes("", "readings")).isFalse();

      List<String> chart =
          python.execute(
              """
              SELECT * FROM (
                SELECT DATE_TRUNC('MINUTE', ts) AS __timestamp, sum(temp) AS "SUM(temp)"
                FROM %s AS virtual_table GROUP BY DATE_TRUNC('MINUTE', ts)
              ) AS inner_qry LIMIT 3
              """
                  .formatted(subject.from));

      assertThat(chart)
          .contains("1748779200000|4.0", "1748779260000|4.0")
          .hasSize(subject == Subject.CONTINUOUS ? 3 : 2);
    }
  }

  @ParameterizedTest
  @EnumSource
  void spring(Subject subject) throws SQLException {
    JdbcTemplate jdbc = new JdbcTemplate(new SingleConnectionDataSource(connect(), true));
    jdbc.setMaxRows(2);

    assertThat(
            jdbc.queryForList(
                "SELECT device FROM " + subject.from + " WHERE temp > COALESCE(?, 2)",
                String.class,
                new Object[] {null}))
        .containsExactlyInAnyOrder("b", "c");
  }

  @ParameterizedTest
  @EnumSource
  void sqlline(Subject subject) throws SQLException {
    Connection connection = connect();
    DatabaseMetaData metadata = connection.getMetaData();
    assertThat(metadata.getIdentifierQuoteString()).isEqualTo("\"");
    assertThat(metadata.storesUpperCaseIdentifiers()).isFalse();
    assertThat(metadata.getSQLKeywords()).contains("STREAM");
    assertThat(
            metadata.supportsTransactionIsolationLevel(metadata.getDefaultTransactionIsolation()))
        .isTrue();
    Statement statement = connection.createStatement();
    ResultSet rows = statement.executeQuery("select * from " + subject.from);

    assertThat(rows.next()).isTrue();
    assertThat(rows.getMetaData().getColumnDisplaySize(2)).isEqualTo(rows.getString(2).length());
    assertThat(rows.rowDeleted() || rows.rowUpdated() || rows.rowInserted()).isFalse();
    statement.cancel();
    assertFails("57014", rows::next);
    assertThat(rows(statement.executeQuery("values 1"))).containsExactly("1");
  }

  @Test
  void maxStreamTimeEndsAContinuousResultForAnyClient() throws SQLException {
    String quiet = "SELECT * FROM (SELECT STREAM * FROM readings) t";

    assertThat(rows(server.connect(server.url() + "?maxStreamTime=50ms"), quiet)).isEmpty();
    Properties properties = new Properties();
    properties.setProperty("maxStreamTime", "50ms");
    try (Connection stock =
        DriverManager.getConnection("jdbc:avatica:remote:url=" + server.httpUrl(), properties)) {
      assertThat(rows(stock, quiet)).isEmpty();
    }
  }

  private static Connection connect() throws SQLException {
    return server.connect(server.url());
  }
}
