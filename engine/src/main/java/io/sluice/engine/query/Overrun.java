package io.sluice.engine.query;

import io.sluice.core.spi.SluiceException;
import io.sluice.engine.log.LogCursor;
import io.sluice.engine.scheduler.Workers;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Notices that a query stays on one entry for long. Its streams then stop waiting for it, as their
 * writers and other readers would wait too. It sets alarms only while a writer waits.
 */
final class Overrun {
  private static final long CHECK_MILLIS = 800;

  /**
   * A large window may take seconds to close, and a bulk load must not fail its reader for that.
   */
  private static final long STUCK_MILLIS = 30_000;

  private static final long IDLE = 0;

  private final Workers workers;
  private final Supplier<List<LogCursor>> cursors;
  private final Runnable excuse;
  private final Consumer<SluiceException> failure;
  private final AtomicBoolean watching = new AtomicBoolean();

  /** The number of the piece of work in hand, or {@link #IDLE}. */
  private final AtomicLong current = new AtomicLong();

  private long pieces;
  private volatile long overdue = -1;
  private volatile long stuck = -1;

  /** {@code excuse} lets the writers look again at whether they must wait. */
  Overrun(
      Workers workers,
      Supplier<List<LogCursor>> cursors,
      Runnable excuse,
      Consumer<SluiceException> failure) {
    this.workers = workers;
    this.cursors = cursors;
    this.excuse = excuse;
    this.failure = failure;
  }

  /** Called on the query's task, before each piece of work. */
  void begin() {
    current.lazySet(++pieces);
  }

  void end() {
    current.lazySet(IDLE);
  }

  /** Whether more events than usual may queue up for it. */
  boolean isOverdue() {
    return overdue == current.get();
  }

  /** Whether no writer is to wait for it. */
  boolean isStuck() {
    return stuck == current.get();
  }

  /** Says that a writer waits for the query. */
  void watch() {
    if (!watching.get() && !watching.getAndSet(true)) {
      checkLater(current.get(), 0);
    }
  }

  /** Fails the query if it does not come to the end of an entry, where it would fail by itself. */
  void failIfStuck(SluiceException error) {
    long piece = current.get();
    var unused =
        workers.after(
            CHECK_MILLIS,
            () -> {
              long now = current.get();
              if (now != IDLE && now == piece) {
                failure.accept(error);
              } else if (now != IDLE || cursors.get().stream().anyMatch(LogCursor::isOpen)) {
                failIfStuck(error);
              }
            });
  }

  private void checkLater(long piece, long millisSoFar) {
    var unused = workers.after(CHECK_MILLIS, () -> check(piece, millisSoFar + CHECK_MILLIS));
  }

  private void check(long piece, long millis) {
    if (piece != IDLE && piece == current.get()) {
      overdue = piece;
      stuck = millis >= STUCK_MILLIS ? piece : stuck;
      excuse.run();
      checkLater(piece, millis);
      return;
    }
    watching.set(false);
    if (cursors.get().stream().anyMatch(LogCursor::holdsWriterBack)) {
      watch();
    }
  }
}
