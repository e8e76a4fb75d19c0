package io.sluice.connectors.cluster;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the cluster says of a job.
 *
 * @param problem why it is not running
 * @param snapshot the latest that it has made, from which it could go on
 */
public record JobReport(
    Phase phase,
    @Nullable String problem,
    Optional<JobCluster.Snapshot> snapshot,
    List<TaskReport> tasks) {

  /** Where a job is in its life. */
  public enum Phase {
    /** Its tasks are being started, for the first time or again. */
    STARTING,
    RUNNING,
    /** With a savepoint, or by cancellation. */
    STOPPED,
    FAILED,
    /** All its input has ended, and all its rows are written. */
    FINISHED
  }
}
