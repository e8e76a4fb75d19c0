package io.sluice.core.lookup;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.join.Join;
import io.sluice.core.operator.JoinCondition;
import io.sluice.core.operator.OperatorContext;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A batch's rows with the slots of their keys' rows, which have yet to meet the condition. */
final class PairCandidates {
  /** Where the slots are. In an outer join, slot 0 is a row of NULLs. */
  interface Partners {
    Rows gather(int[] slots, int count);
  }

  private static final int PADDING = 0;

  private final boolean pads;
  private final JoinCondition.@Nullable Matcher condition;
  private final Partners partners;
  private final OperatorContext context;
  private final Rows left;
  private final TableProbe.Sink sink;
  private int[] rows;
  private int[] slots;
  private int size;

  /** The rows before this one have a partner, or their padding. */
  private int served;

  PairCandidates(
      Join join,
      JoinCondition.@Nullable Matcher condition,
      Partners partners,
      OperatorContext context,
      Rows left,
      TableProbe.Sink sink) {
    this.pads = join.type().padsLeftRows();
    this.condition = condition;
    this.partners = partners;
    this.context = context;
    this.left = left;
    this.sink = sink;
    this.rows = new int[left.size()];
    this.slots = new int[left.size()];
  }

  void add(int row, int slot) {
    if (size == rows.length) {
      makeRoom(row);
    }
    rows[size] = row;
    slots[size++] = slot;
  }

  void flush(int complete) {
    if (condition != null && size > 0) {
      test(condition);
    }
    if (pads) {
      givePadded(complete);
    } else {
      sink.accept(rows, partners.gather(slots, size), complete);
    }
    size = 0;
    context.checkAlive();
  }

  private void makeRoom(int row) {
    if (size >= Batch.PREFERRED_SIZE) {
      flush(row);
    } else {
      rows = Arrays.copyOf(rows, 2 * size);
      slots = Arrays.copyOf(slots, 2 * size);
    }
  }

  private void test(JoinCondition.Matcher matcher) {
    int[] passed = new int[size];
    size =
        matcher.select(
            PairOutput.pick(left, rows, size).beside(partners.gather(slots, size)), passed);
    for (int kept = 0; kept < size; kept++) {
      rows[kept] = rows[passed[kept]];
      slots[kept] = slots[passed[kept]];
    }
  }

  private void givePadded(int complete) {
    int[] allRows = new int[size + Math.max(0, complete - served)];
    int[] allSlots = new int[allRows.length];
    int count = 0;
    for (int pair = 0; pair <= size; pair++) {
      for (int next = pair < size ? rows[pair] : complete; served < next; served++) {
        allRows[count] = served;
        allSlots[count++] = PADDING;
      }
      if (pair < size) {
        allRows[count] = rows[pair];
        allSlots[count++] = slots[pair];
        served = rows[pair] + 1;
      }
    }
    sink.accept(allRows, partners.gather(allSlots, count), complete);
  }
}
