package io.sluice.core.datawindow;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;

/** Runs a {@link DataWindow.LengthBatch}. */
final class LengthBatchOperator extends BatchOperator {
  private final long size;

  LengthBatchOperator(DataWindowSpec spec, long size, OperatorContext context, Receiver output) {
    super(spec, context, output);
    this.size = size;
  }

  @Override
  void arrive(Batch batch, Column[] input, Column[] key, int row) {
    long start = batch.dueAt(row);
    if (collect(input, row, start) == size) {
      release(start, batch.arrival(row));
    }
  }
}
