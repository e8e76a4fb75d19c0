package io.sluice.connectors.source.kafka;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.client.kafka.Cluster;
import io.sluice.connectors.support.Daemons;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.InterruptException;

/** Asks the brokers what a consumer does not tell. Each call throws what a consumer would. */
final class TopicAdmin implements AutoCloseable {
  private static final int TIMEOUT_MILLIS = (int) Cluster.TIMEOUT.toMillis();

  private final String topic;
  private final Admin admin;

  TopicAdmin(KafkaSource source) {
    this.topic = source.topic();
    this.admin = Admin.create(source.cluster().properties());
  }

  /** Differs once the topic is created anew. Empty for brokers before Kafka 2.8. */
  String topicId() {
    Uuid id =
        requireNonNull(
                await(
                        admin
                            .describeTopics(
                                List.of(topic),
                                new DescribeTopicsOptions().timeoutMs(TIMEOUT_MILLIS))
                            .allTopicNames())
                    .get(topic))
            .topicId();
    return id == null || id.equals(Uuid.ZERO_UUID) ? "" : id.toString();
  }

  /** For each partition, what follows its last committed record. */
  Map<TopicPartition, StoredOffset> ends(Collection<TopicPartition> partitions, String topicId) {
    Map<TopicPartition, OffsetSpec> asked = new HashMap<>();
    partitions.forEach(partition -> asked.put(partition, OffsetSpec.latest()));
    Map<TopicPartition, StoredOffset> ends = new HashMap<>();
    await(
            admin
                .listOffsets(
                    asked,
                    new ListOffsetsOptions(IsolationLevel.READ_COMMITTED).timeoutMs(TIMEOUT_MILLIS))
                .all())
        .forEach(
            (partition, end) ->
                ends.put(partition, new StoredOffset(end.offset(), end.leaderEpoch(), topicId)));
    return ends;
  }

  @Override
  public void close() {
    // An interrupt would make closing fail.
    Daemons.runUndisturbed("kafka close", () -> admin.close(Duration.ZERO)).join();
  }

  private static <T> T await(KafkaFuture<T> answer) {
    try {
      return answer.get();
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof KafkaException failure ? failure : new KafkaException(e);
    }
  }
}
