package io.sluice.planner.catalog;

import java.io.Serializable;

/** The stream, view or table from which a column of a result is taken as it is. */
public record ColumnOrigin(String schema, String table) implements Serializable {
  /** That of a computed column. */
  public static final ColumnOrigin NONE = new ColumnOrigin("", "");
}
