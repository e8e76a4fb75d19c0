package io.sluice.core.join;

import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.SingleInputOperator;
import io.sluice.core.state.SlotPool;
import java.util.Arrays;
import java.util.List;

/**
 * Collects a join's result as pairs of slots, whose values are gathered column by column when a
 * batch is passed on.
 */
final class JoinOutput {
  /** Has the rows' marks, and none of their columns. */
  final OutputBuffer marks;

  private final JoinRows rows;
  private int[] leftSlots = {};
  private int[] rightSlots = {};

  JoinOutput(JoinRows rows, OperatorContext context, Receiver output) {
    this.rows = rows;
    marks =
        new OutputBuffer(
            List.of(),
            context,
            SingleInputOperator.mapping(
                output, batch -> batch.withRows(rows.gather(leftSlots, rightSlots, batch.size()))));
  }

  void givePair(int leftSlot, int rightSlot, long start, boolean removal) {
    int row = marks.nextRow();
    if (row == leftSlots.length) {
      leftSlots = Arrays.copyOf(leftSlots, SlotPool.capacityFor(row));
      rightSlots = Arrays.copyOf(rightSlots, leftSlots.length);
    }
    leftSlots[row] = leftSlot;
    rightSlots[row] = rightSlot;
    marks.commit(start, removal);
  }

  void givePadded(int port, int slot, long start, boolean removal) {
    boolean left = port == JoinRows.LEFT;
    givePair(left ? slot : SideValues.PADDING, left ? SideValues.PADDING : slot, start, removal);
  }

  /**
   * Passes the rows on, so that none reads a dropped row, and frees those. Between updates only.
   */
  void freeDropped() {
    marks.advance(JoinOperator.NO_CTI);
    rows.side(JoinRows.LEFT).freeDropped();
    rows.side(JoinRows.RIGHT).freeDropped();
  }
}
