package io.sluice.gateway.standing;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.gateway.catalog.CatalogEntry;
import io.sluice.gateway.history.Cursor;
import io.sluice.gateway.history.EventLog;
import io.sluice.gateway.history.Hold;
import io.sluice.gateway.history.Place;
import io.sluice.gateway.store.CheckpointTable;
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
  record Found(Checkpoint checkpoint, List<Cursor> cursors) {}

  private final CheckpointTable table;
  private final CatalogEntry entry;
  private final List<EventLog> logs;
  private final List<Hold> holds;

  /** Held for a write to the disk, which the query's task must not wait for. */
  private final Object writing = new Object();

  private long nextGeneration;
  private long lastGood;
  private List<Place> lastPlaces = List.of();
  private boolean holdsAreAtLast;

  /** Holds all of the logs, one for each leaf of the circuit, until it knows better. */
  Checkpoints(CheckpointTable table, CatalogEntry entry, List<EventLog> logs) {
    this.table = table;
    this.entry = entry;
    this.logs = logs;
    this.holds = logs.stream().map(EventLog::holdAll).toList();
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
        Optional<List<Cursor>> cursors = cursorsAt(checkpoint.positions());
        if (cursors.isPresent()) {
          if (!faults.isEmpty()) {
            LOG.warn(
                "The {} is rebuilt from the journal, since {}",
                entry.name(),
                String.join(" and ", faults));
          }
          lastGood = generation;
          lastPlaces = cursors.get().stream().map(Cursor::place).toList();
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
  synchronized boolean isOutdated(List<Place> places) {
    return !holdsAreAtLast || !places.equals(lastPlaces);
  }

  void save(String fingerprint, List<Place> places, List<byte[]> state) {
    synchronized (writing) {
      write(fingerprint, places, state);
    }
  }

  private void write(String fingerprint, List<Place> places, List<byte[]> state) {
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

  private synchronized void saved(List<Place> places) {
    List<Place> older = lastPlaces.isEmpty() ? places : lastPlaces;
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
  private Optional<List<Cursor>> cursorsAt(List<Checkpoint.Position> positions) {
    List<Checkpoint.Position> left = new ArrayList<>(positions);
    List<Cursor> cursors = new ArrayList<>();
    for (EventLog log : logs) {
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
      cursors.forEach(Cursor::close);
      return Optional.empty();
    }
    return Optional.of(cursors);
  }
}
