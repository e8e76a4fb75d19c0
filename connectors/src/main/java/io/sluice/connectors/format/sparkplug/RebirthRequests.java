package io.sluice.connectors.format.sparkplug;

import io.sluice.connectors.spi.ReturnPath;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Asks nodes for a rebirth, each at longer and longer intervals while that does not help. It lasts
 * as long as its stream's definition, and its lock guards all.
 */
final class RebirthRequests {
  private static final long FIRST_WAIT_NANOS = TimeUnit.SECONDS.toNanos(5);
  private static final long LONGEST_WAIT_NANOS = TimeUnit.MINUTES.toNanos(30);
  private static final long MOST_BYTES = 16 << 20;
  private static final int BYTES_PER_NODE = 128;

  /** The last request to a node, how long the next must wait, and whether a birth has followed. */
  private record Request(long sentAt, long waitNanos, boolean answered) {}

  private final LongSupplier nanoTime;

  /** By their nodes, the oldest first. */
  private final Map<String, Request> requests = new LinkedHashMap<>();

  private long bytes;

  RebirthRequests(LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
  }

  synchronized void noteBirth(SparkplugTopic topic) {
    requests.computeIfPresent(
        topic.nodeSender(), (node, last) -> new Request(last.sentAt, last.waitNanos, true));
  }

  /**
   * Asks the node of a data message, unless it is too soon.
   *
   * @param lapsed whether its last birth no longer holds. If that only lacks a metric, another will
   *     hardly help.
   */
  synchronized void ask(SparkplugTopic topic, boolean lapsed, ReturnPath path) {
    String node = topic.nodeSender();
    long now = nanoTime.getAsLong();
    Request last = requests.get(node);
    boolean afresh = last == null || (last.answered && lapsed);
    boolean due =
        last == null
            ? makeRoom(node, now)
            : now - last.sentAt >= (afresh ? FIRST_WAIT_NANOS : last.waitNanos);
    if (due && path.publish(topic.nodeCommands(), SparkplugPayload.rebirthRequest())) {
      long wait =
          last == null || afresh
              ? FIRST_WAIT_NANOS
              : Math.min(2 * last.waitNanos, LONGEST_WAIT_NANOS);
      bytes += requests.remove(node) == null ? sizeOf(node) : 0;
      requests.put(node, new Request(now, wait, false));
    }
  }

  /** Forgets the oldest requests, but none so early that its node could be asked too soon. */
  private boolean makeRoom(String node, long now) {
    Iterator<Map.Entry<String, Request>> oldest = requests.entrySet().iterator();
    while (bytes + sizeOf(node) > MOST_BYTES) {
      Map.Entry<String, Request> entry = oldest.next();
      if (now - entry.getValue().sentAt < FIRST_WAIT_NANOS) {
        return false;
      }
      bytes -= sizeOf(entry.getKey());
      oldest.remove();
    }
    return true;
  }

  private static long sizeOf(String node) {
    return BYTES_PER_NODE + 2L * node.length();
  }
}
