package io.sluice.core.keyed;

import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.Release;
import io.sluice.core.order.TimedOperator;
import io.sluice.core.spi.Field;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotState;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;

/** An operator whose state is all kept by partition. */
public abstract class PartitionedOperator extends TimedOperator {
  protected final Partitions partitions;

  protected PartitionedOperator(
      Release release,
      List<Field> input,
      List<Integer> keys,
      long ttl,
      List<Field> outputFields,
      OperatorContext context,
      Receiver output) {
    super(release, input, keys, outputFields, context, output);
    partitions = new Partitions(new KeyTable(Keys.fields(input, keys)), ttl, this::state);
  }

  /** Gives the rows that were held back until all of an update, or all ties, had been taken. */
  protected void complete() {}

  protected abstract SlotState state();

  @Override
  protected final void catchUp(long time) {
    complete();
    partitions.pass(time);
  }

  @Override
  protected final void end() {
    complete();
  }

  @Override
  protected final long ownDeadline() {
    return partitions.deadline();
  }

  @Override
  protected final long ownBytes() {
    return partitions.bytes() + state().bytes();
  }

  @Override
  protected void write(int shard, StateWriter state) {
    partitions.write(shard, state);
  }

  @Override
  protected void read(StateReader state) {
    partitions.read(state);
  }
}
