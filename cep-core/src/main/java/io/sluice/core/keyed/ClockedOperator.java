package io.sluice.core.keyed;

import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.Release;
import io.sluice.core.spi.Field;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;

/**
 * An operator whose partitions each have a clock of their own, so that it can take a late event
 * which is in order for its key.
 */
public abstract class ClockedOperator extends PartitionedOperator {
  protected final KeyClocks clocks = new KeyClocks();

  /** No partition that has been forgotten had a later event. */
  private long forgotten = Long.MIN_VALUE;

  protected ClockedOperator(
      Release release,
      List<Field> input,
      List<Integer> keys,
      long ttl,
      List<Field> outputFields,
      OperatorContext context,
      Receiver output) {
    super(release, input, keys, ttl, outputFields, context, output);
    partitions.onRemoval(
        partition -> {
          forgotten = Math.max(forgotten, clocks.get(partition));
          clocks.clear(partition);
        });
  }

  protected final long forgotten() {
    return forgotten;
  }

  @Override
  protected final boolean judgesLateEvents() {
    return true;
  }

  @Override
  protected final void write(int shard, StateWriter state) {
    clocks.write(partitions.write(shard, state), state);
    state.writeLong(forgotten);
  }

  @Override
  protected final void read(StateReader state) {
    clocks.read(partitions.read(state), state, cti());
    forgotten = Math.max(forgotten, state.isAtEnd() ? cti() : state.readLong());
  }
}
