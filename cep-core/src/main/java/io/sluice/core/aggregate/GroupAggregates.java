package io.sluice.core.aggregate;

import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.Field;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;

/** The aggregates of groups whose events are named by their values when they enter and leave. */
public abstract class GroupAggregates extends GroupResults {
  GroupAggregates(int callCount, OperatorContext context) {
    super(callCount, context);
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
    return plain.subtracts() ? plain : new QueuedAggregates(calls, input, context);
  }

  /** Makes room for every group up to this one. A new group stands for no events. */
  public abstract void reserve(int group);

  public abstract void add(int group, Column[] input, int row);

  /** Takes out an event with these values. Returns false if it is known that there is none. */
  public abstract boolean remove(int group, Column[] input, int row);

  public abstract void clear(int group);

  public abstract long bytes(int groupsInUse);

  public abstract void write(int group, StateWriter state);

  /** Reads into a group that is empty, and need not be reserved. */
  public abstract void read(int group, StateReader state);
}
