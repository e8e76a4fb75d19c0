package io.sluice.planner.finite;

import io.sluice.core.ranking.SortKey;
import io.sluice.planner.over.WindowFrame;
import io.sluice.planner.spill.PagedRows;
import java.util.List;
import org.jspecify.annotations.Nullable;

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

  SortKey firstKey() {
    return order.get(0);
  }

  @Nullable Object valueOfFirstKey() {
    return cursor.box(position, firstKey().column());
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
}
