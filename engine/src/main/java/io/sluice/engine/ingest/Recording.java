package io.sluice.engine.ingest;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.intake.Events;
import io.sluice.connectors.intake.TimeAssigner;
import io.sluice.core.batch.Batch;
import io.sluice.core.time.Admission;
import io.sluice.core.time.TimeGate;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.journal.Arrival;
import io.sluice.engine.journal.Journal;
import io.sluice.engine.journal.LogCursor;
import io.sluice.engine.journal.LogPosition;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes what a feed lets through to a log, and wakes the queries that follow the log. */
final class Recording {
  private final Journal log;
  private final List<Follower> followers = new CopyOnWriteArrayList<>();

  /** Whether something waits for a follower to make room. */
  private volatile boolean pressed;

  // Guarded by the feed.
  private final Map<String, String> newOffsets = new HashMap<>();
  private long bytesSinceGate;

  Recording(Journal log) {
    this.log = log;
  }

  Journal log() {
    return log;
  }

  List<Follower> followers() {
    return followers;
  }

  /** Notes where the source has come to; the next entry takes it along. */
  void note(Map<String, String> offsets) {
    newOffsets.putAll(offsets);
  }

  /** Records the events that at least one query may see. */
  void record(
      BaseStream stream,
      Layout layout,
      Events events,
      Admission admitted,
      TimeGate gate,
      long now,
      long bytes) {
    Batch batch = admitted.batch().withRows(layout.recorded(admitted.batch().rows()));
    List<Arrival.Fault> faults =
        stream.schema().isSchemaless() || events.faults().isEmpty()
            ? List.of()
            : events.faults().stream()
                .map(fault -> new Arrival.Fault(fault.row(), fault.path(), fault.reason()))
                .toList();
    Arrival all =
        new Arrival(
            now, layout.recordedLabels(), batch, faults, admitted.late(), admitted.cti(), false);
    BitSet hidden = new BitSet(0);
    admitted.rejected().forEach(notice -> hidden.set(notice.row()));
    if (stream.time().dropsLate(false)) {
      admitted.late().forEach(notice -> hidden.set(notice.row()));
    }
    // Open edges can be many, so they are saved only when that costs no more than the events since.
    bytesSinceGate += bytes;
    boolean canBeAdmittedAgain =
        hidden.isEmpty() && !gate.isPartitioned() && log.gate().isPresent();
    boolean savesGate =
        log.isStored() && (!canBeAdmittedAgain || bytesSinceGate >= gate.stateBytes());
    append(
        hidden.isEmpty()
            ? all
            : all.select(IntStream.range(0, all.size()).filter(row -> !hidden.get(row)).toArray()),
        bytes,
        savesGate ? gate : null);
  }

  /** Records a CTI or the end, with the gate that comes after it. */
  void record(long cti, boolean ends, TimeGate gate) {
    append(Arrival.ofCti(System.currentTimeMillis(), cti, ends), 0, log.isStored() ? gate : null);
  }

  /** Makes a new entrance what the feed's was after the last entry. */
  void restore(TimeAssigner entrance, BaseStream stream) {
    log.gate()
        .ifPresent(
            gate -> {
              entrance.gate().restore(gate.state);
              try (LogCursor cursor = log.read(new LogPosition(gate.number, 0)).orElseThrow()) {
                while (cursor.peek() != null) {
                  Arrival arrival = cursor.take();
                  entrance.admit(
                      RowEvents.of(
                          requireNonNull(arrival.batch()).rows(), stream.schema().columns()),
                      new Layout(stream, List.of(), false).request(),
                      arrival.time());
                }
              }
            });
  }

  boolean hasRoom() {
    if (followersHaveRoom()) {
      return true;
    }
    pressed = true;
    return followersHaveRoom();
  }

  synchronized void awaitRoom() throws InterruptedException {
    while (!hasRoom()) {
      wait();
    }
  }

  /** Whether anything had been waiting for the room that a follower may have made. */
  boolean relieve() {
    if (!pressed) {
      return false;
    }
    synchronized (this) {
      pressed = false;
      notifyAll();
    }
    return true;
  }

  private boolean followersHaveRoom() {
    for (Follower follower : followers) {
      if (!follower.keepsUp(log)) {
        return false;
      }
    }
    return true;
  }

  private void append(Arrival arrival, long bytes, @Nullable TimeGate gate) {
    try {
      log.append(arrival, bytes, newOffsets, gate == null ? null : gate.snapshot());
    } finally {
      // After a failure they would claim events that are not stored.
      newOffsets.clear();
    }
    bytesSinceGate = gate == null ? bytesSinceGate : 0;
    followers.forEach(Follower::wake);
  }
}
