package io.sluice.engine.snapshot;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.binding.SinkBinding;
import io.sluice.connectors.binding.TableBinding;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.scan.Split;
import io.sluice.core.time.WallClock;
import io.sluice.engine.api.QueryStatus;
import io.sluice.engine.api.StreamStatus;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.catalog.SystemTables;
import io.sluice.engine.circuit.ViewRows;
import io.sluice.engine.durable.DurableQueries;
import io.sluice.engine.durable.ViewReading;
import io.sluice.engine.ingest.History;
import io.sluice.engine.ingest.Ingest;
import io.sluice.engine.journal.Sequence;
import io.sluice.engine.journal.Slice;
import io.sluice.engine.scheduler.Workers;
import io.sluice.engine.subscription.StoredSubscription;
import io.sluice.engine.subscription.Subscriptions;
import io.sluice.engine.table.Transaction;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.parser.SqlNames;
import io.sluice.planner.plan.PlanNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes snapshots of streams, views and tables. All inputs of one are from one moment. */
public final class Snapshots {
  private static final long FIRST_EVENT_PATIENCE_MILLIS = 2000;
  private static final long POLL_MILLIS = 10;

  private final Workers workers;
  private final Ingest ingest;
  private final DurableQueries durables;
  private final Subscriptions subscriptions;
  private final Supplier<List<StreamStatus>> streams;
  private final Supplier<List<QueryStatus>> queries;

  public Snapshots(
      Workers workers,
      Ingest ingest,
      DurableQueries durables,
      Subscriptions subscriptions,
      Supplier<List<StreamStatus>> streams,
      Supplier<List<QueryStatus>> queries) {
    this.workers = workers;
    this.ingest = ingest;
    this.durables = durables;
    this.subscriptions = subscriptions;
    this.streams = streams;
    this.queries = queries;
  }

  /** Whether {@link #take} would wait for nothing. For several inputs it may wait for the disk. */
  public boolean areAtHand(List<PlanNode.Scan> scans, Catalog catalog) {
    return scans.stream().allMatch(scan -> scan.stream().equals(scans.get(0).stream()))
        && (scans.isEmpty() || isAtHand(scans.get(0).stream(), catalog));
  }

  private boolean isAtHand(StreamSchema input, Catalog catalog) {
    return switch (input.kind()) {
      case VIEW ->
          input.storedTable().isPresent() || durables.isCaughtUp(ObjectName.stream(input.name()));
      case STREAM ->
          catalog
              .base(input)
              .flatMap(stream -> ingest.live(stream).history())
              .filter(History::isAtHand)
              .isPresent();
      case TABLE, SYSTEM_TABLE, PLAIN_VIEW -> false;
    };
  }

  /** May wait for a few seconds. Tables are as the transaction sees them. */
  public Snapshot take(
      List<PlanNode.Scan> scans,
      Catalog catalog,
      Transaction transaction,
      Consumer<String> warnings)
      throws InterruptedException {
    Map<String, StreamSchema> read = new LinkedHashMap<>();
    scans.forEach(scan -> read.put(scan.stream().displayName(), scan.stream()));
    Map<String, History> histories = new LinkedHashMap<>();
    Map<String, ViewReading> views = new LinkedHashMap<>();
    Map<String, StoredSubscription> backlogs = new LinkedHashMap<>();
    Snapshot snapshot = new Snapshot(workers, warnings);
    List<Runnable> tables = new ArrayList<>();
    for (StreamSchema schema : read.values()) {
      String name = schema.displayName();
      if (schema.storedTable().isPresent()) {
        tables.add(
            () -> {
              ViewRows rows = transaction.rowsOf(catalog.require(ObjectName.stream(name)));
              snapshot.closeWith(rows::close);
              snapshot.add(name, (scan, problems, warn) -> rows.split(scan));
            });
        continue;
      }
      switch (schema.kind()) {
        case VIEW -> {
          ViewReading view = durables.read(catalog.require(ObjectName.stream(name)));
          view.awaitFiles(warnings);
          views.put(name, view);
          snapshot.closeWith(view::close);
        }
        case TABLE ->
            snapshot.add(
                name,
                TableRows.fetch(
                    name,
                    (TableBinding) catalog.require(ObjectName.stream(name)).working(),
                    warnings));
        case SYSTEM_TABLE -> snapshot.add(name, systemRows(schema, catalog));
        case PLAIN_VIEW -> throw new IllegalStateException("A plain view is never scanned");
        case STREAM -> {
          BaseStream stream = catalog.base(schema).orElse(null);
          if (stream == null) {
            StoredSubscription subscription =
                subscriptions.get(catalog.require(ObjectName.stream(name)));
            subscription.awaitWritten();
            backlogs.put(name, subscription);
          } else if (stream.binding().isHistorical()) {
            snapshot.add(name, new FileStreamRows(stream, ingest));
          } else {
            histories.put(name, ingest.live(stream).beginHistory());
          }
        }
      }
    }
    awaitFirstEvents(histories.values().stream().filter(History::ask).toList(), warnings);
    try {
      for (ViewReading view : views.values()) {
        view.awaitClock(warnings);
      }
      cutJournals(snapshot, tables, histories, views, backlogs, warnings);
      return snapshot;
    } catch (RuntimeException | InterruptedException e) {
      snapshot.close();
      throw e;
    }
  }

  private void cutJournals(
      Snapshot snapshot,
      List<Runnable> tables,
      Map<String, History> histories,
      Map<String, ViewReading> views,
      Map<String, StoredSubscription> backlogs,
      Consumer<String> warnings)
      throws InterruptedException {
    Map<String, Slice> slices = new LinkedHashMap<>();

    Runnable cut =
        () -> {
          tables.forEach(Runnable::run);
          views.values().forEach(ViewReading::cut);
          histories.forEach((name, history) -> slices.put(name, history.journal().slice()));
          backlogs.forEach((name, subscription) -> slices.put(name, subscription.slice()));
          slices.values().forEach(slice -> snapshot.closeWith(slice::close));
        };
    // One input is from one moment anyway, and need not wait for the disk.
    Sequence sequence = ingest.journals().sequence();
    if (tables.size() + views.size() + histories.size() + backlogs.size() > 1) {
      sequence.cut(() -> sequence.still(cut));
    } else {
      workers.relay(() -> sequence.cut(cut));
    }
    backlogs.forEach(
        (name, subscription) ->
            snapshot.add(
                name,
                new SubscriptionRows(
                    subscription.unacknowledged(requireNonNull(slices.get(name))))));
    histories.forEach(
        (name, history) -> {
          Slice slice = requireNonNull(slices.get(name));
          snapshot.add(
              name, new HistoryRows(history.stream(), slice, loss(history, slice, warnings)));
          history.warnings().forEach(warnings);
        });
    for (Map.Entry<String, ViewReading> reading : views.entrySet()) {
      ViewRows rows = reading.getValue().await(warnings);
      snapshot.add(reading.getKey(), (scan, problems, warn) -> rows.split(scan));
    }
  }

  /** The error for a query that needs events which have gone though nobody said that they may. */
  private static Optional<String> loss(History history, Slice slice, Consumer<String> warnings) {
    BaseStream stream = history.stream();
    if (!history.journal().lacks(Long.MAX_VALUE, stream.retain().isEmpty())
        || slice.firstEvent() == 0) {
      return Optional.empty();
    }
    if (stream.isSystem()) {
      warnings.accept(
          "The result is partial: " + stream.name() + " keeps only " + history.coverage());
      return Optional.empty();
    }
    boolean shed = history.journal().lacks(Long.MAX_VALUE, false);
    return Optional.of(
        "The answer depends on events that %s has lost, as it keeps only %s. %s, run ALTER STREAM %s SET (RETAIN=%s); or ask only for later times, as by ROWTIME, or for some rows with LIMIT"
            .formatted(
                stream.name(),
                history.coverage(),
                shed
                    ? "A data directory has room for more. To go on with what is kept"
                    : "To keep more from now on, and to go on with what is kept",
                SqlNames.quote(stream.schema().name()),
                shed ? Math.max(1, slice.size() / 2) : "'7d'"));
  }

  private void awaitFirstEvents(List<History> begun, Consumer<String> warnings)
      throws InterruptedException {
    // Under a manual clock no event comes unless the caller sends it.
    long patience = workers.manualClock().isPresent() ? 0 : FIRST_EVENT_PATIENCE_MILLIS;
    long deadline = WallClock.SYSTEM.monotonic() + patience;
    for (History history : begun) {
      warnings.accept(
          "The history of "
              + history.stream().name()
              + " has just begun, so earlier events are not in it; with RETAIN it is kept from the"
              + " stream's creation");
      while (history.journal().head().end().event() == 0
          && WallClock.SYSTEM.monotonic() < deadline) {
        Thread.sleep(POLL_MILLIS);
      }
    }
  }

  private List<List<@Nullable Object>> valuesOf(StreamSchema table, Catalog catalog) {
    if (table.equals(SystemTables.STREAMS)) {
      return streams.get().stream().map(SystemTables::row).toList();
    }
    if (table.equals(SystemTables.QUERIES)) {
      return queries.get().stream().map(SystemTables::row).toList();
    }
    if (table.equals(SystemTables.SUBSCRIPTIONS)) {
      return subscriptions.list(catalog);
    }
    SinkBinding sink = (SinkBinding) catalog.require(ObjectName.stream(table.name())).working();
    return sink.replacement().orElseThrow().rows(table.columns());
  }

  private FixedRows systemRows(StreamSchema table, Catalog catalog) {
    Rows rows = Rows.of(table.columns(), valuesOf(table, catalog));
    return (scan, problems, warnings) ->
        Split.of(
            (rows.size() == 0 ? List.<Batch>of() : List.of(ViewRows.scan(scan, rows)))::iterator);
  }
}
