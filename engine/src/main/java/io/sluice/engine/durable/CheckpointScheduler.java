package io.sluice.engine.durable;

import io.sluice.core.spi.SluiceException;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.journal.LogPosition;
import io.sluice.engine.query.RunningQuery;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides when a view or a standing query needs a checkpoint, and makes it. */
final class CheckpointScheduler {
  private static final Logger LOG = LoggerFactory.getLogger(CheckpointScheduler.class);

  /** Saving may take at most one part in so many of the query's time. */
  private static final int WORK_PER_SAVING = 10;

  private final ObjectName name;
  private final String fingerprint;
  private final AtomicBoolean saving = new AtomicBoolean();
  private volatile @Nullable Checkpoints checkpoints;
  private volatile @Nullable String fault;
  private volatile long saveNoSoonerThan;

  /**
   * Since the last checkpoint. The wall clock can give rows while no place changes. Of the task.
   */
  private boolean gaveRows;

  CheckpointScheduler(ObjectName name, String fingerprint) {
    this.name = name;
    this.fingerprint = fingerprint;
  }

  /** Until this is called, as with no data directory, it saves nothing. */
  void keep(Checkpoints stored) {
    checkpoints = stored;
  }

  void noteRows() {
    gaveRows = true;
  }

  Optional<String> fault() {
    return Optional.ofNullable(fault);
  }

  /** Whether one is worth its cost now. If so, no other is until that one has been written. */
  boolean claimIfDue() {
    return System.currentTimeMillis() >= saveNoSoonerThan && !saving.getAndSet(true);
  }

  /** Takes the state, on the query's task, and returns the work of writing it. */
  Runnable capture(RunningQuery query) {
    Checkpoints stored = checkpoints;
    List<LogPosition> places = query.places();
    long began = System.currentTimeMillis();
    List<byte[]> state =
        stored != null && (gaveRows || fault != null || stored.isOutdated(places))
            ? query.circuit().save()
            : null;
    gaveRows = false;
    long spent = System.currentTimeMillis() - began;
    return () -> {
      if (stored != null && state != null) {
        write(stored, places, state, spent);
      }
      saving.set(false);
    };
  }

  void close() {
    Checkpoints stored = checkpoints;
    if (stored != null) {
      stored.close();
    }
  }

  private void write(Checkpoints stored, List<LogPosition> places, List<byte[]> state, long spent) {
    long began = System.currentTimeMillis();
    try {
      stored.save(fingerprint, places, state);
      fault = null;
    } catch (SluiceException | OutOfMemoryError e) {
      if (fault == null) {
        LOG.warn("The {} cannot save a checkpoint, and will try again: {}", name, e.getMessage());
      }
      fault = "Its last checkpoint could not be saved: " + e.getMessage();
    }
    long now = System.currentTimeMillis();
    saveNoSoonerThan = now + WORK_PER_SAVING * (spent + now - began);
  }
}
