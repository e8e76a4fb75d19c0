package io.sluice.core.order;

import io.sluice.core.batch.Batch;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;
import java.util.List;

/**
 * Keeps the updates of some inputs in the order in which they came, when they are sorted by time. A
 * grouping takes events as they come, so its update may replace a row that has a later time. The
 * update then gets that time too.
 */
final class UpdateTurns {
  private final List<Boolean> inTurn;
  private final long[] latest = {Long.MIN_VALUE, Long.MIN_VALUE};

  /** For each of two inputs, whether its updates keep their turn. */
  UpdateTurns(List<Boolean> inTurn) {
    this.inTurn = inTurn;
  }

  Batch timed(int input, Batch batch) {
    if (!inTurn.get(input)) {
      return batch;
    }
    long[] times = new long[batch.size()];
    for (int row = 0; row < times.length; row++) {
      latest[input] = Math.max(latest[input], batch.dueAt(row));
      times[row] = latest[input];
    }
    return batch.withStarts(times).withLate(null);
  }

  void write(StateWriter state) {
    Arrays.stream(latest).forEach(state::writeLong);
  }

  void read(StateReader state) {
    Arrays.setAll(latest, input -> Math.max(latest[input], state.readLong()));
  }
}
