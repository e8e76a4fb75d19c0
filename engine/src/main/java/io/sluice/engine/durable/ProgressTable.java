package io.sluice.engine.durable;

import io.sluice.connectors.binding.SinkBinding;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.Durable;
import io.sluice.storage.ProgressFiles;
import io.sluice.storage.Storage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The {@link Progress} of each standing query. Safe for many threads. */
final class ProgressTable {
  private static final Logger LOG = LoggerFactory.getLogger(ProgressTable.class);

  private final Optional<ProgressFiles> files;
  private final Map<Long, Progress> byQuery = new ConcurrentHashMap<>();
  private final AtomicBoolean repaired = new AtomicBoolean();

  /** Made before any stream runs. */
  ProgressTable(Storage storage) {
    this.files = storage.progress();
    for (long owner : files.map(ProgressFiles::owners).orElse(List.of())) {
      try {
        of(owner).load(storage.lastNumber());
      } catch (SluiceException e) {
        LOG.warn("A standing query may write rows again: {}", e.getMessage());
      }
    }
  }

  Progress of(long query) {
    return byQuery.computeIfAbsent(query, id -> new Progress(id, files));
  }

  /** The first time, lets sinks mend what a crash has left, before any query writes behind that. */
  void repairOnce(Catalog catalog) {
    if (repaired.getAndSet(true)) {
      return;
    }
    catalog
        .localDurables()
        .forEach(
            entry -> {
              if (entry.definition() instanceof Durable
                  && SlotOpener.target(entry, catalog) instanceof SinkBinding sink) {
                repair(of(entry.id()), sink);
              }
            });
  }

  void retain(Set<Long> queries) {
    for (long id : List.copyOf(byQuery.keySet())) {
      if (!queries.contains(id)) {
        of(id).reset();
        byQuery.remove(id);
      }
    }
  }

  private static void repair(Progress progress, SinkBinding sink) {
    Progress.Intent open = progress.intent().orElse(null);
    if (open == null || !open.sink().equals(sink.identity())) {
      return;
    }
    int epoch = progress.epoch();
    try {
      if (sink.repair(
          open.content().toArray(), progress.intents(epoch, open.step(), open.sink()))) {
        progress.add(epoch, open.step());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException | LinkageError e) {
      LOG.debug("The query's writer tries again, and says why it cannot", e);
    }
  }
}
