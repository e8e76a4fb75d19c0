package io.sluice.core.temporal;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.RowSelector;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.SingleInputOperator;
import io.sluice.core.operator.Stateful;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.state.TimedTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Runs a {@link TemporalFilterSpec}. */
final class TemporalFilterOperator extends SingleInputOperator
    implements Stateful, TimedTable.User {
  /** One tick looks at about so many rows, as all its changes are in the heap at once. */
  private static final int MOST_ROWS_PER_TICK = 1 << 16;

  private static final long UNTOLD = Long.MIN_VALUE;

  private record Change(int row, List<@Nullable Object> flags) {}

  private final TemporalFilterSpec spec;
  private final OperatorContext context;
  private final OutputBuffer buffer;
  private final RowSelector selector = new RowSelector();
  private final StepMargin margin = new StepMargin();
  private @Nullable FiledRows filed;
  private long cti = Long.MIN_VALUE;
  private long now = UNTOLD;

  /** The time as of which the rows that are still due were last given; with none, {@link #now}. */
  private long before = UNTOLD;

  TemporalFilterOperator(TemporalFilterSpec spec, OperatorContext context, Receiver output) {
    super(output);
    this.spec = spec;
    this.context = context;
    this.buffer = new OutputBuffer(spec.outputFields(), context, output);
  }

  @Override
  public void openTables(TimedTable.Opener opener) {
    filed = new FiledRows(spec, opener, context);
  }

  @Override
  public void accept(Batch batch) {
    Column[] input = batch.rows().columnArray();
    ColumnBuilder[] flags = ColumnBuilder.of(spec.flags(), batch.size());
    int[] selected = new int[batch.size()];
    int count = 0;
    for (int row = 0; row < batch.size(); row++) {
      rows().load(input, row, now);
      List<@Nullable Object> outcome = batch.isRemoval(row) ? leave() : enter();
      if (outcome != null) {
        for (int flag = 0; flag < flags.length; flag++) {
          flags[flag].set(count, outcome.get(flag));
        }
        selected[count++] = row;
      }
    }
    if (count == 0) {
      selector.skip(batch);
      return;
    }
    Rows passed = count == batch.size() ? batch.rows() : batch.rows().gather(selected, count);
    output.accept(selector.select(batch, selected, count, passed.beside(Rows.built(count, flags))));
  }

  @Override
  public void advance(long newCti) {
    cti = Math.max(cti, newCti);
    output.advance(cti);
  }

  @Override
  public void finish() {
    output.advance(cti);
  }

  @Override
  public long wallDeadline() {
    return rows().waiting.earliest();
  }

  /** If too many rows are due for one call, the deadline stays past. */
  @Override
  public void onWallClock(long time) {
    if (now == UNTOLD) {
      now = time;
      before = time;
    }
    if (time < now) {
      giveDue(Long.MAX_VALUE);
      stepBack(time);
    } else if (giveDue(MOST_ROWS_PER_TICK)) {
      margin.note(now, time);
      now = time;
      giveDue(MOST_ROWS_PER_TICK);
    }
    rows().settled.dropThrough(margin.safeTime(now));
  }

  @Override
  public byte[] snapshot(int shard) {
    StateWriter state = new StateWriter();
    if (shard == 0) {

      state.writeLong(now);
      state.writeLong(before);
      margin.write(state);
    }
    return state.toBytes();
  }

  @Override
  public void restore(int shard, int version, byte[] saved) {
    if (shard == 0) {
      StateReader state = new StateReader(saved);

      now = state.readLong();
      before = state.readLong();
      margin.read(state);
    }
  }

  private @Nullable List<@Nullable Object> enter() {
    rows().file(now, margin.safeTime(now));
    return rows().outcome(now, true);
  }

  /** The outcome with which the row was last given. One that is kept no more had its final one. */
  private @Nullable List<@Nullable Object> leave() {
    FiledRows rows = rows();
    if (rows.flipsBetween(before, now) && rows.unfile(before)) {
      return rows.outcome(before, false);
    }
    return rows.outcome(rows.unfile(now) ? now : rows.finalTime(now), false);
  }

  /** Says whether no row is due any more. */
  private boolean giveDue(long mostRows) {
    FiledRows rows = rows();
    for (long taken = 0; rows.waiting.earliest() <= now; ) {
      if (taken >= mostRows) {
        return false;
      }
      Rows due = rows.waiting.takeThrough(now);
      taken += due.size();
      refile(due, before, () -> true);
    }
    before = now;
    return true;
  }

  private void stepBack(long time) {
    FiledRows rows = rows();
    long from = now;
    margin.note(from, time);
    now = time;
    before = time;
    // In this order, since a row can go only from the second table to the first.
    for (TimedTable table : List.of(rows.waiting, rows.settled)) {
      table.forEach(
          some -> refile(some, from, () -> rows.flipsBetween(time, from) && rows.unfile(from)));
    }
  }

  /**
   * Files rows as of now, and gives their changes since another time as one update.
   *
   * @param isTaken says of each row, once it is loaded, whether it has been taken from its table
   */
  private void refile(Rows some, long since, BooleanSupplier isTaken) {
    FiledRows rows = rows();
    Column[] input = Arrays.copyOf(some.columnArray(), spec.input().size());
    List<Change> leaving = new ArrayList<>();
    List<Change> entering = new ArrayList<>();
    for (int row = 0; row < some.size(); row++) {
      rows.load(input, row, now);
      if (isTaken.getAsBoolean()) {
        rows.file(now, margin.safeTime(now));
        List<@Nullable Object> was = rows.outcome(since, false);
        List<@Nullable Object> is = rows.outcome(now, false);
        if (was != null && !was.equals(is)) {
          leaving.add(new Change(row, was));
        }
        if (is != null && !is.equals(was)) {
          entering.add(new Change(row, is));
        }
      }
    }
    buffer.beginUpdate();
    leaving.forEach(change -> give(input, change, true));
    entering.forEach(change -> give(input, change, false));
    buffer.advance(cti);
    context.checkAlive();
  }

  private void give(Column[] input, Change change, boolean removal) {
    int row = buffer.nextRow(input, change.row);
    for (int flag = 0; flag < change.flags.size(); flag++) {
      buffer.column(input.length + flag).set(row, change.flags.get(flag));
    }
    buffer.commit(Math.max(cti, 0), removal);
  }

  private FiledRows rows() {
    return requireNonNull(filed);
  }
}
