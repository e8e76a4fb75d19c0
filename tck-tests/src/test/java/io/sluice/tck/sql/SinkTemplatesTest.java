package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.jdbc.Appender;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Templates, and the requests of an HTTP sink. */
class SinkTemplatesTest {
  private static final String NASTY = "../a/b?c=d&e#\"},\r\nX-Evil: <é>%";

  @TempDir Path root;
  private WebhookServer server;
  private Database database;

  @BeforeEach
  void start() throws IOException, SQLException {
    server = new WebhookServer();
    database = new Database(Map.of("filesDir", root));
    database.run("CREATE STREAM s (device STRING, n BIGINT) WITH (TYPE='memory')");
  }

  @AfterEach
  void stop() throws SQLException {
    database.close();
    server.close();
  }

  @Test
  void aValueAddsNoSegmentParameterHeaderOrJson() throws Exception {
    post(
        "/d/{{.device}}?of={{.device}}",
        """
        , METHOD='put', HEADERS='{"X-Device": "is {{.device}}", "X-Key": "k"}',
        DATA_TEMPLATE='{"text": "{{.device}} has {{.n}}", "n": {{.n}}, "raw": {{json .device}}}'\
        """);
    insert(NASTY);

    String json = "../a/b?c=d&e#\\\"},\\r\\nX-Evil: <é>%";
    server.awaitBodies("{\"text\": \"%s has 1\", \"n\": 1, \"raw\": \"%<s\"}".formatted(json));
    WebhookServer.Request request = server.requests.element();
    String inUrl = URLEncoder.encode(NASTY, StandardCharsets.UTF_8).replace("+", "%20");
    assertThat(request.method() + " " + request.target())
        .isEqualTo("PUT /d/%s?of=%<s".formatted(inUrl));
    assertThat(request.headers().containsKey("X-Evil")).isFalse();
    assertThat(request.headers().get("X-Device"))
        .containsExactly("is ../a/b?c=d&e#\"},%0D%0AX-Evil: <%C3%A9>%25");
    assertThat(request.headers().get("X-Key")).containsExactly("k");
    assertThat(request.headers().get("Content-Type")).containsExactly("application/json");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"form|d=a%26b%3C%0A", "xml|d=a&#38;b&#60;&#10;", "text|d=a&b<\\n"})
  void aValueIsEscapedForTheTypeOfTheBody(String type, String body) throws Exception {
    post("", ", DATA_TEMPLATE='d={{.device}}', BODY_TYPE='" + type + "'");
    insert("a&b<\n");

    server.awaitBodies(body);
  }

  @Test
  void aRowWithNoAddressCostsNoOther() throws Exception {
    post("/d/{{.device}}", ", DATA_TEMPLATE='{{.n}}'");
    database.run("INSERT INTO s VALUES ('..', 1), ('', 2), (NULL, 3), ('a', 4)");

    server.awaitBodies("4");
    database.awaitRows("SELECT state, row_errors FROM sys.queries WHERE id = 'q'", "running|3");
  }

  @Test
  void aValueStaysInOneNameOfAFile() throws Exception {
    database.run(
        "CREATE SINK o WITH (TYPE='file', DATASOURCE='out/{{.device}}/rows.csv')",
        "CREATE QUERY q AS INSERT INTO o SELECT STREAM n, device FROM s",
        "INSERT INTO s VALUES ('a', 1), ('..', 2), ('../b', 3), ('a', 4), ('', 5)");

    database.awaitRows("SELECT row_errors, backlog FROM sys.queries WHERE id = 'q'", "1|0");
    try (Stream<Path> files = Files.walk(root)) {
      assertThat(files.filter(Files::isRegularFile).map(file -> root.relativize(file).toString()))
          .containsExactlyInAnyOrder(
              "out/a/rows.csv", "out/%2E./rows.csv", "out/%2E.%2Fb/rows.csv");
    }
    assertThat(root.resolve("out/a/rows.csv")).hasContent("n,device\n1,a\n4,a\n");
  }

  @Test
  void aBatchWaitsUntilItIsFullAndABadRowCostsNoOther() throws Exception {
    server.answers = (request, answer) -> request.body().contains("0") ? 422 : 204;
    post("", ", BATCH_SIZE=3, LINGER_INTERVAL='1h', DATA_TEMPLATE='{{json .n}}'");
    for (int n : new int[] {1, 2, 3, 4, 0, 6}) {
      database.run("INSERT INTO s VALUES ('a', " + n + ")");
    }

    server.awaitBodies("[1,2,3]", "[4,0,6]", "[4]", "[0,6]", "[0]", "[6]");
    database.awaitRows("SELECT row_errors, backlog FROM sys.queries WHERE id = 'q'", "1|0");
  }

  @Test
  void aBatchThatIsNotFullGoesWhenItsTimeIsUp() throws Exception {
    post("", ", BATCH_SIZE=100, LINGER_INTERVAL='50ms'");
    insert("a");

    server.awaitBodies("[{\"device\":\"a\",\"n\":1}]");
  }

  @Test
  void aWrongPathCostsNoRowWhereOnlyTheQueryHasValues() throws Exception {
    server.answers = (request, answer) -> server.requests.size() == 1 ? 404 : 204;
    post("/alerts?device={{.device}}", ", DATA_TEMPLATE='{{.n}}'");
    insert("a");
    database.awaitRows("SELECT state FROM sys.queries WHERE id = 'q'", "failed");
    database.run("RESUME QUERY q");

    server.awaitBodies("1", "1");
  }

  @Test
  void retryAfterIsHonoured() throws Exception {
    server.answers =
        (request, answer) -> {
          answer.add("Retry-After", "1");
          return server.requests.size() == 1 ? 429 : 204;
        };
    post("", ", DATA_TEMPLATE='{{.n}}'");
    insert("a");

    server.awaitBodies("1", "1");
    List<Long> times = server.requests.stream().map(WebhookServer.Request::nanos).toList();
    assertThat(Duration.ofNanos(times.get(1) - times.get(0))).isGreaterThan(Duration.ofMillis(990));
  }

  @Test
  void mistakesAreRefusedWithTheirCause() {
    String http = "TYPE='http', DATASOURCE='" + server.url();
    Map.of(
            "TYPE='http', DATASOURCE='http://{{.device}}/a'",
            "no row chooses the server",
            http + "', DATA_TEMPLATE='{{range .n}}'",
            "can only name a value",
            http + "', DATA_TEMPLATE='{\"a\": {{.n}}'",
            "one JSON value",
            http + "', DATA_TEMPLATE='{{.absent}}'",
            "the query has only",
            http + "', HEADERS='{\"Host\": \"a\"}'",
            "none of",
            http + "', METHOD='get', BATCH_SIZE=2",
            "cannot carry a batch",
            http + "/{{.device}}', SEND_ERROR=true",
            "an error has no values")
        .forEach(
            (keys, cause) ->
                assertThatThrownBy(
                        () ->
                            database.run(
                                "CREATE OR REPLACE SINK o WITH (" + keys + ")",
                                "CREATE QUERY q AS INSERT INTO o SELECT STREAM * FROM s"))
                    .hasMessageContaining(cause));
  }

  private void post(String path, String keys) throws SQLException {
    database.run(
        "CREATE SINK o WITH (TYPE='http', DATASOURCE='" + server.url() + path + "'" + keys + ")",
        "CREATE QUERY q AS INSERT INTO o SELECT STREAM * FROM s");
  }

  private void insert(String device) throws SQLException {
    try (Appender appender = database.appender("s")) {
      appender.append(device).append(1L).endRow();
    }
  }
}
