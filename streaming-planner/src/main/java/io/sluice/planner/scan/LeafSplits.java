package io.sluice.planner.scan;

import io.sluice.core.batch.Batch;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/** Walks through the splits that cannot be cut, in order and no further than it is asked. */
final class LeafSplits {
  /** What a split that does not count its rows is taken to have. */
  private static final long ROWS_IF_UNKNOWN = Batch.PREFERRED_SIZE;

  private final ScanFilter filter;
  private final Deque<Iterator<Split>> path = new ArrayDeque<>();

  LeafSplits(List<Split> parts, ScanFilter filter) {
    this.filter = filter;
    path.push(parts.iterator());
  }

  boolean hasMore() {
    while (!path.isEmpty() && !path.getFirst().hasNext()) {
      path.pop();
    }
    return !path.isEmpty();
  }

  /** The next leaves, with about so many rows. A failure becomes a last leaf, which throws it. */
  List<Split> take(long rows) {
    List<Split> leaves = new ArrayList<>();
    try {
      for (long taken = 0; taken < rows && hasMore(); ) {
        Split next = path.getFirst().next();
        Optional<List<Split>> parts = next.parts(filter);
        if (parts.isPresent()) {
          path.push(parts.get().iterator());
        } else {
          leaves.add(next);
          taken += next.rows().orElse(ROWS_IF_UNKNOWN);
        }
      }
    } catch (RuntimeException | Error e) {
      path.clear();
      leaves.add(
          Split.of(
              () -> {
                throw e;
              }));
    }
    return leaves;
  }
}
