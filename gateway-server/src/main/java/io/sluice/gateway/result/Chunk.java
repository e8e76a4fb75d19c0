package io.sluice.gateway.result;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.DoubleColumn;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.Rows;
import io.sluice.driver.frame.Frame;
import io.sluice.driver.frame.NamedType;
import io.sluice.gateway.wire.WireValues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows of one batch in a result buffer, with the memory that they keep alive. */
final class Chunk {
  /**
   * The objects around a batch or a column, which outweigh the values when rows come one by one.
   */
  private static final long OVERHEAD_BYTES = 64;

  private static final int SPARE_ROWS = 16;

  private final int size;
  private final List<Supplier<Column>> columns = new ArrayList<>();
  private final boolean @Nullable [] removals;
  private final boolean @Nullable [] continuations;
  private final long firstPosition;

  /** Absent if they are consecutive, or not wanted. */
  private final long @Nullable [] positions;

  private final long bytes;
  private @Nullable Frame frame;

  /** Rows that {@code willWait} for their reader are kept in a form that is smaller but slower. */
  Chunk(Batch batch, boolean willWait, boolean withPositions) {
    size = batch.size();
    removals = trim(batch.removals());
    continuations = trim(batch.continuations());
    firstPosition = batch.arrival(0);
    positions =
        withPositions && !batch.hasConsecutiveArrivals()
            ? IntStream.range(0, size).mapToLong(batch::arrival).toArray()
            : null;
    long held = OVERHEAD_BYTES + (positions == null ? 2L : 2L + Long.BYTES) * size;
    for (Column column : batch.rows().columns()) {
      JoinedTexts texts =
          willWait && size > SPARE_ROWS && column instanceof ObjectColumn objects
              ? JoinedTexts.of(objects, size)
              : null;
      if (texts == null) {
        Column kept = isSparse(capacity(column)) ? column.slice(0, size) : column;
        columns.add(() -> kept);
      } else {
        columns.add(texts::split);
      }
      held += OVERHEAD_BYTES + (texts == null ? column.estimateBytes(size) : texts.bytes());
    }
    bytes = held;
  }

  int size() {
    return size;
  }

  boolean continuesUpdate(int row) {
    return continuations != null && continuations[row];
  }

  long position(int row) {
    return positions == null ? firstPosition + row : positions[row];
  }

  long bytes() {
    return bytes;
  }

  Frame slice(int from, int to, List<NamedType> types) {
    if (frame == null) {
      frame =
          WireValues.toFrame(new Rows(size, columns.stream().map(Supplier::get).toList()), types);
    }
    return new Frame(from, to, frame.vectors(), removals, continuations);
  }

  /** Whether an array is far longer than the batch, and would hold more than is counted. */
  private boolean isSparse(int capacity) {
    return capacity > 2L * size + SPARE_ROWS;
  }

  private static int capacity(Column column) {
    if (column instanceof LongColumn longs) {
      return longs.values().length;
    }
    return column instanceof DoubleColumn doubles
        ? doubles.values().length
        : ((ObjectColumn) column).values().length;
  }

  private boolean @Nullable [] trim(boolean @Nullable [] marks) {
    return marks != null && isSparse(marks.length) ? Arrays.copyOf(marks, size) : marks;
  }
}
