package io.sluice.engine.durable;

import com.google.common.collect.Iterables;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.circuit.CircuitLayout;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.LogPosition;
import io.sluice.storage.CheckpointStore;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The stored checkpoints of one view or standing query. It keeps the last two, and holds the
 * journals back to the older, so that one damaged checkpoint loses nothing. It keeps the first too,
 * from which all can be rebuilt while the journals reach back that far.
 *
 * <p>One thread at a time recovers or saves. Its own lock guards the holds.
 */
final class Checkpoints implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Checkpoints.class);

  private final CheckpointStore store;
  private final CatalogEntry entry;
  private long nextGeneration;
  private long lastGood;
  private List<Hold> older = List.of();
  private List<Hold> newer = List.of();
  private boolean closed;

  /** Those of checkpoints that are yet to be written, and never are if the query is dropped. */
  private final Set<Hold> pending = new HashSet<>();

  Checkpoints(CheckpointStore store, CatalogEntry entry) {
    this.store = store;
    this.entry = entry;
  }

  /**
   * Opens the newest checkpoint that can be used; nothing if there never was one.
   *
   * @param open gives nothing if the journals no longer reach back to the checkpoint
   */
  <T> Optional<T> recover(CircuitLayout layout, Function<Checkpoint, Optional<T>> open) {
    List<Long> generations = store.generations(entry.id());
    nextGeneration = generations.isEmpty() ? 0 : generations.get(0) + 1;
    Set<String> faults = new LinkedHashSet<>();
    for (long generation : generations) {
      Optional<List<byte[]>> parts = store.load(entry.id(), generation);
      Optional<Checkpoint> checkpoint = parts.flatMap(Checkpoint::decode);
      Optional<String> misfit =
          checkpoint
              .filter(saved -> !saved.state().isEmpty())
              .flatMap(saved -> layout.misfit(saved.layout()));
      Optional<T> opened = checkpoint.filter(unused -> misfit.isEmpty()).flatMap(open);
      if (opened.isPresent()) {
        if (!faults.isEmpty()) {
          LOG.warn(
              "The {} is rebuilt from the journal, since {}",
              entry.name(),
              String.join(" and ", faults));
        }
        lastGood = generation;
        return opened;
      }
      if (checkpoint.isEmpty()) {
        faults.add(
            parts.isEmpty()
                ? "a checkpoint is damaged"
                : "a checkpoint of an earlier release could not be migrated, for the reason in the"
                    + " gateway's log");
      } else {
        faults.add(
            misfit
                .map(reason -> "its checkpoints were made by another plan (" + reason + ")")
                .orElse("the journal no longer reaches back to an earlier one"));
      }
    }
    if (faults.isEmpty()) {
      return Optional.empty();
    }
    throw new SluiceException(
        ErrorCode.STORAGE_FAILED,
        "Its state cannot be restored, since %s. Restore the data directory from a backup, or drop it and create it again"
            .formatted(String.join(" and ", faults)));
  }

  /** Whether a checkpoint at these positions would save anything, or free some of the journals. */
  synchronized boolean isOutdated(List<Hold> holds) {
    return !marks(holds).equals(marks(newer)) || !marks(holds).equals(marks(older));
  }

  /** Takes over the holds of a checkpoint that is to be saved. */
  synchronized void reserve(List<Hold> holds) {
    pending.addAll(holds);
    if (closed) {
      close();
    }
  }

  /** The holds are at the checkpoint's positions. */
  void save(Checkpoint checkpoint, List<Hold> holds) {
    try {
      holds.forEach(hold -> hold.journal().flush());
      store.save(
          entry.id(),
          nextGeneration,
          checkpoint.encode(),
          List.of(),
          Set.copyOf(List.of(0L, lastGood)));
    } catch (RuntimeException | Error e) {
      holds.forEach(Hold::close);
      throw e;
    } finally {
      synchronized (this) {
        holds.forEach(pending::remove);
      }
    }
    lastGood = nextGeneration++;
    hold(holds);
  }

  /** Takes over the holds of the newest checkpoint, and frees those of the one before the last. */
  synchronized void hold(List<Hold> holds) {
    older.forEach(Hold::close);
    older = newer.isEmpty() ? holds.stream().map(Hold::copy).toList() : newer;
    newer = holds;
    // A journal in memory is gone when the checkpoint is needed.
    Iterables.concat(older, newer)
        .forEach(
            hold -> {
              if (closed || !hold.journal().isStored()) {
                hold.close();
              }
            });
  }

  @Override
  public synchronized void close() {
    closed = true;
    Iterables.concat(older, newer, pending).forEach(Hold::close);
  }

  private static List<Map.Entry<Journal, LogPosition>> marks(List<Hold> holds) {
    return holds.stream().map(hold -> Map.entry(hold.journal(), hold.position())).toList();
  }
}
