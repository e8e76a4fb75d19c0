package io.sluice.benchmarks.history;

import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/**
 * An open engine that stores the fleet's {@code readings}, and its views {@code by_minute} and
 * {@code by_device}.
 */
interface FleetStore extends AutoCloseable {
  /** The events in one commit of a bulk load. */
  int BULK = 250_000;

  /** Readings in the form in which they reach the engine. */
  interface Batch {
    void commit() throws SQLException;
  }

  Connection connection();

  void createReadings() throws SQLException;

  /** For before the load. */
  void createViews() throws SQLException;

  /** For after the load: brings the views up to all of the fleet's readings. */
  void completeViews(Fleet fleet) throws SQLException;

  Batch batchOf(List<Reading> readings);

  @Override
  void close() throws SQLException;

  /** Returns the CPU time, in nanoseconds, that went to making the events. */
  default long load(Fleet fleet, long events, int perCommit) throws SQLException {
    long making = 0;
    for (long left = events; left > 0; left -= perCommit) {
      making -= ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
      Batch batch = batchOf(fleet.next((int) Math.min(left, perCommit)));
      making += ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
      batch.commit();
    }
    return making;
  }

  default void execute(String sql) throws SQLException {
    try (Statement statement = connection().createStatement()) {
      statement.execute(sql);
    }
  }
}
