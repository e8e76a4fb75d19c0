package io.sluice.core.window;

import io.sluice.core.aggregate.RollingAggregates;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;

/** The events of a window that moves: each enters, is named by a handle, and leaves. */
interface WindowContent {
  static WindowContent of(
      WindowSpec spec, RollingAggregates.Leaving leaving, OperatorContext context) {
    return spec instanceof WindowAggregateSpec aggregate
        ? new RollingGroups(aggregate, leaving, context)
        : new RollingRows(spec.input(), spec.shardColumns());
  }

  /** Adds an event after those before it, and returns its handle. */
  int enter(Column[] input, int row);

  /** Whether what it gives depends on the order in which events entered. */
  boolean dependsOnOrder();

  void leave(int handle);

  void give(WindowOutput output);

  /** The shard of the event's group. */
  int shard(int handle);

  long bytes();

  void write(int handle, StateWriter state);

  /** Lets a saved event enter, and returns its handle. */
  int read(StateReader state);
}
