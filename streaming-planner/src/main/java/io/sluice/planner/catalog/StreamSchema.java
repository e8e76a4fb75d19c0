package io.sluice.planner.catalog;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.planner.statement.Statement;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stream or a lookup table, as a query sees it.
 *
 * @param columns empty if the stream is schemaless
 * @param metadata what {@code meta(...)} can read
 * @param time null for a table
 * @param query the text of a derived stream's query
 */
public record StreamSchema(
    String schema,
    String name,
    List<Field> columns,
    List<Field> metadata,
    @Nullable StreamTime time,
    @Nullable String query)
    implements Serializable {
  /** The one column that {@code *} gives on a schemaless stream. */
  public static final Field DOCUMENT = new Field("document", DataType.STRING);

  public static StreamSchema derived(String name, List<Field> columns, String query) {
    return new StreamSchema(
        Statement.USER_SCHEMA, name, columns, List.of(), StreamTime.PROCESSING, query);
  }

  public static StreamSchema table(String name, List<Field> columns) {
    return new StreamSchema(Statement.USER_SCHEMA, name, columns, List.of(), null, null);
  }

  public boolean isTable() {
    return time == null;
  }

  public boolean isSchemaless() {
    return columns.isEmpty();
  }

  /** The field that holds the event time, if one does. */
  public @Nullable String timeField() {
    return time == null ? null : time.field();
  }

  /** The columns that {@code *} gives. */
  public List<Field> visibleColumns() {
    return isSchemaless() ? List.of(DOCUMENT) : columns;
  }

  /** The name that users know it by. */
  public String displayName() {
    return schema.equals(Statement.USER_SCHEMA) ? name : schema + "." + name;
  }
}
