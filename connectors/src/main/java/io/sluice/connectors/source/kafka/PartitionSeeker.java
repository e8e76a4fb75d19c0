package io.sluice.connectors.source.kafka;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.client.kafka.Cluster;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;

/** Puts a consumer where each partition goes on, and notes a gap where that place is gone. */
record PartitionSeeker(
    KafkaConsumer<byte[], byte[]> consumer, TopicAdmin admin, String topicId, Offsets offsets) {

  /** For partitions that have just been assigned. One with no offset begins at its start or end. */
  void begin(List<TopicPartition> partitions, boolean fromEarliest) {
    // Asked also when every offset is known, since it shows that each partition has a leader.
    Map<TopicPartition, Long> firsts = consumer.beginningOffsets(partitions, Cluster.TIMEOUT);
    Map<TopicPartition, StoredOffset> ends = admin.ends(partitions, topicId);
    for (TopicPartition partition : partitions) {
      StoredOffset first = at(requireNonNull(firsts.get(partition)));
      StoredOffset end = requireNonNull(ends.get(partition));
      seek(
          partition,
          offsets
              .find(partition.partition())
              .map(stored -> checked(partition, stored, first, end))
              .orElse(fromEarliest ? first : end));
    }
  }

  /** For offsets that the same topic no longer has. No record that was given is read again. */
  void recover(OffsetOutOfRangeException failure) {
    Map<TopicPartition, OffsetAndMetadata> cuts =
        failure instanceof LogTruncationException cut ? cut.divergentOffsets() : Map.of();
    Map<TopicPartition, Long> firsts =
        consumer.beginningOffsets(failure.partitions(), Cluster.TIMEOUT);
    Map<TopicPartition, StoredOffset> ends = admin.ends(failure.partitions(), topicId);
    failure
        .offsetOutOfRangePartitions()
        .forEach(
            (partition, wanted) -> {
              long first = requireNonNull(firsts.get(partition));
              StoredOffset end = requireNonNull(ends.get(partition));
              OffsetAndMetadata cut = cuts.get(partition);
              if (cut == null && wanted < first) {
                offsets.noteGap(
                    "Kafka deleted the offsets %d to %d of the partition %d before they were read; raise the topic's retention"
                        .formatted(wanted, first - 1, partition.partition()));
                seek(partition, at(first));
                return;
              }
              StoredOffset next =
                  cut == null
                      ? new StoredOffset(Math.min(wanted, end.offset()), end.epoch(), topicId)
                      : new StoredOffset(cut.offset(), cut.leaderEpoch(), topicId);
              offsets.noteGap(
                  "Kafka truncated the partition %d to the offset %d, after it had been read up to %d"
                      .formatted(partition.partition(), next.offset(), wanted));
              seek(partition, next);
            });
  }

  private StoredOffset checked(
      TopicPartition partition, StoredOffset stored, StoredOffset first, StoredOffset end) {
    boolean hasIds = !stored.topicId().isEmpty() && !topicId.isEmpty();
    if (hasIds && !stored.topicId().equals(topicId)) {
      offsets.noteGap(
          "the topic '%s' was deleted and created again; the new one is read from its start"
              .formatted(partition.topic()));
      return first;
    }
    if (!hasIds && stored.epoch().isEmpty() && stored.offset() > end.offset()) {
      offsets.noteGap(
          "the partition %d ends before the offset %d, so it was created again or truncated; it is read from its start"
              .formatted(partition.partition(), stored.offset()));
      return first;
    }
    return new StoredOffset(stored.offset(), stored.epoch(), topicId);
  }

  private StoredOffset at(long offset) {
    return new StoredOffset(offset, Optional.empty(), topicId);
  }

  private void seek(TopicPartition partition, StoredOffset offset) {
    consumer.seek(partition, offset.toSeek());
    offsets.set(partition.partition(), offset);
  }
}
