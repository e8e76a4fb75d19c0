package io.sluice.tck.sql;

import static io.sluice.tck.Results.take;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.UnknownFieldSet;
import io.sluice.gateway.broker.EmbeddedBroker;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.zip.GZIPOutputStream;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.MqttMessage;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code FORMAT='sparkplug'}, from a broker to rows. */
class SparkplugTest {
  private static final int NAME = 1;
  private static final int ALIAS = 2;
  private static final int TIME = 3;
  private static final int TYPE = 4;
  private static final int INT = 10;
  private static final int LONG = 11;
  private static final int BYTES = 16;

  private static EmbeddedBroker broker;
  private static MqttClient node;

  /** The tests share a broker, so each has a level before the namespace, as a bridge adds one. */
  private final String prefix = UUID.randomUUID() + "/spBv1.0/";

  private final String create =
      "CREATE STREAM plant () WITH (DATASOURCE='" + prefix + "#', FORMAT='sparkplug')";

  @TempDir Path directory;

  @BeforeAll
  static void start() throws MqttException {
    broker = EmbeddedBroker.start(0);
    node = new MqttClient(broker.url(), "node", null);
    MqttConnectOptions options = new MqttConnectOptions();
    options.setMaxInflight(1000);
    node.connect(options);
  }

  @AfterAll
  static void stop() throws MqttException {
    node.disconnect();
    node.close();
    broker.close();
  }

  @Test
  void aliasesAndTypesComeFromBirthsAlsoAfterARestart() throws Exception {
    try (Database database = new Database(directory, Map.of("mqtt", broker.url()))) {
      database.run(create);
      publish("g/NBIRTH/n", 1000, message(NAME, "rpm", ALIAS, 1, TYPE, 3, INT, 5));
      publish("g/DBIRTH/n/d", 1000, message(NAME, "temp", ALIAS, 1, TYPE, 2, INT, 7));
      publish("g/NBIRTH/m", 1000, message(NAME, "level", ALIAS, 1, TYPE, 6, INT, 9));
      database.awaitRows("SELECT COUNT(*) FROM plant", "3");
    }
    try (Database database = new Database(directory, Map.of("mqtt", broker.url()))) {
      ResultSet rows =
          database.query(
              "SELECT STREAM group_id, node_id, device_id, message_type, name, UNIX_MILLIS(ts),"
                  + " datatype, value_text FROM plant");
      publish("g/NDATA/n", 2000, message(ALIAS, 1, INT, 0xFFFF_FFFEL));
      publish(
          "g/DDATA/n/d",
          2000,
          message(ALIAS, 1, TIME, 1500, INT, 0xFFFE),
          message(NAME, "temp", INT, 0xFFFF_FFFDL));
      publish("g/NCMD/n", 2000, message(ALIAS, 1, INT, 0));
      node.publish(prefix + "STATE/scada", "{\"online\":true}".getBytes(UTF_8), 1, false);
      publish("g/NDATA/m", 2000, message(ALIAS, 1, INT, 0xFFFE));
      assertThat(take(rows, 4))
          .containsExactly(
              "g|n|null|NDATA|rpm|2000|Int32|-2",
              "g|n|d|DDATA|temp|1500|Int16|-2",
              "g|n|d|DDATA|temp|2000|Int16|-3",
              "g|m|null|NDATA|level|2000|UInt16|65534");
      assertThat(database.rows("SELECT * FROM sys.errors")).isEmpty();
    }
  }

  @Test
  void noMetricGetsANameThatIsOutOfDate() throws Exception {
    try (Database database = new Database(Map.of("mqtt", broker.url()))) {
      database.run(create);
      publish("g/NBIRTH/n", 1, message(NAME, "old", ALIAS, 1, TYPE, 3, INT, 1));
      publish("g/DBIRTH/n/d", 1, message(NAME, "gone", ALIAS, 2, TYPE, 3, INT, 2));
      publish("g/NDATA/n", 1, message(ALIAS, 1, INT, 3));
      publish("g/NBIRTH/n", 1, message(NAME, "new", ALIAS, 1, TYPE, 3, INT, 4));
      publish(
          "g/DDATA/n/d",
          1,
          message(ALIAS, 2, INT, 5),
          message(NAME, "named", INT, 6),
          message(NAME, "unsure", INT, 200));
      publish("g/NDATA/n", 1, message(ALIAS, 1, INT, 7));
      node.publish(prefix + "g/NBIRTH/n", "{}".getBytes(UTF_8), 1, false);
      publish("g/NDATA/n", 1, message(ALIAS, 1, INT, 8));
      database.awaitRows("SELECT COUNT(*) FROM plant", "9");
      String sql = "SELECT name, value_text FROM plant";
      assertThat(database.rows(sql))
          .containsExactly("old|1", "gone|2", "old|3", "new|4", "named|6", "new|7");
      assertThat(String.join("\n", database.warningsOf(sql))).contains("alias 2", "rebirth");
      assertThat(database.rows("SELECT reason FROM sys.errors WHERE kind = 'rejected'"))
          .singleElement()
          .asString()
          .contains("not a payload of Sparkplug B");
    }
  }

  @Test
  void aBirthThatMayHaveBeenMissedLeavesNoOldName() throws Exception {
    List<String> nodes = List.of("quiet", "steady", "reborn", "ahead", "dead", "live", "partial");
    try (Database database = new Database(directory, Map.of("mqtt", broker.url()))) {
      database.run(create);
      for (String name : nodes) {
        numbered(
            "NBIRTH/" + name,
            0,
            0,
            message(NAME, "bdSeq", LONG, 4),
            message(NAME, "rpm", ALIAS, 1, TYPE, 3, INT, 0));
        reading(name, 1, 1);
        reading(name, 2, 2);
      }
      reading("quiet", 1, 1);
      publish("g/NDEATH/quiet", 0, message(NAME, "bdSeq", LONG, 3));
      publish("g/NDEATH/dead", 0, message(NAME, "bdSeq", LONG, 4));
      reading("live", 1, 9);
      reading("partial", 200, 3);
      reading("partial", 7, 4);
      database.awaitRows("SELECT COUNT(*) FROM plant", "34");
    }
    try (Database database = new Database(directory, Map.of("mqtt", broker.url()))) {
      ResultSet rows = database.query("SELECT STREAM message_type FROM plant");
      reading("quiet", 3, 60);
      reading("steady", 9, 9);
      reading("reborn", 1, 9);
      reading("reborn", 2, 10);
      reading("ahead", 5, 9);
      reading("dead", 3, 3);
      numbered("NBIRTH/reborn", 0, 11, message(NAME, "amps", ALIAS, 1, TYPE, 3, INT, 0));
      reading("reborn", 1, 12);
      take(rows, 8);
      String sql =
          "SELECT node_id, name, value_text FROM plant WHERE value_text NOT IN ('0', '1', '2') AND"
              + " message_type = 'NDATA'";
      assertThat(database.rows(sql))
          .containsExactly(
              "partial|rpm|3", "partial|rpm|4", "quiet|rpm|60", "steady|rpm|9", "reborn|amps|12");
      assertThat(String.join("\n", database.warningsOf(sql)))
          .contains(
              "new birth of live",
              "new birth of reborn",
              "new birth of ahead",
              "died since the last birth of dead");
    }
  }

  @Test
  void aJumpOverAnOutageEndsABirthToo() throws Exception {
    EmbeddedBroker first = EmbeddedBroker.start(0);
    String url = first.url();
    try (Database database = new Database(Map.of("mqtt", url))) {
      try (first) {
        database.run(create);
        sendOnce(
            url,
            "NBIRTH",
            message(1, 1000, 2, message(NAME, "rpm", ALIAS, 1, TYPE, 3, INT, 5), 3, 0));
        database.awaitRows("SELECT name FROM plant", "rpm");
      }
      try (EmbeddedBroker second = EmbeddedBroker.start(URI.create(url).getPort())) {
        sendOnce(second.url(), "NDATA", message(1, 9000, 2, message(ALIAS, 1, INT, 6), 3, 4));
        database.awaitRows("SELECT \"value\" FROM plant", "5.0", "6.0");
        assertThat(database.rows("SELECT name FROM plant")).containsExactly("rpm");
      }
    }
  }

  /** It is retained, so that it does not matter when the stream has subscribed. */
  private void sendOnce(String url, String type, byte[] payload) throws MqttException {
    try (MqttClient sender = new MqttClient(url, "once", null)) {
      sender.connect();
      sender.publish(prefix + "g/" + type + "/n", payload, 1, true);
      sender.disconnect();
    }
  }

  @Test
  void aNodeIsAskedForTheBirthThatTheStreamLacks() throws Exception {
    BlockingQueue<String> commands = new LinkedBlockingQueue<>();
    node.subscribe(prefix + "+/NCMD/#", 0, (topic, command) -> commands.add(show(topic, command)));
    String sql = "SELECT node_id, name, value_text FROM plant WHERE message_type LIKE '_DATA'";
    try (Database database = new Database(directory, Map.of("mqtt", broker.url()))) {
      database.run(create);
      for (String name : List.of("busy", "round", "quiet")) {
        birth(name, 0, "rpm");
        reading(name, 1, 1);
        reading(name, 2, 2);
      }
      database.awaitRows("SELECT COUNT(*) FROM plant", "9");
    }
    try (Database database = new Database(directory, Map.of("mqtt", broker.url()))) {
      ResultSet rows = database.query("SELECT STREAM node_id FROM plant");
      reading("quiet", 3, 3);
      for (int seq = 100; seq < 110; seq++) {
        reading("busy", seq, 900 + seq);
      }
      reading("", 1, 1);
      numbered("DDATA/new/d", 7, 7, message(ALIAS, 1, INT, 7));
      numbered("NDATA/unsigned", 7, 7, message(NAME, "n", INT, 300));
      numbered("NDATA/signed", 7, 7, message(NAME, "n", INT, 0xFFFE));
      reading("round", 3, 259);
      for (String name : List.of("busy", "new", "signed", "round")) {
        assertThat(commands.poll(1, TimeUnit.MINUTES))
            .isEqualTo("g/NCMD/" + name + " [1, 2] Node Control/Rebirth 11 1");
      }
      birth("busy", 1010, "amps");
      reading("busy", 1, 1011);
      take(rows, 18);
      assertThat(database.rows(sql))
          .endsWith("quiet|rpm|3", "unsigned|n|300", "round|rpm|259", "busy|amps|1011");
      assertThat(String.join("\n", database.warningsOf(sql))).contains("The stream asks the node");
      assertThat(commands).isEmpty();
    }
  }

  @Test
  void aStreamThatAsksForNothingKeepsValuesByTheirAliases() throws Exception {
    BlockingQueue<String> commands = new LinkedBlockingQueue<>();
    node.subscribe(prefix + "+/NCMD/#", 0, (topic, command) -> commands.add(topic));
    try (Database database = new Database(Map.of("mqtt", broker.url()))) {
      database.run(create.replace("FORMAT", "REQUEST_REBIRTH=false, FORMAT"));
      reading("n", 5, 1000);
      birth("n", 1001, "rpm");
      database.awaitRows("SELECT node_id, alias, value_text FROM plant", "n|1|1000", "n|1|0");
      assertThat(database.warningsOf("SELECT name FROM plant"))
          .singleElement()
          .asString()
          .contains("Ask the node for a rebirth");
      database.run("ALTER STREAM plant SET (REQUEST_REBIRTH=true)");
      reading("m", 5, 1002);
      assertThat(commands.poll(1, TimeUnit.MINUTES)).isEqualTo(prefix + "g/NCMD/m");
    }
  }

  /** Its topic, its fields' numbers, and its metric's name, type and boolean value. */
  private String show(String topic, MqttMessage command) throws IOException {
    UnknownFieldSet payload = UnknownFieldSet.parseFrom(command.getPayload());
    UnknownFieldSet metric =
        UnknownFieldSet.parseFrom(payload.getField(2).getLengthDelimitedList().get(0));
    return "%s %s %s %d %d"
        .formatted(
            topic.substring(prefix.length()),
            payload.asMap().keySet(),
            metric.getField(NAME).getLengthDelimitedList().get(0).toStringUtf8(),
            metric.getField(TYPE).getVarintList().get(0),
            metric.getField(14).getVarintList().get(0));
  }

  private void birth(String sender, int second, String metric) throws Exception {
    numbered("NBIRTH/" + sender, 0, second, message(NAME, metric, ALIAS, 1, TYPE, 3, INT, 0));
  }

  @Test
  void everyTypeHasItsValue() throws Exception {
    byte[] table =
        message(2, "a", 2, "b", 3, 1, 3, 12, 4, message(1, message(1, 255), 1, message(6, "x")));
    byte[] quality = message(1, "Quality", 2, message(1, 3, 3, 192));
    try (Database database = new Database(Map.of("mqtt", broker.url()))) {
      database.run(create);
      publish(
          "g/NBIRTH/n",
          1,
          message(NAME, "i8", TYPE, 1, INT, 0x80, 9, quality),
          message(NAME, "i32", TYPE, 3, INT, -5),
          message(NAME, "i64", TYPE, 4, LONG, -5),
          message(NAME, "u32", TYPE, 7, INT, -1),
          message(NAME, "u32long", TYPE, 7, LONG, 4_000_000_000L),
          message(NAME, "u64", TYPE, 8, LONG, -1),
          message(NAME, "float", TYPE, 9, 12, 21.1f),
          message(NAME, "flag", TYPE, 11, 14, 1),
          message(NAME, "text", TYPE, 12, 15, "ON"),
          message(NAME, "when", TYPE, 13, LONG, 86_400_000),
          message(NAME, "null", TYPE, 3, 7, 1, INT, 0),
          message(NAME, "bytes", TYPE, 17, BYTES, new byte[] {1, 2}),
          message(NAME, "shorts", TYPE, 23, BYTES, new byte[] {-2, -1, 1, 2}),
          message(NAME, "flags", TYPE, 32, BYTES, new byte[] {3, 0, 0, 0, (byte) 0xA0}),
          message(NAME, "texts", TYPE, 33, BYTES, new byte[] {'a', 0, 0}),
          message(NAME, "cut", TYPE, 24, BYTES, new byte[] {1, 2, 3}),
          message(NAME, "table", TYPE, 16, 17, table),
          message(
              NAME,
              "Motor",
              TYPE,
              19,
              18,
              message(2, message(NAME, "amps", TYPE, 1, INT, 0), 5, 1)),
          message(
              NAME,
              "m1",
              ALIAS,
              7,
              TYPE,
              19,
              18,
              message(2, message(NAME, "amps", TYPE, 1, INT, 1))));
      publish(
          "g/NDATA/n", 1, message(ALIAS, 7, 5, 1, 18, message(2, message(NAME, "amps", INT, 255))));
      database.awaitRows(
          "SELECT name, \"value\", value_text FROM plant",
          "i8|-128.0|-128",
          "i32|-5.0|-5",
          "i64|-5.0|-5",
          "u32|4.294967295E9|4294967295",
          "u32long|4.0E9|4000000000",
          "u64|1.8446744073709552E19|18446744073709551615",
          "float|21.1|21.1",
          "flag|1.0|true",
          "text|null|ON",
          "when|null|1970-01-02T00:00:00Z",
          "null|null|null",
          "bytes|null|AQI=",
          "shorts|null|[-2,513]",
          "flags|null|[true,false,true]",
          "texts|null|[\"a\",\"\"]",
          "table|null|{\"columns\":[\"a\",\"b\"],\"rows\":[[-1,\"x\"]]}",
          "m1/amps|1.0|1",
          "m1/amps|-1.0|-1");
      assertThat(
              database.rows(
                  "SELECT name, quality FROM plant WHERE quality IS NOT NULL OR is_historical"))
          .containsExactly("i8|192", "m1/amps|null");
    }
  }

  @Test
  void aCompressedPayloadIsReadWithinTheLimit() throws Exception {
    try (Database database = new Database(Map.of("mqtt", broker.url(), "maxMessageSize", "1MiB"))) {
      database.run(create);
      for (int size : new int[] {2_000_000, 3}) {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        try (GZIPOutputStream packing = new GZIPOutputStream(body)) {
          packing.write(message(2, message(NAME, "text", 15, "x".repeat(size))));
        }
        byte[] payload =
            message(
                2,
                message(NAME, "algorithm", 15, "GZIP"),
                4,
                "SPBV1.0_COMPRESSED",
                5,
                body.toByteArray());
        node.publish(prefix + "g/NDATA/n", payload, 1, false);
      }
      database.awaitRows("SELECT name, value_text FROM plant", "text|xxx");
      database.awaitRows("SELECT COUNT(*) FROM sys.errors", "1");
      assertThat(database.rows("SELECT reason FROM sys.errors"))
          .singleElement()
          .asString()
          .contains("--max-message-size");
    }
  }

  @Test
  void whatCannotWorkIsRefused() throws Exception {
    try (Database database = new Database(Map.of("mqtt", broker.url()))) {
      database.run(create, "CREATE SINK log WITH (TYPE='kafka', DATASOURCE='log')");
      database
          .assertRefused(
              "42P17",
              "CREATE QUERY q WITH (ENGINE='flink') AS INSERT INTO log SELECT STREAM name FROM"
                  + " plant")
          .hasMessageContaining("local standing query");
      database
          .assertRefused(
              "42P17",
              "CREATE STREAM s (temp FLOAT) WITH (DATASOURCE='spBv1.0/#', FORMAT='sparkplug')")
          .hasMessageContainingAll("temp", "value_text");
    }
  }

  /** The value of the alias 1, which is the second of its message. */
  private void reading(String sender, int seq, int second) throws Exception {
    numbered("NDATA/" + sender, seq, second, message(ALIAS, 1, INT, second));
  }

  private void numbered(String topic, int seq, int second, byte[]... metrics) throws Exception {
    publish("g/" + topic, List.of(1, second * 1000L, 3, seq), metrics);
  }

  private void publish(String topic, long time, byte[]... metrics) throws Exception {
    publish(topic, List.of(1, time), metrics);
  }

  private void publish(String topic, List<Object> head, byte[]... metrics) throws Exception {
    List<Object> fields = new ArrayList<>(head);
    for (byte[] metric : metrics) {
      fields.addAll(List.of(2, metric));
    }
    node.publish(prefix + topic, message(fields.toArray()), 1, false);
  }

  /** A protobuf message, of each field's number and then its value. */
  private static byte[] message(Object... fields) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes);
    for (int i = 0; i < fields.length; i += 2) {
      int number = (Integer) fields[i];
      if (fields[i + 1] instanceof String text) {
        out.writeString(number, text);
      } else if (fields[i + 1] instanceof byte[] inner) {
        out.writeByteArray(number, inner);
      } else if (fields[i + 1] instanceof Float value) {
        out.writeFloat(number, value);
      } else {
        out.writeInt64(number, ((Number) fields[i + 1]).longValue());
      }
    }
    out.flush();
    return bytes.toByteArray();
  }
}
