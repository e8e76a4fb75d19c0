package io.sluice.planner.statistic;

import io.sluice.core.batch.ValueSizes;
import io.sluice.core.batch.Values;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.UserAggregate;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code ARG_MAX(value, key)}: the value of the row with the highest key. Of rows with equal keys
 * it takes the highest value, so that the order of the rows does not matter. The state is that
 * row's arguments, or empty.
 */
public enum ArgExtreme implements UserAggregate<List<?>> {
  ARG_MAX(1),
  MAX_BY(1),
  ARG_MIN(-1),
  MIN_BY(-1);

  private final int direction;

  ArgExtreme(int direction) {
    this.direction = direction;
  }

  @Override
  public DataType resultType(List<DataType> argumentTypes) {
    if (argumentTypes.size() != 2) {
      throw new SluiceException(
          ErrorCode.INVALID_QUERY, name() + " takes a value, and a key to choose it by");
    }
    return argumentTypes.get(0);
  }

  @Override
  public List<?> start(List<DataType> argumentTypes) {
    return List.of();
  }

  @Override
  public List<?> add(List<?> state, List<Object> arguments) {
    return merge(state, List.copyOf(arguments));
  }

  @Override
  public List<?> merge(List<?> state, List<?> later) {
    if (state.isEmpty() || later.isEmpty()) {
      return state.isEmpty() ? later : state;
    }
    int order = Values.compare(later.get(1), state.get(1));
    return direction * (order == 0 ? Values.compare(later.get(0), state.get(0)) : order) > 0
        ? later
        : state;
  }

  @Override
  public @Nullable Object result(List<?> state) {
    return state.isEmpty() ? null : state.get(0);
  }

  @Override
  public byte[] toBytes(List<?> state) {
    StateWriter writer = new StateWriter();
    writer.writeValue(state);
    return writer.toBytes();
  }

  @Override
  public List<?> fromBytes(byte[] bytes) {
    return new StateReader(bytes).readList();
  }

  @Override
  public long estimateBytes(List<?> state) {
    return ValueSizes.estimate(state);
  }

  public boolean takesGreatest() {
    return direction > 0;
  }
}
