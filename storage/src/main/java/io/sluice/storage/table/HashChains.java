package io.sluice.storage.table;

import com.google.common.math.IntMath;
import com.google.common.primitives.ImmutableIntArray;
import com.google.common.primitives.Ints;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows of a {@link HeapRows} by the hash of their first column, for its snapshots. Their
 * readers build it as they need it, so it costs the writer nothing. Safe for many threads.
 */
final class HashChains {
  // Positions plus one: by bucket the newest row, and by row the one before it in its bucket.
  private int[] newest = {};
  private int[] older = {};
  private int linked;

  /** Rows that were gone after so many removals may have been unlinked. */
  private int pruned;

  /**
   * The rows of a snapshot that have a hash, in order; null if the snapshot is too old to ask.
   *
   * @param removals how many there had been at the snapshot
   */
  synchronized int @Nullable [] find(
      int hash, int[] hashes, int size, int removals, IntPredicate isPresent) {
    if (removals < pruned || size < linked) {
      return null;
    }
    pruned = removals;
    link(hashes, size);
    ImmutableIntArray.Builder found = ImmutableIntArray.builder();
    int bucket = bucketOf(hash);
    for (int later = 0, at = newest[bucket]; at != 0; at = older[at - 1]) {
      if (isPresent.test(at - 1)) {
        later = at;
        if (hashes[at - 1] == hash) {
          found.add(at - 1);
        }
      } else if (later == 0) {
        newest[bucket] = older[at - 1];
      } else {
        older[later - 1] = older[at - 1];
      }
    }
    int[] rows = found.build().toArray();
    Ints.reverse(rows);
    return rows;
  }

  private void link(int[] hashes, int size) {
    if (older.length <= size) {
      newest = new int[IntMath.ceilingPowerOfTwo(size + 1)];
      older = new int[newest.length];
      linked = 0;
    }
    for (; linked < size; linked++) {
      int bucket = bucketOf(hashes[linked]);
      older[linked] = newest[bucket];
      newest[bucket] = linked + 1;
    }
  }

  private int bucketOf(int hash) {
    return (int) ((hash * 0x9E3779B97F4A7C15L) >>> 32) & (newest.length - 1);
  }
}
