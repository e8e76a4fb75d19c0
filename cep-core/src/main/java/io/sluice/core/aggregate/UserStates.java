package io.sluice.core.aggregate;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.RemovableAggregate;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.UserAggregate;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.work.YieldPoint;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The states of a {@link UserAggregate}. A slot gets one with its first row. */
final class UserStates<S> extends Accumulators {
  private final UserAggregate<S> function;
  private final List<Integer> arguments;
  private final List<DataType> types;
  private final DataType resultType;
  private final OperatorContext context;
  private final List<@Nullable S> states = new ArrayList<>();
  private long[] sizes = new long[0];
  private long bytes;

  UserStates(
      UserAggregate<S> function, AggregateCall call, List<Field> input, OperatorContext context) {
    super(2 * Long.BYTES, removalOf(function));
    this.function = function;
    this.context = context;
    arguments = call.arguments();
    types = call.argumentTypes(input);
    resultType = call.resultType(input);
  }

  private static Removal removalOf(UserAggregate<?> function) {
    if (function instanceof RemovableAggregate) {
      return Removal.SUBTRACT;
    }
    return function instanceof GrowingAggregate<?> growing && growing.keepsValues()
        ? Removal.MERGE_ALL
        : Removal.MERGE_TOTALS;
  }

  @Override
  void grow(int capacity) {
    states.addAll(Collections.nCopies(capacity - states.size(), null));
    sizes = Arrays.copyOf(sizes, capacity);
  }

  @Override
  long heapBytes() {
    return bytes;
  }

  @Override
  void add(int slot, Column[] input, int row) {
    List<Object> values = new ArrayList<>(arguments.size());
    for (int i = 0; i < arguments.size(); i++) {
      Object value = input[arguments.get(i)].box(row, types.get(i));
      if (value == null) {
        return;
      }
      values.add(value);
    }
    try {
      set(slot, function.add(stateOf(slot), values));
    } catch (RuntimeException e) {
      context.rowError(failure(e).getMessage(), values::toString);
    }
  }

  @Override
  void merge(int slot, Accumulators other, int otherSlot) {
    YieldPoint.current().pass();
    S later = stateIn(other, otherSlot);
    if (later != null) {
      set(slot, guarded(() -> function.merge(stateOf(slot), later)));
    }
  }

  @Override
  void subtract(int slot, Accumulators other, int otherSlot) {
    S part = stateIn(other, otherSlot);
    if (part != null) {
      set(slot, guarded(() -> ((RemovableAggregate<S>) function).remove(stateOf(slot), part)));
    }
  }

  @Override
  void clear(int slot) {
    set(slot, null);
  }

  @Override
  void result(int slot, ColumnBuilder target, int row) {
    YieldPoint.current().pass();
    try {
      Object result = function.result(stateOf(slot));
      if (result != null && !boxedClass().isInstance(result)) {
        throw new SluiceException(
            ErrorCode.INVALID_VALUE,
            "a result of type %s must be a %s, not a %s"
                .formatted(resultType, boxedClass().getName(), result.getClass().getName()));
      }
      target.set(row, result);
    } catch (RuntimeException e) {
      throw failure(e);
    }
  }

  @Override
  void write(int slot, StateWriter state) {
    S held = states.get(slot);
    state.writeBoolean(held != null);
    if (held != null) {
      state.writeBytes(guarded(() -> function.toBytes(held)));
    }
  }

  @Override
  void read(int slot, StateReader state) {
    if (state.readBoolean()) {
      set(slot, guarded(() -> function.fromBytes(state.readBytes())));
    }
  }

  private Class<?> boxedClass() {
    return switch (resultType.kind()) {
      case BOOLEAN -> Boolean.class;
      case TINYINT, SMALLINT, INTEGER, BIGINT, DATETIME, DATE, TIME -> Long.class;
      case FLOAT -> Double.class;
      case DECIMAL -> BigDecimal.class;
      case STRING -> String.class;
      case BYTEA -> Bytes.class;
      case ARRAY, STRUCT -> List.class;
      case ANY -> Object.class;
    };
  }

  @SuppressWarnings("unchecked") // Only accumulators of the same call meet.
  private @Nullable S stateIn(Accumulators other, int otherSlot) {
    return ((UserStates<S>) other).states.get(otherSlot);
  }

  private S stateOf(int slot) {
    S state = states.get(slot);
    return state != null ? state : function.start(types);
  }

  private void set(int slot, @Nullable S state) {
    states.set(slot, state);
    bytes -= sizes[slot];
    sizes[slot] = state == null ? 0 : function.estimateBytes(state);
    bytes += sizes[slot];
  }

  private <T> T guarded(Supplier<T> call) {
    try {
      return call.get();
    } catch (RuntimeException e) {
      throw failure(e);
    }
  }

  private SluiceException failure(RuntimeException e) {
    String cause = e instanceof SluiceException ? e.getMessage() : e.toString();
    return new SluiceException(ErrorCode.INVALID_VALUE, function.name() + " failed: " + cause, e);
  }
}
