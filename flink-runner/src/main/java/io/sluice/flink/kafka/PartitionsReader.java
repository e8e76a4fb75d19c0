package io.sluice.flink.kafka;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.source.kafka.KafkaSource;
import io.sluice.connectors.source.kafka.StoredOffset;
import io.sluice.connectors.spi.SourceInstance;
import io.sluice.flink.source.PulsingReader;
import io.sluice.flink.source.SourceRecord;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Reads its share of a topic with the gateway's own reader, which notices a topic that is created
 * again and a log that is truncated, and waits for a schema registry.
 */
final class PartitionsReader extends PulsingReader<KafkaPartitionSplit> {
  private final StreamBinding stream;
  private final KafkaSource topic;
  private final Map<String, String> start;
  private final TopicWatch watch;

  /**
   * By name, each at what has been given to the task. Some may be of another topic, from before an
   * {@code ALTER STREAM}, or not exist now. The enumerator would never hand those out again.
   */
  private final Map<String, KafkaPartitionSplit> splits = new TreeMap<>();

  /** The next offset of each partition that it reads. */
  private final Map<Integer, AtomicLong> next = new ConcurrentHashMap<>();

  private TopicBuffer buffer = new TopicBuffer();
  private @Nullable SourceInstance reading;
  private boolean toldBinding;
  private boolean settled;

  /** {@code start} has the offsets at which the query was made. */
  PartitionsReader(StreamBinding stream, Map<String, String> start) {
    this.stream = stream;
    this.topic = KafkaInputType.topicOf(stream);
    this.start = start;
    this.watch = new TopicWatch(topic, next);
  }

  @Override
  public void start() {
    watch.start();
  }

  /** Begins again with all its partitions. What the task has not taken is read once more. */
  @Override
  public void addSplits(List<KafkaPartitionSplit> added) {
    stopReading();
    added.forEach(split -> splits.put(split.splitId(), split));
    Set<Integer> partitions = new HashSet<>();
    Map<String, String> offsets = new HashMap<>();
    for (KafkaPartitionSplit split : splits.values()) {
      if (split.getTopic().equals(topic.topic())) {
        partitions.add(split.getPartition());
        offsetOf(split).ifPresent(offset -> offsets.put(split.splitId(), offset));
        next.putIfAbsent(
            split.getPartition(), new AtomicLong(Math.max(0, split.getStartingOffset())));
      }
    }
    buffer = new TopicBuffer();
    if (!partitions.isEmpty()) {
      reading = topic.resumePart(stream.codec(), stream.guard(buffer), partitions, offsets);
    }
  }

  private Optional<String> offsetOf(KafkaPartitionSplit split) {
    if (split instanceof ReadSplit read) {
      return Optional.of(read.next.toString());
    }
    long offset = split.getStartingOffset();
    return offset == KafkaPartitionSplit.EARLIEST_OFFSET
        ? Optional.empty()
        : Optional.ofNullable(start.get(split.splitId()))
            .filter(first -> StoredOffset.parse(first).offset() == offset)
            .or(() -> Optional.of(Long.toString(offset)));
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    settled |= event instanceof SettlingEnumerator.Settled;
  }

  @Override
  protected InputStatus read(ReaderOutput<SourceRecord> output) {
    if (!toldBinding) {
      output.collect(new SourceRecord.Bound(stream));
      toldBinding = true;
    }
    Optional<TopicBuffer.Taken> taken = buffer.take();
    if (taken.isEmpty()) {
      return InputStatus.NOTHING_AVAILABLE;
    }
    taken.get().deliveries().giveTo(output);
    taken.get().offsets().forEach(this::move);
    taken
        .get()
        .partitions()
        .ifPresent(
            names ->
                next.keySet()
                    .removeIf(
                        partition ->
                            !names.contains(
                                new TopicPartition(topic.topic(), partition).toString())));
    return InputStatus.MORE_AVAILABLE;
  }

  private void move(String name, String offset) {
    TopicPartition partition = requireNonNull(splits.get(name)).getTopicPartition();
    ReadSplit moved = new ReadSplit(partition, StoredOffset.parse(offset));
    splits.put(name, moved);
    next.computeIfAbsent(partition.partition(), unused -> new AtomicLong())
        .set(moved.next.offset());
  }

  @Override
  protected CompletableFuture<Void> readable() {
    return buffer.readable();
  }

  @Override
  protected SourceRecord.Pulse pulse() {
    return watch.pulse(settled, buffer.outage());
  }

  @Override
  public List<KafkaPartitionSplit> snapshotState(long checkpoint) {
    return List.copyOf(splits.values());
  }

  @Override
  public void close() throws InterruptedException {
    stopReading();
    watch.close();
  }

  private void stopReading() {
    if (reading != null) {
      reading.close();
      reading = null;
    }
  }
}
