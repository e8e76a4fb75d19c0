package io.sluice.core.window;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.text.Units;
import java.io.Serializable;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;

/**
 * How a stream is cut into windows. Durations are in milliseconds, unless {@link Fixed#inMonths}. A
 * window is {@code [start, end)}, and its results are points at {@code end - 1}, unless it says
 * otherwise.
 */
public sealed interface Window extends Serializable {
  /** The window as {@code EXPLAIN} shows it. */
  String explain();

  /** Its kind and its sizes, for the description of saved state. */
  List<?> describe();

  /** The columns for each of whose values it is cut apart. */
  default List<Integer> partition() {
    return List.of();
  }

  /** Whether conditions on the events cut it. */
  default boolean hasConditions() {
    return this instanceof State
        || (this instanceof Sliding sliding && sliding.trigger() != Sliding.EVERY_EVENT);
  }

  /**
   * Windows whose bounds do not depend on events. One of them starts at {@code offset} after the
   * epoch. If the size is whole days or months, all is measured on the clocks of {@code zone}, so
   * that days start at local midnight. An event is in every window that its lifetime overlaps, and
   * a window closes when the CTI reaches its end.
   */
  sealed interface Fixed extends Window {
    long size();

    long offset();

    ZoneId zone();

    /** Whether its size and its slide count calendar months, from the time of its offset. */
    boolean inMonths();

    /** No window is longer on the clocks of its zone. */
    default long longest() {
      return inMonths() ? size() * Months.LONGEST : size();
    }

    /** Whether it follows the zone's clocks, so that a day may have 23 or 25 hours. */
    default boolean isLocal() {
      return longest() % Duration.ofDays(1).toMillis() == 0
          && !zone().normalized().equals(ZoneOffset.UTC);
    }
  }

  /** Windows that follow one another. */
  record Tumble(long size, long offset, ZoneId zone, boolean inMonths) implements Fixed {
    public Tumble {
      requirePositive(size, "size");
    }

    public Tumble(long size, long offset, ZoneId zone) {
      this(size, offset, zone, false);
    }

    public Tumble(long size, long offset) {
      this(size, offset, ZoneOffset.UTC);
    }

    @Override
    public List<?> describe() {
      return List.of("tumble", size, alignment(this));
    }

    @Override
    public String explain() {
      return "TUMBLE(" + format(size, inMonths) + explainAlignment(this) + ")";
    }
  }

  /** A window starts every {@code slide}, which need not divide the size and may exceed it. */
  record Hop(long slide, long size, long offset, ZoneId zone, boolean inMonths) implements Fixed {
    public Hop(long slide, long size, long offset, ZoneId zone) {
      this(slide, size, offset, zone, false);
    }

    public Hop {
      requirePositive(slide, "slide");
      requirePositive(size, "size");
    }

    @Override
    public List<?> describe() {
      return List.of("hop", slide, size, alignment(this));
    }

    @Override
    public String explain() {
      return "HOP("
          + format(size, inMonths)
          + " every "
          + format(slide, inMonths)
          + explainAlignment(this)
          + ")";
    }
  }

  /**
   * Windows that share a start and end {@code step} apart, until one has the size.
   *
   * @param stepInMonths only if the size is in months too
   */
  record Cumulate(
      long step, long size, long offset, ZoneId zone, boolean inMonths, boolean stepInMonths)
      implements Fixed {
    public Cumulate(long step, long size, long offset, ZoneId zone) {
      this(step, size, offset, zone, false, false);
    }

    public Cumulate {
      requirePositive(step, "step");
      requirePositive(size, "size");
    }

    @Override
    public List<?> describe() {
      return List.of(stepInMonths ? "cumulate by months" : "cumulate", step, size, alignment(this));
    }

    @Override
    public String explain() {
      return "CUMULATE("
          + format(size, inMonths)
          + " in steps of "
          + format(step, stepInMonths)
          + explainAlignment(this)
          + ")";
    }
  }

  /**
   * For each value of the {@code partition} columns, a window from an event's start to the last
   * start plus the gap, where starts are at most one gap apart. It closes when the CTI has passed
   * its end, so the CTI that is passed on is one millisecond behind. Sessions with the same bounds
   * are one window.
   *
   * @param longest the length at which a session ends in any case, when the CTI reaches that {@link
   *     #cut}; or {@link #UNLIMITED}
   * @param atMultiples whether it goes on to the first multiple of that length at which it is
   *     longer
   */
  record Session(List<Integer> partition, long gap, long longest, boolean atMultiples)
      implements Window {
    public static final long UNLIMITED = Long.MAX_VALUE;

    public Session(List<Integer> partition, long gap, long longest) {
      this(partition, gap, longest, false);
    }

    public Session {
      partition = partition.stream().distinct().toList();
      requirePositive(gap, "gap");
      if (longest != UNLIMITED) {
        requirePositive(longest, "longest length");
      }
    }

    /** The latest end of a session that begins at this time. */
    public long cut(long start) {
      if (longest == UNLIMITED) {
        return UNLIMITED;
      }
      return atMultiples ? (Math.floorDiv(start, longest) + 2) * longest : start + longest;
    }

    /** The length that no session passes, or {@link #UNLIMITED}. */
    long greatestLength() {
      return cut(0);
    }

    @Override
    public List<?> describe() {
      return List.of(atMultiples ? "session cut at multiples" : "session", partition, gap, longest);
    }

    @Override
    public String explain() {
      return "SESSION(gap "
          + format(gap)
          + (longest == UNLIMITED
              ? ""
              : (atMultiples ? ", cut at multiples of " : ", at most ") + format(longest))
          + ")";
    }
  }

  /**
   * The windows between neighbouring starts and ends of events. One closes when the CTI reaches its
   * end. The CTI that is passed on may be one millisecond behind.
   */
  record Snapshot() implements Window {
    @Override
    public List<?> describe() {
      return List.of("snapshot");
    }

    @Override
    public String explain() {
      return "SNAPSHOT";
    }
  }

  /**
   * For each event that starts at {@code t}, the events that start in {@code [t - size, t]}, once
   * the CTI has passed {@code t}. Those two are the bounds, and the results are points at {@code
   * t}.
   *
   * @param trigger a BOOLEAN column that must be TRUE for an event to have a window, or {@link
   *     #EVERY_EVENT}
   */
  record Sliding(long size, int trigger) implements Window {
    public static final int EVERY_EVENT = -1;

    public Sliding(long size) {
      this(size, EVERY_EVENT);
    }

    public Sliding {
      requirePositive(size, "size");
    }

    @Override
    public List<?> describe() {
      return trigger == EVERY_EVENT ? List.of("sliding", size) : List.of("sliding", size, trigger);
    }

    @Override
    public String explain() {
      return "SLIDING(" + format(size) + (trigger == EVERY_EVENT ? ")" : ", on a condition)");
    }
  }

  /**
   * The last {@code size} events in order of time, at each event whose number is a multiple of
   * {@code every}, once there are that many. The bounds are the first event's start, and the last
   * one's plus 1. The end of the input closes nothing.
   */
  record Count(long size, long every) implements Window {
    public Count {
      requirePositive(size, "size");
      requirePositive(every, "interval");
    }

    @Override
    public List<?> describe() {
      return List.of("count", size, every);
    }

    @Override
    public String explain() {
      return "COUNT(" + size + " every " + every + ")";
    }
  }

  /**
   * For each value of the {@code partition} columns, the events in order of time from one in which
   * the BOOLEAN column {@code opens} is TRUE, through the next in which {@code closes} is. The
   * bounds are the starts of those two, the second plus 1. The end of the input closes nothing.
   *
   * @param closes or {@link #NEXT_OPENING}, for a window that lasts until just before the event
   *     that opens the next
   */
  record State(int opens, int closes, List<Integer> partition) implements Window {
    public static final int NEXT_OPENING = -1;

    public State {
      partition = partition.stream().distinct().toList();
    }

    @Override
    public List<?> describe() {
      return List.of("state", opens, closes, partition);
    }

    @Override
    public String explain() {
      return "STATE";
    }
  }

  private static void requirePositive(long value, String name) {
    // Far from overflow when it is added to a timestamp.
    long longest = 1L << 50;
    if (value <= 0 || value > longest) {
      throw new SluiceException(
          ErrorCode.INVALID_QUERY,
          "A window's %s must be %s, not %d"
              .formatted(name, value <= 0 ? "positive" : "at most " + longest, value));
    }
  }

  private static String format(long duration) {
    return Units.DURATION.format(duration);
  }

  private static String format(long length, boolean inMonths) {
    return inMonths ? length + (length == 1 ? " month" : " months") : format(length);
  }

  private static List<?> alignment(Fixed window) {
    String zone = window.isLocal() ? window.zone().getId() : "UTC";
    return window.inMonths()
        ? List.of(window.offset(), zone, "months")
        : List.of(window.offset(), zone);
  }

  private static String explainAlignment(Fixed window) {
    return (window.offset() == 0 ? "" : ", offset " + format(window.offset()))
        + (window.isLocal() ? ", in " + window.zone() : "");
  }
}
