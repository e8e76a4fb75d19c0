package io.sluice.tck.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.gateway.broker.EmbeddedBroker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code FORMAT='influx'}. */
class InfluxTest {
  @TempDir Path files;

  @Test
  void aWrongLineCostsOnlyItself() throws Exception {
    String lines =
        """
        # a comment
        air,room=a temp=21.5,n=3i,open=t 1700000000123456789\r
        air temp=21,5 1700000000

        air,room=b note="two
        lines" 1700000001
        air note="never closed 1700000002
        air,room=c,room=d temp=-1e1 1700000003000
        air temp=warm
        air,room=e temp=1 946684800000000000
        air n=4
        """;
    try (EmbeddedBroker broker = EmbeddedBroker.start(0);
        Database database = new Database(Map.of("mqtt", broker.url()));
        MqttClient device = new MqttClient(broker.url(), "device", null)) {
      database.run(
          "CREATE STREAM s (measurement STRING, room STRING, room_1 STRING, temp FLOAT, n BIGINT,"
              + " note STRING, ts DATETIME) WITH (DATASOURCE='t', FORMAT='influx', RETAIN=100)");
      device.connect();
      device.publish("t", lines.getBytes(UTF_8), 1, false);
      device.disconnect();
      database.awaitRows(
          "SELECT measurement, room, room_1, temp, n, note, UNIX_MILLIS(ts) FROM s",
          "air|a|null|21.5|3|null|1700000000123",
          "air|b|null|null|null|two\nlines|1700000001000",
          "air|c|d|-10.0|null|null|1700000003000",
          "air|e|null|1.0|null|null|946684800000",
          "air|null|null|null|4|null|null");
      assertThat(database.rows("SELECT reason FROM sys.errors"))
          .singleElement()
          .asString()
          .contains("temp=21,5", "key=value", "3 parts");
    }
  }

  @Test
  void escapedTextIsReadAsItWasWritten() throws Exception {
    Random random = new Random(21);
    List<String> lines = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    for (long line = 0; line < 500; line++) {
      String measurement = "m" + text(random, ", =\"é#");
      String tag = text(random, ", =\"é\\") + "t";
      String note = text(random, ", =\"é\\n");
      long count = random.nextLong();
      lines.add(
          "%s,my\\ tag=%s note=\"%s\",n=%di,big=%su %d"
              .formatted(
                  measurement.replaceAll("[, ]", "\\\\$0"),
                  tag.replaceAll("[, =]", "\\\\$0"),
                  note.replaceAll("[\"\\\\]", "\\\\$0"),
                  count,
                  Long.toUnsignedString(count),
                  line));
      expected.add(
          String.join(
              "|",
              measurement,
              tag,
              note,
              "" + count,
              Long.toUnsignedString(count),
              "" + line * 1000));
    }
    Files.write(files.resolve("points.lp"), lines);
    try (Database database = new Database(Map.of("filesDir", files))) {
      String with =
          " WITH (TYPE='file', DATASOURCE='points.lp', FORMAT='influx', TIMESTAMP_UNIT='s',"
              + " TIMESTAMP='time')";
      database.run(
          "CREATE STREAM typed (measurement STRING, \"my tag\" STRING, note STRING, n BIGINT, big"
              + " DECIMAL(20, 0), \"time\" DATETIME)"
              + with,
          "CREATE STREAM loose ()" + with);
      assertThat(
              database.rows(
                  "SELECT measurement, \"my tag\", note, n, big, UNIX_MILLIS(ROWTIME) FROM typed"))
          .isEqualTo(expected);
      String common = "SELECT measurement, \"my tag\", note, n, UNIX_MILLIS(ROWTIME) FROM ";
      assertThat(database.rows(common + "loose")).isEqualTo(database.rows(common + "typed"));
    }
  }

  private static String text(Random random, String alphabet) {
    return random
        .ints(random.nextInt(6), 0, alphabet.length())
        .mapToObj(index -> alphabet.substring(index, index + 1))
        .collect(Collectors.joining());
  }
}
