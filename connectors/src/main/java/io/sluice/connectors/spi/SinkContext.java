package io.sluice.connectors.spi;

/** What a sink is defined from. */
public interface SinkContext {
  /** The sink's keys, over those of its connection. */
  Options options();

  /** The keys of the sink's connection: one and the same object for all that name it. */
  Options connection();

  Environment environment();

  /** Sees the jars in {@code plugins/}. */
  ClassLoader plugins();
}
