package io.sluice.flink;

import static io.sluice.tck.outside.Sluice.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.planner.SqlScript;
import io.sluice.tck.Results;
import io.sluice.tck.outside.AvroRecords;
import io.sluice.tck.outside.Kafka;
import io.sluice.tck.outside.MockRegistry;
import io.sluice.tck.outside.Sluice;
import io.sluice.tck.outside.TopicAccidents;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs that read the partitions of a real Kafka. */
class PartitionsIT {
  private static final String ON_FLINK =
      "CREATE QUERY q WITH (ENGINE='flink', CONF_KEY='cluster', PARALLELISM=3) AS ";
  @TempDir private static Path brokerDirectory;
  private static Kafka kafka;

  @TempDir Path files;
  private SmallCluster cluster;
  private Warehouse warehouse;
  private Sluice sluice;

  @BeforeAll
  static void startKafka() throws Exception {
    kafka = new Kafka(brokerDirectory);
  }

  @AfterAll
  static void stopKafka() throws IOException {
    kafka.close();
  }

  @BeforeEach
  void start(@TempDir Path clusterFiles) throws Exception {
    cluster = new SmallCluster(clusterFiles, 40, 0);
    warehouse = new Warehouse();
    sluice = new Sluice(files);
    sluice.run(cluster.connection(), warehouse.connection(), Readings.connection(kafka));
  }

  @AfterEach
  void stop() throws SQLException {
    sluice.close();
    cluster.close();
    warehouse.close();
  }

  @Test
  void givesTheRowsOfTheLocalEngineThroughRescalings() throws Exception {
    Readings readings = new Readings(kafka, "r", 1);
    sluice.run(readings.stream());
    for (Twins twins : Twins.ALL) {
      twins.createTables(warehouse);
      sluice.run(twins.statements(2));
    }
    for (int tasks : List.of(5, 1, 3)) {
      for (Twins twins : Twins.ALL) {
        readings.send(500);
        sluice.run("RESUME QUERY %s WITH (PARALLELISM=%d)".formatted(twins.name(), tasks));
      }
    }
    readings.closeWindows();
    for (Twins twins : Twins.ALL) {
      twins.awaitSameRows(warehouse, sluice.connection(), readings.latestCti());
    }
  }

  @Test
  void beginsAtTheEndOfTheTopicAndIsReadThroughItsSink() throws Exception {
    kafka.createTopic("plain", 2, Map.of());
    kafka.createTopic("doubled", 1, Map.of());
    kafka.send("plain", 0, "k", "{\"v\":1}");
    sluice.run(
        "CREATE STREAM plain (v BIGINT) " + topic("plain", ""),
        "CREATE SINK doubling " + topic("doubled", ""),
        "CREATE STREAM doubled (k STRING, v BIGINT) " + topic("doubled", ""),
        ON_FLINK + "INSERT INTO doubling SELECT STREAM meta(key) AS k, 2 * v AS v FROM plain");
    try (ResultSet rows = sluice.query("SELECT STREAM * FROM doubled")) {
      kafka.send("plain", 0, "x", "{\"v\":2}");
      kafka.send("plain", 1, "y", "{\"v\":3}");
      assertThat(Results.take(rows, 2)).containsExactlyInAnyOrder("x|4", "y|6");

      kafka.admin().createPartitions(Map.of("plain", NewPartitions.increaseTo(3))).all().get();
      kafka.send("plain", 2, "z", "{\"v\":4}");
      assertThat(Results.take(rows, 1)).containsExactly("z|8");
    }
  }

  @Test
  void waitsForAPartitionWithNoEventsUnlessItMayBeIdle() throws Exception {
    kafka.createTopic("sparse", 3, Map.of());
    String stream =
        "CREATE OR REPLACE STREAM sparse (ts DATETIME) " + topic("sparse", ", TIMESTAMP='ts'%s");
    createCounts(stream.formatted(", IDLE_TIMEOUT='off'"), "sparse");
    kafka.send("sparse", 0, null, "{\"ts\":1000}", "{\"ts\":2000}", "{\"ts\":3600000}");
    sluice.awaitStatus("sys.queries", "has had no event; with IDLE_TIMEOUT");
    assertThat(warehouse.rows("counts")).isEmpty();

    sluice.run(stream.formatted(", IDLE_TIMEOUT='1s'"));
    eventually(() -> assertThat(warehouse.rows("counts")).containsExactly("600000|2"));

    kafka.send("sparse", 1, null, "{\"ts\":3000}");
    eventually(
        () ->
            assertThat(sluice.rows("SELECT kind, query_id FROM sys.errors"))
                .containsExactly("late|q"));
    assertThat(warehouse.rows("counts")).containsExactly("600000|2");
  }

  @Test
  void aSilentPartitionAndASilentSideOfAJoinFollowTheOthers() throws Exception {
    kafka.createTopic("alarms", 2, Map.of());
    kafka.createTopic("answers", 1, Map.of());
    warehouse.run("CREATE TABLE missed (id BIGINT)");
    sluice.run(
        "CREATE STREAM alarms (id BIGINT, ts DATETIME) " + topic("alarms", ", TIMESTAMP='ts'"),
        "CREATE STREAM answers (id BIGINT, who STRING, ts DATETIME) "
            + topic("answers", ", TIMESTAMP='ts'"),
        "CREATE SINK missed WITH (TYPE='jdbc', CONF_KEY='warehouse', DATASOURCE='missed')",
        ON_FLINK
            + "INSERT INTO missed SELECT STREAM a.id FROM alarms a LEFT JOIN answers b ON a.id ="
            + " b.id AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '1' MINUTE WHERE b.id IS NULL");
    warehouse.run("CREATE TABLE lonely (id BIGINT)");
    String counts =
        "(SELECT id, window_start, window_end FROM TABLE(TUMBLE(TABLE %s, DESCRIPTOR(ts), INTERVAL"
            + " '1' MINUTE)) GROUP BY id, %s window_start, window_end)";
    sluice.run(
        "CREATE SINK lonely WITH (TYPE='jdbc', CONF_KEY='warehouse', DATASOURCE='lonely')",
        ON_FLINK.replace(" q ", " staged ")
            + "INSERT INTO lonely SELECT STREAM a.id FROM %s a LEFT JOIN %s b ON a.id = b.id AND a.window_start = b.window_start AND a.window_end = b.window_end"
                .formatted(counts.formatted("alarms", ""), counts.formatted("answers", "who,")));
    kafka.send("alarms", 0, null, "{\"id\":1,\"ts\":1000}", "{\"id\":2,\"ts\":3600000}");
    eventually(() -> assertThat(warehouse.rows("missed")).containsExactly("1"));
    eventually(() -> assertThat(warehouse.rows("lonely")).containsExactly("1"));
  }

  @Test
  void aSilentPartitionKeepsTheCtiASecondBehindTheWallClock() throws Exception {
    kafka.createTopic("current", 2, Map.of());
    warehouse.run(
        "CREATE TABLE closings (ended BIGINT, written TIMESTAMP WITH TIME ZONE DEFAULT"
            + " CURRENT_TIMESTAMP)");
    sluice.run(
        "CREATE STREAM s (ts DATETIME) " + topic("current", ", TIMESTAMP='ts'"),
        "CREATE SINK closings WITH (TYPE='jdbc', CONF_KEY='warehouse', DATASOURCE='closings')",
        ON_FLINK
            + "INSERT INTO closings SELECT STREAM window_end AS ended FROM TABLE(TUMBLE(TABLE s,"
            + " DESCRIPTOR(ts), INTERVAL '0.1' SECOND)) GROUP BY window_start, window_end");
    eventually(
        () -> {
          kafka.send("current", 0, null, "{\"ts\":" + System.currentTimeMillis() + "}");
          assertThat(warehouse.rows("(SELECT DISTINCT written FROM closings)"))
              .hasSizeGreaterThan(10);
        });
    assertThat(warehouse.rows("closings WHERE EXTRACT(EPOCH FROM written) * 1000 < ended + 990"))
        .isEmpty();
  }

  @Test
  void judgesAnEventByTheCtiOfItsOwnPartition() throws Exception {
    kafka.createTopic("skewed", 2, Map.of());
    createCounts(
        "CREATE STREAM skewed (ts DATETIME) " + topic("skewed", ", TIMESTAMP='ts'"), "skewed");
    kafka.send("skewed", 0, null, "{\"ts\":700000}", "{\"ts\":1000}");
    kafka.send("skewed", 1, null, "{\"ts\":2000}", "{\"ts\":700000}");
    eventually(() -> assertThat(warehouse.rows("counts")).containsExactly("600000|1"));
    eventually(
        () ->
            assertThat(sluice.rows("SELECT late FROM sys.queries WHERE id = 'q'"))
                .containsExactly("1"));
  }

  @Test
  void reportsRecordsThatKafkaDeletedDuringAPause() throws Exception {
    kafka.createTopic("brief", 1, Map.of());
    warehouse.run("CREATE TABLE seen (v BIGINT)");
    sluice.run(
        "CREATE STREAM brief (v BIGINT) " + topic("brief", ""),
        "CREATE SINK seen WITH (TYPE='jdbc', CONF_KEY='warehouse', DATASOURCE='seen')",
        ON_FLINK + "INSERT INTO seen SELECT STREAM v FROM brief");
    kafka.send("brief", 0, null, "{\"v\":1}");
    eventually(() -> assertThat(warehouse.rows("seen")).containsExactly("1"));
    sluice.run("PAUSE QUERY q");
    kafka.send("brief", 0, null, "{\"v\":2}", "{\"v\":3}", "{\"v\":4}");
    kafka
        .admin()
        .deleteRecords(Map.of(new TopicPartition("brief", 0), RecordsToDelete.beforeOffset(3)))
        .all()
        .get();
    sluice.run("RESUME QUERY q");
    eventually(() -> assertThat(warehouse.rows("seen")).containsExactly("1", "4"));
    sluice.awaitStatus("sys.errors", "deleted");
  }

  @Test
  void readsATopicThatIsCreatedAgainFromItsStartWhetherPausedOrNot() throws Exception {
    TopicAccidents topic = new TopicAccidents(kafka, brokerDirectory, "reborn");
    kafka.createTopic("reborn", 2, Map.of());
    warehouse.run("CREATE TABLE seen (v BIGINT)");
    sluice.run(
        "CREATE STREAM reborn (n BIGINT) " + topic("reborn", ""),
        "CREATE SINK seen WITH (TYPE='jdbc', CONF_KEY='warehouse', DATASOURCE='seen')",
        ON_FLINK + "INSERT INTO seen SELECT STREAM n AS v FROM reborn");
    topic.send(0, 1);
    eventually(() -> assertThat(warehouse.rows("seen")).containsExactly("1"));
    sluice.run("PAUSE QUERY q");
    topic.delete();
    kafka.createTopic("reborn", 1, Map.of());
    topic.send(0, 2, 3);
    sluice.run("RESUME QUERY q WITH (PARALLELISM=1)");
    eventually(() -> assertThat(warehouse.rows("seen")).containsExactly("1", "2", "3"));
    sluice.awaitStatus("sys.errors", "was deleted and created again");

    topic.delete();
    sluice.awaitStatus("sys.queries", "no such topic");
    kafka.createTopic("reborn", 2, Map.of());
    topic.send(0, 4, 5, 6);
    topic.send(1, 7);
    eventually(
        () ->
            assertThat(warehouse.rows("seen")).containsExactly("1", "2", "3", "4", "5", "6", "7"));
  }

  @Test
  void readsAndWritesAvroThroughARegistryThatIsAwayAtFirst() throws Exception {
    String schema = AvroRecords.schema("Reading", "{'name':'n','type':'int'}");
    kafka.createTopic("framed", 2, Map.of());
    kafka.createTopic("reframed", 1, Map.of());
    String keys = "WITH (TYPE='kafka', CONF_KEY='registered', FORMAT='avro', DATASOURCE='%s')";
    try (MockRegistry registry = new MockRegistry(null);
        KafkaProducer<byte[], byte[]> producer =
            new KafkaProducer<>(
                Map.of("bootstrap.servers", kafka.server()),
                new ByteArraySerializer(),
                new ByteArraySerializer())) {
      byte[] payload =
          MockRegistry.framed(
              registry.add("r", "AVRO", schema), AvroRecords.write(schema, "{\"n\":4}"));
      registry.stop();
      sluice.run(
          "CREATE CONNECTION registered WITH (TYPE='kafka', SERVER='%s', SCHEMA_REGISTRY_URL='%s')"
              .formatted(kafka.server(), registry.url()),
          "CREATE STREAM framed (n BIGINT) " + keys.formatted("framed"),
          "CREATE SINK reframing " + keys.formatted("reframed"),
          "CREATE STREAM reframed () " + keys.formatted("reframed"),
          ON_FLINK
              + "INSERT INTO reframing SELECT STREAM n, CAST(meta(timestamp) AS BIGINT) AS ts,"
              + " CAST(meta(headers).site AS STRING) AS site FROM framed");
      ResultSet rows = sluice.query("SELECT STREAM * FROM reframed");
      ProducerRecord<byte[], byte[]> record =
          new ProducerRecord<>("framed", 1, 1000L, null, payload);
      record.headers().add("site", "yard".getBytes(StandardCharsets.UTF_8));
      producer.send(record).get();
      sluice.awaitStatus("sys.queries", "Cannot use the schema registry");
      registry.start();
      assertThat(Results.take(rows, 1)).containsExactly("{\"n\":4,\"ts\":1000,\"site\":\"yard\"}");
    }
  }

  @Test
  void goesOnWhereItLeftATopicThatItsStreamNamesAgain() throws Exception {
    kafka.createTopic("former", 2, Map.of());
    kafka.createTopic("latter", 1, Map.of());
    warehouse.run("CREATE TABLE seen (v BIGINT)");
    sluice.run(
        "CREATE STREAM moved (v BIGINT) " + topic("former", ""),
        "CREATE SINK seen WITH (TYPE='jdbc', CONF_KEY='warehouse', DATASOURCE='seen')",
        ON_FLINK + "INSERT INTO seen SELECT STREAM v FROM moved");
    kafka.send("former", 0, null, "{\"v\":1}");
    eventually(() -> assertThat(warehouse.rows("seen")).containsExactly("1"));

    kafka.send("latter", 0, null, "{\"v\":2}");
    sluice.run("ALTER STREAM moved SET (DATASOURCE='latter')");
    eventually(() -> assertThat(warehouse.rows("seen")).containsExactly("1", "2"));

    kafka.send("former", 0, null, "{\"v\":3}");
    sluice.run("ALTER STREAM moved SET (DATASOURCE='former')");
    kafka.send("former", 1, null, "{\"v\":4}");
    eventually(() -> assertThat(warehouse.rows("seen")).containsExactly("1", "2", "3", "4"));
  }

  @Test
  void isPausedAfterItCouldNotBeResumed() throws Exception {
    kafka.createTopic("gone", 1, Map.of());
    createCounts("CREATE STREAM gone (ts DATETIME) " + topic("gone", ", TIMESTAMP='ts'"), "gone");
    sluice.run("PAUSE QUERY q");
    kafka.admin().deleteTopics(List.of("gone")).all().get();
    eventually(() -> assertThat(kafka.admin().listTopics().names().get()).doesNotContain("gone"));

    assertThatThrownBy(() -> sluice.run("RESUME QUERY q")).hasMessageContaining("no such topic");
    sluice.run("PAUSE QUERY q");
    assertThat(sluice.rows("SELECT state FROM sys.queries WHERE id = 'q'"))
        .containsExactly("paused");
  }

  @Test
  void runsTheExamplesOfTheManual() throws Exception {
    for (String topic : List.of("readings", "peaks")) {
      kafka.createTopic(topic, 2, Map.of());
    }
    sluice.run("DROP CONNECTION cluster", "DROP CONNECTION brokers");
    String page =
        Files.readString(Path.of("../docs/scale-out.md"))
            .replace("kafka.example:9092", kafka.server())
            .replace(
                "http://flink.example:8081", cluster.flink().getRestAddress().join().toString())
            .replace("/mnt/shared/sluice", cluster.stateDirectory().toString());
    List<String> statements =
        Pattern.compile("(?s)```sql flink\n(.*?)```")
            .matcher(page)
            .results()
            .flatMap(fence -> SqlScript.split(fence.group(1)).stream())
            .toList();
    assertThat(statements).isNotEmpty();
    for (String sql : statements) {
      if (sql.startsWith("EXPLAIN")) {
        assertThat(page).contains(String.join("\n", sluice.rows(sql)));
      } else {
        sluice.run(sql);
      }
    }
  }

  private void createCounts(String definition, String stream) throws SQLException {
    warehouse.run("CREATE TABLE counts (ended BIGINT, n BIGINT)");
    sluice.run(
        definition,
        "CREATE SINK counts WITH (TYPE='jdbc', CONF_KEY='warehouse', DATASOURCE='counts')",
        ON_FLINK
            + "INSERT INTO counts SELECT STREAM window_end AS ended, COUNT(*) AS n FROM"
            + " TABLE(TUMBLE(TABLE "
            + stream
            + ", DESCRIPTOR(ts), INTERVAL '10' MINUTE)) GROUP BY window_start, window_end");
  }

  private static String topic(String name, String moreKeys) {
    return "WITH (TYPE='kafka', CONF_KEY='brokers', DATASOURCE='%s'%s)".formatted(name, moreKeys);
  }
}
