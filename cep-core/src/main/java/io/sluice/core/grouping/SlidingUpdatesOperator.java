package io.sluice.core.grouping;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.grouping.GroupAggregateSpec.Shape;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.state.Keys;

/** Runs any {@link SlidingAggregateSpec}, one update at a time. */
final class SlidingUpdatesOperator extends SlidingAggregateOperator {
  private final GroupUpdates updates;

  /** How many of the held events have left, and wait to be dropped together. */
  private int left;

  SlidingUpdatesOperator(
      GroupAggregateSpec grouping, Sliding sliding, OperatorContext context, Receiver output) {
    super(grouping, sliding, context, output);
    updates = new GroupUpdates(grouping, groups, buffer, this::forget);
  }

  @Override
  public void start() {
    if (grouping.shape() == Shape.TOTAL) {
      updates.start(keys.add(new Column[0], 0));
      advance(cti());
    }
  }

  @Override
  protected void arrive(Batch events) {
    Column[] input = events.rows().columnArray();
    Column[] key = Keys.columns(events.rows(), grouping.keys());
    long[] starts = events.starts();
    int entered = held.size();
    held.append(events);
    for (int row = 0; row < events.size(); row++, entered++) {
      expireAmong(entered, starts[row]);
      updates.begin(starts[row], events.arrival(row));
      if (entered - left == sliding.length()) {
        leave();
      }
      int group = keys.add(key, row);
      held.setGroup(entered, group);
      updates.enter(group, input, row);
      updates.complete();
    }
    dropLeft();
  }

  @Override
  protected void expire(long time) {
    expireAmong(held.size(), time);
    dropLeft();
  }

  private void expireAmong(int entered, long time) {
    while (left < entered && hasExpired(left, time)) {
      long instant = expiry(left);
      updates.begin(instant, Batch.NO_ARRIVAL);
      do {
        leave();
      } while (left < entered && expiry(left) == instant);
      updates.complete();
    }
  }

  private void leave() {
    updates.leave(held.group(left), held.columns(), held.slot(left));
    left++;
  }

  private void dropLeft() {
    held.drop(left);
    left = 0;
  }

  private void forget(int group) {
    groups.clear(group);
    keys.remove(group);
  }
}
