package io.sluice.planner.scan;

import io.sluice.core.batch.Batch;
import io.sluice.core.operator.OperatorContext;
import java.util.function.Consumer;

/** Rows that the query's own thread makes, when the {@code producer} is given an output. */
public record SerialStream(OperatorContext context, Consumer<Consumer<Batch>> producer)
    implements RowStream {
  @Override
  public void read(Consumer<Batch> output) {
    producer.accept(checked(context, output));
  }

  @Override
  public RowStream through(RowStep step) {
    return through(context, this, step);
  }

  static RowStream through(OperatorContext context, RowStream input, RowStep step) {
    return new SerialStream(context, output -> input.read(step.create(context, output)));
  }

  /** Drops empty batches, and notices at each that the query has been stopped. */
  static Consumer<Batch> checked(OperatorContext context, Consumer<Batch> output) {
    return batch -> {
      context.checkAlive();
      if (batch.size() > 0) {
        output.accept(batch);
      }
    };
  }
}
