package io.sluice.core.aggregate;

import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.state.SlotLists;
import io.sluice.core.state.SlotPool;
import java.util.Arrays;
import java.util.function.Supplier;

/**
 * For parts that leave oldest first, at a constant cost on average. A group's list is split in two.
 * Each part at the front holds the total from itself to the split, and the back has one total. When
 * the front runs out, the whole list becomes the front.
 */
final class TwoStackCombiner implements Combiner {
  private final Accumulators own;
  private final Accumulators fronts;
  private final Accumulators backs;
  private final Accumulators scratch;
  private final SlotLists members;
  private int[] frontSizes = new int[0];

  TwoStackCombiner(Accumulators own, Supplier<Accumulators> more, SlotLists members) {
    this.own = own;
    this.members = members;
    fronts = more.get();
    backs = more.get();
    scratch = more.get();
    scratch.grow(1);
  }

  @Override
  public void growGroups(int capacity) {
    backs.grow(capacity);
    frontSizes = Arrays.copyOf(frontSizes, capacity);
  }

  @Override
  public void growParts(int capacity) {
    fronts.grow(capacity);
  }

  @Override
  public void enter(int group, int part) {
    backs.merge(group, own, part);
  }

  @Override
  public void leave(int group, int part) {
    if (frontSizes[group] == 0) {
      int later = SlotPool.NONE;
      for (int each = members.last(group); each != part; each = members.previous(each)) {
        fronts.merge(each, own, each);
        if (later != SlotPool.NONE) {
          fronts.merge(each, fronts, later);
        }
        later = each;
      }
      frontSizes[group] = members.size(group);
      backs.clear(group);
    }
    fronts.clear(part);
    frontSizes[group]--;
  }

  @Override
  public void result(int group, ColumnBuilder target, int row) {
    if (frontSizes[group] == 0) {
      backs.result(group, target, row);
      return;
    }
    try {
      scratch.merge(0, fronts, members.first(group));
      scratch.merge(0, backs, group);
      scratch.result(0, target, row);
    } finally {
      scratch.clear(0);
    }
  }

  @Override
  public long bytes(int groups, int parts) {
    return backs.bytes(groups) + fronts.bytes(parts);
  }
}
