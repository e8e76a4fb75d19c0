package io.sluice.connectors.spi;

import java.util.Map;
import java.util.Optional;

/** A running source. Its threads are daemons. */
public interface SourceInstance extends AutoCloseable {
  /**
   * Interrupts a call to the listener and waits for the source's threads, after which the listener
   * is not called again. May be called twice, and by the listener.
   */
  @Override
  void close();

  /**
   * Closes it as its stream becomes journalled, and gives the offsets from which {@link
   * Source#resume} goes on. If it cannot, it gives nothing and stays open until its successor is.
   */
  default Optional<Map<String, String>> handOver() {
    return Optional.empty();
  }
}
