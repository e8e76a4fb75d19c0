package io.sluice.flink.kafka;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.source.kafka.KafkaSource;
import io.sluice.connectors.source.kafka.TopicProbe;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.flink.source.Deliveries;
import io.sluice.flink.source.PulsingReader;
import io.sluice.flink.source.SourceRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Turns the records that the connector reads into deliveries, a batch at a time. */
final class PartitionsReader extends PulsingReader<KafkaPartitionSplit> {
  private final KafkaSource topic;
  private final SourceReader<ConsumerRecord<byte[], byte[]>, KafkaPartitionSplit> connector;
  private final Deliveries deliveries = new Deliveries();
  private final SourceListener listener;
  private final Records records = new Records();
  private final TopicWatch watch;

  /** The next offset of each of its partitions. */
  private final Map<Integer, AtomicLong> next = new ConcurrentHashMap<>();

  /** Splits that it cannot read now. The enumerator would never hand them out again. */
  private final List<KafkaPartitionSplit> parked = new ArrayList<>();

  private boolean settled;

  PartitionsReader(
      StreamBinding stream,
      SourceReader<ConsumerRecord<byte[], byte[]>, KafkaPartitionSplit> connector) {
    this.topic = KafkaInputType.topicOf(stream);
    this.connector = connector;
    this.listener = stream.guard(deliveries);
    this.watch = new TopicWatch(topic, next);
  }

  @Override
  public void start() {
    connector.start();
    watch.start();
  }

  /** Splits of another topic are from before an {@code ALTER STREAM}. */
  @Override
  public void addSplits(List<KafkaPartitionSplit> splits) {
    try (TopicProbe probe = new TopicProbe(topic)) {
      Map<Integer, Long> beginnings = probe.beginnings();
      Map<Integer, Long> ends = probe.ends();
      List<KafkaPartitionSplit> readable = new ArrayList<>();
      for (KafkaPartitionSplit split : splits) {
        Long first = beginnings.get(split.getPartition());
        if (split.getTopic().equals(topic.topic()) && first != null) {
          long start = start(split, first, ends.getOrDefault(split.getPartition(), first));
          next.put(split.getPartition(), new AtomicLong(start));
          readable.add(new KafkaPartitionSplit(split.getTopicPartition(), start));
        } else {
          parked.add(split);
        }
      }
      if (!readable.isEmpty()) {
        connector.addSplits(readable);
      }
    }
  }

  private long start(KafkaPartitionSplit split, long first, long end) {
    long wanted = split.getStartingOffset();
    if (wanted >= first && wanted <= end) {
      return wanted;
    }
    if (wanted != KafkaPartitionSplit.EARLIEST_OFFSET) {
      Message gap = topic.gap(split.getPartition(), wanted);
      deliveries.onRejected(
          topic.locate(gap).orElseThrow() + ": " + KafkaSource.explainGap(wanted, first), gap);
    }
    return first;
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    settled |= event instanceof SettlingEnumerator.Settled;
  }

  @Override
  protected InputStatus read(ReaderOutput<SourceRecord> output) throws Exception {
    InputStatus status;
    do {
      status = connector.pollNext(records);
    } while (status == InputStatus.MORE_AVAILABLE && !deliveries.isFull());
    deliveries.giveTo(output);
    return status;
  }

  @Override
  protected CompletableFuture<Void> readable() {
    return connector.isAvailable();
  }

  @Override
  protected SourceRecord.Pulse pulse() {
    return watch.pulse(settled);
  }

  @Override
  public List<KafkaPartitionSplit> snapshotState(long checkpoint) {
    return Stream.concat(connector.snapshotState(checkpoint).stream(), parked.stream()).toList();
  }

  @Override
  public void close() throws Exception {
    watch.close();
    connector.close();
  }

  /** Time is kept by the gates that follow, so the connector has none to give. */
  private final class Records implements ReaderOutput<ConsumerRecord<byte[], byte[]>> {
    @Override
    public void collect(ConsumerRecord<byte[], byte[]> record) {
      deliveries.from(record.partition());
      try {
        KafkaSource.deliver(record, topic.message(record), listener);
      } catch (InterruptedException e) {
        throw new IllegalStateException("Deliveries never wait", e);
      }
      requireNonNull(next.get(record.partition())).setRelease(record.offset() + 1);
    }

    @Override
    public void collect(ConsumerRecord<byte[], byte[]> record, long timestamp) {
      collect(record);
    }

    @Override
    public SourceOutput<ConsumerRecord<byte[], byte[]>> createOutputForSplit(String split) {
      return this;
    }

    @Override
    public void releaseOutputForSplit(String split) {}

    @Override
    public void emitWatermark(Watermark watermark) {}

    @Override
    public void markIdle() {}

    @Override
    public void markActive() {}
  }
}
