package io.sluice.connectors.sink.kafka;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.client.kafka.Cluster;
import io.sluice.connectors.client.kafka.KafkaFailures;
import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.SinkRows;
import io.sluice.connectors.spi.SinkWriter;
import io.sluice.connectors.support.Daemons;
import io.sluice.connectors.support.PayloadWriter;
import io.sluice.core.convert.PlainValues;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** Writes to one topic, and waits until all replicas in sync have each record. */
final class TopicWriter implements SinkWriter {
  private static final int REQUEST_MILLIS = 10_000;
  private static final int DELIVERY_MILLIS = 15_000;

  /** Above what brokers usually allow, so that the topic's own limit decides. */
  private static final int LARGEST_RECORD = 16 << 20;

  private final Cluster cluster;
  private final String topic;
  private final SinkRows rows;
  private final List<Field> keyFields;
  private @Nullable KafkaProducer<byte[], byte[]> producer;

  TopicWriter(Cluster cluster, String topic, SinkRows rows) {
    this.cluster = cluster;
    this.topic = topic;
    this.rows = rows;
    this.keyFields = rows.keyColumns().stream().map(rows.columns()::get).toList();
  }

  @Override
  public List<String> write(List<Change> changes) throws InterruptedException {
    List<String> refusals = new ArrayList<>();
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>(changes.size());
    for (Change change : changes) {
      try {
        records.add(
            new ProducerRecord<>(
                topic,
                keyFields.isEmpty() ? null : key(change),
                change.removal() ? null : rows.encoder().encode(change.values())));
      } catch (SluiceException e) {
        refusals.add(e.getMessage());
      }
    }
    refusals.addAll(send(records));
    return refusals;
  }

  @Override
  public void writeError(String reason) throws InterruptedException {
    // A compacted topic takes nothing without a key.
    byte[] key = keyFields.isEmpty() ? null : PayloadWriter.error("");
    PayloadWriter.requireTaken(
        send(List.of(new ProducerRecord<>(topic, key, PayloadWriter.error(reason)))));
  }

  /** One value as text; several, or NULL, as a JSON object. */
  private byte[] key(Change change) {
    Map<String, @Nullable Object> parts = PlainValues.byName(rows.key(change), keyFields);
    Object only = parts.size() == 1 ? parts.get(keyFields.get(0).name()) : null;
    if (only instanceof Bytes bytes) {
      return bytes.toArray();
    }
    return PlainValues.text(only == null ? parts : only).getBytes(StandardCharsets.UTF_8);
  }

  private List<String> send(List<ProducerRecord<byte[], byte[]>> records)
      throws InterruptedException {
    // After a failure the producer goes, so that what it holds cannot overtake the next try.
    try {
      List<String> refusals = new ArrayList<>();
      List<Future<RecordMetadata>> inFlight = new ArrayList<>(records.size());
      for (ProducerRecord<byte[], byte[]> record : records) {
        Future<RecordMetadata> sent = producer().send(record);
        // With no broker, every further record would wait as long before it failed.
        if (sent.isDone()) {
          await(sent, refusals);
        } else {
          inFlight.add(sent);
        }
      }
      for (Future<RecordMetadata> sent : inFlight) {
        await(sent, refusals);
      }
      return refusals;
    } catch (InterruptedException | InterruptException e) {
      Thread.interrupted();
      close();
      throw new InterruptedException();
    } catch (ExecutionException | KafkaException e) {
      close();
      throw failure(e instanceof ExecutionException ? requireNonNull(e.getCause()) : e);
    }
  }

  private void await(Future<RecordMetadata> sent, List<String> refusals)
      throws ExecutionException, InterruptedException {
    try {
      sent.get();
    } catch (ExecutionException e) {
      if (!(e.getCause() instanceof RecordTooLargeException)) {
        throw e;
      }
      refusals.add(
          "The row is larger than the Kafka topic '"
              + topic
              + "' allows; see its max.message.bytes");
    }
  }

  private SluiceException failure(Throwable cause) {
    if (cause instanceof InvalidRecordException || cause instanceof InvalidTopicException) {
      return new SluiceException(
          ErrorCode.INVALID_DEFINITION,
          "The Kafka topic '%s' refuses the rows; if it is compacted, give the sink a KEY: %s"
              .formatted(topic, cause.getMessage()));
    }
    return KafkaFailures.unavailable("write to '" + topic + "'", cluster, cause);
  }

  private KafkaProducer<byte[], byte[]> producer() {
    if (producer == null) {
      Map<String, Object> properties = cluster.properties();
      properties.put(ProducerConfig.ACKS_CONFIG, "all");
      properties.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true);
      properties.put(ProducerConfig.LINGER_MS_CONFIG, 0);
      properties.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, Cluster.TIMEOUT.toMillis());
      properties.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, REQUEST_MILLIS);
      properties.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, DELIVERY_MILLIS);
      properties.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, LARGEST_RECORD);
      producer =
          new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
    }
    return producer;
  }

  @Override
  public void close() {
    KafkaProducer<byte[], byte[]> closing = producer;
    producer = null;
    if (closing != null) {
      // An interrupt would make closing fail.
      Daemons.runUndisturbed("kafka close", () -> closing.close(Duration.ZERO)).join();
    }
  }
}
