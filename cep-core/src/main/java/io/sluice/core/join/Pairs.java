package io.sluice.core.join;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.JoinCondition;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.state.SlotPool;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A list of a left and a right slot each, with the number of the update that made the entry. If it
 * has a condition, candidates are tested a batch at a time, and those that fail drop out.
 */
final class Pairs {
  private static final long BYTES_PER_PAIR = 3 * Integer.BYTES;

  private final JoinRows rows;
  private final JoinCondition.@Nullable Matcher condition;
  private final OperatorContext context;
  private final int[][] slots = {new int[0], new int[0]};
  private int[] updates = new int[0];
  private int size;
  private int tested;

  Pairs(JoinRows rows, JoinCondition.@Nullable Matcher condition, OperatorContext context) {
    this.rows = rows;
    this.condition = condition;
    this.context = context;
  }

  /** Adds a row of a port with its partner, which may be {@link SlotPool#NONE}. */
  void add(int port, int slot, int partner, int update) {
    if (size == updates.length) {
      resize(SlotPool.capacityFor(size));
    }
    slots[port][size] = slot;
    slots[JoinRows.other(port)][size] = partner;
    updates[size++] = update;
    if (size - tested == Batch.PREFERRED_SIZE) {
      test();
      context.checkAlive();
    }
  }

  /** Drops the candidates that fail the condition. Call it before reading. */
  void test() {
    if (condition != null && size > tested) {
      int from = tested;
      int[] left = slots[JoinRows.LEFT];
      int[] right = slots[JoinRows.RIGHT];
      int[] passed = new int[size - from];
      Rows candidates =
          rows.gather(
              Arrays.copyOfRange(left, from, size),
              Arrays.copyOfRange(right, from, size),
              size - from);
      size = from + condition.select(candidates, passed);
      for (int kept = from; kept < size; kept++) {
        int source = from + passed[kept - from];
        left[kept] = left[source];
        right[kept] = right[source];
        updates[kept] = updates[source];
      }
    }
    tested = size;
  }

  int size() {
    return size;
  }

  int slot(int port, int index) {
    return slots[port][index];
  }

  /** Where the entries of an update end, given where they begin. */
  int endOf(int update, int from) {
    int to = from;
    while (to < size && updates[to] == update) {
      to++;
    }
    return to;
  }

  void clear() {
    size = 0;
    tested = 0;
    if (updates.length > 2 * Batch.PREFERRED_SIZE) {
      resize(0);
    }
  }

  long bytes() {
    return BYTES_PER_PAIR * size;
  }

  private void resize(int capacity) {
    Arrays.setAll(slots, port -> Arrays.copyOf(slots[port], capacity));
    updates = Arrays.copyOf(updates, capacity);
  }
}
