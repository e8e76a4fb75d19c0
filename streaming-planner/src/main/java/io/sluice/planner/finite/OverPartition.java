package io.sluice.planner.finite;

import com.google.common.math.LongMath;
import com.google.common.primitives.Longs;
import io.sluice.core.ranking.SortKey;
import io.sluice.planner.over.WindowFrame;
import io.sluice.planner.spill.PagedRows;
import java.math.BigDecimal;
import java.util.List;

/** The rows of one partition of an OVER, and the current one. Positions count the rows of all. */
final class OverPartition {
  private final PagedRows.Cursor cursor;
  private final List<SortKey> order;
  private long first;
  private long end;
  private long position;
  private long firstPeer;

  /** Not above the position until it has been asked for. */
  private long afterPeers;

  private long peerGroups;

  OverPartition(PagedRows rows, List<SortKey> order) {
    cursor = rows.newCursor();
    this.order = order;
  }

  void begin(long from, long to) {
    first = from;
    end = to;
    afterPeers = from;
    peerGroups = 0;
  }

  void moveTo(long next) {
    position = next;
  }

  long first() {
    return first;
  }

  long end() {
    return end;
  }

  long position() {
    return position;
  }

  /** The first position that sorts like the current row. */
  long firstPeer() {
    findPeers();
    return firstPeer;
  }

  long afterPeers() {
    findPeers();
    return afterPeers;
  }

  /** How many different places in the order there are, up to the current row. */
  long peerGroups() {
    findPeers();
    return peerGroups;
  }

  /**
   * Where the current row's frame begins. Neither this nor its end goes back from one row to the
   * next.
   *
   * @param earliest a position of the partition that is not after it
   */
  long frameStart(WindowFrame frame, long earliest) {
    return frame.from() == null ? first : bound(frame.range(), frame.from(), earliest, false);
  }

  /** The position after the frame, which is empty if that is not after its start. */
  long frameEnd(WindowFrame frame, long earliest) {
    return frame.to() == null ? end : bound(frame.range(), frame.to(), earliest, true);
  }

  /** Whether EXCLUDE takes a row out of the current row's frame. */
  boolean excludes(WindowFrame frame, long other) {
    return switch (frame.exclusion()) {
      case NO_OTHERS -> false;
      case CURRENT_ROW -> other == position;
      case GROUP -> isPeer(other);
      case TIES -> other != position && isPeer(other);
    };
  }

  private boolean isPeer(long other) {
    return other >= firstPeer() && other < afterPeers;
  }

  private void findPeers() {
    while (afterPeers <= position) {
      firstPeer = afterPeers;
      afterPeers = cursor.endOfRun(firstPeer, end, order);
      peerGroups++;
    }
  }

  private long bound(boolean range, BigDecimal distance, long earliest, boolean isEnd) {
    if (!range) {
      return Longs.constrainToRange(
          LongMath.saturatedAdd(position + (isEnd ? 1 : 0), distance.longValue()), first, end);
    }
    Object value = distance.signum() == 0 ? null : cursor.box(position, order.get(0).column());
    if (value == null) {
      return isEnd ? afterPeers() : firstPeer();
    }
    SortKey key = order.get(0);
    Object wanted = plus((Number) value, key.descending() ? distance.negate() : distance);
    return PagedRows.search(
        earliest,
        end,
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
