package io.sluice.planner.plan;

import io.sluice.core.batch.Batch;
import io.sluice.core.scan.ScanFilter;
import io.sluice.planner.scan.RowStream;
import io.sluice.planner.scan.SerialStream;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;

/** A step of a plain SELECT. It reads its inputs itself: in any order, again, or only in part. */
public interface FiniteOperator extends Serializable {
  /** Gives all its rows, in batches that are not empty. It may be called many times in one run. */
  void run(List<PlanNode> inputs, FiniteRun run, Consumer<Batch> output);

  /**
   * Lends its rows to a reader, which reads them at most once. An operator that works on each batch
   * of its first input by itself does so as a step of that input's stream.
   *
   * @param wanted rows that fail it may be left out
   */
  default void open(
      List<PlanNode> inputs, FiniteRun run, ScanFilter wanted, Consumer<RowStream> reader) {
    reader.accept(new SerialStream(run.context(), output -> run(inputs, run, output)));
  }

  /**
   * Whether it needs the times or marks of its inputs' rows even if nothing needs those of its own.
   */
  default boolean usesTime() {
    return false;
  }

  /** One line for {@code EXPLAIN}. */
  String explain();

  /** Whether its rows come in the order of those of its first input. */
  default boolean keepsOrder() {
    return false;
  }
}
