package io.sluice.engine.query;

import io.sluice.core.batch.Batch;
import io.sluice.core.operator.Receiver;
import io.sluice.engine.api.ResultSink;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Hands the rows of a query's last operator to its sink. */
final class QueryOutput implements Receiver {
  private final ResultSink sink;
  private final BooleanSupplier stop;
  private final AtomicLong rows = new AtomicLong();
  private @Nullable Batch unfinished;

  /** At the end it stops the query; {@code stop} says whether nothing else had. */
  QueryOutput(ResultSink sink, BooleanSupplier stop) {
    this.sink = sink;
    this.stop = stop;
  }

  long rows() {
    return rows.get();
  }

  @Override
  public void accept(Batch batch) {
    unfinished = batch.endsMidUpdate() ? batch : null;
    sink.rows(batch);
    rows.addAndGet(batch.size());
  }

  @Override
  public void advance(long cti) {
    // An empty batch tells a listener that the rest of the update was filtered away.
    if (unfinished != null) {
      accept(unfinished.select(new int[0], 0).withEndsMidUpdate(false));
    }
  }

  @Override
  public void finish() {
    if (stop.getAsBoolean()) {
      sink.end();
    }
  }
}
