package io.sluice.connectors.table.lookup;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An open lookup table. Thread-safe. A key holds a value for each key column, boxed in that
 * column's type; one with a NULL matches nothing. With no key columns, the empty key matches all
 * rows.
 */
public interface Lookup extends AutoCloseable {
  /** What is cached for the key, or null if it must be fetched. Never blocks. */
  @Nullable Matches probe(List<? extends @Nullable Object> key);

  /**
   * The matches of each key, in the order of the keys. Blocks for those that are not cached.
   *
   * @throws SluiceException with {@code SOURCE_UNAVAILABLE} if trying again may help, and with
   *     another code if not
   */
  List<Matches> fetch(List<? extends List<? extends @Nullable Object>> keys)
      throws InterruptedException;

  /** The heap that its rows hold and that {@link #dropCache} would free. Never blocks. */
  default long cachedBytes() {
    return 0;
  }

  /** The heap that its rows hold and that it cannot do without. Never blocks. */
  default long loadedBytes() {
    return 0;
  }

  /** Forgets the rows that it can fetch again by key. */
  default void dropCache() {}

  /** Never blocks. May be called twice, and during a fetch, which may then fail. */
  @Override
  void close();
}
