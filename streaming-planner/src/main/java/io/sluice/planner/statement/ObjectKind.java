package io.sluice.planner.statement;

import java.util.Locale;

/** The kinds of object in the catalog. */
public enum ObjectKind {
  STREAM,
  TABLE,
  VIEW,
  SINK,
  QUERY,
  CONNECTION,
  SCHEMA;

  /** All that can follow FROM or INTO shares its names. */
  public ObjectKind namespace() {
    return this == TABLE || this == VIEW || this == SINK ? STREAM : this;
  }

  /** The word for the kind in a message. */
  public String noun() {
    return this == VIEW ? "materialized view" : name().toLowerCase(Locale.ROOT);
  }
}
