package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.planner.spill.HeldState;
import java.util.ArrayList;
import java.util.List;

/** Batches that are held as they came. */
final class Batches implements HeldState {
  private static final long BYTES_PER_BATCH = 200;

  private List<Batch> batches = new ArrayList<>();
  private long rowCount;
  private long bytes;

  void add(Batch batch) {
    if (batch.size() > 0) {
      batches.add(batch);
      rowCount += batch.size();
      bytes += BYTES_PER_BATCH + batch.rows().estimateBytes() + (long) Long.BYTES * batch.size();
    }
  }

  List<Batch> list() {
    return batches;
  }

  List<Batch> takeAll() {
    List<Batch> taken = batches;
    batches = new ArrayList<>();
    rowCount = 0;
    bytes = 0;
    return taken;
  }

  long rowCount() {
    return rowCount;
  }

  @Override
  public long bytes() {
    return bytes;
  }
}
