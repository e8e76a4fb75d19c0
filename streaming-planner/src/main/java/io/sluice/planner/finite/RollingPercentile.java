package io.sluice.planner.finite;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.batch.Values;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.RemovableAggregate;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Percentile} for a stream, whose rows enter and leave between results. They are kept in
 * two sorted halves that meet at the last result, so the next costs as much as it has moved.
 */
public record RollingPercentile(Percentile function)
    implements RemovableAggregate<RollingPercentile.Halves> {
  private static final long BYTES_PER_STATE = 300;
  private static final long BYTES_PER_NODE = 56;

  /** The arguments of the rows. None of the lower half comes after one of the upper. */
  public static final class Halves {
    private final TreeMultiset<List<?>> lower;
    private final TreeMultiset<List<?>> upper;
    private long bytes = BYTES_PER_STATE;

    private Halves(Comparator<List<?>> order) {
      lower = TreeMultiset.create(order);
      upper = TreeMultiset.create(order);
    }

    private void add(List<?> row, int count) {
      Multiset.Entry<List<?>> split = lower.lastEntry();
      boolean isLower = split != null && lower.comparator().compare(row, split.getElement()) <= 0;
      put(isLower ? lower : upper, row, count);
    }

    private void put(Multiset<List<?>> half, List<?> row, int count) {
      if (half.add(row, count) == 0) {
        bytes += BYTES_PER_NODE + ValueSizes.estimate(row);
      }
    }

    /** Returns how many it had to take. */
    private int take(Multiset<List<?>> half, List<?> row, int count) {
      int before = half.remove(row, count);
      if (before > 0 && before <= count) {
        bytes -= BYTES_PER_NODE + ValueSizes.estimate(row);
      }
      return Math.min(before, count);
    }

    private Object valueAt(int place) {
      while (lower.size() < place) {
        List<?> row = rowOf(upper.firstEntry());
        put(lower, row, take(upper, row, place - lower.size()));
      }
      while (lower.size() > place) {
        List<?> row = rowOf(lower.lastEntry());
        put(upper, row, take(lower, row, lower.size() - place));
      }
      return rowOf(upper.firstEntry()).get(0);
    }

    private Iterable<Multiset.Entry<List<?>>> entries() {
      return Iterables.concat(lower.entrySet(), upper.entrySet());
    }
  }

  @Override
  public String name() {
    return function.name();
  }

  @Override
  public DataType resultType(List<DataType> argumentTypes) {
    return function.resultType(argumentTypes);
  }

  @Override
  public Halves start(List<DataType> argumentTypes) {
    return new Halves(function.order().thenComparing(row -> row.get(1), Values.ORDER));
  }

  @Override
  public Halves add(Halves state, List<Object> arguments) {
    state.add(List.copyOf(function.checked(arguments)), 1);
    return state;
  }

  @Override
  public Halves merge(Halves state, Halves later) {
    later.entries().forEach(entry -> state.add(rowOf(entry), entry.getCount()));
    return state;
  }

  @Override
  public Halves remove(Halves state, Halves part) {
    for (Multiset.Entry<List<?>> entry : part.entries()) {
      int taken = state.take(state.lower, rowOf(entry), entry.getCount());
      state.take(state.upper, rowOf(entry), entry.getCount() - taken);
    }
    return state;
  }

  @Override
  public @Nullable Object result(Halves state) {
    Multiset.Entry<List<?>> first =
        (state.lower.isEmpty() ? state.upper : state.lower).firstEntry();
    return first == null
        ? null
        : function.among(
            state.lower.size() + state.upper.size(), rowOf(first).get(1), state::valueAt);
  }

  @Override
  public byte[] toBytes(Halves state) {
    StateWriter writer = new StateWriter();
    for (Multiset.Entry<List<?>> entry : state.entries()) {
      writer.writeValue(rowOf(entry));
      writer.writeInt(entry.getCount());
    }
    return writer.toBytes();
  }

  @Override
  public Halves fromBytes(byte[] bytes) {
    Halves state = start(List.of());
    StateReader reader = new StateReader(bytes);
    while (!reader.isAtEnd()) {
      state.add(reader.readList(), reader.readInt());
    }
    return state;
  }

  @Override
  public long estimateBytes(Halves state) {
    return state.bytes;
  }

  private static List<?> rowOf(Multiset.@Nullable Entry<List<?>> entry) {
    return requireNonNull(requireNonNull(entry).getElement());
  }
}
