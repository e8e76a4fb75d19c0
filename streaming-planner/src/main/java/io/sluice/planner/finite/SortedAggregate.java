package io.sluice.planner.finite;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.ValueSizes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.UserAggregate;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An aggregate that keeps its rows and sorts them for its result: those of WITHIN GROUP. */
public abstract class SortedAggregate implements UserAggregate<SortedAggregate.Kept> {
  private static final long serialVersionUID = 1;

  /** The arguments of each row. */
  public static final class Kept {
    private final List<List<?>> rows = new ArrayList<>();
    private long bytes;

    private Kept add(List<?> row) {
      rows.add(row);
      bytes += ValueSizes.estimate(row);
      return this;
    }
  }

  abstract Comparator<List<?>> order();

  abstract @Nullable Object ofSorted(List<List<?>> rows);

  @Override
  public final Kept start(List<DataType> argumentTypes) {
    return new Kept();
  }

  @Override
  public Kept add(Kept state, List<Object> arguments) {
    return state.add(arguments);
  }

  @Override
  public final Kept merge(Kept state, Kept later) {
    later.rows.forEach(state::add);
    return state;
  }

  @Override
  public final @Nullable Object result(Kept state) {
    return ofSorted(state.rows.stream().sorted(order()).toList());
  }

  @Override
  public final byte[] toBytes(Kept state) {
    StateWriter writer = new StateWriter();
    writer.writeValue(state.rows);
    return writer.toBytes();
  }

  @Override
  public final Kept fromBytes(byte[] bytes) {
    Kept state = new Kept();
    for (Object row : (List<?>) requireNonNull(new StateReader(bytes).readValue())) {
      state.add((List<?>) row);
    }
    return state;
  }

  @Override
  public final long estimateBytes(Kept state) {
    return state.bytes;
  }
}
