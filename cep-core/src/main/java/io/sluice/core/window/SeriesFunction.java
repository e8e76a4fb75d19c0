package io.sluice.core.window;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.aggregate.WeightedSum;
import io.sluice.core.batch.Values;
import io.sluice.core.convert.Casts;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The aggregates that also need a key's last value before the window. */
public enum SeriesFunction {
  /** Each value holds until the next. With none before the window, the first begins the average. */
  TIME_WEIGHTED_AVG {
    @Override
    WeightedSum step(WeightedSum total, Number value, long millis, Number next) {
      return total.plus(value, millis);
    }

    @Override
    Object of(SeriesSummary values, long end, DataType type) {
      return values
          .total()
          .plus(values.last(), end - values.lastTime())
          .dividedBy(end - values.firstTime());
    }
  },

  /** The rise of a counter, which has restarted from 0 wherever it falls. */
  COUNTER_INCREASE {
    /** The rises between two restarts add up to the last value less the first. */
    @Override
    WeightedSum step(WeightedSum total, Number value, long millis, Number next) {
      return Values.compare(next, value) < 0 ? total.plus(value, 1) : total;
    }

    @Override
    @Nullable Object of(SeriesSummary values, long end, DataType type) {
      WeightedSum rise = values.total().plus(values.last(), 1).plus(values.first(), -1);
      if (type.kind() == TypeKind.FLOAT) {
        return rise.dividedBy(1);
      }
      int scale = type.kind() == TypeKind.DECIMAL ? type.scale() : 0;
      return Casts.cast(rise.toDecimal(scale), DataType.decimal(DECIMAL_PRECISION, scale), type);
    }
  };

  private static final int DECIMAL_PRECISION = 38;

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

  /** Adds what a value that is followed by another, so much later, counts for. */
  abstract WeightedSum step(WeightedSum total, Number value, long millis, Number next);

  /** The result of a window whose values begin with the one that holds at its start, if any. */
  abstract @Nullable Object of(SeriesSummary values, long end, DataType type);
}
