package io.sluice.driver.session;

import io.sluice.driver.error.SqlState;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The appenders of a connection that hold rows, which belong to the transaction in which they were
 * appended. Only the thread that last filled a buffer may touch it.
 */
public final class UnsentRows {
  /** One appender's rows. */
  public interface Buffer {
    /** Sends the finished rows, and throws if one is unfinished. */
    void flush() throws SQLException;

    boolean isMidRow();

    void discard();

    /** Makes the next send fail. Any thread may call it. */
    void invalidate();
  }

  private final Map<Buffer, Thread> fillers = new ConcurrentHashMap<>();

  public void filledBy(Buffer buffer, Thread filler) {
    fillers.put(buffer, filler);
  }

  public void emptied(Buffer buffer) {
    fillers.remove(buffer);
  }

  public boolean exist() {
    return !fillers.isEmpty();
  }

  /** Sends what the calling thread has appended, unless it is in the middle of a row. */
  public void sendOwn() throws SQLException {
    for (Map.Entry<Buffer, Thread> each : fillers.entrySet()) {
      if (Thread.currentThread().equals(each.getValue()) && !each.getKey().isMidRow()) {
        each.getKey().flush();
      }
    }
  }

  void sendAll() throws SQLException {
    for (Map.Entry<Buffer, Thread> each : fillers.entrySet()) {
      if (!Thread.currentThread().equals(each.getValue())) {
        throw SqlState.NOT_COMMITTED.exception(
            "An appender holds rows of another thread. Flush it before the commit");
      }
      each.getKey().flush();
    }
  }

  void discardAll() {
    fillers.forEach(
        (buffer, filler) -> {
          fillers.remove(buffer);
          if (Thread.currentThread().equals(filler)) {
            buffer.discard();
          } else {
            buffer.invalidate();
          }
        });
  }
}
