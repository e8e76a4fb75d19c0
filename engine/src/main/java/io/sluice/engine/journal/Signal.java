package io.sluice.engine.journal;

/** What an entry says of its source, besides events and a CTI. Stored by its code. */
public enum Signal {
  NONE(0),

  /** The input has ended. Its time begins afresh with the next event. */
  END(1),

  /**
   * The source is connected and caught up, and has given nothing for a while. The other inputs of a
   * query do not wait for it, until it says {@link #BUSY}.
   */
  SILENT(2),

  /** The source is no longer known to be silent: it has events, or is away. */
  BUSY(3),

  /** As {@link #END}, because the wall clock was set back. A client that uses no time reads on. */
  RESET(4),

  /**
   * As {@link #BUSY}, on processing time: the time since the last entry was no silence, as the
   * source or the gateway was away for some of it, or a backlog is being read.
   */
  INTERRUPTED(5),

  /** As {@link #INTERRUPTED}, and the next entry will say so too, as the source is still away. */
  AWAY(6);

  final int code;

  Signal(int code) {
    this.code = code;
  }

  public static Signal endIf(boolean ends) {
    return ends ? END : NONE;
  }

  public boolean interrupts() {
    return this == INTERRUPTED || this == AWAY;
  }

  /** Whether the next entry says all that it does. */
  boolean isRepeated() {
    return this == NONE || this == AWAY;
  }

  static Signal of(long code) {
    for (Signal signal : values()) {
      if (signal.code == code) {
        return signal;
      }
    }
    throw new IllegalArgumentException("No signal has the code " + code);
  }
}
