package io.sluice.planner.plan;

import io.sluice.core.spi.Field;
import java.io.Serializable;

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

  /** The name in a query. */
  public String label() {
    return origin == Origin.METADATA ? "meta(" + field.name() + ")" : field.name();
  }
}
