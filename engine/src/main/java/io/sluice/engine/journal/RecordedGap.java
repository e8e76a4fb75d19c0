package io.sluice.engine.journal;

import com.google.common.base.Ascii;
import io.sluice.connectors.intake.Problem;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.time.Instant;
import java.util.stream.LongStream;

/**
 * A place in a stream at which events may be missing.
 *
 * @param from with {@code to}, the wall time in which they would have arrived
 * @param earliest with {@code latest}, the times that they are taken to have had
 * @param event how many events the stream's journal had before it
 */
public record RecordedGap(
    long from, long to, long earliest, long latest, long event, String cause) {
  private static final int LONGEST_CAUSE = 300;

  public RecordedGap {
    cause = Ascii.truncate(cause, LONGEST_CAUSE, "...");
  }

  public Problem toProblem(String stream) {
    String reason =
        "events from %s to %s may be missing, as %s"
            .formatted(Instant.ofEpochMilli(from), Instant.ofEpochMilli(to), cause);
    return new Problem(Problem.Kind.GAP, stream, () -> reason, () -> null);
  }

  /** One that covers this and a later one, with the later one's cause. */
  RecordedGap through(RecordedGap later) {
    return new RecordedGap(
        Math.min(from, later.from),
        Math.max(to, later.to),
        Math.min(earliest, later.earliest),
        Math.max(latest, later.latest),
        later.event,
        later.cause);
  }

  static RecordedGap read(StateReader state) {
    return new RecordedGap(
        state.readLong(),
        state.readLong(),
        state.readLong(),
        state.readLong(),
        state.readLong(),
        state.readText());
  }

  void write(StateWriter state) {
    LongStream.of(from, to, earliest, latest, event).forEach(state::writeLong);
    state.writeText(cause);
  }
}
