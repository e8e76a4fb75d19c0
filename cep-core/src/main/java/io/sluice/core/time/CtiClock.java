package io.sluice.core.time;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The CTI, and all that moves it: events, explicit CTIs and the passing of time. */
final class CtiClock {
  static final long NONE = Long.MIN_VALUE;
  static final long NEVER = Long.MAX_VALUE;

  /** Times are within this many milliseconds of the epoch, so that no window's bounds overflow. */
  static final long FARTHEST = 1L << 56;

  private final TimePolicy policy;
  private final PartitionTimes partitions;
  private final FutureEvents future = new FutureEvents();
  private long cti = NONE;
  private long fromEvents = NONE;
  private long explicit = NONE;
  private long latestEvent = NONE;
  private long eventsSinceCti;

  /**
   * Of the batch that is being counted: its latest event that is not from the future, and if any
   * is.
   */
  private long latestOfBatch = NONE;

  private boolean batchIsAhead;

  private boolean connected = true;
  private long awaySince;

  /**
   * The monotonic time since which the source has been caught up and has given nothing, or NEVER.
   */
  private long quietSince = NEVER;

  /** The monotonic time up to which the CTI has followed the clock's pace. */
  private long pacedUntil = NONE;

  /** The latest event of the last batch if that was in step with the wall clock, or else NONE. */
  private long currentEvent = NONE;

  /** The wall time of the last tick while it was idle and had no time to go on from. */
  private long tickedWithoutCti = NONE;

  CtiClock(TimePolicy policy) {
    this.policy = policy;
    this.partitions = new PartitionTimes(policy);
  }

  PartitionTimes partitions() {
    return partitions;
  }

  long cti() {
    return cti;
  }

  long latestEvent() {
    // Events from the future count only as far as their time has come.
    return policy.live() ? Math.max(latestEvent, fromEvents) : latestEvent;
  }

  /** Counts an event of a partition, or with null, of a source that has none. */
  void count(@Nullable String partition, long time, Moment now) {
    long counted = time;
    if (policy.live() && time > now.wall()) {
      future.add(time);
      if (time > now.wall() + FutureEvents.GRACE_MILLIS) {
        batchIsAhead = true;
        countEvent(NONE, partition == null ? NONE : partitions.countAhead(partition, now));
        return;
      }
      counted = now.wall();
    }
    countEvent(counted, partition == null ? counted : partitions.count(partition, counted, now));
  }

  /** Called after the events of a batch have been counted. */
  void endBatch(Moment now) {
    currentEvent =
        !batchIsAhead && FutureEvents.isCurrent(latestOfBatch, now) ? latestOfBatch : NONE;
    if (latestOfBatch != NONE) {
      future.yieldTo(latestOfBatch, now);
    }
    if (batchIsAhead) {
      releaseFuture(now);
    }
    latestOfBatch = NONE;
    batchIsAhead = false;
    restartQuiet(now);
  }

  /** Counts an event, with which the source as a whole has {@code reached} a time, or NONE. */
  private void countEvent(long time, long reached) {
    latestEvent = Math.max(latestEvent, time);
    latestOfBatch = Math.max(latestOfBatch, time);
    if (++eventsSinceCti >= policy.ctiFrequency() && reached != NONE) {
      eventsSinceCti = 0;
      reach(reached);
    }
  }

  private void reach(long time) {
    if (time != NONE && policy.ctiFrequency() > 0) {
      fromEvents = Math.max(fromEvents, time - policy.ctiDelay());
      cti = Math.max(cti, fromEvents);
    }
  }

  /**
   * Counts the events from one that is on time up to the next late one, and returns where that is,
   * or {@code to}. For a source of one partition whose every event moves the CTI.
   */
  int countWhileOnTime(long[] times, boolean ascending, int from, int to) {
    long delay = policy.ctiDelay();
    if (ascending && delay >= 0) {
      countEvent(times[to - 1], times[to - 1]);
      return to;
    }
    long passed = cti;
    long latest = times[from];
    int row = from + 1;
    for (; row < to && times[row] >= passed && times[row] >= latest - delay; row++) {
      latest = Math.max(latest, times[row]);
    }
    countEvent(latest, latest);
    return row;
  }

  void advance(long to) {
    explicit = Math.max(explicit, Math.max(-FARTHEST, Math.min(to, FARTHEST)));
    cti = Math.max(cti, explicit);
  }

  void passLatest() {
    long latest = Math.max(Math.max(latestEvent, future.latest()), explicit);
    cti = latest == NONE ? cti : Math.max(cti, latest + 1);
  }

  /** Takes over a CTI that the same events have led to before. */
  void resumeAt(long reached) {
    cti = Math.max(cti, reached);
  }

  /** Lets all count that the passing of time does to the CTI. */
  void tick(Moment now) {
    if (policy.eventTime() && connected) {
      reach(partitions.reachedBySilence(now));
      keepPace(now);
      releaseFuture(now);
      if (idleBase() == NONE && now.monotonic() >= idleFrom()) {
        tickedWithoutCti = now.wall();
      }
    } else {
      keepPace(now);
    }
  }

  /** Moves the CTI with the clock, on processing time and after the idle timeout. */
  void keepPace(Moment now) {
    if (!policy.eventTime()) {
      // After the clock was set back, time must not stand still until it has caught up.
      if (isAhead(now, FutureEvents.GRACE_MILLIS) && pacedUntil != NONE) {
        int slowness = slowness(now);
        cti +=
            Math.max(
                0, Math.floorDiv(now.monotonic(), slowness) - Math.floorDiv(pacedUntil, slowness));
      }
      cti = Math.max(cti, now.wall());
      pacedUntil = Math.max(pacedUntil, now.monotonic());
    } else if (now.monotonic() > idleFrom()) {
      cti = idleBase() == NONE ? NONE : idleBase() + (now.monotonic() - idleFrom());
      pacedUntil = now.monotonic();
    }
  }

  void setConnected(boolean nowConnected, Moment now) {
    if (connected == nowConnected && quietSince != NEVER) {
      return;
    }
    keepPace(now);
    if (connected && !nowConnected) {
      awaySince = now.monotonic();
    } else if (!connected
        && nowConnected
        && now.monotonic() - awaySince >= FutureEvents.GRACE_MILLIS) {
      // A source that is held back for a moment, again and again, must not make these wait for
      // ever.
      partitions.restartSilence();
      future.restart();
    }
    connected = nowConnected;
    restartQuiet(now);
  }

  void setBehind(Set<String> names, Moment now) {
    boolean wasBehind = partitions.isAnyBehind();
    partitions.setBehind(names, now.monotonic());
    if (wasBehind || partitions.isAnyBehind()) {
      restartQuiet(now);
    }
  }

  /** The monotonic time from which the other inputs of a query need not wait for it, or NEVER. */
  long silentAt() {
    return policy.live() || idleBase() == NONE ? afterQuiet(policy.silence()) : NEVER;
  }

  /** Whether {@link #dueAt} can be anything but NEVER for a CTI that it has not reached. */
  boolean dependsOnClock() {
    return !policy.eventTime()
        || policy.idleTimeout() != TimePolicy.OFF
        || isAwaited(future.latest())
        || isAwaited(partitions.furthest());
  }

  long dueAt(long wanted, Moment now) {
    if (wanted <= cti) {
      return now.monotonic();
    }
    if (wanted > 2 * FARTHEST) {
      return NEVER;
    }
    if (!policy.eventTime()) {
      if (!isAhead(now, FutureEvents.GRACE_MILLIS)) {
        return now.monotonicOf(wanted);
      }
      return pacedUntil == NONE
          ? now.monotonic()
          : Math.min(now.monotonicOf(wanted), pacedUntil + slowness(now) * (wanted - cti));
    }
    if (!connected) {
      return NEVER;
    }
    long time = wanted + policy.ctiDelay();
    if (isAwaited(time) && partitions.reachedBySilence(now) >= time) {
      return now.monotonic();
    }
    long due = Math.min(idleDueAt(wanted, now), partitions.nextSilence(time, now));
    return isAwaited(future.latest()) && partitions.limit() >= Math.min(time, future.latest())
        ? Math.min(due, future.dueAt(time, now))
        : due;
  }

  private long idleDueAt(long wanted, Moment now) {
    if (idleFrom() == NEVER) {
      return NEVER;
    }
    if (idleBase() != NONE) {
      return idleFrom() + Math.max(1, wanted - idleBase());
    }
    // The CTI stays as it is, but the tick tells the time to a query that has other inputs.
    return wanted <= toldUntil()
        ? NEVER
        : Math.max(idleFrom(), now.monotonicOf(wanted + policy.idleLag()));
  }

  /** The CTI that its ticks have stood for while it has none of its own, or NONE. */
  long toldUntil() {
    return idleBase() == NONE && tickedWithoutCti != NONE
        ? tickedWithoutCti - policy.idleLag()
        : NONE;
  }

  /**
   * How far the CTI is ahead of a wall clock that was set back, if too far to wait for it; or 0.
   */
  long strandedBy(Moment now) {
    // An event from before the step says nothing of where the next ones are.
    boolean eventsWentBack = currentEvent != NONE && currentEvent <= now.wall();
    return (!policy.eventTime() || (policy.live() && eventsWentBack))
            && isAhead(now, WallClock.PROBATION_MILLIS)
        ? cti - now.wall()
        : 0;
  }

  /** An explicit CTI may be anywhere, and an earlier CTI_DELAY may have been shorter. */
  private boolean isAhead(Moment now, long millis) {
    return cti > now.wall() + millis - Math.min(0, policy.ctiDelay()) && explicit <= now.wall();
  }

  /** At half its pace, processing time lets a clock that is not far behind catch up. */
  private int slowness(Moment now) {
    return isAhead(now, WallClock.PROBATION_MILLIS) ? 1 : 2;
  }

  /** Whether the CTI would move if the source reached a time. */
  private boolean isAwaited(long time) {
    return time != NONE && policy.ctiFrequency() > 0 && time - policy.ctiDelay() > cti;
  }

  private void releaseFuture(Moment now) {
    if (isAwaited(future.latest())) {
      reach(Math.min(future.reached(now), partitions.limit()));
    }
  }

  void restartQuiet(Moment now) {
    quietSince = connected && !partitions.isAnyBehind() ? now.monotonic() : NEVER;
  }

  /** The monotonic time from which the CTI is yet to follow the clock's pace. */
  private long idleFrom() {
    return Math.max(pacedUntil, afterQuiet(policy.idleTimeout()));
  }

  private long afterQuiet(long millis) {
    return quietSince == NEVER || millis == TimePolicy.OFF ? NEVER : quietSince + millis;
  }

  /** Events too few for a first CTI count as if the latest had made one. */
  private long idleBase() {
    return cti != NONE || latestEvent == NONE || policy.ctiFrequency() == 0
        ? cti
        : latestEvent - policy.ctiDelay();
  }

  /** Why a time is before the CTI as it is now. */
  Lateness explainLate(long time) {
    boolean byEvents = time < fromEvents;
    return new Lateness(
        time,
        cti,
        policy.ctiDelay() + (byEvents ? fromEvents : cti) - time,
        time < explicit
            ? Lateness.Cause.ADVANCE
            : byEvents ? Lateness.Cause.EVENTS : Lateness.Cause.IDLE_TIMEOUT);
  }

  void write(StateWriter state) {
    state.writeLong(cti);
    state.writeLong(fromEvents);
    state.writeLong(explicit);
    state.writeLong(latestEvent);
    state.writeLong(eventsSinceCti);
    partitions.write(state);
  }

  void read(StateReader state) {
    cti = state.readLong();
    fromEvents = state.readLong();
    explicit = state.readLong();
    latestEvent = state.readLong();
    eventsSinceCti = state.readLong();
    partitions.read(state);
  }

  /** Comes last in a snapshot, as those of the first release lack it. */
  void writeFuture(StateWriter state) {
    state.writeLong(future.latest());
  }

  void readFuture(StateReader state) {
    future.add(state.isAtEnd() ? NONE : state.readLong());
  }

  /** What times silence and waiting, for a clock that goes on where it was after a restore. */
  void writeTimers(StateWriter state) {
    state.writeLong(quietSince);
    state.writeLong(pacedUntil);
    future.writeTimers(state);
  }

  void readTimers(StateReader state) {
    quietSince = state.readLong();
    pacedUntil = state.readLong();
    future.readTimers(state);
  }
}
