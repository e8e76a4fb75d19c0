package io.sluice.flink;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.sluice.tck.outside.Kafka;
import java.util.Map;
import java.util.Random;

/** Seeded events for a topic: no two have one time, and each device keeps to one partition. */
final class Readings {
  static final String COLUMNS = "(device STRING, hall BIGINT, v BIGINT, ts DATETIME)";
  static final int PARTITIONS = 4;
  private static final int DEVICES = 40;
  private static final long AN_HOUR = 3_600_000;

  private final Kafka kafka;
  private final String topic;
  private final Random random;
  private long time;

  Readings(Kafka kafka, String topic, long seed) throws Exception {
    this.kafka = kafka;
    this.topic = topic;
    this.random = new Random(seed);
    kafka.createTopic(topic, PARTITIONS, Map.of());
  }

  /** Defines the connection {@code brokers}. */
  static String connection(Kafka kafka) {
    return "CREATE CONNECTION brokers WITH (TYPE='kafka', SERVER='" + kafka.server() + "')";
  }

  /**
   * Defines a stream of the topic's name. Its partitions are always waited for: after a pause, the
   * first that {@link #send} fills would otherwise make the events of the silent ones late.
   */
  String stream() {
    return "CREATE STREAM %s %s WITH (TYPE='kafka', CONF_KEY='brokers', DATASOURCE='%1$s', TIMESTAMP='ts', START_OFFSET='earliest', IDLE_TIMEOUT='off')"
        .formatted(topic, COLUMNS);
  }

  /** One partition after the other, so that their times are far apart for a reader. */
  void send(int count) throws Exception {
    ListMultimap<Integer, String> byPartition = ArrayListMultimap.create();
    for (int event = 0; event < count; event++) {
      int device = random.nextInt(DEVICES);
      time += 1 + random.nextInt(9);
      byPartition.put(device % PARTITIONS, event(device));
    }
    for (int partition : byPartition.keySet()) {
      kafka.send(topic, partition, null, byPartition.get(partition).toArray(String[]::new));
    }
  }

  /** Moves the CTI of every partition past the windows of all events so far. */
  void closeWindows() throws Exception {
    time += AN_HOUR;
    for (int partition = 0; partition < PARTITIONS; partition++) {
      time += AN_HOUR;
      kafka.send(topic, partition, null, event(partition));
    }
  }

  /** What the stream's CTI is at least, once all of {@link #closeWindows} has been read. */
  long latestCti() {
    return time - PARTITIONS * AN_HOUR;
  }

  private String event(int device) {
    return "{\"device\":\"d%d\",\"hall\":%d,\"v\":%d,\"ts\":%d}"
        .formatted(device, device % 7, random.nextInt(100), time);
  }
}
