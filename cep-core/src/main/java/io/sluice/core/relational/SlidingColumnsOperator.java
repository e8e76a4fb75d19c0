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
 * Runs a {@link SlidingAggregateSpec} that gives one row for each event and no other. So it only
 * computes the aggregates' columns, and shares all else with its input.
 */
final class SlidingColumnsOperator extends SlidingAggregateOperator {
  private final List<Field> results;

  /** Whether a group has been empty since events were last dropped. */
  private boolean anyEmptied;

  SlidingColumnsOperator(SlidingAggregateSpec spec, OperatorContext context, Receiver output) {
    super(spec, context, output);
    results = grouping.calls().stream().map(call -> call.resultField(grouping.input())).toList();
  }

  @Override
  void arrive(Batch events) {
    int size = events.size();
    int[] entering = new int[size];
    keys.addAll(Keys.columns(events.rows(), grouping.keys()), 0, size, entering);
    groups.reserve(keys.limit() - 1);
    int first = held.size();
    held.append(events);
    held.setGroups(first, entering);

    ColumnBuilder[] computed = new ColumnBuilder[results.size()];
    Arrays.setAll(computed, call -> new ColumnBuilder(results.get(call).type(), size));
    BitSet failed = new BitSet(0);
    drop(slide(events, first, entering, computed, failed));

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

  /** Moves the window over the events, which are held from {@code first} on; says how many left. */
  private int slide(
      Batch events, int first, int[] entering, ColumnBuilder[] computed, BitSet failed) {
    Column[] input = events.rows().columnArray();
    long[] starts = events.starts();
    int left = 0;
    for (int row = 0; row < entering.length; row++) {
      while (first + row - left == length || hasExpired(left, starts[row])) {
        leave(left++);
      }
      groups.add(entering[row], input, row);
      if (!groups.results(entering[row], computed, 0, row)) {
        failed.set(row);
      }
    }
    return left;
  }

  @Override
  protected void catchUp(long time) {
    int left = 0;
    while (left < held.size() && hasExpired(left, time)) {
      leave(left++);
    }
    drop(left);
  }

  private void leave(int index) {
    int group = held.group(index);
    groups.remove(group, held.columns(), held.slot(index));
    if (groups.isEmpty(group)) {
      groups.clear(group);
      anyEmptied = true;
    }
  }

  /** An emptied group keeps its key until now, as a later event of the batch may have found it. */
  private void drop(int count) {
    for (int index = 0; anyEmptied && index < count; index++) {
      int group = held.group(index);
      if (groups.isEmpty(group) && keys.isInUse(group)) {
        keys.remove(group);
      }
    }
    anyEmptied = false;
    held.drop(count);
  }
}
