package io.sluice.benchmarks.harness;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

/** Reads every column of every row of a result into a checksum, on a thread of its own. */
public final class ResultReader {
  private static final long PAUSE_NANOS = 1_000_000;

  private final FutureTask<Checksum> reading;
  private final Thread thread;

  public ResultReader(ResultSet rows) {
    reading = new FutureTask<>(() -> readAll(rows));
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

  private static Checksum readAll(ResultSet rows) throws SQLException {
    int[] types = new int[rows.getMetaData().getColumnCount()];
    for (int index = 0; index < types.length; index++) {
      types[index] = rows.getMetaData().getColumnType(index + 1);
    }
    Checksum checksum = new Checksum();
    while (rows.next()) {
      add(rows, types, checksum);
    }
    return checksum;
  }

  private static void add(ResultSet row, int[] types, Checksum checksum) throws SQLException {
    for (int column = 1; column <= types.length; column++) {
      switch (types[column - 1]) {
        case Types.VARCHAR -> checksum.add(row.getString(column));
        case Types.DOUBLE -> checksum.add(row.getDouble(column));
        default -> checksum.add(row.getLong(column));
      }
    }
    checksum.endRow();
  }
}
