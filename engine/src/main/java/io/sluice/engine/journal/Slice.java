package io.sluice.engine.journal;

import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The retained events of a log at one moment, which stay readable until it is closed. */
public final class Slice implements Iterable<Arrival>, AutoCloseable {
  private final Journal log;
  private final Hold hold;
  private final LogPosition end;
  private final Retention retention;
  private final long takenAt = System.currentTimeMillis();

  /** The entries themselves, for a log in memory, which could not hold them for long. */
  private final @Nullable List<Entry> entries;

  Slice(
      Journal log, Hold hold, LogPosition end, Retention retention, @Nullable List<Entry> entries) {
    this.log = log;
    this.hold = hold;
    this.end = end;
    this.retention = retention;

    this.entries = entries;
  }

  /** Only the arrivals that have events. */
  @Override
  public Iterator<Arrival> iterator() {
    long firstEvent = end.event() - retention.events();
    long earliest = retention.earliest(takenAt);
    Stream<Entry> all =
        entries != null
            ? entries.stream()
            : Stream.iterate(
                    pageAfter(log.start(retention, end, takenAt).after()),
                    page -> !page.isEmpty(),
                    page -> pageAfter(page.get(page.size() - 1).number()))
                .flatMap(List::stream);
    AtomicLong expected = new AtomicLong(Long.MAX_VALUE);
    return all.filter(
            entry -> {
              if (entry.firstEvent() > expected.getAndSet(entry.endEvent())) {
                throw log.gapBefore(entry);
              }
              return true;
            })
        .filter(entry -> entry.number() <= end.after() && entry.arrival().time() >= earliest)
        .map(entry -> entry.from(firstEvent))
        .filter(arrival -> arrival.size() > 0)
        .iterator();
  }

  @Override
  public void close() {
    hold.close();
  }

  private List<Entry> pageAfter(long number) {
    return number >= end.after() ? List.of() : log.page(number);
  }
}
