package io.sluice.engine.durable;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.QueryStatus;
import io.sluice.engine.catalog.Broken;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.catalog.Handover;
import io.sluice.engine.catalog.KeptState;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.catalog.Successor;
import io.sluice.engine.circuit.ViewRows;
import io.sluice.engine.ingest.Ingest;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.Journals;
import io.sluice.engine.query.Queries;
import io.sluice.engine.query.RunningQuery;
import io.sluice.engine.query.Views;
import io.sluice.engine.scheduler.Workers;
import io.sluice.engine.settings.Settings;
import io.sluice.engine.subscription.Subscriptions;
import io.sluice.engine.table.StoredTable;
import io.sluice.engine.table.Tables;
import io.sluice.planner.plan.Pipeline;
import io.sluice.planner.statement.ObjectKind;
import java.util.ArrayList;
import java.util.Comparator;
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
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The views and standing queries that run in an engine, kept in step with its catalog. */
public final class DurableQueries implements Views {

  private final SlotOpener opener;
  private final Ingest ingest;
  private final Subscriptions subscriptions;
  private final Tables tables;

  private final Journals journals;
  private final Map<ObjectName, Slot> slots = new ConcurrentSkipListMap<>();

  /** By id, the views that are being built to replace others. */
  private final Map<Long, Slot> successors = new ConcurrentHashMap<>();

  // Guarded by this.
  private final Retries retries;

  /** The standing queries that are to be started again by the next update, by id. */
  private final Set<Long> handedOver = new HashSet<>();

  /** The views whose time a view or a standing query uses. */
  private Set<ObjectName> timed = Set.of();

  /** Null while the catalog changes, and once the engine is stopping. */
  private @Nullable Catalog current;

  public DurableQueries(
      Settings settings,
      Workers workers,
      Ingest ingest,
      Queries queries,
      Subscriptions subscriptions,
      Tables tables) {
    this.subscriptions = subscriptions;
    this.retries = new Retries(settings, queries, ingest.journals());
    this.tables = tables;
    this.opener = new SlotOpener(workers, ingest, queries, subscriptions, tables);
    this.ingest = ingest;

    this.journals = ingest.journals();
  }

  public KeptState keptState() {
    return new KeptStateFinder(ingest, tables, subscriptions, this::findRun);
  }

  /** Gives each new one a checkpoint before it is stored, so that a missing one is a damage. */
  public void prepare(Catalog before, Catalog after) {
    Set<Long> known = before.ids();
    after
        .localDurables()
        .filter(entry -> !known.contains(entry.id()))
        .filter(entry -> journals.storage().checkpoints().generations(entry.id()).isEmpty())
        .forEach(this::beginAfresh);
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
                each,
                before,
                after,
                journals,
                findRun(old.name()),
                opener.holdJournals(old, before));
        suspended.add(query);
        query.suspend(
            new HistoryCoverage(old, before, journals, tables, this::findRun),
            this::runningAs,
            tables);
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
  public void awaitBuilt(CatalogEntry successor, Catalog catalog) {
    Slot slot = successors.get(successor.id());
    if (slot != null) {
      new Rebuild(slot, findRun(successor.name()), ingest).await(catalog);
    }
  }

  /** Stops those that the catalog no longer has, each before the views that it reads. */
  public synchronized void stopRemoved(Catalog catalog) {
    Set<Long> ids = catalog.ids();
    current = null;
    retries.retain(ids);
    for (Slot slot :
        Stream.concat(successors.values().stream(), slots.values().stream())
            .filter(each -> !ids.contains(each.entry().id()))
            .sorted(Comparator.comparingInt(each -> -each.entry().pins().read().size()))
            .toList()) {
      if (successors.remove(slot.entry().id()) != null) {
        slot.close(
            new SluiceException(
                ErrorCode.STREAM_DROPPED,
                "another statement has changed the view or what it reads"));
      } else {
        slot.close(Queries.gone(slot.entry().name(), catalog));
        slots.remove(slot.entry().name());
      }
      opener.changesOf(slot.entry()).ifPresent(journals::close);
    }
  }

  /**
   * Starts those that are new, and gives the others their latest definitions.
   *
   * @param restarted the ids of those whose checkpoints have been replaced
   */
  public synchronized void update(Catalog catalog, Set<Long> restarted) {
    opener.progress().repairOnce(catalog);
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
          || (slot.run() == null
              && entry.definition() instanceof Durable
              && slot.entry().definition() instanceof Broken)) {
        start(entry, catalog, run -> {});
      } else if (slot.run() != null) {
        adjust(slot, slot.run(), entry, catalog);
      }
    }
    for (Successor next : catalog.successors()) {
      Slot slot = successors.get(next.entry().id());
      if (slot == null) {
        build(next);
      } else if (slot.run() != null) {
        tellOfReaders(slot.run(), next.entry());
      }
    }
    handedOver.clear();
    current = catalog;
  }

  /** Tries those again that have stopped and are due. */
  public synchronized void retryStopped() {
    Catalog catalog = current;
    if (catalog == null
        || (retries.isEmpty()
            && slots.values().stream().allMatch(slot -> slot.failure().isEmpty()))) {
      return;
    }
    for (CatalogEntry entry : inStartingOrder(catalog)) {
      if (retries.claim(requireNonNull(slots.get(entry.name())), !readsStoppedView(entry))) {
        retry(entry, catalog);
      }
    }
  }

  /** Deletes the checkpoints of those that are gone, and the changes of views that none reads. */
  public synchronized void prune(Catalog catalog) {
    Set<ObjectName> read = catalog.readByDurables();
    for (Slot slot : slots.values()) {
      Optional<Journal> journal = opener.changesOf(slot.entry());
      if (journal.isPresent() && !read.contains(slot.entry().name())) {
        if (slot.run() != null) {
          slot.run().changes().dropJournal();
        }
        journals.close(journal.get());
        journals.storage().deleteLog(journal.get().name());
      }
    }
    journals.storage().checkpoints().retain(catalog.ids());
    opener.progress().retain(catalog.ids());
  }

  /** Tries one again that has failed or waits for its sink, and those that failed with it. */
  public synchronized void retry(CatalogEntry entry, Catalog catalog) {
    DurableQuery run = requireNonNull(slots.get(entry.name())).run();
    if (run == null || run.failure().isPresent()) {
      restart(entry, catalog);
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
    return slot == null || slot.run() == null ? List.of() : List.copyOf(slot.run().startWarnings());
  }

  public List<QueryStatus> list() {
    return slots.values().stream()
        .map(
            slot ->
                slot.run() != null
                    ? withRebuilding(slot, slot.run().status())
                    : new QueryStatus(
                        slot.entry().name().name(),
                        DurableQuery.kindOf(slot.entry()),
                        QueryStatus.State.FAILED,
                        null,
                        slot.entry().sql(),
                        0,
                        QueryStatus.Counts.NONE,
                        null,
                        slot.startFailure().orElseThrow().getMessage()))
        .toList();
  }

  private QueryStatus withRebuilding(Slot slot, QueryStatus status) {
    for (Slot next : successors.values()) {
      if (next.run() != null
          && next.entry().name().equals(slot.entry().name())
          && status.problem() == null) {
        return status.with(
            status.state(),
            "It is being rebuilt for a new definition, which is %d events behind"
                .formatted(next.run().query().backlog()));
      }
    }
    return status;
  }

  public boolean isCaughtUp(ObjectName view) {
    Slot slot = slots.get(view);
    return slot != null && slot.run() != null && slot.run().isCaughtUp();
  }

  /** About how many rows a view has. */
  public long rowCount(ObjectName view) {
    Slot slot = slots.get(view);
    try (ViewRows rows =
        slot == null || slot.run() == null ? null : slot.run().lastRows().orElse(null)) {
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
    if (input.scan().stream().storedTable().isPresent()) {
      tableOf(reader, input).follow(reader, input);
      return;
    }
    DurableQuery view = view(input.scan().stream().name());
    view.whenCaughtUp(
        () -> {
          reader.attach(view.changes().follow(reader, input, null), view.rowsForReader());
          return true;
        });
  }

  @Override
  public long followAsOf(RunningQuery reader, Pipeline.Input input, long afterEntry) {
    if (input.scan().stream().storedTable().isEmpty()) {
      // Otherwise it would be chance how much of a file the first events meet.
      String name = input.scan().stream().name();
      try (ViewReading reading = new ViewReading(name, view(name), journals.sequence())) {
        reading.awaitFiles(reader::warn);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new SluiceException(ErrorCode.QUERY_CANCELLED, "The query was stopped", e);
      }
      return Views.super.followAsOf(reader, input, afterEntry);
    }
    StoredTable table = tableOf(reader, input);
    StoredTable.Start start = table.start(afterEntry);
    reader.attach(table.follow(reader, input, start.hold()), start.rows());
    return start.asOf();
  }

  private StoredTable tableOf(RunningQuery reader, Pipeline.Input input) {
    return tables.get(
        reader.request().catalog().require(ObjectName.stream(input.scan().stream().name())));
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

  private void beginAfresh(CatalogEntry entry) {
    new Checkpoints(journals.storage(), entry)
        .beginAt(
            Checkpoint.draft(((Durable) entry.definition()).layout(), List.of(), Written.NOTHING));
  }

  /** Whether a view is, under its own id, with which it reads no file again. */
  private boolean isRebuildable(CatalogEntry entry, Catalog catalog) {
    return entry.definition() instanceof Durable
        && !new HistoryCoverage(entry, catalog, journals, tables, this::findRun).readsFiles()
        && keptState().whyNotRebuildable(entry, catalog).isEmpty();
  }

  private boolean readsStoppedView(CatalogEntry entry) {
    return entry.pins().read().stream()
        .map(slots::get)
        .anyMatch(read -> read != null && read.failure().isPresent());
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
    return mayHaveStopped && slot.run() != null ? slot.run() : slot.running();
  }

  /** A view has fewer inputs, direct or not, than whatever reads it, and must be running first. */
  private static List<CatalogEntry> inStartingOrder(Catalog catalog) {
    return catalog.entries().stream()
        .filter(each -> each.isDurable() && !each.runsOnCluster())
        .sorted(Comparator.comparingInt(each -> each.pins().read().size()))
        .toList();
  }

  /** It reads the successors of the views that the same statement replaces. */
  private void build(Successor next) {
    CatalogEntry entry = next.entry();
    Function<String, DurableQuery> views =
        name -> {
          Slot built = successors.get(next.inputs().require(ObjectName.stream(name)).id());
          return built == null ? view(name) : built.running();
        };
    successors.put(
        entry.id(),
        opener.open(entry, next.inputs(), null, views, run -> tellOfReaders(run, entry)));
  }

  /** The run of a view that is in the catalog or is being built. Throws if it has stopped. */
  private Optional<DurableQuery> runningAs(CatalogEntry view) {
    return Optional.ofNullable(successors.getOrDefault(view.id(), slots.get(view.name())))
        .filter(slot -> slot.entry().id() == view.id())
        .map(Slot::running);
  }

  private void start(CatalogEntry entry, Catalog catalog, Consumer<DurableQuery> beforeStart) {
    retries.started(entry);
    slots.put(
        entry.name(),
        opener.open(
            entry,
            catalog,
            slots.get(entry.name()),
            this::view,
            beforeStart.andThen(run -> tellOfReaders(run, entry))));
  }

  /**
   * Starts it and its readers again. With no data directory and no checkpoints, a view works
   * through history again, and waits for its readers first: they know its changes by their entries,
   * and so miss or repeat none.
   */
  private void restart(CatalogEntry entry, Catalog catalog) {
    List<CatalogEntry> all =
        inStartingOrder(catalog).stream()
            .filter(each -> each.id() == entry.id() || each.pins().read().contains(entry.name()))
            .toList();
    boolean lacksCheckpoints =
        !journals.storage().isDurable()
            && entry.name().kind() == ObjectKind.VIEW
            && !all.stream().allMatch(this::hasLaterCheckpoint);
    if (lacksCheckpoints && isRebuildable(entry, catalog)) {
      // History may no longer reach back to its first checkpoint.
      beginAfresh(entry);
    }
    boolean replays = lacksCheckpoints && !hasLaterCheckpoint(entry);
    List<DurableQuery> waiting = new ArrayList<>();
    try {
      for (CatalogEntry each : all) {
        start(
            each,
            catalog,
            run -> {
              if (replays && each.name().kind() == ObjectKind.VIEW) {
                run.setAwaitsReaders(true);
                waiting.add(run);
              }
            });
      }
    } finally {
      waiting.forEach(run -> run.setAwaitsReaders(false));
    }
  }

  private boolean hasLaterCheckpoint(CatalogEntry entry) {
    return new Checkpoints(journals.storage(), entry).hasLater();
  }

  /** An entry is made anew whenever anything that it uses is. */
  @SuppressWarnings("ReferenceEquality")
  private void adjust(Slot slot, DurableQuery run, CatalogEntry entry, Catalog catalog) {
    tellOfReaders(run, entry);
    if (entry == slot.entry()) {
      return;
    }
    Object target = SlotOpener.target(entry, catalog);
    if (run.failure().isEmpty()
        && run.output() instanceof Outbox outbox
        && !target.equals(slot.target())) {
      outbox.redirect(opener.destination(entry, catalog));
    }
    run.query().useTablesOf(catalog.restrictedTo(entry.uses()));
    if (!entry.sql().equals(slot.entry().sql())) {
      run.redefine(entry);
    }
    run.setPaused(entry.paused());
    slots.put(entry.name(), new Slot(entry, target, run, slot.startFailure(), slot.holds()));
  }

  private void tellOfReaders(DurableQuery run, CatalogEntry entry) {
    if (run.output() instanceof ChangeLog changes) {
      changes.setDurablesNeedTime(timed.contains(entry.name()));
    }
  }
}
