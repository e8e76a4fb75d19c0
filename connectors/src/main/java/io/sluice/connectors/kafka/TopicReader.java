package io.sluice.connectors.kafka;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.support.Daemons;
import io.sluice.connectors.support.Reconnector;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/** One consumer on all partitions of a topic, from its opening until the brokers stop answering. */
final class TopicReader implements Reconnector.Link {
  /** How often to look for new partitions, and at a quiet topic whether its brokers are there. */
  private static final Duration CHECK_PERIOD = Duration.ofSeconds(2);

  /** A broker that creates topics on demand denies having one until it is done. */
  private static final int TOPIC_TRIES = 15;

  private static final long TOPIC_PAUSE_MILLIS = 100;
  private static final int FETCH_BYTES = 4 << 20;

  private final KafkaSource source;
  private final Offsets offsets;
  private final KafkaConsumer<byte[], byte[]> consumer;

  private TopicReader(KafkaSource source, Offsets offsets) {
    this.source = source;
    this.offsets = offsets;
    Map<String, Object> properties = source.cluster().properties();
    properties.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
    properties.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    properties.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, FETCH_BYTES);
    properties.put(ConsumerConfig.METADATA_MAX_AGE_CONFIG, CHECK_PERIOD.toMillis());
    consumer =
        new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  static TopicReader open(KafkaSource source, Offsets offsets) {
    try {
      TopicReader reader = new TopicReader(source, offsets);
      try {
        reader.assignAll();
        return reader;
      } catch (RuntimeException e) {
        reader.close();
        throw e;
      }
    } catch (KafkaException e) {
      throw KafkaFailures.unavailable("read '" + source.topic() + "'", source.cluster(), e);
    }
  }

  @Override
  public String deliverTo(SourceListener listener) throws InterruptedException {
    try {
      while (true) {
        offsets.announceTo(listener);
        boolean quiet = true;
        long end = System.nanoTime() + CHECK_PERIOD.toNanos();
        while (end - System.nanoTime() > 0) {
          quiet &= !poll(listener);
        }
        // A consumer tells nobody that it has lost its brokers.
        if (quiet) {
          consumer.endOffsets(consumer.assignment(), Cluster.TIMEOUT);
        }
        assignAll();
      }
    } catch (InterruptException e) {
      throw new InterruptedException();
    } catch (KafkaException e) {
      return "Lost the topic '%s' at the Kafka brokers %s: %s"
          .formatted(source.topic(), source.cluster().servers(), KafkaFailures.explain(e));
    }
  }

  @Override
  public void close() {
    // An interrupt would make closing fail.
    Daemons.runUndisturbed("kafka close", () -> consumer.close(CloseOptions.timeout(Duration.ZERO)))
        .join();
  }

  /** Tells whether there were records. */
  private boolean poll(SourceListener listener) throws InterruptedException {
    ConsumerRecords<byte[], byte[]> records;
    try {
      records = consumer.poll(CHECK_PERIOD);
    } catch (OffsetOutOfRangeException e) {
      for (Map.Entry<TopicPartition, Long> lost : e.offsetOutOfRangePartitions().entrySet()) {
        skipGap(lost.getKey(), lost.getValue(), listener);
      }
      return true;
    }
    for (ConsumerRecord<byte[], byte[]> record : records) {
      byte[] value = record.value();
      Message message =
          message(
                  value == null ? new byte[0] : value,
                  record.partition(),
                  record.offset(),
                  record.key())
              .withPosition(offsets.move(record.partition(), record.offset() + 1));
      if (value == null) {
        listener.onRejected("The record is a tombstone, which holds no event", message);
      } else {
        listener.onMessage(message);
      }
    }
    return !records.isEmpty();
  }

  private void skipGap(TopicPartition partition, long wanted, SourceListener listener)
      throws InterruptedException {
    long first =
        requireNonNull(
            consumer.beginningOffsets(List.of(partition), Cluster.TIMEOUT).get(partition));
    consumer.seek(partition, first);
    listener.onRejected(
        wanted < first
            ? "Kafka deleted the offsets %d to %d before they were read; raise the topic's retention"
                .formatted(wanted, first - 1)
            : "The partition ends before this offset, so the topic was created anew or cut short;"
                + " it is read again from its start",
        message(new byte[0], partition.partition(), wanted, null)
            .withPosition(offsets.move(partition.partition(), first)));
  }

  private Message message(byte[] payload, long partition, long offset, byte @Nullable [] key) {
    String keyText = key == null ? null : new String(key, StandardCharsets.UTF_8);
    return new Message(payload, Arrays.asList(source.topic(), partition, offset, keyText));
  }

  private void assignAll() {
    List<TopicPartition> all = partitions();
    List<TopicPartition> added =
        all.stream().filter(partition -> !consumer.assignment().contains(partition)).toList();
    if (added.isEmpty()) {
      return;
    }
    consumer.assign(all);
    // Asked also when every offset is known, since it shows that each partition has a leader. All
    // that a partition holds is new if it was added after the stream's start.
    Map<TopicPartition, Long> starts =
        offsets.isEmpty() && !source.fromEarliest()
            ? consumer.endOffsets(added, Cluster.TIMEOUT)
            : consumer.beginningOffsets(added, Cluster.TIMEOUT);
    for (TopicPartition partition : added) {
      long start =
          offsets.find(partition.partition()).orElse(requireNonNull(starts.get(partition)));
      consumer.seek(partition, start);
      offsets.move(partition.partition(), start);
    }
    offsets.retain(all.stream().map(TopicPartition::partition).toList());
  }

  private List<TopicPartition> partitions() {
    for (int tries = 0; tries < TOPIC_TRIES; tries++) {
      List<PartitionInfo> found = consumer.partitionsFor(source.topic(), Cluster.TIMEOUT);
      if (!found.isEmpty()) {
        return found.stream()
            .map(info -> new TopicPartition(info.topic(), info.partition()))
            .toList();
      }
      try {
        Thread.sleep(TOPIC_PAUSE_MILLIS);
      } catch (InterruptedException e) {
        throw new InterruptException(e);
      }
    }
    throw new UnknownTopicOrPartitionException(source.topic());
  }
}
