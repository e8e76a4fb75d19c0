package io.sluice.engine.api;

import org.jspecify.annotations.Nullable;

/**
 * A stream at one moment, as {@code sys.streams} lists it.
 *
 * @param instances how many connections to its source are open
 * @param cti the highest among its instances
 * @param history how many events a plain SELECT would see, if history is being kept
 * @param backlog the messages that have been received and not yet decoded
 * @param problem why it is not connected, or cannot store
 * @param gaps how often events may have been missed, in its stored history or since the start
 */
public record StreamStatus(
    String name,
    String type,
    State state,
    int instances,
    int readers,
    Counts counts,
    @Nullable Long cti,
    @Nullable Long history,
    boolean journalled,
    long backlog,
    @Nullable String problem,
    long gaps,
    @Nullable LastGap lastGap) {
  /** The latest time in which events may have been missed. */
  public record LastGap(long from, long to, String cause) {}

  /** What a stream's source is doing, from best to worst. */
  public enum State {
    /** Nobody reads it. */
    IDLE,
    CONNECTED,
    RECONNECTING,
    /** Its journal cannot be written, so it acknowledges nothing. */
    BLOCKED,
    /** Its stored definition no longer works. */
    FAILED
  }

  /** The totals since the engine started. What several instances receive counts once. */
  public record Counts(long events, double eventsPerSecond, long rejected, long late) {
    public static final Counts NONE = new Counts(0, 0, 0, 0);
  }
}
