package io.sluice.engine.durable;

import io.sluice.core.time.TimeGate;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.catalog.KeptState;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.circuit.ViewRows;
import io.sluice.engine.ingest.History;
import io.sluice.engine.ingest.Ingest;
import io.sluice.engine.journal.Retention;
import io.sluice.engine.subscription.Subscriptions;
import io.sluice.engine.table.Tables;
import io.sluice.planner.plan.WholeWindows;
import java.util.Optional;
import java.util.function.Function;

/** Looks at the journals and the views that run. */
final class KeptStateFinder implements KeptState {
  private final Ingest ingest;
  private final Tables tables;
  private final Subscriptions subscriptions;
  private final Function<ObjectName, Optional<DurableQuery>> runs;

  KeptStateFinder(
      Ingest ingest,
      Tables tables,
      Subscriptions subscriptions,
      Function<ObjectName, Optional<DurableQuery>> runs) {
    this.ingest = ingest;
    this.tables = tables;
    this.subscriptions = subscriptions;
    this.runs = runs;
  }

  @Override
  public long eventsBeyond(BaseStream stream, Retention retention) {
    return ingest
        .live(stream)
        .history()
        .map(History::journal)
        .filter(journal -> !retention.covers(journal.retention()))
        .map(journal -> Math.max(0, journal.size() - journal.sizeUnder(retention)))
        .orElse(0L);
  }

  @Override
  public boolean hasRowsBeyond(CatalogEntry view, Retention retention) {
    Optional<Integer> time = ((Durable) view.definition()).blueprint().plan().time().finest();
    try (ViewRows rows = rowsOf(view).orElse(null)) {
      if (rows == null || !retention.hasAge()) {
        return rows != null && rows.size() > retention.events();
      }
      return time.isEmpty() || rows.cti() == TimeGate.NO_CTI
          ? rows.size() > 0
          : HistoryCoverage.earliest(rows, time.get()) <= rows.cti() - retention.millis();
    }
  }

  @Override
  public Optional<String> whyNotRebuildable(CatalogEntry view, Catalog catalog) {
    HistoryCoverage coverage = new HistoryCoverage(view, catalog, ingest.journals(), tables, runs);
    try (ViewRows rows = rowsOf(view).orElse(null)) {
      return rows == null ? coverage.gapBefore(WholeWindows.ALL) : coverage.gapBefore(rows);
    }
  }

  @Override
  public Optional<String> gapInTables(
      CatalogEntry view, Catalog before, Durable next, Catalog after) {
    return new HistoryCoverage(view, before, ingest.journals(), tables, runs)
        .gapInTablesOf(next.blueprint().plan(), after);
  }

  @Override
  public boolean canBeginAgain(CatalogEntry view, Catalog catalog) {
    HistoryCoverage coverage = new HistoryCoverage(view, catalog, ingest.journals(), tables, runs);
    return !coverage.readsFiles() && coverage.gapBefore(WholeWindows.ALL).isEmpty();
  }

  @Override
  public Optional<String> misfitOfSaved(CatalogEntry entry) {
    return new Checkpoints(ingest.journals().storage(), entry)
        .misfitOf(((Durable) entry.definition()).layout());
  }

  @Override
  public long rowsBeyond(CatalogEntry subscription, Retention retention) {
    return subscriptions.find(subscription).map(rows -> rows.sizeBeyond(retention)).orElse(0L);
  }

  @Override
  public boolean rowsFit(CatalogEntry subscription) {
    return subscriptions
        .find(subscription)
        .map(rows -> rows.fits(subscription.schema().columns()))
        .orElse(true);
  }

  /** Those after all entries so far, unless it is far behind or has stopped. */
  private Optional<ViewRows> rowsOf(CatalogEntry view) {
    return runs.apply(view.name())
        .flatMap(
            run -> {
              run.catchUpBriefly();
              return run.lastRows();
            });
  }
}
