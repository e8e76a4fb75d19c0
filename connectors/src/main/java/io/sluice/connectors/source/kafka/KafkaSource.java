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
import io.sluice.connectors.support.Payloads;
import io.sluice.connectors.support.Reconnector;
import io.sluice.connectors.support.SourceThread;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/** One topic. Each instance keeps its own offsets, and belongs to no consumer group. */
public record KafkaSource(Cluster cluster, String topic, boolean fromEarliest) implements Source {
  /** A broker denies having a topic for a moment after it is created. */
  private static final int TOPIC_TRIES = 15;

  private static final long TOPIC_PAUSE_MILLIS = 100;
  private static final int FETCH_BYTES = 4 << 20;
  private static final byte[] NO_PAYLOAD = {};

  @Override
  public List<Field> metadata() {
    return List.of(
        new Field("topic", DataType.STRING),
        new Field("partition", DataType.BIGINT),
        new Field("offset", DataType.BIGINT),
        new Field("key", DataType.STRING),
        new Field("timestamp", DataType.DATETIME),
        new Field("headers", DataType.ANY));
  }

  @Override
  public Optional<String> locate(Message message) {
    return Optional.of(message.metadata())
        .filter(values -> !values.isEmpty())
        .map(values -> "Partition " + values.get(1) + ", offset " + values.get(2));
  }

  @Override
  public SourceInstance open(Codec codec, SourceListener listener) {
    return start(codec, listener, partition -> true, Map.of());
  }

  @Override
  public SourceInstance resume(Codec codec, SourceListener listener, Resumption resumption) {
    return start(codec, listener, partition -> true, resumption.offsets());
  }

  /** Reads some of the partitions, for a cluster. One with no offset is read from its start. */
  public SourceInstance resumePart(
      Codec codec, SourceListener listener, Set<Integer> partitions, Map<String, String> offsets) {
    return new KafkaSource(cluster, topic, true)
        .start(codec, listener, partitions::contains, offsets);
  }

  public static int partitionOf(Message message) {
    return ((Long) message.metadata().get(1)).intValue();
  }

  /** Reads the connection's files anew. */
  public Map<String, Object> consumerProperties() {
    Map<String, Object> properties = cluster.properties();
    properties.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    properties.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
    properties.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    properties.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, FETCH_BYTES);
    properties.put(ConsumerConfig.METADATA_MAX_AGE_CONFIG, TopicReader.CHECK_PERIOD.toMillis());
    return properties;
  }

  Message message(ConsumerRecord<byte[], byte[]> record) {
    return new Message(
        Objects.requireNonNullElse(record.value(), NO_PAYLOAD),
        Arrays.asList(
            topic,
            (long) record.partition(),
            record.offset(),
            text(record.key()),
            record.timestamp() == ConsumerRecord.NO_TIMESTAMP ? null : record.timestamp(),
            headers(record)));
  }

  KafkaConsumer<byte[], byte[]> newConsumer(ByteArrayDeserializer keys) {
    return new KafkaConsumer<>(consumerProperties(), keys, new ByteArrayDeserializer());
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

  /** Null if there are none. Of several with one name it has the last, as Kafka's clients do. */
  private static @Nullable Map<String, @Nullable String> headers(ConsumerRecord<?, ?> record) {
    Map<String, @Nullable String> headers = null;
    for (Header header : record.headers()) {
      headers = headers == null ? new LinkedHashMap<>() : headers;
      headers.put(header.key(), text(header.value()));
    }
    return headers;
  }

  /** Base64 if it is not UTF-8, since decoding would make different keys equal. */
  private static @Nullable String text(byte @Nullable [] bytes) {
    if (bytes == null) {
      return null;
    }
    String text = Payloads.strictText(bytes);
    return text == null ? Base64.getEncoder().encodeToString(bytes) : text;
  }

  private SourceInstance start(
      Codec codec, SourceListener listener, IntPredicate wanted, Map<String, String> stored) {
    Offsets offsets = new Offsets(topic, stored);
    Supplier<Reconnector.Link> opener = () -> TopicReader.open(this, codec, wanted, offsets);
    Reconnector.Link first = opener.get();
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
        "kafka " + topic, listener, guarded -> new Reconnector(opener).run(first, guarded));
  }

  SluiceException unreadable(Exception failure) {
    return KafkaFailures.unavailable("read '" + topic + "'", cluster, failure);
  }
}
