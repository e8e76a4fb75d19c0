package io.sluice.engine.durable;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.circuit.Circuit;
import io.sluice.engine.ingest.History;
import io.sluice.engine.ingest.Ingest;
import io.sluice.engine.journal.LogCursor;
import io.sluice.engine.query.RunningQuery;
import io.sluice.engine.store.CheckpointTable;
import io.sluice.planner.statement.ObjectKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Starts a view or a standing query: from its checkpoint if it has one, and otherwise anew. */
final class DurableStarter {
  private final Ingest ingest;
  private final Optional<CheckpointTable> table;
  private final Function<String, DurableQuery> views;

  /** What a copy of a view starts from. */
  private record ViewState(List<byte[]> state, List<LogCursor> cursors) {
    ViewState(RunningQuery view) {
      this(view.circuit().save(), view.copyCursors());
    }
  }

  DurableStarter(
      Ingest ingest, Optional<CheckpointTable> table, Function<String, DurableQuery> views) {
    this.ingest = ingest;
    this.table = table;
    this.views = views;
  }

  /**
   * The run must have been made of the entry. If it cannot be started it fails, and this says why.
   */
  Optional<SluiceException> launch(DurableQuery run, CatalogEntry entry) {
    RunningQuery query = run.query();
    List<LogCursor> cursors = new ArrayList<>();
    try {
      List<Circuit.Leaf> leaves = query.circuit().leaves();
      List<History> journals =
          leaves.stream()
              .map(
                  leaf ->
                      ingest.live(query.request().streamOf(leaf.input())).journal(leaf.reader()))
              .toList();
      Optional<Checkpoints> checkpoints =
          table.map(
              stored ->
                  new Checkpoints(stored, entry, journals.stream().map(History::log).toList()));
      checkpoints.ifPresent(run::keep);
      Optional<Checkpoints.Found> found =
          checkpoints.flatMap(stored -> stored.recover(run.fingerprint()));
      if (found.isPresent()) {
        cursors.addAll(found.get().cursors());
        restore(query.circuit(), found.get().checkpoint().state());
      } else {
        begin(query.circuit(), entry, journals, cursors, run.startWarnings()::add);
        List<byte[]> state =
            query.request().blueprint().views().isEmpty() ? List.of() : query.circuit().save();
        checkpoints.ifPresent(
            stored ->
                stored.save(
                    run.fingerprint(), cursors.stream().map(LogCursor::place).toList(), state));
      }
      for (int leaf = 0; leaf < leaves.size(); leaf++) {
        query.follow(leaves.get(leaf).input(), journals.get(leaf), cursors.get(leaf));
      }
      query.begin();
      journals.stream()
          .filter(journal -> journal.stream().binding().isHistorical())
          .forEach(History::startReading);
      return Optional.empty();
    } catch (SluiceException e) {
      cursors.forEach(LogCursor::close);
      query.failNow(e);
      return Optional.of(e);
    }
  }

  private static void restore(Circuit circuit, List<byte[]> state) {
    try {
      if (!state.isEmpty()) {
        circuit.restore(state);
      }
    } catch (RuntimeException e) {
      throw new SluiceException(
          ErrorCode.STORAGE_FAILED,
          "Its checkpoint does not fit its plan (" + e + "). Drop it and create it again",
          e);
    }
  }

  /** A view starts from all history, and a standing query from now; REPLAY says otherwise. */
  private void begin(
      Circuit circuit,
      CatalogEntry entry,
      List<History> journals,
      List<LogCursor> cursors,
      Consumer<String> warnings) {
    Map<Circuit.Leaf, LogCursor> copied = new HashMap<>();
    try {
      circuit.copyViews(
          (view, leaves) -> {
            ViewState original =
                views.apply(view).consult(ingest.logs().sequence().settled(), ViewState::new);
            IntStream.range(0, leaves.size())
                .forEach(leaf -> copied.put(leaves.get(leaf), original.cursors.get(leaf)));
            return original.state;
          });
      for (Circuit.Leaf leaf : circuit.leaves()) {
        History journal = journals.get(cursors.size());
        long replay = leaf.input().scan().stream().replayMillis();
        LogCursor cursor = copied.remove(leaf);
        long past = replay == 0 && entry.name().kind() == ObjectKind.VIEW ? Long.MAX_VALUE : replay;
        cursors.add(cursor != null ? cursor : journal.log().readFrom(past));
        if (cursor == null
            && past > 0
            && journal.log().lacks(past, journal.stream().retain().isEmpty())) {
          warnings.accept(
              "The %s starts from a partial history, as %s keeps only %s; to keep more from now on, give the stream a RETAIN"
                  .formatted(entry.name(), journal.stream().name(), journal.coverage()));
        }
      }
    } finally {
      copied.values().forEach(LogCursor::close);
    }
  }
}
