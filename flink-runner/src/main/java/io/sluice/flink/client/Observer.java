package io.sluice.flink.client;

import io.sluice.connectors.cluster.JobCluster;
import io.sluice.connectors.cluster.JobReport;
import io.sluice.connectors.cluster.JobReport.Phase;
import io.sluice.connectors.cluster.TaskReport;
import io.sluice.flink.report.Reports;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.rest.messages.EmptyRequestBody;
import org.apache.flink.runtime.rest.messages.JobExceptionsHeaders;
import org.apache.flink.runtime.rest.messages.JobMessageParameters;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointStatistics.CompletedCheckpointStatistics;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointingStatistics;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointingStatistics.LatestCheckpoints;
import org.apache.flink.runtime.rest.messages.checkpoints.CheckpointingStatisticsHeaders;
import org.apache.flink.runtime.rest.messages.job.JobDetailsInfo;
import org.apache.flink.runtime.rest.messages.job.JobExceptionsMessageParameters;

/** Puts a {@link JobReport} together from several of Flink's answers. */
final class Observer {
  private final Rest rest;

  Observer(Rest rest) {
    this.rest = rest;
  }

  Optional<JobReport> observe(JobID job) throws InterruptedException {
    JobStatus status = rest.find(rest.client.getJobStatus(job)).orElse(null);
    if (status == null) {
      rest.requireFlink();
      return Optional.empty();
    }
    if (status == JobStatus.INITIALIZING) {
      return Optional.of(
          new JobReport(Phase.STARTING, "Its job is being set up", Optional.empty(), List.of()));
    }
    if (status.isGloballyTerminalState()) {
      // All answers but the status are cached, and an older checkpoint than the last is deleted.
      Thread.sleep(rest.configuration().getRefreshInterval());
    }
    Optional<LatestCheckpoints> latest =
        rest.find(
                rest.client.sendRequest(
                    CheckpointingStatisticsHeaders.getInstance(),
                    parameters(job),
                    EmptyRequestBody.getInstance()))
            .map(CheckpointingStatistics::getLatestCheckpoints);
    Optional<CompletedCheckpointStatistics> snapshot =
        latest.stream()
            .flatMap(
                kept ->
                    Stream.of(
                        kept.getCompletedCheckpointStatistics(), kept.getSavepointStatistics()))
            .filter(Objects::nonNull)
            .filter(
                taken -> !taken.isSavepoint() || (status == JobStatus.FINISHED && stoppedIt(taken)))
            .max(Comparator.comparingLong(CompletedCheckpointStatistics::getId));
    Optional<String> hindrance =
        status.isGloballyTerminalState() ? Optional.empty() : hindrance(job, status);
    boolean stopped = snapshot.filter(CompletedCheckpointStatistics::isSavepoint).isPresent();
    Phase phase =
        switch (status) {
          case FAILED -> Phase.FAILED;
          case CANCELED -> Phase.STOPPED;
          case FINISHED -> stopped ? Phase.STOPPED : Phase.FINISHED;
          default -> hindrance.isPresent() ? Phase.STARTING : Phase.RUNNING;
        };
    String problem =
        switch (phase) {
          case FAILED -> lastFailure(job).orElse("Its job has failed");
          case STOPPED -> "Its job was stopped on the cluster, and not by the gateway";
          default -> hindrance.orElse(null);
        };
    return Optional.of(
        new JobReport(
            phase,
            problem,
            snapshot.map(taken -> new JobCluster.Snapshot(taken.getExternalPath(), true)),
            tasks(job)));
  }

  /** By name, as the type's class is not public. */
  private static boolean stoppedIt(CompletedCheckpointStatistics savepoint) {
    return String.valueOf(savepoint.getCheckpointType()).equals("SYNC_SAVEPOINT");
  }

  /** Why not all tasks are running. */
  private Optional<String> hindrance(JobID job, JobStatus status) throws InterruptedException {
    List<JobDetailsInfo.JobVertexDetailsInfo> operators =
        rest.find(rest.client.getJobDetails(job)).stream()
            .flatMap(details -> details.getJobVertexInfos().stream())
            .toList();
    int working =
        tasksIn(operators, ExecutionState.RUNNING) + tasksIn(operators, ExecutionState.FINISHED);
    if (status == JobStatus.RUNNING
        && !operators.isEmpty()
        && working
            == operators.stream()
                .mapToInt(JobDetailsInfo.JobVertexDetailsInfo::getParallelism)
                .sum()) {
      return Optional.empty();
    }
    String wait =
        tasksIn(operators, ExecutionState.SCHEDULED) > 0
            ? "Its job waits for %d free slots; start task managers, or RESUME QUERY with a lower PARALLELISM"
                .formatted(
                    operators.stream()
                        .mapToInt(JobDetailsInfo.JobVertexDetailsInfo::getParallelism)
                        .max()
                        .orElseThrow())
            : "Flink is starting its tasks";
    return Optional.of(
        wait + lastFailure(job).map(cause -> ". They last failed with: " + cause).orElse(""));
  }

  private static int tasksIn(
      List<JobDetailsInfo.JobVertexDetailsInfo> operators, ExecutionState state) {
    return operators.stream()
        .mapToInt(operator -> operator.getTasksPerState().getOrDefault(state, 0))
        .sum();
  }

  /** Not from the job's result, which holds an exception that {@link Rest} cannot read. */
  private Optional<String> lastFailure(JobID job) throws InterruptedException {
    JobExceptionsMessageParameters parameters = new JobExceptionsMessageParameters();
    parameters.jobPathParameter.resolve(job);
    return rest.find(
            rest.client.sendRequest(
                JobExceptionsHeaders.getInstance(), parameters, EmptyRequestBody.getInstance()))
        .flatMap(history -> history.getExceptionHistory().getEntries().stream().findFirst())
        .map(entry -> Causes.ofJob(entry.getStacktrace()));
  }

  private List<TaskReport> tasks(JobID job) throws InterruptedException {
    return rest
        .find(rest.client.getAccumulators(job, Reports.class.getClassLoader()))
        .map(accumulators -> (List<?>) accumulators.get(Reports.NAME))
        .stream()
        .flatMap(List::stream)
        .map(TaskReport.class::cast)
        .toList();
  }

  private static JobMessageParameters parameters(JobID job) {
    JobMessageParameters parameters = new JobMessageParameters();
    parameters.jobPathParameter.resolve(job);
    return parameters;
  }
}
