package io.sluice.planner.plan;

import com.google.common.primitives.Longs;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.window.WindowSeriesSpec;
import io.sluice.core.window.WindowSpec;
import io.sluice.planner.spill.ExternalSort;
import io.sluice.planner.spill.HeldState;
import io.sluice.planner.spill.SpillContext;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gives the rows of a plain SELECT to a streaming operator that uses time. History is not sorted by
 * time, so the operator gets no CTI before the last row has been read. Once windows have outgrown
 * their memory, the other rows are sorted and then given with CTIs, so that windows close in turn.
 */
final class TimedInput implements AutoCloseable {
  private static final long BYTES_PER_EVENT = 256;

  private final SpillContext run;
  private final OperatorSpec spec;
  private final Receiver input;
  private final HeldState state;
  private @Nullable ExternalSort waiting;
  private long arrivals;
  private long cti = Long.MIN_VALUE;

  TimedInput(SpillContext run, OperatorSpec spec, Receiver input, HeldState state) {
    this.run = run;
    this.spec = spec;
    this.input = input;
    this.state = state;
  }

  void add(Batch batch) {
    if (batch.hasLifetimes()) {
      // Edges keep their numbers.
      input.accept(batch);
      arrivals += batch.size();
    } else if (spec instanceof WindowSpec windows) {
      inPieces(batch, piece -> giveOrSort(piece, windows));
    } else if (spec instanceof WindowSeriesSpec) {
      // The results of windows come in order, so none need wait.
      inPieces(batch, this::giveInOrder);
    } else {
      give(batch);
    }
  }

  /** Called after the last row, with the time that the streams have reached. */
  void finish(long clock) {
    if (waiting != null) {
      waiting.give(batch -> inPieces(batch, this::giveInOrder));
    }
    close();
    advance(clock);
    input.finish();
  }

  @Override
  public void close() {
    if (waiting != null) {
      waiting.close();
    }
  }

  private void giveOrSort(Batch batch, WindowSpec windows) {
    if (waiting == null && run.mustSpill(state)) {
      List<SortKey> byTime = List.of(new SortKey(windows.input().size(), false, false));
      waiting = new ExternalSort(run, windows.input(), byTime, Long.MAX_VALUE);
    }
    if (waiting == null) {
      give(batch);
    } else {
      waiting.add(batch);
    }
  }

  private void giveInOrder(Batch batch) {
    give(batch);
    advance(batch.starts()[batch.size() - 1]);
  }

  /** The windows of one whole batch could outgrow a small memory. */
  private void inPieces(Batch batch, Consumer<Batch> pieces) {
    int most = (int) Longs.constrainToRange(run.smallestShare() / BYTES_PER_EVENT, 1, batch.size());
    for (int from = 0; from < batch.size(); from += most) {
      int to = Math.min(batch.size(), from + most);
      pieces.accept(batch.select(RowArrays.range(from, to), to - from));
    }
  }

  /** Makes each row an event of its own, numbered as it comes. */
  private void give(Batch batch) {
    input.accept(new Batch(batch.rows(), batch.starts()).withArrivalsFrom(arrivals));
    arrivals += batch.size();
  }

  private void advance(long time) {
    if (time > cti) {
      cti = time;
      input.advance(time);
    }
  }
}
