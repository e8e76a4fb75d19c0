package io.sluice.core.window;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Values;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import io.sluice.core.state.StateReader;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes the rows of a {@link WindowSeriesSpec} from a key's last input row. Windows have their
 * numbers in the {@link Grid}. A result that does not fit its type throws.
 */
record SeriesRows(WindowSeriesSpec spec, Grid grid, OperatorContext context) {
  /** An input row. */
  record Input(long window, List<?> values) {}

  /**
   * What later windows need of a key's last input row.
   *
   * @param kept for a function, the last value before the next window
   */
  record Last(List<?> key, long window, List<?> kept) {}

  List<?> keyOf(Input row) {
    return new ArrayList<>(row.values.subList(0, spec.keyCount()));
  }

  /** The time from which windows that start know nothing of the key. */
  long expiry(Last last) {
    return spec.ttl() == StateTtl.FOREVER
        ? Long.MAX_VALUE
        : grid.end(last.window) + Math.min(spec.ttl(), Values.LAST_INSTANT);
  }

  boolean isRemembered(Last last, long window) {
    return spec.ttl() == StateTtl.FOREVER || grid.start(window) < expiry(last);
  }

  boolean isPastLimit(Last last, long window) {
    return window - last.window > context.maxWindowsPerEvent();
  }

  void reportLimit(Last last) {
    context.rowError(
        "FILL gives a key no more rows until its next event, as %d windows in a row were empty (--max-windows-per-event)"
            .formatted(context.maxWindowsPerEvent()),
        last.key::toString);
  }

  /** Whether a later window is filled, but for the limit. */
  boolean fills(Last last, long window) {
    return spec.fill() != Fill.NONE && isRemembered(last, window);
  }

  /** Visits those of a range of empty windows that get a row. False if the limit begins in it. */
  boolean forEachFilled(Last last, long from, long to, LongConsumer action) {
    for (long window = from; window < to && fills(last, window); window++) {
      if (isPastLimit(last, window)) {
        return isPastLimit(last, window - 1);
      }
      if (grid.exists(window)) {
        action.accept(window);
      }
    }
    return true;
  }

  Last after(@Nullable Last last, Input row) {
    List<@Nullable Object> kept = new ArrayList<>();
    for (WindowSeriesSpec.Value value : spec.values()) {
      Object own = row.values.get(value.column());
      if (value.function() == null) {
        kept.add(spec.fill() == Fill.PREVIOUS || spec.fill() == Fill.LINEAR ? own : null);
      } else {
        SeriesSummary summary = summaryOf(own);
        kept.add(
            summary != null && summary.firstTime() < nextStart(row.window)
                ? summary.carried()
                : before(last, row.window, kept.size()));
      }
    }
    return new Last(keyOf(row), row.window, kept);
  }

  List<?> ofInput(@Nullable Last last, Input row) {
    return row(
        keyOf(row),
        row.window,
        column -> {
          WindowSeriesSpec.Value value = spec.values().get(column);
          Object own = row.values.get(value.column());
          return value.function() == null ? own : compute(last, row.window, column, summaryOf(own));
        });
  }

  /** Only {@link Fill#LINEAR} needs the key's next row. */
  List<?> ofEmpty(Last last, long window, @Nullable Input next) {
    return row(last.key, window, column -> filled(last, window, column, next));
  }

  private @Nullable Object filled(Last last, long window, int column, @Nullable Input next) {
    WindowSeriesSpec.Value value = spec.values().get(column);
    if (spec.fill() == Fill.CONSTANT) {
      return value.constant();
    }
    if (value.function() != null) {
      return compute(last, window, column, null);
    }
    if (spec.fill() == Fill.PREVIOUS) {
      return last.kept.get(column);
    }
    long from = grid.end(last.window);
    return next == null
        ? null
        : between(
            last.kept.get(column),
            next.values.get(value.column()),
            grid.end(window) - from,
            grid.end(next.window) - from,
            value.field().type());
  }

  private @Nullable Object compute(
      @Nullable Last last, long window, int column, @Nullable SeriesSummary own) {
    WindowSeriesSpec.Value value = spec.values().get(column);
    SeriesFunction function = requireNonNull(value.function());
    SeriesSummary all = own;
    if (before(last, window, column) instanceof Number before) {
      SeriesSummary held = SeriesSummary.of(grid.start(window), before, grid.end(window));
      all = own == null ? held : held.followedBy(own, function);
    }
    return all == null ? null : function.of(all, grid.end(window), value.field().type());
  }

  private long nextStart(long window) {
    long next = window + 1;
    while (!grid.exists(next)) {
      next++;
    }
    return grid.start(next);
  }

  private @Nullable Object before(@Nullable Last last, long window, int column) {
    return last != null && isRemembered(last, window) ? last.kept.get(column) : null;
  }

  private static @Nullable SeriesSummary summaryOf(@Nullable Object result) {
    return result instanceof Bytes bytes
        ? SeriesSummary.read(new StateReader(bytes.toArray()))
        : null;
  }

  /** The number that is {@code part / whole} of the way from one to the other. */
  private static @Nullable Object between(
      @Nullable Object from, @Nullable Object to, long part, long whole, DataType type) {
    if (!(from instanceof Number left && to instanceof Number right)) {
      return null;
    }
    if (type.kind() == TypeKind.FLOAT || type.kind() == TypeKind.ANY) {
      double low = left.doubleValue();
      return left.equals(right)
          ? left
          : (Object) (low + (right.doubleValue() - low) * part / whole);
    }
    BigDecimal exact =
        new BigDecimal(left.toString())
            .multiply(BigDecimal.valueOf(whole - part))
            .add(new BigDecimal(right.toString()).multiply(BigDecimal.valueOf(part)))
            .divide(
                BigDecimal.valueOf(whole),
                left instanceof BigDecimal ? type.scale() : 0,
                RoundingMode.HALF_UP);
    return left instanceof BigDecimal ? exact : (Object) exact.longValue();
  }

  private List<?> row(List<?> key, long window, IntFunction<@Nullable Object> values) {
    List<@Nullable Object> all = new ArrayList<>(key);
    for (int column = 0; column < spec.values().size(); column++) {
      all.add(values.apply(column));
    }
    all.add(grid.start(window));
    all.add(grid.end(window));
    return all;
  }
}
