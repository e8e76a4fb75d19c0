package io.sluice.flink.kafka;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumState;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/**
 * The connector's enumerator, which also tells each reader when all partitions have been handed
 * out. Until then a reader must hold the CTI back, as it may yet get a partition with early events.
 */
final class SettlingEnumerator
    implements SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> {
  private static final long CHECK_MILLIS = 50;

  record Settled() implements SourceEvent {}

  private final SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> connector;
  private final SplitEnumeratorContext<KafkaPartitionSplit> context;
  private final String topic;
  private final int partitions;
  private final Set<Integer> untold = new HashSet<>();

  SettlingEnumerator(
      SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> connector,
      SplitEnumeratorContext<KafkaPartitionSplit> context,
      String topic,
      int partitions) {
    this.connector = connector;
    this.context = context;
    this.topic = topic;
    this.partitions = partitions;
  }

  @Override
  public void start() {
    connector.start();
    context.callAsync(() -> true, (unused, never) -> tell(), 0, CHECK_MILLIS);
  }

  @Override
  public void handleSplitRequest(int task, @Nullable String host) {
    connector.handleSplitRequest(task, host);
  }

  @Override
  public void addSplitsBack(List<KafkaPartitionSplit> splits, int task) {
    connector.addSplitsBack(splits, task);
  }

  @Override
  public void addReader(int task) {
    connector.addReader(task);
    untold.add(task);
  }

  @Override
  public KafkaSourceEnumState snapshotState(long checkpoint) throws Exception {
    return connector.snapshotState(checkpoint);
  }

  @Override
  public void close() throws IOException {
    connector.close();
  }

  private void tell() {
    untold.retainAll(context.registeredReaders().keySet());
    if (!untold.isEmpty() && assigned() >= partitions) {
      untold.forEach(task -> context.sendEventToSourceReader(task, new Settled()));
      untold.clear();
    }
  }

  /** Its snapshot, which changes nothing, is the only view of what the connector has handed out. */
  private long assigned() {
    try {
      return connector.snapshotState(0).assignedSplits().stream()
          .filter(split -> split.getTopic().equals(topic))
          .count();
    } catch (Exception e) {
      throw new FlinkRuntimeException(e);
    }
  }
}
