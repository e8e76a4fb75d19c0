package io.sluice.engine.durable;

import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.journal.Journal;
import java.util.Map;
import java.util.Optional;

/** Whose rows the journal of a standing query's target had when the query was started. */
final class WrittenEntries {
  private final String writer;
  private final Optional<Journal> target;
  private volatile long last;

  WrittenEntries(CatalogEntry query, Optional<Journal> target) {
    this.writer = "query " + query.id();
    this.target = target;
    this.last =
        target
            .filter(journal -> ((Durable) query.definition()).isRepeatable())
            .map(journal -> journal.head().offsets().get(writer))
            .map(Long::parseLong)
            .orElse(Long.MIN_VALUE);
  }

  boolean include(long entry) {
    return entry <= last;
  }

  /** What is to be stored with the rows of the entries up to this one. */
  Map<String, String> offsetsAfter(long entry) {
    return Map.of(writer, String.valueOf(entry));
  }

  void forget() {
    if (last != Long.MIN_VALUE) {
      target.orElseThrow().addOffsets(offsetsAfter(Long.MIN_VALUE));
      last = Long.MIN_VALUE;
    }
  }
}
