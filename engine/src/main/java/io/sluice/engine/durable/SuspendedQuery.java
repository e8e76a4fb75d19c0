package io.sluice.engine.durable;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Sets;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Values;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.TimeGate;
import io.sluice.core.time.TimePolicy;
import io.sluice.core.window.Grid;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.catalog.Handover;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.circuit.KeyedResult;
import io.sluice.engine.journal.Arrival;
import io.sluice.engine.journal.Entry;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.Journals;
import io.sluice.engine.journal.Slice;
import io.sluice.engine.table.Tables;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.catalog.TableSchema;
import io.sluice.planner.plan.Holdback;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.WholeWindows;
import io.sluice.storage.table.TableSnapshot;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A standing query that has been stopped where it stands, to go on under another definition. It
 * keeps its state if that fits. Otherwise it goes on with none if it had none, or works through its
 * history again without writing a row twice.
 */
final class SuspendedQuery implements AutoCloseable {
  private final Handover handover;
  private final Durable earlier;
  private final Durable next;
  private final Catalog before;
  private final Catalog after;
  private final Journals journals;
  private final Optional<DurableQuery> run;
  private final Checkpoints stored;
  private final List<Hold> holds;
  private final List<ViewStart> viewStarts = new ArrayList<>();
  private Optional<Checkpoint> draft = Optional.empty();
  private Map<String, TableSnapshot> sinkKeys = Map.of();
  private boolean mustRestart;

  /** Whether its newest checkpoint is where it stands, with all its rows written. */
  private boolean saved;

  /** It takes over the holds, which are on all that the query reads. */
  SuspendedQuery(
      Handover handover,
      Catalog before,
      Catalog after,
      Journals journals,
      Optional<DurableQuery> run,
      List<Hold> holds) {
    this.handover = handover;
    this.earlier = (Durable) handover.before().definition();
    this.next = (Durable) handover.after().definition();
    this.before = before;
    this.after = after;
    this.journals = journals;
    this.run = run;
    this.stored = new Checkpoints(journals.storage(), handover.before());
    this.holds = holds;
  }

  /**
   * Stops the query and finds where it is to go on. Throws if it would lose anything.
   *
   * @param views gives the run of a view as the new definition has it, if that runs yet
   */
  void suspend(
      HistoryCoverage coverage,
      Function<CatalogEntry, Optional<DurableQuery>> views,
      Tables tables) {
    boolean fits = handover.misfit().isEmpty();
    boolean keyed = next.writesByKey(after);
    if (!fits) {
      beginViews(views, tables, keyed);
    }
    boolean caughtUp =
        !fits && stored.savedMarks().stream().anyMatch(this::mustBeRead) && catchUp();
    saved = run.filter(DurableQuery::suspend).isPresent();
    // A table that gets all its rows again ends up as the new query has them.
    boolean writesAll =
        keyed
            && coverage.gapBefore(WholeWindows.ALL).isEmpty()
            && coverage.gapInTablesOf(next.blueprint().plan(), after).isEmpty();
    boolean keepsState = fits && hasPlace() && !(writesAll && handover.outdatesTable());
    // Under EMIT_EVERY it deletes no key, and has yet to give its own when it has caught up.
    if (next.sharesTableWith(earlier, before, after) && next.isRepeatable()) {
      sinkKeys = stored.sinkKeys();
      requireNoStaleKeys(keepsState, writesAll);
    }
    if (keepsState) {
      if (keyed && !next.givesTheValuesOf(earlier) && stored.sharesSinkKeys()) {
        throw refuse(
            "would lose track of the rows that share a key of its sink, as history cannot give them"
                + " again with their new values. Keep its columns");
      }
      return;
    }

    if (!saved && !keyed && readsViews()) {
      throw refuse(
          "would lose the changes of a view that it has yet to write. Mend what keeps it from"
              + " running first");
    }
    if (!(caughtUp && saved) && !(fits && writesAll)) {
      requireNoBacklogLeft();
    }
    long given = Math.max(0, run.map(each -> ((Outbox) each.output()).givenThrough()).orElse(0L));
    List<Checkpoint.Mark> marks = stored.savedMarks();
    if (!hasPlace() || hasState()) {
      given = lastSettledByState(coverage, given, !fits && !writesAll);
      marks = stored.firstMarks().stream().map(this::orOldestKept).toList();
    }
    List<Checkpoint.Input> inputs = inputsAt(marks);
    // With no place in any input, it cannot be known which rows are new.
    draft =
        Optional.of(
            Checkpoint.draft(
                next.layout(),
                inputs,
                writesAll || inputs.isEmpty() ? Written.NOTHING : Written.through(given),
                writesAll ? sinkKeys : Map.of()));
  }

  /** Stores where it goes on. After a crash, either definition can begin there. */
  void store() {
    mustRestart = true;
    viewStarts.forEach(start -> start.hold().journal().flush());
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
    viewStarts.forEach(ViewStart::close);
    sinkKeys.values().forEach(TableSnapshot::close);
  }

  /** Throws if the sink has keys that the new definition may not give, and could not delete. */
  private void requireNoStaleKeys(boolean keepsState, boolean writesAll) {
    boolean hasKeys =
        saved
            ? !sinkKeys.isEmpty()
            : earlier.blueprint().plan().changing()
                && run.map(each -> ((Outbox) each.output()).givenThrough() > Long.MIN_VALUE)
                    .orElse(true);
    if (!hasKeys || next.givesTheKeysOf(earlier, keepsState)) {
      return;
    }
    String loss = "would leave keys in its sink that it no longer gives, as ";
    if (keepsState || !writesAll) {
      throw refuse(
          loss + "history cannot give all its rows again. Keep its filters and the columns of KEY");
    }
    if (!saved) {
      throw refuse(loss + "it has rows yet to write. Mend what keeps it from running first");
    }
    if (sinkKeys.values().stream()
        .anyMatch(rows -> KeyedResult.keyIn(rows.layout().fields(), next.blueprint()).isEmpty())) {
      throw refuse(loss + "the columns of KEY have other names or types. Keep those");
    }
  }

  /**
   * Takes the rows of the views before the old definition catches up. So that has written all that
   * led to them, and the new one has only their later changes to write.
   */
  private void beginViews(
      Function<CatalogEntry, Optional<DurableQuery>> views,
      Tables tables,
      boolean onlyOfTemporalJoins) {
    Set<ObjectName> driving =
        Catalog.userStreams(
            next.blueprint().plan().root().drivingScans().map(PlanNode.Scan::stream).toList());
    for (ObjectName input :
        Sets.difference(next.inputs(), onlyOfTemporalJoins ? driving : Set.of())) {

      if (after.require(input).definition() instanceof TableSchema) {
        viewStarts.add(ViewStart.of(tables.get(after.require(input)).start(Long.MAX_VALUE)));
      }
      views
          .apply(after.require(input))
          .ifPresent(
              view -> {
                if (next.usesTimeOfViews()) {
                  view.changes().setDurablesNeedTime(true);
                }
                viewStarts.add(ViewStart.of(view, journals));
              });
    }
  }

  /** Whether it has worked through all entries so far. Of a paused one, its views have. */
  private boolean catchUp() {
    DurableQuery query = run.orElse(null);
    if (query != null && handover.before().paused()) {
      query.views().forEach(DurableQuery::catchUpBriefly);
      return false;
    }
    return query != null && query.catchUpBriefly();
  }

  /**
   * The last entry whose rows are not to be written, which is {@code given} at least. From {@code
   * pendingFrom} on, events were still in the old state. What the new definition has made of those
   * sooner, as by a shorter window, is written.
   */
  private long lastSettled(Checkpoint.Mark mark, long given, long pendingFrom) {
    long position = mark.position().after();
    Journal journal = journals.find(mark.journal()).orElse(null);
    if (journal == null || pendingFrom == WholeWindows.ALL || position <= given) {
      return Math.max(given, position);
    }
    return entriesAlive(journal, pendingFrom, given, position)
        .filter(entry -> entry.arrival().cti() > pendingFrom)
        .mapToLong(entry -> entry.number() - 1)
        .findFirst()
        .orElse(position);
  }

  private void refuseGap(String gap) {
    throw refuse(
        "would lose %s, which history cannot give again, as %s. %s"
            .formatted(
                handover
                    .misfit()
                    .map(reason -> "its state (" + reason + ")")
                    .orElse("its state and the rows that it has yet to write"),
                gap,
                hasPlace()
                    ? "Create the new query under another name"
                    : "Mend what keeps it from running first"));
  }

  /** Whether a checkpoint says where it stands. */
  private boolean hasPlace() {
    return saved || journals.storage().isDurable() || stored.hasLater();
  }

  private Optional<TimePolicy> policyOf(StreamSchema stream) {
    return after.base(stream).map(BaseStream::time);
  }

  private boolean readsViews() {
    return earlier.inputs().stream().anyMatch(input -> before.require(input).hasChanges());
  }

  private void requireNoBacklogLeft() {
    if (stored.savedMarks().stream().anyMatch(mark -> mustBeRead(mark) && hasEventsAfter(mark))) {
      throw refuse(
          "would lose the events that it has yet to read of an input. Let it catch up first");
    }
  }

  /**
   * The last entry whose rows are left out while history makes the state again. Throws if history
   * cannot, or if events that the old state still held back would be left out too.
   */
  private long lastSettledByState(HistoryCoverage coverage, long given, boolean mayGiveSooner) {
    long time = saved ? timeOf(run.orElseThrow()) : WholeWindows.ALL;
    coverage
        .gapBefore(time)
        .or(() -> coverage.gapInTablesOf(next.blueprint().plan(), after))
        .ifPresent(this::refuseGap);
    long pendingFrom = coverage.neededFor(time);
    long settled = Math.max(given, stored.lastWritten());
    boolean sooner =
        mayGiveSooner
            && Holdback.isShortened(
                earlier.blueprint().plan(), next.blueprint().plan(), this::policyOf);
    // Fixed windows close together, so those after its last row had yet to give theirs.
    if (!(sooner && pendingFrom == WholeWindows.ALL)) {
      for (Checkpoint.Mark mark : stored.savedMarks()) {
        settled = lastSettled(mark, settled, isContinued(mark) ? pendingFrom : WholeWindows.ALL);
      }
    }
    if (sooner && skipsWaitingEvents(settled, time)) {
      throw refuse(
          "would lose the events that wait in its open windows, joins or partial matches, as the"
              + " new query would have given their rows already. Keep those as they are,"
              + " or create the new query under another name");
    }
    Optional<String> awaited =
        Holdback.newlyAwaited(earlier.blueprint().plan(), next.blueprint().plan(), this::policyOf);
    if (mayGiveSooner && awaited.isPresent()) {
      throw refuse(
          "would lose track of the rows that it has written, as its events would now wait for the CTI of '%s' and could give them again. Create the new query under another name"
              .formatted(awaited.get()));
    }
    return settled;
  }

  /**
   * Whether a definition that gives its rows sooner may have given some by that entry for events
   * which the old one still held back. Only for one fixed window on a stream can that be ruled out.
   *
   * @param time how far the old one had come, if that is known
   */
  private boolean skipsWaitingEvents(long settled, long time) {
    Grid old = Holdback.onlyWindowOf(earlier.blueprint().plan()).map(Grid::new).orElse(null);
    Journal journal =
        stored.savedMarks().stream()
            .findFirst()
            .flatMap(mark -> journals.find(mark.journal()))
            .orElse(null);
    if (old == null || journal == null || readsViews()) {
      return true;
    }
    if (settled <= journal.head().lastEnd().after()) {
      return false;
    }
    long cti =
        time == WholeWindows.ALL
            ? journal
                .entriesAfter(settled - 1)
                .mapToLong(entry -> entry.arrival().cti())
                .findFirst()
                .orElse(TimeGate.NO_CTI)
            : time;
    long waitingFrom =
        cti == TimeGate.NO_CTI ? Values.FIRST_INSTANT : old.end(old.firstEndingAfter(cti) - 1);
    Grid now = Holdback.onlyWindowOf(next.blueprint().plan()).map(Grid::new).orElse(null);
    long firstDue = Long.MAX_VALUE;
    for (Iterator<Entry> entries = entriesAlive(journal, waitingFrom, 0, settled).iterator();
        entries.hasNext(); ) {
      Arrival arrival = entries.next().arrival();
      Batch events = arrival.batch();
      for (int row = 0; events != null && row < events.size(); row++) {
        if (events.end(row) > waitingFrom) {
          long start = Math.max(events.starts()[row], waitingFrom);
          firstDue =
              Math.min(
                  firstDue, now == null ? Long.MIN_VALUE : now.end(now.firstEndingAfter(start)));
        }
      }
      if (firstDue <= arrival.cti()) {
        return true;
      }
    }
    return false;
  }

  /**
   * The entries of a range, from about the first with an event that is alive at a time or later.
   */
  private static Stream<Entry> entriesAlive(Journal journal, long time, long after, long through) {
    long from = Math.max(after, journal.head().lastEnd().after());
    try (Slice retained = journal.slice()) {
      long first =
          retained.firstAliveFrom(time, retained.firstEvent(), journal.head().end().event());
      from = Math.max(from, journal.positionOf(first).after());
    }
    return journal.entriesAfter(from).takeWhile(entry -> entry.number() <= through);
  }

  private List<Checkpoint.Input> inputsAt(List<Checkpoint.Mark> marks) {
    return Stream.concat(
            marks.stream().filter(this::isContinued).map(Checkpoint.Input::new),
            viewStarts.stream()
                .filter(start -> saved)
                .map(
                    start ->
                        new Checkpoint.Input(
                            Checkpoint.Mark.of(start.hold(), true),
                            Optional.of(start.rows()),
                            Optional.empty())))
        .toList();
  }

  /** Its status has the CTIs that it has slept through, and its circuit those before a restart. */
  private static long timeOf(DurableQuery stopped) {
    long cti =
        Math.max(
            requireNonNullElse(stopped.status().cti(), TimeGate.NO_CTI),
            stopped.query().circuit().lowestCti());
    return cti == TimeGate.NO_CTI ? WholeWindows.ALL : cti;
  }

  private boolean hasState() {
    return saved
        ? run.orElseThrow().query().holdsStateOfEvents()
        : !earlier.layout().operators().states().isEmpty();
  }

  /** Whether the new definition reads on from there. It takes the rows of a view anew. */
  private boolean isContinued(Checkpoint.Mark mark) {
    return next.blueprint().plan().scans().stream()
        .flatMap(scan -> after.base(scan.stream()).stream())
        .anyMatch(stream -> stream.journalFor(handover.after().id()).equals(mark.journal()));
  }

  /** Whether it must have read all after a mark. A new temporal join may lack its table's past. */
  private boolean mustBeRead(Checkpoint.Mark mark) {
    return !isContinued(mark)
        || next.blueprint().plan().scans().stream()
            .map(PlanNode.Scan::stream)
            .filter(StreamSchema::isAsOf)
            .flatMap(table -> Catalog.userStreams(List.of(table)).stream())
            .anyMatch(
                table ->
                    !earlier.inputs().contains(table)
                        || before.require(table).id() != after.require(table).id());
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
