package io.sluice.connectors.spi;

import io.sluice.core.spi.Field;
import java.time.ZoneId;
import java.util.List;

/** What a table is defined from. */
public interface TableContext {
  /** At least one. */
  List<Field> columns();

  Options options();

  /** The keys of the table's connection: one and the same object for all tables that name it. */
  Options connection();

  /** The zone of times that have none. */
  ZoneId zone();

  Environment environment();

  /** Sees the jars in {@code plugins/}. */
  ClassLoader plugins();
}
