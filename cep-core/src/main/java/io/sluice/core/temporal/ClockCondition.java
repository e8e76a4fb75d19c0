package io.sluice.core.temporal;

import io.sluice.core.batch.Column;
import io.sluice.core.operator.OperatorContext;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tests of a row against the wall clock, as plain data that is compiled where it runs. */
public interface ClockCondition extends Serializable {
  /** The tests, ready to run on one row. */
  interface Evaluator {
    /**
     * The times from which the row's outcome may differ from that of the millisecond before, in
     * ascending order. Equal rows get equal times, whatever the present time {@code now} is.
     */
    long[] flips(long now);

    /**
     * The values of the flags at a time; null if the row is then left out.
     *
     * @param reports whether to report a row that is left out for an error
     */
    @Nullable List<@Nullable Object> outcome(long time, boolean reports);
  }

  /** Its evaluator reads row 0 of these columns, and writes the time into the last. */
  Evaluator create(Column[] row, OperatorContext context);
}
