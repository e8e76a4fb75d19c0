package io.sluice.flink.kafka;

import io.sluice.connectors.source.kafka.KafkaSource;
import io.sluice.connectors.source.kafka.TopicProbe;
import io.sluice.connectors.support.Daemons;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.WallClock;
import io.sluice.flink.source.SourceRecord;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Asks the brokers how far the topic goes. A reader that gets no records cannot tell a quiet
 * partition from one that is out of reach or waits its turn, and only the first may count as idle.
 */
final class TopicWatch {
  private static final long PAUSE_MILLIS = 500;

  /**
   * @param quietAt for each partition that held nothing unread, its next offset at that time
   */
  private record Sight(
      Map<Integer, Long> ends,
      Map<Integer, Long> quietAt,
      boolean unchanged,
      long longestSilence,
      @Nullable String outage) {}

  private final KafkaSource topic;
  private final Map<Integer, AtomicLong> next;
  private final Thread thread;
  private volatile Sight sight = new Sight(Map.of(), Map.of(), false, 0, null);
  private volatile boolean closed;

  TopicWatch(KafkaSource topic, Map<Integer, AtomicLong> next) {
    this.topic = topic;
    this.next = next;
    this.thread = Daemons.newThread("kafka watch " + topic.topic(), this::run);
  }

  void start() {
    thread.start();
  }

  void close() throws InterruptedException {
    closed = true;
    thread.interrupt();
    thread.join();
  }

  /** {@code outage} is the reader's own, if it has one. */
  SourceRecord.Pulse pulse(boolean settled, @Nullable String outage) {
    Sight seen = sight;
    Set<Integer> quiet = new HashSet<>();
    long backlog = 0;
    for (Map.Entry<Integer, AtomicLong> partition : next.entrySet()) {
      long offset = partition.getValue().get();
      if (Objects.equals(seen.quietAt.get(partition.getKey()), offset)) {
        quiet.add(partition.getKey());
      } else {
        backlog += Math.max(0, seen.ends.getOrDefault(partition.getKey(), 0L) - offset);
      }
    }
    return new SourceRecord.Pulse(
        Set.copyOf(next.keySet()),
        settled,
        quiet,
        seen.unchanged && quiet.size() == next.size(),
        seen.longestSilence,
        backlog,
        seen.outage == null ? outage : seen.outage);
  }

  private void run() {
    try {
      while (!closed) {
        try (TopicProbe probe = new TopicProbe(topic)) {
          watch(probe);
        } catch (SluiceException e) {
          sight = new Sight(Map.of(), Map.of(), false, 0, e.getMessage());
          Thread.sleep(PAUSE_MILLIS);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void watch(TopicProbe probe) throws InterruptedException {
    Map<Integer, Long> before = Map.of();
    Map<Integer, Long> grewAt = new HashMap<>();
    while (!closed) {
      Map<Integer, Long> now = new HashMap<>();
      next.forEach((partition, offset) -> now.put(partition, offset.get()));
      Map<Integer, Long> ends = probe.ends();
      Map<Integer, Long> quietAt = new HashMap<>();
      for (Map.Entry<Integer, Long> read : now.entrySet()) {
        int partition = read.getKey();
        long end = ends.getOrDefault(partition, 0L);
        if (read.getValue() >= end
            || (read.getValue().equals(before.get(partition))
                && !probe.hasRecord(partition, read.getValue(), end))) {
          quietAt.put(partition, read.getValue());
        }
      }
      long time = WallClock.SYSTEM.now().monotonic();
      ends.forEach(
          (partition, end) -> {
            if (!end.equals(sight.ends.get(partition))) {
              grewAt.put(partition, time);
            }
          });
      grewAt.keySet().retainAll(ends.keySet());
      long longestSilence = grewAt.size() < 2 ? 0 : time - Collections.min(grewAt.values());
      sight = new Sight(ends, quietAt, ends.equals(sight.ends), longestSilence, null);
      before = now;
      Thread.sleep(PAUSE_MILLIS);
    }
  }
}
