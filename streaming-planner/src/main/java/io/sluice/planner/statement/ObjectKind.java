package io.sluice.planner.statement;

import java.util.Locale;

/** The kinds of object in the catalog. */
public enum ObjectKind {
  STREAM,
  TABLE,
  CONNECTION,
  SCHEMA;

  /** Streams and tables share their names, as both stand in FROM. */
  public ObjectKind namespace() {
    return this == TABLE ? STREAM : this;
  }

  /** The word for the kind in a message. */
  public String noun() {
    return name().toLowerCase(Locale.ROOT);
  }
}
