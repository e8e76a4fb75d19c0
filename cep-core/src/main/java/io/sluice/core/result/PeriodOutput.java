package io.sluice.core.result;

import io.sluice.core.operator.Operator;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.List;

/** What an output clause keeps of the rows of a period, and gives for it. */
interface PeriodOutput {
  /** Takes the rows that are given. */
  interface Target {
    void give(List<?> row, boolean removal);
  }

  default void beginUpdate(long time) {}

  void take(List<?> row, boolean removal, long time);

  void endPeriod(long time);

  /** Whether the end of a period would neither give nor free anything. */
  boolean isEmpty();

  /** The time from which periods with no rows give nothing. */
  default long repeatsUntil() {
    return Operator.NO_DEADLINE;
  }

  /** When {@link #expire} has something to free. */
  default long deadline() {
    return Operator.NO_DEADLINE;
  }

  default void expire(long time) {}

  long bytes();

  void write(StateWriter state);

  void read(StateReader state);
}
