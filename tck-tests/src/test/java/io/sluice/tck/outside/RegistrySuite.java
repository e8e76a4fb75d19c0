package io.sluice.tck.outside;

import static io.sluice.tck.Results.take;
import static io.sluice.tck.outside.MockRegistry.framed;
import static io.sluice.tck.outside.Sluice.awaitWarning;
import static io.sluice.tck.outside.Sluice.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.tck.Results;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Payloads with a schema registry's header, through a real broker and a mock registry. */
@Execution(ExecutionMode.SAME_THREAD)
class RegistrySuite {
  private static final String FIRST =
      AvroRecords.schema("Reading", "{'name':'n','type':'int'},{'name':'place','type':'string'}");

  @TempDir private static Path brokerDirectory;
  private static Kafka kafka;
  private static KafkaProducer<byte[], byte[]> producer;

  @TempDir private Path directory;
  private MockRegistry registry;
  private Sluice sluice;
  private String topic;

  @BeforeAll
  static void startBroker() throws Exception {
    kafka = new Kafka(brokerDirectory);
    producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", kafka.server()),
            new ByteArraySerializer(),
            new ByteArraySerializer());
  }

  @AfterAll
  static void stopBroker() throws IOException {
    producer.close();
    kafka.close();
  }

  @BeforeEach
  void connect(TestInfo test) throws Exception {
    topic = test.getTestMethod().orElseThrow().getName();
    kafka.createTopic(topic, 1, Map.of());
    registry = new MockRegistry(null);
    sluice = new Sluice(directory);
    connectTo(registry.url(), "");
  }

  @AfterEach
  void disconnect() throws SQLException {
    sluice.close();
    registry.close();
  }

  @Test
  void avroIsReadByEachRecordsOwnSchemaWhichIsFetchedOnce() throws Exception {
    String unit = "{\"type\":\"enum\",\"name\":\"Unit\",\"symbols\":[\"C\",\"F\"]}";
    String fields =
        "{'name':'unit','type':%s},{'name':'n','type':'long'},{'name':'site','type':'string'}";
    int first = registry.add("r", "AVRO", FIRST);
    registry.add("Unit", "AVRO", unit);
    int second =
        registry.add(
            "r", "AVRO", AvroRecords.schema("Reading", fields.formatted("'Unit'")), "Unit");
    for (int round = 0; round < 2; round++) {
      send(framed(first, reading(1)));
      send(
          framed(
              second,
              AvroRecords.write(
                  AvroRecords.schema("Reading", fields.formatted(unit)),
                  "{\"unit\":\"F\",\"n\":5000000000,\"site\":\"yard\"}")));
    }
    sluice.run(
        "CREATE AVRO SCHEMA wanted AS '%s'"
            .formatted(
                AvroRecords.schema(
                    "Reading",
                    "{'name':'n','type':'long'},{'name':'site','aliases':['place'],'type':'string'},{'name':'unit','type':'string','default':'C'}")));
    createStream("declared (n BIGINT, place STRING, unit STRING)", "FORMAT='avro'");
    createStream("loose ()", "FORMAT='avro'");
    createStream("resolved ()", "FORMAT='avro', SCHEMAID='wanted'");

    for (int query = 0; query < 2; query++) {
      assertThat(sluice.rows("SELECT STREAM * FROM declared LIMIT 4"))
          .containsExactly("1|hall|null", "5000000000|null|F", "1|hall|null", "5000000000|null|F");
    }
    assertThat(registry.requests)
        .containsExactly(
            "GET /schemas/ids/1", "GET /schemas/ids/3", "GET /subjects/Unit/versions/1");
    assertThat(sluice.rows("SELECT STREAM * FROM loose LIMIT 2"))
        .containsExactly(
            "{\"n\":1,\"place\":\"hall\"}", "{\"unit\":\"F\",\"n\":5000000000,\"site\":\"yard\"}");
    assertThat(sluice.rows("SELECT STREAM * FROM resolved LIMIT 2"))
        .containsExactly("1|hall|C", "5000000000|yard|F");
  }

  @Test
  void theStreamsSchemaRenamesAndAnnotatesOnlyItsOwnRecord() throws Exception {
    String old =
        AvroRecords.schema(
            "Sale",
            "{'name':'price','type':'int'},{'name':'net','type':'int'},{'name':'ts','type':'long'},{'name':'tax','type':'bytes'}");
    String refund = AvroRecords.schema("Refund", "{'name':'price','type':'int'}");
    send(
        framed(registry.add("f", "AVRO", refund), AvroRecords.write(refund, "{\"price\":9}")),
        framed(
            registry.add("r", "AVRO", old),
            AvroRecords.write(old, "{\"price\":12,\"net\":10,\"ts\":5000,\"tax\":\"A\"}")));
    sluice.run(
        "CREATE AVRO SCHEMA sale AS '%s'"
            .formatted(
                """
                {'type':'record','name':'Order','namespace':'shop','aliases':['Sale'],'fields':[
                  {'name':'gross','aliases':['price'],'type':'int'},
                  {'name':'price','aliases':['net'],'type':'int'},
                  {'name':'net','type':'int','default':-1},
                  {'name':'ts','type':{'type':'long','logicalType':'timestamp-micros'}},
                  {'name':'tax','type':{'type':'bytes','logicalType':'decimal','precision':4,'scale':2}}]}
                """
                    .replace('\'', '"')));
    createStream("s ()", "FORMAT='avro', SCHEMAID='sale'");

    ResultSet rows =
        sluice.query("SELECT STREAM gross, price, net, CAST(ts AS BIGINT), tax FROM s");
    assertThat(take(rows, 1)).containsExactly("12|10|-1|5|0.65");
    awaitWarning(rows, "is an Avro Refund, and the stream reads Order");
  }

  @Test
  void aSchemaThatReachesTheRegistryJustAfterItsMessageIsWaitedFor() throws Exception {
    createStream("s (n BIGINT)", "FORMAT='avro'");
    ResultSet rows = sluice.query("SELECT STREAM n FROM s");
    send(framed(1, reading(1)), framed(1, reading(2)));
    eventually(() -> assertThat(registry.requests).hasSizeGreaterThan(1));
    registry.add("r", "AVRO", FIRST);
    assertThat(take(rows, 2)).containsExactly("1", "2");
  }

  @Test
  void aStreamThatIsAlteredReadsOnByOldAndNewSchemas() throws Exception {
    int first = registry.add("r", "AVRO", FIRST);
    createStream("s (n BIGINT)", "FORMAT='avro', RETAIN='1h'");
    send(framed(first, reading(1)));
    eventually(() -> assertThat(sluice.rows("SELECT n FROM s")).hasSize(1));
    sluice.run("ALTER STREAM s SET (RETAIN='2h')", "ALTER STREAM s ADD COLUMN place STRING");
    send(framed(first, reading(2)), framed(registry.add("r", "AVRO", FIRST), reading(3)));

    eventually(
        () ->
            assertThat(sluice.rows("SELECT n, place FROM s ORDER BY n"))
                .containsExactly("1|null", "2|hall", "3|hall"));
  }

  @Test
  void aMessageWithNoUsableSchemaCostsOnlyItself() throws Exception {
    int good = registry.add("r", "AVRO", FIRST);
    createStream("s (n BIGINT)", "FORMAT='avro'");
    ResultSet rows = sluice.query("SELECT STREAM n FROM s");
    send(reading(1), framed(77, reading(2)), framed(77, reading(2)), framed(-1, reading(2)));
    send(framed(registry.add("p", "PROTOBUF", "message M {}"), reading(3)));
    send(framed(registry.add("b", "AVRO", "{\"type\":\"nothing\"}"), reading(4)));
    send(framed(78, reading(5)), framed(78, reading(5)));
    send(framed(good, new byte[] {2}), framed(good, reading(6)));

    assertThat(take(rows, 1)).containsExactly("6");
    for (String reason :
        List.of(
            "offset 0: The message lacks the schema registry's header",
            "offset 2: The schema registry has no schema with the id 77",
            "the schema id -1",
            "schema 2 is PROTOBUF, and the stream's FORMAT is AVRO",
            "The Avro schema with the id 3 is not valid",
            "it ends too soon")) {
      awaitWarning(rows, reason);
    }
    // Only the first unknown id is waited for.
    assertThat(registry.requests).containsOnlyOnce("GET /schemas/ids/78");
  }

  @Test
  void aRegistryThatIsAwayMakesOnlyItsStreamWaitAndLosesNothing() throws Exception {
    int id = registry.add("r", "AVRO", FIRST);
    registry.stop();
    createStream("s (n BIGINT)", "FORMAT='avro', RETAIN='1h'");
    for (int n = 1; n <= 100; n++) {
      send(framed(id, reading(n)));
    }
    sluice.awaitStatus("sys.streams", "the connection was refused");

    registry.failure = 404;
    registry.start();
    sluice.awaitStatus("sys.streams", "(404) is not a schema registry's");
    registry.failure = 503;
    sluice.close();
    sluice.start();
    sluice.awaitStatus("sys.streams", "it answered 503");

    // More readers wait for an answer than there are worker threads.
    registry.gate = new CountDownLatch(1);
    registry.failure = 0;
    registry.requests.clear();
    createStream("unshared (n BIGINT)", "FORMAT='avro'");
    List<ResultSet> waiting = new ArrayList<>();
    for (int i = 0; i < Runtime.getRuntime().availableProcessors() + 2; i++) {
      waiting.add(sluice.query("SELECT STREAM n FROM unshared"));
    }
    eventually(() -> assertThat(registry.requests).hasSizeGreaterThanOrEqualTo(waiting.size()));
    sluice.run("CREATE STREAM m (n BIGINT) WITH (TYPE='memory')");
    ResultSet other = sluice.query("SELECT STREAM n FROM m");
    sluice.run("INSERT INTO m VALUES (7)");
    assertThat(take(other, 1)).containsExactly("7");
    waiting.remove(0).close();

    registry.gate.countDown();
    assertThat(take(waiting.get(0), 2)).containsExactly("1", "2");
    eventually(
        () ->
            assertThat(sluice.rows("SELECT count(*), sum(n) FROM s")).containsExactly("100|5050"));
    sluice.awaitStatus("sys.streams WHERE name = 's'", "|connected");
    assertThat(sluice.rows("SELECT * FROM sys.errors")).isEmpty();
  }

  @Test
  void theRegistryHasItsOwnLoginAndTls() throws Exception {
    try (MockRegistry secure = new MockRegistry(serverTls())) {
      send(framed(secure.add("r", "AVRO", FIRST), reading(1)));
      String login =
          Base64.getEncoder().encodeToString("ann:opensesame".getBytes(StandardCharsets.UTF_8));
      secure.authorization = "Basic " + login;
      Path password = Files.writeString(directory.resolve("password"), "mistyped\n");
      String keys =
          ", SCHEMA_REGISTRY_USERNAME='ann', SCHEMA_REGISTRY_PASSWORD_FILE='" + password + "'";
      String trust = ", SCHEMA_REGISTRY_ROOT_CA_PATH='" + kafka.certificate() + "'";

      awaitWarning(readThrough(secure.url(), keys), "TLS failed");
      awaitWarning(
          readThrough(secure.url().replace("127.0.0.1", "localhost"), keys + trust), "TLS failed");
      assertThat(secure.requests).isEmpty();
      ResultSet rows = readThrough(secure.url(), keys + trust);
      awaitWarning(rows, "it refused the login");
      assertThat(Results.warnings(rows).toString()).doesNotContain("Basic", "mistyped");
      Files.writeString(password, "opensesame\n");
      assertThat(take(rows, 1)).containsExactly("1");

      secure.authorization = "Bearer t0ken-value";
      rows =
          readThrough(
              secure.url().replace("127.0.0.1", "localhost"),
              ", SCHEMA_REGISTRY_PASSWORD='t0ken-value',"
                  + " SCHEMA_REGISTRY_INSECURE_SKIP_VERIFY=true");
      assertThat(take(rows, 1)).containsExactly("1");
      assertThat(sluice.rows("SHOW CREATE CONNECTION k").toString())
          .contains("SCHEMA_REGISTRY_PASSWORD")
          .doesNotContain("t0ken");
    }
  }

  @Test
  void protobufIsReadByTheTypeThatItsHeaderNames() throws Exception {
    registry.add("a/unit.proto", "PROTOBUF", "syntax = \"proto3\"; enum Unit { C = 0; F = 1; }");
    int first =
        registry.add("r", "PROTOBUF", "syntax = \"proto3\"; message Reading { int32 n = 1; }");
    int second =
        registry.add(
            "r",
            "PROTOBUF",
            "syntax = \"proto3\"; import \"a/unit.proto\"; message Other { string n = 1; } message"
                + " Outer { map<string, int32> m = 1; message Reading { int64 n = 1; Unit unit = 2;"
                + " } }",
            "a/unit.proto");
    send(
        framed(first, hex("00 0801")),
        framed(second, hex("040200 0802 1001")),
        framed(second, hex("00 0a0133")),
        framed(second, hex("020a 0804")),
        framed(first, hex("00 0805")));
    sluice.run(
        "CREATE PROTOBUF SCHEMA own AS 'syntax = \"proto3\"; message Reading { int64 renamed = 1;"
            + " }'");
    createStream("declared (n BIGINT, unit STRING)", "FORMAT='protobuf'");
    createStream("loose ()", "FORMAT='protobuf'");
    createStream("named ()", "FORMAT='protobuf', SCHEMAID='own.Reading'");

    ResultSet declared = sluice.query("SELECT STREAM * FROM declared");
    assertThat(take(declared, 4)).containsExactly("1|null", "2|F", "3|null", "5|null");
    awaitWarning(declared, "names a type that its protobuf schema lacks");
    assertThat(sluice.rows("SELECT STREAM * FROM loose LIMIT 2"))
        .containsExactly("{\"n\":1}", "{\"n\":2,\"unit\":\"F\"}");
    ResultSet named = sluice.query("SELECT STREAM renamed FROM named");
    assertThat(take(named, 3)).containsExactly("1", "2", "5");
    awaitWarning(named, "is a protobuf Other, and the stream reads Reading");
  }

  @Test
  void protobufMayImportWhatARegistryHasBuiltIn() throws Exception {
    String schema =
        """
        syntax = "proto3";
        import "confluent/meta.proto";
        import "confluent/type/decimal.proto";
        import "google/type/date.proto";
        import "google/type/timeofday.proto";
        message Value {
          int32 n = 1 [(confluent.field_meta) = {
            params: [{ key: "connect.type", value: "int16" }], tags: ["PII"] }];
          confluent.type.Decimal price = 2;
          google.type.Date day = 3;
          google.type.TimeOfDay at = 4;
        }
        """;
    send(framed(registry.add("r", "PROTOBUF", schema), hex("00 0807 1205 0a0141 1802 1a02 1003")));
    createStream("s ()", "FORMAT='protobuf'");
    assertThat(sluice.rows("SELECT STREAM * FROM s LIMIT 1"))
        .singleElement()
        .asString()
        .contains("\"n\":7", "\"value\":\"QQ==\"", "\"scale\":2", "\"month\":3");
  }

  @Test
  void jsonIsReadWithOrWithoutTheHeaderAndNeedsNoRegistry() throws Exception {
    send(
        framed(9, "{\"n\":1}".getBytes(StandardCharsets.UTF_8)),
        "{\"n\":2}".getBytes(StandardCharsets.UTF_8));
    createStream("s (n BIGINT)", "FORMAT='json'");
    assertThat(sluice.rows("SELECT STREAM n FROM s LIMIT 2")).containsExactly("1", "2");
    assertThat(registry.requests).isEmpty();
  }

  @Test
  void aSinkWaitsForTheRegistryAndRegistersItsSchemaOnce() throws Exception {
    registry.stop();
    createQuery("FORMAT='avro'");
    sluice.run("INSERT INTO m VALUES (1, 'hall')");
    sluice.awaitStatus("sys.queries", "Cannot use the schema registry");
    registry.start();
    awaitWritten(1);
    sluice.close();
    sluice.start();
    sluice.run("INSERT INTO m VALUES (2, NULL)");

    List<String> records = new ArrayList<>();
    for (byte[] payload : awaitWritten(2)) {
      assertThat(payload).startsWith(hex("00 00000001"));
      records.add(
          AvroRecords.read(
              registry.entry(1).get("schema").asText(),
              Arrays.copyOfRange(payload, 5, payload.length)));
    }
    assertThat(records)
        .containsExactly("{\"n\": 1, \"place\": \"hall\"}", "{\"n\": 2, \"place\": null}");
    assertThat(registry.requests).containsOnlyOnce("POST /subjects/" + topic + "-value/versions");
  }

  @Test
  void aSinkWritesProtobufWithItsImports() throws Exception {
    sluice.run(
        "CREATE PROTOBUF SCHEMA place AS 'syntax = \"proto3\"; enum Place { yard = 0; hall = 1; }'",
        "CREATE PROTOBUF SCHEMA own AS 'syntax = \"proto3\"; import \"x/place.proto\"; import"
            + " \"google/protobuf/timestamp.proto\"; message A {} message B { message R { int64 n ="
            + " 1; Place place = 2; google.protobuf.Timestamp at = 3; } }'");
    createQuery("FORMAT='protobuf', SCHEMAID='own.B.R', SCHEMA_SUBJECT='my readings'");
    sluice.run("INSERT INTO m VALUES (3, 'hall')");

    assertThat(awaitWritten(1).get(0)).isEqualTo(hex("00 00000002 040200 0803 1001"));
    assertThat(registry.entry(2).get("subject").asText()).isEqualTo("my readings");
    assertThat(registry.entry(2).get("references"))
        .hasToString("[{\"name\":\"x/place.proto\",\"subject\":\"x/place.proto\",\"version\":1}]");
    createStream("s (n BIGINT, place STRING)", "FORMAT='protobuf'");
    assertThat(sluice.rows("SELECT STREAM * FROM s LIMIT 1")).containsExactly("3|hall");
  }

  @Test
  void aSinkWhoseSchemaIsRefusedFailsAndKeepsItsRows() throws Exception {
    registry.refusing = true;
    createQuery("FORMAT='json'");
    sluice.run("INSERT INTO m VALUES (1, 'hall')");
    sluice.awaitStatus("sys.queries WHERE state = 'failed'", "incompatible with an earlier schema");
    registry.refusing = false;
    sluice.run("RESUME QUERY q");

    assertThat(awaitWritten(1).get(0))
        .isEqualTo(framed(1, "{\"n\":1,\"place\":\"hall\"}".getBytes(StandardCharsets.UTF_8)));
    assertThat(registry.entry(1).get("schemaType").asText()).isEqualTo("JSON");
    assertThat(registry.entry(1).get("schema").asText())
        .contains("\"n\":{\"type\":[\"integer\",\"null\"]}");
  }

  @Test
  void keysThatConflictAreRefusedAndTheHeaderCanBeLeftOut() throws Exception {
    assertThatThrownBy(() -> connectTo("http://ann:hush@127.0.0.1:1", ""))
        .hasMessageContaining("no login")
        .hasMessageNotContaining("hush");
    assertThatThrownBy(
            () -> connectTo(registry.url(), ", SCHEMA_REGISTRY_INSECURE_SKIP_VERIFY=true"))
        .hasMessageContaining("must begin with https://");
    connectTo(registry.url(), "");
    assertThatThrownBy(() -> createStream("s ()", "FORMAT='binary', SCHEMA_REGISTRY=true"))
        .hasMessageContaining("avro, protobuf or json");
    assertThatThrownBy(() -> createStream("s ()", "FORMAT='avro', SCHEMA_REGISTRY=false"))
        .hasMessageContaining("Avro needs a schema");
    assertThatThrownBy(() -> createStream("s ()", "FORMAT='avro', DECOMPRESSION='gzip'"))
        .hasMessageContaining("is not compressed");
    assertThatThrownBy(() -> createQuery("SEND_ERROR=true"))
        .hasMessageContaining("no row of the registered schema");

    sluice.run("DROP STREAM m", "CREATE AVRO SCHEMA r AS '" + FIRST + "'");
    createQuery("FORMAT='avro', SCHEMAID='r', SCHEMA_REGISTRY=false");
    sluice.run("INSERT INTO m VALUES (4, 'hall')");
    assertThat(awaitWritten(1).get(0)).isEqualTo(reading(4));
    assertThat(registry.requests).isEmpty();
  }

  private void connectTo(String url, String keys) throws SQLException {
    sluice.run(
        "DROP CONNECTION IF EXISTS k CASCADE",
        "CREATE CONNECTION k WITH (TYPE='kafka', SERVER='%s', START_OFFSET='earliest', SCHEMA_REGISTRY_URL='%s'%s)"
            .formatted(kafka.server(), url, keys));
  }

  private ResultSet readThrough(String url, String keys) throws SQLException {
    connectTo(url, keys);
    createStream("s (n BIGINT)", "FORMAT='avro'");
    return sluice.query("SELECT STREAM n FROM s");
  }

  private void createStream(String head, String keys) throws SQLException {
    sluice.run(
        "CREATE STREAM %s WITH (TYPE='kafka', CONF_KEY='k', DATASOURCE='%s', %s)"
            .formatted(head, topic, keys));
  }

  private void createQuery(String sinkKeys) throws SQLException {
    sluice.run(
        "CREATE STREAM m (n BIGINT, place STRING) WITH (TYPE='memory')",
        "CREATE SINK o WITH (TYPE='kafka', CONF_KEY='k', DATASOURCE='%s', %s)"
            .formatted(topic, sinkKeys),
        "CREATE QUERY q AS INSERT INTO o SELECT STREAM * FROM m");
  }

  private void send(byte[]... payloads) throws Exception {
    for (byte[] payload : payloads) {
      producer.send(new ProducerRecord<>(topic, payload)).get();
    }
  }

  private List<byte[]> awaitWritten(int count) {
    List<byte[]> payloads = new ArrayList<>();
    try (KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers",
                kafka.server(),
                "auto.offset.reset",
                "earliest",
                "isolation.level",
                "read_committed"),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      consumer.assign(List.of(new TopicPartition(topic, 0)));
      eventually(
          () -> {
            consumer.poll(Duration.ofMillis(100)).forEach(record -> payloads.add(record.value()));
            assertThat(payloads).hasSize(count);
          });
    }
    return payloads;
  }

  private static byte[] reading(int n) throws IOException {
    return AvroRecords.write(FIRST, "{\"n\":" + n + ",\"place\":\"hall\"}");
  }

  private static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits.replace(" ", ""));
  }

  /** With the broker's certificate. */
  private static SSLContext serverTls() throws Exception {
    char[] password = Kafka.STORE_PASSWORD.toCharArray();
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(
        KeyStore.getInstance(brokerDirectory.resolve("server.p12").toFile(), password), password);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), null, null);
    return context;
  }
}
