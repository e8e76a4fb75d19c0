package io.sluice.connectors.spi;

/** A running source. Its threads are daemons. */
public interface SourceInstance extends AutoCloseable {
  /**
   * Interrupts a call to the listener and waits for the source's threads, after which the listener
   * is not called again. May be called twice, and by the listener.
   */
  @Override
  void close();
}
