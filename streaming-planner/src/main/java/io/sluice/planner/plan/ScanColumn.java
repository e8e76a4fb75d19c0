package io.sluice.planner.plan;

import io.sluice.core.layout.ColumnLineage;
import io.sluice.core.spi.Field;
import io.sluice.planner.catalog.StreamSchema;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/** One thing that a query reads of each event. */
public record ScanColumn(Origin origin, Field field) implements Serializable {
  /** Where the value comes from. */
  public enum Origin {
    /** A declared column, or a top-level field of a schemaless stream. */
    FIELD,
    /** The whole of a schemaless event. */
    DOCUMENT,
    METADATA
  }

  /** The stored columns of a stream, and then its metadata. */
  public static List<ScanColumn> all(StreamSchema stream) {
    Origin origin = stream.isSchemaless() ? Origin.DOCUMENT : Origin.FIELD;
    return Stream.concat(
            stream.storedColumns().stream().map(field -> new ScanColumn(origin, field)),
            stream.metadata().stream().map(field -> new ScanColumn(Origin.METADATA, field)))
        .toList();
  }

  /** The names of those that have the origin. */
  public static Stream<String> names(List<ScanColumn> columns, Origin origin) {
    return columns.stream()
        .filter(column -> column.origin == origin)
        .map(column -> column.field.name());
  }

  /** The name in a query. */
  public String label() {
    return origin == Origin.METADATA ? "meta(" + field.name() + ")" : field.name();
  }

  ColumnLineage lineage() {
    return ColumnLineage.of(
        field.type(),
        origin == Origin.FIELD ? field.name() : "#" + origin.name() + " " + field.name());
  }
}
