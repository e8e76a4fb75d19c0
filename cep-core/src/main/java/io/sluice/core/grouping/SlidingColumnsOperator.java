package io.sluice.core.grouping;

import io.sluice.core.aggregate.Slide;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.Rows;
import io.sluice.core.grouping.GroupAggregateSpec.Shape;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import java.util.BitSet;
import java.util.List;

/**
 * Groups the events of a {@link Sliding} window where each event gives one row and there is no
 * other. So it only computes the aggregates' columns, and shares all else with its input.
 */
public class SlidingColumnsOperator extends SlidingAggregateOperator {
  private final List<Field> results;

  /** The index of the first held event that has not left. */
  private int left;

  public SlidingColumnsOperator(
      GroupAggregateSpec grouping, Sliding sliding, OperatorContext context, Receiver output) {
    super(grouping, sliding, context, output);
    results = grouping.resultFields();
  }

  @Override
  protected void arrive(Batch events) {
    int[] entering = new int[events.size()];
    keys.addAll(Keys.columns(events.rows(), grouping.keys()), 0, entering.length, entering);
    groups.reserve(keys.limit() - 1);

    held.append(events);
    held.setGroups(held.size() - entering.length, entering);
    give(events);
    expire(Long.MIN_VALUE);
  }

  @Override
  protected void expire(long time) {

    for (; left < held.size() && hasExpired(left, time); left++) {
      groups.leave(held.group(left), held.columns(), held.slot(left));
    }
    dropLeft();
  }

  private void give(Batch events) {
    int size = events.size();
    ColumnBuilder[] computed = ColumnBuilder.of(results, size);
    BitSet failed = groups.slide(slideOver(size), computed);

    Rows values = Rows.built(size, computed);
    Batch rows =
        events.withRows(
            grouping.shape() == Shape.PER_EVENT ? events.rows().beside(values) : values);
    if (!failed.isEmpty()) {
      rows = rows.filter(row -> !failed.get(row));
    }
    if (rows.size() > 0) {
      buffer.give(rows);
    }
  }

  /** Works out what each of the newest events sees, and counts the window as moved. */
  private Slide slideOver(int events) {
    int first = held.size() - events;
    Slide slide = held.slide(left, first, first, events);
    int oldest = left;
    for (int row = 0; row < events; row++) {
      int event = first + row;
      long start = held.start(event);
      oldest = (int) Math.max(oldest, event + 1 - sliding.length());
      while (hasExpired(oldest, start)) {
        oldest++;
      }

      slide.leaveUpTo()[row] = held.position(oldest);
      slide.enterUpTo()[row] = held.position(event + 1);
    }
    left = oldest;

    return slide;
  }

  /**
   * An emptied group keeps its key until now, as an event that arrived may have found it. The
   * events that left name those groups, so no sweep is needed, and no idle key is saved.
   */
  private void dropLeft() {
    for (int index = 0; index < left; index++) {
      int group = held.group(index);
      if (groups.isEmpty(group) && keys.isInUse(group)) {
        groups.clear(group);
        keys.remove(group);
      }
    }
    held.drop(left);
    left = 0;
  }
}
