package io.sluice.planner.finite;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.spi.Field;
import io.sluice.core.state.SlotLongs;
import io.sluice.core.state.SlotPool;
import io.sluice.planner.plan.FiniteOperator;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.spill.BoundedKeys;
import io.sluice.planner.spill.ExternalSort;
import io.sluice.planner.spill.HashPartitions;
import io.sluice.planner.spill.Positions;
import io.sluice.planner.spill.SpillFile;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The rows of the first input that the second has ({@code intersect}) or lacks. Under {@code all} a
 * row of the second stands for just one of the first; otherwise for all that equal it.
 */
public record SetComparison(List<Field> fields, boolean intersect, boolean all)
    implements FiniteOperator {
  @Override
  public void run(List<PlanNode> inputs, FiniteRun run, Consumer<Batch> output) {
    compare(
        run,
        rows -> run.read(inputs.get(0), rows),
        rows -> run.read(inputs.get(1), rows),
        0,
        output);
  }

  /**
   * Each input gives its rows to the consumer that it gets. At a level above 0, they are
   * partitions, and the rows of the first and of the output have positions.
   */
  private void compare(
      FiniteRun run,
      Consumer<Consumer<Batch>> first,
      Consumer<Consumer<Batch>> second,
      int level,
      Consumer<Batch> output) {
    try (Counted others = new Counted(this, run, level)) {
      second.accept(others::add);
      if (others.waiting == null) {
        first.accept(batch -> output.accept(others.compare(batch)));
      } else if (level > 0) {
        others.compareSpilled(first, output);
      } else {
        try (ExternalSort inOrder = Positions.newSort(run, fields)) {
          Positions positions = new Positions();
          others.compareSpilled(
              rows -> first.accept(batch -> rows.accept(positions.number(batch))), inOrder::add);
          inOrder.give(batch -> output.accept(Positions.drop(batch)));
        }
      }
    }
  }

  @Override
  public String explain() {
    return (intersect ? "Intersect" : "Except") + (all ? " all" : "");
  }

  /**
   * The rows of the second input: how many there are of each, or in partitions those with no room.
   */
  private static final class Counted implements AutoCloseable {
    private final SetComparison spec;
    private final FiniteRun run;
    private final int level;
    private final BoundedKeys keys;
    private SlotLongs counts = new SlotLongs();
    private @Nullable HashPartitions waiting;

    Counted(SetComparison spec, FiniteRun run, int level) {
      this.spec = spec;
      this.run = run;
      this.level = level;
      keys = new BoundedKeys(run, spec.fields, Long.BYTES);
    }

    void add(Batch batch) {
      int[] slots = keys.add(batch);
      for (int row = 0; row < batch.size(); row++) {
        if (slots[row] != SlotPool.NONE) {
          counts.set(slots[row], counts.get(slots[row]) + 1);
        }
      }
      if (keys.isFull()) {
        if (waiting == null) {
          waiting = keys.newPartitions(spec.fields, level);
        }
        waiting.add(batch.filter(row -> slots[row] == SlotPool.NONE));
      }
    }

    Batch compare(Batch batch) {
      int[] slots = keys.find(batch);
      return batch.filter(row -> take(slots[row]) == spec.intersect);
    }

    void compareSpilled(Consumer<Consumer<Batch>> first, Consumer<Batch> output) {
      try (HashPartitions undecided = keys.newPartitions(Positions.beside(spec.fields), level)) {
        first.accept(
            batch -> {
              int[] slots = keys.find(batch);
              undecided.add(batch.filter(row -> slots[row] == SlotPool.NONE));
              output.accept(
                  batch.filter(
                      row -> slots[row] != SlotPool.NONE && take(slots[row]) == spec.intersect));
            });
        keys.close();
        counts = new SlotLongs();
        for (int part = 0; part < HashPartitions.COUNT; part++) {
          try (SpillFile left = undecided.partition(part);
              SpillFile right = requireNonNull(waiting).partition(part)) {
            if (left.rows() > 0) {
              spec.compare(run, left::forEach, right::forEach, level + 1, output);
            }
          }
        }
      }
    }

    @Override
    public void close() {
      keys.close();
      if (waiting != null) {
        waiting.close();
      }
    }

    /** Whether a row of the slot is left, to stand for one of the first input. */
    private boolean take(int slot) {
      boolean found = slot != SlotPool.NONE && counts.get(slot) > 0;
      if (found && spec.all) {
        counts.set(slot, counts.get(slot) - 1);
      }
      return found;
    }
  }
}
