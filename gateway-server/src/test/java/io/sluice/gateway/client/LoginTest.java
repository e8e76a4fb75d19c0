package io.sluice.gateway.client;

import static io.sluice.gateway.client.Database.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.sluice.engine.api.Engine;
import io.sluice.engine.api.Role;
import io.sluice.engine.local.LocalEngine;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.http.Access;
import io.sluice.gateway.http.Gateway;
import io.sluice.gateway.login.PasswordHash;
import io.sluice.gateway.login.User;
import io.sluice.gateway.login.UserDirectory;
import io.sluice.gateway.login.UsersFile;
import io.sluice.jdbc.Appender;
import io.sluice.jdbc.SluiceConnection;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLInvalidAuthorizationSpecException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Base64;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A gateway with a user of each role, named after it, whose password is the name and "-pä:ss". */
class LoginTest {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private UsersFile users;
  private Engine engine;
  private Gateway gateway;
  private Connection admin;

  @TempDir Path folder;

  @BeforeEach
  void start() throws SQLException {
    users = new UsersFile(folder.resolve("users"));
    for (Role role : Role.values()) {
      put(role.toString(), role, password(role.toString()));
    }
    engine = own(LocalEngine.start(Settings.DEFAULTS));
    gateway = serve(UserDirectory.of(users));
    admin = connect("admin");
    run(admin, "CREATE STREAM s (v BIGINT, ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts')");
  }

  @AfterEach
  void stop() throws Exception {
    while (!resources.isEmpty()) {
      resources.pop().close();
    }
  }

  @Test
  void aConsoleWhoseLoginHasLapsedIsRefusedWithNoPrompt() throws Exception {
    HttpResponse<String> first = send("POST /console", null, "{}");
    assertThat(first.statusCode()).isEqualTo(401);
    assertThat(first.headers().firstValue("WWW-Authenticate")).isPresent();
    HttpResponse<String> lapsed = send("POST /console", basic("nobody", "wrong"), "{}");
    assertThat(lapsed.statusCode()).isEqualTo(401);
    assertThat(lapsed.headers().firstValue("WWW-Authenticate")).isEmpty();
  }

  @Test
  void everyPathButHealthNeedsTheRightPassword() throws Exception {
    for (String request :
        List.of(
            "POST /",
            "POST /frames",
            "GET /frames",
            "POST /in",
            "GET /metrics",
            "GET /other",
            "GET /",
            "GET /console/main.js")) {
      for (String header :
          Arrays.asList(
              null,
              basic("admin", "wrong"),
              basic("admin", ""),
              basic("admin", password("reader")),
              "Basic !!",
              "Bearer x")) {
        HttpResponse<String> response = send(request, header, "{}");
        assertThat(response.statusCode()).as("%s, %s", request, header).isEqualTo(401);
        assertThat(response.headers().firstValue("WWW-Authenticate").orElseThrow())
            .startsWith("Basic ");
      }
    }
    assertThat(send("GET /health", null, "").statusCode()).isEqualTo(200);
    assertThat(send("GET /metrics", login("reader"), "").body())
        .contains("sluice_logins_refused_total 24");
  }

  @Test
  void aWrongLoginIs28000AndIsNotRetried() throws Exception {
    assertFails("28000", () -> DriverManager.getConnection(gateway.jdbcUrl()))
        .hasMessageContaining("requires a login");
    for (String name : List.of("admin", "nobody")) {
      assertFails("28000", () -> DriverManager.getConnection(gateway.jdbcUrl(), name, "guess"))
          .isInstanceOf(SQLInvalidAuthorizationSpecException.class)
          .hasMessage("The user or the password is wrong");
    }
    assertThat(send("GET /metrics", login("reader"), "").body())
        .contains("sluice_logins_refused_total 2");
  }

  @Test
  void aRefusalReachesASenderOfALargeBody() throws Exception {
    assertThat(send("POST /in", null, " ".repeat(8 << 20)).statusCode()).isEqualTo(401);
  }

  @Test
  void sendersThatStallWithoutALoginHoldNoThread() throws Exception {
    for (int i = 0; i < 60; i++) {
      own(new Socket(InetAddress.getLoopbackAddress(), gateway.port()))
          .getOutputStream()
          .write(
              "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{"
                  .getBytes(StandardCharsets.UTF_8));
    }
    assertThat(admin.isValid(20)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"sluice", "json", "protobuf"})
  void eachRoleIsRefusedWhatIsNotItsOwn(String client) throws Exception {
    Map<String, Role> needs = new LinkedHashMap<>();
    needs.put("SHOW STREAMS", Role.READER);
    needs.put("EXPLAIN SELECT STREAM v FROM s", Role.READER);
    needs.put("SELECT STREAM v FROM s LIMIT 0", Role.READER);
    needs.put("INSERT INTO s VALUES (1, 1)", Role.WRITER);
    needs.put("ADVANCE STREAM s TO 1", Role.WRITER);
    needs.put("CREATE OR REPLACE STREAM t () WITH (TYPE='memory')", Role.ADMIN);
    needs.put("DROP STREAM IF EXISTS t", Role.ADMIN);

    for (Role role : Role.values()) {
      Connection connection = connect(client, role.toString());
      for (Map.Entry<String, Role> need : needs.entrySet()) {
        String sql = need.getKey();
        if (role.includes(need.getValue())) {
          run(connection, sql);
          continue;
        }
        assertFails("42501", () -> run(connection, sql))
            .hasMessageContaining("role " + need.getValue());
        assertFails("42501", () -> connection.prepareStatement(sql).execute());
        Statement batch = connection.createStatement();
        batch.addBatch(sql);
        assertThatThrownBy(batch::executeBatch).hasMessageContaining("Permission denied");
      }
    }
  }

  @Test
  void onlyAdminsRunAnyKindOfDefinition() throws Exception {
    Connection writer = connect("writer");
    for (String sql :
        List.of(
            "CREATE CONNECTION c WITH (TYPE='mqtt')",
            "CREATE STREAM d AS SELECT STREAM v FROM s",
            "CREATE TABLE t (v BIGINT) WITH (TYPE='file', DATASOURCE='t.csv')",
            "CREATE MATERIALIZED VIEW m AS SELECT STREAM count(*) AS n FROM s",
            "CREATE SINK k WITH (TYPE='file', DATASOURCE='k')",
            "CREATE QUERY q AS INSERT INTO k SELECT STREAM v FROM s",
            "ALTER STREAM s ADD COLUMN w BIGINT",
            "PAUSE QUERY q",
            "RESUME QUERY q",
            "DROP STREAM s")) {
      assertFails("42501", () -> run(writer, sql));
    }
  }

  @Test
  void onlyWritersAppendAndPush() throws Exception {
    run(admin, "CREATE STREAM p (v BIGINT) WITH (TYPE='httppush', DATASOURCE='/in')");
    Connection reader = connect("reader");
    ResultSet pushed = reader.createStatement().executeQuery("SELECT STREAM v FROM p LIMIT 1");
    ResultSet appended = reader.createStatement().executeQuery("SELECT STREAM v FROM s LIMIT 1");

    assertThat(send("POST /in", login("reader"), "{\"v\":1}").statusCode()).isEqualTo(403);
    assertThat(send("POST /in", login("writer"), "{\"v\":2}").statusCode()).isEqualTo(200);
    assertFails("42501", () -> reader.unwrap(SluiceConnection.class).appender("s"));
    try (Appender appender = connect("writer").unwrap(SluiceConnection.class).appender("s")) {
      appender.append(3L).append(Instant.EPOCH).endRow();
    }

    assertThat(Database.longs(pushed)).containsExactly(2L);
    assertThat(Database.longs(appended)).containsExactly(3L);
  }

  @Test
  void onlyItsOwnerOrAnAdminCancelsAQuery() throws Exception {
    Connection reader = connect("reader");
    for (Connection allowed : List.of(connect("reader"), admin)) {
      ResultSet rows = reader.createStatement().executeQuery("SELECT STREAM v FROM s");
      String cancel =
          engine.status().queries().stream()
              .filter(query -> "reader".equals(query.user()))
              .map(query -> "CANCEL QUERY '" + query.id() + "'")
              .findAny()
              .orElseThrow();

      assertFails("42501", () -> run(connect("writer"), cancel));
      run(allowed, cancel);
      assertFails("57014", rows::next);
    }
  }

  @Test
  void onlyAWriterChangesOrLocksATableAlsoWithAKeptPlan() throws Exception {
    run(admin, "CREATE TABLE t (v BIGINT)");
    Connection writer = connect("writer");
    Connection reader = connect("reader");
    for (String sql :
        List.of(
            "INSERT INTO t VALUES (1)",
            "INSERT INTO t SELECT v FROM t",
            "UPDATE t SET v = 2",
            "MERGE INTO t USING s ON t.v = s.v WHEN MATCHED THEN DELETE",
            "DELETE FROM t",
            "TRUNCATE t",
            "SELECT v FROM t FOR UPDATE")) {
      assertFails("42501", () -> run(reader, sql));
      writer.prepareStatement(sql).execute();
      assertFails("42501", () -> run(reader, sql));
      assertFails("42501", () -> reader.prepareStatement(sql).execute());
    }
  }

  @Test
  void anIdIsUselessToAnotherUser() throws Exception {
    avatica("reader", "'request':'openConnection'");
    String statement =
        "'statementId':"
            + new ObjectMapper()
                .readTree(avatica("reader", "'request':'createStatement'"))
                .get("statementId");
    avatica(
        "reader",
        "'request':'prepareAndExecute','maxRowsInFirstFrame':1,'sql':'VALUES 41, 42'," + statement);
    String fetch = "'request':'fetch','offset':1," + statement;

    assertThat(avatica("admin", fetch)).contains("08006");
    avatica("admin", "'request':'openConnection'");
    assertThat(avatica("admin", fetch)).contains("08006");
    avatica("admin", "'request':'closeStatement'," + statement);
    avatica("admin", "'request':'closeConnection'");

    assertThat(avatica("reader", fetch)).contains("[[42]]");
  }

  @Test
  void aChangeToTheFileTakesEffectOnOpenConnections() throws Exception {
    Connection writer = connect("writer");
    PreparedStatement insert = writer.prepareStatement("INSERT INTO s VALUES (?, 1)");
    insert.setLong(1, 1);
    assertThat(insert.executeUpdate()).isEqualTo(1);
    Appender appender = writer.unwrap(SluiceConnection.class).appender("s");

    put("writer", Role.READER, password("writer"));
    assertFails("42501", insert::executeUpdate);
    insert.addBatch();
    assertFails("42501", insert::executeBatch);
    appender.append(3L).append(Instant.EPOCH).endRow();
    assertFails("42501", appender::flush);

    ResultSet rows = writer.createStatement().executeQuery("SELECT STREAM v FROM s");
    put("writer", Role.WRITER, "another");
    assertFails("28000", rows::next);
    assertThat(writer.isValid(5)).isFalse();
    own(DriverManager.getConnection(gateway.jdbcUrl(), "writer", "another"));

    users.remove("admin");
    assertFails("28000", () -> run(admin, "SHOW STREAMS"));
  }

  @Test
  void anUpgradedSocketLosesItsRoleAndItsLoginAtOnce() throws Exception {
    Connection writer = connect("writer");
    QuickCallsTest.upgrade(writer);

    put("writer", Role.READER, password("writer"));
    assertFails("42501", () -> run(writer, "INSERT INTO s VALUES (1, 1)"));
    users.remove("writer");
    assertFails("28000", () -> run(writer, "SELECT 7"));
  }

  @Test
  void aChangeOfRoleFailsAnOpenTransaction() throws Exception {
    Connection writer = connect("writer");
    writer.setAutoCommit(false);
    run(writer, "INSERT INTO s VALUES (1, 1)");

    put("writer", Role.READER, password("writer"));

    assertFails("40000", writer::commit).hasMessageContaining("another role");
    run(writer, "ROLLBACK");
    assertThat(Database.longs(writer.createStatement().executeQuery("SELECT v FROM s"))).isEmpty();
  }

  @Test
  void aFileThatAppearsTurnsLoginOnAndOneThatIsLostLetsNobodyIn() throws Exception {
    users = new UsersFile(folder.resolve("later"));
    gateway = serve(UserDirectory.onceThereIs(users));
    assertThat(send("GET /metrics", null, "").statusCode()).isEqualTo(200);

    put("reader", Role.READER, password("reader"));
    Files.writeString(users.path(), "a faulty line\n", StandardOpenOption.APPEND);
    assertThat(send("GET /metrics", null, "").statusCode()).isEqualTo(401);
    assertThat(send("GET /metrics", login("reader"), "").statusCode()).isEqualTo(200);

    Files.delete(users.path());
    assertThat(send("GET /metrics", null, "").statusCode()).isEqualTo(401);
    assertThat(send("GET /metrics", login("reader"), "").statusCode()).isEqualTo(401);
  }

  @Test
  void aStockClientWithAWrongPasswordIsRefused() {
    for (String serialization : List.of("json", "protobuf")) {
      assertThatThrownBy(() -> stock(serialization, "admin", "guess"))
          .hasStackTraceContaining("401");
    }
  }

  @Test
  void withUsersAnyHostIsServedButNoForeignPage() throws Exception {
    for (String origin : List.of("", "Origin: http://page.example\r\n")) {
      try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), gateway.port())) {
        String request =
            "GET /metrics HTTP/1.0\r\nHost: proxy.example\r\nAuthorization: %s\r\n%s\r\n"
                .formatted(login("reader"), origin);
        socket.getOutputStream().write(request.getBytes(StandardCharsets.UTF_8));
        assertThat(new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
            .startsWith(origin.isEmpty() ? "HTTP/1.1 200" : "HTTP/1.1 403");
      }
    }
  }

  private Gateway serve(UserDirectory directory) {
    Access access = new Access(directory, Optional.empty(), List.of());
    return own(Gateway.start(engine, Settings.DEFAULTS, "127.0.0.1", 0, access));
  }

  private void put(String name, Role role, String password) {
    users.put(new User(name, role, PasswordHash.of(password, 1)));
  }

  private Connection connect(String name) throws SQLException {
    return own(DriverManager.getConnection(gateway.jdbcUrl(), name, password(name)));
  }

  private Connection connect(String client, String name) throws SQLException {
    return client.equals("sluice") ? connect(name) : own(stock(client, name, password(name)));
  }

  private Connection stock(String serialization, String name, String password) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:avatica:remote:url=http://127.0.0.1:%d;serialization=%s;authentication=BASIC;avatica_user=%s;avatica_password=%s"
            .formatted(gateway.port(), serialization, name, password));
  }

  private String avatica(String name, String fields) throws Exception {
    return send("POST /", login(name), ("{'connectionId':'c'," + fields + "}").replace('\'', '"'))
        .body();
  }

  private HttpResponse<String> send(String request, String authorization, String body)
      throws Exception {
    String[] parts = request.split(" ");
    HttpRequest.Builder builder =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + gateway.port() + parts[1]))
            .method(parts[0], HttpRequest.BodyPublishers.ofString(body));
    if (authorization != null) {
      builder.header("Authorization", authorization);
    }
    return HTTP.send(builder.build(), HttpResponse.BodyHandlers.ofString());
  }

  private <T extends AutoCloseable> T own(T resource) {
    resources.push(resource);
    return resource;
  }

  private static void run(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private static String password(String name) {
    return name + "-pä:ss";
  }

  private static String login(String name) {
    return basic(name, password(name));
  }

  private static String basic(String name, String password) {
    return "Basic "
        + Base64.getEncoder()
            .encodeToString((name + ":" + password).getBytes(StandardCharsets.UTF_8));
  }
}
