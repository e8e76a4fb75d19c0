package io.sluice.core.result;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.keyed.PartitionedOperator;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Sharding;
import io.sluice.core.order.Release;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import io.sluice.core.state.RowQueues;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.SlotState;
import java.util.List;

/**
 * Turns the changes of a result into upserts and deletes by a key, where a key's new row may come
 * before its old one leaves. A row that enters is given. When the latest row of a key leaves, the
 * one before it is given again, or if there is none, the removal.
 */
public record LatestRowSpec(List<Field> input, List<Integer> keys) implements OperatorSpec {
  public LatestRowSpec {
    input = List.copyOf(input);
    keys = List.copyOf(keys);
  }

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return new LatestRow(this, context, output);
  }

  @Override
  public boolean usesTime() {
    return false;
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    Lineage rows = inputs.get(0);
    return StateDescriptor.of("latest-row", 1, inputs)
        .with("columns", rows.columns())
        .with("key", rows.columns(keys))
        .giving(input);
  }

  @Override
  public Sharding sharding() {
    return Sharding.by(input, keys);
  }

  @Override
  public String explain() {
    return "Keep the latest row by " + Keys.names(input, keys);
  }

  private static final class LatestRow extends PartitionedOperator {
    private final List<Integer> keyColumns;
    private final RowQueues present;

    LatestRow(LatestRowSpec spec, OperatorContext context, Receiver output) {
      super(Release.AT_ONCE, spec.input, spec.keys, StateTtl.FOREVER, spec.input, context, output);
      keyColumns = spec.keys;
      present = new RowQueues(spec.input);
    }

    @Override
    protected void process(Batch batch, Column[] input, int from, int to) {
      Column[] key = Keys.columns(batch.rows(), keyColumns);
      for (int row = from; row < to; row++) {
        int partition = partitions.use(key, row);
        long time = Math.max(batch.starts()[row], cti());
        buffer.beginUpdate();
        if (batch.isRemoval(row)) {
          leave(partition, input, row, time);
        } else {
          present.append(partition, input, row, time);
          buffer.nextRow(input, row);
          buffer.commit(time);
        }
      }
    }

    private void leave(int partition, Column[] input, int row, long time) {
      if (present.size(partition) <= 1) {
        partitions.remove(partition);
        buffer.nextRow(input, row);
        buffer.commit(time, true);
        return;
      }
      int leaving = find(partition, input, row);
      boolean wasLatest = present.next(leaving) == SlotPool.NONE;
      present.remove(partition, leaving);
      if (wasLatest) {
        buffer.nextRow(present.columns(), present.last(partition));
        buffer.commit(time);
      }
    }

    /** A row that holds the current time leaves with other values, and counts as the oldest. */
    private int find(int partition, Column[] input, int row) {
      for (int slot = present.first(partition); slot != SlotPool.NONE; slot = present.next(slot)) {
        if (Keys.equal(input, row, present.columns(), slot)) {
          return slot;
        }
      }
      return present.first(partition);
    }

    @Override
    protected SlotState state() {
      return present;
    }
  }
}
