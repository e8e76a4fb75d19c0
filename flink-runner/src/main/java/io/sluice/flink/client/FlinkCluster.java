package io.sluice.flink.client;

import io.sluice.connectors.cluster.Job;
import io.sluice.connectors.cluster.JobCluster;
import io.sluice.connectors.cluster.JobReport;
import io.sluice.core.spi.SluiceException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.api.common.JobID;
import org.apache.flink.core.execution.RecoveryClaimMode;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A session cluster, reached over its REST API. */
final class FlinkCluster implements JobCluster {
  private static final Logger LOG = LoggerFactory.getLogger(FlinkCluster.class);

  private static final Pattern CHECKPOINT = Pattern.compile("chk-(\\d+)");
  private static final Duration UPLOAD_PATIENCE = Duration.ofMinutes(5);
  private static final Duration SAVEPOINT_PATIENCE = Duration.ofMinutes(2);

  /** Flink gives a task that does not end three minutes, and then kills its task manager. */
  private static final Duration CANCEL_PATIENCE = Duration.ofMinutes(4);

  private final FlinkSettings settings;
  private final List<Path> jars;
  private final Rest rest;
  private final Observer observer;

  FlinkCluster(FlinkSettings settings, List<Path> jars) {
    this.settings = settings;
    this.jars = jars;
    this.rest = new Rest(settings);
    this.observer = new Observer(rest);
  }

  @Override
  public void requireReachable() throws InterruptedException {
    rest.requireKnownRelease();
    rest.requireFlink();
  }

  @Override
  public void submit(String id, Job job, Optional<Snapshot> from) throws InterruptedException {
    ClassLoader loader = FlinkCluster.class.getClassLoader();
    StreamExecutionEnvironment environment =
        new StreamExecutionEnvironment(settings.ofJob(job), loader);
    // The cluster makes the job graph itself, as that holds classes which differ between releases.
    StreamGraph graph = Topology.build(environment, job);
    graph.setJobId(JobID.fromHexString(id));
    jars.forEach(jar -> graph.addJar(new org.apache.flink.core.fs.Path(jar.toUri())));
    // A snapshot that Flink has claimed is deleted once there is a later one.
    from.ifPresent(
        snapshot ->
            graph.setSavepointRestoreSettings(
                SavepointRestoreSettings.forPath(
                    snapshot.path(),
                    false,
                    snapshot.own() ? RecoveryClaimMode.CLAIM : RecoveryClaimMode.NO_CLAIM)));
    try {
      graph.serializeUserDefinedInstances();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    try {
      rest.find(rest.client.submitJob(graph), UPLOAD_PATIENCE);
    } catch (SluiceException e) {
      if (rest.find(rest.client.getJobStatus(graph.getJobID())).isEmpty()) {
        throw e;
      }
    }
  }

  @Override
  public Optional<JobReport> observe(String id) throws InterruptedException {
    return observer.observe(JobID.fromHexString(id));
  }

  @Override
  public Optional<Snapshot> findCheckpoint(String id) {
    org.apache.flink.core.fs.Path directory =
        new org.apache.flink.core.fs.Path(settings.checkpointDirectory(), id);
    try {
      FileSystem files = directory.getFileSystem();
      NavigableMap<Long, Snapshot> complete = new TreeMap<>();
      for (FileStatus entry :
          Objects.requireNonNullElse(files.listStatus(directory), new FileStatus[0])) {
        Matcher name = CHECKPOINT.matcher(entry.getPath().getName());
        if (name.matches()
            && files.exists(new org.apache.flink.core.fs.Path(entry.getPath(), "_metadata"))) {
          complete.put(Long.valueOf(name.group(1)), new Snapshot(entry.getPath().toString(), true));
        }
      }
      return Optional.ofNullable(complete.lastEntry()).map(Map.Entry::getValue);
    } catch (IOException e) {
      LOG.warn("Cannot look for checkpoints in {}: {}", directory, Causes.of(e));
      return Optional.empty();
    }
  }

  @Override
  public Optional<Snapshot> stop(String id) throws InterruptedException {
    try {
      return rest.find(
              rest.client.stopWithSavepoint(
                  JobID.fromHexString(id),
                  false,
                  settings.savepointDirectory(),
                  SavepointFormatType.CANONICAL),
              SAVEPOINT_PATIENCE)
          .map(path -> new Snapshot(path, true));
    } catch (SluiceException e) {
      LOG.warn(
          "The job {} takes no savepoint, and is stopped at its last checkpoint: {}",
          id,
          Causes.of(e));
      return Optional.empty();
    }
  }

  @Override
  public void cancel(String id) throws InterruptedException {
    JobID job = JobID.fromHexString(id);
    if (rest.find(rest.client.getJobStatus(job))
        .filter(status -> !status.isGloballyTerminalState())
        .isPresent()) {
      // It may have ended by itself meanwhile, which Flink calls a conflict.
      rest.find(
          rest.client
              .cancel(job)
              .handle((done, conflict) -> job)
              .thenCompose(rest.client::requestJobResult),
          CANCEL_PATIENCE);
    }
  }

  @Override
  public void delete(Snapshot snapshot) throws InterruptedException {
    rest.find(rest.client.disposeSavepoint(snapshot.path()));
  }

  @Override
  public void close() {
    rest.close();
  }
}
