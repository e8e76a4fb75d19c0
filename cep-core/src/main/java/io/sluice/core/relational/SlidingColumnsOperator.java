package io.sluice.core.relational;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.relational.GroupAggregateSpec.Shape;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * Groups the events of a {@link Sliding} window where each event gives one row and there is no
 * other. So it only computes the aggregates' columns, and shares all else with its input.
 */
final class SlidingColumnsOperator extends SlidingAggregateOperator {
  private final List<Field> results;

  /** The newest held events, which have not given their rows as they may wait for their ties. */
  private final List<Batch> arrived = new ArrayList<>();

  /* Indexes of held events: the first that has not left, given its row, and entered its group. */
  private int left;
  private int given;
  private int entered;

  /** Whether a group has been empty since events were last dropped. */
  private boolean anyEmptied;

  SlidingColumnsOperator(
      GroupAggregateSpec grouping, Sliding sliding, OperatorContext context, Receiver output) {
    super(grouping, sliding, context, output);
    results = grouping.calls().stream().map(call -> call.resultField(grouping.input())).toList();
  }

  @Override
  void arrive(Batch events) {
    int[] entering = new int[events.size()];
    keys.addAll(Keys.columns(events.rows(), grouping.keys()), 0, entering.length, entering);
    groups.reserve(keys.limit() - 1);
    if (arrived.isEmpty()) {
      given = held.size();
      entered = given;
    }
    held.append(events);
    held.setGroups(held.size() - entering.length, entering);
    arrived.add(events);
    if (!sliding.isRange()) {
      expire(Long.MIN_VALUE);
    }
  }

  @Override
  void expire(long time) {
    arrived.forEach(this::give);
    arrived.clear();
    while (left < held.size() && hasExpired(left, time)) {
      leave();
    }
    dropLeft();
  }

  private void give(Batch events) {
    int size = events.size();
    ColumnBuilder[] computed = new ColumnBuilder[results.size()];
    Arrays.setAll(computed, call -> new ColumnBuilder(results.get(call).type(), size));
    BitSet failed = new BitSet(0);
    for (int row = 0; row < size; row++) {
      if (!groups.results(slideToNext(), computed, 0, row)) {
        failed.set(row);
      }
    }

    List<Column> columns =
        new ArrayList<>(grouping.shape() == Shape.PER_EVENT ? events.rows().columns() : List.of());
    for (ColumnBuilder column : computed) {
      columns.add(column.build());
    }
    Batch rows = events.withRows(new Rows(size, columns));
    if (!failed.isEmpty()) {
      failed.flip(0, size);
      rows = rows.select(failed.stream().toArray(), failed.cardinality());
    }
    if (rows.size() > 0) {
      buffer.give(rows);
    }
  }

  /** Makes the groups what the next event sees, and returns that event's. */
  private int slideToNext() {
    int event = given++;
    if (event == entered) {
      long start = held.start(event);
      while (event - left == sliding.length() || hasExpired(left, start)) {
        leave();
      }
      do {
        groups.add(held.group(entered), held.columns(), held.slot(entered));
        entered++;
      } while (sliding.isRange() && entered < held.size() && held.start(entered) == start);
    }
    return held.group(event);
  }

  private void leave() {
    int group = held.group(left);
    groups.remove(group, held.columns(), held.slot(left++));
    if (groups.isEmpty(group)) {
      groups.clear(group);
      anyEmptied = true;
    }
  }

  /** An emptied group keeps its key until now, as an event that arrived may have found it. */
  private void dropLeft() {
    for (int index = 0; anyEmptied && index < left; index++) {
      int group = held.group(index);
      if (groups.isEmpty(group) && keys.isInUse(group)) {
        keys.remove(group);
      }
    }
    anyEmptied = false;
    held.drop(left);
    left = 0;
  }
}
