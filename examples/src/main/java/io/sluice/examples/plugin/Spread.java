package io.sluice.examples.plugin;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.UserAggregate;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The aggregate {@code SPREAD(x)} is the distance from the lowest value to the highest. */
public final class Spread implements UserAggregate<Spread.Range> {
  private static final long serialVersionUID = 1;

  /** With no values yet, the lowest is above the highest. */
  public record Range(double lowest, double highest) {}

  @Override
  public String name() {
    return "spread";
  }

  @Override
  public DataType resultType(List<DataType> argumentTypes) {
    if (!argumentTypes.equals(List.of(DataType.FLOAT))
        && !argumentTypes.equals(List.of(DataType.BIGINT))) {
      throw new SluiceException(ErrorCode.INVALID_QUERY, "SPREAD takes one FLOAT or BIGINT");
    }
    return DataType.FLOAT;
  }

  @Override
  public Range start(List<DataType> argumentTypes) {
    return new Range(Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY);
  }

  @Override
  public Range add(Range state, List<Object> arguments) {
    double value = ((Number) arguments.get(0)).doubleValue();
    return merge(state, new Range(value, value));
  }

  @Override
  public Range merge(Range state, Range later) {
    return new Range(Math.min(state.lowest, later.lowest), Math.max(state.highest, later.highest));
  }

  @Override
  public @Nullable Object result(Range state) {
    return state.lowest > state.highest ? null : state.highest - state.lowest;
  }

  @Override
  public byte[] toBytes(Range state) {
    return ByteBuffer.allocate(2 * Double.BYTES)
        .putDouble(state.lowest)
        .putDouble(state.highest)
        .array();
  }

  @Override
  public Range fromBytes(byte[] bytes) {
    ByteBuffer buffer = ByteBuffer.wrap(bytes);
    return new Range(buffer.getDouble(), buffer.getDouble());
  }
}
