package io.sluice.engine.local;

import com.google.common.collect.MapMaker;
import io.sluice.core.convert.Converter;
import io.sluice.core.convert.Mismatch;
import io.sluice.core.convert.Times;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.scheduler.ManualClock;
import io.sluice.engine.scheduler.Workers;
import io.sluice.engine.table.Transaction;
import io.sluice.planner.Planner;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.statement.Statement;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** ADVANCE CLOCK, and the wait that makes each change deterministic under a manual clock. */
final class ClockControl {
  private static final Converter TIMES = new Converter(Times.DEFAULT.withFixedUnit(), Set.of());

  private final Planner planner;

  private final Optional<ManualClock> clock;

  /** Those of the connections, if the clock is a manual one. */
  private final Set<Transaction> transactions =
      Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

  ClockControl(Planner planner, Workers workers) {
    this.planner = planner;
    this.clock = workers.manualClock();
  }

  void watch(Transaction transaction) {
    clock.ifPresent(manual -> transactions.add(transaction));
  }

  void advance(Statement.AdvanceClock advance, List<Constant> parameters) {
    ManualClock manual =
        clock.orElseThrow(
            () ->
                new SluiceException(
                    ErrorCode.UNSUPPORTED_QUERY,
                    "This engine follows the system's clock, which cannot be advanced; open an"
                        + " embedded one with a manual clock, as in"
                        + " jdbc:sluice:mem:name?clock=manual"));
    if (tablesAreHeld()) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "The queries that write to tables would wait for an open transaction; commit it or roll"
              + " it back before ADVANCE CLOCK");
    }
    try {
      manual.advance(now -> target(planner.time(advance, parameters), now));
    } catch (InterruptedException e) {
      throw interrupted();
    }
  }

  /** With a manual clock, returns once all that follows from the changes so far has happened. */
  void awaitEffects() {
    try {
      if (clock.isPresent() && !tablesAreHeld()) {
        clock.get().awaitIdle();
      }
    } catch (InterruptedException e) {
      throw interrupted();
    }
  }

  /** A standing query may then wait for a commit that the waiting thread is yet to send. */
  private boolean tablesAreHeld() {
    return transactions.stream().anyMatch(each -> each.isOpen() && each.holdsTables());
  }

  private static long target(@Nullable Object time, long now) {
    Object millis;
    try {
      millis = TIMES.convert(time, DataType.DATETIME);
    } catch (Mismatch mismatch) {
      throw new SluiceException(ErrorCode.INVALID_VALUE, mismatch.describe());
    }
    if (!(millis instanceof Long target)) {
      throw new SluiceException(ErrorCode.INVALID_VALUE, "The clock cannot be advanced to NULL");
    }
    if (target < now) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE,
          "The clock is at %s, and cannot go back to %s"
              .formatted(Instant.ofEpochMilli(now), Instant.ofEpochMilli(target)));
    }
    return target;
  }

  private static SluiceException interrupted() {
    Thread.currentThread().interrupt();
    return new SluiceException(
        ErrorCode.QUERY_CANCELLED, "The wait for the engine's queries was interrupted");
  }
}
