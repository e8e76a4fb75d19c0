package io.sluice.tck.outside;

import static io.sluice.tck.Results.assertFails;
import static io.sluice.tck.Results.rest;
import static io.sluice.tck.Results.rows;
import static io.sluice.tck.Results.take;
import static io.sluice.tck.Results.warnings;
import static io.sluice.tck.outside.Sluice.awaitWarning;
import static io.sluice.tck.outside.Sluice.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.gateway.cli.SluiceCommand;
import io.sluice.tck.outside.BrokerRelay.Mode;
import io.sluice.tck.process.Child;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.eclipse.paho.mqttv5.client.MqttClient;
import org.eclipse.paho.mqttv5.client.MqttConnectionOptions;
import org.eclipse.paho.mqttv5.client.persist.MemoryPersistence;
import org.eclipse.paho.mqttv5.common.MqttException;
import org.eclipse.paho.mqttv5.common.MqttMessage;
import org.eclipse.paho.mqttv5.common.packet.MqttProperties;
import org.eclipse.paho.mqttv5.common.packet.UserProperty;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams and sinks on a Mosquitto with its default limits. */
@Execution(ExecutionMode.SAME_THREAD)
class MosquittoSuite {
  private static final String RETAINED = ", RETAIN='1h'";
  private static final int BURST = 50_000;

  @TempDir private Path directory;
  private Mosquitto broker;
  private BrokerRelay relay;
  private Sluice sluice;

  @BeforeEach
  void start() throws Exception {
    broker = new Mosquitto(Files.createDirectory(directory.resolve("broker")));
    relay = new BrokerRelay(broker.port());
    sluice = new Sluice(Files.createDirectory(directory.resolve("engine")));
    sluice.run("CREATE CONNECTION b WITH (SERVER='" + relay.url() + "')");
  }

  @AfterEach
  void stop() throws Exception {
    sluice.close();
    relay.close();
    broker.close();
  }

  @Test
  @Timeout(900)
  void twentyBurstsEachIntoANewProcessAreStoredOnce() throws Exception {
    try (GatewayProcess gateway = new GatewayProcess(directory, "--mqtt " + broker.url())) {
      for (int burst = 0; burst < 20; burst++) {
        try (Connection connection = gateway.start();
            Statement statement = connection.createStatement()) {
          if (burst == 0) {
            statement.execute("CREATE STREAM s (n BIGINT) WITH (DATASOURCE='in', RETAIN='1h')");
          }
          eventually(
              () ->
                  assertThat(rows(connection, "SELECT state FROM sys.streams"))
                      .containsExactly("connected"));
          long sent = (burst + 1L) * BURST;
          broker.publish("in", events(burst * BURST, (burst + 1) * BURST));
          eventually(
              () ->
                  assertThat(rows(connection, "SELECT history FROM sys.streams"))
                      .containsExactly("" + sent));
          if (burst == 19) {
            assertThat(rows(connection, "SELECT COUNT(*), COUNT(DISTINCT n) FROM s"))
                .containsExactly(sent + "|" + sent);
          }
        }
      }
    }
  }

  @Test
  void aBurstReachesAQueryWholeAndWithNoWarning() throws Exception {
    stream("in", "");
    try (ResultSet query = sluice.query("SELECT STREAM n FROM s")) {
      broker.publish("in", events(0, BURST));
      assertThat(take(query, BURST)).isEqualTo(numbers(0, BURST));
      assertThat(warnings(query)).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"REFUSE_VERSION_5", "HANG_UP_ON_VERSION_5"})
  void anOlderBrokerIsReadAndWrittenInItsVersion(Mode refusal) throws Exception {
    relay.set(refusal);
    stream("out/+", RETAINED);
    sluice.run(
        "CREATE STREAM m (n BIGINT) WITH (TYPE='memory')",
        "CREATE SINK o WITH (TYPE='mqtt', CONF_KEY='b', DATASOURCE='out/a', QOS=2)",
        "CREATE QUERY q AS INSERT INTO o SELECT STREAM n FROM m",
        "INSERT INTO m VALUES (0), (1)");
    awaitStored(2);
    relay.deafen();
    broker.publish("out/🔥", events(2, 10));
    awaitStored(10);
    relay.cut();
    broker.publish("out/🔥", events(10, 100));
    awaitStored(100);

    assertThat(broker.log()).doesNotContain("(p5");
    sluice.run(
        "CREATE CONNECTION five WITH (PROTOCOL_VERSION='5', SERVER='" + relay.url() + "')",
        "CREATE STREAM f (n BIGINT) WITH (CONF_KEY='five', DATASOURCE='in')");
    assertFails("58030", () -> sluice.query("SELECT STREAM n FROM f"));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aQueryGetsOnceWhatIsPublishedAroundAReconnection(int qos) throws Exception {
    stream("in", ", QOS=" + qos);
    try (ResultSet query = sluice.query("SELECT STREAM n FROM s")) {
      relay.deafen();
      send("in", 0, qos, false);
      assertThat(take(query, 1)).containsExactly("0");
      relay.set(Mode.DOWN);
      relay.cut();
      awaitWarning(query, "Lost the connection");
      broker.publish("in", events(1, 500));
      relay.set(Mode.PASS);

      assertThat(take(query, 499)).isEqualTo(numbers(1, 500));
      assertThat(warnings(query)).noneMatch(warning -> warning.contains("gap"));
    }
  }

  @Test
  void aClosedQueryLeavesNoSessionBehind() throws Exception {
    sluice.run(
        "CREATE OR REPLACE CONNECTION b WITH (CLIENT_ID='own', SERVER='" + relay.url() + "')");
    stream("in", "");
    sluice.query("SELECT STREAM n FROM s").close();
    eventually(() -> assertThat(broker.log()).contains("Client own disconnected"));

    assertThat(hasSession("own")).isFalse();
  }

  @Test
  void aSessionThatWasLostWhileTheGatewayWasDownIsAStoredGap() throws Exception {
    stream("in", RETAINED);
    sluice.close();
    broker.close();
    broker.start();
    broker.publish("in", events(0, 100));
    sluice.start();

    awaitGap("has not kept the stream's session");
    sluice.close();
    sluice.start();
    assertThat(sluice.rows("SELECT gaps, gap_from <= gap_to FROM sys.streams"))
        .containsExactly("1|true");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLoginWhoseAnswerIsLostHidesNoLostSession(boolean restarts) throws Exception {
    stream("in", RETAINED);
    broker.publish("in", events(0, 5));
    awaitStored(5);
    relay.set(Mode.LOSE_WELCOME);
    if (restarts) {
      sluice.close();
    }
    broker.close();
    broker.start();
    if (restarts) {
      sluice.start();
    }
    eventually(() -> assertThat(broker.log()).contains(" as sluice"));
    relay.set(Mode.PASS);
    eventually(
        () ->
            assertThat(sluice.rows("SELECT state FROM sys.streams")).containsExactly("connected"));
    broker.publish("in", events(5, 10));

    awaitStored(10);
    awaitGap("has not kept the stream's session");
  }

  @Test
  void onlyAnOutageThatIsLongerThanTheQueueIsAGap() throws Exception {
    stream("in", RETAINED);
    sluice.close();
    broker.publish("in", events(0, 900));
    sluice.start();
    awaitStored(900);
    assertThat(sluice.rows("SELECT gaps FROM sys.streams")).containsExactly("0");

    sluice.close();
    broker.publish("in", events(900, 3000));
    sluice.start();
    awaitStored(1900);
    awaitGap("may have overflowed");
  }

  @Test
  void whatTheBrokerDropsForAReaderThatIsTooSlowIsAGap() throws Exception {
    stream("in", RETAINED);
    relay.deafen();
    broker.publish("in", events(0, 70_000));
    awaitStored(64_000);
    relay.cut();

    awaitStored(65_000);
    awaitGap("MQTT broker");
  }

  @Test
  void aRetainedMessageIsTakenOnceOverACutARestartAndALostSession() throws Exception {
    send("in", 100, 1, true);
    stream("in", RETAINED);
    sluice.run("CREATE MATERIALIZED VIEW total AS SELECT SUM(n) AS n FROM s");
    relay.cut();
    send("in", 1, 1, false);
    eventually(() -> assertThat(sluice.rows("SELECT n FROM total")).containsExactly("101"));
    sluice.close();
    sluice.start();
    send("in", 2, 1, false);
    eventually(() -> assertThat(sluice.rows("SELECT n FROM total")).containsExactly("103"));
    sluice.close();
    broker.close();
    broker.start();
    send("in", 100, 1, true);
    sluice.start();
    awaitGap("session");
    send("in", 4, 1, false);

    eventually(
        () ->
            assertThat(sluice.rows("SELECT n, meta(retained) FROM s"))
                .containsExactly("100|true", "1|false", "2|false", "4|false"));
  }

  @Test
  void whatIsStoredAndWasNotAcknowledgedIsRecognisedAfterACutAndARestart() throws Exception {
    stream("in", RETAINED);
    for (int round = 0; round < 6; round++) {
      int from = 3000 * round;
      broker.publish("in", events(from, from + 2500));
      awaitStored(from + 2500);
      relay.deafen();
      broker.publish("in", events(from + 2500, from + 2900));
      if (round % 3 > 0) {
        awaitStored(from + 2900);
      }
      if (round % 3 == 2) {
        sluice.close();
        relay.cut();
        sluice.start();
      } else {
        relay.cut();
      }
      broker.publish("in", events(from + 2900, from + 3000));
      awaitStored(from + 3000);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void equalMessagesOfANewSessionAreNotTakenForThoseOfTheLostOne(boolean restarts)
      throws Exception {
    List<String> pulses = Collections.nCopies(3, "{\"n\":1}");
    stream("in", RETAINED);
    broker.publish("in", pulses);
    eventually(() -> assertThat(sluice.rows("SELECT SUM(n) FROM s")).containsExactly("3"));
    broker.close();
    broker.start();
    awaitGap("session");

    relay.mute();
    broker.publish("in", pulses);
    if (restarts) {
      sluice.close();
      relay.cut();
      sluice.start();
    } else {
      relay.cut();
    }
    broker.publish("in", events(100, 101));

    eventually(() -> assertThat(sluice.rows("SELECT n FROM s")).contains("100"));
    assertThat(sluice.rows("SELECT SUM(n) FROM s")).containsExactly("106");
  }

  @Test
  void aHistoryInMemoryKeepsItsSessionWhenItsTopicsOrKeysChange() throws Exception {
    send("a", 0, 1, true);
    send("b", 901, 1, true);
    stream("a", "");
    awaitStored(1);
    FutureTask<Void> flow = flow("a", 1, 901);
    sluice.run("ALTER STREAM s SET (DATASOURCE='a, b')", "ALTER STREAM s SET (QOS=2)");
    flow.get();

    awaitStored(902);
    assertThat(sluice.rows("SELECT gaps FROM sys.streams")).containsExactly("0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"PROTOCOL_VERSION='3.1.1'", "CLIENT_ID='own'"})
  void aNewTopicBringsItsRetainedMessageOnceOnAnyConnection(String key) throws Exception {
    sluice.run("CREATE OR REPLACE CONNECTION b WITH (%s, SERVER='%s')".formatted(key, relay.url()));
    send("a", 0, 1, true);
    send("b", 1, 1, true);
    stream("a", "");
    awaitStored(1);
    sluice.run("ALTER STREAM s SET (DATASOURCE='a, b')");
    awaitStored(2);
    sluice.run("ALTER STREAM s SET (RETAIN='1h')");
    sluice.close();
    broker.publish("b", events(2, 3));
    sluice.start();
    broker.publish("a", events(3, 4));

    awaitStored(4);
  }

  /** MQTT 3 sends them for each subscription, and once more if that ends before their answers. */
  @ParameterizedTest
  @ValueSource(strings = {"", RETAINED})
  void retainedMessagesCountOnceThroughQuickRestartsInVersion3(String keys) throws Exception {
    sluice.run(
        "CREATE OR REPLACE CONNECTION b WITH (PROTOCOL_VERSION='3.1.1', KEEP_ALIVE='2s', SERVER='%s')"
            .formatted(relay.url()));
    for (int n = 0; n < 60; n++) {
      send("a/" + n, n, 1, true);
    }
    stream("a/+", keys);
    awaitStored(60);
    // Only the answer to a ping shows that the broker has no more.
    Thread.sleep(keys.isEmpty() ? 0 : 3000);
    sluice.run("ALTER STREAM s SET (RETAIN='2h')");
    for (int restart = 0; restart < 4; restart++) {
      sluice.close();
      sluice.start();
    }
    broker.publish("a/0", events(60, 61));

    awaitStored(61);
  }

  @Test
  void aSessionFollowsItsConnectionAndIsLeftNowhere() throws Exception {
    String replace = "CREATE OR REPLACE CONNECTION b WITH (CLIENT_ID='own', SERVER='%s')";
    stream("a", RETAINED);
    sluice.run("ALTER STREAM s SET (DATASOURCE='in')", replace.formatted(relay.url()));
    Matcher id = Pattern.compile("as (own-\\w+)").matcher(broker.log());
    assertThat(id.find()).isTrue();

    relay.set(Mode.DOWN);
    relay.cut();
    broker.publish("in", events(0, 10));
    sluice.run(replace.formatted(broker.url()));
    awaitStored(10);

    try (Mosquitto other = new Mosquitto(Files.createDirectory(directory.resolve("other")))) {
      sluice.run(replace.formatted(other.url()));
      other.publish("in", events(10, 20));
      awaitStored(20);
      assertThat(hasSession(id.group(1))).isFalse();
    }
  }

  @Test
  void aStreamThatBecomesJournalledInMidFlowKeepsEachMessageOnce() throws Exception {
    send("in", 0, 1, true);
    stream("in", "");
    sluice.rows("SELECT n FROM s");
    FutureTask<Void> flow = flow("in", 1, 901);
    eventually(() -> assertThat(sluice.rows("SELECT n FROM s")).hasSizeGreaterThan(3));
    sluice.run("ALTER STREAM s SET (RETAIN='1h')");
    flow.get();
    awaitStored(901);

    sluice.close();
    broker.publish("in", events(901, 1000));
    sluice.start();
    awaitStored(1000);
    assertThat(sluice.rows("SELECT gaps FROM sys.streams")).containsExactly("0");
  }

  @Test
  void aQueryGetsEachMessageOnceWhenItsStreamIsNoLongerJournalled() throws Exception {
    send("in", 0, 1, true);
    stream("in", "");
    sluice.run("CREATE MATERIALIZED VIEW v AS SELECT COUNT(*) AS c FROM s");
    awaitStored(1);
    try (ResultSet query = sluice.query("SELECT STREAM n FROM s")) {
      FutureTask<Void> flow = flow("in", 1, 901);
      assertThat(take(query, 3)).isEqualTo(numbers(1, 4));
      sluice.run("DROP MATERIALIZED VIEW v");
      flow.get();

      assertThat(take(query, 897)).isEqualTo(numbers(4, 901));
      assertThat(warnings(query)).isEmpty();
    }
  }

  @Test
  void otherTopicsKeepTheBacklogAndBringOnlyTheirOwnRetainedMessages() throws Exception {
    send("a/x", 0, 1, true);
    send("a/x/y", 100, 1, true);
    stream("a/+, b", RETAINED);
    awaitStored(1);
    relay.set(Mode.DOWN);
    relay.cut();
    broker.publish("a/x", events(1, 100));
    sluice.run("ALTER STREAM s SET (DATASOURCE='a/#')");
    relay.set(Mode.PASS);
    awaitStored(101);
    sluice.close();
    broker.publish("b", events(7, 8));
    broker.publish("a/x", events(101, 200));
    sluice.start();

    awaitStored(200);
    assertThat(sluice.rows("SELECT gaps FROM sys.streams")).containsExactly("0");
  }

  @Test
  void aMessageCountsOnceThatComesWhileAnOldAndANewFilterBothMatch() throws Exception {
    stream("a/x", RETAINED);
    relay.trickle();
    FutureTask<Void> flow = flow("a/x", 0, 900);
    sluice.run("ALTER STREAM s SET (DATASOURCE='a/+')");
    flow.get();

    eventually(() -> assertThat(sluice.rows("SELECT n FROM s")).contains("899"));
    assertThat(sluice.rows("SELECT n FROM s")).isEqualTo(numbers(0, 900));
  }

  @Test
  void aSessionOfFormat1GoesOnWithNoLossAndNoRepeat() throws Exception {
    Path data = Files.createDirectory(directory.resolve("old"));
    Files.copy(Path.of("data-directories/format-1-mqtt/sluice.db"), data.resolve("sluice.db"));
    send("in", 0, 1, true);
    broker.leaveSession("sluicea9d0a5e20d1997ab", "in");
    broker.publish("in", events(3, 500));

    try (Connection connection =
        DriverManager.getConnection("jdbc:sluice:file:" + data + "?mqtt=" + broker.url())) {
      eventually(() -> assertThat(rows(connection, "SELECT c FROM total")).containsExactly("500"));
      broker.publish("in", events(500, 20_000));
      eventually(
          () ->
              assertThat(rows(connection, "SELECT COUNT(*), COUNT(DISTINCT n) FROM s"))
                  .containsExactly("20000|20000"));
      assertThat(rows(connection, "SELECT gaps FROM sys.streams")).containsExactly("0");
    }
  }

  @Test
  void userPropertiesAreMetadata() throws Exception {
    stream("in", RETAINED);
    send(
        "in",
        1,
        1,
        false,
        new UserProperty("site", "Köln"),
        new UserProperty("tag", "a"),
        new UserProperty("tag", "b"));
    send("in", 2, 1, false);
    eventually(() -> assertThat(sluice.rows("SELECT n FROM s")).hasSize(2));
    sluice.close();
    sluice.start();

    assertThat(sluice.rows("SELECT meta(properties), meta(properties)['site'] FROM s"))
        .containsExactly("{\"site\":\"Köln\",\"tag\":[\"a\",\"b\"]}|Köln", "null|null");
  }

  @Test
  void aListOfTopicsAndASharedSubscriptionGiveEachQueryEachMessageOnce() throws Exception {
    stream("$share/g/a/+, b/🔥, b/#", "");
    try (ResultSet one = sluice.query("SELECT STREAM n FROM s");
        ResultSet other = sluice.query("SELECT STREAM n FROM s")) {
      broker.publish("b/🔥", events(0, 50));
      broker.publish("a/x", events(50, 100));

      assertThat(take(one, 100)).isEqualTo(numbers(0, 100));
      assertThat(take(other, 100)).isEqualTo(numbers(0, 100));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void aSinkKeepsToTheBrokersWindow(int qos) throws Exception {
    stream("out/🔥", RETAINED);
    sluice.run(
        "CREATE STREAM m (n BIGINT) WITH (CONF_KEY='b', DATASOURCE='in')",
        "CREATE SINK o WITH (TYPE='mqtt', CONF_KEY='b', DATASOURCE='out/🔥', QOS=" + qos + ")",
        "CREATE QUERY q AS INSERT INTO o SELECT STREAM n FROM m");
    broker.publish("in", events(0, 3000));

    awaitStored(3000);
    assertThat(sluice.rows("SELECT * FROM sys.errors")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"message_size_limit 200", "max_packet_size 300\nmax_inflight_messages 40000"})
  void aRowThatTheBrokerRefusesCostsNoOther(String limit) throws Exception {
    Files.writeString(
        directory.resolve("broker/mosquitto.conf"), limit + "\n", StandardOpenOption.APPEND);
    broker.close();
    broker.start();
    stream("out", RETAINED);
    sluice.run(
        "CREATE STREAM m (n BIGINT, pad STRING) WITH (TYPE='memory')",
        "CREATE SINK o WITH (TYPE='mqtt', CONF_KEY='b', DATASOURCE='out', QOS=2)",
        "CREATE QUERY q AS INSERT INTO o SELECT STREAM * FROM m",
        "INSERT INTO m VALUES (0, ''), (7, REPEAT('x', 400)), (1, '')");

    awaitStored(2);
    sluice.awaitStatus("sys.errors", "packet too large");
  }

  @Test
  void aHostMayHaveAnUnderscore() throws Exception {
    Files.writeString(directory.resolve("hosts"), "127.0.0.1 localhost my_broker\n");
    List<String> arguments =
        List.of(
            "-Djdk.net.hosts.file=hosts",
            "-cp",
            System.getProperty("java.class.path"),
            SluiceCommand.class.getName(),
            "server",
            "--port=0",
            "--in-memory",
            "--mqtt=tcp://my_broker:" + broker.port());
    try (Child gateway = Child.java(directory, arguments);
        Connection connection = DriverManager.getConnection(gateway.awaitJdbcUrl());
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE STREAM s (n BIGINT) WITH (DATASOURCE='in')");
      ResultSet query = statement.executeQuery("SELECT STREAM n FROM s");
      broker.publish("in", events(0, 1));
      assertThat(take(query, 1)).containsExactly("0");
    }
  }

  private void stream(String topics, String keys) throws SQLException {
    sluice.run(
        "CREATE STREAM s (n BIGINT) WITH (CONF_KEY='b', DATASOURCE='%s'%s)"
            .formatted(topics, keys));
  }

  private boolean hasSession(String clientId) throws MqttException {
    MqttClient heir = new MqttClient(broker.url(), clientId, new MemoryPersistence());
    MqttConnectionOptions options = new MqttConnectionOptions();
    options.setCleanStart(false);
    boolean present = heir.connectWithResult(options).getSessionPresent();
    heir.disconnect();
    heir.close();
    return present;
  }

  /** Publishes a few events at a time, on another thread. */
  private FutureTask<Void> flow(String topic, int first, int end) {
    FutureTask<Void> flow =
        new FutureTask<>(
            () -> {
              for (int from = first; from < end; from += 3) {
                broker.publish(topic, events(from, from + 3));
                Thread.sleep(3);
              }
              return null;
            });
    new Thread(flow).start();
    return flow;
  }

  /** Waits until the stream has each number below the count, once, and no other. */
  private void awaitStored(long count) {
    eventually(
        () ->
            assertThat(sluice.rows("SELECT COUNT(*), COUNT(DISTINCT n), MAX(n) + 1 FROM s"))
                .containsExactly(count + "|" + count + "|" + count));
  }

  private void awaitGap(String cause) throws SQLException {
    sluice.awaitStatus("sys.streams", cause);
    sluice.awaitStatus("sys.errors", cause);
    try (ResultSet all = sluice.query("SELECT COUNT(*) FROM s")) {
      rest(all);
      assertThat(warnings(all)).anyMatch(warning -> warning.contains(cause));
    }
  }

  private void send(String topic, int n, int qos, boolean retained, UserProperty... properties)
      throws MqttException {
    MqttProperties all = new MqttProperties();
    all.setUserProperties(List.of(properties));
    MqttClient client = new MqttClient(broker.url(), "sender", new MemoryPersistence());
    client.connect();
    byte[] payload = events(n, n + 1).get(0).getBytes(StandardCharsets.UTF_8);
    client.publish(topic, new MqttMessage(payload, qos, retained, all));
    client.disconnect();
    client.close();
  }

  private static List<String> events(int from, int to) {
    return numbers(from, to).stream().map(n -> "{\"n\":" + n + "}").toList();
  }

  private static List<String> numbers(int from, int to) {
    return IntStream.range(from, to).mapToObj(String::valueOf).toList();
  }
}
