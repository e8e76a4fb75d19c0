package io.sluice.engine.ingest;

import io.sluice.core.time.Moment;
import io.sluice.core.time.TimeGate;
import java.util.HashSet;
import java.util.Set;

/**
 * Judges when a source that was away has given its backlog. Few brokers say so. It is taken as read
 * once each partition has been at its end, and a second has passed without a sign of more: events
 * that gain on the wall clock, or on processing time, any. Times are monotonic. Guarded by the
 * feed.
 */
final class CatchUp {
  private static final long LULL_MILLIS = 1000;

  /** On processing time a busy stream looks like a backlog for ever. */
  private static final long LONGEST_UNTIMED_MILLIS = 10_000;

  private boolean active;
  private long began;
  private long lastSign;
  private long leastLag;

  /** The partitions that have not been at their end since it began. */
  private final Set<String> unread = new HashSet<>();

  private boolean knowsPartitions;

  boolean isActive() {
    return active;
  }

  void begin(Set<String> behind, Moment now) {
    active = true;
    began = now.monotonic();
    lastSign = began;
    leastLag = Long.MAX_VALUE;
    unread.clear();
    unread.addAll(behind);
    knowsPartitions = !behind.isEmpty();
  }

  void setBehind(Set<String> behind) {
    if (knowsPartitions) {
      unread.retainAll(behind);
    } else {
      unread.addAll(behind);
      knowsPartitions = true;
    }
  }

  /** Notes events, after which the CTI is the given one. */
  void saw(boolean eventTime, long cti, Moment now) {
    if (!eventTime || cti == TimeGate.NO_CTI) {
      lastSign = Math.min(now.monotonic(), began + LONGEST_UNTIMED_MILLIS);
    } else if (now.wall() - cti < leastLag - LULL_MILLIS) {
      leastLag = now.wall() - cti;
      lastSign = now.monotonic();
    }
  }

  /** Notes that messages have had to wait, so that the time until now was no lull. */
  void waited(Moment now) {
    lastSign = now.monotonic();
  }

  /** When it ends unless there is another sign, or NEVER. */
  long endsAt() {
    return active && unread.isEmpty() ? lastSign + LULL_MILLIS : TimeGate.NEVER;
  }

  void end() {
    active = false;
  }
}
