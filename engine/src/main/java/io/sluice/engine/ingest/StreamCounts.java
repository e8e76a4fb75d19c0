package io.sluice.engine.ingest;

import io.sluice.core.time.WallClock;
import io.sluice.engine.api.StreamStatus;
import io.sluice.engine.journal.Gaps;
import io.sluice.engine.journal.RecordedGap;
import java.util.Arrays;

/** What one stream has received. */
final class StreamCounts {
  /** The rate is that of so many whole seconds before the current one. */
  private static final int SECONDS = 5;

  private final long[] perSecond = new long[SECONDS + 1];
  private long second = Long.MIN_VALUE;
  private long events;
  private long rejected;
  private long late;
  private Gaps gaps = Gaps.NONE;

  synchronized void count(int newEvents, int newLate) {
    events += newEvents;
    late += newLate;
    perSecond[slot()] += newEvents;
  }

  synchronized void countRejected() {
    rejected++;
  }

  synchronized void countGap(RecordedGap gap) {
    gaps = gaps.plus(gap);
  }

  synchronized Gaps gaps() {
    return gaps;
  }

  synchronized StreamStatus.Counts read() {
    int current = slot();
    return new StreamStatus.Counts(
        events,
        (double) (Arrays.stream(perSecond).sum() - perSecond[current]) / SECONDS,
        rejected,
        late);
  }

  private int slot() {
    long target = Math.floorDiv(WallClock.SYSTEM.monotonic(), 1000);
    for (second = Math.max(second, target - perSecond.length); second < target; ) {
      perSecond[Math.floorMod(++second, perSecond.length)] = 0;
    }
    return Math.floorMod(second, perSecond.length);
  }
}
