package io.sluice.core.aggregate;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.batch.Values;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import io.sluice.core.state.Keys;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.state.ValueKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The DISTINCT form of an aggregate. It counts how often each value is present, and tells the plain
 * form of a value when it first comes and when it last goes.
 */
final class DistinctValues extends Accumulators {
  private static final long BYTES_PER_ENTRY = 96;

  private final List<Integer> arguments;
  private final List<Field> argumentFields;
  private final Accumulators plain;
  private final Accumulators leaving;
  private final List<@Nullable Map<ValueKey, long[]>> occurrences = new ArrayList<>();
  private long entryBytes;

  DistinctValues(AggregateCall call, List<Field> input, OperatorContext context) {
    this(call, input, plainForm(call, input, context), plainForm(call, input, context));
  }

  private DistinctValues(
      AggregateCall call, List<Field> input, Accumulators plain, Accumulators leaving) {
    super(
        plain.bytesPerSlot + Long.BYTES, plain.subtracts() ? Removal.SUBTRACT : Removal.MERGE_ALL);
    this.plain = plain;
    this.leaving = leaving;
    arguments = call.arguments();
    argumentFields = Keys.fields(input, arguments);
    leaving.grow(1);
  }

  /** The call with no DISTINCT, on an input that has only its arguments. */
  private static Accumulators plainForm(
      AggregateCall call, List<Field> input, OperatorContext context) {
    List<Integer> all = IntStream.range(0, call.arguments().size()).boxed().toList();
    return Accumulators.of(
        new AggregateCall(call.kind(), all, false, call.user()),
        Keys.fields(input, call.arguments()),
        context);
  }

  @Override
  void grow(int capacity) {
    plain.grow(capacity);
    occurrences.addAll(Collections.nCopies(capacity - occurrences.size(), null));
  }

  @Override
  long heapBytes() {
    return entryBytes + plain.heapBytes();
  }

  @Override
  void add(int slot, Column[] input, int row) {
    Object[] values = new Object[arguments.size()];
    for (int i = 0; i < values.length; i++) {
      Object value = input[arguments.get(i)].box(row, argumentFields.get(i).type());
      if (value == null) {
        return;
      }
      values[i] =
          argumentFields.get(i).type().kind() == TypeKind.ANY ? Values.wholeAsLong(value) : value;
    }
    count(slot, new ValueKey(values.length == 1 ? values[0] : List.of(values)), 1);
  }

  private void count(int slot, ValueKey key, long change) {
    Map<ValueKey, long[]> counts = occurrences.get(slot);
    if (counts == null) {
      counts = new LinkedHashMap<>(2);
      occurrences.set(slot, counts);
    }
    long[] count = counts.get(key);
    if (count != null) {
      count[0] += change;
      if (count[0] <= 0) {
        counts.remove(key);
        leaving.add(0, columnsOf(key), 0);
        plain.subtract(slot, leaving, 0);
        leaving.clear(0);
        entryBytes -= bytesOf(key);
      }
    } else if (change > 0) {
      counts.put(key, new long[] {change});
      plain.add(slot, columnsOf(key), 0);
      entryBytes += bytesOf(key);
    }
  }

  private Column[] columnsOf(ValueKey key) {
    Column[] columns = new Column[arguments.size()];
    for (int i = 0; i < columns.length; i++) {
      ColumnBuilder column = new ColumnBuilder(argumentFields.get(i).type(), 1);
      column.set(
          0, columns.length == 1 ? key.value() : ((List<?>) requireNonNull(key.value())).get(i));
      columns[i] = column.build();
    }
    return columns;
  }

  private static long bytesOf(ValueKey key) {
    return BYTES_PER_ENTRY + ValueSizes.estimate(key.value());
  }

  private Map<ValueKey, long[]> countsOf(int slot) {
    Map<ValueKey, long[]> counts = occurrences.get(slot);
    return counts == null ? Map.of() : counts;
  }

  @Override
  void merge(int slot, Accumulators other, int otherSlot) {
    ((DistinctValues) other).countsOf(otherSlot).forEach((key, n) -> count(slot, key, n[0]));
  }

  @Override
  void subtract(int slot, Accumulators other, int otherSlot) {
    ((DistinctValues) other).countsOf(otherSlot).forEach((key, n) -> count(slot, key, -n[0]));
  }

  @Override
  void clear(int slot) {
    plain.clear(slot);
    countsOf(slot).keySet().forEach(key -> entryBytes -= bytesOf(key));
    occurrences.set(slot, null);
  }

  @Override
  void result(int slot, ColumnBuilder target, int row) {
    plain.result(slot, target, row);
  }

  @Override
  void write(int slot, StateWriter state) {
    state.writeInt(countsOf(slot).size());
    countsOf(slot)
        .forEach(
            (key, count) -> {
              state.writeValue(key.value());
              state.writeLong(count[0]);
            });
  }

  @Override
  void read(int slot, StateReader state) {
    for (int left = state.readInt(); left > 0; left--) {
      count(slot, new ValueKey(state.readValue()), state.readLong());
    }
  }
}
