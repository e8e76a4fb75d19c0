package io.sluice.core.lookup;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.join.HeldTable;
import io.sluice.core.join.Join;
import io.sluice.core.operator.JoinCondition;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Stateful;
import io.sluice.core.order.ProbeOrder;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs a {@link UnidirectionalJoinSpec}. */
final class UnidirectionalJoinOperator implements Operator, Stateful {
  private static final long NO_CTI = Long.MIN_VALUE;
  private static final long ENDED = Long.MAX_VALUE;

  /** Up to so many rows of a key are tested together with those of other events. */
  private static final int FEW_ROWS = 32;

  private final Join join;
  private final int eventPort;
  private final boolean hasLifetimes;
  private final int enough;
  private final JoinCondition.@Nullable Matcher condition;
  private final OperatorContext context;
  private final Receiver output;
  private final HeldTable table;
  private final ProbeOrder waiting;
  private final TableAnswers answers;
  private final long[] ctis = {NO_CTI, NO_CTI};
  private long passedOn = NO_CTI;
  private boolean gaveRows;
  private int rowsUnchecked;

  UnidirectionalJoinOperator(
      UnidirectionalJoinSpec spec, OperatorContext context, Receiver output) {
    PartnerSummary summary = spec.probe().summary();
    this.join = spec.probe().join();
    this.eventPort = spec.eventPort();
    this.hasLifetimes = spec.probe().pinning() == TemporalJoinSpec.Pinning.EDGES;
    this.condition = join.condition() == null ? null : join.condition().create(context);
    this.enough = summary == null ? PartnerSummary.ALL_PARTNERS : summary.enough();
    this.context = context;
    this.output = output;
    this.table = new HeldTable(join);
    this.waiting =
        new ProbeOrder(
            List.of(join.left(), join.right()),
            List.of(join.leftKeys(), join.rightKeys()),
            spec.order(),
            this::apply);
    this.answers = new TableAnswers(spec.probe(), this::match, context, output);
  }

  @Override
  public Receiver input(int port) {
    return new Receiver() {
      @Override
      public void accept(Batch batch) {
        if (port == eventPort) {
          waiting.addEvents(batch);
        } else {
          waiting.addChanges(batch);
        }
        if (!batch.endsMidUpdate()) {
          catchUp();
        }
      }

      @Override
      public void advance(long cti) {
        ctis[port] = Math.max(ctis[port], cti);
        catchUp();
      }

      @Override
      public void finish() {
        advance(ENDED);
      }
    };
  }

  private void catchUp() {
    long clock = Math.min(ctis[0], ctis[1]);
    if (clock == NO_CTI) {
      return;
    }
    waiting.release(clock, this::give);
    table.freeDropped();
    if (clock == ENDED) {
      output.finish();
    } else if (clock > passedOn || gaveRows) {
      // An unchanged CTI still ends an update whose last rows had no partner.
      passedOn = clock;
      gaveRows = false;
      output.advance(clock);
    }
  }

  /** Events that were restored have the marks of a lifetime, even if they are points. */
  private void give(Batch events) {
    gaveRows = true;
    answers.give(hasLifetimes ? events : events.withEnds(null).withClosedArrivals(null));
    table.freeDropped();
  }

  private void match(Batch events, TableProbe.Sink sink) {
    PairCandidates candidates =
        new PairCandidates(join, condition, table::gather, context, events.rows(), sink);
    for (int row = 0; row < events.size(); row++) {
      waiting.applyChangesBefore(events, row);
      int slot = table.first(events, row);
      if (condition != null && enough != PartnerSummary.ALL_PARTNERS && areMany(slot)) {
        search(events.rows(), row, slot, condition, candidates);
        continue;
      }
      int most = condition == null ? enough : PartnerSummary.ALL_PARTNERS;
      for (int found = 0; slot != HeldTable.NO_ROW && found < most; found++) {
        candidates.add(row, slot);
        slot = table.next(slot);
      }
    }
    candidates.flush(events.size());
  }

  private boolean areMany(int first) {
    int slot = first;
    for (int seen = 0; seen < FEW_ROWS && slot != HeldTable.NO_ROW; seen++) {
      slot = table.next(slot);
    }
    return slot != HeldTable.NO_ROW;
  }

  /** Tests ever more rows at once, and stops when enough have passed. */
  private void search(
      Rows events, int row, int first, JoinCondition.Matcher matcher, PairCandidates candidates) {
    int slot = first;
    int found = 0;
    for (int size = 4;
        slot != HeldTable.NO_ROW && found < enough;
        size = Math.min(4 * size, Batch.PREFERRED_SIZE)) {
      int[] slots = new int[size];
      int count = 0;
      for (; count < size && slot != HeldTable.NO_ROW; slot = table.next(slot)) {
        slots[count++] = slot;
      }
      int[] rows = new int[count];
      Arrays.fill(rows, row);
      int[] passed = new int[count];
      int passedCount =
          matcher.select(events.gather(rows, count).beside(table.gather(slots, count)), passed);
      for (int pair = 0; pair < passedCount && found < enough; pair++, found++) {
        candidates.add(row, slots[passed[pair]]);
      }
      countWork(count);
    }
  }

  private void apply(Batch changes, int from, int to) {
    table.apply(changes, from, to);
    countWork(to - from);
  }

  private void countWork(int rows) {
    rowsUnchecked += rows;
    if (rowsUnchecked > Batch.PREFERRED_SIZE) {
      rowsUnchecked = 0;
      context.checkAlive();
    }
  }

  @Override
  public long deadline() {
    return waiting.deadline();
  }

  @Override
  public long stateBytes() {
    return table.bytes() + waiting.bytes() + answers.pinned.bytes();
  }

  @Override
  public byte[] snapshot(int shard) {
    StateWriter state = new StateWriter();
    Arrays.stream(ctis).forEach(state::writeLong);
    table.write(shard, state);
    waiting.write(shard, state);
    state.writeBytes(answers.pinned.snapshot(shard));
    return state.toBytes();
  }

  @Override
  public void restore(int shard, int version, byte[] saved) {
    StateReader state = new StateReader(saved);
    Arrays.setAll(ctis, port -> Math.max(ctis[port], state.readLong()));
    table.read(state);
    waiting.read(state);
    answers.pinned.restore(shard, version, state.readBytes());
  }
}
