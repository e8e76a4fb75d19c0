package io.sluice.connectors.source.kafka;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.client.kafka.Cluster;
import io.sluice.connectors.client.kafka.KafkaFailures;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.support.Reconnector;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;

/** One consumer on all partitions of a topic, from its opening until the brokers stop answering. */
final class TopicReader implements Reconnector.Link {
  /** How often to look for new partitions, and at a quiet topic whether its brokers are there. */
  static final Duration CHECK_PERIOD = Duration.ofSeconds(2);

  /** How often the listener may hear of a change in the backlog. Each time ends a batch. */
  private static final Duration BACKLOG_PERIOD = Duration.ofMillis(250);

  private final KafkaSource source;
  private final Offsets offsets;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private Set<String> behind = Set.of();
  private Set<Integer> leaderless = Set.of();
  private long nextBacklogCheck = System.nanoTime();

  private TopicReader(KafkaSource source, Offsets offsets) {
    this.source = source;
    this.offsets = offsets;
    consumer = source.newConsumer();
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
      throw source.unreadable(e);
    }
  }

  @Override
  public String deliverTo(SourceListener listener) throws InterruptedException {
    try {
      offsets.announceTo(listener);
      tellBacklog(consumer.assignment(), listener);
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
        leaderless =
            consumer.partitionsFor(source.topic(), Cluster.TIMEOUT).stream()
                .filter(info -> info.leader() == null || info.leader().isEmpty())
                .map(PartitionInfo::partition)
                .collect(Collectors.toSet());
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
    KafkaSource.close(consumer);
  }

  /** Tells whether there were records. */
  private boolean poll(SourceListener listener) throws InterruptedException {
    ConsumerRecords<byte[], byte[]> records;
    try {
      records = consumer.poll(BACKLOG_PERIOD);
    } catch (OffsetOutOfRangeException e) {
      for (Map.Entry<TopicPartition, Long> lost : e.offsetOutOfRangePartitions().entrySet()) {
        skipGap(lost.getKey(), lost.getValue(), listener);
      }
      return true;
    }
    // After the reader was held up, these records may be a backlog of partitions that seemed
    // silent.
    if (System.nanoTime() - nextBacklogCheck >= CHECK_PERIOD.toNanos() / 2) {
      tellBacklog(unread(records.partitions()), listener);
    }
    for (ConsumerRecord<byte[], byte[]> record : records) {
      KafkaSource.deliver(
          record,
          source
              .message(record)
              .withPosition(offsets.move(record.partition(), record.offset() + 1)),
          listener);
    }
    if (System.nanoTime() - nextBacklogCheck >= 0) {
      tellBacklog(unread(Set.of()), listener);
    }
    return !records.isEmpty();
  }

  /**
   * The given partitions, those that have further records, and those of which that is not known.
   */
  private Set<TopicPartition> unread(Set<TopicPartition> polled) {
    Set<TopicPartition> unread = new HashSet<>(polled);
    for (TopicPartition partition : consumer.assignment()) {
      if (leaderless.contains(partition.partition())
          || consumer.currentLag(partition).orElse(1) > 0) {
        unread.add(partition);
      }
    }
    return unread;
  }

  private void tellBacklog(Set<TopicPartition> unread, SourceListener listener)
      throws InterruptedException {
    Set<String> names =
        unread.stream()
            .map(partition -> offsets.name(partition.partition()))
            .collect(Collectors.toSet());
    nextBacklogCheck = System.nanoTime() + BACKLOG_PERIOD.toNanos();
    if (!names.equals(behind)) {
      behind = names;
      listener.onBacklog(names);
    }
  }

  private void skipGap(TopicPartition partition, long wanted, SourceListener listener)
      throws InterruptedException {
    long first =
        requireNonNull(
            consumer.beginningOffsets(List.of(partition), Cluster.TIMEOUT).get(partition));
    consumer.seek(partition, first);
    listener.onRejected(
        KafkaSource.explainGap(wanted, first),
        source
            .gap(partition.partition(), wanted)
            .withPosition(offsets.move(partition.partition(), first)));
  }

  private void assignAll() {
    List<TopicPartition> all = source.partitions(consumer);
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
}
