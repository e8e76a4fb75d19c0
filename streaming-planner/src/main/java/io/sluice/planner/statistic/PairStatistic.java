package io.sluice.planner.statistic;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.UserAggregate;
import io.sluice.planner.runtime.DynamicValues;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** SQL's statistics of pairs {@code (y, x)}. */
public enum PairStatistic implements UserAggregate<Moments> {
  COVAR_POP,
  COVAR_SAMP,
  CORR,
  REGR_COUNT,
  REGR_SXX,
  REGR_SYY,
  REGR_SLOPE,
  REGR_INTERCEPT;

  @Override
  public DataType resultType(List<DataType> argumentTypes) {
    if (argumentTypes.size() != 2 || !argumentTypes.stream().allMatch(DynamicValues::mayBeNumber)) {
      throw new SluiceException(
          ErrorCode.INVALID_QUERY, name() + " takes two numbers, not " + argumentTypes);
    }
    return this == REGR_COUNT ? DataType.BIGINT : DataType.FLOAT;
  }

  @Override
  public Moments start(List<DataType> argumentTypes) {
    return new Moments();
  }

  @Override
  public Moments add(Moments state, List<Object> arguments) {
    if (arguments.get(0) instanceof Number y && arguments.get(1) instanceof Number x) {
      return state.merge(Moments.of(y.doubleValue(), x.doubleValue()));
    }
    throw new SluiceException(ErrorCode.INVALID_VALUE, arguments + " are not two numbers");
  }

  @Override
  public Moments merge(Moments state, Moments later) {
    return state.merge(later);
  }

  @Override
  public @Nullable Object result(Moments state) {
    if (state.count == 0 && this != REGR_COUNT) {
      return null;
    }
    return switch (this) {
      case REGR_COUNT -> (Object) state.count;
      case REGR_SXX -> state.sumXx;
      case REGR_SYY -> state.sumYy;
      case COVAR_POP -> state.sumXy / state.count;
      case COVAR_SAMP -> quotient(state.sumXy, state.count - 1.0);
      case CORR -> quotient(state.sumXy, Math.sqrt(state.sumXx) * Math.sqrt(state.sumYy));
      case REGR_SLOPE -> quotient(state.sumXy, state.sumXx);
      case REGR_INTERCEPT ->
          quotient(state.meanY * state.sumXx - state.meanX * state.sumXy, state.sumXx);
    };
  }

  @Override
  public byte[] toBytes(Moments state) {
    return state.toBytes();
  }

  @Override
  public Moments fromBytes(byte[] bytes) {
    return Moments.fromBytes(bytes);
  }

  private static @Nullable Double quotient(double dividend, double divisor) {
    return divisor == 0 ? null : dividend / divisor;
  }
}
