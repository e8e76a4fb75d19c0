package io.sluice.core.time;

import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/** The CTI, and all that moves it: events, explicit CTIs and the wall clock. */
final class CtiClock {
  static final long NONE = Long.MIN_VALUE;
  static final long NEVER = Long.MAX_VALUE;

  /** Times are within this many milliseconds of the epoch, so that no window's bounds overflow. */
  static final long FARTHEST = 1L << 56;

  private final TimePolicy policy;
  private final PartitionTimes partitions;
  private long cti = NONE;
  private long fromEvents = NONE;
  private long explicit = NONE;
  private long latestEvent = NONE;
  private long eventsSinceCti;
  private boolean connected = true;

  /** The wall time from which the CTI follows the wall clock's pace. */
  private long idleFrom = NEVER;

  CtiClock(TimePolicy policy) {
    this.policy = policy;
    this.partitions = new PartitionTimes(policy.idleTimeout());
  }

  PartitionTimes partitions() {
    return partitions;
  }

  long cti() {
    return cti;
  }

  long latestEvent() {
    return latestEvent;
  }

  /** Counts an event, with which the source as a whole has {@code reached} a time, or NONE. */
  void countEvent(long time, long reached) {
    latestEvent = Math.max(latestEvent, time);
    if (++eventsSinceCti >= policy.ctiFrequency() && policy.ctiFrequency() > 0 && reached != NONE) {
      eventsSinceCti = 0;
      fromEvents = Math.max(fromEvents, reached - policy.ctiDelay());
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
    long latest = Math.max(latestEvent, explicit);
    cti = latest == NONE ? cti : Math.max(cti, latest + 1);
  }

  void tick(long now) {
    if (!policy.eventTime()) {
      cti = Math.max(cti, now);
    } else if (now > idleFrom) {
      cti = idleBase() == NONE ? NONE : idleBase() + (now - idleFrom);
      idleFrom = now;
    }
  }

  void restartIdleTimeout(long now) {
    idleFrom =
        connected && policy.idleTimeout() != TimePolicy.OFF ? now + policy.idleTimeout() : NEVER;
  }

  void setConnected(boolean nowConnected, long now) {
    if (connected != nowConnected || idleFrom == NEVER) {
      tick(now);
      connected = nowConnected;
      partitions.restartSilence();
      restartIdleTimeout(now);
    }
  }

  long wallTimeOf(long wanted) {
    if (wanted == NEVER || !policy.eventTime()) {
      return wanted;
    }
    if (wanted <= cti) {
      return 0;
    }
    return idleFrom == NEVER || idleBase() == NONE
        ? NEVER
        : idleFrom + Math.max(1, wanted - idleBase());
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
}
