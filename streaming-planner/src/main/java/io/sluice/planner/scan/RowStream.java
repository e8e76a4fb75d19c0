package io.sluice.planner.scan;

import io.sluice.core.batch.Batch;
import java.util.function.Consumer;

/** The rows of a plan node, ready to be read. */
public interface RowStream {
  /**
   * Gives the rows in order on the caller's thread, in batches that are not empty. An exception
   * from the output stops the reading. The output may be a {@link MergingSink}.
   */
  void read(Consumer<Batch> output);

  RowStream through(RowStep step);
}
