package io.sluice.core.aggregate;

import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.Values;
import io.sluice.core.state.SlotPool;
import java.util.Arrays;

/**
 * For parts that leave in any order, at a logarithmic cost. A group's parts form a treap in their
 * order of entry, in which each node holds the total of its subtree.
 */
final class TreeCombiner implements Combiner {
  private static final int NONE = SlotPool.NONE;
  private static final long BYTES_PER_NODE = Long.BYTES + 2 * Integer.BYTES;

  private final Accumulators own;
  private final Accumulators totals;
  private int[] roots = new int[0];
  private int[] left = new int[0];
  private int[] right = new int[0];
  private long[] sequence = new long[0];
  private long entered;

  TreeCombiner(Accumulators own, Accumulators totals) {
    this.own = own;
    this.totals = totals;
    totals.grow(1);
  }

  @Override
  public void growGroups(int capacity) {
    int old = roots.length;
    roots = Arrays.copyOf(roots, capacity);
    Arrays.fill(roots, old, capacity, NONE);
  }

  @Override
  public void growParts(int capacity) {
    totals.grow(totalOf(capacity));
    left = Arrays.copyOf(left, capacity);
    right = Arrays.copyOf(right, capacity);
    sequence = Arrays.copyOf(sequence, capacity);
  }

  @Override
  public void enter(int group, int part) {
    left[part] = NONE;
    right[part] = NONE;
    sequence[part] = entered++;
    roots[group] = join(roots[group], refresh(part));
  }

  @Override
  public void leave(int group, int part) {
    roots[group] = without(roots[group], part);
    totals.clear(totalOf(part));
  }

  @Override
  public void result(int group, ColumnBuilder target, int row) {
    totals.result(totalOf(roots[group]), target, row);
  }

  @Override
  public long bytes(int groups, int parts) {
    return totals.bytes(parts) + BYTES_PER_NODE * parts;
  }

  /** Slot 0 stays empty, as the total of no node. */
  private static int totalOf(int node) {
    return node + 1;
  }

  private int without(int node, int part) {
    if (node == part) {
      return join(left[node], right[node]);
    }
    if (sequence[part] < sequence[node]) {
      left[node] = without(left[node], part);
    } else {
      right[node] = without(right[node], part);
    }
    return refresh(node);
  }

  private int join(int earlier, int later) {
    if (earlier == NONE || later == NONE) {
      return earlier == NONE ? later : earlier;
    }
    if (priority(earlier) > priority(later)) {
      right[earlier] = join(right[earlier], later);
      return refresh(earlier);
    }
    left[later] = join(earlier, left[later]);
    return refresh(later);
  }

  /** Hashed twice, since one multiplication leaves evenly spaced numbers in long rising runs. */
  private int priority(int node) {
    return Values.hashLong(Values.hashLong(sequence[node]) * (sequence[node] | 1));
  }

  private int refresh(int node) {
    int total = totalOf(node);
    totals.clear(total);
    totals.merge(total, totals, totalOf(left[node]));
    totals.merge(total, own, node);
    totals.merge(total, totals, totalOf(right[node]));
    return node;
  }
}
