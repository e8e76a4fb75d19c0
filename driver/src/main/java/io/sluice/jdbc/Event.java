package io.sluice.jdbc;

import java.sql.ResultSet;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One row of an update. Immutable. A label that the row does not have, or a value that does not fit
 * what is asked for, is an {@link IllegalArgumentException}. Only Sluice implements it.
 */
public interface Event {
  /** What {@link ResultSet#getObject(String)} would give. The label ignores case. */
  @Nullable Object get(String label);

  /** What {@link ResultSet#getObject(String, Class)} would give. */
  <T> @Nullable T get(String label, Class<T> type);

  /** All values by label, in column order. Of columns with one label it has the first. */
  Map<String, @Nullable Object> getUnderlying();

  /**
   * The row as a record. Components match columns by name, ignoring case and underscores; other
   * columns are left out.
   */
  <R extends Record> R as(Class<R> recordClass);
}
