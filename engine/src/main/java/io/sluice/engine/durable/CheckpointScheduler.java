package io.sluice.engine.durable;

import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.WallClock;
import io.sluice.engine.catalog.ObjectName;
import io.sluice.engine.journal.Hold;
import io.sluice.engine.log.LogCursor;
import io.sluice.engine.query.RunningQuery;
import io.sluice.storage.table.TableSnapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
  private final Checkpoints checkpoints;
  private final AtomicBoolean saving = new AtomicBoolean();
  private volatile @Nullable String fault;
  private volatile long saveNoSoonerThan = Long.MIN_VALUE;

  /** Since the last checkpoint. The wall clock can give rows while no cursor moves. Of the task. */
  private boolean gaveRows;

  CheckpointScheduler(ObjectName name, Checkpoints checkpoints) {
    this.name = name;
    this.checkpoints = checkpoints;
  }

  void noteRows() {
    gaveRows = true;
  }

  Optional<String> fault() {
    return Optional.ofNullable(fault);
  }

  /** Whether one is worth its cost now. If so, no other is until that one has been written. */
  boolean claimIfDue() {
    return WallClock.SYSTEM.monotonic() >= saveNoSoonerThan && !saving.getAndSet(true);
  }

  /** Takes the state, on the query's task, and returns the work of writing it. */
  Runnable capture(RunningQuery query, Optional<ChangeLog> changeLog, Written written) {
    List<Hold> holds = new ArrayList<>();
    List<Checkpoint.Input> inputs = new ArrayList<>();
    for (LogCursor cursor : query.cursors()) {
      Hold hold = cursor.copyHold();
      holds.add(hold);
      inputs.add(
          new Checkpoint.Input(
              Checkpoint.Mark.of(hold, cursor.writer().stream() == null),
              Optional.empty(),
              cursor.queued(),
              query
                  .circuit()
                  .wholeWindows()
                  .bounds(query.circuit().inputs().indexOf(cursor.scan().input()))));
    }
    Optional<Hold> changes = changeLog.flatMap(ChangeLog::holdEnd);
    changes.ifPresent(holds::add);
    if (changeLog.filter(ChangeLog::isRecovering).isPresent()
        || !(gaveRows || fault != null || checkpoints.isOutdated(holds))) {
      holds.forEach(Hold::close);
      return () -> saving.set(false);
    }
    long began = WallClock.SYSTEM.monotonic();
    Map<String, TableSnapshot> tables = new HashMap<>();
    Checkpoint checkpoint;
    try {
      checkpoint =
          new Checkpoint(
              query.circuit().layout(),
              inputs,
              changes.map(hold -> Checkpoint.Mark.of(hold, true)),
              query.circuit().save(tables),
              tables,
              written,
              false);
    } catch (RuntimeException | Error e) {
      holds.forEach(Hold::close);
      tables.values().forEach(TableSnapshot::close);
      throw e;
    }
    checkpoints.reserve(checkpoint, holds);
    gaveRows = false;
    long spent = WallClock.SYSTEM.monotonic() - began;
    return () -> write(checkpoint, holds, spent);
  }

  private void write(Checkpoint checkpoint, List<Hold> holds, long spent) {
    long began = WallClock.SYSTEM.monotonic();
    try {
      checkpoints.save(checkpoint, holds);
      fault = null;
    } catch (SluiceException | OutOfMemoryError e) {
      if (fault == null) {
        LOG.warn("The {} cannot save a checkpoint, and will try again: {}", name, e.getMessage());
      }
      fault = "Its last checkpoint could not be saved: " + e.getMessage();
    }
    long now = WallClock.SYSTEM.monotonic();
    saveNoSoonerThan = now + WORK_PER_SAVING * (spent + now - began);
    saving.set(false);
  }
}
