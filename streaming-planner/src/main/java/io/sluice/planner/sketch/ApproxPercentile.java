package io.sluice.planner.sketch;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.UserAggregate;
import io.sluice.planner.runtime.DynamicValues;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code APPROX_PERCENTILE(x, fraction)}, a FLOAT: the value below which that fraction of the
 * values lies. The fraction is a constant from 0 to 1. A value that is not finite is a row error.
 * Exact for up to 512 values; for more, within about 1% of the rank at the median, and closer
 * toward the ends.
 */
public record ApproxPercentile() implements UserAggregate<Distribution> {
  @Override
  public String name() {
    return "APPROX_PERCENTILE";
  }

  @Override
  public DataType resultType(List<DataType> argumentTypes) {
    if (argumentTypes.size() != 2 || !argumentTypes.stream().allMatch(DynamicValues::mayBeNumber)) {
      throw new SluiceException(
          ErrorCode.INVALID_QUERY, name() + " takes a number and a fraction, not " + argumentTypes);
    }
    return DataType.FLOAT;
  }

  @Override
  public Distribution start(List<DataType> argumentTypes) {
    return new Distribution();
  }

  @Override
  public Distribution add(Distribution state, List<Object> arguments) {
    double value = finite(arguments.get(0));
    double fraction = finite(arguments.get(1));
    if (fraction < 0 || fraction > 1) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE, "the fraction must be from 0 to 1, not " + fraction);
    }
    state.add(value, fraction);
    return state;
  }

  private static double finite(Object value) {
    if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
      return number.doubleValue();
    }
    throw new SluiceException(ErrorCode.INVALID_VALUE, value + " is not a finite number");
  }

  @Override
  public Distribution merge(Distribution state, Distribution later) {
    state.merge(later);
    return state;
  }

  @Override
  public @Nullable Object result(Distribution state) {
    return state.percentile();
  }

  @Override
  public byte[] toBytes(Distribution state) {
    return state.toBytes();
  }

  @Override
  public Distribution fromBytes(byte[] bytes) {
    return Distribution.fromBytes(bytes);
  }

  @Override
  public long estimateBytes(Distribution state) {
    return state.estimateBytes();
  }
}
