package io.sluice.planner.scan;

import io.sluice.core.batch.Batch;
import io.sluice.core.operator.OperatorContext;
import java.util.OptionalInt;
import java.util.function.Consumer;

/** Work on each batch that needs no other batch, such as a filter. Safe for many threads. */
public interface RowStep {
  /** One thread's instance. It may give batches that are empty. */
  Consumer<Batch> create(OperatorContext context, Consumer<Batch> output);

  /** The input column that an output column is, if any. Either may be {@link Split#ROWTIME}. */
  default OptionalInt origin(int column) {
    return OptionalInt.empty();
  }

  /** Whether it gives each row once. */
  default boolean keepsAllRows() {
    return false;
  }

  /**
   * Whether several instances may share the batches. Each must give for a batch what any other
   * would, and not many more rows than it got.
   */
  default boolean isParallel() {
    return true;
  }
}
