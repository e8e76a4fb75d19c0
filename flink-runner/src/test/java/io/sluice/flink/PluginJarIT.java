package io.sluice.flink;

import static io.sluice.tck.outside.Sluice.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.sluice.tck.Results;
import io.sluice.tck.outside.GatewayProcess;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What shows only with the built jars, where Flink's client and each job have a class loader. */
class PluginJarIT {
  private static final String QUERY =
      "CREATE QUERY q WITH (ENGINE='flink', CONF_KEY='%s') AS INSERT INTO copy SELECT STREAM v FROM"
          + " s";

  @TempDir static Path home;
  private static SmallCluster cluster;
  private static GatewayProcess gateway;
  private static Connection connection;

  @BeforeAll
  static void start(@TempDir Path clusterFiles) throws Exception {
    Path plugins = Files.createDirectories(home.resolve("config/plugins"));
    Files.copy(Path.of("target/sluice-flink.jar"), plugins.resolve("sluice-flink.jar"));
    Files.copy(
        Path.of(org.h2.Driver.class.getProtectionDomain().getCodeSource().getLocation().toURI()),
        plugins.resolve("h2.jar"));
    // The cluster is in this JVM, so a job finds the test-only types and needs its own copy of
    // them.
    ToolProvider.findFirst("jar")
        .orElseThrow()
        .run(
            System.out,
            System.err,
            "cf",
            plugins.resolve("cases.jar").toString(),
            "-C",
            "target/test-classes",
            "io/sluice/flink/cases");
    Files.createFile(home.resolve("s.jsonl"));
    cluster = new SmallCluster(clusterFiles, 1, 0);
    gateway = new GatewayProcess(home, "--config-dir config");
    connection = gateway.start();
    run(cluster.connection());
    run("CREATE STREAM s (v BIGINT) WITH (TYPE='file', DATASOURCE='s.jsonl', FOLLOW=true)");
    run("CREATE SINK copy WITH (TYPE='file', DATASOURCE='copy.csv')");
  }

  @AfterEach
  void leavesNoStackTraceInTheLog() throws Exception {
    run("DROP QUERY IF EXISTS q");
    assertThat(gateway.process().errors()).doesNotContain("\tat ");
  }

  @AfterAll
  static void stop() throws Exception {
    connection.close();
    gateway.close();
    cluster.close();
  }

  @Test
  void saysWhyAJobHasFailed() throws Exception {
    run(QUERY.formatted("cluster"));
    Path copy = Files.writeString(home.resolve("copy.csv"), "another,header\n");
    Files.writeString(home.resolve("s.jsonl"), "{\"v\":1}\n", StandardOpenOption.APPEND);
    eventually(
        () ->
            assertThat(
                    Results.rows(
                            connection, "SELECT state, problem FROM sys.queries WHERE id = 'q'")
                        .get(0))
                .startsWith("failed|")
                .contains("copy.csv", "header"));

    Files.delete(copy);
    run("RESUME QUERY q");
    eventually(() -> assertThat(copy).hasContent("v\n1"));
  }

  @Test
  void leavesNoDriverInTheTaskManager() throws Exception {
    Files.writeString(home.resolve("once.jsonl"), "{\"v\":1}\n");
    StringWriter log = new StringWriter();
    try (Warehouse warehouse = new Warehouse()) {
      warehouse.run("CREATE TABLE seen (v BIGINT)");
      run(warehouse.connection());
      run("CREATE STREAM once (v BIGINT) WITH (TYPE='file', DATASOURCE='once.jsonl')");
      run("CREATE SINK seen WITH (TYPE='jdbc', CONF_KEY='warehouse', DATASOURCE='seen')");
      // Nothing else shows the drivers of another class loader.
      DriverManager.setLogWriter(new PrintWriter(log));
      run(
          "CREATE QUERY q WITH (ENGINE='flink', CONF_KEY='cluster') AS INSERT INTO seen SELECT"
              + " STREAM v FROM once");
      eventually(() -> assertThat(warehouse.rows("seen")).containsExactly("1"));
      eventually(
          () ->
              assertThat(drivers(log, "DriverManager.deregisterDriver: "))
                  .isNotEmpty()
                  .containsAll(drivers(log, "registerDriver: ")));
    } finally {
      DriverManager.setLogWriter(null);
    }
  }

  @Test
  void namesAStateDirectoryThatCannotBeWritten() {
    String url = cluster.flink().getRestAddress().join().toString();
    assertThatThrownBy(() -> createAt(url, home.resolve("s.jsonl/state").toString()))
        .hasMessageContainingAll("cannot write to the connection's STATE_DIR", "s.jsonl")
        .hasMessageNotContaining("RESUME");
    assertThatThrownBy(() -> createAt(url, "nowhere://bucket/state"))
        .hasMessageContainingAll("STATE_DIR", "scheme 'nowhere'");
  }

  @Test
  void refusesAnotherReleaseOfFlink() {
    assertThatThrownBy(
            () ->
                createAtServerOf(
                    """
                    {"refresh-interval":3000,"timezone-name":"UTC","timezone-offset":0,
                     "flink-version":"2.1.0","flink-revision":"0","features":{"web-submit":false,
                     "web-cancel":true,"web-rescale":false,"web-history":false}}
                    """))
        .hasMessageContainingAll("runs Flink 2.1.0", "is for Flink 2.2 or 2.3");
  }

  @Test
  void saysWhatIsWrongWithAUrl() {
    assertThatThrownBy(() -> createAtServerOf("<html></html>"))
        .hasMessageContaining("is not Flink's REST API");
    String secure = "https://127.0.0.1:" + cluster.flink().getRestAddress().join().getPort();
    assertThatThrownBy(() -> createAt(secure, "/state")).hasMessageContaining("without TLS");
  }

  private static List<String> drivers(StringWriter log, String prefix) {
    return log.toString()
        .lines()
        .filter(line -> line.startsWith(prefix))
        .map(line -> line.replaceAll(".*[ =]([\\w.]+@\\w+).*", "$1"))
        .toList();
  }

  private static void createAtServerOf(String answer) throws IOException, SQLException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          byte[] body = answer.getBytes(StandardCharsets.UTF_8);
          exchange.sendResponseHeaders(200, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    server.start();
    try {
      createAt("127.0.0.1:" + server.getAddress().getPort(), "/state");
    } finally {
      server.stop(0);
    }
  }

  private static void createAt(String url, String stateDirectory) throws SQLException {
    run(
        "CREATE OR REPLACE CONNECTION other WITH (TYPE='flink', URL='%s', STATE_DIR='%s')"
            .formatted(url, stateDirectory));
    run(QUERY.formatted("other"));
  }

  private static void run(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
