package io.sluice.engine.durable;

import io.sluice.core.grouping.GroupAggregateSpec;
import io.sluice.core.time.TimeGate;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.catalog.Durable;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.circuit.Blueprint;
import io.sluice.engine.circuit.ViewLayout;
import io.sluice.engine.circuit.ViewRows;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.Journals;
import io.sluice.engine.journal.LogPosition;
import io.sluice.engine.journal.Slice;
import io.sluice.engine.query.TableStarts;
import io.sluice.engine.table.Tables;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.plan.Lookback;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.ResultTrace;
import io.sluice.planner.plan.WholeWindows;
import io.sluice.planner.statement.ObjectKind;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Tells whether history could give a view or a standing query its rows and its state again. */
final class HistoryCoverage {

  private final Blueprint blueprint;
  private final Catalog catalog;
  private final Journals journals;
  private final Tables tables;
  private final Function<ObjectName, Optional<DurableQuery>> views;
  private final List<Checkpoint.Mark> origins;

  HistoryCoverage(
      CatalogEntry entry,
      Catalog catalog,
      Journals journals,
      Tables tables,
      Function<ObjectName, Optional<DurableQuery>> views) {

    this.blueprint = ((Durable) entry.definition()).blueprint();
    this.catalog = catalog;
    this.journals = journals;
    this.tables = tables;
    this.views = views;
    this.origins = new Checkpoints(journals.storage(), entry).firstMarks();
  }

  /** What a view lacks, whose rows these are. */
  Optional<String> gapBefore(ViewRows rows) {
    long cti = rows.cti();
    if (cti == TimeGate.NO_CTI) {
      return gapBefore(WholeWindows.ALL);
    }
    int column = blueprint.plan().time().finest().orElseThrow();
    // A window's row may be known by its end, which is no time of its events.
    return gapBefore(Math.min(cti, earliest(rows, column)) - 1);
  }

  /** What is lacking for all rows of a time or later; with {@link WholeWindows#ALL}, for all. */
  Optional<String> gapBefore(long time) {
    long needed = neededFor(time);
    return blueprint
        .plan()
        .root()
        .drivingScans()
        .flatMap(scan -> gapIn(scan.stream(), needed).stream())
        .findFirst()
        .or(() -> gapInTablesOf(blueprint.plan(), catalog));
  }

  /** What the tables of a plan's temporal joins lack, to meet the events that it has had again. */
  Optional<String> gapInTablesOf(Plan plan, Catalog now) {
    return plan.scans().stream()
        .map(PlanNode.Scan::stream)
        .filter(StreamSchema::isAsOf)
        .flatMap(
            table ->
                plan.root()
                    .drivingScans()
                    .map(PlanNode.Scan::stream)
                    .filter(input -> hasEventsThrough(input, reachOf(table, now), now))
                    .map(input -> TableStarts.reason(table.displayName(), input.displayName())))
        .findFirst();
  }

  /**
   * The events of the entries after this one can meet the table as it was. A view keeps no past.
   */
  private long reachOf(StreamSchema table, Catalog now) {
    return table.storedTable().isEmpty()
        ? Long.MAX_VALUE
        : tables.get(now.require(ObjectName.stream(table.name()))).historyStart();
  }

  /** Nothing says which version the rows of a view have met. A file's events arrive anew. */
  private boolean hasEventsThrough(StreamSchema input, long entry, Catalog now) {
    BaseStream stream = now.base(input).orElse(null);
    if (stream == null || stream.binding().isHistorical()) {
      return stream == null;
    }
    Journal journal = journals.find(stream.journalFor(blueprint.id())).orElse(null);
    if (journal == null) {
      return false;
    }
    try (Hold oldest = journal.holdLast(Long.MAX_VALUE)) {
      LogPosition from =
          origins.stream()
              .filter(mark -> mark.journal().equals(journal.name()))
              .map(Checkpoint.Mark::position)
              .filter(origin -> origin.after() > oldest.position().after())
              .min(Comparator.comparingLong(LogPosition::after))
              .orElse(oldest.position());
      return TableStarts.firstEventEntry(journal, from).stream().anyMatch(first -> first <= entry);
    }
  }

  /** The time from which events are needed for all rows of a time or later. */
  long neededFor(long time) {
    List<GroupAggregateSpec> timed =
        blueprint.kept().isEmpty()
            ? List.of()
            : ViewLayout.of(blueprint).groupings().stream()
                .map(ResultTrace.TimedGrouping::spec)
                .toList();
    return Lookback.neededFrom(blueprint.plan().root(), time, timed::contains);
  }

  boolean readsFiles() {
    return blueprint.plan().scans().stream()
        .flatMap(scan -> catalog.base(scan.stream()).stream())
        .anyMatch(stream -> stream.binding().isHistorical());
  }

  static long earliest(ViewRows rows, int column) {
    return rows.table().parts().stream()
        .filter(part -> part.size() > 0)
        .mapToLong(part -> part.earliest(column))
        .min()
        .orElse(Long.MAX_VALUE);
  }

  private Optional<String> gapIn(StreamSchema input, long needed) {
    if (input.storedTable().isPresent()) {
      return Optional.empty();
    }
    Optional<BaseStream> stream = catalog.base(input);
    if (stream.isEmpty()) {
      ObjectName view = new ObjectName(ObjectKind.VIEW, input.name());
      boolean whole =
          views
              .apply(view)
              .filter(run -> input.isRelation() || run.expiredUntil() <= needed)
              .isPresent();
      return whole
          ? Optional.empty()
          : Optional.of("the " + view + " no longer has all that it was made from");
    }
    if (stream.get().binding().isHistorical()) {
      // A new view reads the file again. A standing query could not tell which rows it has written.
      return blueprint.kept().isPresent()
          ? Optional.empty()
          : Optional.of(
              "the stream '%s' is a file, which it reads only once".formatted(stream.get().name()));
    }
    return journals
            .find(stream.get().journalFor(blueprint.id()))
            .filter(kept -> reaches(kept, needed))
            .isPresent()
        ? Optional.empty()
        : Optional.of(
            "the stream '%s' no longer has all the events that it was made from, but only %s"
                .formatted(stream.get().name(), stream.get().retention()));
  }

  private boolean reaches(Journal journal, long needed) {
    long origin =
        origins.stream()
            .filter(mark -> mark.journal().equals(journal.name()))
            .mapToLong(mark -> mark.position().event())
            .min()
            .orElse(0);
    try (Slice retained = journal.slice()) {
      // After an end, times say nothing of the order of events.
      return retained.firstEvent() <= origin
          || (needed != WholeWindows.ALL
              && journal.head().lastEnd().after() == 0
              && retained.latestBefore().aliveUntil() <= needed);
    }
  }
}
