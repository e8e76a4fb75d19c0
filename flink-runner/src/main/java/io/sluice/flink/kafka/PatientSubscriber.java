package io.sluice.flink.kafka;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.connector.kafka.source.enumerator.subscriber.KafkaSubscriber;
import org.apache.kafka.clients.admin.AdminClient;
import org.apache.kafka.common.TopicPartition;

/**
 * Finds a topic's partitions, and keeps to the last answer while there is none. The readers report
 * the outage and wait; a failure here would restart the job, and so repeat rows.
 */
final class PatientSubscriber implements KafkaSubscriber {
  private static final long serialVersionUID = 1;

  private final KafkaSubscriber connector;
  private Set<TopicPartition> known = Set.of();

  PatientSubscriber(String topic) {
    connector = KafkaSubscriber.getTopicListSubscriber(List.of(topic));
  }

  @Override
  public Set<TopicPartition> getSubscribedTopicPartitions(AdminClient admin) {
    try {
      known = Set.copyOf(connector.getSubscribedTopicPartitions(admin));
    } catch (RuntimeException e) {
      // The connector would take the partitions of a second answer for new ones.
      if (known.isEmpty()) {
        throw e;
      }
    }
    // The connector changes what it is given.
    return new HashSet<>(known);
  }
}
