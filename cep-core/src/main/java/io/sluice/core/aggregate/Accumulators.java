package io.sluice.core.aggregate;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.ColumnStorage;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The running values of one aggregate call, one for each slot. A slot that is new or cleared stands
 * for no events.
 */
abstract class Accumulators {

  /** The cheapest way to the result after some events have left. */
  enum Removal {
    /** As SUBTRACT, and it reports no row errors itself, so it can slide. */
    SLIDE,
    /** {@link Accumulators#subtract} works. */
    SUBTRACT,
    /** Totals of stretches of the events are kept, and a few of them are merged. */
    MERGE_TOTALS,
    /** A slot grows with the values in it, so a merge costs as much as adding them. */
    MERGE_ALL
  }

  /** The time of an event that counts in its order of entry. */
  static final long NO_TIME = Long.MIN_VALUE;

  final int bytesPerSlot;
  final Removal removal;

  Accumulators(int bytesPerSlot, Removal removal) {
    this.bytesPerSlot = bytesPerSlot;
    this.removal = removal;
  }

  static Accumulators of(AggregateCall call, List<Field> input, OperatorContext context) {
    if (call.distinct() && call.kind() != AggregateKind.MIN && call.kind() != AggregateKind.MAX) {
      return countsLongs(call, input)
          ? new DistinctLongCounts(call.arguments().get(0))
          : new DistinctValues(call, input, context);
    }
    return switch (call.kind()) {
      case COUNT -> new Counts(call.arguments());
      case SUM, AVG -> sums(call, input);
      case MIN, MAX -> extremes(call, input, context);
      case VAR_POP, VAR_SAMP, STDDEV_POP, STDDEV_SAMP ->
          new Variances(call.arguments().get(0), call.kind());
      case FIRST_VALUE, LAST_VALUE, FIRST_NON_NULL, LAST_NON_NULL ->
          new EndValues(call.arguments().get(0), call.resultField(input), call.kind());
      case COLLECT ->
          new CollectedValues(
              call.arguments().get(0), call.argumentType(input), context.batchLimit());
      case USER -> new UserStates<>(requireNonNull(call.user()), call, input, context);
    };
  }

  private static boolean countsLongs(AggregateCall call, List<Field> input) {
    return call.kind() == AggregateKind.COUNT
        && call.arguments().size() == 1
        && ColumnStorage.of(call.argumentType(input)) == ColumnStorage.LONG
        && call.argumentType(input).kind() != TypeKind.BOOLEAN;
  }

  private static Accumulators sums(AggregateCall call, List<Field> input) {
    int argument = call.arguments().get(0);
    boolean average = call.kind() == AggregateKind.AVG;
    return switch (call.argumentType(input).kind()) {
      case FLOAT -> new FloatSums(argument, average);
      case DECIMAL -> new DecimalSums(argument, average, call.resultType(input));
      case ANY -> new MixedSums(argument, average);
      default -> new IntegerSums(argument, average);
    };
  }

  private static Accumulators extremes(
      AggregateCall call, List<Field> input, OperatorContext context) {
    int argument = call.arguments().get(0);
    boolean greatest = call.kind() == AggregateKind.MAX;
    ColumnStorage storage = ColumnStorage.of(call.argumentType(input));
    return storage == ColumnStorage.OBJECT
        ? new ObjectExtremes(argument, greatest, call.explain(input), context)
        : new PrimitiveExtremes(argument, greatest, storage == ColumnStorage.DOUBLE);
  }

  abstract void grow(int capacity);

  /** What the slots hold outside the arrays. */
  long heapBytes() {
    return 0;
  }

  final long bytes(int slotsInUse) {
    return (long) slotsInUse * bytesPerSlot + heapBytes();
  }

  /** See {@link GroupAggregates#useTimes}. */
  void useTimes(long @Nullable [] times) {}

  abstract void add(int slot, Column[] input, int row);

  /**
   * Adds a range of rows, each to the slot at {@code row - from}. The common aggregates have a loop
   * of their own, in which the compiler can inline the addition.
   */
  void addAll(int[] slots, Column[] input, int from, int to) {
    for (int row = from; row < to; row++) {
      add(slots[row - from], input, row);
    }
  }

  /** Adds a range of rows to one slot. The common aggregates keep it in registers meanwhile. */
  void addRun(int slot, Column[] input, int from, int to) {
    for (int row = from; row < to; row++) {
      add(slot, input, row);
    }
  }

  /** Adds the events and sets their rows. The counts have a loop of their own, as for addAll. */
  void addInTurn(RunningRows events, ColumnBuilder target) {
    for (int event = 0; event < events.count(); event++) {
      int slot = events.groups()[event];
      if (events.before()[event] != events.after()[event]) {
        resultOrFailure(slot, target, events.before()[event], events);
      }
      add(slot, events.input(), events.from() + event);
      resultOrFailure(slot, target, events.after()[event], events);
    }
  }

  private void resultOrFailure(int slot, ColumnBuilder target, int row, RunningRows events) {
    try {
      result(slot, target, row);
    } catch (SluiceException e) {
      events.failures().putIfAbsent(row, e);
    }
  }

  /** Adds the events of another slot of the same call, which come later. That one is unchanged. */
  abstract void merge(int slot, Accumulators other, int otherSlot);

  /** Whether {@link #subtract} works. */
  final boolean subtracts() {
    return removal == Removal.SLIDE || removal == Removal.SUBTRACT;
  }

  /**
   * Undoes an {@link #add}, where {@link #subtract} works. The common aggregates need no detour
   * through the empty slot 0 of {@code leaving}.
   */
  void remove(int slot, Column[] input, int row, Accumulators leaving) {
    leaving.add(0, input, row);
    subtract(slot, leaving, 0);
    leaving.clear(0);
  }

  /** Moves a window and sets its rows, or notes why a row has no result. */
  final void slide(
      Slide window,
      Accumulators leaving,
      ColumnBuilder target,
      Map<Integer, SluiceException> failures) {
    Column[] ring = window.columns();
    int left = window.oldest();
    int entered = window.next();
    for (int row = 0; row < window.rows(); ) {
      if (left < window.leaveUpTo()[row]) {
        remove(window.group(left), ring, window.slot(left++), leaving);
      } else if (entered < window.enterUpTo()[row]) {
        add(window.group(entered), ring, window.slot(entered++));
      } else {
        try {
          result(window.group(window.first() + row), target, row);
        } catch (SluiceException e) {
          failures.putIfAbsent(row, e);
        }
        row++;
      }
    }
  }

  /** Undoes a merge, leaving no trace. */
  void subtract(int slot, Accumulators other, int otherSlot) {
    throw new UnsupportedOperationException();
  }

  abstract void clear(int slot);

  /** Sets the result, or throws a {@link SluiceException} if there is none. */
  abstract void result(int slot, ColumnBuilder target, int row);

  abstract void write(int slot, StateWriter state);

  /** Reads into a slot that is empty. */
  abstract void read(int slot, StateReader state);
}
