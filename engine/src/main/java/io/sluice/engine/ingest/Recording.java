package io.sluice.engine.ingest;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.format.decode.DecodeRequest;
import io.sluice.connectors.intake.TimeAssigner;
import io.sluice.core.time.Moment;
import io.sluice.core.time.TimeGate;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.journal.Arrival;
import io.sluice.engine.journal.Entry;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.log.RowEvents;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes a feed's arrivals to its journal, with the source's offsets and enough of the time gate to
 * go on from there. Guarded by the feed.
 */
final class Recording {
  private final Journal journal;
  private final Map<String, String> newOffsets = new HashMap<>();
  private long bytesSinceGate;

  Recording(Journal journal) {
    this.journal = journal;
  }

  Journal journal() {
    return journal;
  }

  /** Notes where the source has come to; the next entry takes it along. */
  void note(Map<String, String> offsets) {
    newOffsets.putAll(offsets);
  }

  /** Stores offsets at once, in place of any that were noted under their names. */
  void store(Map<String, String> offsets) {
    journal.addOffsets(offsets);
    newOffsets.keySet().removeAll(offsets.keySet());
  }

  /**
   * Adds an arrival that has left the gate as it is now.
   *
   * @param whole whether it has all that the gate was given, and can so be admitted again
   */
  Entry record(Arrival arrival, long bytes, TimeGate gate, boolean whole) {
    // Open edges can be many, so they are saved only when that costs no more than the events since.
    bytesSinceGate += bytes;
    boolean savesGate =
        journal.isStored()
            && (!whole
                || gate.isPartitioned()
                || !journal.hasGate()
                || bytesSinceGate >= gate.stateBytes());
    try {
      Entry entry = journal.append(arrival, bytes, newOffsets, savesGate ? gate.snapshot() : null);
      bytesSinceGate = savesGate ? 0 : bytesSinceGate;
      return entry;
    } finally {
      // After a failure they would claim events that are not stored.
      newOffsets.clear();
    }
  }

  /** Makes a new assigner what the feed's was after the last entry. */
  void restore(TimeAssigner assigner, BaseStream stream) {
    DecodeRequest request = new Layout(stream, List.of(), false).request();
    journal.replayGate(
        assigner.gate()::restore,
        entry -> {
          // The entry knows what the clock did, so the gate is kept from judging that again.
          Moment then = new Moment(entry.time(), 0, Long.MAX_VALUE / 2);
          assigner.gate().setConnected(false, then);
          assigner.admit(
              RowEvents.of(
                  requireNonNull(entry.arrival().batch()).rows(), stream.schema().columns()),
              request,
              then);
          assigner.gate().resumeAt(entry.arrival().cti());
        });
  }
}
