package io.sluice.core.lookup;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.Rows;
import io.sluice.core.join.Join;
import io.sluice.core.operator.JoinCondition;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.state.Keys;
import org.jspecify.annotations.Nullable;

/** Keeps the copy of a temporal join's table, and finds the partners of rows in it. */
final class TableProbe {
  /** How many keys are numbered at once. A cache that fills up makes that work void. */
  private static final int KEYS_AT_ONCE = 1024;

  /** Takes the pairs of one batch, in order and some at a time. */
  interface Sink {
    /**
     * The first {@code partners.size()} of {@code rows} say whose partners these are.
     *
     * @param complete the rows before this one have all their pairs now
     */
    void accept(int[] rows, Rows partners, int complete);
  }

  private final Join join;
  private final TableCopy copy;
  private final OperatorContext context;
  private final JoinCondition.@Nullable Matcher condition;
  private PartnerCache cache;

  TableProbe(Join join, TableCopy copy, OperatorContext context) {
    this.join = join;
    this.copy = copy;
    this.context = context;
    this.condition = join.condition() == null ? null : join.condition().create(context);
    this.cache = new PartnerCache(join, copy, context);
  }

  void apply(Batch changes) {
    Column[] values = changes.rows().columnArray();
    Column[] key = Keys.columns(changes.rows(), join.rightKeys());
    for (int row = 0; row < changes.size(); row++) {
      if (Keys.canMatch(key, row)) {
        cache.forget(key, row);
        if (changes.isRemoval(row)) {
          copy.remove(values, row);
        } else {
          copy.add(values, row);
        }
      }
      if ((row + 1) % Batch.PREFERRED_SIZE == 0) {
        context.checkAlive();
      }
    }
    renewIfFull();
  }

  /** In an outer join, a row with no partner gets one of NULLs. */
  void match(Rows left, Sink sink) {
    Column[] key = Keys.columns(left, join.leftKeys());
    PairCandidates candidates =
        new PairCandidates(
            join, condition, (slots, count) -> cache.gather(slots, count), context, left, sink);
    int[] numbers = new int[Math.min(left.size(), KEYS_AT_ONCE)];
    for (int row = 0; row < left.size(); ) {
      int first = row;
      int end = Math.min(left.size(), first + KEYS_AT_ONCE);
      cache.number(key, first, end, numbers);
      boolean full = false;
      for (; row < end && !full; row++) {
        int number = numbers[row - first];
        if (!cache.knows(number)) {
          cache.load(number);
          full = cache.isFull();
        }
        for (int place = cache.from(number), to = cache.to(number); place < to; place++) {
          candidates.add(row, cache.slotAt(place));
        }
      }
      if (full || row == left.size()) {
        candidates.flush(row);
        renewIfFull();
      }
    }
  }

  long bytes() {
    return cache.bytes();
  }

  private void renewIfFull() {
    if (cache.isFull()) {
      cache = new PartnerCache(join, copy, context);
    }
  }
}
