package io.sluice.engine.durable;

import io.sluice.connectors.binding.SinkBinding;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.catalog.Handover;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.Journals;
import io.sluice.planner.plan.WholeWindows;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A standing query that has been stopped where it stands, to go on under another definition. It
 * keeps its state if that fits. Otherwise it goes on with none if it had none, or works through its
 * history again without writing a row twice.
 */
final class SuspendedQuery implements AutoCloseable {
  private final Handover handover;
  private final Catalog before;
  private final Catalog after;
  private final Journals journals;
  private final Optional<DurableQuery> run;
  private final Checkpoints stored;
  private final List<Hold> holds;
  private Optional<Checkpoint> draft = Optional.empty();
  private boolean mustRestart;

  /** It takes over the holds, which are on all that the query reads. */
  SuspendedQuery(
      Handover handover,
      Catalog before,
      Catalog after,
      Journals journals,
      Optional<DurableQuery> run,
      List<Hold> holds) {
    this.handover = handover;
    this.before = before;
    this.after = after;
    this.journals = journals;
    this.run = run;
    this.stored = new Checkpoints(journals.storage(), handover.before());
    this.holds = holds;
  }

  /** Stops the query and finds where it is to go on. Throws if it would lose anything. */
  void suspend(HistoryCoverage coverage) {
    Set<String> continued = continuedJournals();
    boolean leavesInputs =
        !stored.savedMarks().stream().allMatch(mark -> continued.contains(mark.journal()));
    boolean caughtUp =
        handover.misfit().isPresent()
            && leavesInputs
            && !handover.before().paused()
            && run.filter(
                    each -> each.awaitBriefly(each.at(journals.sequence().last(), () -> true)))
                .isPresent();
    boolean saved = run.filter(DurableQuery::suspend).isPresent();
    boolean hasPlace = saved || journals.storage().isDurable();
    if (handover.misfit().isEmpty() && hasPlace) {
      return;
    }
    List<Checkpoint.Mark> marks = stored.savedMarks();
    if (!(caughtUp && saved)
        && marks.stream()
            .anyMatch(mark -> !continued.contains(mark.journal()) && hasEventsAfter(mark))) {
      throw refuse(
          "would lose the events that it has yet to read of an input. Let it catch up first");
    }
    long given = run.map(each -> ((Outbox) each.output()).givenThrough()).orElse(0L);
    if (!hasPlace || hasState(saved)) {
      Long cti = saved ? run.orElseThrow().status().cti() : null;
      Optional<String> gap = coverage.gapBefore(cti == null ? WholeWindows.ALL : cti);
      if (gap.isPresent()) {
        throw refuse(
            "would lose %s, which history cannot give again, as %s. %s"
                .formatted(
                    handover
                        .misfit()
                        .map(reason -> "its state (" + reason + ")")
                        .orElse("its state and the rows that it has yet to write"),
                    gap.get(),
                    hasPlace
                        ? "Create the new query under another name"
                        : "Mend what keeps it from running first"));
      }
      given = marks.stream().mapToLong(mark -> mark.position().after()).reduce(given, Math::max);
      marks = stored.firstMarks().stream().map(this::orOldestKept).toList();
    }
    Durable next = (Durable) handover.after().definition();
    // A table gets all its rows again, and so ends up as the new query has them.
    boolean keyed =
        after.require(next.target().orElseThrow()).definition() instanceof SinkBinding sink
            && sink.isKeyed();
    draft =
        Optional.of(
            Checkpoint.draft(
                next.layout(),
                marks.stream().filter(mark -> continued.contains(mark.journal())).toList(),
                keyed ? 0 : given));
  }

  /** Stores where it goes on. After a crash, either definition can begin there. */
  void store() {
    mustRestart = true;
    if (draft.isPresent() && handover.after().id() == handover.before().id()) {
      Checkpoints own = run.map(DurableQuery::checkpoints).orElse(stored);
      own.close();
      own.beginAt(draft.get());
    } else {
      draft.ifPresent(new Checkpoints(journals.storage(), handover.after())::beginAt);
    }
  }

  @Override
  public void close() {
    if (!mustRestart) {
      run.ifPresent(DurableQuery::goOn);
    }
    holds.forEach(Hold::close);
  }

  private boolean hasState(boolean saved) {
    return saved
        ? run.orElseThrow().status().counts().stateBytes() > 0
        : !((Durable) handover.before().definition()).layout().operators().states().isEmpty();
  }

  /** Those of the streams that the new definition reads on. It takes the rows of a view anew. */
  private Set<String> continuedJournals() {
    return ((Durable) handover.after().definition())
        .blueprint().plan().scans().stream()
            .flatMap(scan -> after.base(scan.stream()).stream())
            .map(
                stream ->
                    stream.id()
                        + (stream.binding().isHistorical() ? "/" + handover.after().id() : ""))
            .collect(Collectors.toSet());
  }

  private boolean hasEventsAfter(Checkpoint.Mark mark) {
    return journals
        .find(mark.journal())
        .filter(journal -> journal.head().end().event() > mark.position().event())
        .isPresent();
  }

  private Checkpoint.Mark orOldestKept(Checkpoint.Mark origin) {
    return holds.stream()
        .filter(hold -> hold.journal().name().equals(origin.journal()))
        .filter(hold -> hold.position().after() > origin.position().after())
        .map(hold -> Checkpoint.Mark.of(hold, false))
        .findAny()
        .orElse(origin);
  }

  private SluiceException refuse(String loss) {
    return handover.before().refuseLoss(loss, before);
  }
}
