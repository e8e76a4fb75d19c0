package io.sluice.engine.table;

import com.google.common.collect.Maps;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.LogPosition;
import io.sluice.storage.Storage;
import io.sluice.storage.table.SavedSegments;
import io.sluice.storage.table.TableSnapshot;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * The saved rows of one table. It keeps the last two, and holds the journal back to the older, so
 * that one damaged checkpoint loses nothing. For one thread at a time.
 */
final class TableCheckpoints implements AutoCloseable {
  /**
   * Rows, and the place in the journal from which they go on.
   *
   * @param knownFrom what the rows were before the entry of this number is not in the journal
   */
  record Saved(TableSnapshot rows, LogPosition position, long knownFrom) {}

  private final Storage storage;
  private final long id;
  private final String folder;
  private final Journal journal;

  /** By generation. */
  private final NavigableMap<Long, Hold> kept = new TreeMap<>();

  private long nextGeneration;

  TableCheckpoints(Storage storage, long id, String folder, Journal journal) {
    this.storage = storage;
    this.id = id;
    this.folder = folder;
    this.journal = journal;
  }

  /** The newest that is whole and has these columns. The caller closes its rows. */
  Saved recover(List<Field> fields) {
    List<Long> generations = storage.checkpoints().generations(id);
    nextGeneration = generations.isEmpty() ? 0 : generations.get(0) + 1;
    String fault = "its checkpoints are missing or damaged";
    for (long generation : generations) {
      try {
        Saved saved =
            storage
                .checkpoints()
                .load(id, generation)
                .map(parts -> decode(generation, parts))
                .orElse(null);
        if (saved == null) {
          continue;
        }
        // One with other columns was saved for an ALTER that did not get into the catalog.
        Optional<Hold> hold =
            saved.rows.layout().fields().equals(fields)
                ? journal.hold(saved.position)
                : Optional.empty();
        if (hold.isPresent()) {
          kept.put(generation, hold.get());
          return saved;
        }
        saved.rows.close();
      } catch (SluiceException e) {
        fault = e.getMessage();
      }
    }
    throw new SluiceException(ErrorCode.STORAGE_FAILED, fault);
  }

  /** Whether one at the journal's end would save anything, or free some of the journal. */
  boolean isOutdated() {
    return kept.values().stream().anyMatch(hold -> !hold.position().equals(journal.head().end()));
  }

  /**
   * Saves one at a place that the journal still has.
   *
   * @param keepsLast false if the journal does not lead from the last one to these rows
   */
  void save(Saved saved, boolean keepsLast) {
    if (!storage.isDurable()) {
      return;
    }
    Set<Long> staying = keepsLast && !kept.isEmpty() ? Set.of(kept.lastKey()) : Set.of();
    try (SavedSegments segments = new SavedSegments(storage.segments(), folder, List.of())) {
      StateWriter state = new StateWriter();
      saved.position.write(state);
      state.writeLong(saved.knownFrom);
      saved.rows.write(state, segments);
      storage.checkpoints().save(id, nextGeneration, state.toParts(), segments.all(), staying);
    }
    Hold hold = journal.hold(saved.position).orElseThrow();
    Map<Long, Hold> gone = Maps.filterKeys(kept, generation -> !staying.contains(generation));
    gone.values().forEach(Hold::close);
    gone.clear();
    kept.put(nextGeneration++, hold);
  }

  /** Takes back the last, so that the next save keeps the one before it. */
  void forgetLast() {
    Optional.ofNullable(kept.pollLastEntry()).ifPresent(last -> last.getValue().close());
  }

  @Override
  public void close() {
    kept.values().forEach(Hold::close);
  }

  private Saved decode(long generation, List<byte[]> parts) {
    try (SavedSegments segments =
        new SavedSegments(
            storage.segments(), folder, storage.checkpoints().segments(id, generation))) {
      StateReader state = new StateReader(parts);
      LogPosition position = LogPosition.read(state);
      long knownFrom = state.readLong();
      return new Saved(TableSnapshot.read(state, segments), position, knownFrom);
    }
  }
}
