package io.sluice.core.window;

import io.sluice.core.batch.Values;
import io.sluice.core.operator.Operator;
import java.io.Serializable;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAdjusters;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A DATETIME column that follows the time of its rows, such as a window's bound or that time
 * rounded down. So a CTI says which of its values are past.
 *
 * @param steps lead from the time of a row to the column's value, and never reverse two times
 */
public record ColumnTime(List<Step> steps) implements Serializable {
  /** The time of the row itself. */
  public static final ColumnTime START = new ColumnTime(List.of());

  private static final List<Long> WINTER_AND_SUMMER =
      Stream.of("2025-01-15T00:00:00Z", "2025-07-15T00:00:00Z")
          .map(text -> Instant.parse(text).toEpochMilli())
          .toList();

  /** One function of a time. */
  public sealed interface Step extends Serializable {
    /** No greater than its value for this time or any later one. */
    long earliest(long time);
  }

  /** A bound of the window whose results the rows are. */
  record WindowEdge(Window.Fixed window, boolean isEnd) implements Step {
    @Override
    public long earliest(long time) {
      Grid grid = new Grid(window);
      long open = grid.firstEndingAfter(time);
      return isEnd ? grid.end(open - 1) : grid.start(open);
    }
  }

  /** {@code FLOOR(time TO unit)}. */
  public enum Floor implements Step {
    SECOND,
    MINUTE,
    HOUR,
    DAY,
    WEEK,
    MONTH,
    QUARTER,
    YEAR;

    @Override
    public long earliest(long time) {
      LocalDateTime clock = LocalDateTime.ofInstant(Instant.ofEpochMilli(time), ZoneOffset.UTC);
      LocalDateTime day = clock.truncatedTo(ChronoUnit.DAYS);
      LocalDateTime floor =
          switch (this) {
            case SECOND -> clock.truncatedTo(ChronoUnit.SECONDS);
            case MINUTE -> clock.truncatedTo(ChronoUnit.MINUTES);
            case HOUR -> clock.truncatedTo(ChronoUnit.HOURS);
            case DAY -> day;
            case WEEK -> day.with(TemporalAdjusters.previousOrSame(DayOfWeek.SUNDAY));
            case MONTH -> day.withDayOfMonth(1);
            case QUARTER -> day.with(IsoFields.DAY_OF_QUARTER, 1);
            case YEAR -> day.withDayOfYear(1);
          };
      return floor.toInstant(ZoneOffset.UTC).toEpochMilli();
    }
  }

  /** A bound of a window's results. Nothing for a start that may be any time ago. */
  public static Optional<ColumnTime> ofBound(Window window, boolean isEnd) {
    return window instanceof Window.Fixed fixed
        ? Optional.of(START.then(new WindowEdge(fixed, isEnd)))
        : Optional.of(START).filter(start -> isEnd);
  }

  public ColumnTime then(Step next) {
    return new ColumnTime(Stream.concat(steps.stream(), Stream.of(next)).toList());
  }

  /** No row that enters or leaves on time after this CTI has a lower value. */
  public long earliest(long cti) {
    if (cti < Values.FIRST_INSTANT) {
      return Long.MIN_VALUE;
    }
    long value = Math.min(cti, Values.LAST_INSTANT);
    for (Step step : steps) {
      value = step.earliest(value);
    }
    return value;
  }

  /** Whether one value stands for times on both sides of a window's start, because of its zone. */
  public boolean straddlesMidnight(Window.Fixed window) {
    Grid local = new Grid(window);
    Grid utc =
        new Grid(
            new Window.Tumble(window.size(), window.offset(), ZoneOffset.UTC, window.inMonths()));
    return window.isLocal()
        && WINTER_AND_SUMMER.stream()
            .anyMatch(
                time ->
                    !isBound(local.start(local.lastStartingBy(time)))
                        && isBound(utc.start(utc.lastStartingBy(time))));
  }

  private boolean isBound(long time) {
    return earliest(time - 1) < earliest(time);
  }

  /**
   * The lowest CTI whose {@link #earliest} is at least the value, or {@link Operator#NO_DEADLINE}.
   */
  long ctiFor(long value) {
    long low = Values.FIRST_INSTANT;
    for (long high = Values.LAST_INSTANT + 1; low < high; ) {
      long middle = low + (high - low) / 2;
      if (earliest(middle) < value) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low > Values.LAST_INSTANT ? Operator.NO_DEADLINE : low;
  }
}
