package io.sluice.connectors.source.kafka;

import io.sluice.connectors.client.kafka.Cluster;
import io.sluice.connectors.client.kafka.KafkaFailures;
import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.Resumption;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceInstance;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.support.Daemons;
import io.sluice.connectors.support.Reconnector;
import io.sluice.connectors.support.SourceThread;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/** One topic. Each instance keeps its own offsets, and belongs to no consumer group. */
public record KafkaSource(Cluster cluster, String topic, boolean fromEarliest) implements Source {
  /** A broker that creates topics on demand denies having one until it is done. */
  private static final int TOPIC_TRIES = 15;

  private static final long TOPIC_PAUSE_MILLIS = 100;
  private static final int FETCH_BYTES = 4 << 20;

  @Override
  public List<Field> metadata() {
    return List.of(
        new Field("topic", DataType.STRING),
        new Field("partition", DataType.BIGINT),
        new Field("offset", DataType.BIGINT),
        new Field("key", DataType.STRING));
  }

  @Override
  public Optional<String> locate(Message message) {
    return Optional.of(message.metadata())
        .filter(values -> !values.isEmpty())
        .map(values -> "Partition " + values.get(1) + ", offset " + values.get(2));
  }

  @Override
  public SourceInstance open(Codec codec, SourceListener listener) {
    return start(listener, new Offsets(topic, Map.of()));
  }

  @Override
  public SourceInstance resume(Codec codec, SourceListener listener, Resumption resumption) {
    return start(listener, new Offsets(topic, resumption.offsets()));
  }

  /** Reads the connection's files anew. */
  public Map<String, Object> consumerProperties() {
    Map<String, Object> properties = cluster.properties();
    properties.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
    properties.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    properties.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, FETCH_BYTES);
    properties.put(ConsumerConfig.METADATA_MAX_AGE_CONFIG, TopicReader.CHECK_PERIOD.toMillis());
    return properties;
  }

  public Message message(ConsumerRecord<byte[], byte[]> record) {
    return message(
        Objects.requireNonNullElse(record.value(), new byte[0]),
        record.partition(),
        record.offset(),
        record.key());
  }

  public static void deliver(
      ConsumerRecord<byte[], byte[]> record, Message message, SourceListener listener)
      throws InterruptedException {
    if (record.value() == null) {
      listener.onRejected("The record is a tombstone, which holds no event", message);
    } else {
      listener.onMessage(message);
    }
  }

  /** Stands for the records from an offset that a partition does not have. */
  public Message gap(int partition, long wanted) {
    return message(new byte[0], partition, wanted, null);
  }

  /** For a partition that is read from its {@code first} offset, as it lacks the wanted one. */
  public static String explainGap(long wanted, long first) {
    return wanted < first
        ? "Kafka deleted the offsets %d to %d before they were read; raise the topic's retention"
            .formatted(wanted, first - 1)
        : "The partition ends before this offset, so the topic was created anew or cut short; it is"
            + " read again from its start";
  }

  KafkaConsumer<byte[], byte[]> newConsumer() {
    return new KafkaConsumer<>(
        consumerProperties(), new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  static void close(KafkaConsumer<byte[], byte[]> consumer) {
    // An interrupt would make closing fail.
    Daemons.runUndisturbed("kafka close", () -> consumer.close(CloseOptions.timeout(Duration.ZERO)))
        .join();
  }

  List<TopicPartition> partitions(KafkaConsumer<byte[], byte[]> consumer) {
    for (int tries = 0; tries < TOPIC_TRIES; tries++) {
      List<PartitionInfo> found = consumer.partitionsFor(topic, Cluster.TIMEOUT);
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
    throw new UnknownTopicOrPartitionException(topic);
  }

  private Message message(byte[] payload, long partition, long offset, byte @Nullable [] key) {
    String keyText = key == null ? null : new String(key, StandardCharsets.UTF_8);
    return new Message(payload, Arrays.asList(topic, partition, offset, keyText));
  }

  private SourceInstance start(SourceListener listener, Offsets offsets) {
    TopicReader first = TopicReader.open(this, offsets);
    try {
      offsets.announceTo(listener);
    } catch (InterruptedException e) {
      first.close();
      Thread.currentThread().interrupt();
      throw unreadable(e);
    } catch (RuntimeException e) {
      first.close();
      throw e;
    }
    return SourceThread.start(
        "kafka " + topic,
        listener,
        guarded -> new Reconnector(() -> TopicReader.open(this, offsets)).run(first, guarded));
  }

  SluiceException unreadable(Exception failure) {
    return KafkaFailures.unavailable("read '" + topic + "'", cluster, failure);
  }
}
