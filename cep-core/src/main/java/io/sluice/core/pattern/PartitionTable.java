package io.sluice.core.pattern;

import static java.util.Objects.requireNonNull;

import io.sluice.core.state.SlotPool;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The partitions, by the slots of their keys. With many keys, a step's time goes into fetching its
 * partition from memory. So one that is small is no object, but a number and a few cells in arrays
 * that all keys share, and one object stands for each of them in turn.
 */
final class PartitionTable {
  /** In the place of a digest: the partition is an object. */
  private static final int LARGE = -1;

  private static final int WIDEST_SHARED_ROW = 6;
  private static final long BYTES_PER_OBJECT = 128;

  private final Workspace workspace;

  /** For each key; 0 if rows are too wide or hold objects, so that all partitions are large. */
  private final int sharedCells;

  private int[] digests = {};
  private long[] cells = {};
  private @Nullable Partition[] large = {};
  private Partition small;

  /** Only there so that the reads of {@link #fetch} are not optimised away. */
  @SuppressWarnings("unused")
  private long fetched;

  PartitionTable(Workspace workspace) {
    this.workspace = workspace;
    RowFormat format = workspace.format;
    sharedCells =
        format.objectWidth == 0 && format.width <= WIDEST_SHARED_ROW
            ? RowRing.LEAST_CAPACITY * format.width
            : 0;
    small = new Partition(workspace);
  }

  /** Makes room for the slots below the limit. */
  void reserve(int limit) {
    if (limit > digests.length) {
      digests = Arrays.copyOf(digests, limit);
      large = Arrays.copyOf(large, limit);
      cells = Arrays.copyOf(cells, Math.multiplyExact(limit, sharedCells));
      small.cells = cells;
    }
  }

  /** Reads some partitions in a loop of their own, in which the cache misses overlap. */
  void fetch(int[] slots, int count) {
    long sum = 0;
    for (int i = 0; i < count; i++) {
      int slot = slots[i];
      if (slot != SlotPool.NONE && digests[slot] == LARGE) {
        long[] own = requireNonNull(large[slot]).cells;
        sum += own[own.length - 1];
      } else if (slot != SlotPool.NONE && sharedCells > 0) {
        sum += cells[slot * sharedCells] + cells[(slot + 1) * sharedCells - 1];
      }
    }
    fetched = sum;
  }

  /** Whether the partition is as a new one. */
  boolean isUnused(int slot) {
    return digests[slot] == 0;
  }

  /** The partition, to read until the next is asked for. */
  Partition get(int slot) {
    int digest = digests[slot];
    if (digest == LARGE) {
      return requireNonNull(large[slot]);
    }
    small.load(slot, digest);
    return small;
  }

  /** The partition, to change and then {@link #put} back before any other is asked for. */
  Partition open(int slot) {
    Partition partition = get(slot);
    if (sharedCells == 0) {
      partition.ownCells();
    }
    return partition;
  }

  void put(Partition partition) {
    int slot = partition.keySlot;
    if (digests[slot] == LARGE) {
      // Not as soon as it fits, or one at the border would go to and fro.
      if (sharedCells > 0 && partition.size() <= 1 && partition.isSmall()) {
        partition.copyTo(cells);
        remove(slot);
        digests[slot] = partition.digest();
      }
    } else if (partition.isSmall() && !partition.ownsCells()) {
      digests[slot] = partition.digest();
    } else {
      partition.ownCells();
      workspace.bytes += BYTES_PER_OBJECT;
      digests[slot] = LARGE;
      large[slot] = partition;
      small = new Partition(workspace);
      small.cells = cells;
    }
    if (digests[slot] == LARGE && partition.isIdle()) {
      remove(slot);
    }
  }

  /** Leaves the slot as if it had never been used. */
  void remove(int slot) {
    if (digests[slot] == LARGE) {
      workspace.bytes -= BYTES_PER_OBJECT + requireNonNull(large[slot]).arrayBytes();
      large[slot] = null;
    }
    digests[slot] = 0;
  }

  /** What each key takes here, besides what the workspace counts. */
  long bytesPerKey() {
    return 2L * Integer.BYTES + (long) Long.BYTES * sharedCells;
  }
}
