package io.sluice.engine.cluster;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.binding.FlinkConnection;
import io.sluice.connectors.cluster.JobCluster;
import io.sluice.connectors.cluster.JobReport;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.cluster.JobRecord.Phase;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings one query's job to where the catalog wants it, from wherever it is. For one thread at a
 * time. A step that throws can be taken again.
 */
final class JobKeeper {
  private static final Logger LOG = LoggerFactory.getLogger(JobKeeper.class);

  /** A job that lacks slots for so long is left to wait for them. */
  private static final Duration START_PATIENCE = Duration.ofSeconds(15);

  private static final long START_POLL_MILLIS = 50;

  private final long id;
  private final Clusters clusters;
  private final JobTable table;
  private final JobWatch watch;
  private volatile @Nullable JobRecord record;

  /** A query whose first start fails is not created, so there is nothing to resume. */
  private boolean firstStart;

  /** State that a named savepoint has replaced, which Flink knows nothing of. */
  private Optional<JobCluster.Snapshot> replaced = Optional.empty();

  JobKeeper(
      long id, @Nullable JobRecord record, Clusters clusters, JobTable table, JobWatch watch) {
    this.id = id;
    this.record = record;
    this.clusters = clusters;
    this.table = table;
    this.watch = watch;
  }

  /** Safe on any thread. */
  Optional<JobRecord> record() {
    return Optional.ofNullable(record);
  }

  void follow(WantedJob wanted) throws InterruptedException {
    firstStart = record == null;
    if (firstStart) {
      save(wanted.begin(clusters.runner().orElseThrow()));
    }
    if (current().phase().mayHaveJob()) {
      Optional<JobCluster> home = locate(wanted);
      if (home.isPresent()
          && current().phase().mayHaveJob()
          && (wanted.isPaused()
              || current().phase() == Phase.STOPPING
              || !wanted.signature().equals(current().signature()))) {
        stop(home.get());
      }
    }
    if (!wanted.isPaused()
        && (current().phase() == Phase.STOPPED || current().phase() == Phase.SUBMITTING)) {
      submit(wanted);
    }
  }

  /** Lets a query that has failed be submitted again. */
  void forgive() {
    if (record != null && current().phase() == Phase.FAILED) {
      save(current().in(Phase.STOPPED));
    }
  }

  void goOnFrom(String path) {
    if (record == null || current().phase().mayHaveJob()) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION,
          "SAVEPOINT is for a query that is paused or has failed; run PAUSE QUERY first");
    }
    save(current().naming(path));
  }

  /** For a query that is gone. */
  void cancel() throws InterruptedException {
    if (record != null && current().phase().mayHaveJob()) {
      recordedCluster().cancel(current().jobId());
    }
  }

  /** After {@link #cancel}: deletes the state that is left, and the record. */
  void erase() throws InterruptedException {
    if (record == null) {
      return;
    }
    if (current().phase().mayHaveJob()) {
      Optional<JobReport> last = recordedCluster().observe(current().jobId());
      save(current().with(last.flatMap(JobReport::snapshot)).in(Phase.STOPPED));
    }
    deleteReplaced();
    Optional<JobCluster.Snapshot> left = current().snapshot().filter(JobCluster.Snapshot::own);
    if (left.isPresent() && current().phase() != Phase.FINISHED) {
      delete(left.get());
    }
    table.delete(id);
    record = null;
  }

  private void deleteReplaced() throws InterruptedException {
    if (replaced.isPresent() && !replaced.equals(current().snapshot())) {
      delete(replaced.get());
      replaced = Optional.empty();
    }
  }

  private void delete(JobCluster.Snapshot snapshot) throws InterruptedException {
    try {
      recordedCluster().delete(snapshot);
    } catch (SluiceException e) {
      LOG.warn(
          "State that the query '{}' no longer needs stays; delete {} by hand: {}",
          current().query(),
          snapshot.path(),
          e.getMessage());
    }
  }

  /** Finds the cluster that has the job, and notes what it says. */
  private Optional<JobCluster> locate(WantedJob wanted) throws InterruptedException {
    JobCluster cluster = clusters.of(wanted.connection());
    if (observe(cluster)) {
      return Optional.of(cluster);
    }
    URI former = FlinkConnection.of(current().connection()).url();
    if (!former.equals(wanted.connection().url())) {
      try {
        if (observe(recordedCluster())) {
          return Optional.of(recordedCluster());
        }
      } catch (SluiceException e) {
        fail("Its job cannot be stopped at %s. Make sure that it is".formatted(former));
        return Optional.empty();
      }
    }
    if (current().phase() != Phase.SUBMITTING) {
      lose();
    }
    return Optional.empty();
  }

  /** The job has gone on since it was last seen, and Flink keeps only its newest checkpoint. */
  private void lose() {
    String reason =
        "The cluster no longer knows its job, as after a job manager without high availability has"
            + " restarted";
    Optional<JobCluster.Snapshot> newest = recordedCluster().findCheckpoint(current().jobId());
    if (newest.isEmpty()) {
      reason +=
          ". The gateway sees no checkpoint in %s/checkpoints/%s; if there is one, name the newest with RESUME QUERY %s WITH (SAVEPOINT='.../chk-N')"
              .formatted(
                  FlinkConnection.of(current().connection()).stateDirectory(),
                  current().jobId(),
                  current().query());
    }
    save(current().with(newest));
    fail(reason);
  }

  /** Tells whether the cluster knows the job. */
  private boolean observe(JobCluster cluster) throws InterruptedException {
    JobReport report = cluster.observe(current().jobId()).orElse(null);
    if (report == null) {
      return false;
    }
    watch.take(report);
    if (!current().named().isEmpty()
        && (report.phase() == JobReport.Phase.RUNNING || report.snapshot().isPresent())) {
      replaced = current().replacedByNamed();
    }
    JobRecord seen =
        (report.phase() == JobReport.Phase.RUNNING ? current().with(current().origin()) : current())
            .with(report.snapshot());
    boolean stopping = seen.phase() == Phase.STOPPING;
    switch (report.phase()) {
      case STARTING, RUNNING -> save(stopping ? seen : seen.in(Phase.RUNNING));
      case FINISHED -> save(seen.in(Phase.FINISHED));
      case STOPPED, FAILED -> {
        save(stopping ? seen.in(Phase.STOPPED) : seen);
        if (!stopping) {
          fail(requireNonNull(report.problem()));
        }
      }
    }
    if (report.snapshot().isPresent()) {
      deleteReplaced();
    }
    return true;
  }

  /** A job that cannot take a savepoint, as while its sink is away, keeps its last checkpoint. */
  private void stop(JobCluster cluster) throws InterruptedException {
    save(current().in(Phase.STOPPING));
    Optional<JobCluster.Snapshot> savepoint =
        watch.trouble().isEmpty() ? cluster.stop(current().jobId()) : Optional.empty();
    if (savepoint.isPresent()) {
      save(current().with(savepoint).in(Phase.STOPPED));
    } else {
      cluster.cancel(current().jobId());
      observe(cluster);
    }
  }

  private void submit(WantedJob wanted) throws InterruptedException {
    Optional<String> misfit = current().layout().flatMap(wanted.layout()::misfit);
    if (current().snapshot().isPresent() && misfit.isPresent()) {
      String reason =
          "Its saved state no longer fits, as %s. Undo that, or drop it and create it again";
      save(current().failed(reason.formatted(misfit.get())));
      return;
    }
    JobCluster cluster = clusters.of(wanted.connection());
    JobRecord next = current().submitting(wanted);
    // A cluster that has never answered needs no job cancelled, should the query be dropped.
    cluster.requireReachable();
    save(next);
    try {
      cluster.submit(next.jobId(), wanted.job(next, clusters.limits()), next.origin());
    } catch (SluiceException e) {
      if (e.code() == ErrorCode.SOURCE_UNAVAILABLE) {
        throw e;
      }
      fail(e.getMessage());
      return;
    }
    long deadline = System.nanoTime() + START_PATIENCE.toNanos();
    while (observe(cluster) && watch.isStarting() && deadline - System.nanoTime() > 0) {
      Thread.sleep(START_POLL_MILLIS);
    }
  }

  private void fail(@Nullable String reason) {
    String origin = current().snapshot().map(JobCluster.Snapshot::path).orElse("the beginning");
    JobRecord failed =
        current()
            .failed(reason + (firstStart ? "" : ". A plain RESUME QUERY goes on from " + origin));
    LOG.error("The query '{}' has stopped: {}", failed.query(), failed.failure());
    save(failed);
  }

  private JobCluster recordedCluster() {
    return clusters.of(FlinkConnection.of(current().connection()));
  }

  private JobRecord current() {
    return requireNonNull(record);
  }

  private void save(JobRecord next) {
    if (!next.equals(record)) {
      table.save(id, next.encode());
      record = next;
    }
  }
}
