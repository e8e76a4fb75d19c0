package io.sluice.planner.finite;

import com.google.common.primitives.Ints;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.join.Join;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.state.KeyCache;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotPool;
import io.sluice.planner.spill.HeldState;
import io.sluice.planner.spill.RowBuffer;
import io.sluice.planner.spill.RowOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The right input of a {@link HashJoin}, with the rows of each key side by side. Once it is
 * complete, many threads may read it.
 */
final class JoinTable implements HeldState {
  /** The number of the row of NULLs, which stands for a missing partner. */
  static final int PADDING = 0;

  /** Some positions of {@link #rowAt}, from one up to the other. */
  record Range(int from, int to) {}

  private static final Range NONE = new Range(0, 0);

  /** The objects of a table up to this size are given as ids, which a grouping finds faster. */
  private static final int MOST_ROWS_AS_DICTIONARY = 1 << 13;

  private final Join join;
  private final HashJoin.@Nullable Nearest nearest;
  private final RowBuffer rows;
  private final KeyTable keys;
  private int[] slots = {SlotPool.NONE};
  private boolean complete;
  private int mostPartners;
  private int[] firstOfKey = new int[0];
  private int[] byKey = new int[0];

  JoinTable(Join join, HashJoin.@Nullable Nearest nearest) {
    this.join = join;
    this.nearest = nearest;
    rows = new RowBuffer(join.right());
    keys = new KeyTable(Keys.fields(join.right(), join.rightKeys()));
    rows.add(new Batch(Rows.nulls(join.right()), new long[1]));
  }

  void add(Batch batch) {
    Column[] key = Keys.columns(batch.rows(), join.rightKeys());
    slots = Ints.ensureCapacity(slots, rows.size() + batch.size(), rows.size());
    for (int row = 0; row < batch.size(); row++) {
      boolean canJoin =
          Keys.canMatch(key, row)
              && (nearest == null || !batch.column(nearest.rightColumn()).isNull(row));
      slots[rows.size() + row] = canJoin ? keys.add(key, row) : SlotPool.NONE;
    }
    rows.add(batch);
  }

  /** Called after the last row has been added. */
  void complete(OperatorContext context) {
    firstOfKey = new int[keys.size() + 1];
    for (int row = 0; row < rows.size(); row++) {
      if (slots[row] != SlotPool.NONE) {
        mostPartners = Math.max(mostPartners, ++firstOfKey[slots[row] + 1]);
      }
    }
    for (int slot = 0; slot < keys.size(); slot++) {
      firstOfKey[slot + 1] += firstOfKey[slot];
    }
    int[] next = firstOfKey.clone();
    byKey = new int[firstOfKey[keys.size()]];
    for (int row : inOrder(context)) {
      if (slots[row] != SlotPool.NONE) {
        byKey[next[slots[row]]++] = row;
      }
    }
    slots = new int[0];
    complete = true;
  }

  boolean isComplete() {
    return complete;
  }

  /** The most candidates that a left row can have. */
  int mostPartners() {
    return nearest == null ? mostPartners : 1;
  }

  /** For one thread to find the slots of left rows. */
  KeyCache newFinder() {
    return new KeyCache(keys.reader(), Keys.fields(join.right(), join.rightKeys()));
  }

  /** How many rows it has, with the {@link #PADDING}. */
  int size() {
    return rows.size();
  }

  /** The given rows in batches. */
  Iterator<Batch> read(int[] numbers) {
    return rows.read(numbers, numbers.length);
  }

  /** The values of the first {@code count} of the given rows. */
  Rows gather(int[] numbers, int count) {
    List<Column> columns = new ArrayList<>();
    int[] ids = size() <= MOST_ROWS_AS_DICTIONARY ? Arrays.copyOf(numbers, count) : null;
    for (int column = 0; column < join.right().size(); column++) {
      Column values = rows.columns()[column];
      columns.add(
          ids != null && values instanceof ObjectColumn objects
              ? new ObjectColumn(
                  objects.values(), ids, RowArrays.gatherMarks(objects.nulls(), ids, count))
              : values.gather(numbers, count));
    }
    return new Rows(count, columns);
  }

  /** The keys that can match, each once. */
  Column[] keyColumns() {
    return keys.columns();
  }

  int keyCount() {
    return keys.size();
  }

  /** By row number. */
  long[] times() {
    return ((LongColumn) rows.columns()[join.right().size()]).values();
  }

  /** The row of a slot that has just one. */
  int onlyRow(int slot) {
    return byKey[firstOfKey[slot]];
  }

  int rowAt(int position) {
    return byKey[position];
  }

  /** The candidates for a row of the left input, whose key has the slot. */
  Range partners(Batch left, int row, int slot) {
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

  private int[] inOrder(OperatorContext context) {
    if (nearest == null) {
      return RowArrays.range(0, rows.size());
    }
    SortKey key = new SortKey(nearest.rightColumn(), nearest.above(), false);
    return RowOrder.sort(rows.columns(), rows.size(), List.of(key), Long.MAX_VALUE, context);
  }
}
