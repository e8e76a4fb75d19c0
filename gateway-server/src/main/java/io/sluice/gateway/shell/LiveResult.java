package io.sluice.gateway.shell;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Prints one result. Its reader may wait in {@code next()} for ever, so timers show the rows in
 * hand and the warnings meanwhile.
 */
final class LiveResult {
  /** Time for a finite result to arrive whole, so that its table fits it. */
  private static final long FIRST_SHOWING_MILLIS = 200;

  private static final long SHOWING_MILLIS = 20;
  private static final long WARNINGS_MILLIS = 200;

  private final Runnable cancel;
  private final ResultSet rows;
  private final RowPrinter printer;
  private final Writer out;
  private final PrintWriter errors;
  private final Object warningLock = new Object();
  private boolean finished;
  private volatile @Nullable IOException writeFailure;

  LiveResult(ResultSet rows, Runnable cancel, ResultFormat format, Writer out, PrintWriter errors)
      throws SQLException, IOException {
    this.cancel = cancel;
    this.rows = rows;
    this.printer = format.printer(rows.getMetaData(), out);
    this.out = out;
    this.errors = errors;
  }

  /** Prints until the result ends, and counts its rows. */
  long print(ScheduledExecutorService timers) throws SQLException, IOException {
    List<Future<?>> tasks =
        List.of(
            timers.scheduleWithFixedDelay(
                this::showRows, FIRST_SHOWING_MILLIS, SHOWING_MILLIS, TimeUnit.MILLISECONDS),
            timers.scheduleWithFixedDelay(
                this::showWarnings, WARNINGS_MILLIS, WARNINGS_MILLIS, TimeUnit.MILLISECONDS));
    long count = 0;
    try {
      for (; rows.next(); count++) {
        synchronized (this) {
          printer.row(rows);
        }
      }
    } finally {
      tasks.forEach(task -> task.cancel(false));
      finish();
      showWarnings();
    }
    return count;
  }

  private synchronized void finish() throws IOException {
    finished = true;
    IOException failure = writeFailure;
    if (failure != null) {
      throw failure;
    }
    printer.finish();
    out.flush();
  }

  private synchronized void showRows() {
    if (finished) {
      return;
    }
    try {
      printer.catchUp();
      out.flush();
    } catch (IOException e) {
      writeFailure = e;
      finished = true;
      cancel.run();
    }
  }

  private void showWarnings() {
    synchronized (warningLock) {
      try {
        SQLWarning warning = rows.getWarnings();
        if (warning != null) {
          rows.clearWarnings();
        }
        show(warning, errors);
      } catch (SQLException e) {
        // The result is over, and its reader is told why.
      }
    }
  }

  static void show(@Nullable SQLWarning chain, PrintWriter errors) {
    for (SQLWarning warning = chain; warning != null; warning = warning.getNextWarning()) {
      errors.println("Warning: " + TerminalText.line(warning.getMessage()));
    }
  }
}
