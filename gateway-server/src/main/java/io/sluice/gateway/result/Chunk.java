package io.sluice.gateway.result;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.DoubleColumn;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.RowArrays;
import io.sluice.driver.frame.Frame;
import io.sluice.driver.frame.NamedType;
import io.sluice.gateway.wire.WireValues;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One batch in a result buffer, with the memory that it keeps alive. */
final class Chunk {
  /**
   * The objects around a batch or a column, which outweigh the values when rows come one by one.
   */
  private static final long OVERHEAD_BYTES = 64;

  private static final int SPARE_ROWS = 16;

  private final Batch batch;
  private final long bytes;
  private @Nullable Frame frame;

  Chunk(Batch given) {
    this.batch = isSparse(given) ? compact(given) : given;
    long eventTimes = (long) Long.BYTES * batch.size();
    this.bytes =
        batch.rows().estimateBytes()
            + eventTimes
            + OVERHEAD_BYTES * (1 + batch.rows().columns().size());
  }

  int size() {
    return batch.size();
  }

  boolean continuesUpdate(int row) {
    return batch.continuesUpdate(row);
  }

  long bytes() {
    return bytes;
  }

  Frame slice(int from, int to, List<NamedType> columns) {
    if (frame == null) {
      frame = WireValues.toFrame(batch, columns);
    }
    return new Frame(from, to, frame.vectors(), frame.removals(), frame.continuations());
  }

  /** Whether the batch's arrays are far longer than it is, and would hold more than is counted. */
  private static boolean isSparse(Batch batch) {
    int longest = batch.starts().length;
    for (Column column : batch.rows().columns()) {
      longest = Math.max(longest, capacity(column));
    }
    return longest > 2L * batch.size() + SPARE_ROWS;
  }

  private static int capacity(Column column) {
    if (column instanceof LongColumn longs) {
      return longs.values().length;
    }
    return column instanceof DoubleColumn doubles
        ? doubles.values().length
        : ((ObjectColumn) column).values().length;
  }

  private static Batch compact(Batch batch) {
    int size = batch.size();
    return new Batch(
            batch.rows().gather(RowArrays.range(0, size), size),
            Arrays.copyOf(batch.starts(), size))
        .withRemovals(trim(batch.removals(), size))
        .withContinuations(trim(batch.continuations(), size));
  }

  private static boolean @Nullable [] trim(boolean @Nullable [] marks, int size) {
    return marks == null ? null : Arrays.copyOf(marks, size);
  }
}
