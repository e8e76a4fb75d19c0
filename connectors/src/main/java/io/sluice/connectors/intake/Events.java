package io.sluice.connectors.intake;

import io.sluice.connectors.format.decode.DecodedBatch;
import io.sluice.connectors.format.decode.FieldFault;
import io.sluice.connectors.spi.Position;
import io.sluice.core.batch.Rows;
import io.sluice.core.time.Admission;
import io.sluice.core.time.RowNotice;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Decoded events on their way to the time gate.
 *
 * @param later see {@link DecodedBatch#later}
 * @param payloads for each row, the text to show in an error
 * @param partitions for each row, the part of its source that it came from
 */
public record Events(
    Rows rows,
    @Nullable Rows later,
    List<FieldFault> faults,
    IntFunction<String> payloads,
    IntFunction<String> partitions) {
  public static Events of(DecodedBatch decoded) {
    return new Events(
        decoded.rows(),
        decoded.later(),
        decoded.faults(),
        row -> Problem.show(decoded.rowMessages().get(row).payload()),
        row -> decoded.rowMessages().get(row).position().map(Position::partition).orElse(""));
  }

  public Problem problem(Problem.Kind kind, String stream, RowNotice notice) {
    return new Problem(kind, stream, notice::reason, () -> payloads.apply(notice.row()));
  }

  /** Tells of the rows that no query sees. */
  public void reportLost(TimedStream stream, Admission admitted, Consumer<Problem> problems) {
    for (RowNotice notice : admitted.rejected()) {
      problems.accept(problem(Problem.Kind.REJECTED, stream.name(), notice));
    }
    if (stream.time().dropsLate()) {
      for (RowNotice notice : admitted.late()) {
        problems.accept(problem(Problem.Kind.LATE, stream.name(), notice));
      }
    }
  }
}
