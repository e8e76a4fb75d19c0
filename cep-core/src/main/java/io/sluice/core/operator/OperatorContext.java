package io.sluice.core.operator;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.text.Units;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;

/** What an operator may ask of the query that hosts it. */
public interface OperatorContext {
  /** Reports a row that is left out of the result; the query goes on. */
  void rowError(String reason, Supplier<String> row);

  /**
   * What an error is to show of a row: its message, if the batch with these starts still has the
   * events that were scanned, and else its values.
   */
  default Supplier<String> describe(long[] starts, int row, Supplier<String> values) {
    return values;
  }

  /** Reports an event that is left out because it came too late; the query goes on. */
  default void late(String reason, Supplier<String> row) {
    rowError(reason, row);
  }

  /** Reports a row with a {@link LateMark}, which is missing from some or all of the result. */
  default void late(Batch batch, int row, List<Field> fields) {
    Runnable report = requireNonNull(batch.lateMark(row)).report();
    if (report != null) {
      report.run();
      return;
    }
    long time = batch.starts()[row];
    long cti = batch.dueAt(row);
    late(
        "The event at %s is late, as the CTI is at %s; a CTI_DELAY longer by %s would have kept it"
            .formatted(
                Instant.ofEpochMilli(time),
                Instant.ofEpochMilli(cti),
                Units.DURATION.format(cti - time)),
        () -> batch.rows().box(row, fields).toString());
  }

  /**
   * Throws if the query has been stopped or its state is over the limit. An operator calls it now
   * and then in any loop that can run for much longer than its input batch is.
   */
  void checkAlive();

  /** The one that all operators of the query share. */
  default BatchLimit batchLimit() {
    return new BatchLimit();
  }

  /** The time of the host's wall clock, in epoch milliseconds. */
  default long currentTime() {
    return System.currentTimeMillis();
  }

  /** The wall time at which the input that is being worked on came to the gateway or the job. */
  default long arrivalTime() {
    return currentTime();
  }

  /** What NOW() gives in a view where it is a value. A replay of the same input gives the same. */
  default long stampTime() {
    return arrivalTime();
  }

  /** How many windows one event may fall into; the setting is {@code --max-windows-per-event}. */
  long maxWindowsPerEvent();

  /** How many partial matches one key may have; the setting is {@code --max-partial-matches}. */
  default long maxPartialMatches() {
    return Long.MAX_VALUE;
  }

  /** What this run of a plan that is kept has in place of parameters, literals and the time. */
  default List<Object> runValues() {
    return List.of();
  }

  /** Opens a lookup table, to be asked by the given columns, for as long as the query runs. */
  default LookupTable lookupTable(String name, List<Integer> keyColumns) {
    throw new SluiceException(
        ErrorCode.UNSUPPORTED_QUERY, "The table " + name + " cannot be reached from here");
  }
}
