package io.sluice.connectors.spi;

import java.util.List;

/** A table in an outside store. Immutable; it may be open many times at once. */
public interface Table {
  /**
   * Prepares to find rows by the values of these columns. Does not wait for the store.
   *
   * @param keyColumns indexes of declared columns; none, to read the whole table
   */
  TableReader open(List<Integer> keyColumns);
}
