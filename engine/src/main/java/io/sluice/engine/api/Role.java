package io.sluice.engine.api;

import java.util.Locale;

/** What a user may do. Each role may do all that those before it may. */
public enum Role {
  /** Queries. */
  READER,
  /** Also sends events and CTIs. */
  WRITER,
  /** Also changes the catalog, and cancels the queries of others. */
  ADMIN;

  public boolean includes(Role other) {
    return compareTo(other) >= 0;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
