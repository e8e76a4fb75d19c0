package io.sluice.engine.ingest;

import io.sluice.engine.scheduler.Workers;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Wakes a feed when the wall clock is to move its CTI. Guarded by the feed. */
final class FeedAlarm {
  private final Workers workers;
  private final Runnable tick;
  private @Nullable Future<?> alarm;
  private long time = Long.MAX_VALUE;

  FeedAlarm(Workers workers, Runnable tick) {
    this.workers = workers;
    this.tick = tick;
  }

  /** Does nothing if it is set for an earlier time. */
  void set(long wallTime) {
    if (wallTime < time) {
      cancel();
      time = wallTime;
      alarm = workers.at(wallTime, tick);
    }
  }

  void cancel() {
    if (alarm != null) {
      alarm.cancel(false);
    }
    alarm = null;
    time = Long.MAX_VALUE;
  }
}
