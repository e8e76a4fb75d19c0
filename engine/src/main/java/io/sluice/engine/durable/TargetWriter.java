package io.sluice.engine.durable;

import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.SinkWriter;
import java.util.List;

/** What a standing query writes to. One thread calls it at a time, and may wait. */
interface TargetWriter extends AutoCloseable {
  /**
   * As {@link SinkWriter#write}.
   *
   * @param entry the rows are the last that the entries up to this number give
   */
  List<String> write(List<Change> changes, long entry) throws InterruptedException;

  /** Whether it has had the rows of this entry before a restart. */
  default boolean has(long entry) {
    return false;
  }

  default boolean takesErrors() {
    return false;
  }

  default void writeError(String reason) throws InterruptedException {}

  @Override
  default void close() {}
}
