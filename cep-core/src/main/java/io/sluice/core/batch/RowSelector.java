package io.sluice.core.batch;

import static java.util.Objects.requireNonNull;

import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Selects rows from one batch after another, and keeps their updates apart also where an update
 * spans batches and loses its first rows. It must be shown every batch.
 */
public final class RowSelector {
  /** Whether a row of the last update so far has been selected. */
  private boolean updateHasRow;

  /** As {@link Batch#select(int[], int, Rows)}, for a count of at least 1. */
  public Batch select(Batch batch, int[] selected, int count, Rows newRows) {
    Batch result = batch.select(selected, count, newRows);
    if (!updateHasRow && result.continuesUpdate(0)) {
      boolean[] continuations = requireNonNull(result.continuations()).clone();
      continuations[0] = false;
      result = result.withContinuations(continuations);
    }
    updateHasRow = continuesToEnd(batch, selected[count - 1] + 1);
    return result;
  }

  /** As {@link Batch#filter}. */
  public Batch filter(Batch batch, IntPredicate test) {
    int[] rows = IntStream.range(0, batch.size()).filter(test).toArray();
    if (rows.length == 0) {
      skip(batch);
      return batch.select(rows, 0);
    }
    return select(batch, rows, rows.length, batch.rows().gather(rows, rows.length));
  }

  /** Takes note of a batch of which no row is selected. */
  public void skip(Batch batch) {
    updateHasRow = updateHasRow && continuesToEnd(batch, 0);
  }

  private static boolean continuesToEnd(Batch batch, int from) {
    for (int row = from; row < batch.size(); row++) {
      if (!batch.continuesUpdate(row)) {
        return false;
      }
    }
    return true;
  }
}
