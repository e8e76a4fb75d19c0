package io.sluice.core.aggregate;

import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.state.SlotLists;
import io.sluice.core.state.SlotPool;

/**
 * Merges all the parts when a result is wanted. For calls that keep their values, where that costs
 * about as much as the result is long, and partial totals would hold each value many times.
 */
record WalkingCombiner(Accumulators own, Accumulators scratch, SlotLists members)
    implements Combiner {
  WalkingCombiner {
    scratch.grow(1);
  }

  @Override
  public void result(int group, ColumnBuilder target, int row) {
    try {
      for (int part = members.first(group); part != SlotPool.NONE; part = members.next(part)) {
        scratch.merge(0, own, part);
      }
      scratch.result(0, target, row);
    } finally {
      scratch.clear(0);
    }
  }

  @Override
  public long bytes(int groups, int parts) {
    return 0;
  }
}
