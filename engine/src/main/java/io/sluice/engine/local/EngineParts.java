package io.sluice.engine.local;

import io.sluice.connectors.binding.ConnectorSettings;
import io.sluice.connectors.binding.Connectors;
import io.sluice.connectors.client.file.FilesDirectory;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.Caller;
import io.sluice.engine.api.QueryStatus;
import io.sluice.engine.api.StreamStatus;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.catalog.Broken;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.CatalogEditor;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.catalog.Handover;
import io.sluice.engine.catalog.KeptState;
import io.sluice.engine.cluster.ClusterQueries;
import io.sluice.engine.cluster.Clusters;
import io.sluice.engine.cluster.JobTable;
import io.sluice.engine.durable.DurableQueries;
import io.sluice.engine.finite.FiniteQueries;
import io.sluice.engine.format1.Format1Checkpoints;
import io.sluice.engine.format1.Format1Jobs;
import io.sluice.engine.format1.Format1Tables;
import io.sluice.engine.ingest.Ingest;
import io.sluice.engine.journal.Journals;
import io.sluice.engine.query.Queries;
import io.sluice.engine.scheduler.Workers;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.engine.snapshot.Snapshots;
import io.sluice.engine.subscription.Subscriptions;
import io.sluice.engine.table.Tables;
import io.sluice.engine.visibility.Visibility;
import io.sluice.planner.Planner;
import io.sluice.planner.WarmUp;
import io.sluice.planner.statement.ObjectKind;
import io.sluice.planner.statement.Statement;
import io.sluice.storage.MemoryStorage;
import io.sluice.storage.Storage;
import io.sluice.storage.sqlite.DataDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The parts of one engine: it makes them in order, keeps them in step with the catalog, and stops
 * them.
 */
final class EngineParts implements CatalogEditor.Machinery {
  private static final Logger LOG = LoggerFactory.getLogger(EngineParts.class);
  private static final long TRIMMING_MILLIS = 1000;

  /** A broker that does not answer must not keep the engine from starting. */
  private static final long SOURCE_PATIENCE_MILLIS = 2000;

  final Settings settings;
  final Planner planner;
  final Connectors connectors;
  final Workers workers;
  final ClockControl clock;
  final CatalogEditor catalog;
  final Ingest ingest;
  final Queries queries;
  final Subscriptions subscriptions;
  final Tables tables;
  final DurableQueries durables;
  final ClusterQueries clusterQueries;
  final FiniteQueries plainSelects;
  final PlanCaches plans;
  final Visibility visibility = new Visibility(Caller.ANONYMOUS, this::queries);
  private final Clusters clusters;
  private final Storage storage;
  private final Format1Checkpoints oldCheckpoints;
  private final AtomicBoolean closed = new AtomicBoolean();

  private volatile boolean hasLeftovers;

  private EngineParts(Settings settings, Storage storage) {
    this.settings = settings;
    this.storage = storage;
    this.workers = new Workers(settings.clockStart());
    this.oldCheckpoints = new Format1Checkpoints(storage);
    Optional<Path> config = directory(settings, Setting.CONFIG_DIR);
    List<Path> jars = PluginLoader.jars(config);
    ClassLoader plugins = PluginLoader.load(jars);
    planner = new Planner(plugins, settings.number(Setting.MAX_SQL_NESTING), workers.clock());
    clock = new ClockControl(planner, workers);
    ConnectorSettings environment =
        new ConnectorSettings(
            settings.text(Setting.MQTT),
            config,
            directory(settings, Setting.FILES_DIR),
            settings.text(Setting.DATA_DIR).map(Path::of),
            (int) Math.min(settings.number(Setting.MAX_MESSAGE_SIZE), Integer.MAX_VALUE),
            (int) settings.number(Setting.MAX_JSON_NESTING),
            settings.replacesConnectors());
    connectors = new Connectors(plugins, environment);
    clusters = new Clusters(plugins, jars, environment, settings);
    catalog = new CatalogEditor(planner, connectors, clusters.runner(), storage, this);
    ingest =
        new Ingest(
            settings,
            workers,
            new Journals(storage, settings, workers.clock()),
            catalog.current().errors());

    queries = new Queries(settings, workers, ingest);
    subscriptions = new Subscriptions(settings, ingest.journals());

    tables = new Tables(settings, planner, ingest, queries, catalog::current);
    durables = new DurableQueries(settings, workers, ingest, queries, subscriptions, tables);
    plans = new PlanCaches(planner, new InputSizes(ingest, durables, subscriptions, tables));
    clusterQueries = new ClusterQueries(clusters, workers, ingest, storage);
    plainSelects =
        new FiniteQueries(
            settings,
            workers,
            queries,
            new Snapshots(workers, ingest, durables, subscriptions, this::streams, this::queries),
            ingest);
  }

  /** Returns once all that is stored runs again, though it may have yet to catch up. */
  static EngineParts start(Settings settings) {
    Storage storage =
        settings
            .text(Setting.DATA_DIR)
            .<Storage>map(path -> DataDirectory.open(Path.of(path), new Format1Tables()))
            .orElseGet(MemoryStorage::new);
    EngineParts parts;
    try {
      parts = new EngineParts(settings, storage);
    } catch (RuntimeException | Error e) {
      storage.close();
      throw e;
    }
    try {
      parts.recover();
      return parts;
    } catch (RuntimeException | Error e) {
      parts.close();
      throw e;
    }
  }

  @Override
  public KeptState keptState() {
    return durables.keptState();
  }

  @Override
  public void prepare(Catalog before, Catalog after) {
    subscriptions.prepare(before, after);
    durables.prepare(before, after);
  }

  @Override
  public void handOver(List<Handover> all, Catalog before, Catalog after, Runnable commit) {
    if (all.isEmpty()) {
      commit.run();
    } else {
      durables.handOver(all, before, after, commit);
    }
  }

  @Override
  public void awaitBuilt(CatalogEntry successor, Catalog catalog) {
    durables.awaitBuilt(successor, catalog);
  }

  @Override
  public void change(Catalog before, Catalog after, Runnable show) {
    visibility.update(after, workers.clock().millis());
    durables.stopRemoved(after);
    subscriptions.update(after);
    Supplier<CompletableFuture<?>> openSources = ingest.update(after);
    tables.update(after);
    show.run();
    Set<Long> ids = after.ids();
    before.entries().stream()
        .filter(entry -> !ids.contains(entry.id()))
        .forEach(entry -> queries.failReadersOf(entry.name(), after));
    try {
      clusterQueries.update(after);
      updateDurables(after);
      prune(after);
    } finally {
      openSources.get().join();
    }
  }

  @Override
  public void retry(CatalogEntry entry, Catalog now) {
    if (entry.runsOnCluster()) {
      entry.working();
      clusterQueries.retry(entry);
    } else {
      durables.retry(entry, now);
    }
  }

  @Override
  public void goOnFrom(CatalogEntry entry, String savepoint) {
    if (!entry.runsOnCluster()) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION,
          "With connectors=memory the "
              + entry.name()
              + " runs in the engine, and has no savepoints");
    }
    clusterQueries.goOnFrom(entry, savepoint);
  }

  @Override
  public Optional<SluiceException> startFailure(CatalogEntry entry) {
    return entry.runsOnCluster()
        ? clusterQueries.startFailure(entry)
        : durables.startFailure(entry);
  }

  @Override
  public void endReadersOf(CatalogEntry replaced, Catalog now) {
    queries.failReadersOf(replaced.name(), now);
  }

  List<StreamStatus> streams() {
    return catalog.current().list(ObjectKind.STREAM).stream().map(this::statusOf).toList();
  }

  List<QueryStatus> queries() {
    return Stream.of(durables.list(), clusterQueries.list(), queries.list())
        .flatMap(List::stream)
        .toList();
  }

  void backUp(String name) {
    FilesDirectory files =
        new FilesDirectory(
            directory(settings, Setting.FILES_DIR)
                .orElseThrow(
                    () ->
                        new SluiceException(
                            ErrorCode.NOT_PERMITTED,
                            "A backup is written only inside --files-dir, which is not set; start"
                                + " the server with it, or add filesDir to an embedded URL")),
            settings.text(Setting.DATA_DIR).map(Path::of));
    try {
      storage.backUp(files.prepare(name));
    } catch (IOException | InvalidPathException e) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE,
          "No backup can be written to '%s': %s".formatted(name, e.getMessage()),
          e);
    }
  }

  void close() {
    if (!closed.getAndSet(true)) {
      // Queries that stop give up their holds, though their checkpoints still need the journals.
      ingest.journals().stopTrimming();
      durables.close();
      tables.close();
      queries.close();
      ingest.close();
      workers.close();
      clusters.close();
      storage.close();
    }
  }

  private void recover() {
    Catalog stored = catalog.current();
    for (CatalogEntry entry : stored.entries()) {
      if (entry.definition() instanceof Broken broken) {
        LOG.error(
            "The stored {} no longer works, and is kept as it is: {}",
            entry.name(),
            broken.reason());
      }
    }
    visibility.update(stored, workers.clock().millis());
    Supplier<CompletableFuture<?>> openSources = ingest.update(stored);
    tables.update(stored);
    Format1Jobs.convert(new JobTable(storage), stored);
    clusterQueries.recover(stored);
    subscriptions.recover(stored);
    updateDurables(stored);
    prune(stored);
    openSources
        .get()
        .thenApply(unused -> true)
        .completeOnTimeout(false, SOURCE_PATIENCE_MILLIS, TimeUnit.MILLISECONDS)
        .join();
    tables.recover(stored);
    if (storage.isDurable()) {
      // Only now do all checkpoints hold the journals.
      workers.repeat(TRIMMING_MILLIS, this::trim);
      workers.repeat(settings.number(Setting.CHECKPOINT_INTERVAL), durables::saveCheckpoints);
      workers.repeat(settings.number(Setting.CHECKPOINT_INTERVAL), tables::saveCheckpoints);
    }
    workers.repeat(TRIMMING_MILLIS, durables::retryStopped);
    workers.repeat(TRIMMING_MILLIS, subscriptions::sweep);
    workers.repeat(TRIMMING_MILLIS, tables::maintain);
    workers.cleanUp(() -> WarmUp.run(planner));
  }

  private void updateDurables(Catalog now) {
    durables.update(now, oldCheckpoints.migrate(now));
  }

  /** The change is stored by now, so what cannot be deleted must not fail it. */
  private void prune(Catalog now) {
    try {
      tables.prune(now);
      ingest.prune(now);
      durables.prune(now);
    } catch (SluiceException e) {
      LOG.warn("Journals that are no longer needed stay until the next start: {}", e.getMessage());
    }
  }

  private void trim() {
    try {
      ingest.journals().trim();
      hasLeftovers = false;
    } catch (SluiceException e) {
      if (!hasLeftovers && !closed.get()) {
        LOG.warn("Old events cannot be deleted for now: {}", e.getMessage());
      }
      hasLeftovers = true;
    }
  }

  private StreamStatus statusOf(CatalogEntry entry) {
    if (entry.definition() instanceof BaseStream stream) {
      return ingest.live(stream).status();
    }
    String problem = entry.definition() instanceof Broken broken ? broken.reason() : null;
    return new StreamStatus(
        entry.name().name(),
        entry.statement() instanceof Statement.CreateDerivedStream ? "derived" : "unknown",
        problem == null ? StreamStatus.State.IDLE : StreamStatus.State.FAILED,
        0,
        0,
        StreamStatus.Counts.NONE,
        null,
        null,
        false,
        0,
        problem,
        0,
        null);
  }

  private static Optional<Path> directory(Settings settings, Setting setting) {
    Optional<Path> directory = settings.text(setting).map(Path::of);
    if (directory.isPresent() && !Files.isDirectory(directory.get())) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE,
          setting.flag() + " is '" + directory.get() + "', which is not a directory");
    }
    return directory;
  }
}
