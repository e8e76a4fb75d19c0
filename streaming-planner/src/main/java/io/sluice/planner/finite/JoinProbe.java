package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.join.Join;
import io.sluice.core.operator.JoinCondition;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.state.KeyCache;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotPool;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Pairs the left rows of a {@link HashJoin} with its table, and keeps them in order. */
final class JoinProbe {
  private static final int PAIRS_AT_ONCE = 1024;
  private static final int FEW_PAIRS = 16;

  /** Row numbers of a left batch and of the table. A join of a few rows allocates little. */
  private static final class Pairs {
    int[] left = {};
    int[] right = {};
    int count;

    /** Whether they are now full. */
    boolean add(int leftRow, int rightRow) {
      if (count == left.length) {
        left = Arrays.copyOf(left, count == 0 ? FEW_PAIRS : PAIRS_AT_ONCE);
        right = Arrays.copyOf(right, left.length);
      }
      left[count] = leftRow;
      right[count++] = rightRow;
      return count == PAIRS_AT_ONCE;
    }
  }

  private final Join join;
  private final HashJoin.Time time;
  private final JoinTable table;
  private final OperatorContext context;
  private final Consumer<Batch> output;
  private final JoinCondition.@Nullable Matcher condition;
  private final KeyCache finder;

  /** Whether a left row has at most one partner, which its key alone finds. */
  private final boolean looksUp;

  private final Pairs candidates = new Pairs();
  private final Pairs results = new Pairs();
  private int[] passed = {};
  private final BitSet joined = new BitSet();

  /** The first row of the left batch that has been given neither with a partner nor padded. */
  private int unsettled;

  JoinProbe(HashJoin spec, JoinTable table, OperatorContext context, Consumer<Batch> output) {
    this.join = spec.join();
    this.time = spec.time();
    this.table = table;
    this.context = context;
    this.output = output;
    finder = table.newFinder();
    looksUp =
        table.mostPartners() <= 1
            && spec.nearest() == null
            && join.condition() == null
            && !join.type().padsRightRows();
    this.condition = join.condition() == null ? null : join.condition().create(context);
  }

  void join(Batch left) {
    int[] slots = finder.find(Keys.columns(left.rows(), join.leftKeys()), left.size());
    if (looksUp) {
      lookUp(left, slots);
      return;
    }
    unsettled = 0;
    for (int row = 0; row < left.size(); row++) {
      JoinTable.Range partners = table.partners(left, row, slots[row]);
      for (int position = partners.from(); position < partners.to(); position++) {
        if (candidates.add(row, table.rowAt(position))) {
          test(left);
        }
      }
    }
    test(left);
    padUpTo(left, left.size());
    flush(left);
  }

  /** Gives the table's rows that found no partner, if the join keeps them. */
  void finish() {
    if (join.type().padsRightRows()) {
      int[] alone = IntStream.range(1, table.size()).filter(i -> !joined.get(i)).toArray();
      Rows nulls = Rows.nulls(join.left());
      table
          .read(alone)
          .forEachRemaining(
              right ->
                  output.accept(
                      right.withRows(
                          nulls.gather(new int[right.size()], right.size()).beside(right.rows()))));
    }
  }

  /** Where every row is kept, the left columns pass with no copy. */
  private void lookUp(Batch left, int[] slots) {
    int[] kept = new int[left.size()];
    int count = 0;
    boolean pads = join.type().padsLeftRows();
    for (int row = 0; row < left.size(); row++) {
      int slot = slots[row];
      if (slot != SlotPool.NONE || pads) {
        kept[count] = row;
        slots[count++] = slot == SlotPool.NONE ? JoinTable.PADDING : table.onlyRow(slot);
      }
    }
    output.accept(pair(count == left.size() ? left : gather(left, kept, count), slots));
  }

  private void test(Batch left) {
    context.checkAlive();
    if (passed.length < candidates.count) {
      passed = RowArrays.range(0, candidates.left.length);
    }
    int count =
        condition == null || candidates.count == 0
            ? candidates.count
            : condition.select(gather(left, candidates).rows(), passed);
    for (int i = 0; i < count; i++) {
      int row = candidates.left[passed[i]];
      int partner = candidates.right[passed[i]];
      padUpTo(left, row);
      unsettled = row + 1;
      if (join.type().padsRightRows()) {
        joined.set(partner);
      }
      give(left, row, partner);
    }
    candidates.count = 0;
  }

  private void padUpTo(Batch left, int row) {
    while (join.type().padsLeftRows() && unsettled < row) {
      give(left, unsettled++, JoinTable.PADDING);
    }
  }

  private void give(Batch left, int row, int partner) {
    if (results.add(row, partner)) {
      flush(left);
    }
  }

  private void flush(Batch left) {
    output.accept(gather(left, results));
    results.count = 0;
  }

  private Batch gather(Batch left, Pairs pairs) {
    return pair(gather(left, pairs.left, pairs.count), pairs.right);
  }

  private static Batch gather(Batch left, int[] rows, int count) {
    return new Batch(left.rows().gather(rows, count), RowArrays.gather(left.starts(), rows, count));
  }

  /** Puts each row's partner beside it. */
  private Batch pair(Batch left, int[] partners) {
    long[] starts = left.starts();
    if (time != HashJoin.Time.LEFT) {
      starts = Arrays.copyOf(starts, left.size());
      long[] times = table.times();
      for (int row = 0; row < starts.length; row++) {
        if (partners[row] != JoinTable.PADDING
            && (time == HashJoin.Time.RIGHT || times[partners[row]] > starts[row])) {
          starts[row] = times[partners[row]];
        }
      }
    }
    return new Batch(left.rows().beside(table.gather(partners, left.size())), starts);
  }
}
