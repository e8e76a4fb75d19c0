package io.sluice.engine.table;

import com.google.common.collect.Maps;
import io.sluice.core.batch.Batch;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.work.Computation;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.ingest.Ingest;
import io.sluice.engine.ingest.StreamWrites;
import io.sluice.engine.journal.JointAppend;
import io.sluice.engine.journal.Journals;
import io.sluice.engine.log.SentRows;
import io.sluice.engine.subscription.Acknowledgement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** Stores what transactions have done, and shows it, all at once. Safe for many threads. */
final class Committer {
  private final Ingest ingest;
  private final Journals journals;
  private final CommitJournal commits;

  /** The streams whose events a commit has stored and could not give them. */
  private volatile List<BaseStream> owed = List.of();

  Committer(Ingest ingest) {
    this.ingest = ingest;
    this.journals = ingest.journals();
    this.commits = new CommitJournal(ingest);
  }

  /** Ends the commits that a crash has cut short, as soon as the disk allows. */
  void recover(Catalog catalog) {
    owed =
        commits.isSettled()
            ? List.of()
            : catalog.baseStreams().stream().filter(stream -> stream.binding().isMemory()).toList();
  }

  /** Gives streams what they are owed, or throws. */
  void settle() {
    if (!owed.isEmpty()) {
      exclusively(owed, () -> {});
    }
  }

  /**
   * Throws before {@code stored} is run if nothing has been changed.
   *
   * @param events by streams with the definitions that they have now
   */
  void commit(
      List<PendingChanges> tables,
      Map<BaseStream, SentRows> events,
      List<Acknowledgement> acknowledgements,
      Runnable stored) {
    if (events.isEmpty()) {
      append(tables, acknowledgements, new JointAppend(journals), false);
      stored.run();
      return;
    }
    exclusively(
        events.keySet(),
        () -> {
          events.forEach((stream, rows) -> writesOf(stream).check(stream, rows));
          Computation.UNSTOPPABLE.run(() -> write(tables, events, acknowledgements, stored));
        });
  }

  private void write(
      List<PendingChanges> tables,
      Map<BaseStream, SentRows> events,
      List<Acknowledgement> acknowledgements,
      Runnable stored) {
    Map<BaseStream, SentRows> lasting =
        new LinkedHashMap<>(
            Maps.filterKeys(events, stream -> commits.journalOf(stream).isPresent()));
    JointAppend entries = new JointAppend(journals);
    if (tables.isEmpty() && acknowledgements.isEmpty() && lasting.size() == 1) {
      // The stream's own entry is all that must last.
      lasting.forEach((stream, rows) -> writesOf(stream).publish(stream, rows, Map.of()));
    } else {
      if (!lasting.isEmpty()) {
        commits.addTo(entries, lasting);
      }
      append(tables, acknowledgements, entries, !lasting.isEmpty());
      owed = List.copyOf(lasting.keySet());
    }
    stored.run();
    Maps.filterKeys(events, stream -> !lasting.containsKey(stream))
        .forEach((stream, rows) -> writesOf(stream).publish(stream, rows, Map.of()));
    deliverOwed("The transaction is committed");
  }

  /** Gives each table the entry of its net changes, with one write. */
  private void append(
      List<PendingChanges> tables,
      List<Acknowledgement> acknowledgements,
      JointAppend entries,
      boolean hasOthers) {
    List<StoredTable> changed = new ArrayList<>();
    boolean writes = hasOthers;
    for (PendingChanges pending : tables) {
      Optional<Batch> changes = pending.netChanges();
      if (changes.isPresent()) {
        changed.add(pending.table);
        entries.add(
            pending.table.journal(), pending.table.arrivalOf(changes.get()), pending.offsets);
      } else if (!pending.offsets.isEmpty()) {
        // An entry with no rows would not count against the bounds of the table's history.
        entries.addOffsets(pending.table.journal(), pending.offsets);
        writes = true;
      }
    }
    Runnable show = () -> tables.forEach(pending -> pending.table.show());
    Runnable write = changed.isEmpty() && !writes ? show : () -> entries.write(show);
    for (StoredTable table : changed) {
      Runnable inner = write;
      write =
          () ->
              table.append(
                  () -> {
                    inner.run();
                    return entries.entryOf(table.journal());
                  });
    }
    for (Acknowledgement each : acknowledgements) {
      Runnable inner = write;
      write = () -> each.storeWith(entries, inner);
    }
    write.run();
  }

  /** Runs a commit while nothing else is written to these streams, once they are owed nothing. */
  private void exclusively(Collection<BaseStream> streams, Runnable commit) {
    // Another commit may come to owe a stream while this one waits, so that is looked at again.
    for (AtomicBoolean done = new AtomicBoolean(); !done.get(); ) {
      List<BaseStream> locked =
          Stream.concat(streams.stream(), owed.stream())
              .distinct()
              .sorted(Comparator.comparingLong(BaseStream::id).reversed())
              .toList();
      Runnable work =
          () ->
              journals
                  .sequence()
                  .uncut(
                      () -> {
                        if (locked.containsAll(owed)) {
                          done.set(true);
                          deliverOwed("An earlier transaction is committed");
                          commit.run();
                        }
                      });
      for (BaseStream stream : locked) {
        Runnable inner = work;
        work = () -> writesOf(stream).exclusively(inner);
      }
      work.run();
    }
  }

  private void deliverOwed(String state) {
    try {
      if (!owed.isEmpty()) {
        commits.deliver(owed);
        owed = List.of();
      }
    } catch (SluiceException e) {
      throw new SluiceException(
          e.code(),
          state
              + ", and its events will be in their streams once those can be written again: "
              + e.getMessage(),
          e);
    }
  }

  private StreamWrites writesOf(BaseStream stream) {
    return ingest.live(stream).writes();
  }
}
