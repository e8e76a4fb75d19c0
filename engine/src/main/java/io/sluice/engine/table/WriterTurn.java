package io.sluice.engine.table;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.WallClock;
import io.sluice.core.work.YieldPoint;
import io.sluice.engine.api.TurnListener;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Lets one transaction at a time write to tables. It belongs to no thread. */
final class WriterTurn {
  private static final long STOP_CHECK_MILLIS = 50;

  private final Settings settings;
  private final Semaphore turn = new Semaphore(1, true);

  WriterTurn(Settings settings) {
    this.settings = settings;
  }

  /** {@code check} throws if the wait is to be given up. */
  void takeTurn(TurnListener waits, Runnable check) {
    if (!turn.hasQueuedThreads() && turn.tryAcquire()) {
      return;
    }
    waits.waitBegins();
    long deadline = WallClock.SYSTEM.monotonic() + settings.number(Setting.LOCK_TIMEOUT);
    try {
      while (!turn.tryAcquire(
          Math.min(STOP_CHECK_MILLIS, deadline - WallClock.SYSTEM.monotonic()),
          TimeUnit.MILLISECONDS)) {
        YieldPoint.current().pass();
        check.run();
        if (WallClock.SYSTEM.monotonic() >= deadline) {
          throw new SluiceException(
              ErrorCode.LOCK_TIMEOUT,
              "Another transaction has been writing to tables for longer than "
                  + settings.describe(Setting.LOCK_TIMEOUT)
                  + ", and only one can at a time; try again when it has ended");
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SluiceException(ErrorCode.QUERY_CANCELLED, "The statement was cancelled", e);
    } finally {
      waits.waitEnds();
    }
  }

  void endTurn() {
    turn.release();
  }
}
