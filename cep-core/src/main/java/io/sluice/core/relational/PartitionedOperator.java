package io.sluice.core.relational;

import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.Release;
import io.sluice.core.order.TimedOperator;
import io.sluice.core.spi.Field;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;

/** An operator whose state is all kept by partition. */
abstract class PartitionedOperator extends TimedOperator implements Partitions.State {
  final Partitions partitions;

  PartitionedOperator(
      Release release,
      List<Field> input,
      List<Integer> keys,
      long ttl,
      List<Field> outputFields,
      OperatorContext context,
      Receiver output) {
    super(release, input, keys, outputFields, context, output);
    partitions = new Partitions(input, keys, ttl, this);
  }

  /** Gives the rows that were held back until all of an update, or all ties, had been taken. */
  void complete() {}

  /** The heap that the partitions hold besides their keys. */
  abstract long partitionBytes();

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
    return partitions.bytes() + partitionBytes();
  }

  @Override
  protected final void write(int shard, StateWriter state) {
    partitions.write(shard, state);
  }

  @Override
  protected final void read(StateReader state) {
    partitions.read(state);
  }
}
