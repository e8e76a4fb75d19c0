package io.sluice.engine.durable;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.sluice.connectors.binding.SinkBinding;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.QueryStatus;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.catalog.Broken;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.catalog.Handover;
import io.sluice.engine.catalog.KeptState;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.circuit.ViewRows;
import io.sluice.engine.ingest.Ingest;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.Journals;
import io.sluice.engine.journal.Retention;
import io.sluice.engine.memory.EvictedException;
import io.sluice.engine.query.Queries;
import io.sluice.engine.query.RunningQuery;
import io.sluice.engine.query.Views;
import io.sluice.engine.scheduler.Workers;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.planner.plan.Pipeline;
import io.sluice.planner.statement.ObjectKind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The views and standing queries that run in an engine, kept in step with its catalog. */
public final class DurableQueries implements Views {
  private static final Logger LOG = LoggerFactory.getLogger(DurableQueries.class);

  /**
   * An entry, and its run unless none could be made.
   *
   * @param holds keep the journals whole while it cannot run
   */
  private record Slot(
      CatalogEntry entry,
      Object target,
      @Nullable DurableQuery run,
      Optional<SluiceException> startFailure,
      List<Hold> holds) {
    Optional<SluiceException> failure() {
      return run == null ? startFailure : run.failure();
    }

    void close(SluiceException cause) {
      if (run != null) {
        run.close(cause);
      }
      holds.forEach(Hold::close);
    }
  }

  private final Workers workers;
  private final Ingest ingest;
  private final Queries queries;
  private final Journals journals;
  private final Map<ObjectName, Slot> slots = new ConcurrentSkipListMap<>();

  /** By id, the views that are being built to replace others. */
  private final Map<Long, Slot> successors = new ConcurrentHashMap<>();

  private final Settings settings;

  // Guarded by this.
  private final Map<Long, StoppedQuery> stopped = new HashMap<>();

  /** The views whose {@link StoppedQuery} has been told where their present run is. */
  private final Set<Long> located = new HashSet<>();

  /** The standing queries that are to be started again by the next update, by id. */
  private final Set<Long> handedOver = new HashSet<>();

  /** The views whose time a view or a standing query uses. */
  private Set<ObjectName> timed = Set.of();

  /** Null while the catalog changes, and once the engine is stopping. */
  private @Nullable Catalog current;

  public DurableQueries(Settings settings, Workers workers, Ingest ingest, Queries queries) {
    this.settings = settings;
    this.workers = workers;
    this.ingest = ingest;
    this.queries = queries;
    this.journals = ingest.journals();
  }

  public KeptState keptState() {
    return new KeptStateFinder(ingest, this::findRun);
  }

  /** Gives each new one a checkpoint before it is stored, so that a missing one is a damage. */
  public void prepare(Catalog before, Catalog after) {
    Set<Long> known = before.ids();
    after
        .localDurables()
        .filter(entry -> !known.contains(entry.id()))
        .filter(entry -> journals.storage().checkpoints().generations(entry.id()).isEmpty())
        .forEach(
            entry ->
                new Checkpoints(journals.storage(), entry)
                    .beginAt(
                        Checkpoint.draft(((Durable) entry.definition()).layout(), List.of(), 0)));
  }

  /** Stops standing queries where they stand, and has the commit start them again. */
  public synchronized void handOver(
      List<Handover> all, Catalog before, Catalog after, Runnable commit) {
    List<SuspendedQuery> suspended = new ArrayList<>();
    try {
      for (Handover each : all) {
        CatalogEntry old = each.before();
        SuspendedQuery query =
            new SuspendedQuery(
                each, before, after, journals, findRun(old.name()), holdJournals(old, before));
        suspended.add(query);
        query.suspend(new HistoryCoverage(old, before, journals, this::findRun));
      }
      for (int index = 0; index < all.size(); index++) {
        handedOver.add(all.get(index).before().id());
        suspended.get(index).store();
      }
      commit.run();
    } finally {
      if (!handedOver.isEmpty() && current != null) {
        update(current, Set.of());
      }
      suspended.forEach(SuspendedQuery::close);
    }
  }

  /** Returns once a successor has caught up, and throws if it fails or is removed first. */
  public void awaitBuilt(CatalogEntry successor) {
    Slot slot = successors.get(successor.id());
    try {
      if (slot != null && slot.run != null) {
        try (ViewReading reading =
            new ViewReading(successor.name().name(), slot.run, journals.sequence())) {
          reading.awaitFiles(warning -> {});
        }
        // The second time is for what came during the first.
        slot.run.whenCaughtUp(() -> true);
        slot.run.whenCaughtUp(() -> true);
      } else if (slot != null) {
        throw slot.startFailure.orElseThrow();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SluiceException(ErrorCode.QUERY_CANCELLED, "The statement was cancelled", e);
    } catch (SluiceException e) {
      throw new SluiceException(
          e.code(),
          "The %s stays as it was, since the new one could not be built: %s"
              .formatted(successor.name(), e.getMessage()),
          e);
    }
  }

  /** Stops those that the catalog no longer has, each before the views that it reads. */
  public synchronized void stopRemoved(Catalog catalog) {
    Set<Long> ids = catalog.ids();
    current = null;
    stopped.keySet().retainAll(ids);
    located.retainAll(ids);
    for (Slot slot : List.copyOf(successors.values())) {
      if (!ids.contains(slot.entry.id())) {
        slot.close(
            new SluiceException(
                ErrorCode.STREAM_DROPPED,
                "another statement has changed the view or what it reads"));
        successors.remove(slot.entry.id());
      }
    }
    for (Slot slot :
        slots.values().stream()
            .filter(each -> !ids.contains(each.entry.id()))
            .sorted(Comparator.comparingInt(each -> -each.entry.pins().read().size()))
            .toList()) {
      slot.close(Queries.gone(slot.entry.name(), catalog));
      changesOf(slot.entry).ifPresent(journals::close);
      slots.remove(slot.entry.name());
    }
  }

  /**
   * Starts those that are new, and gives the others their latest definitions.
   *
   * @param restarted the ids of those whose checkpoints have been replaced
   */
  public synchronized void update(Catalog catalog, Set<Long> restarted) {
    // A reader that has a time of its own may have it from the view, and a broken one may be
    // mended.
    timed =
        catalog
            .localDurables()
            .filter(
                reader ->
                    !(reader.definition() instanceof Durable query) || query.usesTimeOfViews())
            .flatMap(reader -> reader.pins().read().stream())
            .collect(Collectors.toSet());
    for (CatalogEntry entry : inStartingOrder(catalog)) {
      Optional.ofNullable(successors.remove(entry.id()))
          .ifPresent(built -> slots.put(entry.name(), built));
      Slot slot = slots.get(entry.name());
      if (slot == null
          || restarted.contains(entry.id())
          || handedOver.contains(entry.id())
          || (slot.run == null
              && entry.definition() instanceof Durable
              && slot.entry.definition() instanceof Broken)) {
        start(entry, catalog);
      } else if (slot.run != null) {
        adjust(slot, slot.run, entry, catalog);
      }
    }
    for (CatalogEntry entry : catalog.successors()) {
      successors.computeIfAbsent(entry.id(), id -> open(entry, catalog, null));
    }
    handedOver.clear();
    current = catalog;
  }

  /**
   * Tries the views again that have stopped, and the standing queries that were stopped for others'
   * sake. Lets go of the journals that a view has held too long.
   */
  public synchronized void retryStopped() {
    Catalog catalog = current;
    if (catalog == null
        || (stopped.isEmpty()
            && slots.values().stream().allMatch(slot -> slot.failure().isEmpty()))) {
      return;
    }
    for (CatalogEntry entry : inStartingOrder(catalog)) {
      Slot slot = requireNonNull(slots.get(entry.name()));
      SluiceException failure = slot.failure().orElse(null);
      if (failure == null) {
        stopped.computeIfPresent(entry.id(), (id, view) -> view.hasRecovered() ? null : view);
        continue;
      }
      boolean isView = entry.name().kind() == ObjectKind.VIEW;
      // With no checkpoint, a try would work through all history again.
      if (!(failure instanceof EvictedException || (isView && journals.storage().isDurable()))) {
        continue;
      }
      StoppedQuery query = stopped.computeIfAbsent(entry.id(), id -> new StoppedQuery());
      if (!located.contains(entry.id())) {
        query.locate(new Checkpoints(journals.storage(), entry).savedMarks(), slot.holds);
        located.add(entry.id());
      }
      if (isView && query.exceeds(settings.number(Setting.MAX_STOPPED_BACKLOG), journals)) {
        abandon(slot);
      } else if (slot.run != null
          && !readsStoppedView(entry)
          && (!(failure instanceof EvictedException evicted) || queries.room() >= evicted.bytes())
          && query.claimRetry()) {
        retry(entry, catalog);
      }
    }
  }

  /** Deletes the checkpoints of those that are gone, and the changes of views that none reads. */
  public synchronized void prune(Catalog catalog) {
    Set<ObjectName> read = catalog.readByDurables();
    for (Slot slot : slots.values()) {
      Optional<Journal> journal = changesOf(slot.entry);
      if (journal.isPresent() && !read.contains(slot.entry.name())) {
        if (slot.run != null) {
          slot.run.changes().dropJournal();
        }
        journals.close(journal.get());
        journals.storage().deleteLog(journal.get().name());
      }
    }
    journals.storage().checkpoints().retain(catalog.ids());
  }

  /** Tries one again that has failed or waits for its sink, and those that failed with it. */
  public synchronized void retry(CatalogEntry entry, Catalog catalog) {
    DurableQuery run = requireNonNull(slots.get(entry.name())).run;
    if (run == null || run.failure().isPresent()) {
      start(entry, catalog);
      inStartingOrder(catalog).stream()
          .filter(
              reader ->
                  reader.pins().read().contains(entry.name())
                      && entry.name().kind() == ObjectKind.VIEW)
          .forEach(reader -> start(reader, catalog));
    } else if (run.output() instanceof Outbox outbox) {
      outbox.retryNow();
    }
  }

  public Optional<SluiceException> startFailure(CatalogEntry entry) {
    return Optional.ofNullable(slots.get(entry.name()))
        .filter(slot -> entry.isDurable())
        .flatMap(Slot::startFailure);
  }

  /** None unless the name is that of a view or a standing query. */
  public List<String> startWarnings(ObjectName name) {
    Slot slot = slots.get(name);
    return slot == null || slot.run == null ? List.of() : List.copyOf(slot.run.startWarnings());
  }

  public List<QueryStatus> list() {
    return slots.values().stream()
        .map(
            slot ->
                slot.run != null
                    ? withRebuilding(slot, slot.run.status())
                    : new QueryStatus(
                        slot.entry.name().name(),
                        DurableQuery.kindOf(slot.entry),
                        QueryStatus.State.FAILED,
                        null,
                        slot.entry.sql(),
                        0,
                        QueryStatus.Counts.NONE,
                        null,
                        slot.startFailure.orElseThrow().getMessage()))
        .toList();
  }

  private QueryStatus withRebuilding(Slot slot, QueryStatus status) {
    for (Slot next : successors.values()) {
      if (next.run != null
          && next.entry.name().equals(slot.entry.name())
          && status.problem() == null) {
        return status.with(
            status.state(),
            "It is being rebuilt for a new definition, which is %d events behind"
                .formatted(next.run.query().backlog()));
      }
    }
    return status;
  }

  public boolean isCaughtUp(ObjectName view) {
    Slot slot = slots.get(view);
    return slot != null && slot.run != null && slot.run.isCaughtUp();
  }

  /** About how many rows a view has. */
  public long rowCount(ObjectName view) {
    Slot slot = slots.get(view);
    try (ViewRows rows =
        slot == null || slot.run == null ? null : slot.run.lastRows().orElse(null)) {
      return rows == null ? 0 : rows.size();
    }
  }

  /** For a query that was planned against this entry of the view. */
  public ViewReading read(CatalogEntry view) {
    DurableQuery run = runOf(view.name(), true);
    if (run.query().request().blueprint().id() != view.id()) {
      throw new SluiceException(ErrorCode.STREAM_DROPPED, "The " + view.name() + " was replaced");
    }
    return new ViewReading(view.name().name(), run, journals.sequence());
  }

  @Override
  public void follow(RunningQuery reader, Pipeline.Input input) {
    DurableQuery view = view(input.scan().stream().name());
    view.whenCaughtUp(
        () -> {
          reader.attach(view.changes().follow(reader, input, null), view.rowsForReader());
          return true;
        });
  }

  public void saveCheckpoints() {
    runs().forEach(DurableQuery::saveInTime);
  }

  /** Lets each write what it has and save where it is, so that nothing is written twice. */
  public synchronized void close() {
    current = null;
    CompletableFuture.allOf(
            runs()
                .filter(run -> run.output().trouble().isEmpty() && !run.isStuck())
                .map(DurableQuery::stop)
                .toArray(CompletableFuture<?>[]::new))
        .exceptionally(failed -> null)
        .completeOnTimeout(null, DurableQuery.PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .join();
    Iterables.concat(successors.values(), slots.values())
        .forEach(
            slot ->
                slot.close(
                    new SluiceException(ErrorCode.CONNECTION_LOST, "The engine is stopping")));
  }

  private Stream<DurableQuery> runs() {
    return slots.values().stream()
        .map(Slot::run)
        .filter(Objects::nonNull)
        .filter(run -> run.failure().isEmpty());
  }

  private Optional<DurableQuery> findRun(ObjectName name) {
    return Optional.ofNullable(slots.get(name)).map(Slot::run);
  }

  private DurableQuery view(String name) {
    return runOf(new ObjectName(ObjectKind.VIEW, name), false);
  }

  private boolean readsStoppedView(CatalogEntry entry) {
    return entry.pins().read().stream()
        .map(slots::get)
        .anyMatch(read -> read != null && read.failure().isPresent());
  }

  private void abandon(Slot slot) {
    SluiceException cause = slot.failure().orElseThrow();
    String note =
        "It has since fallen more events behind than "
            + settings.describe(Setting.MAX_STOPPED_BACKLOG)
            + ", and holds the journals no longer. CREATE OR REPLACE by the same text goes on only"
            + " while the streams' RETAIN has those events; else drop it and create it again";
    LOG.error("The {} had stopped. {}", slot.entry.name(), note);
    slot.holds.forEach(Hold::close);
    if (slot.run != null) {
      slot.run.abandon(new SluiceException(cause.code(), cause.getMessage() + ". " + note, cause));
    }
  }

  private DurableQuery runOf(ObjectName name, boolean mayHaveStopped) {
    Slot slot = slots.get(name);
    if (slot == null || slot.failure().isPresent()) {
      // It may be between its definition and its start, or between two runs.
      synchronized (this) {
        slot = slots.get(name);
      }
    }
    if (slot == null) {
      throw new SluiceException(ErrorCode.STREAM_DROPPED, "The " + name + " was dropped");
    }
    if (slot.run == null || (slot.failure().isPresent() && !mayHaveStopped)) {
      SluiceException failure = slot.failure().orElseThrow();
      throw new SluiceException(
          failure.code(), "The " + name + " has stopped: " + failure.getMessage(), failure);
    }
    return slot.run;
  }

  /** A view has fewer inputs, direct or not, than whatever reads it, and must be running first. */
  private static List<CatalogEntry> inStartingOrder(Catalog catalog) {
    return catalog.entries().stream()
        .filter(each -> each.isDurable() && !each.runsOnCluster())
        .sorted(Comparator.comparingInt(each -> each.pins().read().size()))
        .toList();
  }

  private void start(CatalogEntry entry, Catalog catalog) {
    located.remove(entry.id());
    slots.put(entry.name(), open(entry, catalog, slots.get(entry.name())));
  }

  /** Closes the old one. A view that cannot be started keeps its rows. */
  private Slot open(CatalogEntry entry, Catalog catalog, @Nullable Slot old) {
    Optional<ViewRows> lastRows =
        Optional.ofNullable(old).map(Slot::run).flatMap(DurableQuery::lastRows);
    if (entry.name().kind() == ObjectKind.VIEW && changesOf(entry).isEmpty()) {
      openChanges(entry);
    }
    List<Hold> holds = holdJournals(entry, catalog);
    if (old != null) {
      old.close(
          new SluiceException(
              ErrorCode.STREAM_DROPPED, "The " + entry.name() + " was started again"));
    }
    DurableQuery run = null;
    Optional<SluiceException> failure;
    try {
      entry.working();
      run =
          new DurableQuery(entry, catalog, queries, journals, made -> output(made, entry, catalog));
      tellOfReaders(run, entry);
      if (old != null && old.run != null) {
        skipWrittenRows(run, old.run, entry);
      }
      failure = new DurableStarter(run, entry, journals).start(ingest, this::view);
    } catch (SluiceException e) {
      if (!(entry.definition() instanceof Broken)) {
        LOG.error("The {} cannot start: {}", entry.name(), e.getMessage());
      }
      failure = Optional.of(e);
    }
    List<Hold> kept =
        failure.isEmpty() || !journals.storage().isDurable() ? List.of() : neededBy(entry, holds);
    holds.stream().filter(hold -> !kept.contains(hold)).forEach(Hold::close);
    lastRows.ifPresent(run != null && failure.isPresent() ? run::keep : ViewRows::close);
    return new Slot(entry, run == null ? "" : target(entry, catalog), run, failure, kept);
  }

  /** A standing query goes back to its checkpoint each time that a view which it reads is tried. */
  private void skipWrittenRows(DurableQuery run, DurableQuery earlier, CatalogEntry entry) {
    if (((Durable) entry.definition()).isRepeatable()
        && run.output() instanceof Outbox outbox
        && earlier.output() instanceof Outbox before) {
      outbox.goOnFrom(before);
    }
  }

  /** Opens the stored journal of a view's changes, if it has one that can be read. */
  private void openChanges(CatalogEntry view) {
    try {
      Journal journal =
          journals.open(String.valueOf(view.id()), view.name().name(), Retention.NONE, true);
      if (!journal.isStored()) {
        journals.close(journal);
      }
    } catch (SluiceException e) {
      LOG.warn("The changes of the {} are begun anew: {}", view.name(), e.getMessage());
    }
  }

  private Optional<Journal> changesOf(CatalogEntry entry) {
    return journals.find(String.valueOf(entry.id()));
  }

  /** All of the journals that it reads or writes. */
  private List<Hold> holdJournals(CatalogEntry entry, Catalog catalog) {
    return Stream.concat(
            Stream.of(entry),
            entry.pins().read().stream().flatMap(name -> catalog.find(name).stream()))
        .flatMap(
            each ->
                Stream.of(String.valueOf(each.id()), each.id() + "/" + entry.id())
                    .flatMap(name -> journals.find(name).stream()))
        .filter(Journal::lastsAsCheckpointsDo)
        .map(Journal::holdAll)
        .toList();
  }

  /**
   * Those on its own changes and on the journals that its checkpoint is in. It must not hold the
   * streams below a view, which would take the bound off that view's backlog.
   */
  private List<Hold> neededBy(CatalogEntry entry, List<Hold> holds) {
    Set<String> names = new HashSet<>();
    try {
      new Checkpoints(journals.storage(), entry)
          .savedMarks()
          .forEach(mark -> names.add(mark.journal()));
    } catch (SluiceException unreadable) {
      return holds;
    }
    // A checkpoint that is yet to be migrated has its places in those streams.
    if (names.isEmpty()) {
      return holds;
    }
    names.add(String.valueOf(entry.id()));
    return holds.stream().filter(hold -> names.contains(hold.journal().name())).toList();
  }

  /** An entry is made anew whenever anything that it uses is. */
  @SuppressWarnings("ReferenceEquality")
  private void adjust(Slot slot, DurableQuery run, CatalogEntry entry, Catalog catalog) {
    tellOfReaders(run, entry);
    if (entry == slot.entry) {
      return;
    }
    Object target = target(entry, catalog);
    if (run.failure().isEmpty()
        && run.output() instanceof Outbox outbox
        && !target.equals(slot.target)) {
      outbox.redirect(destination(entry, catalog));
    }
    run.query().useTablesOf(catalog.restrictedTo(entry.uses()));
    if (!entry.sql().equals(slot.entry.sql())) {
      run.redefine(entry);
    }
    run.setPaused(entry.paused());
    slots.put(entry.name(), new Slot(entry, target, run, slot.startFailure, slot.holds));
  }

  private void tellOfReaders(DurableQuery run, CatalogEntry entry) {
    if (run.output() instanceof ChangeLog changes) {
      changes.setDurablesNeedTime(timed.contains(entry.name()));
    }
  }

  private DurableOutput output(DurableQuery run, CatalogEntry entry, Catalog catalog) {
    Durable definition = (Durable) entry.definition();
    return definition.target().isEmpty()
        ? new ChangeLog(run, entry.schema(), workers, journals.sequence())
        : new Outbox(
            entry.name(),
            definition.columns(),
            destination(entry, catalog),
            workers,
            run::wake,
            run::storeClockChanges,
            reason ->
                run.query()
                    .reportUnwritten(
                        "The " + definition.target().get() + " refused a row: " + reason));
  }

  private TargetWriter destination(CatalogEntry entry, Catalog catalog) {
    return target(entry, catalog) instanceof SinkBinding sink
        ? new SinkTargetWriter(sink, ((Durable) entry.definition()).columns())
        : new StreamTargetWriter(entry, (BaseStream) target(entry, catalog), ingest);
  }

  private static Object target(CatalogEntry entry, Catalog catalog) {
    return ((Durable) entry.definition())
        .target()
        .map(name -> catalog.require(name).definition())
        .orElse("");
  }
}
