package io.sluice.planner.scan;

import io.sluice.core.batch.Batch;
import io.sluice.core.operator.OperatorContext;
import java.util.Optional;
import java.util.function.Consumer;

/** An output that lets other threads sum up runs of its batches, as a grouping does. */
public interface MergingSink extends Consumer<Batch> {
  /** What one thread has made of a run of batches. */
  interface Partial {
    void add(Batch batch);

    long bytes();

    /**
     * Has the effect that the batches would have had. Called in their turn, on the query's thread.
     */
    void merge();
  }

  /** For any thread. Nothing if it wants the batches themselves. */
  Optional<Partial> newPartial(OperatorContext context);
}
