package io.sluice.connectors.intake;

import io.sluice.connectors.format.decode.DecodedBatch;
import io.sluice.connectors.format.decode.FieldFault;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.Position;
import io.sluice.core.batch.Rows;
import io.sluice.core.convert.Mismatch;
import io.sluice.core.time.Admission;
import io.sluice.core.time.RowNotice;
import java.lang.ref.SoftReference;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Decoded events on their way to the time gate.
 *
 * @param later see {@link DecodedBatch#later}
 * @param payloads for each row, the text to show in an error; null if the heap had no room to keep
 *     it
 * @param partitions for each row, the part of its source that it came from
 */
public record Events(
    Rows rows,
    @Nullable Rows later,
    List<FieldFault> faults,
    IntFunction<@Nullable String> payloads,
    IntFunction<String> partitions) {
  public static Events of(DecodedBatch decoded) {
    return of(decoded, null);
  }

  /** Of an event with no bad value, an error shows the part with the time field. */
  public static Events of(DecodedBatch decoded, @Nullable String timeField) {
    // Queries count the rows that wait for them, and these can be far larger.
    SoftReference<List<Message>> kept = new SoftReference<>(decoded.rowMessages());
    List<FieldFault> faults = decoded.faults();
    return new Events(
        decoded.rows(),
        decoded.later(),
        faults,
        row -> {
          List<Message> messages = kept.get();
          return messages == null ? null : excerpt(messages, row, faults, timeField);
        },
        row -> decoded.rowMessages().get(row).position().map(Position::partition).orElse(""));
  }

  public Problem problem(Problem.Kind kind, String stream, RowNotice notice) {
    IntFunction<@Nullable String> shown = payloads;
    return new Problem(kind, stream, notice::reason, () -> shown.apply(notice.row()));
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

  private static String excerpt(
      List<Message> messages, int row, List<FieldFault> faults, @Nullable String timeField) {
    Message message = messages.get(row);
    String reason =
        faults.stream()
            .filter(fault -> fault.row() == row)
            .map(FieldFault::reason)
            .findFirst()
            .orElse(timeField == null ? "" : Mismatch.missing().describe(timeField));
    return Excerpts.of(message.payload(), row - messages.indexOf(message), reason);
  }
}
