package io.sluice.connectors.source.kafka;

import io.sluice.connectors.client.kafka.Cluster;
import io.sluice.core.spi.SluiceException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Asks the brokers about a topic that another consumer reads. For one thread at a time. Each call
 * throws a {@link SluiceException} with {@code SOURCE_UNAVAILABLE} if they do not answer.
 */
public final class TopicProbe implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(100);

  private final KafkaSource source;
  private final KafkaConsumer<byte[], byte[]> consumer;

  public TopicProbe(KafkaSource source) {
    this.source = source;
    this.consumer = ask(() -> source.newConsumer(new ByteArrayDeserializer()));
  }

  /** For each partition by name, where a reader starts that wants only the records from now on. */
  public Map<String, String> latest() {
    return ask(
        () -> {
          List<TopicPartition> partitions = source.partitions(consumer);
          Map<String, String> offsets = new TreeMap<>();
          try (TopicAdmin admin = new TopicAdmin(source)) {
            admin
                .ends(partitions, admin.topicId())
                .forEach((partition, end) -> offsets.put(partition.toString(), end.toString()));
          }
          return offsets;
        });
  }

  /** For each partition, the offset after its last committed record. */
  public Map<Integer, Long> ends() {
    Map<Integer, Long> offsets = new TreeMap<>();
    ask(() -> consumer.endOffsets(source.partitions(consumer), Cluster.TIMEOUT))
        .forEach((partition, offset) -> offsets.put(partition.partition(), offset));
    return offsets;
  }

  /** Whether a record lies between two offsets, as transactions leave offsets that have none. */
  public boolean hasRecord(int partition, long from, long to) {
    TopicPartition part = new TopicPartition(source.topic(), partition);
    long deadline = System.nanoTime() + Cluster.TIMEOUT.toNanos();
    return ask(
        () -> {
          consumer.assign(List.of(part));
          consumer.seek(part, from);
          while (consumer.position(part, Cluster.TIMEOUT) < to) {
            if (!consumer.poll(POLL).isEmpty() || System.nanoTime() - deadline > 0) {
              return true;
            }
          }
          return false;
        });
  }

  @Override
  public void close() {
    KafkaSource.close(consumer);
  }

  private <T> T ask(Supplier<T> question) {
    try {
      return question.get();
    } catch (KafkaException e) {
      throw source.unreadable(e);
    }
  }
}
