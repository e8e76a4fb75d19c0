package io.sluice.tck.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.driver.protocol.Protocol;
import io.sluice.jdbc.Appender;
import io.sluice.jdbc.SluiceConnection;
import io.sluice.tck.Patience;
import io.sluice.tck.Results;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A server with a data directory and its default limits, in a heap of 128 MiB. */
@Execution(ExecutionMode.SAME_THREAD)
class BacklogSuite {
  private static final String A_MILLION_ROWS =
      " SELECT STREAM x, y FROM s, UNNEST(SPLIT(REPEAT(t, 999), t)) WITH ORDINALITY AS"
          + " a(e, x), UNNEST(SPLIT(REPEAT(t, 999), t)) WITH ORDINALITY AS b(f, y)";

  @TempDir Path directory;
  private Child server;
  private Connection connection;

  @BeforeEach
  void start() throws IOException, SQLException {
    connection = DriverManager.getConnection(startServer(0) + "?retryTimeout=60s");
    run("CREATE STREAM s (v BIGINT, t STRING) WITH (TYPE='memory')");
  }

  @AfterEach
  void stop() throws IOException, SQLException {
    try (Child stopping = server) {
      assertThat(stopping.errors() + stopping.output()).doesNotContain("OutOfMemory");
      connection.close();
    }
  }

  @Test
  void aBacklogLargerThanTheHeapWaitsForItsReaders() throws SQLException {
    int rows = 200_000;
    String padding = "x".repeat(1000);
    String select = "SELECT STREAM * FROM q LIMIT " + rows;
    run("CREATE SUBSCRIPTION q AS SELECT STREAM v, t FROM s");
    ResultSet early = connection.createStatement().executeQuery(select);
    try (Appender appender = connection.unwrap(SluiceConnection.class).appender("s")) {
      for (long row = 1; row <= rows; row++) {
        appender.append(row).append(padding + row).endRow();
      }
    }

    for (ResultSet result : List.of(connection.createStatement().executeQuery(select), early)) {
      long count = 0;
      while (result.next()) {
        assertThat(List.of(result.getLong(1), result.getLong(2))).containsOnly(++count);
      }
      assertThat(count).isEqualTo(rows);
      run("ACKNOWLEDGE q TO " + rows);
    }
  }

  @Test
  void anEventThatGivesAMillionRowsFailsOnlyItsQuery() throws SQLException {
    List<String> targets =
        List.of(
            "CREATE SUBSCRIPTION w AS",
            "CREATE QUERY w AS INSERT INTO typed",
            "CREATE QUERY w AS INSERT INTO loose");
    run("CREATE STREAM typed (x BIGINT, y BIGINT) WITH (TYPE='memory')");
    run("CREATE STREAM loose () WITH (TYPE='memory')");

    for (String target : targets) {
      run(target + A_MILLION_ROWS);
      run("INSERT INTO s VALUES (1, 'a')");
      Patience.await()
          .untilAsserted(
              () ->
                  assertThat(
                          Results.rows(
                              connection, "SELECT problem FROM sys.queries WHERE state = 'failed'"))
                      .singleElement()
                      .asString()
                      .contains("--max-query-state"));
      run(target.contains("SUBSCRIPTION") ? "DROP SUBSCRIPTION w" : "DROP QUERY w");
    }
  }

  @Test
  void aTableTakesAMillionRowsOfOneEventInParts() throws SQLException {
    run("CREATE TABLE kept (x BIGINT, y BIGINT)");
    run("CREATE QUERY w AS INSERT INTO kept" + A_MILLION_ROWS);
    run("INSERT INTO s VALUES (1, 'a')");

    Patience.await()
        .untilAsserted(
            () ->
                assertThat(Results.rows(connection, "SELECT COUNT(*), SUM(x), SUM(y) FROM kept"))
                    .containsExactly("1000000|500500000|500500000"));
  }

  @Test
  void aTableLargerThanTheHeapIsFoundByKey() throws SQLException {
    run("CREATE TABLE kept (id BIGINT PRIMARY KEY, t STRING)");
    run(
        "INSERT INTO kept SELECT n, CONCAT(REPEAT('x', 1000), n) FROM (SELECT 1000 * a + b AS n"
            + " FROM GENERATE_SERIES(0, 199) AS a, GENERATE_SERIES(1, 1000) AS b)");
    run("UPDATE kept SET t = 'new' WHERE id = 7");
    run("DELETE FROM kept WHERE id = 199999");

    assertThat(
            Results.rows(
                connection,
                "SELECT id, RIGHT(t, 7) FROM kept WHERE id IN (7, 150000, 199999) ORDER BY id"))
        .containsExactly("7|new", "150000|x150000");
    assertThat(Results.rows(connection, "SELECT COUNT(DISTINCT id), MAX(CHAR_LENGTH(t)) FROM kept"))
        .containsExactly("199999|1006");
  }

  @Test
  void aReaderBehindAFilterGoesOnAfterTheRowsThatItHasLeftOut() throws Exception {
    run("CREATE SUBSCRIPTION q AS SELECT STREAM v FROM s");
    ResultSet rare =
        connection.createStatement().executeQuery("SELECT STREAM * FROM q WHERE v > 0");
    FutureTask<List<String>> read = new FutureTask<>(() -> Results.take(rare, 2));
    new Thread(read).start();
    run("INSERT INTO s (v) VALUES (1), (0), (0)");
    run("ACKNOWLEDGE q TO 3");
    // The driver hears how far the query has come when a poll ends with no row.
    Thread.sleep(2 * Protocol.POLL_MILLIS);

    int port = URI.create(server.awaitJdbcUrl().substring("jdbc:".length())).getPort();
    try (Child stopping = server) {
      stopping.signal("TERM");
      stopping.awaitExit();
    }
    try (Connection writer = DriverManager.getConnection(startServer(port))) {
      writer.createStatement().execute("INSERT INTO s (v) VALUES (2)");
    }

    assertThat(read.get()).containsExactly("1|1", "4|2");
  }

  private String startServer(int port) throws IOException {
    server =
        Child.java(
            directory,
            List.of(
                "-Xmx128m",
                "-XX:+ExitOnOutOfMemoryError",
                "-jar",
                Child.SERVER_JAR.toString(),
                "server",
                "--port=" + port,
                "--data-dir=data"));
    return server.awaitJdbcUrl();
  }

  private void run(String sql) throws SQLException {
    connection.createStatement().execute(sql);
  }
}
