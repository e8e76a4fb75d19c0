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

  /** The visible columns of a stream, and then its metadata. */
  public static List<ScanColumn> all(StreamSchema stream) {
    Origin origin = stream.isSchemaless() ? Origin.DOCUMENT : Origin.FIELD;
    return Stream.concat(
            stream.visibleColumns().stream().map(field -> new ScanColumn(origin, field)),
            stream.metadata().stream().map(field -> new ScanColumn(Origin.METADATA, field)))
        .toList();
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
