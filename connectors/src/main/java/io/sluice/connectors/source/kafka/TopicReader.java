package io.sluice.connectors.source.kafka;

import io.sluice.connectors.client.kafka.Cluster;
import io.sluice.connectors.client.kafka.KafkaFailures;
import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.support.Backoff;
import io.sluice.connectors.support.Reconnector;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/**
 * One consumer on the partitions of a topic, until the brokers stop answering or the topic goes.
 */
final class TopicReader implements Reconnector.Link {
  /** How often to look for new partitions, and at a quiet topic whether its brokers are there. */
  static final Duration CHECK_PERIOD = Duration.ofSeconds(2);

  /** How often the listener may hear of a change in the backlog. Each time ends a batch. */
  private static final Duration BACKLOG_PERIOD = Duration.ofMillis(250);

  private final KafkaSource source;
  private final Codec codec;
  private final IntPredicate wanted;
  private final Offsets offsets;
  private final MetadataWatch metadata = new MetadataWatch();
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final TopicAdmin admin;
  private final PartitionSeeker seeker;
  private Set<String> behind = Set.of();
  private Set<Integer> leaderless = Set.of();
  private long nextBacklogCheck = System.nanoTime();

  private TopicReader(KafkaSource source, Codec codec, IntPredicate wanted, Offsets offsets) {
    this.source = source;
    this.codec = codec;
    this.wanted = wanted;
    this.offsets = offsets;
    consumer = source.newConsumer(metadata);
    TopicAdmin opened = null;
    try {
      // The consumer asks first, as it waits for a topic that is being created.
      source.partitions(consumer);
      admin = opened = new TopicAdmin(source);
      seeker = new PartitionSeeker(consumer, admin, admin.topicId(), offsets);
      assignAll();
    } catch (RuntimeException e) {
      KafkaSource.close(consumer);
      Optional.ofNullable(opened).ifPresent(TopicAdmin::close);
      throw e;
    }
  }

  static TopicReader open(KafkaSource source, Codec codec, IntPredicate wanted, Offsets offsets) {
    try {
      return new TopicReader(source, codec, wanted, offsets);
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
          requireSameTopic();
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
    admin.close();
  }

  /** Tells whether there were records. */
  private boolean poll(SourceListener listener) throws InterruptedException {
    if (consumer.assignment().isEmpty()) {
      Thread.sleep(BACKLOG_PERIOD.toMillis());
      return false;
    }
    ConsumerRecords<byte[], byte[]> records;
    try {
      records = consumer.poll(BACKLOG_PERIOD);
    } catch (OffsetOutOfRangeException e) {
      requireSameTopic();
      seeker.recover(e);
      offsets.announceTo(listener);
      return true;
    }
    if (!records.nextOffsets().isEmpty() && metadata.takeRenewal()) {
      requireSameTopic();
    }
    // After the reader was held up, these records may be a backlog of partitions that seemed
    // silent.
    if (System.nanoTime() - nextBacklogCheck >= CHECK_PERIOD.toNanos() / 2) {
      tellBacklog(unread(records.partitions()), listener);
    }
    for (ConsumerRecord<byte[], byte[]> record : records) {
      deliver(record, listener);
    }
    // A transaction's marker is no record, so its expiry must not look like a gap.
    records
        .nextOffsets()
        .forEach(
            (partition, next) ->
                offsets.passMarkers(
                    partition.partition(),
                    new StoredOffset(next.offset(), next.leaderEpoch(), seeker.topicId())));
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

  private void deliver(ConsumerRecord<byte[], byte[]> record, SourceListener listener)
      throws InterruptedException {
    String refusal = null;
    if (record.value() == null) {
      refusal = "The record is a tombstone, which holds no event";
    } else if (!codec.isPrepared(record.value())) {
      refusal = prepare(record.value(), listener);
    }
    StoredOffset after =
        new StoredOffset(record.offset() + 1, record.leaderEpoch(), seeker.topicId());
    Message message = source.message(record).withPosition(offsets.pass(record.partition(), after));
    if (refusal == null) {
      listener.onMessage(message);
    } else {
      listener.onRejected(refusal, message);
    }
  }

  /** Waits for the payload's schema as long as it takes. Gives the reason if there is none. */
  private @Nullable String prepare(byte[] payload, SourceListener listener)
      throws InterruptedException {
    // Meanwhile no partition is read, so none may count as silent.
    tellBacklog(consumer.assignment(), listener);
    Backoff pauses = new Backoff();
    String outage = null;
    String refusal = null;
    while (refusal == null && !codec.isPrepared(payload)) {
      try {
        codec.prepare(payload);
      } catch (SluiceException e) {
        if (e.code() != ErrorCode.SOURCE_UNAVAILABLE) {
          refusal = e.getMessage();
        } else {
          if (!Objects.equals(outage, e.getMessage())) {
            outage = e.getMessage();
            listener.onDisconnected(outage);
          }
          Thread.sleep(pauses.nextMillis());
        }
      }
    }
    if (outage != null) {
      listener.onReconnected();
    }
    return refusal;
  }

  /** A consumer would go on in a new topic of the same name, at the offsets of the old one. */
  private void requireSameTopic() {
    if (!admin.topicId().equals(seeker.topicId())) {
      throw new KafkaException("it was deleted and created again");
    }
  }

  private void assignAll() {
    List<TopicPartition> all =
        source.partitions(consumer).stream().filter(each -> wanted.test(each.partition())).toList();
    List<TopicPartition> added =
        all.stream().filter(partition -> !consumer.assignment().contains(partition)).toList();
    if (!added.isEmpty()) {
      consumer.assign(all);
      // All that a partition holds is new if it was added after the stream's start.
      seeker.begin(added, source.fromEarliest() || !offsets.isEmpty());
    }
    offsets.retain(consumer.assignment().stream().map(TopicPartition::partition).toList());
  }
}
