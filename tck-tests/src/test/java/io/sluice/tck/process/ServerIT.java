package io.sluice.tck.process;

import static io.sluice.tck.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.gateway.broker.EmbeddedBroker;
import io.sluice.gateway.demo.SimulatedSensors;
import java.io.File;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ServerIT {
  private static final int ENDED_BY_SIGTERM = 143;

  @TempDir Path directory;

  @Test
  void theThinJarAloneReadsATopicThroughTheServerJar() throws Exception {
    try (Child server = Child.sluice(directory, "server --port 0 --embedded-broker 0 --in-memory");
        SimulatedSensors sensors =
            SimulatedSensors.start(server.awaitBrokerUrl(), Throwable::printStackTrace);
        Child client =
            Child.example(
                directory, List.of(Child.DRIVER_JAR), "FirstQuery", server.awaitJdbcUrl())) {
      assertThat(client.awaitCleanExit(0)).hasSize(5).allMatch(line -> line.startsWith("boiler "));
      assertThat(server.errors()).isEmpty();
      assertThat(server.output()).contains("In memory: nothing is stored");
      assertThat(directory).isEmptyDirectory();
    }
  }

  @Test
  void storesInTheWorkingDirectoryUnlessToldOtherwise() throws Exception {
    Path data = directory.toRealPath().resolve("sluice-data");
    try (Child server = Child.sluice(directory, "server --port 0");
        Connection connection = DriverManager.getConnection(server.awaitJdbcUrl());
        Statement statement = connection.createStatement()) {
      assertThat(server.awaitOutput("Data directory: .*(?=\\R)")).endsWith(": " + data);
      statement.execute("CREATE STREAM s (v BIGINT) WITH (TYPE='memory', RETAIN='30d')");
      statement.execute("INSERT INTO s VALUES (7)");

      try (Child second = Child.sluice(directory, "server --port 0")) {
        assertThat(second.awaitExit()).isOne();
        assertThat(second.errors())
            .hasLineCount(1)
            .contains(data.toString(), "in use", "--data-dir", "--in-memory");
      }
    }
    try (Child server = Child.sluice(directory, "server --port 0");
        Connection connection = DriverManager.getConnection(server.awaitJdbcUrl())) {
      assertThat(firstColumn(connection, "SELECT v FROM s")).containsExactly("7");
    }
  }

  static Stream<List<Path>> embeddingClasspaths() {
    return Stream.of(List.of(Child.SERVER_JAR), List.of(Child.DRIVER_JAR, Child.SERVER_JAR));
  }

  @ParameterizedTest
  @MethodSource("embeddingClasspaths")
  void theServerJarServesEmbeddedUrls(List<Path> jars) throws Exception {
    try (Child program = Child.example(directory, jars, "AppendReadings", "jdbc:sluice:mem:jar")) {
      assertThat(program.awaitCleanExit(0)).hasSize(3).startsWith("2025-06-01T08:00:00Z 1770");
    }
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void runsItsInitFileAndStopsCleanlyOnSigterm() throws Exception {
    String script =
        """
        -- Saved on Windows; with a byte order mark.
        CREATE STREAM "a;b" (v BIGINT) WITH (TYPE='memory');

        CREATE STREAM s (v BIGINT)
        WITH (DATASOURCE='t')
        """;
    Files.writeString(directory.resolve("init.sql"), "\uFEFF" + script.replace("\n", "\r\n"));
    try (Child server =
            Child.sluice(directory, "server --port 0 --embedded-broker 0 --init init.sql");
        Connection connection =
            DriverManager.getConnection(server.awaitJdbcUrl() + "?retryTimeout=1s")) {
      URI health = URI.create(server.awaitJdbcUrl().replace("jdbc:sluice", "http") + "/health");
      assertThat(((HttpURLConnection) health.toURL().openConnection()).getResponseCode())
          .isEqualTo(200);
      assertThat(firstColumn(connection, "SHOW STREAMS")).containsExactlyInAnyOrder("a;b", "s");
      ResultSet rows = connection.createStatement().executeQuery("SELECT STREAM v FROM s");

      server.signal("TERM");

      assertThatThrownBy(rows::next)
          .isInstanceOfSatisfying(
              SQLException.class, e -> assertThat(e.getSQLState()).startsWith("08"));
      assertThat(server.awaitCleanExit(ENDED_BY_SIGTERM)).endsWith("Sluice has stopped");
    }
  }

  @Test
  void aKilledClientsQueryIsFreedAfterTheLease() throws Exception {
    String classpath =
        Child.DRIVER_JAR + File.pathSeparator + Path.of("target/test-classes").toAbsolutePath();
    try (Child server = Child.sluice(directory, "server --port 0 --client-lease 3s");
        Connection connection = DriverManager.getConnection(server.awaitJdbcUrl())) {
      connection.createStatement().execute("CREATE STREAM s (v BIGINT) WITH (TYPE='memory')");
      ResultSet survivor = connection.createStatement().executeQuery("SELECT STREAM v FROM s");
      List<String> before = firstColumn(connection, "SHOW QUERIES");
      assertThat(before).hasSize(1);

      try (Child client =
          Child.java(
              directory,
              List.of(
                  "-cp",
                  classpath,
                  WaitingClient.class.getName(),
                  server.awaitJdbcUrl(),
                  "SELECT STREAM v FROM s"))) {
        client.awaitOutput("waiting");
        assertThat(firstColumn(connection, "SHOW QUERIES")).hasSize(2);
        client.kill();
      }

      await()
          .atMost(Duration.ofSeconds(45))
          .until(() -> firstColumn(connection, "SHOW QUERIES").equals(before));
      connection.createStatement().execute("INSERT INTO s VALUES (7)");
      assertThat(survivor.next()).isTrue();
      assertThat(survivor.getLong(1)).isEqualTo(7);
    }
  }

  @Test
  void anOpenResultSetOutlivesABrokerRestart() throws Exception {
    try (EmbeddedBroker first = EmbeddedBroker.start(0);
        Child server = Child.sluice(directory, "server --port 0 --mqtt " + first.url());
        Connection connection = DriverManager.getConnection(server.awaitJdbcUrl());
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE STREAM s (v BIGINT) WITH (DATASOURCE='t')");
      ResultSet rows = statement.executeQuery("SELECT STREAM v FROM s");
      publish(first, "{\"v\":1}");
      assertThat(rows.next()).isTrue();
      assertThat(rows.getLong(1)).isEqualTo(1);

      first.close();
      await()
          .atMost(Child.PATIENCE)
          .until(
              () ->
                  warnings(rows).contains("Lost the connection to the MQTT broker " + first.url()));
      try (EmbeddedBroker second = EmbeddedBroker.start(first.port())) {
        await()
            .atMost(Child.PATIENCE)
            .until(() -> warnings(rows).toLowerCase(Locale.ROOT).contains("reconnected"));
        publish(second, "{\"v\":2}");
        assertThat(rows.next()).isTrue();
        assertThat(rows.getLong(1)).isEqualTo(2);
      }
    }
  }

  @Test
  void anUnreachableBrokerIsNamed() throws Exception {
    // Bound, so that nothing else can take the port, but not listening.
    try (Socket closed = new Socket()) {
      closed.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      String broker = "tcp://127.0.0.1:" + closed.getLocalPort();
      try (Child server = Child.sluice(directory, "server --port 0 --mqtt " + broker);
          Connection connection = DriverManager.getConnection(server.awaitJdbcUrl());
          Statement statement = connection.createStatement()) {
        statement.execute("CREATE STREAM s (v BIGINT) WITH (DATASOURCE='t')");

        assertThatThrownBy(() -> statement.executeQuery("SELECT STREAM v FROM s"))
            .isInstanceOfSatisfying(
                SQLException.class, e -> assertThat(e.getSQLState()).isEqualTo("58030"))
            .hasMessageContaining("MQTT broker " + broker)
            .hasMessageNotContaining("Exception");
        assertThat(firstColumn(connection, "SHOW QUERIES")).isEmpty();
        assertThat(server.errors()).isEmpty();
      }
    }
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aFullEmbeddedBrokerDisconnectsThePublisherAndSaysSo() throws Exception {
    List<String> arguments =
        List.of(
            "-Xmx128m",
            "-jar",
            Child.SERVER_JAR.toString(),
            "server",
            "--port",
            "0",
            "--in-memory",
            "--embedded-broker",
            "0");
    try (Child server = Child.java(directory, arguments);
        MqttClient client =
            new MqttClient(server.awaitBrokerUrl(), "absent", new MemoryPersistence())) {
      MqttConnectOptions lasting = new MqttConnectOptions();
      lasting.setCleanSession(false);
      client.connect(lasting);
      client.subscribe("t", 1);
      client.disconnect();

      MqttClient publisher =
          new MqttClient(server.awaitBrokerUrl(), "publisher", new MemoryPersistence());
      publisher.connect();
      assertThatThrownBy(
              () -> {
                for (int mebibytes = 0; mebibytes < 32; mebibytes++) {
                  publisher.publish("t", new byte[1 << 20], 1, false);
                }
              })
          .isInstanceOfSatisfying(
              MqttException.class,
              e ->
                  assertThat(e.getReasonCode())
                      .isEqualTo(MqttException.REASON_CODE_CONNECTION_LOST));
      server.signal("TERM");
      server.awaitExit();
      assertThat(server.errors()).contains("refused a message", "is full").hasLineCount(1);
      assertThat(directory).isEmptyDirectory();
    }
  }

  private static List<String> firstColumn(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      List<String> values = new ArrayList<>();
      while (rows.next()) {
        values.add(rows.getString(1));
      }
      return values;
    }
  }

  private static String warnings(ResultSet rows) throws SQLException {
    return Stream.iterate(rows.getWarnings(), Objects::nonNull, SQLWarning::getNextWarning)
        .map(SQLWarning::getMessage)
        .collect(Collectors.joining("\n"));
  }

  private static void publish(EmbeddedBroker broker, String message) throws MqttException {
    try (MqttClient client = new MqttClient(broker.url(), "publisher", new MemoryPersistence())) {
      client.connect();
      client.publish("t", message.getBytes(StandardCharsets.UTF_8), 1, false);
      client.disconnect();
    }
  }
}
