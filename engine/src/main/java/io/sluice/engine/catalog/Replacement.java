package io.sluice.engine.catalog;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.circuit.ViewLayout;
import io.sluice.engine.journal.Retention;
import io.sluice.planner.catalog.TableSchema;
import io.sluice.planner.parser.StatementText;
import io.sluice.planner.statement.ObjectKind;
import io.sluice.planner.statement.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;

/**
 * What a CREATE OR REPLACE or an ALTER makes of an object and of all that uses it. An object keeps
 * its id where it can go on with what is stored for it. Only DROP discards, so an edit that would
 * lose events or rows is refused.
 */
final class Replacement {
  private final Definer definer;
  private final KeptState kept;
  private final LongSupplier newIds;
  private final Catalog before;
  private final boolean alters;
  private final List<CatalogEntry> rebuilt = new ArrayList<>();
  private final List<Handover> handovers = new ArrayList<>();
  private Catalog after;

  /** An ALTER may shorten a RETAIN, which a script that is run again must not. */
  Replacement(
      Definer definer, KeptState kept, LongSupplier newIds, Catalog before, boolean alters) {
    this.definer = definer;
    this.kept = kept;
    this.newIds = newIds;
    this.before = before;
    this.alters = alters;
    this.after = before;
  }

  /** Throws if the statement is refused. */
  void plan(CatalogEntry existing, Statement.Create statement) {
    planDependents(follow(existing, statement, true));
    if (existing.isSubscription() && !alters) {
      requireSameRows(existing, SubscriptionKeys.retention(statement));
    }
    requireRowsFit();
  }

  /** Also a new object has some, if they have looked for its name and gone on without it. */
  void planDependents(CatalogEntry changed) {
    after = after.with(changed);
    for (CatalogEntry dependent : before.dependents(changed.name())) {
      try {
        after = after.with(follow(dependent, dependent.statement(), false));
      } catch (SluiceException e) {
        if (e.code() == ErrorCode.OBJECT_IN_USE) {
          throw e;
        }
        if (!(dependent.definition() instanceof Broken)) {
          throw new SluiceException(
              ErrorCode.OBJECT_IN_USE,
              "The %s uses the %s and would no longer work: %s"
                  .formatted(dependent.name(), changed.name(), e.getMessage()),
              e);
        }
      }
    }
  }

  /** Asked again once the queries have stopped, as they may have written more until then. */
  void requireRowsFit() {
    for (CatalogEntry entry : after.list(ObjectKind.SUBSCRIPTION)) {
      CatalogEntry old = before.find(entry.name()).orElse(entry);
      boolean hasOtherColumns =
          entry.definition() instanceof Durable now
              && !(old.definition() instanceof Durable was && was.columns().equals(now.columns()));
      if (hasOtherColumns && !kept.rowsFit(entry)) {
        throw refuse(
            old,
            "would lose the rows that are not acknowledged, as they have other columns. Keep the"
                + " names and types of its columns and add new ones at the end, or acknowledge all"
                + " rows first");
      }
    }
  }

  void markCopyOfErrors(ObjectName name) {
    after = after.marking(Set.of(name));
  }

  Catalog catalog() {
    return after;
  }

  /** The standing queries in the gateway that must be started again. */
  List<Handover> handovers() {
    return handovers;
  }

  /** The new views that can be built now, while the old ones are still read. Others may follow. */
  List<Successor> toBuildFirst() {
    return rebuilt.stream()
        .filter(view -> view.pins().read().stream().map(after::require).allMatch(this::canBeRead))
        .map(view -> new Successor(view, after.restrictedTo(view.uses())))
        .toList();
  }

  /** Whether its events or rows are there before the change is made. */
  private boolean canBeRead(CatalogEntry input) {
    if (input.definition() instanceof TableSchema) {
      return input.schema().columns().equals(before.require(input.name()).schema().columns());
    }
    return before.ids().contains(input.id())
        || !(input.isDurable() || input.definition() instanceof BaseStream);
  }

  private CatalogEntry follow(CatalogEntry old, Statement.Create statement, boolean isNamed) {
    if (TableRules.concern(old, statement)) {
      if (!TableRules.continues(statement, old)) {
        throw refuse(
            old,
            "cannot become such a table. Keep its kind, its key and its columns, and add columns at"
                + " the end");
      }
      return define(old, old.id(), statement, Pins.NONE);
    }
    if (old.definition() instanceof Broken) {
      requireRepair(old, statement);
      CatalogEntry entry = define(old, old.id(), statement, pinsFor(old, statement));
      return isNamed && entry.isDurable() && !entry.runsOnCluster() && !isSameText(old, statement)
          ? repair(old, entry)
          : entry;
    }
    if (old.definition() instanceof BaseStream stream) {
      return followStream(old, stream, statement, isNamed);
    }
    if (!(old.definition() instanceof Durable running)) {
      return define(
          old, isSameText(old, statement) ? old.id() : newIds.getAsLong(), statement, Pins.NONE);
    }
    return old.name().kind() == ObjectKind.VIEW
        ? followView(old, running, statement, isNamed)
        : followQuery(old, running, statement, isNamed);
  }

  /** What does not work can be compared only by its text, and what it has is not counted. */
  private void requireRepair(CatalogEntry old, Statement.Create statement) {
    if (old.statement() instanceof Statement.CreateStream was
        && (StreamKeys.retainIn(was.options()).isPresent()
            || !before.durableReaders(old.name()).isEmpty())) {
      boolean keeps =
          statement instanceof Statement.CreateStream now
              && Collections.indexOfSubList(now.columns(), was.columns()) == 0
              && (alters || keepsAsMuch(now.options(), was.options(), Retention.DEFAULT));
      if (!keeps) {
        throw refuse(
            old,
            "may lose its history by other columns or a shorter RETAIN. Keep those until it works"
                + " again");
      }
    } else if (old.statement() instanceof Statement.CreateView was
        && statement instanceof Statement.CreateView now
        && !(alters || keepsAsMuch(now.options(), was.options(), Retention.ALL))) {
      throw refuse(old, "may lose rows by a shorter RETAIN. Keep that until it works again");
    }
  }

  /**
   * Another text may mean something else than the one that no longer works. So a view is built anew
   * where that loses nothing, and otherwise goes on only with state that fits.
   */
  private CatalogEntry repair(CatalogEntry old, CatalogEntry entry) {
    if (old.name().kind() == ObjectKind.VIEW
        && before.durableReaders(old.name()).isEmpty()
        && old.pins().read().equals(entry.pins().read())
        && kept.canBeginAgain(entry, after)) {
      return define(old, newIds.getAsLong(), entry.statement(), Pins.NONE);
    }
    kept.misfitOfSaved(entry)
        .ifPresent(
            misfit -> {
              throw refuse(
                  old,
                  "would lose its state, as %s. Repair it by a query that means what it did"
                      .formatted(misfit));
            });
    return entry;
  }

  private static boolean keepsAsMuch(
      List<Map.Entry<String, String>> keys,
      List<Map.Entry<String, String>> earlier,
      Retention byDefault) {
    return StreamKeys.retainIn(keys)
        .orElse(byDefault)
        .covers(StreamKeys.retainIn(earlier).orElse(byDefault));
  }

  private void requireSameRows(CatalogEntry subscription, Retention retention) {
    long lost = kept.rowsBeyond(subscription, retention);
    if (lost > 0) {
      throw refuse(
          subscription,
          "would lose %d of its rows by a shorter RETAIN. Keep that as it is, or shorten it with ALTER SUBSCRIPTION ... SET (RETAIN=...)"
              .formatted(lost));
    }
  }

  private CatalogEntry followStream(
      CatalogEntry old, BaseStream was, Statement.Create statement, boolean isNamed) {
    CatalogEntry entry = define(old, old.id(), statement, Pins.NONE);
    Optional<CatalogEntry> reader = before.durableReaders(old.name()).stream().findFirst();
    if (entry.definition() instanceof BaseStream now
        && now.continues(was)
        && (!now.binding().isHistorical() || now.origin().keys().equals(was.origin().keys()))) {
      boolean endsJournal = was.keepsHistory() && !now.keepsHistory() && reader.isEmpty();
      long lost =
          alters || !isNamed
              ? 0
              : kept.eventsBeyond(was, endsJournal ? Retention.NONE : now.retention());
      if (lost > 0) {
        throw refuse(
            old,
            "would lose %s of its history, as it now keeps %s. Give it that RETAIN, or shorten that with ALTER STREAM ... SET (RETAIN=...)"
                .formatted(events(lost), was.retention()));
      }
      return entry;
    }
    long events = kept.eventsBeyond(was, Retention.NONE);
    boolean staysItself = alters || !isNamed;
    if (events > 0 || (staysItself && reader.isPresent())) {
      throw refuse(
          old,
          "cannot change its source, its time or its columns so, as %s would no longer fit. Keep those, and add columns at the end"
              .formatted(
                  (events > 0 ? "the " + events(events) + " in its journal" : "the events")
                      + reader.map(each -> " that the " + each.name() + " has read").orElse("")));
    }
    return staysItself && !was.keepsHistory()
        ? entry
        : define(old, newIds.getAsLong(), statement, Pins.NONE);
  }

  private CatalogEntry followView(
      CatalogEntry old, Durable running, Statement.Create statement, boolean isNamed) {
    Optional<CatalogEntry> same =
        tryPinned(old, statement)
            .filter(
                entry ->
                    !(isNamed && !alters && isOfWholeFiles(old)) && goesOn(old, running, entry));
    CatalogEntry entry = same.orElseGet(() -> successorOf(old, statement));
    Retention retention = durable(entry).blueprint().kept().orElseThrow();
    Retention earlier = running.blueprint().kept().orElseThrow();
    // The first release took any RETAIN, so a view that keeps its own is not refused for it.
    if (same.isEmpty() || !retention.equals(earlier)) {
      DurableDefiner.requireUsableRetain(entry);
    }
    if (!alters && !retention.covers(earlier) && kept.hasRowsBeyond(old, retention)) {
      throw refuse(
          old,
          "would lose rows by a shorter RETAIN. Keep that as it is, or shorten it with ALTER"
              + " MATERIALIZED VIEW ... SET (RETAIN=...)");
    }
    if (same.isEmpty()) {
      requireRebuildable(entry);
      rebuilt.add(entry);
    }
    return entry;
  }

  /** A successor that runs holds all that it needs, whatever history has lost since. */
  void requireRebuildable(CatalogEntry view) {
    CatalogEntry old = before.require(view.name());
    Optional<String> obstacle =
        before.successors().stream().anyMatch(next -> next.entry().id() == view.id())
            ? Optional.empty()
            : kept.whyNotRebuildable(old, before)
                .or(() -> kept.gapInTables(old, before, durable(view), after));
    if (obstacle.isPresent()) {
      throw refuse(
          old,
          "would have to be rebuilt, and would lose rows by that, as %s. Create the new view under another name"
              .formatted(obstacle.get()));
    }
  }

  private boolean goesOn(CatalogEntry old, Durable running, CatalogEntry entry) {
    Durable view = durable(entry);
    if (!hasSameInputs(running, before) || !view.meansTheSameAs(running)) {
      return false;
    }
    requireSameTables(running, view);
    // The journal of its changes has the names of its columns.
    return ViewLayout.of(view.blueprint()).fits(ViewLayout.of(running.blueprint()))
        && (view.columns().equals(running.columns())
            || before.durableReaders(old.name()).isEmpty());
  }

  /** With the id of one that has been built for this very definition. */
  private CatalogEntry successorOf(CatalogEntry old, Statement.Create statement) {
    Successor built =
        before.successors().stream()
            .filter(next -> next.entry().name().equals(old.name()))
            .findAny()
            .orElse(null);
    CatalogEntry entry =
        define(old, built == null ? newIds.getAsLong() : built.entry().id(), statement, Pins.NONE);
    if (built != null
        && !(isSameText(built.entry(), statement)
            && durable(entry).meansTheSameAs(durable(built.entry()))
            && hasSameInputs(durable(entry), built.inputs()))) {
      throw new SluiceException(
          ErrorCode.OBJECT_IN_USE,
          "The " + old.name() + " is being rebuilt for another statement; wait for that to end");
    }
    return entry;
  }

  private CatalogEntry followQuery(
      CatalogEntry old, Durable running, Statement.Create statement, boolean isNamed) {
    Optional<CatalogEntry> pinned = tryPinned(old, statement);
    boolean sameInputs = hasSameInputs(running, before);
    boolean sameRows =
        sameInputs && pinned.filter(entry -> durable(entry).meansTheSameAs(running)).isPresent();
    Pins pins = sameRows || (!isNamed && pinned.isPresent()) ? pinsFor(old, statement) : Pins.NONE;
    CatalogEntry entry = define(old, old.id(), statement, pins);
    Durable query = durable(entry);
    Optional<String> misfit =
        sameInputs && query.inputs().equals(running.inputs())
            ? query.misfit(running)
            : Optional.of("it has other inputs now");
    if (old.runsOnCluster() != entry.runsOnCluster()) {
      throw refuse(
          old, "would lose its place in its streams, and its state, on another ENGINE. Keep that");
    }
    if (entry.runsOnCluster()) {
      if (misfit.isPresent()) {
        throw refuse(
            old,
            "would lose its place in its streams, and its state, as %s. Keep that"
                .formatted(misfit.get()));
      }
      if (running.blueprint().plan().changing()
          && query.sharesTableWith(running, before, after)
          && !query.givesTheKeysOf(running, true)) {
        throw refuse(
            old,
            "would leave keys in its sink that it no longer gives, as Flink goes on from its state."
                + " Keep its last filter and the columns of KEY");
      }
      return entry;
    }
    if (sameRows
        && query.readsTablesAs(running)
        && query.blueprint().sinkKey().equals(running.blueprint().sinkKey())
        && query.columns().equals(running.columns())
        && query.target().equals(running.target())
        && entry.pins().written().equals(old.pins().written())) {
      return entry;
    }
    // It takes the rows of views anew, which a memory stream would skip as written under its id.
    if (misfit.isPresent()
        && !old.isSubscription()
        && query.inputs().stream().anyMatch(input -> after.require(input).hasChanges())) {
      entry = define(old, newIds.getAsLong(), statement, pins);
    }
    boolean outdatesTable =
        query.writesByKey(after)
            && query.blueprint().plan().changing()
            && !(sameRows
                && query.blueprint().sinkKey().equals(running.blueprint().sinkKey())
                && query.target().equals(running.target())
                && query.columns().equals(running.columns()));
    handovers.add(new Handover(old, entry, misfit, outdatesTable));
    return entry;
  }

  private static void requireSameTables(Durable running, Durable next) {
    if (!next.readsTablesAs(running)) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION,
          "it reads the table's columns by their places, so add new ones at the end, or drop it"
              + " first");
    }
  }

  /** Nothing if the statement names a column that the object was made without. */
  private Optional<CatalogEntry> tryPinned(CatalogEntry old, Statement.Create statement) {
    try {
      return Optional.of(define(old, old.id(), statement, pinsFor(old, statement)));
    } catch (SluiceException e) {
      return Optional.empty();
    }
  }

  private static Pins pinsFor(CatalogEntry old, Statement.Create statement) {
    return old.statement() instanceof Statement.CreateQuery was
            && statement instanceof Statement.CreateQuery now
            && !(was.target().equalsIgnoreCase(now.target()) && was.columns().equals(now.columns()))
        ? old.pins().withoutTarget()
        : old.pins();
  }

  private boolean hasSameInputs(Durable reader, Catalog earlier) {
    return reader.inputs().stream()
        .allMatch(input -> after.require(input).id() == earlier.require(input).id());
  }

  /** Such a view loses nothing by reading its files again, and they may have changed. */
  private boolean isOfWholeFiles(CatalogEntry view) {
    return before.dependents(view.name()).isEmpty()
        && view.pins().read().stream()
            .map(name -> before.require(name).definition())
            .allMatch(
                read ->
                    !(read instanceof Durable || read instanceof TableSchema)
                        && (!(read instanceof BaseStream stream) || stream.binding().isFinite()));
  }

  private CatalogEntry define(CatalogEntry old, long id, Statement.Create statement, Pins pins) {
    return definer.define(id, statement, pins, after).withPaused(old.paused());
  }

  private SluiceException refuse(CatalogEntry old, String loss) {
    return old.refuseLoss(loss, before);
  }

  static boolean isSameText(CatalogEntry old, Statement.Create statement) {
    return StatementText.of(old.statement()).equals(StatementText.of(statement));
  }

  private static Durable durable(CatalogEntry entry) {
    return (Durable) entry.definition();
  }

  private static String events(long count) {
    return count == 1 ? "1 event" : String.format(Locale.ROOT, "%,d events", count);
  }
}
