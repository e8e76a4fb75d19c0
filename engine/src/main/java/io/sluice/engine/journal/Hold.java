package io.sluice.engine.journal;

/** Keeps a journal from trimming what follows a position. Safe for many threads. */
public final class Hold implements AutoCloseable {
  private final Journal journal;
  private volatile LogPosition position;

  Hold(Journal journal, LogPosition position) {
    this.journal = journal;
    this.position = position;
  }

  public Journal journal() {
    return journal;
  }

  public LogPosition position() {
    return position;
  }

  public void moveTo(LogPosition later) {
    position = later;
  }

  /** Another at the same position. */
  public Hold copy() {
    return journal.holdAt(position);
  }

  @Override
  public void close() {
    journal.release(this);
  }
}
