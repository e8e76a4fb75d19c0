package io.sluice.storage;

/** Some events that arrived together. */
public interface LogRecord {
  /** Higher than those before it, though not by one. */
  long number();

  /** How many events the log has had, with these. */
  long endEvent();

  /** How many it had before these. */
  long firstEvent();

  /** When it arrived, in epoch milliseconds. */
  long time();

  /** Whether the next record says all that this one does. */
  boolean isProvisional();

  /** An estimate of the heap that it holds. */
  long bytes();
}
