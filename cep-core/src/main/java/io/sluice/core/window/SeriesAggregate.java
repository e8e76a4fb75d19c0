package io.sluice.core.window;

import io.sluice.core.aggregate.GrowingAggregate;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link SeriesFunction} that one window can compute, from a value and its time. Its
 * result is a {@link SeriesSummary} as bytes, which a {@link WindowSeriesSpec} completes. That is
 * the same however the values have been merged.
 *
 * @param keepsValues whether an event may be late, and so go between any two values
 */
public record SeriesAggregate(SeriesFunction function, Window.Fixed window, boolean keepsValues)
    implements GrowingAggregate<SeriesValues> {
  @Override
  public String name() {
    return function.name();
  }

  @Override
  public DataType resultType(List<DataType> argumentTypes) {
    return DataType.BYTEA;
  }

  @Override
  public SeriesValues start(List<DataType> argumentTypes) {
    return new SeriesValues(this);
  }

  @Override
  public SeriesValues add(SeriesValues state, List<Object> arguments) {
    state.add(new Sample((Long) arguments.get(1), (Number) arguments.get(0)));
    return state;
  }

  @Override
  public SeriesValues merge(SeriesValues state, SeriesValues later) {
    state.addAll(later);
    return state;
  }

  @Override
  public @Nullable Object result(SeriesValues state) {
    return state.summary().map(summary -> Bytes.wrap(bytesOf(summary::write))).orElse(null);
  }

  @Override
  public byte[] toBytes(SeriesValues state) {
    return bytesOf(state::write);
  }

  @Override
  public SeriesValues fromBytes(byte[] bytes) {
    SeriesValues state = new SeriesValues(this);
    state.read(new StateReader(bytes));
    return state;
  }

  @Override
  public boolean dependsOnOrder() {
    return true;
  }

  @Override
  public long estimateBytes(SeriesValues state) {
    return state.bytes();
  }

  private static byte[] bytesOf(Consumer<StateWriter> content) {
    StateWriter state = new StateWriter();
    content.accept(state);
    return state.toBytes();
  }
}
