package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a sink gets after a crash, which a copy of the open data directory stands for. */
class SinkProgressTest {
  private static final String STREAM = "CREATE STREAM s (n BIGINT) WITH (TYPE='memory')";
  private static final String FILE = "CREATE SINK o WITH (TYPE='file', DATASOURCE='o.csv')";

  @TempDir Path root;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT STREAM n FROM s",
        "SELECT STREAM MAX(n) AS n FROM s",
        "SELECT STREAM n FROM v",
        "SELECT STREAM MAX(n) AS n FROM s WHERE RAND() < 2"
      })
  void aFileGetsNoRowAgain(String select) throws Exception {
    try (Database database = open("data")) {
      database.run(
          STREAM,
          FILE,
          "CREATE MATERIALIZED VIEW v AS SELECT n FROM s",
          "CREATE QUERY q AS INSERT INTO o " + select,
          "INSERT INTO s VALUES (1), (2)",
          "INSERT INTO s VALUES (3)");
      awaitFile("o.csv", "n\n1\n2\n3\n");
      crash(database);
    }
    try (Database database = open("image")) {
      database.run("INSERT INTO s VALUES (4)");
      awaitFile("o.csv", "n\n1\n2\n3\n4\n");
    }
  }

  @ParameterizedTest
  @CsvSource({"0,false", "2,false", "4,false", "7,false", "8,false", "2,true", "8,true"})
  void aWriteThatWasCutShortIsFinished(int bytesWritten, boolean rotated) throws Exception {
    try (Database database = open("data")) {
      database.run(
          STREAM,
          FILE,
          "CREATE QUERY q AS INSERT INTO o SELECT STREAM n FROM s",
          "INSERT INTO s VALUES (1)");
      awaitFile("o.csv", "n\n1\n");
      database.run("INSERT INTO s VALUES (123), (456)");
      awaitFile("o.csv", "n\n1\n123\n456\n");
      crash(database);
    }
    // The last record, which says that the write has ended, is torn too.
    try (Stream<Path> files = Files.list(root.resolve("image/progress"))) {
      cut(files.findAny().orElseThrow(), 1);
    }
    cut(root.resolve("o.csv"), 8 - bytesWritten);
    if (rotated) {
      Files.move(root.resolve("o.csv"), root.resolve("o.csv.1"));
    }
    try (Database database = open("image")) {
      database.run("INSERT INTO s VALUES (7)");
      awaitFile("o.csv", rotated ? "n\n7\n" : "n\n1\n123\n456\n7\n");
    }
    if (rotated) {
      awaitFile("o.csv.1", "n\n1\n123\n456\n");
    }
  }

  @Test
  void aLargeEntryGoesOnAfterThePartThatWasWritten() throws Exception {
    String numbers = IntStream.range(0, 200).boxed().toList().toString();
    Path blocked = Files.writeString(root.resolve("1.csv"), "another header\n");
    try (Database database = open("data")) {
      database.run(
          "CREATE STREAM s (a ARRAY(BIGINT)) WITH (TYPE='memory')",
          "CREATE SINK o WITH (TYPE='file', DATASOURCE='{{.half}}.csv')",
          "CREATE QUERY q AS INSERT INTO o SELECT STREAM x / 100 AS half, x, y / 2 AS y"
              + " FROM s, UNNEST(a) AS p(x), UNNEST(a) AS r(y)",
          "INSERT INTO s VALUES (ARRAY" + numbers + ")");
      database.awaitRows("SELECT state FROM sys.queries WHERE id = 'q'", "failed");
      assertThat(root.resolve("0.csv")).isNotEmptyFile();
      image();
    }
    Files.delete(blocked);
    try (Database database = open("image")) {
      for (int half = 0; half < 2; half++) {
        StringBuilder lines = new StringBuilder("half,x,y\n");
        for (int row = half * 20_000; row < (half + 1) * 20_000; row++) {
          lines.append(half + "," + row / 200 + "," + row % 200 / 2 + "\n");
        }
        awaitFile(half + ".csv", lines.toString());
      }
    }
  }

  @Test
  void anErrorIsWrittenOnce() throws Exception {
    try (Database database = open("data")) {
      database.run(
          STREAM,
          "CREATE SINK o WITH (TYPE='file', DATASOURCE='o.json', SEND_ERROR=true)",
          "CREATE QUERY q AS INSERT INTO o SELECT STREAM 6 / n AS n FROM s",
          "INSERT INTO s VALUES (0), (0), (1)");
      awaitLines("o.json", "error", "error", "6");
      crash(database);
    }
    try (Database database = open("image")) {
      database.run("INSERT INTO s VALUES (0), (2)");
      awaitLines("o.json", "error", "error", "6", "error", "3");
    }
  }

  @Test
  void aWebhookGetsAgainOnlyTheRequestThatWasInFlight() throws Exception {
    CountDownLatch copied = new CountDownLatch(1);
    try (WebhookServer server = new WebhookServer()) {
      server.answers =
          (request, answer) -> {
            if (server.requests.size() == 4) {
              copied.await();
            }
            return 204;
          };
      try (Database database = open("data")) {
        database.run(
            STREAM,
            "CREATE SINK o WITH (TYPE='http', DATASOURCE='%s', DATA_TEMPLATE='{{.n}}', TIMEOUT='1m')"
                .formatted(server.url()),
            "CREATE QUERY q AS INSERT INTO o SELECT STREAM n, RAND() AS r, NOW() AS t FROM s",
            "INSERT INTO s VALUES (1)",
            "INSERT INTO s VALUES (2), (2), (3), (2)");
        server.awaitBodies("1", "2", "2", "3");
        image();
        copied.countDown();
      }
      server.requests.clear();
      try (Database database = open("image")) {
        database.run("INSERT INTO s VALUES (4)");
        server.awaitBodies("3", "2", "4");
      }
    }
  }

  @Test
  void aQueryThatIsMadeAnewUnderTheSameNameSkipsNothing() throws Exception {
    String query = "CREATE QUERY q AS INSERT INTO o SELECT STREAM n FROM v";
    try (Database database = open("data")) {
      database.run(
          STREAM,
          FILE,
          "CREATE MATERIALIZED VIEW v AS SELECT n FROM s",
          "INSERT INTO s VALUES (1)",
          query);
      awaitFile("o.csv", "n\n1\n");
      database.run("DROP QUERY q");
      assertThat(root.resolve("data/progress")).isEmptyDirectory();
      database.run(query);
      awaitFile("o.csv", "n\n1\n1\n");
    }
  }

  @Test
  void slowSinksHoldUpNoOther() throws Exception {
    int slow = 80;
    Map<String, CountDownLatch> answers =
        Map.of("1", new CountDownLatch(1), "2", new CountDownLatch(1));
    try (WebhookServer stuck = new WebhookServer();
        WebhookServer quick = new WebhookServer();
        Database database = new Database()) {
      stuck.answers =
          (request, answer) -> {
            answers.get(request.body()).await();
            return 204;
          };
      String sink =
          "CREATE SINK %s WITH (TYPE='http', DATASOURCE='%s', DATA_TEMPLATE='{{.n}}',"
              + " TIMEOUT='1h')";
      database.run(
          STREAM, sink.formatted("stuck", stuck.url()), sink.formatted("quick", quick.url()));
      for (int query = 0; query <= slow; query++) {
        database.run(
            "CREATE QUERY q%d AS INSERT INTO %s SELECT STREAM n FROM s"
                .formatted(query, query < slow ? "stuck" : "quick"));
      }
      for (int round = 1; round <= 2; round++) {
        int requests = round * slow;
        database.run("INSERT INTO s VALUES (" + round + ")");
        await().atMost(Duration.ofMinutes(1)).until(() -> stuck.requests.size() == requests);
        quick.awaitBodies(List.of("1", "2").subList(0, round).toArray(String[]::new));
        answers.get("" + round).countDown();
      }
    }
  }

  private Database open(String name) throws SQLException {
    return new Database(root.resolve(name), Map.of("filesDir", root, "checkpointInterval", "1h"));
  }

  private void crash(Database database) throws IOException, SQLException {
    database.awaitRows("SELECT backlog FROM sys.queries WHERE id = 'q'", "0");
    image();
  }

  private void image() throws IOException, SQLException {
    Path copy =
        Files.createDirectory(
            StoreFile.crashImage(root.resolve("data"), root.resolve("image")).resolve("progress"));
    try (Stream<Path> files = Files.list(root.resolve("data/progress"))) {
      for (Path file : files.toList()) {
        Files.copy(file, copy.resolve(file.getFileName()));
      }
    }
  }

  private static void cut(Path file, int bytes) throws IOException {
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      channel.truncate(channel.size() - bytes);
    }
  }

  private void awaitFile(String name, String expected) {
    eventually(() -> assertThat(Files.readString(root.resolve(name))).isEqualTo(expected));
  }

  private void awaitLines(String name, String... expected) {
    eventually(
        () ->
            assertThat(Files.readAllLines(root.resolve(name)))
                .map(line -> line.startsWith("{\"error\":") ? "error" : line.replaceAll("\\D", ""))
                .containsExactly(expected));
  }

  private static void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(Duration.ofMinutes(1))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .ignoreException(NoSuchFileException.class)
        .untilAsserted(assertion);
  }
}
