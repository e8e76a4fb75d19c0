package io.sluice.planner.statement;

import java.util.Locale;

/** The kinds of object in the catalog. */
public enum ObjectKind {
  STREAM,
  TABLE,
  /** A materialized view. Catalogs store this name. */
  VIEW,
  PLAIN_VIEW,
  SINK,
  QUERY,
  CONNECTION,
  SCHEMA,
  SUBSCRIPTION;

  /** All that can follow FROM or INTO shares its names. */
  public ObjectKind namespace() {
    return switch (this) {
      case TABLE, VIEW, PLAIN_VIEW, SINK, SUBSCRIPTION -> STREAM;
      default -> this;
    };
  }

  /**
   * Whether a SHOW or a DROP of this kind reaches an object of that one: VIEW reaches both kinds.
   */
  public boolean covers(ObjectKind other) {
    return this == other || (this == PLAIN_VIEW && other == VIEW);
  }

  /** The word for the kind in a message. */
  public String noun() {
    return switch (this) {
      case VIEW -> "materialized view";
      case PLAIN_VIEW -> "view";
      default -> name().toLowerCase(Locale.ROOT);
    };
  }
}
