package io.sluice.tck.outside;

import static io.sluice.tck.Results.take;
import static io.sluice.tck.outside.Sluice.awaitWarning;
import static io.sluice.tck.outside.Sluice.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The Kafka source and sink against a real broker. Its name keeps it out of {@code mvn verify}. */
@Execution(ExecutionMode.SAME_THREAD)
class KafkaSuite {
  @TempDir private static Path brokerDirectory;
  private static Kafka kafka;

  @TempDir private Path directory;
  private Sluice sluice;

  @BeforeAll
  static void startBroker() throws Exception {
    kafka = new Kafka(brokerDirectory);
  }

  @AfterAll
  static void stopBroker() throws IOException {
    kafka.close();
  }

  @BeforeEach
  void connect() throws SQLException {
    sluice = new Sluice(directory);
    sluice.run("CREATE CONNECTION k WITH (TYPE='kafka', BROKERS='" + kafka.server() + "')");
  }

  @AfterEach
  void disconnect() throws SQLException {
    sluice.close();
  }

  @Test
  void everyPartitionIsReadFromItsEndOrItsStartAlsoOneThatIsAdded() throws Exception {
    kafka.createTopic("parts", 2, Map.of());
    kafka.send("parts", 0, null, event(1));
    createStream("s", "parts", "");
    createStream("whole", "parts", ", START_OFFSET='earliest'");
    ResultSet latest =
        sluice.query(
            "SELECT STREAM n, meta(topic), meta(partition), meta(offset), meta(key) FROM s");
    ResultSet earliest = sluice.query("SELECT STREAM n FROM whole");

    kafka.send("parts", 0, "a", null, event(2));
    kafka.send("parts", 1, null, event(3));
    kafka.admin().createPartitions(Map.of("parts", NewPartitions.increaseTo(3))).all().get();
    kafka.send("parts", 2, "é", event(4));

    assertThat(take(latest, 3))
        .containsExactlyInAnyOrder("2|parts|0|2|a", "3|parts|1|0|null", "4|parts|2|0|é");
    assertThat(take(earliest, 4)).containsExactlyInAnyOrder("1", "2", "3", "4");
    awaitWarning(latest, "Partition 0, offset 1: The record is a tombstone");
  }

  @Test
  void aRecordsTimestampAndHeadersAreMetadataAlsoInHistory() throws Exception {
    kafka.createTopic("stamped", 1, Map.of());
    sluice.run(
        "CREATE STREAM s (n BIGINT, ts AS meta(timestamp)) WITH (TYPE='kafka', CONF_KEY='k',"
            + " DATASOURCE='stamped', START_OFFSET='earliest', TIMESTAMP='ts', RETAIN='1h')");
    String columns =
        "n, CAST(ts AS BIGINT), meta(headers)['trace-id'], meta(headers).site, meta(headers)";
    ResultSet live = sluice.query("SELECT STREAM " + columns + " FROM s");
    try (KafkaProducer<String, String> producer = kafka.newProducer(Map.of())) {
      ProducerRecord<String, String> first =
          new ProducerRecord<>("stamped", 0, 1000L, null, event(1));
      first
          .headers()
          .add("trace-id", "old".getBytes(StandardCharsets.UTF_8))
          .add("trace-id", "é".getBytes(StandardCharsets.UTF_8))
          .add("site", null)
          .add("raw", new byte[] {-1, -2});
      producer.send(first).get();
      producer.send(new ProducerRecord<>("stamped", 0, 2000L, null, event(2))).get();
    }
    List<String> expected =
        List.of(
            "1|1000|é|null|{\"trace-id\":\"é\",\"site\":null,\"raw\":\"//4=\"}",
            "2|2000|null|null|null");
    assertThat(take(live, 2)).isEqualTo(expected);
    sluice.close();
    sluice.start();
    assertThat(sluice.rows("SELECT " + columns + " FROM s ORDER BY n")).isEqualTo(expected);
  }

  @Test
  void onlyCommittedRecordsAreReadInAnyCompression() throws Exception {
    kafka.createTopic("tx", 1, Map.of());
    createStream("s", "tx", "");
    ResultSet rows = sluice.query("SELECT STREAM n FROM s");
    int n = 0;
    for (String compression : List.of("gzip", "snappy", "lz4", "zstd")) {
      try (KafkaProducer<String, String> producer =
          kafka.newProducer(Map.of("transactional.id", "t", "compression.type", compression))) {
        producer.initTransactions();
        producer.beginTransaction();
        producer.send(new ProducerRecord<>("tx", event(-1))).get();
        producer.abortTransaction();
        producer.beginTransaction();
        producer.send(new ProducerRecord<>("tx", event(++n))).get();
        producer.commitTransaction();
      }
    }
    assertThat(take(rows, 4)).containsExactly("1", "2", "3", "4");
  }

  @Test
  void aTransactionsMarkerThatExpiresIsNoGap() throws Exception {
    kafka.createTopic("marked", 1, Map.of());
    createStream("s", "marked", ", RETAIN='1h', START_OFFSET='earliest'");
    try (KafkaProducer<String, String> producer =
        kafka.newProducer(Map.of("transactional.id", "m"))) {
      producer.initTransactions();
      producer.beginTransaction();
      producer.send(new ProducerRecord<>("marked", event(1))).get();
      producer.commitTransaction();
    }
    eventually(() -> assertThat(sluice.rows("SELECT n FROM s")).hasSize(1));
    // Offsets that no record brings are stored every two seconds.
    Thread.sleep(5000);
    sluice.close();
    kafka
        .admin()
        .deleteRecords(Map.of(new TopicPartition("marked", 0), RecordsToDelete.beforeOffset(2)))
        .all()
        .get();
    kafka.send("marked", 0, null, event(2));
    sluice.start();

    eventually(() -> assertThat(sluice.rows("SELECT n FROM s")).containsExactly("1", "2"));
    assertThat(sluice.rows("SELECT * FROM sys.errors")).isEmpty();
  }

  @Test
  void aLoginOverTlsIsCheckedAndAMissingTopicIsNamed() throws Exception {
    kafka.createTopic("secure", 1, Map.of());
    kafka.send("secure", 0, null, event(1));
    kafka
        .admin()
        .alterUserScramCredentials(
            List.of(
                new UserScramCredentialUpsertion(
                    Kafka.USER,
                    new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096),
                    "salted")))
        .all()
        .get();
    Path secret = Files.writeString(directory.resolve("secret"), Kafka.PASSWORD + "\n");
    String trust = "ROOT_CA_PATH='" + kafka.certificate() + "', ";
    String login = "PASSWORD_FILE='" + secret + "'";

    assertThat(readSecurely("127.0.0.1", trust + login)).containsExactly("1");
    assertThatThrownBy(() -> readSecurely("127.0.0.1", trust + "PASSWORD='hush'"))
        .hasMessageContaining("refused the login")
        .hasMessageNotContaining("hush");
    assertThatThrownBy(() -> readSecurely("127.0.0.1", "TLS=true, " + login))
        .hasMessageContaining("TLS failed");
    assertThatThrownBy(() -> readSecurely("localhost", trust + login))
        .hasMessageContainingAll("TLS failed", "localhost");
    assertThat(
            readSecurely("127.0.0.1", trust + "SASL_MECHANISM='scram-sha-256', PASSWORD='salted'"))
        .containsExactly("1");

    createStream("typo", "absent", "");
    assertThatThrownBy(() -> sluice.query("SELECT STREAM n FROM typo"))
        .hasMessageContainingAll("'absent'", "no such topic");
  }

  @Test
  void aRestartedEngineGoesOnFromItsOffsetsAndReportsWhatKafkaDeleted() throws Exception {
    kafka.createTopic("kept", 3, Map.of());
    kafka.send("kept", 1, null, event(-1));
    createStream("s", "kept", ", RETAIN='1h'");
    sluice.awaitStatus("sys.streams", "|connected");
    kafka.send("kept", 0, null, event(1), event(2));
    kafka.send("kept", 2, "k", event(3));
    eventually(() -> assertThat(sluice.rows("SELECT n FROM s")).hasSize(3));

    sluice.close();
    kafka.send("kept", 0, null, event(4));
    kafka.send("kept", 1, null, event(5));
    kafka.send("kept", 2, null, event(-2), event(-3), event(6));
    kafka
        .admin()
        .deleteRecords(Map.of(new TopicPartition("kept", 2), RecordsToDelete.beforeOffset(3)))
        .all()
        .get();
    sluice.start();

    eventually(
        () ->
            assertThat(sluice.rows("SELECT n FROM s ORDER BY n"))
                .containsExactly("1", "2", "3", "4", "5", "6"));
    sluice.awaitStatus("sys.errors", "Kafka deleted the offsets 1 to 2 of the partition 2");
  }

  @Test
  void aWindowWaitsForTheSlowestPartition() throws Exception {
    kafka.createTopic("timed", 2, Map.of());
    createStream("s", "timed", ", TIMESTAMP='n', SHARED=true");
    ResultSet windows =
        sluice.query("SELECT STREAM count(*) FROM s GROUP BY TUMBLINGWINDOW(ss, 1)");
    ResultSet arrivals = sluice.query("SELECT STREAM n FROM s");

    kafka.send("timed", 0, null, event(100), event(1100), event(5000));
    assertThat(take(arrivals, 3)).hasSize(3);
    kafka.send("timed", 1, null, event(200), event(300), event(1200), event(2000));

    assertThat(take(windows, 2)).containsExactly("3", "2");
  }

  @Test
  void anEmptyPartitionHoldsNoWindowForLong() throws Exception {
    kafka.createTopic("sparse", 3, Map.of());
    createStream("s", "sparse", ", TIMESTAMP='n'");
    sluice.run(
        "CREATE MATERIALIZED VIEW v AS SELECT count(*) AS c FROM s GROUP BY TUMBLINGWINDOW(ss, 1)");
    kafka.send("sparse", 0, null, event(100), event(200), event(5000));
    eventually(() -> assertThat(sluice.rows("SELECT c FROM v")).containsExactly("2"));
  }

  @Test
  void aKeyedSinkWritesUpdatesAndTombstonesAndLeavesOutWhatIsTooLarge() throws Exception {
    kafka.createTopic(
        "state", 1, Map.of("cleanup.policy", "compact", "max.message.bytes", "50000"));
    sluice.run(
        "CREATE STREAM s (k STRING, v STRING) WITH (TYPE='memory')",
        "CREATE SINK state WITH (TYPE='kafka', CONF_KEY='k', DATASOURCE='state', KEY='k')",
        "CREATE QUERY q AS INSERT INTO state SELECT STREAM k, v FROM s#length(1)");
    List<String> expected = new ArrayList<>();
    for (List<String> step :
        List.of(
            List.of("('a', '1')", "a={\"k\":\"a\",\"v\":\"1\"}"),
            List.of("('a', '2')", "a={\"k\":\"a\",\"v\":\"2\"}"),
            List.of("('b', '" + "x".repeat(60_000) + "')", "a=null"),
            List.of("(NULL, '3')", "b=null", "{\"k\":null}={\"k\":null,\"v\":\"3\"}"))) {
      sluice.run("INSERT INTO s VALUES " + step.get(0));
      expected.addAll(step.subList(1, step.size()));
      eventually(
          () ->
              assertThat(kafka.read("state"))
                  .map(record -> record.key() + "=" + record.value())
                  .isEqualTo(expected));
    }
    sluice.awaitStatus("sys.errors", "max.message.bytes");
  }

  @Test
  void aTopicWhoseLimitIsBelowTheProducersBatchGetsEachRowOnce() throws Exception {
    kafka.createTopic("narrow", 1, Map.of("max.message.bytes", "500"));
    sluice.run(
        "CREATE STREAM s (n BIGINT, v STRING) WITH (TYPE='memory')",
        "CREATE SINK narrow WITH (TYPE='kafka', CONF_KEY='k', DATASOURCE='narrow')",
        "CREATE QUERY q AS INSERT INTO narrow SELECT STREAM n, v FROM s");
    List<String> rows = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    for (int n = 0; n < 200; n++) {
      String text = "x".repeat(n == 70 ? 600 : 100);
      rows.add("(%d, '%s')".formatted(n, text));
      if (n != 70) {
        expected.add("{\"n\":%d,\"v\":\"%s\"}".formatted(n, text));
      }
    }
    sluice.run("INSERT INTO s VALUES " + String.join(", ", rows));

    eventually(
        () -> assertThat(kafka.read("narrow")).map(record -> record.value()).isEqualTo(expected));
    sluice.awaitStatus("sys.errors", "max.message.bytes");
  }

  @Test
  void aStandingQueryOutlivesTheBrokerThatItReadsAndWrites() throws Exception {
    kafka.createTopic("in", 2, Map.of());
    kafka.createTopic("out", 2, Map.of());
    createStream("s", "in", ", START_OFFSET='earliest'");
    sluice.run(
        "CREATE STREAM m (n BIGINT) WITH (TYPE='memory')",
        "CREATE SINK o WITH (TYPE='kafka', CONF_KEY='k', DATASOURCE='out')",
        "CREATE QUERY copy AS INSERT INTO o SELECT STREAM n FROM s",
        "CREATE QUERY feed AS INSERT INTO o SELECT STREAM n FROM m");
    ResultSet reader = sluice.query("SELECT STREAM n FROM s");
    kafka.send("in", 0, null, events(0, 500));

    kafka.stop();
    try {
      sluice.run("INSERT INTO m VALUES (500), (501)");
      awaitWarning(reader, "Lost the topic 'in'");
      sluice.awaitStatus("sys.queries", "Cannot write to 'out'");
    } finally {
      kafka.start();
    }
    kafka.send("in", 1, null, events(502, 1000));

    eventually(
        () ->
            assertThat(kafka.read("out").stream().map(ConsumerRecord::value).distinct())
                .containsExactlyInAnyOrder(events(0, 1000)));
  }

  private List<String> readSecurely(String host, String keys) throws SQLException {
    sluice.run(
        "DROP CONNECTION IF EXISTS c CASCADE",
        "CREATE CONNECTION c WITH (TYPE='kafka', SERVER='%s:%d', USERNAME='%s', %s)"
            .formatted(host, kafka.securePort(), Kafka.USER, keys),
        "CREATE STREAM s (n BIGINT) WITH (TYPE='kafka', CONF_KEY='c', DATASOURCE='secure',"
            + " START_OFFSET='earliest')");
    return sluice.rows("SELECT STREAM n FROM s LIMIT 1");
  }

  private void createStream(String name, String topic, String keys) throws SQLException {
    sluice.run(
        "CREATE STREAM %s (n BIGINT) WITH (TYPE='kafka', CONF_KEY='k', DATASOURCE='%s'%s)"
            .formatted(name, topic, keys));
  }

  private static String event(int n) {
    return "{\"n\":" + n + "}";
  }

  private static String[] events(int from, int to) {
    return IntStream.range(from, to).mapToObj(KafkaSuite::event).toArray(String[]::new);
  }
}
