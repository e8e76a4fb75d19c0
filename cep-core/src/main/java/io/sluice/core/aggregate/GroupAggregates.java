package io.sluice.core.aggregate;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The aggregates of groups whose events are named by their values when they enter and leave. */
public abstract class GroupAggregates {
  private final int callCount;
  private final OperatorContext context;

  GroupAggregates(int callCount, OperatorContext context) {
    this.callCount = callCount;
    this.context = context;
  }

  /** The cheapest kind that does what is needed. */
  public static GroupAggregates of(
      List<AggregateCall> calls, List<Field> input, boolean removals, OperatorContext context) {
    Aggregates plain = new Aggregates(calls, input, context);
    return !removals || plain.subtracts() ? plain : new MemberAggregates(calls, input, context);
  }

  /** For groups whose events leave in the order in which they entered. */
  public static GroupAggregates oldestLeavingFirst(
      List<AggregateCall> calls, List<Field> input, OperatorContext context) {
    Aggregates plain = new Aggregates(calls, input, context);
    return plain.subtracts()
        ? plain
        : new RollingAggregates(calls, input, RollingAggregates.Leaving.OLDEST_FIRST, context);
  }

  /** Makes room for every group up to this one. A new group stands for no events. */
  public abstract void reserve(int group);

  /**
   * Tells the times of the rows that are added next, so that FIRST_VALUE, LAST_VALUE and COLLECT
   * put a late event in its place. With none, events count in the order in which they are added.
   */
  public void useTimes(long @Nullable [] times) {}

  public abstract void add(int group, Column[] input, int row);

  /** Takes out an event with these values. Returns false if it is known that there is none. */
  public abstract boolean remove(int group, Column[] input, int row);

  /**
   * Sets the results in a row of the targets, from {@code firstColumn} on. If one fails, reports a
   * row error with the group's key and returns false.
   */
  public final boolean results(
      int group, KeyTable keys, ColumnBuilder[] targets, int firstColumn, int row) {
    SluiceException failure = setResults(group, targets, firstColumn, row);
    if (failure != null) {
      context.rowError(failure.getMessage(), keys.box(group)::toString);
    }
    return failure == null;
  }

  /** As {@link #results}, but returns why one fails. */
  public final @Nullable SluiceException setResults(
      int group, ColumnBuilder[] targets, int firstColumn, int row) {
    try {
      for (int call = 0; call < callCount; call++) {
        result(call, group, targets[firstColumn + call], row);
      }
      return null;
    } catch (SluiceException e) {
      return e;
    }
  }

  abstract void result(int call, int group, ColumnBuilder target, int row);

  public abstract void clear(int group);

  public abstract long bytes(int groupsInUse);

  public abstract void write(int group, StateWriter state);

  /** Reads into a group that is empty, and need not be reserved. */
  public abstract void read(int group, StateReader state);
}
