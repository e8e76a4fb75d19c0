package io.sluice.engine.journal;

import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The retained events of a journal at one moment, which stay readable until it is closed. */
public final class Slice implements Iterable<Arrival>, AutoCloseable {
  private final Hold hold;
  private final LogPosition end;
  private final Retention retention;
  private final long takenAt = System.currentTimeMillis();

  /** The entries themselves, for a journal in memory, which could not hold them for long. */
  private final @Nullable List<Entry> entries;

  Slice(Hold hold, LogPosition end, Retention retention, @Nullable List<Entry> entries) {
    this.hold = hold;
    this.end = end;
    this.retention = retention;
    this.entries = entries;
  }

  /** Only the arrivals that have events. */
  @Override
  public Iterator<Arrival> iterator() {
    Journal journal = hold.journal();
    long earliest = retention.earliest(takenAt);
    AtomicLong expected = new AtomicLong(Long.MAX_VALUE);
    return (entries != null
            ? entries.stream()
            : journal.entriesAfter(journal.start(retention, end, takenAt).after()))
        .takeWhile(entry -> entry.number() <= end.after())
        .peek(entry -> journal.checkNoGap(expected.getAndSet(entry.endEvent()), entry))
        .filter(entry -> entry.time() >= earliest)
        .map(entry -> entry.from(end.event() - retention.events()).arrival())
        .filter(arrival -> arrival.size() > 0)
        .iterator();
  }

  @Override
  public void close() {
    hold.close();
  }
}
