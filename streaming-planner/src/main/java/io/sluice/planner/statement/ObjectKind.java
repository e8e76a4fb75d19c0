package io.sluice.planner.statement;

import java.util.Locale;

/** The kinds of object in the catalog. Each has a namespace of its own. */
public enum ObjectKind {
  STREAM,
  CONNECTION,
  SCHEMA;

  /** The word for the kind in a message. */
  public String noun() {
    return name().toLowerCase(Locale.ROOT);
  }
}
