package io.sluice.core.aggregate;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One running value for each call and group, and nothing for each event. Events can be removed only
 * if every call subtracts, which {@link GroupAggregates#of} sees to.
 */
public final class Aggregates extends GroupAggregates {
  final Accumulators[] calls;
  private final Supplier<Aggregates> sibling;
  private final int bytesPerSlot;
  private @Nullable Aggregates leaving;
  private int capacity;

  public Aggregates(List<AggregateCall> calls, List<Field> input, OperatorContext context) {
    super(calls.size(), context);
    this.calls = new Accumulators[calls.size()];
    Arrays.setAll(this.calls, i -> Accumulators.of(calls.get(i), input, context));
    sibling = () -> new Aggregates(calls, input, context);
    bytesPerSlot = Arrays.stream(this.calls).mapToInt(call -> call.bytesPerSlot).sum();
  }

  boolean subtracts() {
    return Arrays.stream(calls).allMatch(Accumulators::subtracts);
  }

  @Override
  public void reserve(int group) {
    if (group >= capacity) {
      capacity = SlotPool.capacityFor(group);
      for (Accumulators call : calls) {
        call.grow(capacity);
      }
    }
  }

  @Override
  public void add(int group, Column[] input, int row) {
    for (Accumulators call : calls) {
      call.add(group, input, row);
    }
  }

  @Override
  public void useTimes(long @Nullable [] times) {
    for (Accumulators call : calls) {
      call.useTimes(times);
    }
  }

  /** Adds a range of rows, each to the group at {@code row - from}. */
  public void addAll(int[] groups, Column[] input, int from, int to) {
    for (Accumulators call : calls) {
      call.addAll(groups, input, from, to);
    }
  }

  /** Adds a range of rows to one group. */
  public void addRun(int group, Column[] input, int from, int to) {
    for (Accumulators call : calls) {
      call.addRun(group, input, from, to);
    }
  }

  /** Adds so many rows that count, where each call is a plain COUNT. */
  public void addCount(int group, long rows) {
    for (Accumulators call : calls) {
      ((Counts) call).add(group, rows);
    }
  }

  /** Adds the events, and sets their rows in a column for each call. */
  public void addInTurn(RunningRows events, ColumnBuilder[] targets) {
    for (int call = 0; call < calls.length; call++) {
      calls[call].addInTurn(events, targets[call]);
    }
  }

  /** Adds the events of another's group, which come later. */
  public void merge(int group, Aggregates other, int otherGroup) {
    for (int i = 0; i < calls.length; i++) {
      calls[i].merge(group, other.calls[i], otherGroup);
    }
  }

  @Override
  public boolean remove(int group, Column[] input, int row) {
    Accumulators[] empty = leaving().calls;
    for (int i = 0; i < calls.length; i++) {
      calls[i].remove(group, input, row, empty[i]);
    }
    return true;
  }

  /** Whether {@link #slide} works. */
  public boolean slides() {
    return Arrays.stream(calls).allMatch(call -> call.removal == Accumulators.Removal.SLIDE);
  }

  /** Moves a window one call at a time, and returns why any rows have no results. */
  public SortedMap<Integer, SluiceException> slide(Slide window, ColumnBuilder[] targets) {
    SortedMap<Integer, SluiceException> failures = new TreeMap<>();
    for (int i = 0; i < calls.length; i++) {
      calls[i].slide(window, leaving().calls[i], targets[i], failures);
    }
    return failures;
  }

  private Aggregates leaving() {
    if (leaving == null) {
      leaving = sibling.get();
      leaving.reserve(0);
    }
    return leaving;
  }

  @Override
  public void clear(int group) {
    for (Accumulators call : calls) {
      call.clear(group);
    }
  }

  @Override
  void result(int call, int group, ColumnBuilder target, int row) {
    calls[call].result(group, target, row);
  }

  @Override
  public long bytes(int groupsInUse) {
    long bytes = (long) groupsInUse * bytesPerSlot;
    for (Accumulators call : calls) {
      bytes += call.heapBytes();
    }
    return bytes;
  }

  @Override
  public void write(int group, StateWriter state) {
    for (Accumulators call : calls) {
      call.write(group, state);
    }
  }

  @Override
  public void read(int group, StateReader state) {
    reserve(group);
    for (Accumulators call : calls) {
      call.read(group, state);
    }
  }
}
