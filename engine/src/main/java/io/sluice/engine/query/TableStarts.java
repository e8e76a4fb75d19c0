package io.sluice.engine.query;

import io.sluice.engine.journal.Entry;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.LogPosition;
import io.sluice.engine.journal.Sequence;
import io.sluice.planner.plan.Pipeline;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Begins the tables of a query's temporal joins as they were before its first event. The query must
 * skip the events that their history does not reach, which would meet a later version.
 */
public final class TableStarts {
  /** Begins the input of one table. */
  public interface Starter {
    /**
     * Gives it the rows as of an entry, or else of the earliest that it can.
     *
     * @return a number such that the events of all later entries will meet the right rows
     */
    long start(Pipeline.Input table, long afterEntry);
  }

  private final List<Pipeline.Input> tables;
  private final Starter starter;
  private long neededAfter;
  private long knownAfter;
  private String shortest = "";

  /**
   * Entries that are numbered from now on are in its reach, but for those that a view must pass.
   */
  public TableStarts(List<Pipeline.Input> tables, Sequence sequence, Starter starter) {
    this.tables = tables;
    this.starter = starter;
    this.neededAfter = sequence.last();
  }

  /** The number of the first entry with an event after a position that is held, if there is one. */
  public static OptionalLong firstEventEntry(Journal journal, LogPosition position) {
    return journal
        .entriesAfter(position.after())
        .filter(entry -> entry.arrival().size() > 0 && entry.endEvent() > position.event())
        .mapToLong(Entry::number)
        .findFirst();
  }

  /** Says, before {@link #start}, that the query reads on from a position that is held. */
  public void need(Journal journal, LogPosition position) {
    if (!tables.isEmpty()) {
      firstEventEntry(journal, position)
          .ifPresent(first -> neededAfter = Math.min(neededAfter, first - 1));
    }
  }

  void start() {
    for (Pipeline.Input table : tables) {
      long reach = starter.start(table, neededAfter);
      if (reach > knownAfter) {
        knownAfter = reach;
        shortest = table.scan().stream().displayName();
      }
    }
  }

  /** Where to read on instead of a position that is held, if events after that must be skipped. */
  public Optional<LogPosition> skip(Journal journal, LogPosition position) {
    if (knownAfter <= position.after()
        || firstEventEntry(journal, position).orElse(Long.MAX_VALUE) > knownAfter) {
      return Optional.empty();
    }
    LogPosition end = journal.head().end();
    return Optional.of(
        knownAfter >= end.after()
            ? end
            : new LogPosition(knownAfter, journal.nextEvent(new LogPosition(knownAfter, 0))));
  }

  /** Why events of a stream are skipped, as a clause. */
  public String reasonFor(String stream) {
    return reason(shortest, stream);
  }

  /** As {@link #reasonFor}, for any table. */
  public static String reason(String table, String stream) {
    return "the rows that '%s' had when the earlier events of '%s' arrived are not kept"
        .formatted(table, stream);
  }
}
