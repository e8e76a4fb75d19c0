package io.sluice.engine.api;

/** What a statement does, as far as a connection's state decides whether it may run. */
public enum StatementKind {
  /** A query or a listing. */
  READ,
  /** Changes the rows or the time of a table or a stream. */
  WRITE,
  /** Changes the catalog, and commits an open transaction first. */
  DEFINITION,
  /** CANCEL QUERY and BACKUP, which change no data. */
  ADMINISTRATION,
  ACKNOWLEDGE,
  BEGIN,
  COMMIT,
  ROLLBACK
}
