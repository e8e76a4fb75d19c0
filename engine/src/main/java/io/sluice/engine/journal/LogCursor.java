package io.sluice.engine.journal;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Reads a log from a place on, and holds what it has not read. For one thread at a time. */
public final class LogCursor implements AutoCloseable {
  private final Journal log;
  private final Hold hold;
  private final Deque<Entry> page = new ArrayDeque<>();
  private boolean hasTaken;

  LogCursor(Journal log, Hold hold) {
    this.log = log;
    this.hold = hold;
  }

  public Journal log() {
    return log;
  }

  public LogPosition place() {
    return hold.place();
  }

  /** How many events it has not read. Safe on any thread. */
  public long lag() {
    return Math.max(0, log.head().end().event() - place().event());
  }

  /** Safe on any thread. */
  public boolean isAtEnd() {
    return place().after() >= log.head().end().after();
  }

  /** The next entry, if there is one yet. */
  public @Nullable Entry peek() {
    // The log throws for a reader that has lost events, which then hears of it at once.
    if (log.hasShed(place()) || (page.isEmpty() && !isAtEnd())) {
      page.addAll(log.page(place().after()));
    }
    return page.peek();
  }

  /** Leaves out all before a later place. */
  public void skipTo(LogPosition later) {
    page.clear();
    hold.moveTo(later);
  }

  /** Passes the entry that {@link #peek} gave. */
  public Arrival take() {
    Entry entry = page.remove();
    if (hasTaken && entry.firstEvent() > place().event()) {
      throw log.gapBefore(entry);
    }
    hasTaken = true;
    Arrival arrival = entry.from(place().event());
    hold.moveTo(new LogPosition(entry.number(), Math.max(place().event(), entry.endEvent())));
    return arrival;
  }

  @Override
  public void close() {
    hold.close();
  }
}
