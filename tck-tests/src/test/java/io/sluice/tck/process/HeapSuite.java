package io.sluice.tck.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.jdbc.Appender;
import io.sluice.jdbc.SluiceConnection;
import io.sluice.tck.Patience;
import io.sluice.tck.Results;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A server with its default limits in a heap of 256 MiB, and a neighbour that must lose no row. */
@Execution(ExecutionMode.SAME_THREAD)
class HeapSuite {
  private static final String PADDING = "x".repeat(200);
  private static final int ROWS_PER_STEP = 20_000;
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private Child server;
  private String url;
  private Connection connection;
  private FutureTask<Long> neighbour;
  private long fed;
  private boolean logsStoppedQueries;

  @BeforeEach
  void start(@TempDir Path directory) throws Exception {
    server =
        Child.java(
            directory,
            List.of(
                "-Xmx256m",
                "-XX:+ExitOnOutOfMemoryError",
                "-jar",
                Child.SERVER_JAR.toString(),
                "server",
                "--port=0",
                "--in-memory"));
    url = server.awaitJdbcUrl();
    connection = DriverManager.getConnection(url);
    run("CREATE STREAM s (v BIGINT, t STRING) WITH (TYPE='memory')");
    run("CREATE STREAM p (t STRING) WITH (TYPE='httppush', DATASOURCE='/in')");
    ResultSet rows = query("SELECT STREAM v FROM s");
    neighbour =
        new FutureTask<>(
            () -> {
              long count = 0;
              for (; rows.next() && rows.getLong(1) >= 0; count++) {
                assertThat(rows.getLong(1)).isEqualTo(count);
              }
              return count;
            });
    new Thread(neighbour).start();
  }

  @AfterEach
  void theNeighbourHasEveryRowAndTheLogIsQuiet() throws Exception {
    try (Child stopping = server) {
      assertThat(stopping.errors() + stopping.output()).doesNotContain("OutOfMemory");
      run("INSERT INTO s VALUES (-1, '')");
      assertThat(neighbour.get()).isPositive().isEqualTo(fed);
      connection.close();
      stopping.signal("TERM");
      assertThat(stopping.awaitExit()).isEqualTo(143);
      assertThat(stopping.errors().lines())
          .allMatch(line -> logsStoppedQueries && line.contains(" has stopped: "));
      assertThat(stopping.output().lines())
          .containsExactly(
              "Sluice is ready: " + url,
              "Console: " + url.replace("jdbc:sluice", "http") + "/",
              "In memory: nothing is stored",
              "Sluice has stopped");
    }
  }

  @Test
  void eachAbuseGetsItsOwnError() throws Exception {
    ResultSet unread = query("SELECT STREAM v, t FROM s");
    ResultSet grouped = query(groupBy(0));
    ResultSet pushed = query("SELECT STREAM t FROM p");

    feedUntilOpenQueries(2);
    HttpResponse<String> oversized = push(17).get();

    assertThat(oversized.statusCode()).isEqualTo(413);
    assertThat(oversized.body()).contains("--max-message-size");
    assertThat(failureOf(unread)).contains("--max-unread-results");
    assertThat(failureOf(grouped)).contains("--max-query-state");
    assertThat(push(0).get().statusCode()).isEqualTo(200);
    assertThat(pushed.next()).isTrue();
  }

  @Test
  void manyAbusesAtOnceStayWithinTheHeap() throws Exception {
    query("SELECT STREAM t FROM p");
    List<ResultSet> greedy = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      greedy.add(query("SELECT STREAM v, t || '" + i + "' FROM s"));
      greedy.add(query(groupBy(i)));
    }
    feedStep();
    List<CompletableFuture<HttpResponse<String>>> pushes =
        Stream.generate(() -> push(20)).limit(8).toList();

    feedUntilOpenQueries(2);

    assertThat(pushes.stream().map(push -> push.join().statusCode()))
        .contains(413)
        .isSubsetOf(413, 503);
    assertThat(greedy.stream().map(HeapSuite::failureOf))
        .allMatch(message -> message.matches(".*--max-(query-memory|query-state|unread-results).*"))
        .filteredOn(message -> message.contains("--max-query-memory"))
        .hasSizeGreaterThan(10);
  }

  @Test
  void hugeValuesOverABatchOfRowsStayWithinTheHeap() throws Exception {
    run("CREATE STREAM h (t STRING) WITH (TYPE='memory')");
    String huge = "REPEAT(t, 3000000)";
    ResultSet unread = query("SELECT STREAM 0, " + huge + " || t FROM h");
    ResultSet squared = query("SELECT STREAM REPLACE(" + huge + ", t, " + huge + ") FROM h");

    ResultSet parsed =
        query(
            "SELECT STREAM JSON_VALUE('[\"' || "
                + huge
                + " || RAND() || '\", 1]', 'lax $[1]') FROM h");
    run("INSERT INTO h VALUES " + "('a'), ".repeat(199) + "('a')");
    run("ADVANCE STREAM h TO END");
    feedStep();

    assertThat(Results.rest(parsed)).hasSize(200).containsOnly("1");
    assertThat(squared.next()).isFalse();
    assertThat(squared.getWarnings().getMessage()).contains("computed for one row");
    assertThat(
            Results.rows(
                connection,
                "SELECT SUM(LENGTH(big)) FROM (SELECT " + huge + " AS big FROM h LIMIT 200)"))
        .containsExactly("600000000");
    assertThatThrownBy(() -> Results.rest(unread))
        .hasMessageMatching(".*--max-(query-memory|unread-results).*");
  }

  @Test
  void runawaysLeaveTheNeighbourItsRows() throws Exception {
    run("CREATE STREAM h (t STRING) WITH (TYPE='memory')");
    for (int i = 0; i < 4; i++) {
      query("SELECT STREAM t FROM h WHERE REGEXP_LIKE(REPEAT(t, 10000000), '(a?){1000}a{1000}b')");
      query(
          "SELECT STREAM x FROM h, UNNEST(SPLIT(REPEAT(t, 100000), t)) AS a(x),"
              + " UNNEST(SPLIT(REPEAT(t, 100000), t)) AS b(y) WHERE x > y");
    }
    run("INSERT INTO h VALUES ('a')");

    for (int step = 0; step < 3; step++) {
      feedStep();
    }
    run("DROP STREAM h");
    Patience.await().until(() -> openQueries() == 1);
  }

  @Test
  void runawayStandingQueriesStayWithinTheHeap() throws Exception {
    logsStoppedQueries = true;
    run("CREATE STREAM h (t STRING) WITH (TYPE='memory')");
    run("CREATE STREAM o (x STRING, y STRING) WITH (TYPE='memory')");
    for (int i = 0; i < 8; i++) {
      run(
          "CREATE QUERY q"
              + i
              + " AS INSERT INTO o SELECT STREAM x, y FROM h, UNNEST(SPLIT(REPEAT(t, 100000), t))"
              + " AS a(x), UNNEST(SPLIT(REPEAT(t, 100000), t)) AS b(y)");
    }
    run("INSERT INTO h VALUES ('a')");

    feedStep();
    Patience.await()
        .until(
            () ->
                Results.rows(query("SHOW QUERIES"), "state").stream()
                        .filter("failed"::equals)
                        .count()
                    >= 4);
    feedStep();
    for (int i = 0; i < 8; i++) {
      run("DROP QUERY q" + i);
    }
  }

  @Test
  void unreadRowsGoBeforeAView() throws Exception {
    run("CREATE STREAM keys (k STRING) WITH (TYPE='memory')");
    run("CREATE MATERIALIZED VIEW kept AS SELECT COUNT(DISTINCT k) AS n FROM keys");
    try (Appender appender = connection.unwrap(SluiceConnection.class).appender("keys")) {
      for (int i = 0; i < 40_000; i++) {
        appender.append(PADDING.repeat(5) + i).endRow();
      }
    }
    List<ResultSet> unread = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      unread.add(query("SELECT STREAM v, t || '" + i + "' FROM s"));
    }
    feedUntilOpenQueries(2);

    assertThat(unread.stream().map(HeapSuite::failureOf))
        .anyMatch(message -> message.contains("the most unread rows"));
    assertThat(Results.rows(query("SHOW QUERIES"), "state")).containsOnly("running");
    assertThat(Results.rows(connection, "SELECT n FROM kept")).containsExactly("40000");
  }

  private static String groupBy(int variant) {
    return "SELECT STREAM min(v) FROM s GROUP BY t || '" + variant + "' HAVING count(*) > 1";
  }

  private void feedUntilOpenQueries(int left) throws SQLException {
    while (openQueries() > left) {
      feedStep();
    }
  }

  private void feedStep() throws SQLException {
    try (Appender appender = connection.unwrap(SluiceConnection.class).appender("s")) {
      for (int i = 0; i < ROWS_PER_STEP; i++, fed++) {
        appender.append(fed).append(PADDING + fed).endRow();
      }
    }
  }

  private int openQueries() throws SQLException {
    int count = 0;
    try (ResultSet rows = query("SHOW QUERIES")) {
      while (rows.next()) {
        count++;
      }
    }
    return count;
  }

  private CompletableFuture<HttpResponse<String>> push(int mebibytes) {
    return HTTP.sendAsync(
        HttpRequest.newBuilder(URI.create(url.replace("jdbc:sluice:", "http:") + "/in"))
            .POST(
                HttpRequest.BodyPublishers.ofString(
                    "{\"t\":\"" + "x".repeat(mebibytes << 20) + "\"}"))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  /** Reads up to the error, before which the first column must count from 0. */
  private static String failureOf(ResultSet rows) {
    try {
      for (long expected = 0; rows.next(); expected++) {
        assertThat(rows.getLong(1)).isEqualTo(expected);
      }
      return "A clean end";
    } catch (SQLException e) {
      return e.getMessage();
    }
  }

  private ResultSet query(String sql) throws SQLException {
    return connection.createStatement().executeQuery(sql);
  }

  private void run(String sql) throws SQLException {
    connection.createStatement().execute(sql);
  }
}
