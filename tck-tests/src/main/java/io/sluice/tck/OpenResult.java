package io.sluice.tck;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A result set that is read on a thread of its own, so that giving up on a wait loses no row. */
final class OpenResult implements AutoCloseable {
  private static final int READ_AHEAD = 1_000;

  /** What a wait came to. */
  sealed interface Arrival {
    String describe();
  }

  record Next(Row row) implements Arrival {
    @Override
    public String describe() {
      return row.toString();
    }
  }

  record End() implements Arrival {
    @Override
    public String describe() {
      return "the end of the result";
    }
  }

  record Failure(Exception cause) implements Arrival {
    @Override
    public String describe() {
      return cause.toString();
    }
  }

  record Silence(Duration waited) implements Arrival {
    @Override
    public String describe() {
      return "nothing within " + waited.toMillis() + " ms";
    }
  }

  private final Statement statement;
  private final BlockingQueue<Arrival> arrivals = new LinkedBlockingQueue<>(READ_AHEAD);
  private final Thread reader;

  /** Leaves a statement that fails for the connection to close. */
  OpenResult(Connection connection, String sql) throws SQLException {
    statement = connection.createStatement();
    ResultSet rows = statement.executeQuery(sql);
    reader = new Thread(() -> readAll(rows), "tck-reader");
    reader.setDaemon(true);
    reader.start();
  }

  Arrival await(Duration longest) throws InterruptedException {
    Arrival arrival = arrivals.poll(longest.toMillis(), TimeUnit.MILLISECONDS);
    if (arrival instanceof End || arrival instanceof Failure) {
      // The reader has finished, and every later wait comes to the same.
      arrivals.add(arrival);
    }
    return arrival == null ? new Silence(longest) : arrival;
  }

  @Override
  public void close() throws SQLException {
    try {
      statement.close();
    } finally {
      reader.interrupt();
    }
  }

  private void readAll(ResultSet rows) {
    try {
      Arrival arrival;
      do {
        arrival = read(rows);
        arrivals.put(arrival);
      } while (arrival instanceof Next);
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  private static Arrival read(ResultSet rows) {
    try {
      return rows.next() ? new Next(Row.read(rows)) : new End();
    } catch (SQLException | RuntimeException e) {
      return new Failure(e);
    }
  }
}
