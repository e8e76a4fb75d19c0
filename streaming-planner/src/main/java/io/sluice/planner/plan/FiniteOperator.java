package io.sluice.planner.plan;

import io.sluice.core.batch.Batch;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;

/** A step of a plain SELECT. It reads its inputs itself: in any order, again, or only in part. */
public interface FiniteOperator extends Serializable {
  /** Gives all its rows, in batches that are not empty. It may be called many times in one run. */
  void run(List<PlanNode> inputs, FiniteRun run, Consumer<Batch> output);

  /** One line for {@code EXPLAIN}. */
  String explain();

  /** Whether its rows come in the order of those of its first input. */
  default boolean keepsOrder() {
    return false;
  }
}
