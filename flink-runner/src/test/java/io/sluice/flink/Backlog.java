package io.sluice.flink;

import io.sluice.tck.outside.Kafka;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The topic that {@link HostingCost} works through, and how many rows each query must give. */
final class Backlog {
  static final String STREAM =
      "CREATE STREAM events (device STRING, temp FLOAT, ts DATETIME) WITH (TYPE='kafka',"
          + " CONF_KEY='brokers', DATASOURCE='events', TIMESTAMP='ts', START_OFFSET='earliest')";

  private static final int EVENTS = 10_000_000;
  private static final int DEVICES = 10_000;
  private static final int PARTITIONS = 4;
  private static final int EVENTS_PER_MILLISECOND = 10;
  private static final int WINDOW_MILLIS = 10_000;

  record Query(String name, String select, long rows) {}

  private Backlog() {}

  @SuppressWarnings("FutureReturnValueIgnored") // A lost event shows in the rows.
  static List<Query> fill(Kafka kafka) throws Exception {
    kafka.createTopic("events", PARTITIONS, Map.of());
    Random random = new Random(1);
    long hot = 0;
    BitSet windows = new BitSet();
    long rises = 0;
    int[] lastTemp = new int[DEVICES];
    int[] rising = new int[DEVICES];
    try (KafkaProducer<String, String> producer =
        kafka.newProducer(Map.of("batch.size", 1 << 18, "linger.ms", 50))) {
      for (int event = 0; event < EVENTS; event++) {
        int device = random.nextInt(DEVICES);
        int temp = random.nextInt(1000);
        int time = event / EVENTS_PER_MILLISECOND;
        producer.send(record(device, temp, time));
        hot += temp >= 990 ? 1 : 0;
        windows.set(time / WINDOW_MILLIS * DEVICES + device);
        rising[device] = temp > lastTemp[device] ? rising[device] + 1 : 1;
        lastTemp[device] = temp;
        if (rising[device] == 4) {
          rises++;
          rising[device] = 0;
        }
      }
      // These move each partition's CTI past all the events.
      for (int partition = 0; partition < PARTITIONS; partition++) {
        producer.send(record(DEVICES + partition, 0, Integer.MAX_VALUE));
      }
    }
    return List.of(
        new Query("filter", "SELECT STREAM device, temp, ts FROM events WHERE temp >= 99", hot),
        new Query(
            "tumble",
            "SELECT STREAM device, COUNT(*) AS n, MAX(temp) AS most FROM events GROUP BY device,"
                + " TUMBLINGWINDOW(ms, "
                + WINDOW_MILLIS
                + ")",
            windows.cardinality()),
        new Query(
            "pattern",
            "SELECT STREAM * FROM events MATCH_RECOGNIZE (PARTITION BY device ORDER BY ts MEASURES"
                + " LAST(B.temp) AS peak PATTERN (A B{3}) DEFINE B AS temp > PREV(temp))",
            rises));
  }

  private static ProducerRecord<String, String> record(int device, int tenths, int time) {
    return new ProducerRecord<>(
        "events",
        device % PARTITIONS,
        null,
        "{\"device\":\"device-"
            + device
            + "\",\"temp\":"
            + tenths / 10.0
            + ",\"ts\":"
            + time
            + "}");
  }
}
