package io.sluice.flink;

import static io.sluice.tck.outside.Sluice.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.Results;
import io.sluice.tck.outside.Kafka;
import io.sluice.tck.outside.MockRegistry;
import io.sluice.tck.outside.Ports;
import io.sluice.tck.process.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The unpacked archive and a distribution of Flink, each started by its own scripts and with its
 * own defaults. {@code .ci/flink-distribution} installs Flink.
 */
class DistributionSuite {
  private static final Path ARCHIVE =
      Path.of(System.getProperty("sluice.archive")).toAbsolutePath();
  private static final Path FLINK = Path.of(System.getProperty("flink.home"));
  private static final String ON_FLINK =
      "CREATE QUERY q WITH (ENGINE='flink', CONF_KEY='cluster') AS ";
  private static final Deque<AutoCloseable> STARTED = new ArrayDeque<>();

  @TempDir private static Path home;
  private static Kafka kafka;
  private static Warehouse warehouse;
  private static Connection connection;

  @BeforeAll
  static void start() throws Exception {
    Child tar = launch(Path.of("tar"), "xzf " + ARCHIVE + " --strip-components=1");
    assertThat(tar.awaitExit()).as(tar.errors()).isZero();
    Path plugins = home.resolve("config/plugins");
    Files.copy(home.resolve("lib/sluice-flink.jar"), plugins.resolve("sluice-flink.jar"));
    Files.copy(
        Path.of(org.h2.Driver.class.getProtectionDomain().getCodeSource().getLocation().toURI()),
        plugins.resolve("h2.jar"));
    int port = Ports.free();
    String flink =
        "start-foreground -D rest.port=%d -D rest.bind-address=localhost -D jobmanager.rpc.port=%d -D taskmanager.numberOfTaskSlots=6 -D io.tmp.dirs=%s -D web.tmpdir=%<s"
            .formatted(port, Ports.free(), home);
    Child jobManager = launch(FLINK.resolve("bin/jobmanager.sh"), flink);
    Child gateway =
        launch(
            home.resolve("bin/sluice"),
            "server --config-dir config --data-dir data --files-dir . --port 0");
    kafka = keep(new Kafka(Files.createDirectory(home.resolve("kafka"))));
    warehouse = keep(new Warehouse());
    jobManager.awaitOutput("Rest endpoint listening");
    launch(FLINK.resolve("bin/taskmanager.sh"), flink).awaitOutput("Successful registration");
    connection = keep(DriverManager.getConnection(gateway.awaitJdbcUrl()));
    run(
        "CREATE CONNECTION cluster WITH (TYPE='flink', URL='http://localhost:%d', STATE_DIR='%s')"
            .formatted(port, home.resolve("state")),
        warehouse.connection(),
        Readings.connection(kafka));
  }

  @AfterEach
  void dropJobs() throws SQLException {
    for (String query : jobs("id")) {
      run("DROP QUERY " + query);
    }
  }

  @AfterAll
  static void stop() throws Exception {
    while (!STARTED.isEmpty()) {
      STARTED.pop().close();
    }
  }

  @Test
  void rescaledJobsGiveTheRowsOfTheLocalEngine() throws Exception {
    List<Twins> queries =
        Twins.ALL.stream().filter(twins -> Set.of("hops", "pairs").contains(twins.name())).toList();
    Readings readings = new Readings(kafka, "r", 3);
    run(readings.stream());
    for (Twins twins : queries) {
      twins.createTables(warehouse);
      run(twins.statements(2));
    }
    readings.send(3000);
    eventually(() -> assertThat(warehouse.rows("hops_flink")).isNotEmpty());
    run("RESUME QUERY hops WITH (PARALLELISM=3)");
    readings.send(3000);
    readings.closeWindows();
    for (Twins twins : queries) {
      twins.awaitSameRows(warehouse, connection, readings.latestCti());
    }
    eventually(
        () ->
            assertThat(jobs("state, rows_in > 0, late + rejected")).containsOnly("running|true|0"));
  }

  @Test
  void aJobWritesAvroWithItsRegistry() throws Exception {
    Files.writeString(home.resolve("once.jsonl"), "{\"n\":7}\n");
    kafka.createTopic("framed", 1, Map.of());
    String keys = "WITH (TYPE='kafka', CONF_KEY='registered', FORMAT='avro', DATASOURCE='framed')";
    try (MockRegistry registry = new MockRegistry(null)) {
      run(
          "CREATE CONNECTION registered WITH (TYPE='kafka', SERVER='%s', START_OFFSET='earliest', SCHEMA_REGISTRY_URL='%s')"
              .formatted(kafka.server(), registry.url()),
          "CREATE STREAM once (n BIGINT) WITH (TYPE='file', DATASOURCE='once.jsonl')",
          "CREATE SINK framing " + keys,
          "CREATE STREAM framed () " + keys,
          ON_FLINK + "INSERT INTO framing SELECT STREAM n FROM once");
      eventually(() -> assertThat(jobs("state")).containsExactly("finished"));
      assertThat(Results.rows(connection, "SELECT STREAM * FROM framed LIMIT 1"))
          .containsExactly("{\"n\":7}");
    }
  }

  @Test
  void aFailedJobSaysWhyAndIsResumed() throws Exception {
    Path events = Files.createFile(home.resolve("s.jsonl"));
    run(
        "CREATE STREAM s (v BIGINT) WITH (TYPE='file', DATASOURCE='s.jsonl', FOLLOW=true)",
        "CREATE SINK copy WITH (TYPE='file', DATASOURCE='copy.csv')",
        ON_FLINK + "INSERT INTO copy SELECT STREAM v FROM s");
    Path copy = Files.writeString(home.resolve("copy.csv"), "another,header\n");
    Files.writeString(events, "{\"v\":1}\n", StandardOpenOption.APPEND);
    eventually(
        () -> assertThat(jobs("state, problem").get(0)).startsWith("failed|").contains("header"));

    Files.delete(copy);
    run("RESUME QUERY q");
    eventually(() -> assertThat(copy).hasContent("v\n1"));
  }

  private static Child launch(Path script, String arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(script.toString()));
    command.addAll(List.of(arguments.split(" ")));
    ProcessBuilder process = new ProcessBuilder(command).directory(home.toFile());
    process.environment().put("JAVA_HOME", System.getProperty("java.home"));
    process.environment().put("FLINK_PID_DIR", home.toString());
    return keep(new Child(process));
  }

  private static <T extends AutoCloseable> T keep(T started) {
    STARTED.push(started);
    return started;
  }

  private static List<String> jobs(String columns) throws SQLException {
    return Results.rows(
        connection, "SELECT " + columns + " FROM sys.queries WHERE id IN ('q', 'hops', 'pairs')");
  }

  private static void run(String... statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }
}
