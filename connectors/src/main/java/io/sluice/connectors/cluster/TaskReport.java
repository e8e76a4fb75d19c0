package io.sluice.connectors.cluster;

import io.sluice.connectors.intake.Problem;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one task of a job has done since it was started.
 *
 * @param id differs for each start
 * @param cti of a task that reads a stream; {@link #NO_INPUT} for the others
 * @param trouble what it waits for
 * @param warning what its user should know besides
 * @param lost how many events it has left out
 * @param notices the latest that it has told of
 */
public record TaskReport(
    String id,
    long rowsIn,
    long rowsOut,
    long stateBytes,
    long backlog,
    long cti,
    @Nullable String trouble,
    @Nullable String warning,
    Map<Problem.Kind, Long> lost,
    List<Notice> notices)
    implements Serializable {
  public static final long NO_INPUT = Long.MAX_VALUE;

  /** The {@code number}-th event of its kind that the task has left out, counting from 1. */
  public record Notice(
      Problem.Kind kind,
      long number,
      @Nullable String stream,
      String reason,
      @Nullable String payload)
      implements Serializable {

    public Problem problem() {
      return new Problem(kind, stream, () -> reason, () -> payload);
    }
  }
}
