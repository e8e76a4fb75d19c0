package io.sluice.tck.outside;

import static io.sluice.tck.Results.take;
import static io.sluice.tck.outside.Sluice.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.sluice.gateway.broker.EmbeddedBroker;
import io.sluice.gateway.cli.SluiceCommand;
import io.sluice.tck.postgres.Postgres;
import io.sluice.tck.process.Child;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Standing queries on real servers. Its name keeps it out of {@code mvn verify}. */
@Execution(ExecutionMode.SAME_THREAD)
class SinksSuite {
  private static Postgres postgres;

  @TempDir private Path directory;
  private Sluice sluice;

  @BeforeAll
  static void startDatabase() throws Exception {
    postgres = new Postgres();
  }

  @AfterAll
  static void stopDatabase() throws IOException {
    postgres.close();
  }

  @BeforeEach
  void connect() throws SQLException {
    sluice = new Sluice(directory);
    sluice.run(
        "CREATE CONNECTION db WITH (TYPE='jdbc', URL='%s', USERNAME='%s', PASSWORD='%s')"
            .formatted(postgres.url(), Postgres.USER, Postgres.PASSWORD));
  }

  @AfterEach
  void disconnect() throws SQLException {
    sluice.close();
  }

  @Test
  void postgresTakesItsOwnTypesAndARowThatItRefusesCostsNoOther() throws Exception {
    postgres.execute(
        """
        CREATE TYPE mood AS ENUM ('calm', 'busy');
        CREATE TABLE "user" (id uuid, "Mood" mood, code varchar(3), seen timestamptz, built timestamp,
          price numeric(6, 2), tags text[], counts int[], extra jsonb, live boolean, raw bytea, f real);
        """);
    sluice.run(
        """
        CREATE STREAM s (id STRING, mood STRING, code STRING, seen DATETIME, built DATETIME,
          price DECIMAL(6, 2), tags ARRAY(STRING), counts ARRAY(BIGINT), extra STRUCT(a BIGINT),
          live BOOLEAN, raw BYTEA, f FLOAT)
        WITH (TYPE='file', DATASOURCE='in.json')
        """,
        "CREATE SINK people WITH (TYPE='jdbc', CONF_KEY='db', DATASOURCE='user')");
    Files.writeString(
        directory.resolve("in.json"),
        """
        {"code": "too long"}
        {"id": "00000000-0000-0000-0000-000000000001", "mood": "busy", "code": "a'b", "seen": 1000, \
        "built": 2000, "price": 9.5, "tags": ["a,\\"", null], "counts": [1, 2], "extra": {"a": 1}, \
        "live": true, "raw": "AQ==", "f": "NaN"}
        {"mood": "unheard of"}
        {"code": "\\u0000"}
        {}
        """);
    sluice.run("CREATE QUERY q AS INSERT INTO people SELECT STREAM * FROM s");

    eventually(
        () ->
            assertThat(
                    table(
                        "SELECT id, \"Mood\", code, seen AT TIME ZONE 'UTC', built, price, tags[1],"
                            + " counts::text, extra, live::text, encode(raw, 'hex'), f FROM"
                            + " \"user\""))
                .containsExactly(
                    new UUID(0, 1)
                        + "|busy|a'b|1970-01-01 00:00:01|1970-01-01"
                        + " 00:00:02|9.50|a,\"|{1,2}|{\"a\": 1}|true|01|NaN",
                    "null" + "|null".repeat(11)));
    sluice.awaitStatus("sys.errors", "value too long for type character varying(3)");
    sluice.awaitStatus("sys.errors", "invalid input value for enum mood");
  }

  @Test
  void aKeyedTableEndsUpExactOverRestartsOfPostgresAndOfTheEngine() throws Exception {
    postgres.execute("CREATE TABLE totals (k text UNIQUE, total bigint)");
    sluice.run(
        "CREATE STREAM s (k STRING, v BIGINT) WITH (TYPE='memory')",
        "CREATE SINK totals WITH (TYPE='jdbc', CONF_KEY='db', DATASOURCE='totals', KEY='k')",
        "CREATE QUERY q AS INSERT INTO totals SELECT STREAM k, sum(v) AS total FROM s GROUP BY k"
            + " HAVING sum(v) > 0",
        "INSERT INTO s VALUES ('a', 1), ('b', 2), (NULL, 3), ('a', 4)");
    eventually(
        () ->
            assertThat(table("SELECT * FROM totals ORDER BY k"))
                .containsExactly("a|5", "b|2", "null|3"));

    postgres.stop();
    try {
      sluice.run("INSERT INTO s VALUES ('b', -2), (NULL, 1)");
      sluice.awaitStatus("sys.queries", "is unavailable");
      sluice.close();
      sluice.start();
      sluice.run("INSERT INTO s VALUES ('c', 7), ('a', 1)");
    } finally {
      postgres.start();
    }
    eventually(
        () ->
            assertThat(table("SELECT * FROM totals ORDER BY k"))
                .containsExactly("a|6", "c|7", "null|4"));
  }

  @Test
  void aStandingQueryMissesNothingOverRestartsOfMosquittoAndOfTheEngine(@TempDir Path data)
      throws Exception {
    try (Mosquitto broker = new Mosquitto(data)) {
      sluice.run(
          "CREATE CONNECTION b WITH (SERVER='" + broker.url() + "')",
          "CREATE STREAM s (n BIGINT) WITH (CONF_KEY='b', DATASOURCE='in')",
          "CREATE STREAM copied (n BIGINT) WITH (CONF_KEY='b', DATASOURCE='out', RETAIN='1h')",
          "CREATE STREAM m (n BIGINT) WITH (TYPE='memory')",
          "CREATE SINK o WITH (TYPE='mqtt', CONF_KEY='b', DATASOURCE='out')",
          "CREATE QUERY copy AS INSERT INTO o SELECT STREAM n FROM s",
          "CREATE QUERY feed AS INSERT INTO o SELECT STREAM n FROM m");
      broker.publish("in", events(0, 300));

      broker.stop();
      sluice.run("INSERT INTO m VALUES (300), (301)");
      sluice.awaitStatus("sys.streams", "reconnecting");
      sluice.awaitStatus("sys.queries", "Cannot publish to 'out'");
      broker.start();
      broker.publish("in", events(302, 600));

      sluice.close();
      broker.publish("in", events(600, 900));
      sluice.start();
      broker.publish("in", events(900, 1000));

      eventually(
          () ->
              assertThat(sluice.rows("SELECT count(DISTINCT n), min(n), max(n) FROM copied"))
                  .containsExactly("1000|0|999"));
    }
  }

  @Test
  void theEmbeddedBrokerKeepsWhatIsPublishedWhileTheEngineIsDown() throws Exception {
    try (EmbeddedBroker broker = EmbeddedBroker.start(0)) {
      sluice.run(
          "CREATE CONNECTION b WITH (SERVER='" + broker.url() + "')",
          "CREATE STREAM s (n BIGINT) WITH (CONF_KEY='b', DATASOURCE='in', RETAIN='1h')");
      sluice.close();
      Mosquitto.publish(broker.url(), "in", events(0, 100));
      sluice.start();
      eventually(() -> assertThat(sluice.rows("SELECT count(*) FROM s")).containsExactly("100"));
    }
  }

  @Test
  void aFileAndAFlakyEndpointGetEachRowAndTheErrors() throws Exception {
    List<String> posted = new CopyOnWriteArrayList<>();
    AtomicInteger requests = new AtomicInteger();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/hook",
        exchange -> {
          boolean busy = requests.incrementAndGet() % 2 == 0;
          if (!busy) {
            posted.add(
                new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8));
          }
          exchange.sendResponseHeaders(busy ? 429 : 204, -1);
          exchange.close();
        });
    server.start();
    try {
      sluice.run(
          "CREATE STREAM s (n BIGINT) WITH (TYPE='memory')",
          "CREATE SINK hook WITH (TYPE='http', DATASOURCE='http://127.0.0.1:%d/hook', SEND_ERROR=true)"
              .formatted(server.getAddress().getPort()),
          "CREATE SINK sheet WITH (TYPE='file', DATASOURCE='out.csv')",
          "CREATE QUERY a AS INSERT INTO hook SELECT STREAM 6 / n AS part FROM s",
          "CREATE QUERY b AS INSERT INTO sheet SELECT IRSTREAM n FROM s#length(2)",
          "INSERT INTO s VALUES (1), (0), (2)");

      eventually(() -> assertThat(posted).hasSize(3));
      assertThat(posted)
          .containsSubsequence("{\"part\":6}", "{\"part\":3}")
          .anyMatch(body -> body.matches("\\{\"error\":\".*by zero.*"));
      eventually(
          () -> assertThat(directory.resolve("out.csv")).hasContent("_op,n\n+,1\n+,0\n-,1\n+,2\n"));
    } finally {
      server.stop(0);
    }
  }

  /** Only a process of its own can be given names for loopback. */
  @Test
  void anHttpSinkReachesAHostWithAnUnderscore() throws Exception {
    List<String> hosts = new CopyOnWriteArrayList<>();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          hosts.add(exchange.getRequestHeaders().getFirst("Host"));
          exchange.sendResponseHeaders(204, -1);
          exchange.close();
        });
    server.start();
    String host = "my_hook:" + server.getAddress().getPort();
    Files.writeString(directory.resolve("hosts"), "127.0.0.1 localhost my_hook\n");
    try (Child gateway =
            Child.java(
                directory,
                List.of(
                    "-Djdk.net.hosts.file=hosts",
                    "-cp",
                    System.getProperty("java.class.path"),
                    SluiceCommand.class.getName(),
                    "server",
                    "--in-memory",
                    "--port",
                    "0"));
        Connection connection = DriverManager.getConnection(gateway.awaitJdbcUrl());
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE STREAM s (n BIGINT) WITH (TYPE='memory')");
      statement.execute(
          "CREATE SINK o WITH (TYPE='http', DATASOURCE='http://" + host + "/{{.n}}')");
      statement.execute("CREATE QUERY q AS INSERT INTO o SELECT STREAM n FROM s");
      statement.execute("INSERT INTO s VALUES (1)");
      eventually(() -> assertThat(hosts).containsExactly(host));
    } finally {
      server.stop(0);
    }
  }

  private static List<String> table(String sql) throws SQLException {
    try (Connection connection = postgres.connect();
        Statement statement = connection.createStatement()) {
      return take(statement.executeQuery(sql), Integer.MAX_VALUE);
    }
  }

  private static List<String> events(int from, int to) {
    return IntStream.range(from, to).mapToObj(n -> "{\"n\":" + n + "}").toList();
  }
}
