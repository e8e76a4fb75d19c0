package io.sluice.core.time;

/**
 * One reading of the clocks, in milliseconds.
 *
 * @param wall the time since the epoch, which may step
 * @param monotonic for durations; only its differences mean anything
 * @param latest the latest that the true time may be, while a step of the clock is in doubt
 */
public record Moment(long wall, long monotonic, long latest) {
  /** A reading of a clock that has never stepped. */
  public static Moment at(long wall) {
    return new Moment(wall, wall, wall);
  }

  /** The monotonic time at which the wall clock will show a time, unless it steps. */
  public long monotonicOf(long wallTime) {
    return monotonic + (wallTime - wall);
  }

  /** How far the wall clock is ahead of the monotonic one. */
  public long offset() {
    return wall - monotonic;
  }
}
