package io.sluice.core.time;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * The system's clock, less the steps that do not last. After a step it goes on at the monotonic
 * clock's pace, and follows only once the new time has held for {@link #PROBATION_MILLIS}. A step
 * back to the time that it followed before counts at once. Its lock guards changes of its fields.
 */
public final class WallClock {
  public static final WallClock SYSTEM =
      new WallClock(System::currentTimeMillis, () -> Math.floorDiv(System.nanoTime(), 1_000_000));

  public static final long PROBATION_MILLIS = 60_000;

  /** An alarm does not notice a step, so one for a wall time rings after this long at most. */
  public static final long LONGEST_ALARM_MILLIS = 5000;

  /** A smaller difference is no step, and is followed at once. */
  private static final long TOLERANCE_MILLIS = 1000;

  /** The two clocks are not read in the same instant. */
  private static final long NOISE_MILLIS = 10;

  private static final long NONE = Long.MIN_VALUE;

  /** A step that was followed: its monotonic time, and the offset that held until then. */
  private record Step(long at, long offsetBefore) {}

  private final LongSupplier system;
  private final LongSupplier monotonic;
  private final boolean mayStep;

  /** Wall time less monotonic time. */
  private volatile long offset;

  private volatile List<Step> steps = List.of();
  private volatile long doubtedOffset = NONE;
  private long doubtedSince;

  public WallClock(LongSupplier system, LongSupplier monotonic) {
    this(system, monotonic, true);
  }

  private WallClock(LongSupplier system, LongSupplier monotonic, boolean mayStep) {
    this.mayStep = mayStep;
    this.system = system;
    this.monotonic = monotonic;
    this.offset = system.getAsLong() - monotonic.getAsLong();
  }

  /** One that shows a time which never goes back, and measures durations by it too. */
  public static WallClock steady(LongSupplier time) {
    return new WallClock(time, time, false);
  }

  /** The time since the epoch. */
  public long millis() {
    return now().wall();
  }

  /** For durations. */
  public long monotonic() {
    return monotonic.getAsLong();
  }

  public Moment now() {
    long shown = system.getAsLong();
    if (!mayStep) {
      return Moment.at(shown);
    }
    long ticks = monotonic();
    return doubtedOffset == NONE && Math.abs(shown - ticks - offset) <= NOISE_MILLIS
        ? moment(shown, ticks, shown)
        : judge();
  }

  /**
   * The lowest time that it has shown in the last so many milliseconds. Whatever it has stamped
   * with an earlier time is truly older than that, however it has stepped since.
   */
  public long ago(long millis) {
    Moment now = now();
    long from = now.monotonic() - millis;
    long lowest = Long.MAX_VALUE;
    long spanStart = from;
    for (Step step : steps) {
      if (step.at > from) {
        lowest = Math.min(lowest, spanStart + step.offsetBefore);
        spanStart = step.at;
      }
    }
    return Math.min(lowest, now.wall() - (now.monotonic() - spanStart));
  }

  private synchronized Moment judge() {
    long shown = system.getAsLong();
    long ticks = monotonic();
    long seen = shown - ticks;
    if (!isNear(seen, offset)) {
      if (doubtedOffset == NONE || !isNear(seen, doubtedOffset)) {
        doubtedOffset = seen;
        doubtedSince = ticks;
      }
      List<Step> all = new ArrayList<>(steps);
      boolean corrects = !all.isEmpty() && isNear(seen, all.get(all.size() - 1).offsetBefore);
      if (!corrects && ticks - doubtedSince < PROBATION_MILLIS) {
        return moment(ticks + offset, ticks, shown);
      }
      all.add(new Step(ticks, offset));
      steps = List.copyOf(all);
    }
    offset = seen;
    doubtedOffset = NONE;
    return moment(shown, ticks, shown);
  }

  private Moment moment(long wall, long ticks, long shown) {
    List<Step> all = steps;
    long former = all.isEmpty() ? wall : ticks + all.get(all.size() - 1).offsetBefore;
    return new Moment(wall, ticks, Math.max(Math.max(wall, shown), former));
  }

  private static boolean isNear(long one, long other) {
    return Math.abs(one - other) <= TOLERANCE_MILLIS;
  }
}
