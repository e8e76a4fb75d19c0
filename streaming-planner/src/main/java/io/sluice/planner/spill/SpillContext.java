package io.sluice.planner.spill;

import io.sluice.core.batch.Batch;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.Field;
import java.util.List;
import java.util.function.Consumer;

/** What state that can go to disk asks of its query. Only the query's own thread may call it. */
public interface SpillContext {
  OperatorContext context();

  /** Counts something as state until it is released. */
  void hold(HeldState state);

  void release(HeldState state);

  /** Whether something that is held has outgrown its share of the query's memory. */
  boolean mustSpill(HeldState state);

  /** How many bytes an operator may hold however much the others do. */
  long smallestShare();

  TemporaryFile newTemporaryFile();

  default OutputBuffer buffer(List<Field> fields, Consumer<Batch> output) {
    return new OutputBuffer(fields, context(), Receiver.untimed(output, () -> {}));
  }
}
