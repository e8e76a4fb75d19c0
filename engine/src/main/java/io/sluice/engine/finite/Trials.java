package io.sluice.engine.finite;

import io.sluice.core.batch.Batch;
import io.sluice.engine.scheduler.Workers;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Ends the {@link TrialRun}s that are caught in one expression, where they do not look at the time.
 * One alarm serves all, since setting one costs as much as a small query does.
 */
final class Trials {
  private static final long SWEEP_MILLIS = 50;

  private final Workers workers;
  private final Set<TrialRun> running = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean watched = new AtomicBoolean();

  Trials(Workers workers) {
    this.workers = workers;
  }

  /** As {@link TrialRun#attempt}. */
  Optional<List<Batch>> attempt(TrialRun trial) {
    running.add(trial);
    watch();
    try {
      return trial.attempt();
    } finally {
      running.remove(trial);
    }
  }

  private void watch() {
    if (!watched.get() && !watched.getAndSet(true)) {
      var unused = workers.after(SWEEP_MILLIS, this::sweep);
    }
  }

  private void sweep() {
    watched.set(false);
    running.forEach(TrialRun::stopIfOverdue);
    if (!running.isEmpty()) {
      watch();
    }
  }
}
