package io.sluice.connectors.spi;

/** Where standing queries write. Immutable; it may be open for many queries at once. */
@FunctionalInterface
public interface Sink {
  /**
   * Checks a query's rows when it is created. Opens nothing.
   *
   * @throws SluiceException to refuse the query
   */
  default void check(SinkRows rows) {}

  /**
   * Prepares to write one query's rows. Does not wait for the outside. With a key, each list that
   * the writer is given has at most one change for each value of it.
   */
  SinkWriter open(SinkRows rows);
}
