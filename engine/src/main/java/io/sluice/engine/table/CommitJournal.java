package io.sluice.engine.table;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.BatchCodec;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.time.TimeGate;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.ingest.History;
import io.sluice.engine.ingest.Ingest;
import io.sluice.engine.journal.Arrival;
import io.sluice.engine.journal.Entry;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.JointAppend;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.LogPosition;
import io.sluice.engine.journal.Retention;
import io.sluice.engine.log.SentRows;
import io.sluice.planner.plan.ScanColumn;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Makes a commit whole that gives events to stored streams and writes elsewhere too. The events are
 * in this journal with the rest of the commit, and each stream then stores the entry's number with
 * them. So after a crash it is known which streams lack theirs. Used within {@link Sequence#uncut}.
 */
final class CommitJournal {
  private static final String OFFSET = "commit";
  private static final Field EVENTS = new Field("events", DataType.BYTEA);

  private final Ingest ingest;
  private final Journal journal;

  /** Before the entries whose events a stream may lack. */
  private final Hold undelivered;

  CommitJournal(Ingest ingest) {
    this.ingest = ingest;
    this.journal = ingest.journals().open("commits", "the transactions", Retention.NONE, true);
    this.undelivered = journal.holdAll();
  }

  boolean isSettled() {
    return undelivered.position().after() >= journal.head().end().after();
  }

  /** Adds the events for these stored streams to a commit. */
  void addTo(JointAppend commit, Map<BaseStream, SentRows> events) {
    journal.store(null);
    List<List<Bytes>> rows = new ArrayList<>();
    events.forEach(
        (stream, sent) -> {
          StateWriter state = new StateWriter();
          state.writeLong(stream.id());
          state.writeText(journalOf(stream).orElseThrow().head().identity());
          BatchCodec.writeRows(sent.rows(), state);
          if (sent.later() != null) {
            BatchCodec.writeRows(sent.later(), state);
          }
          rows.add(List.of(Bytes.wrap(state.toBytes())));
        });
    Batch batch = new Batch(Rows.of(List.of(EVENTS), rows), new long[rows.size()]);
    commit.add(
        journal,
        new Arrival(
            journal.clock().millis(),
            List.of(new ScanColumn(ScanColumn.Origin.FIELD, EVENTS)),
            batch,
            List.of(),
            List.of(),
            TimeGate.NO_CTI,
            false,
            null),
        Map.of());
  }

  /** Gives these streams the events that they lack. Those of other streams are dropped. */
  void deliver(Collection<BaseStream> streams) {
    for (Entry entry : journal.entriesAfter(undelivered.position().after()).toList()) {
      Batch batch = requireNonNull(entry.arrival().batch());
      for (int row = 0; row < batch.size(); row++) {
        StateReader state =
            new StateReader(
                ((Bytes) requireNonNull(batch.column(0).box(row, EVENTS.type()))).toArray());
        long id = state.readLong();
        String identity = state.readText();
        streams.stream()
            .filter(stream -> stream.id() == id && lacks(stream, identity, entry.number()))
            .forEach(
                stream ->
                    ingest
                        .live(stream)
                        .writes()
                        .publish(
                            stream,
                            new SentRows(
                                BatchCodec.readRows(state),
                                state.isAtEnd() ? null : BatchCodec.readRows(state)),
                            Map.of(OFFSET, String.valueOf(entry.number()))));
      }
      undelivered.moveTo(LogPosition.behind(entry));
    }
  }

  /** Present if its events outlive the process. */
  Optional<Journal> journalOf(BaseStream stream) {
    return ingest.live(stream).history().map(History::journal).filter(Journal::isStored);
  }

  private boolean lacks(BaseStream stream, String identity, long entry) {
    return journalOf(stream)
        .map(Journal::head)
        .filter(
            head ->
                head.identity().equals(identity)
                    && Long.parseLong(head.offsets().getOrDefault(OFFSET, "0")) < entry)
        .isPresent();
  }
}
