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
import io.sluice.core.work.YieldPoint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The DISTINCT form of an aggregate. It counts how often each value is present, and tells the plain
 * form of a value when it first comes and when it last goes. COLLECT is told only when its result
 * is wanted, as a late event can move a value forward.
 */
final class DistinctValues extends Accumulators {
  private static final long BYTES_PER_ENTRY = 96;

  private static final class Presence {
    long count;

    /** That of the value's first event, where order matters. */
    long time;

    Presence(long count, long time) {
      this.count = count;
      this.time = time;
    }
  }

  private final List<Integer> arguments;
  private final List<Field> argumentFields;
  private final Accumulators plain;
  private final Accumulators leaving;
  private final boolean collects;
  private final List<@Nullable Map<ValueKey, Presence>> occurrences = new ArrayList<>();
  private long @Nullable [] rowTimes;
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
    collects = call.kind() == AggregateKind.COLLECT;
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
  void useTimes(long @Nullable [] times) {
    rowTimes = collects ? times : null;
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
    count(
        slot,
        new ValueKey(values.length == 1 ? values[0] : List.of(values)),
        1,
        rowTimes == null ? NO_TIME : rowTimes[row]);
  }

  private void count(int slot, ValueKey key, long change, long time) {
    Map<ValueKey, Presence> counts = occurrences.get(slot);
    if (counts == null) {
      counts = new LinkedHashMap<>(2);
      occurrences.set(slot, counts);
    }
    Presence known = counts.get(key);
    if (known != null) {
      known.count += change;
      if (time < known.time) {
        // Values of one time stay in the order in which those events came.
        known.time = time;
        counts.remove(key);
        counts.put(key, known);
      } else if (known.count <= 0) {
        counts.remove(key);
        leaving.add(0, columnsOf(key), 0);
        plain.subtract(slot, leaving, 0);
        leaving.clear(0);
        entryBytes -= bytesOf(key);
      }
    } else if (change > 0) {
      counts.put(key, new Presence(change, time));
      if (!collects) {
        plain.add(slot, columnsOf(key), 0);
      }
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

  private Map<ValueKey, Presence> countsOf(int slot) {
    Map<ValueKey, Presence> counts = occurrences.get(slot);
    return counts == null ? Map.of() : counts;
  }

  @Override
  void merge(int slot, Accumulators other, int otherSlot) {
    YieldPoint.current().pass();
    ((DistinctValues) other)
        .countsOf(otherSlot)
        .forEach((key, n) -> count(slot, key, n.count, n.time));
  }

  @Override
  void subtract(int slot, Accumulators other, int otherSlot) {
    ((DistinctValues) other)
        .countsOf(otherSlot)
        .forEach((key, n) -> count(slot, key, -n.count, NO_TIME));
  }

  @Override
  void clear(int slot) {
    plain.clear(slot);
    countsOf(slot).keySet().forEach(key -> entryBytes -= bytesOf(key));
    occurrences.set(slot, null);
  }

  @Override
  void result(int slot, ColumnBuilder target, int row) {
    if (collects) {
      countsOf(slot).entrySet().stream()
          .sorted(Comparator.comparingLong(entry -> entry.getValue().time))
          .forEach(entry -> plain.add(slot, columnsOf(entry.getKey()), 0));
    }
    plain.result(slot, target, row);
    if (collects) {
      plain.clear(slot);
    }
  }

  /** A negative count says that a time follows. */
  @Override
  void write(int slot, StateWriter state) {
    state.writeInt(countsOf(slot).size());
    countsOf(slot)
        .forEach(
            (key, presence) -> {
              state.writeValue(key.value());
              state.writeLong(presence.time == NO_TIME ? presence.count : -presence.count);
              if (presence.time != NO_TIME) {
                state.writeLong(presence.time);
              }
            });
  }

  @Override
  void read(int slot, StateReader state) {
    for (int left = state.readInt(); left > 0; left--) {
      ValueKey key = new ValueKey(state.readValue());
      long count = state.readLong();
      count(slot, key, Math.abs(count), count < 0 ? state.readLong() : NO_TIME);
    }
  }
}
