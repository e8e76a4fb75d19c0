package io.sluice.engine.ingest;

import com.google.common.math.LongMath;
import io.sluice.core.time.Moment;
import io.sluice.engine.scheduler.Workers;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Wakes a feed when the clock is to move its CTI, or to make it silent. Guarded by the feed. */
final class FeedAlarm {

  private final Workers workers;
  private final Runnable tick;
  private @Nullable Future<?> alarm;
  private long time = Long.MAX_VALUE;

  FeedAlarm(Workers workers, Runnable tick) {
    this.workers = workers;
    this.tick = tick;
  }

  /**
   * Takes a monotonic time, and may ring before it. Does nothing if it is set for an earlier one.
   */
  void set(long due, Moment now) {
    if (due < time) {
      cancel();
      time = due;
      alarm = workers.at(LongMath.saturatedAdd(due, now.offset()), tick);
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
