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
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * Writes each record once, and waits until all replicas in sync have it. The producer is
 * idempotent, so it is kept for as long as it tries. What it has given up is looked for in the
 * topic.
 */
final class TopicWriter implements SinkWriter {
  private static final int REQUEST_MILLIS = 10_000;

  /**
   * After so long with no acknowledgement a write says that it waits. Its records stay in flight.
   */
  private static final int PATIENCE_MILLIS = 15_000;

  /** Longer than a cluster takes to drop a replica that has stopped. */
  private static final int DELIVERY_MILLIS = 120_000;

  /** Above what brokers usually allow, so that the topic's own limit decides. */
  private static final int LARGEST_RECORD = 16 << 20;

  /** Eight times the usual, as the header of each record would cost more requests. */
  private static final int BATCH_BYTES = 128 << 10;

  private static final int MOST_PARTITIONS_KNOWN = 10_000;

  private record InFlight(int index, Future<RecordMetadata> sent) {}

  private final Cluster cluster;
  private final Function<List<@Nullable Object>, String> topics;
  private final SinkRows rows;
  private final List<Field> keyFields;
  private final Map<TopicPartition, Long> acknowledged = new HashMap<>();
  private @Nullable KafkaProducer<byte[], byte[]> producer;

  /**
   * The changes, error or intent of a write that has yet to succeed. The fields below are of it.
   */
  private @Nullable Object attempted;

  private TopicWrite write = new TopicWrite(Map.of());
  private final List<String> refusals = new ArrayList<>();
  private final Queue<InFlight> inFlight = new ArrayDeque<>();
  private int unsent;

  /** Whether Kafka may have records of it that no producer knows of. */
  private boolean inDoubt;

  private String topic = "";

  TopicWriter(Cluster cluster, Function<List<@Nullable Object>, String> topics, SinkRows rows) {
    this.cluster = cluster;
    this.topics = topics;
    this.rows = rows;
    this.keyFields = rows.keyColumns().stream().map(rows.columns()::get).toList();
  }

  @Override
  public List<String> write(List<Change> changes) throws InterruptedException {
    if (!changes.equals(attempted)) {
      rows.encoder().prepare();
      begin(new TopicWrite(acknowledged));
      for (Change change : changes) {
        try {
          write.add(
              topics.apply(change.values()),
              keyFields.isEmpty() ? null : key(change),
              change.removal() ? null : rows.encoder().encode(change.values()));
        } catch (SluiceException e) {
          refusals.add(e.getMessage());
        }
      }
      storeIntent(changes);
    }
    return send();
  }

  @Override
  public void writeError(String reason) throws InterruptedException {
    if (!reason.equals(attempted)) {
      begin(new TopicWrite(acknowledged));
      // A compacted topic takes nothing without a key.
      write.add(
          topics.apply(List.of()),
          keyFields.isEmpty() ? null : PayloadWriter.error(""),
          PayloadWriter.error(reason));
      storeIntent(reason);
    }
    PayloadWriter.requireTaken(send());
  }

  @Override
  public List<String> finish(byte[] intent) throws InterruptedException {
    if (!ByteBuffer.wrap(intent).equals(attempted)) {
      begin(TopicWrite.of(intent));
      inDoubt = true;
      attempted = ByteBuffer.wrap(intent);
    }
    return send();
  }

  private void begin(TopicWrite next) {
    if (!inFlight.isEmpty()) {
      // What it holds must not overtake these.
      close();
    }
    attempted = null;
    write = next;
    refusals.clear();
    unsent = 0;
    inDoubt = false;
    if (acknowledged.size() > MOST_PARTITIONS_KNOWN) {
      acknowledged.clear();
    }
  }

  private void storeIntent(Object source) {
    if (write.size() > 0) {
      rows.intents().ifPresent(intents -> intents.store(write.toIntent()));
    }
    attempted = source;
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

  private List<String> send() throws InterruptedException {
    try {
      if (inDoubt) {
        topic = write.record(0).topic();
        write.findWritten(cluster);
        inDoubt = false;
      }
      for (int index; (index = write.nextUndone(unsent)) < write.size(); unsent = index + 1) {
        topic = write.record(index).topic();
        InFlight record = new InFlight(index, producer().send(write.record(index)));
        // With no broker, every further record would wait as long before it failed.
        if (record.sent.isDone()) {
          await(record);
        } else {
          inFlight.add(record);
        }
      }
      for (; !inFlight.isEmpty(); inFlight.remove()) {
        await(inFlight.element());
      }
    } catch (TimeoutException e) {
      throw failure(new org.apache.kafka.common.errors.TimeoutException());
    } catch (InterruptedException | InterruptException e) {
      Thread.interrupted();
      close();
      throw new InterruptedException();
    } catch (ExecutionException | KafkaException e) {
      close();
      throw failure(e instanceof ExecutionException ? requireNonNull(e.getCause()) : e);
    }
    attempted = null;
    write = new TopicWrite(Map.of());
    return List.copyOf(refusals);
  }

  private void await(InFlight record)
      throws ExecutionException, InterruptedException, TimeoutException {
    topic = write.record(record.index).topic();
    try {
      RecordMetadata stored = record.sent.get(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
      acknowledged.put(new TopicPartition(topic, stored.partition()), stored.offset());
    } catch (ExecutionException e) {
      if (!(e.getCause() instanceof RecordTooLargeException)) {
        throw e;
      }
      refusals.add(
          "The row is larger than the Kafka topic '"
              + topic
              + "' allows; see its max.message.bytes");
    }
    write.setDone(record.index);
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
      properties.put(ProducerConfig.BATCH_SIZE_CONFIG, BATCH_BYTES);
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
    inDoubt |= !inFlight.isEmpty();
    inFlight.clear();
    unsent = 0;
    if (closing != null) {
      // An interrupt would make closing fail.
      Daemons.runUndisturbed("kafka close", () -> closing.close(Duration.ZERO)).join();
    }
  }
}
