package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;

/** Takes batches, and gives what it makes of them at once or at their end. */
interface BatchStage extends AutoCloseable {
  void add(Batch batch);

  void finish();

  @Override
  void close();
}
