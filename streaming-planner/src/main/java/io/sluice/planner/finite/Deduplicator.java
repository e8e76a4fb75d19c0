package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.spi.Field;
import io.sluice.core.state.SlotPool;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.spill.BoundedKeys;
import io.sluice.planner.spill.ExternalSort;
import io.sluice.planner.spill.HashPartitions;
import io.sluice.planner.spill.Positions;
import io.sluice.planner.spill.SpillFile;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gives each row that equals none before it, in order. Once memory is full, rows that it does not
 * know wait in hash partitions until the end.
 */
final class Deduplicator implements BatchStage {
  private final FiniteRun run;
  private final List<Field> fields;
  private final Consumer<Batch> output;

  /** How often its rows have been partitioned. If they have been, they have positions. */
  private final int level;

  private final BoundedKeys seen;
  private final Positions positions = new Positions();
  private @Nullable HashPartitions waiting;

  Deduplicator(FiniteRun run, List<Field> fields, Consumer<Batch> output) {
    this(run, fields, output, 0);
  }

  private Deduplicator(FiniteRun run, List<Field> fields, Consumer<Batch> output, int level) {
    this.run = run;
    this.fields = fields;
    this.output = output;
    this.level = level;
    seen = new BoundedKeys(run, fields, 0);
  }

  /** The rows that have made the slots from {@code known} on. */
  static Batch firstOfEach(Batch batch, int[] slots, int known) {
    int[] selected = new int[batch.size()];
    int count = 0;
    for (int row = 0; row < batch.size(); row++) {
      if (slots[row] == known + count) {
        selected[count++] = row;
      }
    }
    return batch.select(selected, count);
  }

  @Override
  public void add(Batch batch) {
    int known = seen.size();
    int[] slots = seen.add(batch);
    if (seen.isFull()) {
      if (waiting == null) {
        waiting = seen.newPartitions(Positions.beside(fields), level);
      }
      Batch unknown = batch.filter(row -> slots[row] == SlotPool.NONE);
      waiting.add(level == 0 ? positions.number(unknown) : unknown);
    } else if (seen.size() > known) {
      output.accept(firstOfEach(batch, slots, known));
    }
  }

  @Override
  public void finish() {
    seen.close();
    if (waiting != null && level > 0) {
      finishPartitions(waiting, output);
    } else if (waiting != null) {
      try (ExternalSort inOrder = Positions.newSort(run, fields)) {
        finishPartitions(waiting, inOrder::add);
        inOrder.give(batch -> output.accept(Positions.drop(batch)));
      }
    }
  }

  @Override
  public void close() {
    seen.close();
    if (waiting != null) {
      waiting.close();
    }
  }

  private void finishPartitions(HashPartitions partitions, Consumer<Batch> numbered) {
    for (int part = 0; part < HashPartitions.COUNT; part++) {
      try (Deduplicator inner = new Deduplicator(run, fields, numbered, level + 1)) {
        try (SpillFile rows = partitions.partition(part)) {
          rows.forEach(inner::add);
        }
        inner.finish();
      }
    }
  }
}
