package io.sluice.core.ranking;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LateMark;
import io.sluice.core.keyed.ClockedOperator;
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
import io.sluice.core.state.SlotState;
import java.util.List;

/**
 * Keeps one row for each key. Input: events that only enter, taken in order of time once the CTI
 * has reached them. A late one is lost if it is older than its key's row. Output: the input
 * columns, as points at the event's start, or with {@code keepLast} at the time when it is due.
 *
 * @param keepLast if false, only the first event of each key is given. If true, every event is, in
 *     one update with the removal of the row that it replaces.
 * @param ttl see {@link StateTtl}; a duplicate also counts as a use of its key
 */
public record DeduplicateSpec(List<Field> input, List<Integer> keys, boolean keepLast, long ttl)
    implements OperatorSpec {
  public DeduplicateSpec {
    input = List.copyOf(input);
    keys = List.copyOf(keys);
  }

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return new Deduplicate(this, context, output);
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    Lineage rows = inputs.get(0);
    return StateDescriptor.of("deduplicate", 1, inputs)
        .with("columns", rows.columns())
        .with("key", rows.columns(keys))
        .with("row to keep", keepLast)
        .with("TTL", ttl)
        .giving(input);
  }

  @Override
  public Sharding sharding() {
    return Sharding.by(input, keys);
  }

  @Override
  public String explain() {
    return "Deduplicate by "
        + Keys.names(input, keys)
        + (keepLast ? ", keep last" : ", keep first")
        + StateTtl.explain(ttl);
  }

  private static final class Deduplicate extends ClockedOperator {
    private final DeduplicateSpec spec;
    private final RowQueues lastRows;

    Deduplicate(DeduplicateSpec spec, OperatorContext context, Receiver output) {
      super(Release.REACHED, spec.input, spec.keys, spec.ttl, spec.input, context, output);
      this.spec = spec;
      lastRows = new RowQueues(spec.input);
    }

    @Override
    protected void process(Batch batch, Column[] input, int from, int to) {
      Column[] key = Keys.columns(batch.rows(), spec.keys);
      for (int row = from; row < to; row++) {
        long start = batch.starts()[row];
        long time = spec.keepLast ? batch.dueAt(row) : start;
        partitions.pass(batch.dueAt(row));
        int known = partitions.keys.size();
        int partition = partitions.use(key, row);
        boolean first = partitions.keys.size() > known;
        LateMark late = batch.lateMark(row);
        if (late != null) {
          if (start < clocks.get(partition)) {
            lose(batch, row);
            continue;
          }
          buffer.markLate(late);
        }
        buffer.beginUpdate();
        if (spec.keepLast) {
          if (!first) {
            buffer.nextRow(lastRows.columns(), lastRows.first(partition));
            buffer.commit(time, true);
            lastRows.clear(partition);
          }
          lastRows.append(partition, input, row, start);
        }
        if (first || spec.keepLast) {
          clocks.set(partition, start);
          buffer.nextRow(input, row);
          buffer.commit(time);
        }
      }
    }

    @Override
    protected SlotState state() {
      return lastRows;
    }
  }
}
