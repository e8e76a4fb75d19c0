package io.sluice.gateway.history;

/**
 * A place in a log: what follows is in the entries after {@code after}, from the event {@code
 * event} on.
 */
public record Place(long after, long event) {
  public static Place behind(Entry entry) {
    return new Place(entry.number(), entry.endEvent());
  }
}
