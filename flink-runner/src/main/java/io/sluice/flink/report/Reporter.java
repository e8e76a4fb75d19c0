package io.sluice.flink.report;

import io.sluice.connectors.cluster.TaskReport;
import io.sluice.connectors.intake.Problem;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.jspecify.annotations.Nullable;

/** Counts what one task does, and publishes it. For the task's thread. */
public final class Reporter {
  /** As many as it may add between two heartbeats, at Flink's usual pace. */
  private static final int NOTICES_KEPT = 20;

  private static final double NOTICES_PER_SECOND = 2;

  private final String id = UUID.randomUUID().toString();
  private final Reports reports = new Reports();
  private final Map<Problem.Kind, Long> lost = new EnumMap<>(Problem.Kind.class);
  private List<TaskReport.Notice> notices = List.of();
  private double allowance = NOTICES_KEPT;
  private long refilledAt = System.nanoTime();

  public long rowsIn;
  public long rowsOut;
  public long stateBytes;
  public long backlog;
  public long cti = TaskReport.NO_INPUT;
  public @Nullable String trouble;
  public @Nullable String warning;

  public Reporter(RuntimeContext context) {
    context.addAccumulator(Reports.NAME, reports);
  }

  public void lost(Problem problem) {
    long number = lost.merge(problem.kind(), 1L, Long::sum);
    long now = System.nanoTime();
    allowance = Math.min(NOTICES_KEPT, allowance + (now - refilledAt) * 1e-9 * NOTICES_PER_SECOND);
    refilledAt = now;
    // A gap is rare, and no flood of bad messages may hide its cause.
    if (allowance >= 1 || problem.kind() == Problem.Kind.GAP) {
      allowance = Math.max(0, allowance - 1);
      TaskReport.Notice notice =
          new TaskReport.Notice(
              problem.kind(),
              number,
              problem.stream(),
              problem.reason().get(),
              problem.payload().get());
      notices =
          Stream.concat(
                  notices.stream().skip(notices.size() < NOTICES_KEPT ? 0 : 1), Stream.of(notice))
              .toList();
    }
  }

  public void publish() {
    reports.add(
        new TaskReport(
            id,
            rowsIn,
            rowsOut,
            stateBytes,
            backlog,
            cti,
            trouble,
            warning,
            Map.copyOf(lost),
            notices));
  }
}
