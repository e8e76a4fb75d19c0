package io.sluice.core.lookup;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.join.Join;
import io.sluice.core.operator.LookupTable;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Stateful;
import io.sluice.core.state.SlotPool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Runs a {@link TemporalJoinSpec}. Its snapshots have only the pinned partners. */
final class TemporalJoinOperator implements Operator, Receiver, Stateful, TableCopy.User {
  private final Join join;
  private final TemporalJoinSpec.Pinning pinning;
  private final OperatorContext context;
  private final Receiver output;
  private final PairOutput pairs;
  private final PinnedAnswers pinned = new PinnedAnswers();
  private final Receiver changes = Receiver.untimed(batch -> probe().apply(batch), () -> {});
  private @Nullable TableProbe probe;

  TemporalJoinOperator(TemporalJoinSpec spec, OperatorContext context, Receiver output) {
    this.output = output;
    this.join = spec.join();
    this.pinning = spec.pinning();
    this.context = context;
    this.pairs = new PairOutput(output);
  }

  @Override
  public void openCopy(TableCopy.Opener opener) {
    probe = new TableProbe(join, opener.open(join.right(), join.rightKeys().size()), context);
  }

  @Override
  public Receiver input(int port) {
    return port == TemporalJoinSpec.TABLE_PORT ? changes : this;
  }

  @Override
  public void accept(Batch batch) {
    if (pinning == TemporalJoinSpec.Pinning.NONE) {
      probe()
          .match(
              batch.rows(),
              (rows, partners, complete) -> pairs.give(batch, rows, partners, complete));
    } else {
      new PinnedBatch(batch).join();
    }
  }

  @Override
  public void advance(long cti) {
    output.advance(cti);
  }

  @Override
  public void finish() {
    output.finish();
  }

  @Override
  public long stateBytes() {
    return pinned.bytes();
  }

  @Override
  public long cacheBytes() {
    return probe().bytes();
  }

  @Override
  public byte[] snapshot(int shard) {
    return pinned.snapshot(shard);
  }

  @Override
  public void restore(int shard, int version, byte[] saved) {
    pinned.restore(shard, version, saved);
  }

  private TableProbe probe() {
    return requireNonNull(probe, "The host has not opened the copy of the table");
  }

  /**
   * A batch in which some rows are pinned, and some get the partners that they were pinned with.
   */
  private final class PinnedBatch {
    private final Batch batch;

    /** The rows that meet the table. */
    private final int[] entering;

    private final List<List<@Nullable Object>> given = new ArrayList<>();
    private int[] givenRows = {};
    private List<List<@Nullable Object>> found = new ArrayList<>();
    private int nextRow;
    private int nextEntering;

    /** An end edge whose start came before the query began has no pin, and so meets the table. */
    PinnedBatch(Batch batch) {
      this.batch = batch;
      Set<Long> opened = new HashSet<>();
      int[] rows = new int[batch.size()];
      int count = 0;
      for (int row = 0; row < batch.size(); row++) {
        if (isStartEdge(row)) {
          opened.add(batch.arrival(row));
        }
        boolean closes =
            batch.isEndEdge(row)
                && (opened.remove(batch.closedArrival(row)) || pinned.has(pinOf(row)));
        if (!batch.isRemoval(row) && !closes) {
          rows[count++] = row;
        }
      }
      this.entering = Arrays.copyOf(rows, count);
    }

    void join() {
      probe().match(PairOutput.pick(batch.rows(), entering, entering.length), this::take);
      releaseBefore(batch.size());
      flush();
    }

    private void take(int[] rows, Rows partners, int complete) {
      for (int pair = 0; pair < partners.size(); pair++) {
        enterBefore(rows[pair]);
        found.add(partners.box(pair, join.right()));
      }
      enterBefore(complete);
    }

    private void enterBefore(int end) {
      for (; nextEntering < end; nextEntering++) {
        int row = entering[nextEntering];
        releaseBefore(row);
        if (pinning == TemporalJoinSpec.Pinning.REMOVALS || isStartEdge(row)) {
          pinned.pin(pinOf(row), new LookupTable.Answer(found, null));
        }
        giveNext(found);
        found = new ArrayList<>();
      }
    }

    private void releaseBefore(int end) {
      while (nextRow < end) {
        LookupTable.Answer answer = pinned.release(pinOf(nextRow));
        giveNext(answer == null ? List.of() : answer.rows());
      }
    }

    private void giveNext(List<List<@Nullable Object>> partners) {
      if (given.size() >= Batch.PREFERRED_SIZE) {
        flush();
      }
      int size = given.size() + partners.size();
      if (size > givenRows.length) {
        givenRows = Arrays.copyOf(givenRows, SlotPool.capacityFor(size));
      }
      Arrays.fill(givenRows, given.size(), size, nextRow++);
      given.addAll(partners);
    }

    private void flush() {
      pairs.give(batch, givenRows, Rows.of(join.right(), given), nextRow);
      given.clear();
      context.checkAlive();
    }

    private boolean isStartEdge(int row) {
      return batch.end(row) == Batch.OPEN && !batch.isEndEdge(row);
    }

    private List<@Nullable Object> pinOf(int row) {
      return pinning == TemporalJoinSpec.Pinning.REMOVALS
          ? batch.rows().box(row, join.left())
          : Collections.<@Nullable Object>singletonList(
              batch.isEndEdge(row) ? batch.closedArrival(row) : batch.arrival(row));
    }
  }
}
