package io.sluice.engine.durable;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.sluice.core.batch.Batch;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.TimeGate;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.circuit.Circuit;
import io.sluice.engine.circuit.KeyedResult;
import io.sluice.engine.circuit.ViewRows;
import io.sluice.engine.ingest.History;
import io.sluice.engine.ingest.Ingest;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.Journals;
import io.sluice.engine.journal.LogPosition;
import io.sluice.engine.journal.Slice;
import io.sluice.engine.log.LogCursor;
import io.sluice.engine.query.Replay;
import io.sluice.engine.query.RunningQuery;
import io.sluice.engine.query.TableStarts;
import io.sluice.engine.table.StoredTable;
import io.sluice.engine.table.Tables;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.plan.Pipeline;
import io.sluice.planner.statement.ObjectKind;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Starts one view or standing query from its checkpoint, which for a new one is a draft. */
final class DurableStarter {
  /** Where an input begins, and the rows of a view that come before that. */
  private record Start(Hold hold, Optional<ViewRows> firstRows, Optional<Batch> queued) {
    void close() {
      hold.close();
      firstRows.ifPresent(ViewRows::close);
    }
  }

  private final DurableQuery run;
  private final CatalogEntry entry;
  private final Journals journals;
  private final Circuit circuit;
  private final boolean isView;

  // By the circuit's input.
  private final IdentityHashMap<Pipeline.Input, History> histories = new IdentityHashMap<>();
  private final IdentityHashMap<Pipeline.Input, DurableQuery> views = new IdentityHashMap<>();
  private final IdentityHashMap<Pipeline.Input, StoredTable> tables = new IdentityHashMap<>();
  private final IdentityHashMap<Pipeline.Input, Start> starts = new IdentityHashMap<>();

  /** The run must have been made of the entry. */
  DurableStarter(DurableQuery run, CatalogEntry entry, Journals journals) {
    this.run = run;
    this.entry = entry;
    this.journals = journals;
    this.circuit = run.query().circuit();
    this.isView = entry.name().kind() == ObjectKind.VIEW;
  }

  /** If the run cannot be started it fails, and this says why. */
  Optional<SluiceException> start(
      Ingest ingest, Function<String, DurableQuery> running, Tables stored) {
    try {
      findInputs(ingest, running, stored);
      Optional<Checkpoint> found = recover();
      found.ifPresent(this::restore);
      beginPast(found.filter(checkpoint -> !checkpoint.isDraft()).isPresent());
      for (Pipeline.Input input : circuit.inputs()) {
        starts.computeIfAbsent(
            input, histories.containsKey(input) ? this::beginStream : this::beginView);
      }
      List<Hold> holds = new ArrayList<>();
      if (isView) {
        resumeChanges(found.flatMap(Checkpoint::changes)).ifPresent(holds::add);
      }
      holds.addAll(0, circuit.inputs().stream().map(input -> start(input).hold.copy()).toList());
      Written written = found.map(Checkpoint::written).orElse(Written.NOTHING);
      boolean begins = found.map(Checkpoint::isDraft).orElse(true);
      // A table that is made of views gets their rows again, as some may have changed unseen.
      boolean anew =
          found.isPresent()
              ? begins
              : histories.isEmpty()
                  && ((Durable) entry.definition()).writesByKey(run.query().request().catalog());
      run.output().restore(written, anew);
      if (!journals.storage().isDurable()) {
        holds.forEach(Hold::close);
        try (Checkpoint first = first(written)) {
          if (begins) {
            run.checkpoints().beginAt(first.withoutFirstRows());
          } else {
            run.checkpoints().keepOnlyFirst();
          }
        }
      } else if (begins) {
        run.checkpoints().hold(holds);
        holds.forEach(hold -> hold.journal().flush());
        try (Checkpoint first = first(written)) {
          run.checkpoints().beginAt(first);
        }
      } else {
        // The checkpoint before it may still be needed.
        run.checkpoints().hold(holds.stream().map(hold -> hold.journal().holdAll()).toList());
        run.checkpoints().hold(holds);
      }
      circuit.keyedResult().filter(KeyedResult::mayHaveStaleKeys).ifPresent(this::deleteStaleKeys);
      follow();
      return Optional.empty();
    } catch (SluiceException e) {
      release();
      run.query().failNow(e);
      if (isView) {
        keepSavedRows();
      }
      return Optional.of(e);
    }
  }

  /** Nothing for one that must begin with no state, and loses nothing more by that. */
  private Optional<Checkpoint> recover() {
    Optional<Checkpoint> found;
    try {
      found = run.checkpoints().recover(circuit.layout(), this::open);
    } catch (SluiceException e) {
      if (isView || journals.storage().isDurable()) {
        throw e;
      }
      List<Checkpoint.Mark> origins = run.checkpoints().firstMarks();
      histories.forEach(
          (input, history) ->
              origins.stream()
                  .filter(origin -> origin.journal().equals(history.journal().name()))
                  .findFirst()
                  .map(
                      origin ->
                          origin.holdIn(history.journal()).orElseGet(history.journal()::holdAll))
                  .ifPresent(
                      hold ->
                          starts.put(input, new Start(hold, Optional.empty(), Optional.empty()))));
      if (!histories.isEmpty()
          || !tables.isEmpty()
          || !views.values().stream().allMatch(DurableQuery::isPaused)) {
        run.warnOfStart(
            "The "
                + entry.name()
                + " goes on with only what history and its views still give: its state went when it"
                + " failed, as there is no data directory");
      }
      return Optional.empty();
    }
    if (found.isEmpty()) {
      if (!isView || !circuit.inputs().stream().allMatch(this::hasAllItsPast)) {
        throw new SluiceException(
            ErrorCode.STORAGE_FAILED,
            run.checkpoints().unrestorable("its checkpoints are missing"));
      }
      run.warnOfStart(
          "The " + entry.name() + " was rebuilt from history, since its checkpoints were missing");
    }
    return found;
  }

  private boolean hasAllItsPast(Pipeline.Input input) {
    if (!histories.containsKey(input)) {
      return canTakeAfresh(input);
    }
    try (Slice retained = history(input).journal().slice()) {
      return retained.firstEvent() == 0;
    }
  }

  private void keepSavedRows() {
    try {
      run.checkpoints().savedRows(circuit.layout()).ifPresent(run::keep);
    } catch (SluiceException unreadable) {
      // Its readers get the reason for which it could not start.
    }
  }

  private void findInputs(Ingest ingest, Function<String, DurableQuery> running, Tables stored) {
    for (Pipeline.Input input : circuit.inputs()) {
      StreamSchema schema = input.scan().stream();
      Optional<BaseStream> stream = run.query().request().catalog().base(schema);
      if (stream.isPresent()) {
        History history = ingest.live(stream.get()).journal(entry.id());
        histories.put(input, history);
        run.histories().add(history);
      } else if (schema.storedTable().isPresent()) {
        tables.put(
            input,
            stored.get(run.query().request().catalog().require(ObjectName.stream(schema.name()))));
      } else {
        DurableQuery view = running.apply(schema.name());
        views.put(input, view);
        run.views().add(view);
        run.histories().addAll(view.histories());
      }
    }
  }

  /** Finds each input by its journal's name, since another plan may read them in another order. */
  private boolean open(Checkpoint checkpoint) {
    List<Checkpoint.Input> left = new ArrayList<>(checkpoint.inputs());
    for (Pipeline.Input input : circuit.inputs()) {
      DurableQuery view = views.get(input);

      Optional<Journal> journal =
          view != null
              ? view.changes().journal()
              : Optional.of(
                  tables.containsKey(input)
                      ? tables.get(input).journal()
                      : history(input).journal());
      Optional<Checkpoint.Input> saved =
          left.stream()
              .filter(each -> journal.map(Journal::name).equals(Optional.of(each.mark().journal())))
              .findFirst();
      Optional<Hold> hold = saved.flatMap(each -> each.mark().holdIn(journal.orElseThrow()));
      if (saved.isEmpty() && checkpoint.isDraft()) {
        continue;
      }
      if (hold.isPresent()) {
        if (!checkpoint.isDraft()) {
          left.remove(saved.get());
        }
        starts.put(
            input,
            new Start(
                hold.get(), saved.get().firstRows().map(ViewRows::copy), saved.get().queued()));
        circuit.wholeWindows().setBounds(circuit.inputs().indexOf(input), saved.get().replay());
      } else if (histories.containsKey(input)
          || !checkpoint.state().isEmpty()
          || !canTakeAfresh(input)) {
        release();
        return false;
      }
    }
    return true;
  }

  /**
   * A view that is rebuilt can take another's rows afresh, unless its windows have counted rows
   * that are gone there. A standing query would write its rows again.
   */
  private boolean canTakeAfresh(Pipeline.Input input) {
    DurableQuery view = views.get(input);
    return isView && (view == null || input.scan().stream().isRelation() || !view.dropsOldRows());
  }

  /** Closes the checkpoint. */
  private void restore(Checkpoint checkpoint) {
    try (checkpoint) {
      if (!checkpoint.state().isEmpty()) {
        circuit.restore(checkpoint.layout(), checkpoint.state(), checkpoint.tables());
        if (isView) {
          run.keep(circuit.rows());
        }
      } else {
        circuit.openKeyedResult(checkpoint.tables());
      }
    } catch (RuntimeException e) {
      throw new SluiceException(
          ErrorCode.STORAGE_FAILED,
          "Its checkpoint does not fit its plan (" + e + "). Drop it and create it again",
          e);
    }
  }

  /**
   * Begins the inputs that have events of the past, and the tables that those are to meet.
   *
   * @param resumes whether it has begun at its places so far before, so that it must skip nothing
   */
  private void beginPast(boolean resumes) {
    Set<Pipeline.Input> saved = Sets.newIdentityHashSet();
    saved.addAll(resumes ? starts.keySet() : Set.of());
    IdentityHashMap<Pipeline.Input, History> replayed = new IdentityHashMap<>();
    histories.forEach(
        (input, history) -> {
          if (input.scan().stream().replayMillis() > 0 && !starts.containsKey(input)) {
            replayed.put(input, history);
          } else if (isView) {
            starts.computeIfAbsent(input, this::beginStream);
          }
        });
    List<Pipeline.Input> placed =
        circuit.inputs().stream()
            .filter(input -> starts.containsKey(input) && !input.scan().stream().isAsOf())
            .toList();
    TableStarts joined =
        new TableStarts(
            circuit.inputs().stream()
                .filter(input -> input.scan().stream().isAsOf())
                .filter(
                    input -> !starts.containsKey(input) || (!resumes && tables.containsKey(input)))
                .toList(),
            journals.sequence(),
            this::beginTable);
    placed.stream()
        .map(input -> start(input).hold)
        .forEach(hold -> joined.need(hold.journal(), hold.position()));
    Replay.begin(circuit, replayed, true, joined, run.startWarnings()::add)
        .forEach(
            (input, hold) ->
                starts.put(input, new Start(hold, Optional.empty(), Optional.empty())));
    placed.forEach(input -> skipUnreached(input, joined, saved.contains(input)));
  }

  private void skipUnreached(Pipeline.Input input, TableStarts joined, boolean isSaved) {
    Hold hold = start(input).hold;
    Optional<LogPosition> later = joined.skip(hold.journal(), hold.position());
    if (later.isPresent()) {
      String reason = joined.reasonFor(input.scan().stream().displayName());
      if (isSaved) {
        throw new SluiceException(ErrorCode.STORAGE_FAILED, run.checkpoints().unrestorable(reason));
      }
      hold.moveTo(later.get());
      run.startWarnings()
          .add("The %s starts from a partial history, as %s".formatted(entry.name(), reason));
    }
  }

  /**
   * A view keeps no past. A draft has a table's latest rows, which earlier events must not meet.
   */
  private long beginTable(Pipeline.Input input, long afterEntry) {
    StoredTable table = tables.get(input);
    if (table == null) {
      starts.put(input, beginView(input));
      return journals.sequence().last();
    }
    Start drafted = starts.get(input);
    if (drafted != null && drafted.hold.position().after() <= afterEntry) {
      return afterEntry;
    }
    StoredTable.Start start = table.start(afterEntry);
    start.forget().run();
    Optional.ofNullable(drafted).ifPresent(Start::close);
    starts.put(input, new Start(start.hold(), Optional.of(start.rows()), Optional.empty()));
    return start.asOf();
  }

  /** With no REPLAY, a view starts from all history, and a standing query from now. */
  private Start beginStream(Pipeline.Input input) {
    History history = history(input);
    long past = isView ? Long.MAX_VALUE : 0;
    Hold hold = history.journal().holdLast(past);
    if (past > 0 && history.journal().lacks(past, history.stream().retain().isEmpty())) {
      run.startWarnings()
          .add(
              "The %s starts from a partial history, as %s keeps only %s; to keep more from now on, give the stream a RETAIN"
                  .formatted(entry.name(), history.stream().name(), history.coverage()));
    }
    return new Start(hold, Optional.empty(), Optional.empty());
  }

  private Start beginView(Pipeline.Input input) {
    StoredTable table = tables.get(input);
    ViewStart start =
        table != null
            ? ViewStart.of(table.start(Long.MAX_VALUE))
            : ViewStart.of(requireNonNull(views.get(input)), journals);
    start.forget().run();
    return new Start(start.hold(), Optional.of(start.rows()), Optional.empty());
  }

  /** A journal of its changes that does not reach back to the checkpoint is of no use. */
  private Optional<Hold> resumeChanges(Optional<Checkpoint.Mark> mark) {
    Optional<Hold> hold =
        journals
            .find(String.valueOf(entry.id()))
            .flatMap(journal -> mark.flatMap(saved -> saved.holdIn(journal)));
    try {
      hold.ifPresent(run.changes()::resume);
    } catch (SluiceException damaged) {
      hold.ifPresent(Hold::close);
      return Optional.empty();
    }
    // No later entry may come to carry the correction.
    long number = journals.sequence().next();
    var unused =
        run.at(
            number,
            () -> {
              run.changes().seal(number);
              return true;
            });
    return hold;
  }

  /**
   * Only when it has caught up is it known which keys of an earlier definition it does not give.
   */
  private void deleteStaleKeys(KeyedResult result) {
    long number = journals.sequence().next();
    var unused =
        run.at(
            number,
            () -> {
              result.takeStaleKeys(run::rows);
              run.output().seal(number);
              return true;
            });
  }

  private Checkpoint first(Written written) {
    return new Checkpoint(
        circuit.layout(),
        circuit.inputs().stream()
            .map(
                input ->
                    new Checkpoint.Input(
                        Checkpoint.Mark.of(start(input).hold, !histories.containsKey(input)),
                        start(input).firstRows.map(ViewRows::copy),
                        Optional.empty(),
                        circuit.wholeWindows().bounds(circuit.inputs().indexOf(input))))
            .toList(),
        Optional.empty(),
        List.of(),
        circuit.keyedResult().map(KeyedResult::earlierRows).orElse(Map.of()),
        written,
        false);
  }

  private void follow() {
    RunningQuery query = run.query();
    for (Pipeline.Input input : circuit.inputs()) {
      Start start = start(input);
      DurableQuery view = views.get(input);
      if (tables.containsKey(input)) {
        query.attach(
            tables.get(input).follow(query, input, start.hold), start.firstRows.orElse(null));
      } else if (view == null) {
        query.attach(List.of(history(input).follow(query, query.readerOf(input), start.hold)));
      } else {
        LogCursor cursor = view.changes().follow(query, input, start.hold);
        start
            .queued
            .map(rows -> view.changes().arrivalOf(rows, TimeGate.NO_CTI, false))
            .ifPresent(cursor::queue);
        query.attach(cursor, start.firstRows.orElse(null));
      }
    }
    query.begin();
    histories.values().stream()
        .filter(history -> history.stream().binding().isHistorical())
        .forEach(History::startReading);
  }

  private void release() {
    starts.values().forEach(Start::close);
    starts.clear();
  }

  private Start start(Pipeline.Input input) {
    return requireNonNull(starts.get(input));
  }

  private History history(Pipeline.Input input) {
    return requireNonNull(histories.get(input));
  }
}
