package io.sluice.core.join;

import io.sluice.core.batch.Batch;
import io.sluice.core.operator.JoinCondition;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.state.SlotPool;

/** Runs an {@link IntervalJoinSpec}. The rows of each key are listed in order of time. */
final class IntervalJoinOperator extends JoinOperator {
  /** For each port, how long after one of its events a partner may start at the earliest. */
  private final long[] earliest;

  private final long[] latest;
  private final boolean hasCondition;
  private final Pairs pairs;
  private final OperatorContext context;

  IntervalJoinOperator(IntervalJoinSpec spec, OperatorContext context, Receiver output) {
    super(
        new JoinRows(
            spec.join(),
            left -> new FixedExpiries(left, spec.upper() + 1),
            right -> new FixedExpiries(right, 1 - spec.lower())),
        context,
        output);
    earliest = new long[] {spec.lower(), -spec.upper()};
    latest = new long[] {spec.upper(), -spec.lower()};
    JoinCondition condition = spec.join().condition();
    this.context = context;
    hasCondition = condition != null;
    pairs = new Pairs(rows, condition == null ? null : condition.create(context), context);
  }

  @Override
  void take(int port, Batch batch) {
    JoinSide own = rows.side(port);
    SideInput input = new SideInput(port, batch, own);
    for (int row = 0; row < batch.size(); row++) {
      boolean joins = input.joins(row);
      if (batch.isEndEdge(row) || !(joins || own.outer)) {
        continue;
      }
      long start = batch.starts()[row];
      // A partner is let go once the clock has passed the last time at which this could start.
      if (batch.isLate(row) && start < cti(JoinRows.other(port))) {
        context.late(batch, row, own.fields);
        continue;
      }
      int keySlot = rows.keySlot(input, row);
      int slot =
          own.add(keySlot, own.lists.lastBefore(keySlot, start + 1), input.stored, row, start);
      own.expiries.set(slot, own.expiries.get(slot));
      if (joins) {
        findCandidates(port, slot, keySlot, start);
      }
      if (pairs.size() >= Batch.PREFERRED_SIZE) {
        giveMatches();
      }
    }
    giveMatches();
  }

  private void findCandidates(int port, int slot, int keySlot, long start) {
    JoinSide other = rows.side(JoinRows.other(port));
    int partner = other.lists.firstFrom(keySlot, start + earliest[port]);
    while (other.start(partner) <= start + latest[port]) {
      if (hasCondition) {
        pairs.add(port, slot, partner, 0);
      } else {
        give(port == JoinRows.LEFT ? slot : partner, port == JoinRows.LEFT ? partner : slot);
      }
      partner = other.lists.next(partner);
    }
  }

  private void giveMatches() {
    pairs.test();
    for (int i = 0; i < pairs.size(); i++) {
      give(pairs.slot(JoinRows.LEFT, i), pairs.slot(JoinRows.RIGHT, i));
    }
    pairs.clear();
  }

  private void give(int leftSlot, int rightSlot) {
    JoinSide left = rows.side(JoinRows.LEFT);
    JoinSide right = rows.side(JoinRows.RIGHT);
    countPartner(left, leftSlot);
    countPartner(right, rightSlot);
    result.marks.beginUpdate();
    result.givePair(
        leftSlot, rightSlot, Math.max(left.start(leftSlot), right.start(rightSlot)), false);
  }

  private static void countPartner(JoinSide side, int slot) {
    if (side.outer) {
      side.partners.set(slot, side.partners.get(slot) + 1);
    }
  }

  @Override
  void catchUp(long clock) {
    for (long due = deadline(); due <= clock && due != NO_DEADLINE; due = deadline()) {
      expire(JoinRows.LEFT, due);
      expire(JoinRows.RIGHT, due);
    }
  }

  private void expire(int port, long time) {
    JoinSide side = rows.side(port);
    for (int slot = side.expiries.poll(time);
        slot != SlotPool.NONE;
        slot = side.expiries.poll(time)) {
      if (side.outer && side.partners.get(slot) == 0) {
        result.marks.beginUpdate();
        result.givePadded(port, slot, side.start(slot), false);
      }
      side.drop(slot);
    }
  }

  @Override
  long lag() {
    return Math.max(paddingDelay(JoinRows.LEFT), paddingDelay(JoinRows.RIGHT));
  }

  private long paddingDelay(int port) {
    return rows.side(port).outer ? Math.max(0, latest[port]) : 0;
  }

  @Override
  public long deadline() {
    return rows.earliestExpiry();
  }

  @Override
  public long stateBytes() {
    return rows.bytes();
  }
}
