package io.sluice.core.grouping;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.aggregate.Aggregates;
import io.sluice.core.aggregate.RunningRows;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.Rows;
import io.sluice.core.grouping.GroupAggregateSpec.Shape;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import io.sluice.core.state.Keys;
import java.util.List;

/**
 * Gives the rows of {@link GroupUpdates} for events that enter and are each an update of their own.
 * It computes one aggregate for all of them and then the next, in loops that the compiler can
 * inline and whose cache misses overlap.
 */
final class RunningColumns {
  /** Each may give two rows. */
  static final int MOST_EVENTS = Batch.PREFERRED_SIZE / 2;

  private final GroupAggregateSpec spec;
  private final List<Field> resultFields;
  private final Groups groups;
  private final Aggregates aggregates;
  private final OperatorContext context;

  RunningColumns(
      GroupAggregateSpec spec, Groups groups, Aggregates aggregates, OperatorContext context) {
    this.spec = spec;
    this.resultFields = spec.resultFields();
    this.groups = groups;
    this.aggregates = aggregates;
    this.context = context;
  }

  static boolean suits(GroupAggregateSpec spec) {
    return !spec.inputRemovals()
        && spec.shape() != Shape.PER_EVENT
        && spec.ttl() == StateTtl.FOREVER
        && !spec.calls().isEmpty()
        // A batch of long arrays would not fit in the heap.
        && spec.calls().stream().noneMatch(call -> call.kind() == AggregateKind.COLLECT)
        && spec.calls().stream().allMatch(call -> failsOnlyByThrowing(call, spec));
  }

  /** The others report row errors themselves, which would then come in another order. */
  private static boolean failsOnlyByThrowing(AggregateCall call, GroupAggregateSpec spec) {
    return call.kind() != AggregateKind.USER
        && call.arguments().stream()
            .noneMatch(column -> spec.input().get(column).type().kind() == TypeKind.ANY);
  }

  /** Takes a range of a batch's events. No row starts before {@code earliest}. */
  Batch enter(Batch batch, Column[] input, int from, int to, long earliest) {
    RunningRows events = new RunningRows(input, from, to - from);
    groups.keys().addAll(Keys.columns(batch.rows(), spec.keys()), from, to, events.groups());
    groups.reserve(groups.keys().limit() - 1);
    int size = place(events);
    int[] groupOfRow = new int[size];
    long[] starts = new long[size];
    long[] arrivals = new long[size];
    boolean[] removals = new boolean[size];
    boolean[] continuations = new boolean[size];
    for (int event = 0; event < events.count(); event++) {
      int before = events.before()[event];
      int after = events.after()[event];
      groupOfRow[before] = groupOfRow[after] = events.groups()[event];
      starts[before] = starts[after] = Math.max(batch.starts()[from + event], earliest);
      arrivals[before] = arrivals[after] = batch.arrival(from + event);
      removals[before] = continuations[after] = before != after;
    }
    boolean anyRemoval = size > events.count();
    Batch rows =
        new Batch(values(events, groupOfRow), starts)
            .withArrivals(arrivals)
            .withRemovals(anyRemoval ? removals : null)
            .withContinuations(anyRemoval ? continuations : null);
    return events.failures().isEmpty() ? rows : withoutFailed(rows, events, groupOfRow);
  }

  /** Counts the events into their groups, and returns how many rows they give. */
  private int place(RunningRows events) {
    boolean emptyHasRow = spec.shape() != Shape.RELATIONAL;
    int size = 0;
    for (int event = 0; event < events.count(); event++) {
      int group = events.groups()[event];
      events.before()[event] = size;
      size += spec.outputRemovals() && (emptyHasRow || !groups.isEmpty(group)) ? 1 : 0;
      events.after()[event] = size++;
      groups.count(group);
    }
    return size;
  }

  private Rows values(RunningRows events, int[] groupOfRow) {
    int size = groupOfRow.length;
    Rows keys = new Rows(groups.keys().limit(), List.of(groups.keys().columns()));
    ColumnBuilder[] results = ColumnBuilder.of(resultFields, size);
    aggregates.addInTurn(events, results);
    return keys.gather(groupOfRow, size).beside(Rows.built(size, results));
  }

  /** A previous row that fails has been reported when it was new. */
  private Batch withoutFailed(Batch rows, RunningRows events, int[] groupOfRow) {
    events
        .failures()
        .forEach(
            (row, failure) -> {
              if (!rows.isRemoval(row)) {
                context.rowError(
                    failure.getMessage(), groups.keys().box(groupOfRow[row])::toString);
              }
            });
    return rows.filter(row -> !events.failures().containsKey(row));
  }
}
