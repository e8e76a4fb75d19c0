package io.sluice.connectors.spi;

import io.sluice.core.spi.SluiceException;
import java.util.List;
import java.util.ServiceLoader;

/**
 * A value of {@code TYPE} in {@code CREATE TABLE}: a kind of outside store in which joins look rows
 * up. It is found by {@link ServiceLoader}, once for each gateway, and is called from any thread.
 * It refuses a definition by throwing a {@link SluiceException}. The gateway does the caching.
 */
public interface TableType {
  /** The name, which is matched ignoring case. */
  String name();

  /** The keys that a table of this type may give, beside those of every table. */
  default List<Option<?>> tableOptions() {
    return List.of();
  }

  /** The keys of a connection of this type. If there are any, each table needs a connection. */
  default List<Option<?>> connectionOptions() {
    return List.of();
  }

  /** Checks what single keys cannot show, when a connection is created. Opens nothing. */
  default void checkConnection(Options connection, Environment environment, ClassLoader plugins) {}

  /** Checks a table's definition. Opens nothing. */
  Table define(TableContext context);
}
