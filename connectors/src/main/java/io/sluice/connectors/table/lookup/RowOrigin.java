package io.sluice.connectors.table.lookup;

import java.util.List;

/** Where a lookup gets rows that are already of the declared types. */
public interface RowOrigin extends AutoCloseable {
  /** Adds at least the rows that have these keys. */
  void read(List<List<Object>> keys, RowIndex index) throws InterruptedException;

  @Override
  void close();
}
