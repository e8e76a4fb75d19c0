package io.sluice.engine.durable;

import io.sluice.connectors.binding.SinkBinding;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.work.Computation;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.catalog.Broken;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.circuit.ViewRows;
import io.sluice.engine.ingest.Ingest;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.Journals;
import io.sluice.engine.journal.Retention;
import io.sluice.engine.query.Queries;
import io.sluice.engine.scheduler.Workers;
import io.sluice.engine.subscription.Subscriptions;
import io.sluice.engine.table.Tables;
import io.sluice.planner.catalog.TableSchema;
import io.sluice.planner.statement.ObjectKind;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the run of a view or standing query, with its output, and starts it. */
final class SlotOpener {
  private static final Logger LOG = LoggerFactory.getLogger(SlotOpener.class);

  private final Workers workers;
  private final Ingest ingest;
  private final Tables tables;
  private final Queries queries;
  private final Subscriptions subscriptions;
  private final Journals journals;
  private final ProgressTable progress;

  SlotOpener(
      Workers workers, Ingest ingest, Queries queries, Subscriptions subscriptions, Tables tables) {
    this.subscriptions = subscriptions;
    this.workers = workers;
    this.ingest = ingest;
    this.tables = tables;
    this.queries = queries;
    this.journals = ingest.journals();
    this.progress = new ProgressTable(journals.storage());
  }

  ProgressTable progress() {
    return progress;
  }

  /**
   * Closes the old one. A view that cannot be started keeps its rows.
   *
   * @param views gives the runs of those that it reads, by their names
   */
  Slot open(
      CatalogEntry entry,
      Catalog catalog,
      @Nullable Slot old,
      Function<String, DurableQuery> views,
      Consumer<DurableQuery> beforeStart) {
    // Restoring state passes yield points, where a cancelled statement would leave it half started.
    return Computation.UNSTOPPABLE.call(() -> replace(entry, catalog, old, views, beforeStart));
  }

  private Slot replace(
      CatalogEntry entry,
      Catalog catalog,
      @Nullable Slot old,
      Function<String, DurableQuery> views,
      Consumer<DurableQuery> beforeStart) {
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
      beforeStart.accept(run);
      if (entry.isSubscription()) {
        subscriptions.get(entry).setProducer(new SubscriptionProducer(run));
      }
      if (run.output() instanceof Outbox outbox && old != null && old.run() != null) {
        // It may go back to a checkpoint, as each time that a view which it reads is tried.
        outbox.goOnFrom((Outbox) old.run().output());
      }
      failure = new DurableStarter(run, entry, journals).start(ingest, views, tables);
    } catch (SluiceException e) {
      if (!(entry.definition() instanceof Broken)) {
        LOG.error("The {} cannot start: {}", entry.name(), e.getMessage());
      }
      failure = Optional.of(e);
    }
    List<Hold> kept =
        failure.isPresent()
                && (journals.storage().isDurable()
                    || new Checkpoints(journals.storage(), entry).hasLater())
            ? neededBy(entry, holds)
            : List.of();
    holds.stream().filter(hold -> !kept.contains(hold)).forEach(Hold::close);
    lastRows.ifPresent(run != null && failure.isPresent() ? run::keep : ViewRows::close);
    return new Slot(entry, run == null ? "" : target(entry, catalog), run, failure, kept);
  }

  Optional<Journal> changesOf(CatalogEntry entry) {
    return journals.find(String.valueOf(entry.id()));
  }

  /** All of the journals that it reads or writes. */
  List<Hold> holdJournals(CatalogEntry entry, Catalog catalog) {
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

  TargetWriter destination(CatalogEntry entry, Catalog catalog) {
    if (entry.isSubscription()) {
      return new SubscriptionWriter(subscriptions.get(entry), (Durable) entry.definition());
    }
    if (target(entry, catalog) instanceof TableSchema) {
      return new TableTargetWriter(entry, catalog, tables);
    }
    return target(entry, catalog) instanceof SinkBinding sink
        ? new SinkTargetWriter(
            sink, ((Durable) entry.definition()).columns(), journals.storage().isDurable())
        : new StreamTargetWriter(entry, (BaseStream) target(entry, catalog), ingest);
  }

  static Object target(CatalogEntry entry, Catalog catalog) {
    return ((Durable) entry.definition())
        .target()
        .filter(name -> !entry.isSubscription())
        .map(name -> catalog.require(name).definition())
        .orElse("");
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

  private DurableOutput output(DurableQuery run, CatalogEntry entry, Catalog catalog) {
    Durable definition = (Durable) entry.definition();
    return definition.target().isEmpty()
        ? new ChangeLog(run, entry.schema(), workers, journals.sequence())
        : new Outbox(
            run, entry, catalog, destination(entry, catalog), progress.of(entry.id()), workers);
  }
}
