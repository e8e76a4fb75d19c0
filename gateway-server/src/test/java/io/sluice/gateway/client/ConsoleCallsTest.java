package io.sluice.gateway.client;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sluice.gateway.client.Database.Mode;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The routes behind the console. ConsoleSuite tries the page itself, in a browser. */
class ConsoleCallsTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final HttpClient HTTP = HttpClient.newHttpClient();
  private static final Pattern FILE = Pattern.compile("\"(?:\\./|console/)([\\w-]+\\.\\w+)\"");

  private Database db;

  @BeforeEach
  void start() throws SQLException {
    db = new Database(Mode.REMOTE);
  }

  @AfterEach
  void stop() throws Exception {
    db.close();
  }

  @Test
  void thePageAndAllThatItLoadsComeFromTheJarUnderAStrictPolicy() throws Exception {
    Set<String> seen = new HashSet<>();
    Deque<String> paths = new ArrayDeque<>(List.of(""));
    while (!paths.isEmpty()) {
      HttpResponse<String> file = send("GET", paths.pop(), "");
      assertThat(file.statusCode()).as("%s", file.uri()).isEqualTo(200);
      assertThat(file.headers().firstValue("Content-Security-Policy").orElseThrow())
          .contains("default-src 'none'", "script-src 'self';", "frame-ancestors 'none'")
          .doesNotContain("unsafe");
      FILE.matcher(file.body())
          .results()
          .map(match -> match.group(1))
          .filter(seen::add)
          .forEach(name -> paths.add("console/" + name));
    }
    assertThat(seen).contains("main.js", "chart.js", "uplot.js", "uplot.css", "uplot-license.txt");
    assertThat(send("HEAD", "", "").statusCode()).isEqualTo(200);
    for (String path : List.of("console/", "console/none.js", "console/PageFile.class")) {
      assertThat(send("GET", path, "").statusCode()).as(path).isEqualTo(404);
    }
  }

  @Test
  void valuesAreExactTexts() throws Exception {
    ObjectNode statement =
        execute(
            "SELECT 9007199254740993, 1.10, CAST('NaN' AS FLOAT), CAST(NULL AS STRING), '',"
                + " x'00ff', TIMESTAMP '2024-01-02 03:04:05.006', ARRAY[9007199254740993]");
    assertThat(fetch(statement, 0).get("rows").toString())
        .isEqualTo(
            """
            [["9007199254740993","1.10","NaN",null,"","00ff","2024-01-02 03:04:05.006","[9007199254740993]"]]\
            """);
  }

  @Test
  void aLostAnswerCanBeAskedForAgainAndClosingFreesTheQuery() throws Exception {
    ObjectNode query = execute("SELECT STREAM v FROM s");
    ObjectNode insert = execute("INSERT INTO s VALUES (7)");
    assertThat(call("execute", insert.put("sql", "INSERT INTO s VALUES (7)")).get("count").asInt())
        .isOne();
    assertThat(fetch(query, 0).get("rows")).hasToString("[[\"7\"]]");
    assertThat(fetch(query, 0).get("rows")).hasToString("[[\"7\"]]");
    db.run("INSERT INTO s VALUES (8)");
    assertThat(fetch(query, 1).get("rows")).hasToString("[[\"8\"]]");
    assertThat(status().get("queries").findValuesAsText("sql"))
        .containsExactly("SELECT STREAM v FROM s");

    call("close", query.deepCopy().retain("connection"));
    Awaitility.await().until(() -> status().get("queries").isEmpty());
    assertThat(fetch(query, 2).at("/failure/sqlState").asText()).isEqualTo("08006");
  }

  @Test
  void aFloodOfOneProblemDoesNotHideAnother() throws Exception {
    db.run("CREATE STREAM t (v BIGINT, ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts')");
    db.query("SELECT STREAM SUM(1 / v) FROM t GROUP BY TUMBLINGWINDOW(ss, 1)");
    db.run("INSERT INTO t VALUES (1, 5000), (1, 10)");
    Awaitility.await().until(() -> !status().get("problems").isEmpty());
    db.run("INSERT INTO t VALUES " + String.join(", ", Collections.nCopies(80, "(0, 6000)")));
    Awaitility.await()
        .untilAsserted(
            () ->
                assertThat(status().get("problems").findValuesAsText("kind"))
                    .hasSize(51)
                    .startsWith("row_error")
                    .endsWith("late"));
  }

  @Test
  void theCatalogSpellsNamesForQueries() throws Exception {
    db.run("CREATE STREAM \"select\" (a ARRAY(BIGINT)) WITH (TYPE='memory')");
    JsonNode objects = call("catalog", JSON.createObjectNode()).get("objects");
    assertThat(objects.findValuesAsText("sqlName")).contains("s", "\"select\"", "sys.errors");
    assertThat(objects.findValuesAsText("type")).contains("ARRAY(BIGINT)");
  }

  @Test
  void statementsKnowTheirPlacesInAScript() throws Exception {
    String script = "-- SELECT 1\n SELECT 1; SELECT 1;\n\nSELECT ';'\n  AS a";
    assertThat(
            call("split", JSON.createObjectNode().put("script", script)).findValuesAsText("offset"))
        .containsExactly("13", "23", "34");
    assertThat(
            call("split", JSON.createObjectNode().put("script", "a;".repeat(1 << 20)))
                .at("/failure/message")
                .asText())
        .contains("--max-sql-size");
  }

  @Test
  void whatIsNoCallIsRefused() throws Exception {
    for (String body :
        List.of("", "null", "[]", "{}", "{\"call\":\"other\"}", "{\"call\":\"close\"}")) {
      HttpResponse<String> refusal = send("POST", "console", body);
      assertThat(refusal.statusCode()).as(body).isEqualTo(400);
      assertThat(refusal.body()).contains("Reload the page");
    }
  }

  @Test
  void aFailureSaysWhetherItsTransactionIsStillOpen() throws Exception {
    execute("CREATE TABLE t (id BIGINT PRIMARY KEY)");
    ObjectNode connection = execute("BEGIN").retain("connection");

    JsonNode undone = answer(call("addStatement", connection), "INSERT INTO t VALUES (NULL)");
    JsonNode committedFirst =
        answer(call("addStatement", connection), "CREATE TABLE t (id BIGINT)");

    assertThat(undone.at("/failure/sqlState").asText()).isEqualTo("23502");
    assertThat(undone.get("inTransaction").asBoolean()).isTrue();
    assertThat(committedFirst.has("failure")).isTrue();
    assertThat(committedFirst.get("inTransaction").asBoolean()).isFalse();
  }

  private ObjectNode execute(String sql) throws Exception {
    ObjectNode statement = call("open", JSON.createObjectNode());
    assertThat(answer(statement, sql).get("failure")).isNull();
    return statement;
  }

  private JsonNode answer(ObjectNode statement, String sql) throws Exception {
    JsonNode reply;
    do {
      reply = call("execute", statement.deepCopy().put("sql", sql));
    } while (reply.has("pending"));
    return reply;
  }

  private JsonNode fetch(ObjectNode statement, long offset) throws Exception {
    JsonNode page;
    do {
      page = call("fetch", statement.deepCopy().put("offset", offset).put("warningOffset", 0));
    } while (page.has("rows") && page.get("rows").isEmpty());
    return page;
  }

  private JsonNode status() throws Exception {
    return call("status", JSON.createObjectNode());
  }

  private ObjectNode call(String name, ObjectNode arguments) throws Exception {
    String body = arguments.deepCopy().put("call", name).toString();
    return (ObjectNode) JSON.readTree(send("POST", "console", body).body());
  }

  private HttpResponse<String> send(String method, String path, String body) throws Exception {
    return HTTP.send(
        HttpRequest.newBuilder(URI.create(db.gateway().consoleUrl() + path))
            .method(method, BodyPublishers.ofString(body))
            .build(),
        BodyHandlers.ofString());
  }
}
