package io.sluice.tck.outside;

import static io.sluice.tck.Results.take;
import static io.sluice.tck.outside.Sluice.awaitWarning;
import static io.sluice.tck.outside.Sluice.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.connectors.binding.BindingSpec;
import io.sluice.connectors.binding.ConnectorSettings;
import io.sluice.connectors.binding.Connectors;
import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.spi.Gap;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.Resumption;
import io.sluice.connectors.spi.SourceInstance;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.core.spi.SluiceException;
import io.sluice.gateway.cli.SluiceCommand;
import io.sluice.tck.Results;
import io.sluice.tck.process.Child;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Topics that are deleted, created again or truncated, at a broker that creates topics on demand.
 */
@Execution(ExecutionMode.SAME_THREAD)
class TopicLossSuite {
  @TempDir private static Path brokerDirectory;
  private static Kafka kafka;

  @TempDir private Path directory;
  private Sluice sluice;
  private TopicAccidents topic;

  @BeforeAll
  static void startBroker() throws Exception {
    kafka = new Kafka(brokerDirectory, "auto.create.topics.enable=true");
  }

  @AfterAll
  static void stopBroker() throws IOException {
    kafka.close();
  }

  @BeforeEach
  void connect(TestInfo test) throws Exception {
    topic =
        new TopicAccidents(kafka, brokerDirectory, test.getTestMethod().orElseThrow().getName());
    kafka.createTopic(topic.topic(), 2, Map.of());
    sluice = new Sluice(directory);
    sluice.run(
        "CREATE CONNECTION k WITH (TYPE='kafka', SERVER='" + kafka.server() + "')",
        "CREATE STREAM s (n BIGINT) WITH (TYPE='kafka', CONF_KEY='k', DATASOURCE='%s', RETAIN='1h', START_OFFSET='earliest')"
            .formatted(topic.topic()),
        "CREATE STREAM live (n BIGINT) WITH (TYPE='kafka', CONF_KEY='k', DATASOURCE='%s')"
            .formatted(topic.topic()));
    topic.send(0, 1, 2);
    awaitStored("1", "2");
  }

  @AfterEach
  void disconnect() throws SQLException {
    sluice.close();
  }

  @Test
  void aTopicThatWasCreatedAgainWhileTheGatewayWasDownIsReadFromItsStart() throws Exception {
    sluice.close();
    topic.delete();
    kafka.createTopic(topic.topic(), 1, Map.of());
    topic.send(0, 3, 4, 5);
    sluice.start();
    awaitStored("1", "2", "3", "4", "5");
    awaitGaps(1, "was deleted and created again");

    sluice.close();
    topic.send(0, 6);
    sluice.start();
    awaitStored("1", "2", "3", "4", "5", "6");
    awaitGaps(1, "was deleted and created again");
  }

  @Test
  void theTopicsIdOutlivesAKillAndARemoteClientIsWarnedOfTheGap() throws Exception {
    sluice.close();
    topic.send(0, 3);
    try (Child killed = startGateway();
        Connection remote = DriverManager.getConnection(killed.awaitJdbcUrl())) {
      eventually(() -> assertThat(Results.rows(remote, "SELECT n FROM s")).hasSize(3));
    }
    topic.delete();
    kafka.createTopic(topic.topic(), 3, Map.of());
    topic.send(0, 4, 5, 6, 7);
    topic.send(2, 8);
    try (Child gateway = startGateway();
        Connection remote = DriverManager.getConnection(gateway.awaitJdbcUrl());
        Statement statement = remote.createStatement()) {
      eventually(
          () ->
              assertThat(Results.rows(remote, "SELECT n FROM s ORDER BY n"))
                  .containsExactly("1", "2", "3", "4", "5", "6", "7", "8"));
      ResultSet count = statement.executeQuery("SELECT count(*) FROM s");
      assertThat(take(count, 2)).containsExactly("8");
      assertThat(Results.warnings(count)).anyMatch(text -> text.contains("created again"));
    }
  }

  @Test
  void noReaderBringsADeletedTopicBack() throws Exception {
    ResultSet live = sluice.query("SELECT STREAM n FROM live");
    topic.delete();
    awaitWarning(live, "no such topic");
    sluice.awaitStatus("sys.streams WHERE name = 's'", "no such topic");
    assertThatThrownBy(() -> sluice.query("SELECT STREAM n FROM live"))
        .hasMessageContaining("no such topic");
    assertThat(topic.exists()).isFalse();

    kafka.createTopic(topic.topic(), 2, Map.of());
    topic.send(0, 3, 4, 5);
    assertThat(take(live, 3)).containsExactly("3", "4", "5");
    awaitWarning(live, "was deleted and created again");
    awaitStored("1", "2", "3", "4", "5");
  }

  @Test
  void aTopicThatIsReplacedBetweenTwoFetchesIsReadFromItsStart() throws Exception {
    CountDownLatch held = new CountDownLatch(1);
    Gathering reader = new Gathering(held);
    SourceInstance instance = binding().resume(reader, new Resumption("r", Map.of()));
    try {
      eventually(() -> assertThat(reader.payloads).isNotEmpty());
      topic.delete();
      kafka.createTopic(topic.topic(), 2, Map.of());
      topic.send(0, 3, 4, 5);
      held.countDown();
      eventually(() -> assertThat(reader.payloads).containsExactly("1", "2", "3", "4", "5"));
      assertThat(reader.gaps).singleElement().asString().contains("created again");
    } finally {
      instance.close();
    }
  }

  @Test
  void aTruncatedLogIsReadFromWhereItWasCutAndNothingTwice() throws Exception {
    long kept = topic.logBytes();
    ResultSet live = sluice.query("SELECT STREAM n FROM live");
    topic.send(0, 3, 4);
    assertThat(take(live, 2)).containsExactly("3", "4");
    awaitStored("1", "2", "3", "4");
    try (Sluice away = new Sluice(Files.createDirectory(directory.resolve("away")))) {
      away.run(
          "CREATE CONNECTION k WITH (TYPE='kafka', SERVER='" + kafka.server() + "')",
          "CREATE STREAM s (n BIGINT) WITH (TYPE='kafka', CONF_KEY='k', DATASOURCE='%s', RETAIN='1h')"
              .formatted(topic.topic()));
      away.awaitStatus("sys.streams", "|connected");
    }

    kafka.stop();
    topic.loseLogAfter(kept);
    kafka.start();
    topic.send(0, 5, 6, 7);

    assertThat(take(live, 3)).containsExactly("5", "6", "7");
    awaitStored("1", "2", "3", "4", "5", "6", "7");
    awaitGaps(1, "Kafka truncated the partition 0 to the offset 2, after it had been read up to 4");
    // For this one the log has grown past its offset again, so only the epoch shows the cut.
    try (Sluice away = new Sluice(directory.resolve("away"))) {
      eventually(
          () -> assertThat(away.rows("SELECT n FROM s ORDER BY n")).containsExactly("5", "6", "7"));
    }
  }

  @Test
  void anOffsetThatWasStoredWithNoIdGoesOnAndGetsOne() throws Exception {
    topic.send(1, 3);
    Gathering reader = new Gathering(new CountDownLatch(0));
    SourceInstance instance =
        binding()
            .resume(
                reader,
                new Resumption("r", Map.of(topic.topic() + "-0", "1", topic.topic() + "-1", "9")));
    try {
      eventually(() -> assertThat(reader.payloads).containsExactlyInAnyOrder("2", "3"));
    } finally {
      instance.close();
    }
    assertThat(reader.gaps)
        .singleElement()
        .asString()
        .contains("partition 1 ends before the offset 9");
    String id =
        kafka
            .admin()
            .describeTopics(List.of(topic.topic()))
            .allTopicNames()
            .get()
            .get(topic.topic())
            .topicId()
            .toString();
    assertThat(reader.announced.values()).hasSize(2).allMatch(offset -> offset.endsWith(" " + id));
  }

  /** A process on the embedded engine's data directory. Closing kills it. */
  private Child startGateway() throws IOException {
    return Child.java(
        directory,
        List.of(
            "-cp",
            System.getProperty("java.class.path"),
            SluiceCommand.class.getName(),
            "server",
            "--data-dir",
            "data",
            "--port",
            "0"));
  }

  private void awaitStored(String... numbers) {
    eventually(
        () -> assertThat(sluice.rows("SELECT n FROM s ORDER BY n")).containsExactly(numbers));
  }

  private void awaitGaps(int count, String cause) {
    eventually(
        () ->
            assertThat(
                    sluice.rows("SELECT gaps, gap_cause FROM sys.streams WHERE name = 's'").get(0))
                .startsWith(count + "|")
                .contains(cause));
  }

  /** The source alone, for what SQL cannot bring about. */
  private StreamBinding binding() {
    return new Connectors(
            getClass().getClassLoader(),
            new ConnectorSettings(
                Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty(), 1000, 10))
        .stream(
            new BindingSpec(
                "kafka",
                List.of(),
                Map.of("TYPE", "kafka", "DATASOURCE", topic.topic(), "START_OFFSET", "earliest"),
                Map.of("SERVER", kafka.server()),
                Map.of()));
  }

  /** Stays in its first message until the latch is opened. */
  private static final class Gathering implements SourceListener {
    final List<String> payloads = new CopyOnWriteArrayList<>();
    final List<String> gaps = new CopyOnWriteArrayList<>();
    final Map<String, String> announced = new ConcurrentHashMap<>();
    private final CountDownLatch held;

    Gathering(CountDownLatch held) {
      this.held = held;
    }

    @Override
    public void onMessage(Message message) throws InterruptedException {
      payloads.add(new String(message.payload(), StandardCharsets.UTF_8).replaceAll("\\D", ""));
      held.await();
    }

    @Override
    public void onPartitions(Map<String, String> offsets) {
      announced.putAll(offsets);
    }

    @Override
    public void onGap(Gap gap) {
      gaps.add(gap.cause());
    }

    @Override
    public void onRejected(String reason, Message message) {
      payloads.add(reason);
    }

    @Override
    public void onFailure(SluiceException failure) {
      payloads.add(failure.getMessage());
    }

    @Override
    public void onDisconnected(String reason) {}

    @Override
    public void onReconnected() {}

    @Override
    public void onEnd() {}
  }
}
