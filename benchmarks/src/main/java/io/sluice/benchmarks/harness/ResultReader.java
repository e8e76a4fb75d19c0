package io.sluice.benchmarks.harness;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

/** Reads every column of every row of a result into a checksum, on a thread of its own. */
public final class ResultReader {
  private static final long PAUSE_NANOS = 1_000_000;

  private final FutureTask<Checksum> reading;
  private final Thread thread;

  /** Adds the columns of the current row. */
  public interface Columns {
    void add(ResultSet row, Checksum checksum) throws SQLException;
  }

  public ResultReader(ResultSet rows, Columns columns) {
    reading = new FutureTask<>(() -> readAll(rows, columns));
    thread = new Thread(reading, "reader");
    thread.setDaemon(true);
    thread.start();
  }

  /**
   * Returns once it waits for a row. Sluice fails a reader that is far behind rather than slow the
   * writer, so a writer that can outrun its reader calls this now and then.
   */
  public void awaitIdle() {
    while (thread.getState() == Thread.State.RUNNABLE) {
      LockSupport.parkNanos(PAUSE_NANOS);
    }
  }

  /** Waits for the end of the result. */
  public Checksum checksum() throws InterruptedException, ExecutionException {
    return reading.get();
  }

  private static Checksum readAll(ResultSet rows, Columns columns) throws SQLException {
    Checksum checksum = new Checksum();
    while (rows.next()) {
      columns.add(rows, checksum);
      checksum.endRow();
    }
    return checksum;
  }
}
