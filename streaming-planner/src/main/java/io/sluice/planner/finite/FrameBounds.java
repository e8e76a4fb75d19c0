package io.sluice.planner.finite;

import com.google.common.math.LongMath;
import com.google.common.primitives.Longs;
import io.sluice.core.ranking.SortKey;
import io.sluice.planner.over.WindowFrame;
import io.sluice.planner.spill.PagedRows;
import java.math.BigDecimal;

/**
 * Where the current row's frame begins and ends. Neither goes back within a partition, and each has
 * a cursor of its own, so that it reads a spilled page once however many frames there are.
 */
final class FrameBounds {
  private final WindowFrame frame;
  private final PagedRows.Cursor atStart;
  private final PagedRows.Cursor atEnd;
  private long start;
  private long end;

  FrameBounds(WindowFrame frame, PagedRows rows) {
    this.frame = frame;
    atStart = rows.newCursor();
    atEnd = rows.newCursor();
  }

  void begin(OverPartition partition) {
    start = partition.first();
    end = start;
  }

  /** Moves to the frame of the partition's current row. */
  void follow(OverPartition partition) {
    start = frame.from() == null ? partition.first() : bound(partition, frame.from(), false);
    end = frame.to() == null ? partition.end() : bound(partition, frame.to(), true);
  }

  long start() {
    return start;
  }

  /** The position after the frame, which is empty if that is not after its start. */
  long end() {
    return end;
  }

  private long bound(OverPartition partition, BigDecimal distance, boolean isEnd) {
    if (!frame.range()) {
      return Longs.constrainToRange(
          LongMath.saturatedAdd(partition.position() + (isEnd ? 1 : 0), distance.longValue()),
          partition.first(),
          partition.end());
    }
    Object value = distance.signum() == 0 ? null : partition.valueOfFirstKey();
    if (value == null) {
      return isEnd ? partition.afterPeers() : partition.firstPeer();
    }
    SortKey key = partition.firstKey();
    Object wanted = plus((Number) value, key.descending() ? distance.negate() : distance);
    PagedRows.Cursor cursor = isEnd ? atEnd : atStart;
    return PagedRows.search(
        isEnd ? end : start,
        partition.end(),
        other -> {
          int side = key.compare(cursor.box(other, key.column()), wanted);
          return side < 0 || (side == 0 && isEnd);
        });
  }

  private static Number plus(Number value, BigDecimal distance) {
    if (value instanceof Double real) {
      return real + distance.doubleValue();
    }
    return distance.add(
        value instanceof BigDecimal exact ? exact : BigDecimal.valueOf(value.longValue()));
  }
}
