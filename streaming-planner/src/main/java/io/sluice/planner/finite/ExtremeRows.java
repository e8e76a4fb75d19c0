package io.sluice.planner.finite;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.ranking.SortKey;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.spill.Positions;
import io.sluice.planner.statistic.ArgExtreme;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Of the rows of an {@link ArgExtreme}, which are a group's keys and then the arguments, gives each
 * group's best.
 */
final class ExtremeRows implements BatchStage {
  private final LeadingRows leaders;

  ExtremeRows(FiniteRun run, GroupLayout layout, int call, Consumer<Batch> output) {
    int value = layout.keys().size();
    boolean greatest =
        ((ArgExtreme) requireNonNull(layout.calls().get(call).user())).takesGreatest();
    LeadingRows.Spec spec =
        new LeadingRows.Spec(
            layout.stageOutput(call),
            IntStream.range(0, value).boxed().toList(),
            List.of(new SortKey(value + 1, greatest, false), new SortKey(value, greatest, false)),
            1);
    leaders = new LeadingRows(run, spec, batch -> output.accept(Positions.drop(batch)));
  }

  @Override
  public void add(Batch batch) {
    leaders.accept(batch);
  }

  @Override
  public void finish() {
    leaders.flush();
  }

  @Override
  public void close() {
    leaders.close();
  }
}
