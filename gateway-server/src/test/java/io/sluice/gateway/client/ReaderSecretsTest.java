package io.sluice.gateway.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.sluice.engine.api.Engine;
import io.sluice.engine.api.Role;
import io.sluice.engine.local.LocalEngine;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.http.Access;
import io.sluice.gateway.http.Gateway;
import io.sluice.gateway.login.PasswordHash;
import io.sluice.gateway.login.User;
import io.sluice.gateway.login.UserDirectory;
import io.sluice.gateway.login.UsersFile;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever an admin or another user has called "hunter...", the reader never sees it. */
class ReaderSecretsTest {
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private Gateway gateway;
  private Connection admin;
  private Connection reader;
  private Connection writer;

  @TempDir Path config;

  @BeforeEach
  void start() throws Exception {
    TalkativePlugin.install(config);
    UsersFile users = new UsersFile(config.resolve("users"));
    for (Role role : Role.values()) {
      users.put(new User(role.toString(), role, PasswordHash.of("pw", 1)));
    }
    serve();
    run(admin, "CREATE STREAM s (v BIGINT) WITH (TYPE='memory')");
  }

  @AfterEach
  void stop() throws Exception {
    while (!resources.isEmpty()) {
      resources.pop().close();
    }
  }

  @Test
  void aDefinitionShowsOnlyWhatItsKeysAllow() throws Exception {
    Map<String, String> shown = new LinkedHashMap<>();
    shown.put(
        "CONNECTION a WITH (TYPE='mqtt', SERVER='ws://127.0.0.1:1/hunter?token=hunter',"
            + " USERNAME='hunter', CLIENT_ID='hunter', QOS=2)",
        "SERVER='ws://127.0.0.1:1/******', USERNAME='******', CLIENT_ID='******', QOS='2'");
    shown.put(
        "CONNECTION b WITH (TYPE='http', URL='http://127.0.0.1:1/a@hunter/hunter')",
        "URL='http://127.0.0.1:1/******'");
    shown.put(
        "CONNECTION c WITH (TYPE='jdbc', URL='jdbc:postgresql://127.0.0.1:1/hunter?k=a@hunter')",
        "URL='jdbc:postgresql://127.0.0.1:1/******'");
    shown.put("CONNECTION d WITH (TYPE='jdbc', URL='jdbc:h2:mem:hunter')", "URL='jdbc:h2:******'");
    shown.put(
        "CONNECTION e WITH (TYPE='flink', URL='127.0.0.1:1/hunter',"
            + " STATE_DIR='s3://hunter:hunter@bucket/hunter')",
        "URL='127.0.0.1:1/******', STATE_DIR='s3://******@bucket/******'");
    shown.put(
        "SINK f WITH (TYPE='http', DATASOURCE='http://127.0.0.1:1?p=hunter')",
        "DATASOURCE='http://127.0.0.1:1/******'");
    shown.put(
        "SINK g WITH (TYPE='http', CONF_KEY='b', DATASOURCE='hunter')", "DATASOURCE='******'");
    shown.put(
        "SINK l WITH (TYPE='http', DATASOURCE='http://127.0.0.1:1/hunter/{{.v}}', METHOD='put',"
            + " HEADERS='{\"X-Key\": \"hunter\"}', DATA_TEMPLATE='{\"key\": \"hunter\", \"v\":"
            + " {{.v}}}')",
        "METHOD='put', HEADERS='******', DATA_TEMPLATE='******'");
    shown.put(
        "STREAM h (v BIGINT) WITH (CONF_KEY='a', DATASOURCE='plant/+', TIMESTAMP='v')",
        "DATASOURCE='plant/+', TIMESTAMP='v'");
    shown.put(
        "TABLE i (v BIGINT) WITH (TYPE='jdbc', CONF_KEY='d', DATASOURCE='machines')",
        "DATASOURCE='machines'");
    shown.put(
        "STREAM j () WITH (TYPE='talkative', DATASOURCE='hunter', ACCOUNT='hunter',"
            + " REGION='north')",
        "DATASOURCE='******', ACCOUNT='******', REGION='north'");
    shown.put(
        "QUERY k AS INSERT INTO g SELECT STREAM v, 'hunter' AS routing FROM s",
        "QUERY k AS INSERT INTO g ******");
    for (Map.Entry<String, String> definition : shown.entrySet()) {
      run(admin, "CREATE " + definition.getKey());
      String show = "SHOW CREATE " + definition.getKey().replaceFirst("(\\w+ \\w+).*", "$1");
      assertThat(text(reader, show)).contains(definition.getValue()).isEqualTo(text(writer, show));
    }
    assertThat(text(admin, "SHOW CREATE SINK f")).contains("?p=hunter");
    assertThat(text(admin, "EXPLAIN QUERY k")).contains("hunter");
    Database.assertFails("42501", () -> run(reader, "EXPLAIN QUERY k"));
    assertThat(
            text(reader, "DESCRIBE h")
                + text(reader, "EXPLAIN SELECT STREAM * FROM h JOIN i ON h.v = i.v"))
        .doesNotContain("hunter");
    assertNothingLeaks();
  }

  @ParameterizedTest
  @ValueSource(ints = {400, 404, 503})
  void aServerThatRepeatsTheRequest(int status) throws Exception {
    HttpServer echo =
        echo(
            status,
            exchange -> {
              URI target = exchange.getRequestURI();
              String login = exchange.getRequestHeaders().getFirst("Authorization");
              String sent =
                  String.join(
                      " ",
                      target.getPath().toUpperCase(Locale.ROOT),
                      target.getQuery(),
                      login,
                      "hunter5",
                      "");
              // The answer is cut in the middle of the last word.
              return sent + ".".repeat(194 - sent.length()) + "hunter3";
            });
    Files.writeString(config.resolve("password"), "hunter5");
    run(
        admin,
        "CREATE CONNECTION c WITH (TYPE='http', URL='http://127.0.0.1:%d/hunter1', USERNAME='ann', PASSWORD_FILE='password')"
            .formatted(echo.getAddress().getPort()));
    run(
        admin,
        "CREATE SINK hook WITH (TYPE='http', CONF_KEY='c',"
            + " DATASOURCE='hunter2?p=hunter3&q=%68unter4')");
    run(admin, "CREATE QUERY q AS INSERT INTO hook SELECT STREAM v FROM s");
    run(admin, "INSERT INTO s VALUES (1)");
    await()
        .until(
            () ->
                text(
                        admin,
                        "SELECT problem FROM sys.queries UNION ALL SELECT reason FROM sys.errors")
                    .contains("/****** answered " + status));
    assertThat(everything())
        .doesNotContain(
            Base64.getEncoder()
                .encodeToString("ann:hunter5".getBytes(StandardCharsets.UTF_8))
                .substring(0, 12));
    assertNothingLeaks();
  }

  @Test
  void aShortSecretThatAServerRepeatsInItsPath() throws Exception {
    HttpServer echo = echo(404, exchange -> "Cannot POST " + exchange.getRequestURI());
    run(
        admin,
        "CREATE SINK hook WITH (TYPE='http', DATASOURCE='http://127.0.0.1:%d/x/y?p=7q')"
            .formatted(echo.getAddress().getPort()));
    run(admin, "CREATE QUERY q AS INSERT INTO hook SELECT STREAM v FROM s");
    run(admin, "INSERT INTO s VALUES (1)");
    await().until(() -> text(admin, "SHOW QUERIES").contains("(Cannot POST /******)"));
    assertThat(everything()).doesNotContain("7q");
  }

  @Test
  void pluginsAndLibrariesThatQuoteTheirKeys() throws Exception {
    String keys =
        " WITH (TYPE='talkative', DATASOURCE='x://h/hunter1', ACCOUNT='hunter 2', REGION='north')";
    run(admin, "CREATE STREAM source (v BIGINT)" + keys);
    run(admin, "CREATE TABLE store (v BIGINT)" + keys);
    run(admin, "CREATE SINK target" + keys);
    run(admin, "CREATE QUERY q AS INSERT INTO target SELECT STREAM v FROM s");
    run(admin, "CREATE CONNECTION h2 WITH (TYPE='jdbc', URL='jdbc:h2:mem:hunter3;SCHEMA=hunter4')");
    run(
        admin,
        "CREATE TABLE machines (v BIGINT) WITH (TYPE='jdbc', CONF_KEY='h2',"
            + " DATASOURCE='machines')");
    run(admin, "INSERT INTO s VALUES (1)");
    for (String sql : List.of("SELECT STREAM * FROM source", "SELECT * FROM store")) {
      assertThat(catchThrowable(() -> text(reader, sql)))
          .hasMessageContaining("REGION=north")
          .message()
          .doesNotContain("hunter");
    }
    assertThat(catchThrowable(() -> text(reader, "SELECT * FROM machines")))
        .hasMessageContaining("jdbc:h2:******")
        .message()
        .doesNotContainIgnoringCase("hunter");
    run(admin, "CREATE MATERIALIZED VIEW kept AS SELECT COUNT(*) AS n FROM source");
    for (String sql : List.of("SELECT reason FROM sys.errors", "SELECT problem FROM sys.streams")) {
      await().until(() -> text(admin, sql).contains("ACCOUNT=******"));
    }
    assertNothingLeaks();
  }

  @Test
  void aStoredDefinitionThatNoLongerWorks() throws Exception {
    Files.writeString(config.resolve("password"), "pw");
    run(
        admin,
        "CREATE CONNECTION c WITH (TYPE='mqtt', SERVER='ws://127.0.0.1:1/hunter',"
            + " USERNAME='hunter', PASSWORD_FILE='password')");
    run(admin, "CREATE STREAM t () WITH (CONF_KEY='c', DATASOURCE='t')");
    run(admin, "CREATE STREAM u () WITH (TYPE='talkative', ACCOUNT='hunter')");
    stop();
    Files.delete(config.resolve("password"));
    Files.delete(config.resolve("plugins/talkative.jar"));
    serve();
    for (String sql : List.of("SELECT * FROM t", "SELECT * FROM u")) {
      assertThat(catchThrowable(() -> text(reader, sql)))
          .hasMessageContaining("no longer works")
          .message()
          .doesNotContain("hunter");
    }
    assertNothingLeaks();
  }

  @Test
  void onlyOnesOwnQueriesAndTheirErrors() throws Exception {
    String failing = "SELECT %s CAST('%s' || CAST(v AS STRING) AS BIGINT) FROM s";
    run(admin, "CREATE VIEW all_errors AS SELECT reason FROM sys.errors");
    run(admin, "CREATE VIEW all_queries AS SELECT \"sql\" FROM sys.queries");
    run(
        admin,
        "CREATE MATERIALIZED VIEW shared AS SELECT CAST('shared' || CAST(v AS STRING) AS BIGINT) AS"
            + " n FROM s");
    ResultSet live =
        reader.createStatement().executeQuery("SELECT STREAM reason FROM sys.errors LIMIT 3");
    admin.createStatement().executeQuery(failing.formatted("STREAM", "hunter"));
    writer.createStatement().executeQuery(failing.formatted("STREAM", "hunter"));
    reader.createStatement().executeQuery(failing.formatted("STREAM", "mine"));
    run(admin, "INSERT INTO s VALUES (1)");
    await().until(() -> text(admin, "SELECT COUNT(*) FROM sys.errors").equals("4"));
    assertThat(text(writer, failing.formatted("", "hunter"))).isEmpty();
    assertThat(text(reader, failing.formatted("", "plain"))).isEmpty();
    await().until(() -> text(admin, "SELECT COUNT(*) FROM sys.errors").equals("6"));

    assertThat(text(live)).contains("shared1", "mine1", "plain1").doesNotContain("hunter");
    for (String sql :
        List.of(
            "SELECT * FROM sys.errors",
            "SELECT query_id, reason FROM sys.errors ORDER BY ts",
            "SELECT * FROM all_errors",
            "SELECT /*+ REPLAY('1h') */ STREAM reason FROM sys.errors LIMIT 3",
            "WITH e AS (SELECT * FROM sys.errors) SELECT a.reason, b.reason FROM e a, e b",
            "SELECT (SELECT MAX(reason) FROM sys.errors b WHERE b.query_id = a.query_id) FROM"
                + " sys.errors a")) {
      assertThat(text(reader, sql))
          .as(sql)
          .contains("shared1", "mine1", "plain1")
          .doesNotContain("hunter");
    }
    assertThat(text(reader, "SELECT COUNT(*) FROM sys.errors")).isEqualTo("3");
    assertThat(
            text(
                reader,
                "SELECT SUM(n) FROM (SELECT COUNT(*) AS n FROM sys.errors GROUP BY"
                    + " TUMBLINGWINDOW(hh, 1))"))
        .isEqualTo("3");
    assertThat(text(reader, "SELECT COUNT(*) FROM sys.errors WHERE reason LIKE '%hunt' || 'er%'"))
        .isEqualTo("0");
    assertThat(text(reader, "SELECT DISTINCT \"user\" FROM sys.queries ORDER BY 1 NULLS FIRST"))
        .isEqualTo("null reader");
    assertThat(text(reader, "SELECT * FROM all_queries"))
        .contains("mine", "FROM all_queries")
        .doesNotContain("hunter");
    assertThat(text(admin, "SELECT * FROM all_queries")).contains("mine", "hunter");
    assertThat(overview()).contains("mine1", "shared1");
    assertNothingLeaks();
  }

  @Test
  void theRowsThatAStandingQueryLoses() throws Exception {
    String select =
        " 10 / (n - 1) AS r, routing FROM (SELECT COUNT(*) AS n,"
            + " MAX('%s' || CAST(v AS STRING)) AS routing FROM s GROUP BY v)";
    run(admin, "CREATE STREAM t (r BIGINT, routing STRING) WITH (TYPE='memory')");
    run(admin, "CREATE QUERY q AS INSERT INTO t SELECT STREAM" + select.formatted("hunter"));
    run(admin, "CREATE MATERIALIZED VIEW m AS SELECT" + select.formatted("shared"));
    run(admin, "INSERT INTO s VALUES (1)");
    for (String constant : List.of("hunter1", "shared1")) {
      await().until(() -> text(admin, "SELECT payload FROM sys.errors").contains(constant));
    }
    assertThat(text(reader, "SELECT reason, payload FROM sys.errors WHERE query_id = 'q'"))
        .contains("Only admins see why")
        .endsWith(" null");
    assertThat(text(reader, "SELECT payload FROM sys.errors")).contains("shared1");
    assertThat(overview()).contains("shared1");
    assertNothingLeaks();
  }

  @Test
  void theConstantsOfAStandingQueryInItsErrors() throws Exception {
    HttpServer echo = echo(503, exchange -> "No route for HUNTER_1 yet");
    run(
        admin,
        "CREATE SINK hook WITH (TYPE='http', DATASOURCE='http://127.0.0.1:%d/')"
            .formatted(echo.getAddress().getPort()));
    run(
        admin,
        "CREATE QUERY q AS INSERT INTO hook SELECT STREAM 'hunter_1' AS route, CASE WHEN v = 1"
            + " THEN CAST(REVERSE('retnuh') || CAST(v AS STRING) AS BIGINT) END AS n FROM s");
    run(admin, "INSERT INTO s VALUES (1), (2)");
    await().until(() -> text(admin, "SELECT reason FROM sys.errors").contains("hunter1"));
    await().until(() -> text(reader, "SHOW QUERIES").contains("will reconnect (http://127.0.0.1:"));
    assertThat(text(admin, "SHOW QUERIES")).contains("503 (No route for HUNTER_1 yet)");
    assertThat(text(reader, "SHOW QUERIES")).doesNotContain("No route");
    run(admin, "CREATE STREAM copy (reason STRING) WITH (TYPE='memory')");
    run(admin, "CREATE MATERIALIZED VIEW errors AS SELECT reason FROM sys.errors");
    run(admin, "CREATE QUERY copying AS INSERT INTO copy SELECT STREAM reason FROM errors");
    run(admin, "CREATE VIEW plain AS SELECT reason FROM copy");
    for (String made : List.of("errors", "copy", "plain")) {
      assertThat(catchThrowable(() -> text(reader, "SELECT * FROM " + made)))
          .hasMessageContaining("Only admins read");
    }
    run(admin, "DROP QUERY q");
    run(admin, "CREATE MATERIALIZED VIEW q AS SELECT v FROM s");
    assertNothingLeaks();
  }

  @Test
  void rowsMadeFromErrorsStayHiddenWhenTheirQueryIsGone() throws Exception {
    run(admin, "CREATE STREAM copy (reason STRING) WITH (TYPE='memory', RETAIN='1d')");
    run(admin, "CREATE STREAM clean (reason STRING) WITH (TYPE='memory')");
    ResultSet early = reader.createStatement().executeQuery("SELECT STREAM * FROM copy");
    run(admin, "CREATE QUERY copying AS INSERT INTO copy SELECT STREAM reason FROM sys.errors");
    run(admin, "CREATE SUBSCRIPTION told AS SELECT STREAM reason FROM sys.errors");
    run(
        admin,
        "CREATE QUERY q AS INSERT INTO clean SELECT STREAM CAST(CAST('hunter' || CAST(v AS STRING)"
            + " AS BIGINT) AS STRING) FROM s");
    run(admin, "INSERT INTO s VALUES (1)");
    await().until(() -> text(admin, "SELECT * FROM copy").contains("hunter1"));
    await().until(() -> text(admin, "SELECT * FROM told").contains("hunter1"));
    assertThat(catchThrowable(early::next)).hasMessageContaining("Only admins read");

    run(admin, "CREATE TABLE filled (reason STRING)");
    run(admin, "INSERT INTO filled SELECT reason FROM sys.errors");
    run(admin, "CREATE TABLE made AS SELECT reason FROM copy");
    run(admin, "CREATE TABLE followed (reason STRING)");
    run(admin, "CREATE QUERY following AS INSERT INTO followed SELECT STREAM reason FROM made");
    await().until(() -> text(admin, "SELECT * FROM followed").contains("hunter1"));
    run(admin, "DROP QUERY following");
    run(admin, "ALTER TABLE filled ADD COLUMN n BIGINT");
    run(admin, "DROP QUERY copying");
    run(admin, "CREATE OR REPLACE SUBSCRIPTION told AS SELECT STREAM reason FROM clean");
    run(admin, "CREATE MATERIALIZED VIEW later AS SELECT reason FROM copy");
    for (int life = 0; life < 2; life++) {
      for (String made : List.of("copy", "told", "later", "filled", "made", "followed")) {
        assertThat(text(admin, "SELECT * FROM " + made)).contains("hunter1");
        assertThat(catchThrowable(() -> text(reader, "SELECT * FROM " + made)))
            .hasMessageContaining("Only admins read");
      }
      stop();
      serve();
    }

    run(admin, "DROP STREAM copy CASCADE");
    run(admin, "CREATE STREAM copy (reason STRING) WITH (TYPE='memory')");
    run(admin, "INSERT INTO copy VALUES ('new')");
    assertThat(text(reader, "SELECT * FROM copy")).isEqualTo("new");
  }

  @Test
  void theErrorsOfWhatIsMadeFromErrors() throws Exception {
    String timed =
        "CREATE STREAM timed (reason STRING, ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts')";
    String untimely =
        "CREATE QUERY timing AS INSERT INTO timed SELECT STREAM %s, CAST(NULL AS DATETIME) FROM %s";
    run(admin, "CREATE STREAM numbers (n BIGINT) WITH (TYPE='memory')");
    run(admin, "CREATE STREAM copy (reason STRING) WITH (TYPE='memory')");
    run(admin, timed);
    run(
        admin,
        "CREATE QUERY q AS INSERT INTO numbers SELECT STREAM CAST('hunter' || CAST(v AS STRING) AS"
            + " BIGINT) FROM s");
    run(admin, "CREATE MATERIALIZED VIEW m AS SELECT CAST(reason AS BIGINT) AS n FROM copy");
    run(
        admin,
        "CREATE SUBSCRIPTION told AS SELECT STREAM CAST('shared' || CAST(v AS STRING) AS BIGINT) AS"
            + " n FROM s");
    run(admin, untimely.formatted("reason", "copy"));
    ResultSet live =
        reader
            .createStatement()
            .executeQuery("SELECT STREAM reason, payload FROM sys.errors LIMIT 4");
    run(
        admin,
        "CREATE QUERY copying AS INSERT INTO copy SELECT STREAM reason FROM sys.errors WHERE"
            + " query_id = 'q'");
    run(admin, "INSERT INTO s VALUES (1)");

    assertThat(text(live)).contains("shared1").doesNotContain("hunter");
    assertThat(
            text(
                admin,
                "SELECT stream_name FROM sys.errors WHERE payload LIKE '%hunter%' ORDER BY 1"))
        .isEqualTo("copy timed");
    assertNothingLeaks();

    run(admin, "DROP QUERY q");
    run(admin, "DROP STREAM timed CASCADE");
    assertNothingLeaks();
    run(admin, timed);
    run(admin, untimely.formatted("'open'", "s"));
    run(admin, "INSERT INTO s VALUES (2)");
    await().until(() -> text(reader, "SELECT payload FROM sys.errors").contains("open"));
    assertNothingLeaks();
  }

  @Test
  void aStatementClosesATableOnlyIfItCopiesSecrets() throws Exception {
    run(admin, "CREATE STREAM t (r STRING) WITH (TYPE='memory')");
    run(admin, "CREATE QUERY q AS INSERT INTO t SELECT STREAM 'hunter' FROM s");
    run(admin, "CREATE TABLE texts AS SELECT * FROM sys.queries");
    run(admin, "CREATE TABLE counts AS SELECT id, rows_in FROM sys.queries WHERE id = 'q'");
    run(admin, "DELETE FROM counts WHERE id IN (SELECT query_id FROM sys.errors)");

    assertThat(catchThrowable(() -> text(reader, "SELECT * FROM texts")))
        .hasMessageContaining("Only admins read");
    assertThat(text(reader, "SELECT * FROM counts")).isEqualTo("q 0");
  }

  @Test
  void aReaderCannotAcknowledge() throws Exception {
    run(admin, "CREATE SUBSCRIPTION q AS SELECT STREAM v FROM s");
    run(writer, "INSERT INTO s VALUES (7), (8)");

    assertThat(catchThrowable(() -> run(reader, "ACKNOWLEDGE q TO 2")))
        .hasMessageContaining("writer");
    run(writer, "ACKNOWLEDGE q TO 1");

    assertThat(text(reader, "SELECT * FROM q")).isEqualTo("2 8");
  }

  @Test
  void aServerThatRepeatsHeadersAndBody() throws Exception {
    HttpServer echo =
        echo(
            400,
            exchange ->
                "bad key " + exchange.getRequestHeaders().getFirst("X-Key") + " or token hunter2b");
    run(
        admin,
        "CREATE SINK o WITH (TYPE='http', DATASOURCE='http://127.0.0.1:%d', HEADERS='{\"X-Key\": \"hunter2a\"}', DATA_TEMPLATE='token=hunter2b&v={{.v}}', BODY_TYPE='form', METHOD='put')"
            .formatted(echo.getAddress().getPort()));
    run(admin, "CREATE QUERY q AS INSERT INTO o SELECT STREAM v FROM s");
    run(admin, "INSERT INTO s VALUES (1)");

    await().until(() -> text(admin, "SELECT reason FROM sys.errors").contains("answered 400"));
    assertThat(text(admin, "SELECT reason FROM sys.errors")).doesNotContain("hunter");
    assertNothingLeaks();
  }

  private HttpServer echo(int status, Function<HttpExchange, String> answers) throws IOException {
    HttpServer echo =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    echo.createContext(
        "/",
        exchange -> {
          byte[] answer = answers.apply(exchange).getBytes(StandardCharsets.UTF_8);
          exchange.sendResponseHeaders(status, answer.length);
          exchange.getResponseBody().write(answer);
          exchange.close();
        });
    echo.start();
    resources.push(() -> echo.stop(0));
    return echo;
  }

  private void assertNothingLeaks() throws Exception {
    assertThat(everything()).doesNotContainIgnoringCase("hunter");
  }

  /** All that the reader can ask for without naming an object. */
  private String everything() throws Exception {
    StringBuilder all = new StringBuilder(overview());
    for (String kind :
        List.of("STREAMS", "TABLES", "VIEWS", "SINKS", "CONNECTIONS", "SCHEMAS", "QUERIES")) {
      all.append(text(reader, "SHOW " + kind));
    }
    for (String table : List.of("streams", "queries", "subscriptions", "errors")) {
      all.append(text(reader, "SELECT * FROM sys." + table));
    }
    return all.append(text(reader.getMetaData().getTables(null, null, "%", null)))
        .append(text(reader.getMetaData().getColumns(null, null, "%", "%")))
        .append(send("metrics", "GET", ""))
        .append(send("console", "POST", "{\"call\":\"catalog\"}"))
        .toString();
  }

  private String overview() throws Exception {
    return send("console", "POST", "{\"call\":\"status\"}");
  }

  private String send(String path, String method, String body) throws Exception {
    String login = Base64.getEncoder().encodeToString("reader:pw".getBytes(StandardCharsets.UTF_8));
    HttpResponse<String> answer =
        HTTP.send(
            HttpRequest.newBuilder(URI.create(gateway.consoleUrl() + path))
                .header("Authorization", "Basic " + login)
                .header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build(),
            HttpResponse.BodyHandlers.ofString());
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    return answer.body();
  }

  private void serve() throws SQLException {
    Settings settings =
        Settings.DEFAULTS
            .with(Setting.CONFIG_DIR, config.toString())
            .with(Setting.DATA_DIR, config.resolve("data").toString());
    Engine engine = LocalEngine.start(settings);
    resources.push(engine);
    Access access =
        new Access(
            UserDirectory.of(new UsersFile(config.resolve("users"))), Optional.empty(), List.of());
    gateway = Gateway.start(engine, settings, "127.0.0.1", 0, access);
    resources.push(gateway);
    admin = connect("admin");
    reader = connect("reader");
    writer = connect("writer");
  }

  private Connection connect(String user) throws SQLException {
    Connection connection = DriverManager.getConnection(gateway.jdbcUrl(), user, "pw");
    resources.push(connection);
    return connection;
  }

  private static void run(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private static String text(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      return text(statement.executeQuery(sql));
    }
  }

  private static String text(ResultSet rows) throws SQLException {
    StringJoiner text = new StringJoiner(" ");
    while (rows.next()) {
      for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
        text.add(rows.getString(column));
      }
    }
    return text.toString();
  }
}
