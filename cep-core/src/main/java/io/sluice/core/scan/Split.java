package io.sluice.core.scan;

import io.sluice.core.batch.Batch;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;

/**
 * The rows of one scan, or a run of them, which are the same whenever they are read. Columns are
 * numbered as in the scan. Different splits may be read on different threads at once.
 */
public interface Split {
  /** In place of a column: the time of each row. */
  int ROWTIME = -1;

  /** Rows of which nothing is known until they are read. */
  static Split of(Supplier<Iterator<Batch>> rows) {
    return (filter, timed) -> rows.get();
  }

  /**
   * The rows in their order, in batches that are not empty. It may block.
   *
   * @param filter rows that fail it may be left out
   * @param timed whether the batches' starts are wanted; if not, they may be anything
   */
  Iterator<Batch> read(ScanFilter filter, boolean timed);

  /** Tells it the filter of the query that is about to read it. */
  default void willRead(ScanFilter filter) {}

  /** How many rows it has, if that is known without reading them. */
  default OptionalLong rows() {
    return OptionalLong.empty();
  }

  /** Whether its rows are gone, so that reading fails unless the filter rules them out. */
  default boolean isLost() {
    return false;
  }

  /** Exact for its rows, if they are known without reading them. */
  default Optional<ColumnStatistics> statistics(int column) {
    return Optional.empty();
  }

  /**
   * The same rows as smaller splits, in order, less those in which none can pass the filter;
   * nothing if it cannot be cut. A history is cut into segments, and those into pages.
   */
  default Optional<List<Split>> parts(ScanFilter filter) {
    return Optional.empty();
  }
}
