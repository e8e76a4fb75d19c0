package io.sluice.engine.durable;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.TimeGate;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.circuit.CircuitLayout;
import io.sluice.engine.circuit.CircuitTables;
import io.sluice.engine.circuit.KeyedResult;
import io.sluice.engine.circuit.ViewRows;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.LogPosition;
import io.sluice.storage.CheckpointStore;
import io.sluice.storage.Storage;
import io.sluice.storage.table.TableSnapshot;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The stored checkpoints of one view or standing query. It keeps the last two, and holds the
 * journals back to the older, so that one damaged checkpoint loses nothing. It keeps the first too,
 * from which all can be rebuilt while the journals reach back that far.
 *
 * <p>With no data directory there is only the first, and another while a query is handed over or
 * evicted.
 *
 * <p>One thread at a time recovers or saves. Its own lock guards the holds.
 */
final class Checkpoints implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Checkpoints.class);

  private final Storage storage;
  private final CheckpointStore store;
  private final CatalogEntry entry;

  /** Held while one is written. */
  private final Object writing = new Object();

  private long nextGeneration;
  private long lastGood;
  private List<Hold> older = List.of();
  private List<Hold> newer = List.of();
  private boolean closed;

  /** False once the first checkpoint is known to keep no segments of the views that it reads. */
  private boolean firstMayKeepSegments = true;

  /** Those of checkpoints that are yet to be written, and never are if the query is dropped. */
  private final Set<Hold> pending = new HashSet<>();

  /** Those checkpoints themselves. */
  private final Set<Checkpoint> unwritten = Sets.newIdentityHashSet();

  Checkpoints(Storage storage, CatalogEntry entry) {
    this.storage = storage;
    this.store = storage.checkpoints();
    this.entry = entry;
  }

  /**
   * The newest checkpoint that can be used, for the caller to close; nothing if all are missing.
   *
   * @param open is false if the journals no longer reach back to the checkpoint
   */
  Optional<Checkpoint> recover(CircuitLayout layout, Predicate<Checkpoint> open) {
    List<Long> generations = store.generations(entry.id());
    nextGeneration = generations.isEmpty() ? 0 : generations.get(0) + 1;
    Set<String> faults = new LinkedHashSet<>();
    for (long generation : generations) {
      Optional<Checkpoint> checkpoint = load(generation, faults::add);
      Optional<String> misfit = checkpoint.flatMap(saved -> misfit(saved, layout));
      if (checkpoint.isPresent() && misfit.isEmpty() && open.test(checkpoint.get())) {
        if (!faults.isEmpty()) {
          LOG.warn(
              "The {} is rebuilt from the journal, since {}",
              entry.name(),
              String.join(" and ", faults));
        }
        lastGood = generation;
        return checkpoint;
      }
      if (checkpoint.isPresent()) {
        checkpoint.get().close();
        faults.add(
            misfit
                .map(reason -> "its checkpoints were made by another plan (" + reason + ")")
                .orElse("the journal no longer reaches back to an earlier one"));
      }
    }
    if (faults.isEmpty()) {
      return Optional.empty();
    }
    throw new SluiceException(ErrorCode.STORAGE_FAILED, unrestorable(String.join(" and ", faults)));
  }

  String unrestorable(String reason) {
    return "Its state cannot be restored, since %s. %s it and create it again"
        .formatted(
            reason,
            storage.isDurable() ? "Restore the data directory from a backup, or DROP" : "DROP");
  }

  /** Where it began, or last went on with no state. None if that checkpoint cannot be read. */
  List<Checkpoint.Mark> firstMarks() {
    return store
        .load(entry.id(), 0)
        .filter(Checkpoint::isCurrent)
        .map(Checkpoint::marks)
        .orElse(List.of());
  }

  /** Saves one as the first, in the place of all others. */
  void beginAt(Checkpoint first) {
    synchronized (writing) {
      first.save(storage, entry, 0, Set.of());
    }
    lastGood = 0;
    nextGeneration = 1;
  }

  /** Whether it has one since the first. */
  boolean hasLater() {
    return store.generations(entry.id()).stream().anyMatch(generation -> generation > 0);
  }

  /** With no data directory, keeps the state of an evicted query on disk, or not at all. */
  void moveOutOfHeap() {
    try {
      store.moveOutOfHeap(entry.id());
    } catch (SluiceException e) {
      LOG.warn("The state of the {} is lost: {}", entry.name(), e.getMessage());
      keepOnlyFirst();
    }
  }

  /** With no data directory, frees the one that a query was handed over with. */
  void keepOnlyFirst() {
    load(0, fault -> {}).ifPresent(this::beginAt);
  }

  /**
   * The rows of a view in the newest checkpoint that has some and fits, for the caller to close.
   */
  Optional<ViewRows> savedRows(CircuitLayout layout) {
    for (long generation : store.generations(entry.id())) {
      try (Checkpoint checkpoint = load(generation, fault -> {}).orElse(null)) {
        TableSnapshot rows =
            checkpoint == null || layout.misfit(checkpoint.layout()).isPresent()
                ? null
                : checkpoint.tables().get(CircuitTables.ROWS);
        if (rows != null) {
          return Optional.of(new ViewRows(rows.copy(), TimeGate.NO_CTI, false));
        }
      }
    }
    return Optional.empty();
  }

  /** Why the state in the newest checkpoint does not fit a layout. */
  Optional<String> misfitOf(CircuitLayout layout) {
    return readNewest(checkpoint -> misfit(checkpoint, layout)).flatMap(reason -> reason);
  }

  /** The last entry that had given a row when the newest checkpoint was saved. */
  long lastWritten() {
    return readNewest(Checkpoint::written).orElse(Written.NOTHING).last();
  }

  /** The keys that the sink had at the newest checkpoint, for the caller to close. */
  Map<String, TableSnapshot> sinkKeys() {
    return readNewest(checkpoint -> KeyedResult.handOver(checkpoint.tables())).orElse(Map.of());
  }

  /** Whether several rows had one key of the sink at the newest checkpoint. */
  boolean sharesSinkKeys() {
    return readNewest(checkpoint -> KeyedResult.sharesKeys(checkpoint.tables())).orElse(false);
  }

  /** Where the newest checkpoint that can be read is in its journals. */
  List<Checkpoint.Mark> savedMarks() {
    return store.generations(entry.id()).stream()
        .flatMap(generation -> store.load(entry.id(), generation).stream())
        .filter(Checkpoint::isCurrent)
        .findFirst()
        .map(Checkpoint::marks)
        .orElse(List.of());
  }

  /** Whether a checkpoint at these positions would save anything, or free some of the journals. */
  synchronized boolean isOutdated(List<Hold> holds) {
    return !marks(holds).equals(marks(newer)) || !marks(holds).equals(marks(older));
  }

  /** Takes over a checkpoint that is to be saved, and its holds. */
  synchronized void reserve(Checkpoint checkpoint, List<Hold> holds) {
    unwritten.add(checkpoint);
    pending.addAll(holds);
    if (closed) {
      close();
    }
  }

  /**
   * Saves one that is reserved, unless the query has been closed. The holds are at its positions.
   */
  void save(Checkpoint checkpoint, List<Hold> holds) {
    synchronized (writing) {
      boolean wanted;
      synchronized (this) {
        wanted = unwritten.remove(checkpoint);
      }
      if (wanted) {
        write(checkpoint, holds);
      }
    }
  }

  private void write(Checkpoint checkpoint, List<Hold> holds) {
    try (checkpoint) {
      holds.forEach(hold -> hold.journal().flush());
      checkpoint.save(storage, entry, nextGeneration, Set.copyOf(List.of(0L, lastGood)));
    } catch (RuntimeException | Error e) {
      holds.forEach(Hold::close);
      throw e;
    } finally {
      synchronized (this) {
        holds.forEach(pending::remove);
      }
    }
    long before = lastGood;
    lastGood = nextGeneration++;
    hold(holds);
    if (before > 0 && firstMayKeepSegments) {
      releaseFirstRows(Set.of(before, lastGood));
    }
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
    unwritten.forEach(Checkpoint::close);
    unwritten.clear();
  }

  /** With two later checkpoints, the first must not keep for ever what the views had then. */
  private void releaseFirstRows(Set<Long> later) {
    try (Checkpoint first = load(0, fault -> {}).orElse(null)) {
      if (first != null && first.startsFromSegments()) {
        first.withoutFirstRows().save(storage, entry, 0, later);
      }
    }
    firstMayKeepSegments = false;
  }

  private <T> Optional<T> readNewest(Function<Checkpoint, T> part) {
    for (long generation : store.generations(entry.id())) {
      try (Checkpoint checkpoint = load(generation, fault -> {}).orElse(null)) {
        if (checkpoint != null) {
          return Optional.of(part.apply(checkpoint));
        }
      }
    }
    return Optional.empty();
  }

  private Optional<Checkpoint> load(long generation, Consumer<String> faults) {
    Optional<List<byte[]>> parts = store.load(entry.id(), generation);
    if (parts.isEmpty()) {
      faults.accept("a checkpoint is damaged");
    } else if (!Checkpoint.isCurrent(parts.get())) {
      faults.accept(
          "a checkpoint of an earlier release could not be migrated, for the reason in the"
              + " gateway's log");
    } else {
      try {
        return Optional.of(Checkpoint.load(storage, entry, generation, parts.get()));
      } catch (SluiceException e) {
        faults.accept("a checkpoint is damaged (" + e.getMessage() + ")");
      }
    }
    return Optional.empty();
  }

  private static List<Map.Entry<Journal, LogPosition>> marks(List<Hold> holds) {
    return holds.stream().map(hold -> Map.entry(hold.journal(), hold.position())).toList();
  }

  private static Optional<String> misfit(Checkpoint saved, CircuitLayout layout) {
    return saved.state().isEmpty() ? Optional.empty() : layout.misfit(saved.layout());
  }
}
