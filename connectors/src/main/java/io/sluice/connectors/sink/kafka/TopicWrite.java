package io.sluice.connectors.sink.kafka;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.client.kafka.Cluster;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.time.WallClock;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The records of one write, and which of them Kafka is known to have. Each has a header with the
 * write's id and its own index, by which it is found again when its acknowledgement was lost.
 * Transactions would not do: a consumer with the default settings reads those that were aborted.
 */
final class TopicWrite {
  private static final String HEADER = "sluice-write";
  private static final Logger LOG = LoggerFactory.getLogger(TopicWrite.class);
  private static final SecureRandom IDS = new SecureRandom();

  /** How far the clock of a broker that stamps records may be behind ours. */
  private static final long CLOCK_SKEW_MILLIS = 300_000;

  private static final Duration POLL = Duration.ofMillis(100);

  private final String id;
  private final long time;

  /** For some partitions, an offset that all its records come after. */
  private final Map<TopicPartition, Long> after;

  private final List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
  private final BitSet done = new BitSet();

  TopicWrite(Map<TopicPartition, Long> after) {
    this(
        Long.toUnsignedString(IDS.nextLong(), Character.MAX_RADIX) + ".",
        WallClock.SYSTEM.millis(),
        after);
  }

  private TopicWrite(String id, long time, Map<TopicPartition, Long> after) {
    this.id = id;
    this.time = time;
    this.after = new HashMap<>(after);
  }

  static TopicWrite of(byte[] intent) {
    StateReader state = new StateReader(intent);
    TopicWrite write = new TopicWrite(state.readText(), state.readLong(), Map.of());
    for (int left = state.readInt(); left > 0; left--) {
      write.after.put(new TopicPartition(state.readText(), state.readInt()), state.readLong());
    }
    for (String topic = ""; !state.isAtEnd(); ) {
      topic = state.readBoolean() ? state.readText() : topic;
      write.add(
          topic,
          state.readBoolean() ? state.readBytes() : null,
          state.readBoolean() ? state.readBytes() : null);
    }
    return write;
  }

  byte[] toIntent() {
    StateWriter state = new StateWriter();
    state.writeText(id);
    state.writeLong(time);
    Set<String> topics = topics();
    List<Map.Entry<TopicPartition, Long>> known =
        after.entrySet().stream().filter(each -> topics.contains(each.getKey().topic())).toList();
    state.writeInt(known.size());
    for (Map.Entry<TopicPartition, Long> each : known) {
      state.writeText(each.getKey().topic());
      state.writeInt(each.getKey().partition());
      state.writeLong(each.getValue());
    }
    String topic = "";
    for (ProducerRecord<byte[], byte[]> record : records) {
      state.writeBoolean(!record.topic().equals(topic));
      if (!record.topic().equals(topic)) {
        topic = record.topic();
        state.writeText(topic);
      }
      writeIfPresent(record.key(), state);
      writeIfPresent(record.value(), state);
    }
    return state.toBytes();
  }

  void add(String topic, byte @Nullable [] key, byte @Nullable [] value) {
    ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(topic, key, value);
    record.headers().add(HEADER, (id + records.size()).getBytes(StandardCharsets.US_ASCII));
    records.add(record);
  }

  int size() {
    return records.size();
  }

  ProducerRecord<byte[], byte[]> record(int index) {
    return records.get(index);
  }

  /** The first from this index on that is not done, or the size. */
  int nextUndone(int from) {
    return Math.min(done.nextClearBit(from), size());
  }

  void setDone(int index) {
    done.set(index);
  }

  /** Reads the topics from where the write began, and marks the records that are there. */
  void findWritten(Cluster cluster) {
    Map<String, Object> properties = cluster.properties();
    properties.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
    properties.put(ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) Cluster.TIMEOUT.toMillis());
    properties.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, (int) POLL.toMillis());
    try (KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      Map<TopicPartition, Long> since = new HashMap<>();
      for (String topic : topics()) {
        consumer
            .partitionsFor(topic)
            .forEach(
                each ->
                    since.put(
                        new TopicPartition(topic, each.partition()),
                        Math.max(0, time - CLOCK_SKEW_MILLIS)));
      }
      Map<TopicPartition, Long> ends = new HashMap<>(consumer.endOffsets(since.keySet()));
      Map<TopicPartition, OffsetAndTimestamp> starts = consumer.offsetsForTimes(since);
      ends.keySet().removeIf(partition -> starts.get(partition) == null);
      consumer.assign(ends.keySet());
      ends.forEach(
          (partition, end) -> {
            long known = after.getOrDefault(partition, -1L);
            // One beyond the end is of a topic that has been made anew.
            consumer.seek(
                partition,
                Math.max(
                    requireNonNull(starts.get(partition)).offset(), known < end ? known + 1 : 0));
          });
      readTo(ends, consumer);
    } catch (AuthorizationException e) {
      LOG.warn(
          "A Kafka sink has no right to read {}, so it may write up to {} rows again",
          topics(),
          size() - done.cardinality());
    }
  }

  private void readTo(Map<TopicPartition, Long> ends, KafkaConsumer<byte[], byte[]> consumer) {
    long heard = WallClock.SYSTEM.monotonic();
    while (nextUndone(0) < size()) {
      List<TopicPartition> read =
          ends.keySet().stream()
              .filter(each -> consumer.position(each) >= requireNonNull(ends.get(each)))
              .toList();
      consumer.pause(read);
      read.forEach(ends::remove);
      if (ends.isEmpty()) {
        return;
      }
      for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
        heard = WallClock.SYSTEM.monotonic();
        Header header = record.headers().lastHeader(HEADER);
        String mark =
            header == null || header.value() == null
                ? ""
                : new String(header.value(), StandardCharsets.US_ASCII);
        if (mark.startsWith(id) && mark.substring(id.length()).matches("\\d{1,9}")) {
          done.set(Math.min(size(), Integer.parseInt(mark.substring(id.length()))));
        }
      }
      if (WallClock.SYSTEM.monotonic() - heard > Cluster.TIMEOUT.toMillis()) {
        throw new TimeoutException();
      }
    }
  }

  private Set<String> topics() {
    return records.stream().map(ProducerRecord::topic).collect(Collectors.toSet());
  }

  private static void writeIfPresent(byte @Nullable [] bytes, StateWriter state) {
    state.writeBoolean(bytes != null);
    if (bytes != null) {
      state.writeBytes(bytes);
    }
  }
}
