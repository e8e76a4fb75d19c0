package io.sluice.engine.api;

import io.sluice.core.spi.Field;
import io.sluice.planner.catalog.TableSchema;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A stream, table or view as database metadata lists it. Users' are in the schema {@code public}.
 *
 * @param expressions those of the computed columns, by their names
 * @param remarks what it is, and what a plain SELECT sees of it
 * @param table the constraints of a table that Sluice keeps
 */
public record StreamDescription(
    Kind kind,
    String schema,
    String name,
    List<Field> columns,
    Map<String, String> expressions,
    String remarks,
    @Nullable TableSchema table) {
  /** What stands behind the name. */
  public enum Kind {
    STREAM,
    DERIVED_STREAM,
    LOOKUP_TABLE,
    /** A table that Sluice keeps. */
    TABLE,
    SUBSCRIPTION,
    MATERIALIZED_VIEW,
    VIEW,
    SYSTEM_STREAM,
    SYSTEM_TABLE
  }
}
