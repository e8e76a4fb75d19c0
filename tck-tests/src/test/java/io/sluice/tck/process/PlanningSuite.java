package io.sluice.tck.process;

import static io.sluice.tck.Results.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.Patience;
import io.sluice.tck.Results;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Large statements on a server with a heap of 256 MiB. All the while a bystander inserts rows and
 * reads each back.
 */
@Execution(ExecutionMode.SAME_THREAD)
class PlanningSuite {
  private static final int DOUBLINGS = 10;

  private static Child server;
  private static String url;

  private final AtomicLong echoed = new AtomicLong();
  private volatile boolean over;
  private FutureTask<Boolean> bystander;

  @BeforeAll
  static void start(@TempDir Path directory) throws Exception {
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
    run("CREATE STREAM echo (v BIGINT) WITH (TYPE='memory')");
    run("CREATE STREAM t (n BIGINT, s STRING, c FLOAT) WITH (TYPE='memory', RETAIN='1d')");
    run("INSERT INTO t VALUES (777, 's777', 10), (778, 's0', NULL)");
    run("CREATE VIEW plain0 AS SELECT n FROM t");
    run("CREATE STREAM derived0 AS SELECT STREAM n FROM t");
    for (int level = 0; level < DOUBLINGS; level++) {
      run(
          "CREATE VIEW plain%d AS SELECT n FROM plain%d UNION ALL SELECT n FROM plain%2$d"
              .formatted(level + 1, level));
      run(
          "CREATE STREAM derived%d AS SELECT STREAM n FROM derived%d UNION ALL SELECT STREAM n FROM derived%2$d"
              .formatted(level + 1, level));
    }
  }

  @AfterAll
  static void stop() throws Exception {
    try (Child stopping = server) {
      stopping.signal("TERM");
      stopping.awaitCleanExit(143);
    }
  }

  @BeforeEach
  void startTheBystander() {
    bystander = inBackground(this::echo);
    awaitEcho();
  }

  @AfterEach
  void theBystanderHasEveryRow() throws Exception {
    awaitEcho();
    over = true;
    assertThat(bystander.get()).isTrue();
  }

  static Stream<Arguments> large() {
    return Stream.of(
        Arguments.of(
            "columns",
            columns(),
            List.of(
                list(1_000, "|", i -> String.valueOf(18.0 + i)), list(1_000, "|", i -> "null"))),
        Arguments.of("pairs", pairs(), List.of("777")),
        Arguments.of(
            "branches",
            "SELECT CASE %s END FROM t"
                .formatted(list(1_000, " ", i -> "WHEN n = %d THEN 'v%1$d'".formatted(i))),
            List.of("v777", "v778")),
        Arguments.of(
            "alternatives",
            "SELECT n FROM t WHERE "
                + list(5_000, " OR ", i -> "n BETWEEN %d AND %d".formatted(7 * i + 1, 7 * i + 2)),
            List.of("778")),
        Arguments.of(
            "sum",
            "SELECT %s FROM t".formatted(list(1_500, " + ", i -> "n")),
            List.of("1165500", "1167000")),
        Arguments.of(
            "arms",
            "SELECT COUNT(*) FROM (%s)"
                .formatted(list(1_000, " UNION ALL ", i -> "SELECT n FROM t WHERE n > " + i)),
            List.of("1555")),
        Arguments.of(
            "cube",
            "SELECT COUNT(*) FROM (SELECT 1 FROM t GROUP BY CUBE(%s))"
                .formatted(list(12, ", ", i -> "n + " + i)),
            List.of("8191")));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("large")
  void aLargeStatementRuns(String name, String sql, List<String> expected) throws SQLException {
    assertThat(rows(sql)).as(name).isEqualTo(expected);
  }

  static Stream<Arguments> runaways() {
    String doubling =
        list(
            40,
            ", ",
            i -> "a%d AS (SELECT n FROM a%d UNION ALL SELECT n FROM a%2$d)".formatted(i + 1, i));
    return Stream.of(
        Arguments.of(
            "grouping sets",
            "SELECT COUNT(*) FROM t GROUP BY CUBE(%s)".formatted(list(24, ", ", i -> "n + " + i))),
        Arguments.of(
            "grouping sets",
            "SELECT COUNT(*) FROM t GROUP BY "
                + list(20, ", ", i -> "ROLLUP(n + %d, c + %1$d)".formatted(i))),
        Arguments.of(
            "terms", "WITH a0 AS (SELECT n FROM t), %s SELECT * FROM a40".formatted(doubling)),
        Arguments.of("terms", "SELECT * FROM plain%d a, plain%1$d b".formatted(DOUBLINGS)),
        Arguments.of(
            "terms",
            "SELECT STREAM n FROM derived%d UNION ALL SELECT STREAM n FROM derived%1$d"
                .formatted(DOUBLINGS)),
        Arguments.of(
            "terms",
            "SELECT %sn%s FROM t"
                .formatted("CASE ".repeat(60), " WHEN 1 THEN 2 WHEN 2 THEN 1 END".repeat(60))),
        Arguments.of(
            "terms", "SELECT n FROM t WHERE n IN (%s)".formatted(list(500_000, ",", i -> "1"))),
        Arguments.of("columns", "SELECT %s FROM t".formatted(list(20_000, ",", i -> "n"))),
        Arguments.of("levels", "SELECT %s FROM t".formatted(list(50_000, "+", i -> "n"))),
        Arguments.of(
            "arguments", "SELECT CONCAT_WS(%s) FROM t".formatted(list(5_000, ",", i -> "s"))),
        Arguments.of("joins", "SELECT 1 FROM " + list(1_000, ",", i -> "t t" + i)));
  }

  @ParameterizedTest(name = "{index} {0}")
  @MethodSource("runaways")
  void aRunawayIsRefusedByName(String limit, String sql) {
    assertFails("54000", () -> rows(sql))
        .message()
        .containsPattern("the limit of [\\d,]+ " + limit);
  }

  @Test
  void manyLargeStatementsAtOnceTakeTurns() throws Exception {
    List<FutureTask<List<String>>> all =
        IntStream.range(0, 8)
            .mapToObj(i -> inBackground(() -> rows(i % 2 == 0 ? pairs() : columns())))
            .toList();
    for (FutureTask<List<String>> one : all) {
      awaitEcho();
      assertThat(one.get()).isNotEmpty();
    }
  }

  @Test
  void wideRowsAreComputedAFewAtATime() throws SQLException {
    run("CREATE STREAM many (c FLOAT) WITH (TYPE='memory', RETAIN='1d')");
    run("INSERT INTO many VALUES " + list(20_000, ",", i -> "(1)"));

    assertThat(
            rows(
                "SELECT %s FROM many LIMIT 2 OFFSET 5000"
                    .formatted(list(5_000, ", ", i -> "c * 1.8 + " + i))))
        .hasSize(2);
  }

  private static String columns() {
    return "SELECT %s FROM t".formatted(list(1_000, ", ", i -> "c * 1.8 + " + i));
  }

  private static String pairs() {
    return "SELECT n FROM t WHERE (n, s) IN (%s)"
        .formatted(list(10_000, ", ", i -> "(%d, 's%1$d')".formatted(i)));
  }

  private boolean echo() throws SQLException {
    try (Connection connection = DriverManager.getConnection(url)) {
      ResultSet rows = connection.createStatement().executeQuery("SELECT STREAM v FROM echo");
      Statement insert = connection.createStatement();
      for (; !over; echoed.incrementAndGet()) {
        insert.execute("INSERT INTO echo VALUES (%d)".formatted(echoed.get()));
        assertThat(Results.take(rows, 1)).containsExactly(echoed.toString());
      }
      return true;
    }
  }

  private void awaitEcho() {
    long before = echoed.get();
    Patience.await().until(() -> echoed.get() > before || bystander.isDone());
  }

  private static <T> FutureTask<T> inBackground(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    new Thread(task).start();
    return task;
  }

  private static String list(int count, String separator, IntFunction<String> item) {
    return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(separator));
  }

  private static List<String> rows(String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url)) {
      return Results.rows(connection, sql);
    }
  }

  private static void run(String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url)) {
      connection.createStatement().execute(sql);
    }
  }
}
