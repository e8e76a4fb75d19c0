package io.sluice.engine.catalog;

import io.sluice.connectors.binding.Connectors;
import io.sluice.connectors.cluster.JobRunner;
import io.sluice.connectors.spi.Options;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.Planner;
import io.sluice.planner.limit.Planning;
import io.sluice.planner.statement.ObjectKind;
import io.sluice.planner.statement.Statement;
import io.sluice.storage.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Changes the catalog, one statement at a time, and each wholly or not at all. */
public final class CatalogEditor {
  /** What runs under the catalog's definitions. */
  public interface Machinery {
    KeptState keptState();

    /**
     * Stores what must be there before a change is, so that a crash between the two loses nothing.
     */
    void prepare(Catalog before, Catalog after);

    /**
     * Stops standing queries where they stand, and runs the commit that starts them again. Throws
     * before that if one would lose anything.
     */
    void handOver(List<Handover> queries, Catalog before, Catalog after, Runnable commit);

    /** Returns once a successor has caught up, and throws if it fails or is removed first. */
    void awaitBuilt(CatalogEntry successor, Catalog catalog);

    /** Follows a change that has been stored, and calls {@code show} when statements may see it. */
    void change(Catalog before, Catalog after, Runnable show);

    /** Tries a view or a standing query again if it has failed. */
    void retry(CatalogEntry entry, Catalog catalog);

    /** Makes a query on a cluster go on from this savepoint when it is next started. */
    void goOnFrom(CatalogEntry entry, String savepoint);

    /** Why a view or a standing query could not be started, the last time that was tried. */
    Optional<SluiceException> startFailure(CatalogEntry entry);

    /** Ends the clients' queries on a stream or view that goes on under another definition. */
    void endReadersOf(CatalogEntry replaced, Catalog now);
  }

  private final Definer definer;
  private final DurableDefiner durables;
  private final StoredCatalog stored;
  private final Machinery machinery;
  private volatile Catalog current;
  private long lastId;

  /** Loads what is stored. An object that no longer works is kept as {@link Broken}. */
  public CatalogEditor(
      Planner planner,
      Connectors connectors,
      Optional<JobRunner> runner,
      Storage storage,
      Machinery machinery) {
    this.durables =
        new DurableDefiner(planner, new ClusterDefiner(connectors, runner, storage.isDurable()));
    this.definer = new Definer(planner, connectors, durables);
    this.stored = new StoredCatalog(storage);
    this.lastId = stored.lastId();
    Catalog undefined =
        Planning.admitted(() -> stored.load(planner, new Catalog(definer.errorStream())));
    this.current = Planning.admitted(() -> mend(undefined));
    this.machinery = machinery;
  }

  public Catalog current() {
    return current;
  }

  public void create(Statement.Create statement) {
    synchronized (this) {
      if (taken(statement).isEmpty()) {
        add(statement, false, (entry, define) -> define.run());
        return;
      }
    }
    if (statement.onConflict() == Statement.OnConflict.REPLACE) {
      replace(new ObjectName(statement.kind(), statement.name()), existing -> statement, false);
    }
  }

  /** The object that has the name which a CREATE gives. Throws if that makes the statement fail. */
  public Optional<CatalogEntry> taken(Statement.Create statement) {
    ObjectName name = new ObjectName(statement.kind(), statement.name());
    Optional<CatalogEntry> existing = current.find(name);
    if (existing.isPresent()) {
      requireKind(existing.get(), name);
      if (statement.onConflict() == Statement.OnConflict.FAIL) {
        throw new SluiceException(
            ErrorCode.OBJECT_EXISTS,
            "The "
                + existing.get().name()
                + " exists already; write CREATE OR REPLACE or IF NOT EXISTS");
      }
    }
    return existing;
  }

  /**
   * Adds a stored table, unless its name has been taken meanwhile.
   *
   * @param hasErrors whether its rows are made from {@code sys.errors}
   * @param store stores its rows, and then runs the action that stores the catalog
   */
  public synchronized boolean addTable(
      Statement.CreateStoredTable statement,
      boolean hasErrors,
      BiConsumer<CatalogEntry, Runnable> store) {
    boolean isFree = taken(statement).isEmpty();
    if (isFree) {
      add(statement, hasErrors, store);
    }
    return isFree;
  }

  /** Gives a stored table another definition. As for {@link #addTable}, unless that is refused. */
  public synchronized void redefineTable(
      Statement.CreateStoredTable statement, BiConsumer<CatalogEntry, Runnable> store) {
    CatalogEntry existing = current.require(new ObjectName(statement.kind(), statement.name()));
    Replacement replacement = replacement(true);
    replacement.plan(existing, statement);
    commit(
        replacement,
        define -> store.accept(replacement.catalog().require(existing.name()), define));
  }

  public void alter(Statement.Alter statement) {
    replace(
        new ObjectName(statement.kind(), statement.name()),
        existing -> Alteration.apply(statement, existing),
        true);
  }

  /** Called before a statement writes rows that are made from {@code sys.errors}. */
  public void markCopyOfErrors(ObjectName target) {
    if (!current.isMarked(target)) {
      synchronized (this) {
        commit(current.marking(Set.of(target)));
      }
    }
  }

  public synchronized void pause(Statement.PauseQuery statement) {
    commit(current.with(query(statement.query()).withPaused(true)));
  }

  public synchronized void resume(Statement.ResumeQuery statement) {
    CatalogEntry entry = query(statement.query());
    Options options = QueryKeys.ofResume(statementOf(entry), statement.options());
    if (options.isGiven(QueryKeys.PARALLELISM)) {
      entry =
          definer.define(
              entry.id(),
              QueryKeys.withParallelism(
                  (Statement.CreateQuery) entry.statement(), options.get(QueryKeys.PARALLELISM)),
              entry.pins(),
              current);
    }
    if (options.isGiven(QueryKeys.SAVEPOINT)) {
      machinery.goOnFrom(entry, options.get(QueryKeys.SAVEPOINT));
    }
    commit(current.with(entry.withPaused(false)));
    CatalogEntry resumed = query(statement.query());
    machinery.retry(resumed, current);
    Optional<SluiceException> failure = machinery.startFailure(resumed);
    if (failure.isPresent()) {
      throw failure.get();
    }
  }

  public List<String> explain(Statement.ExplainCreate statement) {
    return durables.explain(statement.create(), Pins.NONE, current);
  }

  public List<String> explain(Statement.ExplainQuery statement) {
    CatalogEntry entry = query(statement.query());
    return statementOf(entry) instanceof Statement.CreateQuery create
        ? durables.explain(create, entry.pins(), current)
        : ((Durable) entry.working()).blueprint().plan().explain();
  }

  public synchronized void drop(Statement.Drop statement) {
    ObjectName name = new ObjectName(statement.kind(), statement.name());
    if (statement.ifExists() && current.find(name).isEmpty()) {
      return;
    }
    if (!name.kind().covers(current.require(name).name().kind())) {
      requireKind(current.require(name), name);
    }
    List<ObjectName> dependents =
        current.dependents(name).stream().map(CatalogEntry::name).toList();
    if (!dependents.isEmpty() && !statement.cascade()) {
      throw new SluiceException(
          ErrorCode.OBJECT_IN_USE,
          "The %s is used by %s; drop that first, or add CASCADE"
              .formatted(
                  name,
                  dependents.stream().map(ObjectName::toString).collect(Collectors.joining(", "))));
    }
    Catalog changed = current.without(name);
    for (ObjectName dependent : dependents) {
      changed = changed.without(dependent);
    }
    commit(changed);
  }

  /** A standing query, or else the subscription of that name. */
  private CatalogEntry query(String name) {
    ObjectName standing = new ObjectName(ObjectKind.QUERY, name);
    return current
        .find(standing)
        .or(() -> current.find(ObjectName.stream(name)).filter(CatalogEntry::isSubscription))
        .orElseGet(() -> current.require(standing));
  }

  private static Statement.Create statementOf(CatalogEntry query) {
    if (query.statement() instanceof Statement.Unparsed) {
      query.working();
    }
    return query.statement();
  }

  private void add(
      Statement.Create statement, boolean hasErrors, BiConsumer<CatalogEntry, Runnable> store) {
    CatalogEntry entry = definer.define(++lastId, statement, Pins.NONE, current);
    DurableDefiner.requireUsableRetain(entry);
    Replacement added = replacement(false);
    added.planDependents(entry);
    if (hasErrors) {
      added.markCopyOfErrors(entry.name());
    }
    commit(added, define -> store.accept(entry, define));
    Optional<SluiceException> failure = machinery.startFailure(entry);
    if (failure.isPresent()) {
      commit(current.without(entry.name()));
      throw failure.get();
    }
  }

  /** Views are rebuilt beside the old ones, with no lock held, and then take their places. */
  private void replace(
      ObjectName name, Function<CatalogEntry, Statement.Create> edit, boolean alters) {
    List<Successor> successors = new ArrayList<>();
    try {
      while (!tryReplace(name, edit, alters, successors)) {
        successors.forEach(next -> machinery.awaitBuilt(next.entry(), current));
      }
    } finally {
      removeSuccessors(successors);
    }
  }

  /** False if it has added to the successors, which must be built before it is tried again. */
  private synchronized boolean tryReplace(
      ObjectName name,
      Function<CatalogEntry, Statement.Create> edit,
      boolean alters,
      List<Successor> successors) {
    CatalogEntry existing = current.require(name);
    if (!alters || name.kind() == ObjectKind.SUBSCRIPTION || name.kind() == ObjectKind.VIEW) {
      requireKind(existing, name);
    }
    Statement.Create statement = edit.apply(existing);
    Replacement replacement = replacement(alters);
    replacement.plan(existing, statement);
    List<Successor> toBuild = except(replacement.toBuildFirst(), successors);
    if (!toBuild.isEmpty()) {
      successors.addAll(toBuild);
      commit(
          current.withSuccessors(
              Stream.concat(except(current.successors(), toBuild).stream(), toBuild.stream())
                  .toList()));
      // History may have lost events before they took their places in it.
      toBuild.forEach(next -> replacement.requireRebuildable(next.entry()));
      return false;
    }
    commit(replacement, Runnable::run);
    CatalogEntry entry = current.require(name);
    if (entry.id() == existing.id()) {
      if (!alters && endsReaders(existing, entry)) {
        machinery.endReadersOf(existing, current);
      }
      if (entry.isDurable()) {
        machinery.retry(entry, current);
      }
    }
    return true;
  }

  private static List<Successor> except(List<Successor> some, List<Successor> others) {
    return some.stream()
        .filter(next -> others.stream().noneMatch(other -> other.entry().id() == next.entry().id()))
        .toList();
  }

  /** A subscription ends its readers itself, before it has rows that they could not read. */
  private static boolean endsReaders(CatalogEntry before, CatalogEntry after) {
    return before.definition() instanceof Durable was && after.definition() instanceof Durable now
        ? !after.isSubscription() && !was.columns().equals(now.columns())
        : !Replacement.isSameText(before, after.statement());
  }

  private synchronized void removeSuccessors(List<Successor> unwanted) {
    List<Successor> left = except(current.successors(), unwanted);
    if (left.size() < current.successors().size()) {
      commit(current.withSuccessors(left));
    }
  }

  private Replacement replacement(boolean alters) {
    return new Replacement(definer, machinery.keptState(), () -> ++lastId, current, alters);
  }

  /** Defines every broken object that can be, which may take others first. */
  private Catalog mend(Catalog catalog) {
    Catalog mended = catalog;
    for (boolean progress = true; progress; ) {
      progress = false;
      for (CatalogEntry entry :
          mended.entries().stream().filter(each -> each.definition() instanceof Broken).toList()) {
        try {
          mended =
              mended.with(
                  definer
                      .define(entry.id(), entry.statement(), entry.pins(), mended)
                      .withPaused(entry.paused()));
          progress = true;
        } catch (SluiceException e) {
          mended = mended.with(entry.broken(e.getMessage()));
        }
      }
    }
    return mended;
  }

  private void commit(Replacement replacement, Consumer<Runnable> store) {
    machinery.handOver(
        replacement.handovers(),
        current,
        replacement.catalog(),
        () -> {
          replacement.requireRowsFit();
          commit(replacement.catalog(), store);
        });
  }

  private void commit(Catalog changed) {
    commit(changed, Runnable::run);
  }

  /** {@code store} runs the action that stores the catalog. */
  private void commit(Catalog changed, Consumer<Runnable> store) {
    Catalog before = current;
    Catalog after = mend(changed).marking(before.copiesOfErrors());
    machinery.prepare(before, after);
    store.accept(() -> stored.save(before, after));
    machinery.change(before, after, () -> current = after);
  }

  private static void requireKind(CatalogEntry entry, ObjectName name) {
    if (entry.name().kind() != name.kind()) {
      throw new SluiceException(
          ErrorCode.OBJECT_EXISTS,
          "That name belongs to the " + entry.name() + ", not to a " + name.kind().noun());
    }
  }
}
