package io.sluice.planner.catalog;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.time.EventModel;
import io.sluice.planner.statement.Statement;
import java.io.Serializable;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stream as a query sees it.
 *
 * @param columns empty if the stream is schemaless
 * @param metadata what {@code meta(...)} can read
 * @param timeField the field that holds the event time; null on processing time
 * @param endField the field that holds the end of an interval or edge event
 * @param query the text of a derived stream's query
 */
public record StreamSchema(
    String schema,
    String name,
    List<Field> columns,
    List<Field> metadata,
    @Nullable String timeField,
    @Nullable String endField,
    EventModel eventModel,
    ZoneId zone,
    @Nullable String query)
    implements Serializable {
  /** The one column that {@code *} gives on a schemaless stream. */
  public static final Field DOCUMENT = new Field("document", DataType.STRING);

  public static StreamSchema derived(String name, List<Field> columns, String query) {
    return new StreamSchema(
        Statement.USER_SCHEMA,
        name,
        columns,
        List.of(),
        null,
        null,
        EventModel.POINT,
        ZoneOffset.UTC,
        query);
  }

  public boolean isSchemaless() {
    return columns.isEmpty();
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
