package io.sluice.engine.journal;

/**
 * A place in a log: what follows is in the entries after {@code after}, from the event {@code
 * event} on.
 */
public record LogPosition(long after, long event) {
  public static LogPosition behind(Entry entry) {
    return new LogPosition(entry.number(), entry.endEvent());
  }
}
