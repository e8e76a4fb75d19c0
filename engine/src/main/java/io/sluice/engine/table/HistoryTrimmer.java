package io.sluice.engine.table;

import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.Journals;
import io.sluice.engine.journal.Retention;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Lets the changes of tables go that are older than every event which a stream keeps. */
final class HistoryTrimmer {
  /** How many changes a table keeps for streams whose RETAIN is no duration. */
  private static final long STORED_HISTORY = 1_000_000;

  /** How many it keeps at most with no data directory. */
  private static final long HISTORY_IN_MEMORY = 100_000;

  private final Journals journals;
  private final Supplier<Catalog> catalog;

  HistoryTrimmer(Journals journals, Supplier<Catalog> catalog) {
    this.journals = journals;
    this.catalog = catalog;
  }

  void trim(Collection<StoredTable> tables) {
    List<TableHistory> kept =
        tables.stream().map(StoredTable::history).filter(history -> !history.isEmpty()).toList();
    if (!kept.isEmpty()) {
      // An event that comes during the search is later than this.
      long now = journals.sequence().last();
      long byAge = Math.min(now, beforeOldestEvent(Retention::hasAge));
      long byCount = Math.min(now, beforeOldestEvent(retention -> !retention.hasAge()));
      kept.forEach(history -> releaseHistory(history, byAge, byCount));
    }
  }

  /** The last entry before all events that streams with such a retention keep. */
  private long beforeOldestEvent(Predicate<Retention> kind) {
    long before = Long.MAX_VALUE;
    for (BaseStream stream : catalog.get().baseStreams()) {
      Journal journal = journals.find(String.valueOf(stream.id())).orElse(null);
      if (journal != null && kind.test(journal.retention())) {
        try (Hold oldest = journal.holdLast(Long.MAX_VALUE)) {
          before =
              oldest.position().equals(journal.head().end())
                  ? before
                  : Math.min(before, oldest.position().after());
        }
      }
    }
    return before;
  }

  private void releaseHistory(TableHistory history, long byAge, long byCount) {
    history.releaseThrough(
        journals.storage().isDurable()
            ? Math.min(byAge, Math.max(byCount, history.entryBeforeLast(STORED_HISTORY)))
            : Math.max(Math.min(byAge, byCount), history.entryBeforeLast(HISTORY_IN_MEMORY)));
  }
}
