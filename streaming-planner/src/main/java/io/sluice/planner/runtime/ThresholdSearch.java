package io.sluice.planner.runtime;

import com.google.common.math.LongMath;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Values;
import java.time.Duration;
import java.util.List;
import java.util.function.LongConsumer;

/** Finds when one row after another reaches a {@link ClockThreshold}. */
final class ThresholdSearch {
  private static final long FIRST = 0;
  private static final long LAST = Values.LAST_INSTANT;
  private static final long DAY = Duration.ofDays(1).toMillis();
  private static final int MOST_REPEATS = 3;
  private static final RowProgram.Failures IGNORED = (row, failure) -> {};

  private final RowProgram program;
  private final boolean wavers;
  private final Column[] row;
  private final long[] time;
  private final long[] answer = new long[1];
  private final ColumnBuilder[] output = {new ColumnBuilder(answer)};
  private final int[] selected = new int[1];

  /** The last row's moment. Rows come nearly in order of time, so the next one's is close. */
  private long hint = Long.MIN_VALUE;

  private long now;

  /** The last of the columns is the time, which it writes. */
  ThresholdSearch(ClockThreshold threshold, Column[] row) {
    this.program = threshold.program().compile(List.of());
    this.wavers = threshold.wavers();
    this.row = row;
    this.time = ((LongColumn) row[row.length - 1]).values();
  }

  /** Gives the times at which the comparison changes for the present row. */
  void find(long presentTime, LongConsumer flips) {
    now = presentTime;
    if (!compute(now)) {
      return;
    }
    long start = hint == Long.MIN_VALUE ? now : hint;
    boolean reached = isReached(start);
    long near = start;
    long far = start;
    for (long step = reached ? -1 : 1; near == far || isReached(far) == reached; step *= 2) {
      if (far == (reached ? FIRST : LAST)) {
        return;
      }
      near = far;
      far = Math.max(FIRST, Math.min(LAST, far + step));
    }
    hint = firstWhere(true, Math.min(near, far), Math.max(near, far));
    if (wavers) {
      giveRepeats(hint, flips);
    } else {
      flips.accept(hint);
    }
  }

  private void giveRepeats(long found, LongConsumer flips) {
    long moment = found;
    for (int day = 0; day < MOST_REPEATS && isReached(moment - DAY); day++) {
      moment -= DAY;
    }
    flips.accept(moment);
    for (int day = 0; day < MOST_REPEATS && !isReached(moment + DAY - 1); day++) {
      flips.accept(firstWhere(false, moment, moment + DAY - 1));
      moment += DAY;
      flips.accept(moment);
    }
  }

  /** The comparison has the wanted value at {@code by}, and the other at {@code after}. */
  private long firstWhere(boolean wanted, long after, long by) {
    long low = after;
    long high = by;
    while (high - low > 1) {
      long middle = LongMath.mean(low, high);
      if (isReached(middle) == wanted) {
        high = middle;
      } else {
        low = middle;
      }
    }
    return high;
  }

  /** What can be computed now fails only by overflow, far ahead or far back. */
  private boolean isReached(long at) {
    return compute(at) ? answer[0] != 0 : at > now;
  }

  /** False if the comparison is NULL or fails. */
  private boolean compute(long at) {
    time[0] = at;
    return program.run(row, time, 1, output, selected, IGNORED) == 1
        && !output[0].build().isNull(0);
  }
}
