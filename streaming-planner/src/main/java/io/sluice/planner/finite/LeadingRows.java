package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.spi.Field;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.scan.MergingSink;
import io.sluice.planner.spill.SpillingState;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Keeps the first {@code count} rows of each partition in some order, and gives them as they came.
 * If they outgrow memory it gives those that it has and begins anew, so it may give others too.
 */
final class LeadingRows extends SpillingState implements MergingSink {
  /** The order may name the time, as {@link RowBuffer#columnsOf} places it. */
  record Spec(List<Field> fields, List<Integer> partition, List<SortKey> order, int count) {}

  private final Spec spec;
  private final Consumer<Batch> output;
  private PartitionLeaders leaders;

  LeadingRows(FiniteRun run, Spec spec, Consumer<Batch> output) {
    super(run);
    this.spec = spec;
    this.output = output;
    leaders = new PartitionLeaders(spec);
  }

  @Override
  public void accept(Batch batch) {
    leaders.add(batch);
    if (mustSpill()) {
      flush();
    }
  }

  void flush() {
    leaders.give(output);
    leaders = new PartitionLeaders(spec);
  }

  @Override
  public Optional<Partial> newPartial(OperatorContext context) {
    PartitionLeaders own = new PartitionLeaders(spec);
    return Optional.of(
        new Partial() {
          @Override
          public void add(Batch batch) {
            own.add(batch);
          }

          @Override
          public long bytes() {
            return own.bytes();
          }

          @Override
          public void merge() {
            own.give(LeadingRows.this);
          }
        });
  }

  @Override
  public long bytes() {
    return leaders.bytes();
  }

  @Override
  protected void free() {
    leaders = new PartitionLeaders(spec);
  }
}
