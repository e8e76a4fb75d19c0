package io.sluice.core.window;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the windows whose bounds do not depend on events, in the order of their ends. A period
 * begins every {@code slide}, and holds windows that share its start and end {@code step} apart.
 * Lengths and positions are in the window's units, which are milliseconds or months.
 */
public final class Grid {

  private final long slide;
  private final long size;
  private final long step;
  private final long stepsPerPeriod;
  private final long offset;
  private final @Nullable ZoneRules zone;
  private final boolean inMonths;

  /** The time on the zone's clocks from which months are counted. */
  private final long origin;

  /** Whether periods of months have steps of milliseconds, of which a short one needs fewer. */
  private final boolean unevenPeriods;

  public Grid(Window.Fixed window) {
    size = window.size();
    slide = window instanceof Window.Hop hop ? hop.slide() : size;
    step = window instanceof Window.Cumulate cumulate ? cumulate.step() : size;
    inMonths = window.inMonths();
    origin = window.offset();
    unevenPeriods =
        inMonths && window instanceof Window.Cumulate growing && !growing.stepInMonths();
    stepsPerPeriod = ((unevenPeriods ? window.longest() : size) + step - 1) / step;
    offset = inMonths ? 0 : Math.floorMod(window.offset(), slide);
    zone = window.isLocal() ? window.zone().getRules() : null;
  }

  /** Whether windows with different starts overlap. */
  boolean slides() {
    return slide < size;
  }

  long mostWindowsPerPoint() {
    return (size + slide - 1) / slide * stepsPerPeriod;
  }

  /**
   * False where clocks that jump forward, or a short month, leave a window no time or the bounds of
   * the one before.
   */
  boolean exists(long window) {
    return (zone == null && !unevenPeriods)
        || (start(window) < end(window)
            && (start(window) != start(window - 1) || end(window) != end(window - 1)));
  }

  public long start(long window) {
    return toInstant(timeAt(periodStart(window)));
  }

  public long end(long window) {
    long from = periodStart(window);
    long steps = Math.floorMod(window, stepsPerPeriod) + 1;
    if (unevenPeriods) {
      long length = Math.max(0, steps - unusedSteps(from)) * step;
      return toInstant(Math.min(timeAt(from + size), timeAt(from) + length));
    }
    return toInstant(timeAt(from + Math.min(size, steps * step)));
  }

  /** The first window that ends after the time. */
  public long firstEndingAfter(long time) {
    long local = toLocal(time);
    long sinceOffset = positionOf(local) - offset;
    long period = Math.floorDiv(sinceOffset - size, slide) + 1;
    long from = period * slide;
    long steps =
        unevenPeriods
            ? unusedSteps(from) + (local - timeAt(from)) / step
            : Math.max(0, sinceOffset - from) / step;
    return period * stepsPerPeriod + steps;
  }

  /** The last window that starts at or before the time. */
  public long lastStartingBy(long time) {
    return (Math.floorDiv(positionOf(toLocal(time)) - offset, slide) + 1) * stepsPerPeriod - 1;
  }

  /** The start of the stretch of time around this one whose events are all in the same windows. */
  long paneStart(long time) {
    return Math.max(end(firstEndingAfter(time) - 1), start(lastStartingBy(time)));
  }

  long paneEnd(long time) {
    return Math.min(end(firstEndingAfter(time)), start(lastStartingBy(time) + 1));
  }

  private long periodStart(long window) {
    return Math.floorDiv(window, stepsPerPeriod) * slide + offset;
  }

  /**
   * A short period leaves out its first numbers, so that the one after its end is the next
   * period's.
   */
  private long unusedSteps(long from) {
    return stepsPerPeriod - (timeAt(from + size) - timeAt(from) + step - 1) / step;
  }

  private long timeAt(long position) {
    return inMonths ? Months.plus(origin, position) : position;
  }

  private long positionOf(long local) {
    return inMonths ? Months.between(origin, local) : local;
  }

  /** The first instant at which the zone's clocks show the time, or a later one. */
  private long toInstant(long local) {
    if (zone == null) {
      return local;
    }
    LocalDateTime clock = LocalDateTime.ofInstant(Instant.ofEpochMilli(local), ZoneOffset.UTC);
    ZoneOffsetTransition change = zone.getTransition(clock);
    return change != null && change.isGap()
        ? change.getInstant().toEpochMilli()
        : local - zone.getOffset(clock).getTotalSeconds() * 1000L;
  }

  /** The latest time that the zone's clocks have shown, which stands still in a repeated hour. */
  private long toLocal(long time) {
    if (zone == null) {
      return time;
    }
    long local = time + zone.getOffset(Instant.ofEpochMilli(time)).getTotalSeconds() * 1000L;
    ZoneOffsetTransition change = zone.previousTransition(Instant.ofEpochMilli(time + 1));
    return change == null
        ? local
        : Math.max(local, change.getDateTimeBefore().toInstant(ZoneOffset.UTC).toEpochMilli() - 1);
  }
}
