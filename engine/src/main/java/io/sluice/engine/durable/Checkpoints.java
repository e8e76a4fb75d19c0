package io.sluice.engine.durable;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.LogCursor;
import io.sluice.engine.journal.LogPosition;
import io.sluice.engine.store.CheckpointTable;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The stored checkpoints of one view or standing query. It keeps the last two, and holds the
 * journals back to the older, so that one damaged checkpoint loses nothing. It keeps the first too,
 * from which all can be rebuilt while the journals reach back that far.
 */
final class Checkpoints implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Checkpoints.class);

  /** A checkpoint that can be used, and a cursor at each of its positions. */
  record Found(Checkpoint checkpoint, List<LogCursor> cursors) {}

  private final CheckpointTable table;
  private final CatalogEntry entry;
  private final List<Journal> logs;
  private final List<Hold> holds;

  /** Held for a write to the disk, which the query's task must not wait for. */
  private final Object writing = new Object();

  private long nextGeneration;
  private long lastGood;
  private List<LogPosition> lastPlaces = List.of();
  private boolean holdsAreAtLast;

  /** Holds all of the logs, one for each leaf of the circuit, until it knows better. */
  Checkpoints(CheckpointTable table, CatalogEntry entry, List<Journal> logs) {
    this.table = table;
    this.entry = entry;
    this.logs = logs;
    this.holds = logs.stream().map(Journal::holdAll).toList();
  }

  /** The newest checkpoint that can be used; nothing if there never was one. */
  synchronized Optional<Found> recover(String fingerprint) {
    List<Long> generations = table.generations(entry.id());
    nextGeneration = generations.isEmpty() ? 0 : generations.get(0) + 1;
    Set<String> faults = new LinkedHashSet<>();
    for (long generation : generations) {
      Checkpoint checkpoint =
          table.load(entry.id(), generation).map(Checkpoint::decode).orElse(null);
      if (checkpoint == null) {
        faults.add("a checkpoint is damaged");
      } else if (!checkpoint.state().isEmpty() && !checkpoint.fingerprint().equals(fingerprint)) {
        faults.add("its checkpoints were made by another plan");
      } else {
        Optional<List<LogCursor>> cursors = cursorsAt(checkpoint.positions());
        if (cursors.isPresent()) {
          if (!faults.isEmpty()) {
            LOG.warn(
                "The {} is rebuilt from the journal, since {}",
                entry.name(),
                String.join(" and ", faults));
          }
          lastGood = generation;
          lastPlaces = cursors.get().stream().map(LogCursor::place).toList();
          return Optional.of(new Found(checkpoint, cursors.get()));
        }
        faults.add("the journal no longer reaches back to an earlier one");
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

  /** Whether a checkpoint at these places would save anything, or free some of the journals. */
  synchronized boolean isOutdated(List<LogPosition> places) {
    return !holdsAreAtLast || !places.equals(lastPlaces);
  }

  void save(String fingerprint, List<LogPosition> places, List<byte[]> state) {
    synchronized (writing) {
      write(fingerprint, places, state);
    }
  }

  private void write(String fingerprint, List<LogPosition> places, List<byte[]> state) {
    List<Checkpoint.Position> positions =
        IntStream.range(0, logs.size())
            .mapToObj(
                leaf ->
                    new Checkpoint.Position(
                        logs.get(leaf).name(), logs.get(leaf).isStored(), places.get(leaf)))
            .toList();
    table.save(
        entry.id(),
        nextGeneration,
        new Checkpoint(fingerprint, positions, state).encode(),
        lastGood);
    saved(places);
  }

  @Override
  public void close() {
    holds.forEach(Hold::close);
  }

  private synchronized void saved(List<LogPosition> places) {
    List<LogPosition> older = lastPlaces.isEmpty() ? places : lastPlaces;
    for (int leaf = 0; leaf < holds.size(); leaf++) {
      if (logs.get(leaf).isStored()) {
        holds.get(leaf).moveTo(older.get(leaf));
      } else {
        holds.get(leaf).close();
      }
    }
    holdsAreAtLast = older.equals(places);
    lastPlaces = places;
    lastGood = nextGeneration++;
  }

  /** By the logs' names, since another plan may read them in another order. */
  private Optional<List<LogCursor>> cursorsAt(List<Checkpoint.Position> positions) {
    List<Checkpoint.Position> left = new ArrayList<>(positions);
    List<LogCursor> cursors = new ArrayList<>();
    for (Journal log : logs) {
      Optional<Checkpoint.Position> position =
          left.stream().filter(each -> each.log().equals(log.name())).findFirst();
      position.ifPresent(left::remove);
      position
          .flatMap(
              found ->
                  found.stored()
                      ? log.read(found.place()).filter(cursor -> log.reaches(found.place()))
                      : Optional.of(log.readFrom(Long.MAX_VALUE)))
          .ifPresent(cursors::add);
    }
    if (cursors.size() < logs.size()) {
      cursors.forEach(LogCursor::close);
      return Optional.empty();
    }
    return Optional.of(cursors);
  }
}
