package io.sluice.engine.catalog;

import io.sluice.connectors.binding.Connectors;
import io.sluice.connectors.cluster.JobRunner;
import io.sluice.connectors.spi.Options;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.Planner;
import io.sluice.planner.statement.ObjectKind;
import io.sluice.planner.statement.Statement;
import io.sluice.storage.Storage;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Changes the catalog, one statement at a time, and each wholly or not at all. */
public final class CatalogEditor {
  /** What runs under the catalog's definitions. */
  public interface Machinery {
    /** Follows a change that has been stored, and calls {@code show} when statements may see it. */
    void change(Catalog before, Catalog after, Runnable show);

    /** Tries a view or a standing query again if it has failed. */
    void retry(CatalogEntry entry, Catalog catalog);

    /** Makes a query on a cluster go on from this savepoint when it is next started. */
    void goOnFrom(CatalogEntry entry, String savepoint);

    /** Why a view or a standing query could not be started, the last time that was tried. */
    Optional<SluiceException> startFailure(CatalogEntry entry);

    /** Ends the clients' queries on a stream that goes on under another definition. */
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
    Catalog loaded = new Catalog(definer.errorStream(), Map.of());
    for (CatalogEntry entry : stored.load(planner)) {
      loaded = loaded.with(entry);
    }
    this.current = mend(loaded);
    this.machinery = machinery;
  }

  public Catalog current() {
    return current;
  }

  public synchronized void create(Statement.Create statement) {
    ObjectName name = new ObjectName(statement.kind(), statement.name());
    CatalogEntry existing = current.find(name).orElse(null);
    if (existing == null) {
      add(statement);
      return;
    }
    requireKind(existing, name);
    if (statement.onConflict() == Statement.OnConflict.FAIL) {
      throw new SluiceException(
          ErrorCode.OBJECT_EXISTS,
          "The " + existing.name() + " exists already; write CREATE OR REPLACE or IF NOT EXISTS");
    }
    if (statement.onConflict() == Statement.OnConflict.REPLACE) {
      replace(existing, statement);
    }
  }

  public synchronized void alter(Statement.Alter statement) {
    CatalogEntry existing = current.require(ObjectName.stream(statement.stream()));
    commit(
        withDependents(redefine(existing, Alteration.apply(statement, existing), current), false));
  }

  public synchronized void pause(Statement.PauseQuery statement) {
    commit(current.with(query(statement.query()).withPaused(true)));
  }

  public synchronized void resume(Statement.ResumeQuery statement) {
    CatalogEntry entry = query(statement.query());
    Statement.CreateQuery create = statementOf(entry);
    Options options = QueryKeys.ofResume(create, statement.options());
    if (options.isGiven(QueryKeys.PARALLELISM)) {
      entry =
          redefine(
              entry,
              QueryKeys.withParallelism(create, options.get(QueryKeys.PARALLELISM)),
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
    return durables.explain(statementOf(entry), entry.pins(), current);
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

  private CatalogEntry query(String name) {
    return current.require(new ObjectName(ObjectKind.QUERY, name));
  }

  private static Statement.CreateQuery statementOf(CatalogEntry query) {
    if (query.statement() instanceof Statement.Unparsed) {
      query.working();
    }
    return (Statement.CreateQuery) query.statement();
  }

  private void add(Statement.Create statement) {
    CatalogEntry entry = defineAnew(statement);
    commit(withDependents(entry, false));
    Optional<SluiceException> failure = machinery.startFailure(entry);
    if (failure.isPresent()) {
      commit(current.without(entry.name()));
      throw failure.get();
    }
  }

  /**
   * What is stored for the object stays wherever it still fits, so that a script can be run again.
   */
  private void replace(CatalogEntry existing, Statement.Create statement) {
    // No text could equal one that does not parse, so any is taken as its repair.
    if (existing.statement() instanceof Statement.Unparsed
        || (QueryKeys.identity(existing.statement()).equals(QueryKeys.identity(statement))
            && !isViewOfWholeFiles(existing))) {
      commit(withDependents(redefine(existing, statement, current), false));
      if (existing.isDurable()) {
        machinery.retry(current.require(existing.name()), current);
      }
      return;
    }
    CatalogEntry entry = defineAnew(statement);
    if (existing.definition() instanceof BaseStream before
        && entry.definition() instanceof BaseStream after
        && (current.journalledStreams().contains(existing.id())
            || isTopicOfAJob(existing.name(), before))
        && after.dataSource().equals(before.dataSource())) {
      if (after.continues(before)) {
        commit(withDependents(redefine(existing, statement, current), false));
        machinery.endReadersOf(existing, current);
        return;
      }
      if (before.continues(after)) {
        throw new SluiceException(
            ErrorCode.OBJECT_IN_USE,
            "The %s has more columns now, and to replace it would empty its journal; declare them all, write IF NOT EXISTS, or drop it first"
                    .formatted(existing.name())
                + current.durableReaders(existing.name()).stream()
                    .map(reader -> ". The " + reader.name() + " reads it")
                    .findFirst()
                    .orElse(""));
      }
    }
    commit(
        withDependents(
            entry,
            EnumSet.of(ObjectKind.STREAM, ObjectKind.VIEW, ObjectKind.PLAIN_VIEW)
                .contains(entry.name().kind())));
  }

  /** An earlier release took any RETAIN, so only a view that is new is refused for one. */
  private CatalogEntry defineAnew(Statement.Create statement) {
    CatalogEntry entry = definer.define(++lastId, statement, Pins.NONE, current);
    DurableDefiner.requireUsableRetain(entry);
    return entry;
  }

  /** Kafka is to a job what the journal is to a local query. */
  private boolean isTopicOfAJob(ObjectName name, BaseStream stream) {
    return !stream.binding().isHistorical()
        && current.durableReaders(name).stream().anyMatch(CatalogEntry::runsOnCluster);
  }

  /** Such a view loses nothing by reading its files again, and they may have changed. */
  private boolean isViewOfWholeFiles(CatalogEntry entry) {
    return entry.name().kind() == ObjectKind.VIEW
        && entry.definition() instanceof Durable
        && current.dependents(entry.name()).isEmpty()
        && entry.pins().read().stream()
            .map(name -> current.require(name).definition())
            .allMatch(read -> !(read instanceof BaseStream stream) || stream.binding().isFinite());
  }

  /** With {@code newEvents}, the views and standing queries that read the entry begin anew. */
  private Catalog withDependents(CatalogEntry entry, boolean newEvents) {
    Catalog changed = current.with(entry);
    for (CatalogEntry dependent : current.dependents(entry.name())) {
      try {
        if (dependent.isDurable() && newEvents && dependent.pins().read().contains(entry.name())) {
          changed =
              changed.with(
                  definer
                      .define(++lastId, dependent.statement(), Pins.NONE, changed)
                      .withPaused(dependent.paused()));
        } else {
          changed = changed.with(redefine(dependent, dependent.statement(), changed));
        }
      } catch (SluiceException e) {
        if (!(dependent.definition() instanceof Broken)) {
          throw new SluiceException(
              ErrorCode.OBJECT_IN_USE,
              "The %s uses the %s and would no longer work: %s"
                  .formatted(dependent.name(), entry.name(), e.getMessage()),
              e);
        }
      }
    }
    return changed;
  }

  /** Defines an object again, to go on with what is stored for it. */
  private CatalogEntry redefine(CatalogEntry old, Statement.Create statement, Catalog catalog) {
    CatalogEntry entry =
        definer.define(old.id(), statement, old.pins(), catalog).withPaused(old.paused());
    if (old.definition() instanceof Durable before
        && entry.definition() instanceof Durable after
        && !before.runsAs(after)) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION,
          "its plan would change, and its state with it; drop it first");
    }
    if (old.definition() instanceof BaseStream before
        && entry.definition() instanceof BaseStream after
        && (!after.continues(before)
            || (after.binding().isHistorical()
                && !after.origin().keys().equals(before.origin().keys())))) {
      Optional<String> keeper =
          current.durableReaders(old.name()).stream()
              .findFirst()
              .map(reader -> "the " + reader.name() + " has read")
              .or(() -> before.retain().map(unused -> "its RETAIN keeps"));
      if (keeper.isPresent()) {
        throw new SluiceException(
            ErrorCode.OBJECT_IN_USE,
            "The %s cannot change its source, its time or its columns so, as the events that %s would no longer fit; CREATE OR REPLACE STREAM begins it anew"
                .formatted(old.name(), keeper.get()));
      }
    }
    return entry;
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

  private void commit(Catalog changed) {
    Catalog before = current;
    Catalog after = mend(changed);
    stored.save(before, after);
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
