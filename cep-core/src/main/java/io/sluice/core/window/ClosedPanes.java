package io.sluice.core.window;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.state.Keys;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The groups of closed panes, in storage. A pane is written in few pieces, so that closing it costs
 * little. They are the nodes of a trie on the hash of the key, and a key is in the deepest one on
 * its path. Those that late events use stay in the heap for a while.
 */
final class ClosedPanes {
  private static final int MOST_GROUPS_IN_NODE = 256;
  private static final int BITS_PER_LEVEL = 5;
  private static final int DEEPEST = 3;
  private static final long ROOT = 1;
  private static final long BYTES_PER_NODE = 600;
  private static final long MOST_BYTES_IN_HEAP = 4 << 20;

  private record Place(long pane, long node) {}

  private final Supplier<GroupTable> newTable;
  private final StoredBytes stored;

  /** A node is here or in storage, never in both. The least recently used is first. */
  private final Map<Place, GroupTable> loaded = new LinkedHashMap<>(16, 0.75f, true);

  /** The nodes that have been used since the last trim. */
  private final Set<Place> inUse = new HashSet<>();

  private long bytes;

  ClosedPanes(Supplier<GroupTable> newTable, StoredBytes stored) {
    this.newTable = newTable;
    this.stored = stored;
  }

  /** Stores the pane that starts at a time, of which it has nothing yet. */
  void put(long pane, GroupTable groups) {
    store(new Place(pane, ROOT), groups, RowArrays.range(0, groups.keys.size()));
  }

  /**
   * The piece of a pane that would have a key; null if there is none. Valid until {@link #trim}.
   */
  @Nullable GroupTable find(long pane, int hash) {
    for (int depth = DEEPEST; depth >= 0; depth--) {
      Place place = new Place(pane, nodeOf(hash, depth));
      GroupTable groups = loaded.get(place);
      if (groups != null) {
        inUse.add(place);
        return groups;
      }
      StateReader state = stored.take(place.node, pane);
      if (state != null) {
        groups = newTable.get();
        groups.read(state);
        return hold(place, groups);
      }
    }
    return null;
  }

  void add(long pane, Column[] key, Column[] input, long[] starts, int row) {
    GroupTable groups = find(pane, Keys.hash(key, row));
    if (groups == null) {
      groups = hold(new Place(pane, ROOT), newTable.get());
    }
    bytes -= groups.bytes();
    groups.add(key, input, starts, row, row + 1, new int[1]);
    bytes += groups.bytes();
  }

  /**
   * Keeps what the last event has used however large it is, as the next of an upload needs it too.
   */
  void trim() {
    shrinkTo(MOST_BYTES_IN_HEAP);
    inUse.clear();
  }

  void flush() {
    shrinkTo(0);
  }

  /** Forgets the panes that start at or before a time. */
  void dropThrough(long time) {
    stored.dropThrough(time);
  }

  private GroupTable hold(Place place, GroupTable groups) {
    loaded.put(place, groups);
    inUse.add(place);
    bytes += BYTES_PER_NODE + groups.bytes();
    return groups;
  }

  private void shrinkTo(long most) {
    for (var oldest = loaded.entrySet().iterator(); bytes > most && oldest.hasNext(); ) {
      Map.Entry<Place, GroupTable> entry = oldest.next();
      GroupTable groups = entry.getValue();
      if (inUse.contains(entry.getKey()) && groups.keys.size() <= MOST_GROUPS_IN_NODE) {
        continue;
      }
      bytes -= BYTES_PER_NODE + groups.bytes();
      store(entry.getKey(), groups, RowArrays.range(0, groups.keys.size()));
      oldest.remove();
    }
  }

  private void store(Place place, GroupTable groups, int[] slots) {
    int depth = (Long.SIZE - 1 - Long.numberOfLeadingZeros(place.node)) / BITS_PER_LEVEL;
    if (slots.length <= MOST_GROUPS_IN_NODE || depth == DEEPEST) {
      StateWriter state = new StateWriter();
      groups.write(slots, state);
      stored.put(place.node, place.pane, state);
      return;
    }
    long[] children = new long[slots.length];
    for (int index = 0; index < slots.length; index++) {
      int hash = Keys.hash(groups.keys.columnsAt(slots[index]), slots[index]);
      children[index] = (nodeOf(hash, depth + 1) << Integer.SIZE) | slots[index];
    }
    Arrays.sort(children);
    for (int from = 0, to = 0; from < children.length; from = to) {
      long node = children[from] >> Integer.SIZE;
      while (to < children.length && children[to] >> Integer.SIZE == node) {
        to++;
      }
      store(
          new Place(place.pane, node),
          groups,
          Arrays.stream(children, from, to).mapToInt(each -> (int) each).toArray());
    }
  }

  /** A 1, and then the first bits of the hash. */
  private static long nodeOf(int hash, int depth) {
    return ((ROOT << Integer.SIZE) | Integer.toUnsignedLong(hash))
        >>> (Integer.SIZE - BITS_PER_LEVEL * depth);
  }
}
