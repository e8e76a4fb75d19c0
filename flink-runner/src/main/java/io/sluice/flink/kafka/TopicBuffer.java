package io.sluice.flink.kafka;

import io.sluice.connectors.source.kafka.KafkaSource;
import io.sluice.connectors.spi.Gap;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.Position;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.core.spi.SluiceException;
import io.sluice.flink.source.Deliveries;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Passes what a source's thread reads to the task's thread. Its own lock guards all its fields. */
final class TopicBuffer implements SourceListener {
  /**
   * What has gathered.
   *
   * @param offsets where the partitions that have moved go on after the deliveries, by name
   * @param partitions the names of all that exist, if they were announced
   */
  record Taken(
      Deliveries deliveries, Map<String, String> offsets, Optional<Set<String>> partitions) {}

  private Deliveries deliveries = new Deliveries();
  private Map<String, String> offsets = new HashMap<>();
  private Optional<Set<String>> partitions = Optional.empty();
  private CompletableFuture<Void> readable = new CompletableFuture<>();
  private @Nullable String outage;
  private @Nullable SluiceException failure;

  /** Empty if nothing has gathered. */
  synchronized Optional<Taken> take() {
    if (failure != null) {
      throw failure;
    }
    if (!readable.isDone()) {
      return Optional.empty();
    }
    Taken taken = new Taken(deliveries, offsets, partitions);
    deliveries = new Deliveries();
    offsets = new HashMap<>();
    partitions = Optional.empty();
    readable = new CompletableFuture<>();
    notifyAll();
    return Optional.of(taken);
  }

  synchronized CompletableFuture<Void> readable() {
    return readable;
  }

  synchronized @Nullable String outage() {
    return outage;
  }

  @Override
  public synchronized void onMessage(Message message) throws InterruptedException {
    makeRoomFor(message);
    deliveries.from(KafkaSource.partitionOf(message));
    deliveries.onMessage(message);
  }

  @Override
  public synchronized void onRejected(String reason, Message message) throws InterruptedException {
    makeRoomFor(message);
    deliveries.onRejected(reason, message);
  }

  @Override
  public synchronized void onPartitions(Map<String, String> all) {
    offsets.putAll(all);
    partitions = Optional.of(all.keySet());
    readable.complete(null);
  }

  @Override
  public synchronized void onGap(Gap gap) {
    deliveries.onGap(gap);
    readable.complete(null);
  }

  @Override
  public synchronized void onDisconnected(String reason) {
    outage = reason;
  }

  @Override
  public synchronized void onReconnected() {
    outage = null;
  }

  @Override
  public void onEnd() {}

  @Override
  public synchronized void onFailure(SluiceException cause) {
    failure = cause;
    readable.complete(null);
  }

  private synchronized void makeRoomFor(Message message) throws InterruptedException {
    while (deliveries.isFull()) {
      wait();
    }
    Position next = message.position().orElseThrow();
    offsets.put(next.partition(), next.offset());
    readable.complete(null);
  }
}
