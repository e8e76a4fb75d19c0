package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.join.Join;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotPool;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The right input of a {@link HashJoin}, with the rows of each key side by side. */
final class JoinTable implements FiniteRun.Held {
  /** The number of the row of NULLs, which stands for a missing partner. */
  static final int PADDING = 0;

  /** Some positions of {@link #rowAt}, from one up to the other. */
  record Range(int from, int to) {}

  private static final Range NONE = new Range(0, 0);

  private final Join join;
  private final HashJoin.@Nullable Nearest nearest;
  private final RowBuffer rows;
  private final KeyTable keys;
  private int[] firstOfKey = new int[0];
  private int[] byKey = new int[0];

  JoinTable(Join join, HashJoin.@Nullable Nearest nearest) {
    this.join = join;
    this.nearest = nearest;
    rows = new RowBuffer(join.right());
    keys = new KeyTable(Keys.fields(join.right(), join.rightKeys()));
  }

  void fillOnce(PlanNode input, FiniteRun run) {
    if (rows.size() == 0) {
      rows.add(new Batch(Rows.nulls(join.right()), new long[1]));
      run.read(input, rows::add);
      index(run.context());
    }
  }

  RowBuffer rows() {
    return rows;
  }

  int rowAt(int position) {
    return byKey[position];
  }

  /** The candidates for a row of the left input, whose key columns are given. */
  Range partners(Batch left, Column[] key, int row) {
    int slot = keys.find(key, row);
    if (slot == SlotPool.NONE) {
      return NONE;
    }
    Range all = new Range(firstOfKey[slot], firstOfKey[slot + 1]);
    return nearest == null ? all : nearest(nearest, left.column(nearest.leftColumn()), row, all);
  }

  @Override
  public long bytes() {
    return rows.bytes() + keys.bytes();
  }

  /** The rows that qualify come first, and the nearest is the last of them. */
  private Range nearest(HashJoin.Nearest wanted, Column value, int row, Range all) {
    if (value.isNull(row)) {
      return NONE;
    }
    Column others = rows.columns()[wanted.rightColumn()];
    int low = all.from;
    int high = all.to;
    while (low < high) {
      int middle = (low + high) >>> 1;
      int order = Keys.compare(others, byKey[middle], value, row);
      if (order == 0 ? wanted.orEqual() : (order > 0) == wanted.above()) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low == all.from ? NONE : new Range(low - 1, low);
  }

  private void index(OperatorContext context) {
    Column[] key = join.rightKeys().stream().map(i -> rows.columns()[i]).toArray(Column[]::new);
    int[] slots = new int[rows.size()];
    for (int row = 0; row < slots.length; row++) {
      slots[row] = canJoin(key, row) ? keys.add(key, row) : SlotPool.NONE;
      if (row % Batch.PREFERRED_SIZE == 0) {
        context.checkAlive();
      }
    }
    firstOfKey = new int[keys.size() + 1];
    for (int slot : slots) {
      if (slot != SlotPool.NONE) {
        firstOfKey[slot + 1]++;
      }
    }
    Arrays.parallelPrefix(firstOfKey, Integer::sum);
    int[] next = firstOfKey.clone();
    byKey = new int[firstOfKey[keys.size()]];
    for (int row : inOrder(context)) {
      if (slots[row] != SlotPool.NONE) {
        byKey[next[slots[row]]++] = row;
      }
    }
  }

  private int[] inOrder(OperatorContext context) {
    if (nearest == null) {
      return RowArrays.range(0, rows.size());
    }
    SortKey key = new SortKey(nearest.rightColumn(), nearest.above(), false);
    return new RowOrder(rows, List.of(key), false).sorted(context);
  }

  private boolean canJoin(Column[] key, int row) {
    return row != PADDING
        && !Keys.hasNull(key, row)
        && (nearest == null || !rows.columns()[nearest.rightColumn()].isNull(row));
  }
}
