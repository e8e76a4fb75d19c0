package io.sluice.connectors.cluster;

import io.sluice.core.spi.SluiceException;
import java.util.Optional;

/**
 * The jobs of one cluster, each named by 32 hexadecimal digits. Every call may wait, and throws a
 * {@link SluiceException} with {@code SOURCE_UNAVAILABLE} if trying again may help.
 */
public interface JobCluster extends AutoCloseable {
  /**
   * A savepoint or a checkpoint.
   *
   * @param own whether it is deleted once it is no longer needed
   */
  record Snapshot(String path, boolean own) {}

  void requireReachable() throws InterruptedException;

  /** Does nothing if the cluster has a job with this id. */
  void submit(String id, Job job, Optional<Snapshot> from) throws InterruptedException;

  /** Nothing if the cluster does not know the job. */
  Optional<JobReport> observe(String id) throws InterruptedException;

  /** The newest that a job has left, if the gateway's machine can see the directory. */
  Optional<Snapshot> findCheckpoint(String id);

  /** Stops a running job with a savepoint; nothing if none could be taken. */
  Optional<Snapshot> stop(String id) throws InterruptedException;

  /** Returns once the job, if there is one, is over. Its last checkpoint stays. */
  void cancel(String id) throws InterruptedException;

  void delete(Snapshot snapshot) throws InterruptedException;

  @Override
  void close();
}
