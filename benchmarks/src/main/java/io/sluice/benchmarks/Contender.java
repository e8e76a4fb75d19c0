package io.sluice.benchmarks;

import java.sql.SQLException;

/** One way to compute a workload, set up for one pass over the events. */
interface Contender extends AutoCloseable {
  /** Takes every event and consumes every result. Only this is on the clock. */
  Checksum process(Events events) throws Exception;

  @Override
  default void close() throws SQLException {}
}
