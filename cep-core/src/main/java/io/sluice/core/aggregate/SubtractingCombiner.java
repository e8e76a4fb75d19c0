package io.sluice.core.aggregate;

import io.sluice.core.batch.ColumnBuilder;

/** Keeps a total for each group, for calls that can undo a merge. */
record SubtractingCombiner(Accumulators own, Accumulators totals) implements Combiner {
  @Override
  public void growGroups(int capacity) {
    totals.grow(capacity);
  }

  @Override
  public void enter(int group, int part) {
    totals.merge(group, own, part);
  }

  @Override
  public void leave(int group, int part) {
    totals.subtract(group, own, part);
  }

  @Override
  public void emptied(int group) {
    totals.clear(group);
  }

  @Override
  public void result(int group, ColumnBuilder target, int row) {
    totals.result(group, target, row);
  }

  @Override
  public long bytes(int groups, int parts) {
    return totals.bytes(groups);
  }
}
