package io.sluice.engine.durable;

import io.sluice.core.spi.SluiceException;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.Journals;
import io.sluice.engine.memory.EvictedException;
import io.sluice.engine.query.Queries;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.planner.statement.ObjectKind;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when the views and standing queries that have stopped are tried again. Guarded by {@link
 * DurableQueries}.
 */
final class Retries {
  private static final Logger LOG = LoggerFactory.getLogger(Retries.class);

  private final Settings settings;
  private final Queries queries;
  private final Journals journals;
  private final Map<Long, StoppedQuery> stopped = new HashMap<>();

  /** Those whose {@link StoppedQuery} has been told where their present run is. */
  private final Set<Long> located = new HashSet<>();

  Retries(Settings settings, Queries queries, Journals journals) {
    this.settings = settings;
    this.queries = queries;
    this.journals = journals;
  }

  /** Whether none has stopped lately. */
  boolean isEmpty() {
    return stopped.isEmpty();
  }

  void retain(Set<Long> ids) {
    stopped.keySet().retainAll(ids);
    located.retainAll(ids);
  }

  void started(CatalogEntry entry) {
    located.remove(entry.id());
  }

  /**
   * Whether it is to be tried now: a view that has stopped, or a standing query that was stopped
   * for others' sake. Lets go of the journals that a view has held too long.
   */
  boolean claim(Slot slot, boolean inputsRun) {
    CatalogEntry entry = slot.entry();
    SluiceException failure = slot.failure().orElse(null);
    if (failure == null) {
      stopped.computeIfPresent(entry.id(), (id, view) -> view.hasRecovered() ? null : view);
      return false;
    }
    boolean isStoredView = entry.name().kind() == ObjectKind.VIEW && journals.storage().isDurable();
    // With no checkpoint, a try would work through all history again.
    if (!(failure instanceof EvictedException || isStoredView)) {
      return false;
    }
    StoppedQuery query = stopped.computeIfAbsent(entry.id(), id -> new StoppedQuery());
    if (!located.contains(entry.id())) {
      query.locate(new Checkpoints(journals.storage(), entry).savedMarks(), slot.holds());
      located.add(entry.id());
    }
    if (isStoredView && query.exceeds(settings.number(Setting.MAX_STOPPED_BACKLOG), journals)) {
      abandon(slot, failure);
      return false;
    }
    return slot.run() != null
        && inputsRun
        && (!(failure instanceof EvictedException evicted) || queries.room() >= evicted.bytes())
        && query.claimRetry();
  }

  private void abandon(Slot slot, SluiceException cause) {
    String note =
        "It has since fallen more events behind than "
            + settings.describe(Setting.MAX_STOPPED_BACKLOG)
            + ", and holds the journals no longer. CREATE OR REPLACE by the same text goes on only"
            + " while the streams' RETAIN has those events; else drop it and create it again";
    LOG.error("The {} had stopped. {}", slot.entry().name(), note);
    slot.holds().forEach(Hold::close);
    if (slot.run() != null) {
      slot.run()
          .abandon(new SluiceException(cause.code(), cause.getMessage() + ". " + note, cause));
    }
  }
}
