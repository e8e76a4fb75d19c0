package io.sluice.engine.cluster;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.WallClock;
import io.sluice.engine.api.QueryStatus;
import io.sluice.engine.catalog.Broken;
import io.sluice.engine.catalog.Catalog;
import io.sluice.engine.catalog.CatalogEntry;
import io.sluice.engine.problem.ErrorLog;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One standing query on a cluster, until its job is known to be gone. */
final class ClusterQuery {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterQuery.class);

  /** The query in the catalog; it wants no job while its definition is broken. */
  private record Definition(CatalogEntry entry, Optional<WantedJob> job) {}

  private final String name;
  private final JobKeeper keeper;
  private final JobWatch watch;
  private final long started = WallClock.SYSTEM.millis();
  private final ReentrantLock working = new ReentrantLock();

  /** Whether a statement has changed what is wanted, and has yet to hear how that went. */
  private final AtomicBoolean changed = new AtomicBoolean();

  /** Null once it is dropped. */
  private volatile @Nullable Definition definition;

  private volatile @Nullable SluiceException hindrance;

  ClusterQuery(
      long id,
      String name,
      @Nullable JobRecord record,
      Clusters clusters,
      JobTable table,
      ErrorLog errors) {
    this.name = name;
    this.watch = new JobWatch(problem -> errors.write(problem, name));
    this.keeper = new JobKeeper(id, record, clusters, table, watch);
  }

  void define(CatalogEntry entry, Catalog catalog, boolean byStatement) {
    Optional<WantedJob> job =
        entry.definition() instanceof Broken
            ? Optional.empty()
            : Optional.of(new WantedJob(entry, catalog));
    Definition old = definition;
    if (byStatement && (old == null || !aim(old.job).equals(aim(job)))) {
      changed.set(true);
    }
    definition = new Definition(entry, job);
  }

  void drop() {
    if (definition != null) {
      changed.set(true);
      definition = null;
    }
  }

  boolean isDropped() {
    return definition == null;
  }

  boolean isErased() {
    return isDropped() && keeper.record().isEmpty() && !working.isLocked();
  }

  void retry() {
    alone(keeper::forgive);
    changed.set(true);
  }

  void goOnFrom(String path) {
    alone(() -> keeper.goOnFrom(path));
  }

  /** Follows a statement's change, and says what kept it from that. */
  Optional<SluiceException> settle() {
    working.lock();
    try {
      if (!changed.getAndSet(false)) {
        return Optional.empty();
      }
      Optional<String> before = failure();
      work(false);
      return Optional.ofNullable(hindrance)
          .or(
              () ->
                  failure()
                      .filter(reason -> before.isEmpty())
                      .map(reason -> new SluiceException(ErrorCode.INVALID_DEFINITION, reason)));
    } finally {
      working.unlock();
    }
  }

  boolean isChanged() {
    return changed.get();
  }

  /** Looks after the job, unless another thread does or is about to. */
  void poll() {
    if (working.tryLock()) {
      try {
        if (!changed.get()) {
          work(true);
        }
      } finally {
        working.unlock();
      }
    }
  }

  String name() {
    return name;
  }

  Optional<QueryStatus> status() {
    Definition now = definition;
    if (now == null) {
      return Optional.empty();
    }
    Optional<JobRecord> record = keeper.record();
    QueryStatus running =
        new QueryStatus(
            name,
            QueryStatus.Kind.STANDING,
            QueryStatus.State.RUNNING,
            null,
            now.entry.sql(),
            started,
            watch.counts(),
            watch.cti(),
            watch.warning().orElse(null),
            record.map(JobRecord::jobId).filter(id -> !id.isEmpty()).orElse(null));
    JobRecord.Phase phase = record.map(JobRecord::phase).orElse(JobRecord.Phase.STOPPED);
    Optional<String> failure =
        now.entry.definition() instanceof Broken broken ? Optional.of(broken.reason()) : failure();
    SluiceException away = hindrance;
    if (failure.isPresent()) {
      return Optional.of(running.with(QueryStatus.State.FAILED, failure.get()));
    }
    if (phase == JobRecord.Phase.FINISHED) {
      return Optional.of(running.with(QueryStatus.State.FINISHED, null));
    }
    if (away != null) {
      return Optional.of(running.with(QueryStatus.State.WAITING, away.getMessage()));
    }
    // A submission that never arrived is remembered, in case it still does.
    if (now.entry.paused()
        && (phase == JobRecord.Phase.STOPPED || phase == JobRecord.Phase.SUBMITTING)) {
      return Optional.of(running.with(QueryStatus.State.PAUSED, null));
    }
    Optional<String> trouble =
        phase == JobRecord.Phase.RUNNING
            ? watch.trouble()
            : Optional.of("Its job is being started or stopped");
    return Optional.of(
        trouble.map(reason -> running.with(QueryStatus.State.WAITING, reason)).orElse(running));
  }

  private Optional<String> failure() {
    return keeper.record().map(JobRecord::failure).filter(reason -> !reason.isEmpty());
  }

  /** A DROP waits for the job to be cancelled, but not for its state to be deleted. */
  private void work(boolean unhurried) {
    Definition now = definition;
    try {
      if (now == null) {
        keeper.cancel();
        if (unhurried) {
          keeper.erase();
        }
      } else if (now.job.isPresent()) {
        keeper.follow(now.job.get());
      }
      hindrance = null;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException | LinkageError e) {
      if (hindrance == null && unhurried) {
        LOG.warn("The job of the query '{}' is out of reach: {}", name, e.getMessage());
      }
      hindrance =
          e instanceof SluiceException known
              ? known
              : new SluiceException(ErrorCode.INTERNAL_ERROR, "Flink's client failed: " + e, e);
    }
  }

  private void alone(Runnable action) {
    working.lock();
    try {
      action.run();
    } finally {
      working.unlock();
    }
  }

  private static Optional<String> aim(Optional<WantedJob> job) {
    return job.map(wanted -> wanted.isPaused() + wanted.signature());
  }
}
