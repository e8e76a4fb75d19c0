package io.sluice.core.grouping;

import io.sluice.core.aggregate.Aggregates;
import io.sluice.core.aggregate.GroupAggregates;
import io.sluice.core.aggregate.Slide;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.operator.RepeatFilter;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.SlotState;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** The events of each group, as their number and their aggregates. */
public final class Groups implements SlotState {
  final GivenResults given;

  private final KeyTable keys;
  private final RepeatFilter errors;
  private GroupAggregates aggregates;

  /** The aggregates, if they can slide one at a time. */
  private @Nullable Aggregates sliding;

  private long[] sizes = new long[0];

  /** The aggregates report to {@code errors}. */
  Groups(GroupAggregateSpec spec, KeyTable keys, GroupAggregates aggregates, RepeatFilter errors) {
    this.keys = keys;
    this.errors = errors;
    given = new GivenResults(spec, this);
    reset(aggregates);
  }

  /** Empties all the groups, and keeps their events in these aggregates from now on. */
  public void reset(GroupAggregates empty) {
    aggregates = empty;
    sliding = empty instanceof Aggregates plain && plain.slides() ? plain : null;
    sizes = new long[0];
    reserve(keys.limit() - 1);
  }

  KeyTable keys() {
    return keys;
  }

  /** Makes room for every group up to this one. */
  void reserve(int group) {
    if (group >= sizes.length) {
      sizes = Arrays.copyOf(sizes, SlotPool.capacityFor(group));
      aggregates.reserve(sizes.length - 1);
    }
  }

  boolean isEmpty(int group) {
    return sizes[group] == 0;
  }

  void useTimes(long @Nullable [] times) {
    aggregates.useTimes(times);
  }

  public void add(int group, Column[] input, int row) {
    aggregates.add(group, input, row);
    sizes[group]++;
  }

  /** Counts an event that the caller adds to the aggregates. */
  public void count(int group) {
    sizes[group]++;
  }

  /** A group that expired and came back may be asked to remove an event that it never had. */
  void remove(int group, Column[] input, int row) {
    errors.setRepeating(true);
    if (sizes[group] > 0 && aggregates.remove(group, input, row)) {
      sizes[group]--;
    }
    errors.setRepeating(false);
  }

  /** Moves a window and sets its rows. Returns those that failed, which it has reported. */
  BitSet slide(Slide window, ColumnBuilder[] targets) {
    if (sliding == null) {
      return slideRowByRow(window, targets);
    }
    BitSet failed = new BitSet(0);
    sliding
        .slide(window, targets)
        .forEach(
            (row, failure) -> {
              failed.set(row);
              errors.rowError(
                  failure.getMessage(), keys.box(window.group(window.first() + row))::toString);
            });
    int last = window.rows() - 1;
    for (int event = window.next(); event < window.enterUpTo()[last]; event++) {
      sizes[window.group(event)]++;
    }
    for (int event = window.oldest(); event < window.leaveUpTo()[last]; event++) {
      sizes[window.group(event)]--;
    }
    return failed;
  }

  /**
   * Moves all aggregates together. {@link Aggregates#slide} takes the same walk once for each,
   * which is faster, but only where each can subtract.
   */
  private BitSet slideRowByRow(Slide window, ColumnBuilder[] targets) {
    BitSet failed = new BitSet(0);
    int left = window.oldest();
    int entered = window.next();
    for (int row = 0; row < window.rows(); row++) {
      for (; left < window.leaveUpTo()[row]; left++) {
        leave(window.group(left), window.columns(), window.slot(left));
      }
      for (; entered < window.enterUpTo()[row]; entered++) {
        add(window.group(entered), window.columns(), window.slot(entered));
      }
      if (!results(window.group(window.first() + row), targets, 0, row)) {
        failed.set(row);
      }
    }
    return failed;
  }

  /** Removes an event, and with the last one any trace that the group's events have left. */
  void leave(int group, Column[] input, int row) {
    remove(group, input, row);
    if (isEmpty(group)) {
      clear(group);
    }
  }

  @Override
  public void clear(int group) {
    aggregates.clear(group);
    given.forget(group);
    sizes[group] = 0;
  }

  /** As {@link GroupAggregates#results}. */
  boolean results(int group, ColumnBuilder[] targets, int firstColumn, int row) {
    return aggregates.results(group, keys, targets, firstColumn, row);
  }

  /** As {@link #results}, for values that have been made before, so no error is reported again. */
  boolean resultsAgain(int group, ColumnBuilder[] targets, int firstColumn, int row) {
    errors.setRepeating(true);
    boolean made = results(group, targets, firstColumn, row);
    errors.setRepeating(false);
    return made;
  }

  @Override
  public long bytes() {
    return aggregates.bytes(keys.size()) + given.bytes() + 2L * Long.BYTES * keys.size();
  }

  @Override
  public void write(int group, StateWriter state) {
    state.writeLong(sizes[group]);
    aggregates.write(group, state);
  }

  @Override
  public void read(int group, StateReader state) {
    reserve(group);
    sizes[group] = state.readLong();
    aggregates.read(group, state);
  }
}
