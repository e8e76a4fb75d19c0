package io.sluice.flink.exchange;

import io.sluice.connectors.intake.Problem;
import io.sluice.core.batch.Batch;
import io.sluice.core.operator.Receiver;
import java.time.Instant;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Keeps from an operator what is before its CTI. Each partition judges its events by its own CTI,
 * so one that was idle or has been added may give some that the others have passed.
 */
public final class LateFilter implements Receiver {
  private final String stream;
  private final Receiver output;
  private final Consumer<Problem> problems;
  private long cti;

  public LateFilter(String stream, long cti, Receiver output, Consumer<Problem> problems) {
    this.stream = stream;
    this.cti = cti;
    this.output = output;
    this.problems = problems;
  }

  @Override
  public void accept(Batch batch) {
    long[] starts = batch.starts();
    for (int row = 0; row < batch.size(); row++) {
      if (starts[row] < cti) {
        filter(batch);
        return;
      }
    }
    output.accept(batch);
  }

  @Override
  public void advance(long newCti) {
    cti = newCti;
    output.advance(cti);
  }

  @Override
  public void finish() {
    output.finish();
  }

  /** A late end edge closes its event at the CTI. */
  private void filter(Batch batch) {
    long[] starts = Arrays.copyOf(batch.starts(), batch.size());
    int[] kept = new int[batch.size()];
    int count = 0;
    for (int row = 0; row < batch.size(); row++) {
      if (starts[row] >= cti || batch.isEndEdge(row)) {
        starts[row] = Math.max(starts[row], cti);
        kept[count++] = row;
      } else {
        report(starts[row], cti);
      }
    }
    if (count > 0) {
      output.accept(batch.withStarts(starts).select(kept, count));
    }
  }

  private void report(long time, long passed) {
    problems.accept(
        new Problem(
            Problem.Kind.LATE,
            stream,
            () ->
                "The event at %s is late, as the CTI went on to %s while its partition was idle or did not exist; raise IDLE_TIMEOUT or CTI_DELAY"
                    .formatted(Instant.ofEpochMilli(time), Instant.ofEpochMilli(passed)),
            () -> null));
  }
}
