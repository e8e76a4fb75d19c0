package io.sluice.engine.table;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.sluice.engine.journal.Entry;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.LogPosition;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/** The changes that a table keeps, so that a replay of a stream can meet the rows of its time. */
final class TableHistory implements AutoCloseable {
  private final Journal journal;

  // Guarded by this.
  private final Hold oldest;

  /** What the rows were before the entry of this number is not in the journal. */
  private volatile long knownFrom;

  TableHistory(Journal journal, long knownFrom) {
    this.journal = journal;
    this.oldest = journal.holdAll();
    this.knownFrom = knownFrom;
  }

  long knownFrom() {
    return knownFrom;
  }

  /** For rows that have changed with no entry that says how. */
  void beginAt(long entry) {
    knownFrom = entry;
    releaseThrough(entry);
  }

  /** The first entry as of which the rows can be given. */
  synchronized long start() {
    if (journal.hasShed(oldest.position().after())) {
      try (Hold rest = journal.holdAll()) {
        oldest.moveTo(rest.position());
      }
    }
    return Math.max(knownFrom, oldest.position().after());
  }

  boolean isEmpty() {
    return start() >= journal.head().end().after();
  }

  /** Holds the changes after an entry, or all that it has if those are fewer. */
  synchronized Hold holdAfter(long entry) {
    LogPosition position = positionAfter(Math.max(entry, start()));
    Hold hold = oldest.copy();
    hold.moveTo(position);
    return hold;
  }

  /** The last entry before so many of the latest changes. */
  synchronized long entryBeforeLast(long changes) {
    long event = journal.head().end().event() - changes;
    return event <= 0 ? 0 : journal.positionOf(event).after();
  }

  synchronized void releaseThrough(long entry) {
    if (entry > start() || knownFrom > oldest.position().after()) {
      oldest.moveTo(positionAfter(Math.max(entry, start())));
    }
  }

  /** Undoes the changes from a place that is held up to an entry, the latest first. */
  void rewind(TableContents rows, long after, long through) {
    Deque<Long> pages = new ArrayDeque<>();
    for (long at = after;
        at < through;
        at = requireNonNull(Iterables.getLast(journal.page(at))).number()) {
      pages.push(at);
    }
    long end = through;
    for (long page : pages) {
      long last = end;
      List<Entry> entries =
          journal.entriesAfter(page).takeWhile(entry -> entry.number() <= last).toList();
      for (Entry entry : Lists.reverse(entries)) {
        Optional.ofNullable(entry.arrival().batch())
            .ifPresent(changes -> rows.apply(changes, true));
      }
      end = page;
    }
  }

  @Override
  public void close() {
    oldest.close();
  }

  private LogPosition positionAfter(long entry) {
    LogPosition end = journal.head().end();
    return entry >= end.after()
        ? end
        : journal
            .entriesAfter(entry)
            .findFirst()
            .map(next -> new LogPosition(entry, next.firstEvent()))
            .orElse(end);
  }
}
