package io.sluice.engine.cluster;

import io.sluice.connectors.cluster.JobReport;
import io.sluice.connectors.cluster.TaskReport;
import io.sluice.connectors.intake.Problem;
import io.sluice.core.time.TimeGate;
import io.sluice.engine.api.QueryStatus;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Turns what a job's tasks report into its row of {@code sys.queries}, and rows of {@code
 * sys.errors}.
 */
final class JobWatch {
  private final Consumer<Problem> errors;

  /** For each task, how many of its losses have been told of. */
  private Map<String, Map<Problem.Kind, Long>> told = Map.of();

  private volatile JobReport last =
      new JobReport(
          JobReport.Phase.STARTING,
          "The cluster has yet to be asked about it",
          Optional.empty(),
          List.of());

  /** Idle tasks report none, so it stays as it was while all are idle. */
  private volatile long cti = TimeGate.NO_CTI;

  JobWatch(Consumer<Problem> errors) {
    this.errors = errors;
  }

  void take(JobReport report) {
    Map<String, Map<Problem.Kind, Long>> now = new HashMap<>();
    for (TaskReport task : report.tasks()) {
      task.lost().keySet().forEach(kind -> tell(task, kind));
      now.put(task.id(), task.lost());
    }
    if (!now.isEmpty()) {
      told = now;
    }
    report.tasks().stream()
        .mapToLong(TaskReport::cti)
        .filter(each -> each != TaskReport.NO_INPUT)
        .min()
        .ifPresent(lowest -> cti = lowest);
    last = report;
  }

  private void tell(TaskReport task, Problem.Kind kind) {
    long before = told.getOrDefault(task.id(), Map.of()).getOrDefault(kind, 0L);
    List<TaskReport.Notice> fresh =
        task.notices().stream()
            .filter(notice -> notice.kind() == kind && notice.number() > before)
            .toList();
    fresh.forEach(notice -> errors.accept(notice.problem()));
    long withheld = task.lost().getOrDefault(kind, 0L) - before - fresh.size();
    if (withheld > 0) {
      errors.accept(Problem.withheld(kind, null, withheld));
    }
  }

  boolean isStarting() {
    return last.phase() == JobReport.Phase.STARTING;
  }

  /** What it waits for. */
  Optional<String> trouble() {
    JobReport report = last;
    return report.phase() == JobReport.Phase.STARTING
        ? Optional.ofNullable(report.problem())
        : first(report, TaskReport::trouble);
  }

  /** A query that has had no event has nothing to be warned of. */
  Optional<String> warning() {
    return counts().rowsIn() == 0 ? Optional.empty() : first(last, TaskReport::warning);
  }

  QueryStatus.Counts counts() {
    List<TaskReport> tasks = last.tasks();
    return new QueryStatus.Counts(
        sum(tasks, TaskReport::rowsIn),
        sum(tasks, TaskReport::rowsOut),
        sum(tasks, task -> task.lost().getOrDefault(Problem.Kind.REJECTED, 0L)),
        sum(tasks, task -> task.lost().getOrDefault(Problem.Kind.ROW_ERROR, 0L)),
        sum(tasks, task -> task.lost().getOrDefault(Problem.Kind.LATE, 0L)),
        sum(tasks, TaskReport::stateBytes),
        sum(tasks, TaskReport::backlog));
  }

  @Nullable Long cti() {
    long lowest = cti;
    return lowest == TimeGate.NO_CTI || last.tasks().isEmpty() ? null : lowest;
  }

  private static Optional<String> first(
      JobReport report, Function<TaskReport, @Nullable String> text) {
    return report.tasks().stream().map(text).filter(Objects::nonNull).sorted().findFirst();
  }

  private static long sum(List<TaskReport> tasks, ToLongFunction<TaskReport> count) {
    return tasks.stream().mapToLong(count).sum();
  }
}
