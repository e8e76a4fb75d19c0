package io.sluice.planner.finite;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Values;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.runtime.DynamicValues;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** PERCENTILE_CONT, which {@code interpolates}, and PERCENTILE_DISC: of a value and a fraction. */
public final class Percentile extends SortedAggregate implements OrderStatistic {
  private static final long serialVersionUID = 1;

  private final boolean interpolates;
  private final boolean descending;

  public Percentile(boolean interpolates, boolean descending) {
    this.interpolates = interpolates;
    this.descending = descending;
  }

  @Override
  public String name() {
    return (interpolates ? "PERCENTILE_CONT" : "PERCENTILE_DISC") + (descending ? "_DESC" : "");
  }

  @Override
  public DataType resultType(List<DataType> argumentTypes) {
    for (DataType type : argumentTypes.subList(interpolates ? 0 : 1, 2)) {
      if (!DynamicValues.mayBeNumber(type)) {
        throw new SluiceException(
            ErrorCode.INVALID_QUERY, "a percentile takes numbers, not " + type + "; add a CAST");
      }
    }
    return interpolates ? DataType.FLOAT : argumentTypes.get(0);
  }

  @Override
  public Kept add(Kept state, List<Object> arguments) {
    return super.add(state, checked(arguments));
  }

  List<Object> checked(List<Object> arguments) {
    if (!takes(arguments.get(0))) {
      throw new SluiceException(ErrorCode.INVALID_VALUE, arguments.get(0) + " is not a number");
    }
    return arguments;
  }

  @Override
  Comparator<List<?>> order() {
    Comparator<List<?>> ascending = (left, right) -> Values.compare(left.get(0), right.get(0));
    return descending ? ascending.reversed() : ascending;
  }

  @Override
  @Nullable Object ofSorted(List<List<?>> rows) {
    return rows.isEmpty()
        ? null
        : among(rows.size(), rows.get(0).get(1), place -> rows.get(place).get(0));
  }

  /**
   * The result for a fraction, of so many values, which are asked for by their places in its order.
   */
  Object among(int count, Object given, IntFunction<Object> values) {
    if (!isFraction(given)) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE, "the fraction must be from 0 to 1, not " + given);
    }
    // In decimals, since 0.07 * 100 is above 7 in floats.
    BigDecimal place =
        BigDecimal.valueOf(((Number) given).doubleValue())
            .multiply(BigDecimal.valueOf(count - (interpolates ? 1L : 0L)));
    int above = place.setScale(0, RoundingMode.CEILING).intValue();
    if (!interpolates) {
      return values.apply(Math.max(above - 1, 0));
    }
    double low = ((Number) values.apply(place.intValue())).doubleValue();
    double high = ((Number) values.apply(above)).doubleValue();
    return low == high ? low : low + (high - low) * place.remainder(BigDecimal.ONE).doubleValue();
  }

  @Override
  public boolean isDescending() {
    return descending;
  }

  @Override
  public boolean takes(Object value) {
    return !interpolates || value instanceof Number;
  }

  /** With a bad fraction the row fails as the group would, whatever its value. */
  @Override
  public List<?> summary(List<List<?>> sorted) {
    List<?> first = sorted.get(0);
    if (isFraction(first.get(1))) {
      return List.of(requireNonNull(ofSorted(sorted)), first.get(1));
    }
    return interpolates ? List.of(0.0, first.get(1)) : first;
  }

  private static boolean isFraction(Object value) {
    return value instanceof Number number && number.doubleValue() >= 0 && number.doubleValue() <= 1;
  }
}
