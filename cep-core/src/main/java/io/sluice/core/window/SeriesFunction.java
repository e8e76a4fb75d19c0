package io.sluice.core.window;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.batch.Values;
import io.sluice.core.convert.Casts;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** The aggregates that also need a key's last value before the window. */
public enum SeriesFunction {
  /** Each value holds until the next. With none before the window, the first begins the average. */
  TIME_WEIGHTED_AVG {
    @Override
    @Nullable Object of(Samples samples, DataType type) {
      List<?> values = samples.values();
      if (values.isEmpty()) {
        return samples.before();
      }
      long from = samples.before() == null ? samples.time(0) : samples.start();
      double length = (double) (samples.end() - from);
      // Summed as differences from one value, so that a steady one comes out exactly.
      double last = (Double) values.get(values.size() - 1);
      double base = Double.isFinite(last) ? last : 0;
      double sum = 0;
      Object held = samples.before();
      for (int next = 0; next <= values.size(); next++) {
        long until = next < values.size() ? samples.time(next) : samples.end();
        if (held != null && until > from) {
          sum += ((Double) held - base) * ((until - from) / length);
        }
        from = until;
        held = next < values.size() ? values.get(next) : null;
      }
      return base + sum;
    }
  },

  /** The rise of a counter, which has restarted from 0 wherever it falls. */
  COUNTER_INCREASE {
    @Override
    @Nullable Object of(Samples samples, DataType type) {
      Object first =
          samples.before() != null || samples.values().isEmpty()
              ? samples.before()
              : samples.values().get(0);
      if (first == null) {
        return null;
      }
      // The rises between two restarts add up to the last value less the first.
      Object last = first;
      List<Object> peaks = new ArrayList<>();
      for (Object value : samples.values()) {
        if (Values.compare(value, last) < 0) {
          peaks.add(last);
        }
        last = value;
      }
      peaks.add(last);
      if (first instanceof Double base) {
        return DoubleStream.concat(
                DoubleStream.of(-base), peaks.stream().mapToDouble(Double.class::cast))
            .sum();
      }
      BigDecimal rise =
          peaks.stream().map(SeriesFunction::exact).reduce(exact(first).negate(), BigDecimal::add);
      return Casts.cast(rise, DataType.decimal(DECIMAL_PRECISION, rise.scale()), type);
    }
  };

  private static final int DECIMAL_PRECISION = 38;

  /**
   * A key's values in a window, in order of time and none NULL.
   *
   * @param before its last value before the window
   */
  record Samples(@Nullable Object before, List<?> values, List<?> times, long start, long end) {
    long time(int index) {
      return (Long) times.get(index);
    }

    /** The last value before a time. */
    @Nullable Object lastBefore(long time) {
      for (int index = values.size() - 1; index >= 0; index--) {
        if (time(index) < time) {
          return values.get(index);
        }
      }
      return before;
    }
  }

  /** The type of its result, to which its values are cast. */
  public DataType resultType(DataType argument) {
    DataType sum;
    try {
      sum = AggregateCall.of(AggregateKind.SUM, 0).resultType(List.of(new Field("", argument)));
    } catch (SluiceException e) {
      throw new SluiceException(
          ErrorCode.INVALID_QUERY, this + " takes numbers, not " + argument + "; add a CAST", e);
    }
    return this == COUNTER_INCREASE && sum.kind() != TypeKind.ANY ? sum : DataType.FLOAT;
  }

  abstract @Nullable Object of(Samples samples, DataType type);

  private static BigDecimal exact(Object number) {
    return number instanceof BigDecimal decimal ? decimal : BigDecimal.valueOf((Long) number);
  }
}
