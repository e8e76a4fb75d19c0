package io.sluice.core.lookup;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.Receiver;
import java.util.Arrays;

/** Gives rows beside their partners in a table. The pairs of one row are one update. */
final class PairOutput {
  private final Receiver output;

  /** Whether the current update has given a row yet. */
  private boolean inUpdate;

  /** The rows of the current batch before this one have been looked at for {@link #inUpdate}. */
  private int seen;

  PairOutput(Receiver output) {
    this.output = output;
  }

  /** As {@link Rows#gather}, with no copy if these are all the rows, each once. */
  static Rows pick(Rows all, int[] rows, int count) {
    return isEachOnce(all.size(), rows, count) ? all : all.gather(rows, count);
  }

  /**
   * Takes the pairs of a batch as a {@link TableProbe.Sink} does. The last call for a batch has its
   * size as {@code complete}.
   */
  void give(Batch batch, int[] rows, Rows partners, int complete) {
    int count = partners.size();
    if (batch.continuations() == null
        && seen == 0
        && complete == batch.size()
        && isEachOnce(complete, rows, count)) {
      inUpdate = true;
      output.accept(batch.withRows(batch.rows().beside(partners)));
      return;
    }
    if (count <= Batch.PREFERRED_SIZE) {
      givePiece(batch, rows, partners, complete);
      return;
    }
    for (int from = 0; from < count; from += Batch.PREFERRED_SIZE) {
      int to = Math.min(count, from + Batch.PREFERRED_SIZE);
      givePiece(
          batch,
          Arrays.copyOfRange(rows, from, to),
          partners.slice(from, to),
          to < count ? rows[to] : complete);
    }
  }

  private void givePiece(Batch batch, int[] rows, Rows partners, int complete) {
    int count = partners.size();
    boolean[] continuations = null;
    for (int pair = 0; pair < count; pair++) {
      lookThrough(batch, rows[pair] + 1);
      if (inUpdate) {
        continuations = continuations == null ? new boolean[count] : continuations;
        continuations[pair] = true;
      }
      inUpdate = true;
    }
    lookThrough(batch, complete);
    boolean midUpdate =
        complete < batch.size()
            ? seen > complete || batch.continuesUpdate(complete)
            : batch.endsMidUpdate();
    seen = complete < batch.size() ? seen : 0;
    if (count > 0) {
      output.accept(
          batch
              .gather(rows, count, pick(batch.rows(), rows, count).beside(partners))
              .withContinuations(continuations)
              .withEndsMidUpdate(midUpdate));
    }
  }

  private void lookThrough(Batch batch, int end) {
    for (; seen < end; seen++) {
      inUpdate &= batch.continuesUpdate(seen);
    }
  }

  private static boolean isEachOnce(int size, int[] rows, int count) {
    if (count != size) {
      return false;
    }
    int differences = 0;
    for (int row = 0; row < count; row++) {
      differences |= rows[row] ^ row;
    }
    return differences == 0;
  }
}
