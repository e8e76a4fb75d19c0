package io.sluice.core.join;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LateMark;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Stateful;
import io.sluice.core.order.Release;
import io.sluice.core.order.TimeOrder;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.window.WindowTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs an {@link AsofJoinSpec}. Both inputs are taken in one order of time, in which a right event
 * has its place at its start plus the gap, before the left events of that time.
 */
final class AsofJoinOperator implements Operator, Stateful, WindowTable.User {
  private static final int LEFT = JoinRows.LEFT;
  private static final int RIGHT = JoinRows.RIGHT;
  private static final long NO_CTI = JoinOperator.NO_CTI;
  private static final long ENDED = JoinOperator.ENDED;

  private final Join join;
  private final long gap;
  private final @Nullable AsofHistory history;
  private final OperatorContext context;
  private final OutputBuffer buffer;
  private final AsofKeys keys;
  private final TimeOrder[] waiting;
  private final Column[] padding;
  private final long[] ctis = {NO_CTI, NO_CTI};

  /** No left event has come that starts at this time or later. */
  private long unseenFrom = NO_CTI;

  /** Whether the last left event was a removal, whose replacement belongs to the same update. */
  private boolean replacing;

  AsofJoinOperator(
      AsofJoinSpec spec, @Nullable AsofHistory history, OperatorContext context, Receiver output) {
    join = spec.join();
    gap = spec.gap();
    this.history = history;
    this.context = context;
    buffer = new OutputBuffer(join.outputFields(), context, output);
    keys = new AsofKeys(join, spec.ttl());
    waiting =
        new TimeOrder[] {
          new TimeOrder(join.left(), join.leftKeys(), Release.REACHED),
          new TimeOrder(join.right(), join.rightKeys(), Release.REACHED)
        };
    padding = Rows.nulls(join.right()).columnArray();
  }

  @Override
  public Receiver input(int port) {
    return new Receiver() {
      @Override
      public void accept(Batch batch) {
        take(port, points(batch, 0, batch.size()));
        advance(ctis[port]);
      }

      @Override
      public void advance(long cti) {
        reach(port, cti);
        replacing = false;
        if (clock() == ENDED) {
          buffer.finish();
        } else {
          buffer.advance(clock());
        }
      }

      @Override
      public void finish() {
        advance(ENDED);
      }
    };
  }

  /**
   * A late event waits as any other, unless the join has passed its place by the CTI that it met.
   */
  private void take(int port, Batch events) {
    if (port == LEFT) {
      for (int row = 0; row < events.size(); row++) {
        unseenFrom = Math.max(unseenFrom, events.starts()[row] + 1);
      }
      if (history != null) {
        history.changeLeft(events);
      }
    }
    List<Integer> corrections = new ArrayList<>();
    int from = 0;
    for (int row = 0; events.late() != null && row < events.size(); row++) {
      long start = events.starts()[row];
      if (events.isLate(row)
          && (port == LEFT ? start < shifted(ctis[RIGHT], gap) : start + gap <= ctis[LEFT])) {
        hold(port, events, from, row);
        from = row + 1;
        reach(port, events.dueAt(row));
        if (port == LEFT) {
          takeLateLeft(events, row);
        } else if (history == null) {
          takeLateRight(events, row);
        } else {
          corrections.add(row);
        }
      }
    }
    hold(port, events, from, events.size());
    if (history != null) {
      // Latest first, so that a backlog replaces a row once, and not once for each event before it.
      corrections.sort(Comparator.comparingLong(row -> -events.starts()[row]));
      corrections.forEach(row -> correct(history, events, row));
    }
  }

  private void hold(int port, Batch events, int from, int to) {
    if (from < to) {
      waiting[port].add(points(events, from, to).withLate(null));
    }
  }

  /** Only the corrections of another ASOF JOIN have removals, and they have no end edges. */
  private static Batch points(Batch events, int from, int to) {
    boolean[] removals = events.removals();
    Batch points = events.startsOnly(from, to);
    return removals == null ? points : points.withRemovals(Arrays.copyOfRange(removals, from, to));
  }

  /** Moves the CTI of a port, and takes the events before which nothing more can come. */
  private void reach(int port, long cti) {
    ctis[port] = Math.max(ctis[port], cti);
    long leftThrough = leftThrough();
    long rightThrough = Math.min(ctis[RIGHT], shifted(ctis[LEFT], -gap));
    for (int turns = 1; ; turns++) {
      long left = waiting[LEFT].earliest();
      long right = waiting[RIGHT].earliest();
      if (right != NO_DEADLINE && right <= rightThrough && right + gap <= left) {
        waiting[RIGHT].release(Math.min(rightThrough, shifted(left, -gap)), this::takeRight);
      } else if (left != NO_DEADLINE && left <= leftThrough) {
        waiting[LEFT].release(Math.min(leftThrough, shifted(right, gap - 1)), this::takeLeft);
      } else {
        break;
      }
      if (turns % Batch.PREFERRED_SIZE == 0) {
        context.checkAlive();
      }
    }
    long clock = clock();
    if (clock != NO_CTI && clock != ENDED) {
      keys.partitions.pass(clock);
      if (history != null) {
        history.pass(clock, gap);
      }
    }
  }

  /** The left events up to this time have been given. */
  private long leftThrough() {
    return Math.min(ctis[LEFT], shifted(ctis[RIGHT], gap - 1));
  }

  /** The CTI of the result. */
  private long clock() {
    return Math.min(ctis[LEFT], shifted(ctis[RIGHT], gap));
  }

  private static long shifted(long time, long millis) {
    return time == NO_CTI || time == ENDED ? time : time + millis;
  }

  private void takeLeft(Batch events, Column[] input, int from, int to) {
    Column[] key = Keys.columns(events.rows(), join.leftKeys());
    for (int row = from; row < to; row++) {
      long start = events.starts()[row];
      give(events, input, row, use(key, row, start));
    }
  }

  private void takeRight(Batch events, Column[] input, int from, int to) {
    Column[] key = Keys.columns(events.rows(), join.rightKeys());
    for (int row = from; row < to; row++) {
      long start = events.starts()[row];
      int slot = use(key, row, start + gap);
      if (slot != SlotPool.NONE) {
        replaceRight(slot, input, row, start);
      }
    }
  }

  /** The slot of a row's key, or none if that joins nothing. */
  private int use(Column[] key, int row, long time) {
    keys.partitions.pass(time);
    return Keys.canMatch(key, row) ? keys.partitions.use(key, row) : SlotPool.NONE;
  }

  private void replaceRight(int slot, Column[] input, int row, long start) {
    if (history != null) {
      history.add(latest(slot, start));
    }
    keys.setRight(slot, input, row, start);
  }

  private AsofHistory.Version latest(int slot, long end) {
    long start = keys.rightStart(slot);
    return new AsofHistory.Version(
        start == AsofKeys.NEVER ? null : keys.boxRight(slot), start, end);
  }

  /** Gives a left event with its key's latest right one. */
  private void give(Batch events, Column[] input, int row, int slot) {
    long start = events.starts()[row];
    boolean removal = events.isRemoval(row);
    beginLeft(removal);
    if (slot != SlotPool.NONE) {
      keys.leftStarts.advance(slot, start);
    }
    if (slot != SlotPool.NONE && keys.rightStart(slot) != AsofKeys.NEVER) {
      givePair(input, row, keys.right(), slot, start, removal);
    } else if (join.type().padsLeftRows()) {
      givePair(input, row, padding, 0, start, removal);
    }
  }

  private void beginLeft(boolean removal) {
    if (removal || !replacing) {
      buffer.beginUpdate();
    }
    replacing = removal;
  }

  private void givePair(
      Column[] left, int leftRow, Column[] right, int rightRow, long start, boolean removal) {
    int next = buffer.nextRow(left, leftRow);
    for (int column = 0; column < right.length; column++) {
      buffer.column(left.length + column).copy(next, right[column], rightRow);
    }
    buffer.commit(start, removal);
  }

  /** A version as one row; null where a left event has no row with it. */
  private Column @Nullable [] partner(AsofHistory.Version version) {
    List<@Nullable Object> values = version.values();
    if (values == null) {
      return join.type().padsLeftRows() ? padding : null;
    }
    return Rows.of(join.right(), List.of(values)).columnArray();
  }

  private void giveWith(Column @Nullable [] partner, Batch events, int row, boolean removal) {
    if (partner != null) {
      givePair(events.rows().columnArray(), row, partner, 0, events.starts()[row], removal);
    }
  }

  private void takeLateLeft(Batch events, int row) {
    Column[] key = Keys.columns(events.rows(), join.leftKeys());
    long start = events.starts()[row];
    int slot = use(key, row, start);
    markLate(events, row);
    if (slot == SlotPool.NONE || keys.rightStart(slot) <= start - gap) {
      give(events, events.rows().columnArray(), row, slot);
    } else if (history != null && start >= history.keptFrom()) {
      keys.leftStarts.advance(slot, start);
      beginLeft(events.isRemoval(row));
      giveWith(
          partner(history.versionAt(key, row, start - gap, keys.rightStart(slot))),
          events,
          row,
          events.isRemoval(row));
    } else {
      context.late(events, row, join.left());
    }
  }

  private void takeLateRight(Batch events, int row) {
    long start = events.starts()[row];
    int slot = use(Keys.columns(events.rows(), join.rightKeys()), row, start + gap);
    if (slot == SlotPool.NONE) {
      return;
    }
    if (keys.leftStarts.get(slot) >= start + gap) {
      context.late(events, row, join.right());
    }
    if (start >= keys.rightStart(slot)) {
      replaceRight(slot, events.rows().columnArray(), row, start);
    }
  }

  /**
   * Makes a late right event the partner of the left events from its time until the next right
   * one's.
   */
  private void correct(AsofHistory stored, Batch events, int row) {
    context.checkAlive();
    Column[] key = Keys.columns(events.rows(), join.rightKeys());
    long start = events.starts()[row];
    int slot = use(key, row, start + gap);
    if (slot == SlotPool.NONE) {
      return;
    }
    boolean isLatest = start >= keys.rightStart(slot);
    AsofHistory.Version old =
        isLatest ? latest(slot, ENDED) : stored.versionAt(key, row, start, keys.rightStart(slot));
    AsofHistory.Version now =
        new AsofHistory.Version(events.rows().box(row, join.right()), start, old.end());
    if (isLatest) {
      replaceRight(slot, events.rows().columnArray(), row, start);
    } else {
      stored.remove(old);
      stored.add(new AsofHistory.Version(old.values(), old.start(), start));
      stored.add(now);
    }

    long lastGiven = Math.min(keys.leftStarts.get(slot), leftThrough());
    if (lastGiven < start + gap) {
      return;
    }
    if (start + gap < stored.keptFrom()) {
      context.late(events, row, join.right());
    }
    if (!Objects.equals(old.values(), now.values())) {
      Batch changed =
          stored.leftEvents(
              key, row, start + gap, Math.min(shifted(old.end(), gap), lastGiven + 1));
      markLate(events, row);
      Column[] before = partner(old);
      Column[] after = partner(now);
      for (int each = 0; each < changed.size(); each++) {
        buffer.beginUpdate();
        giveWith(before, changed, each, true);
        giveWith(after, changed, each, false);
      }
    }
  }

  private void markLate(Batch events, int row) {
    buffer.markLate(new LateMark(clock(), requireNonNull(events.lateMark(row)).report()));
  }

  @Override
  public long deadline() {
    return Math.min(closingDeadline(), inputCtiFor(keys.partitions.deadline()));
  }

  @Override
  public long closingDeadline() {
    long left = waiting[LEFT].earliest();
    long right = waiting[RIGHT].earliest();
    return Math.min(lacking(left, shifted(left, 1 - gap)), lacking(shifted(right, gap), right));
  }

  /** The higher of the CTIs that the two ports need and have yet to reach. */
  private long lacking(long ofLeft, long ofRight) {
    return ofLeft == NO_DEADLINE
        ? NO_DEADLINE
        : Math.max(ofLeft > ctis[LEFT] ? ofLeft : NO_CTI, ofRight > ctis[RIGHT] ? ofRight : NO_CTI);
  }

  @Override
  public long inputCtiFor(long outputCti) {
    return shifted(outputCti, Math.max(0, -gap));
  }

  @Override
  public long stateBytes() {
    return waiting[LEFT].bytes() + waiting[RIGHT].bytes() + keys.partitions.bytes() + keys.bytes();
  }

  @Override
  public void openTables(WindowTable.Opener opener) {
    if (history != null) {
      history.openTables(opener, Math.max(unseenFrom, shifted(clock(), 1)));
    }
  }

  @Override
  public void flush() {
    if (history != null) {
      history.flush();
    }
  }

  @Override
  public byte[] snapshot(int shard) {
    StateWriter state = new StateWriter();
    state.writeLong(unseenFrom);
    for (int port = LEFT; port <= RIGHT; port++) {
      state.writeLong(ctis[port]);
      waiting[port].write(shard, state);
    }
    keys.partitions.write(shard, state);
    return state.toBytes();
  }

  @Override
  public void restore(int shard, int version, byte[] saved) {
    StateReader state = new StateReader(saved);
    unseenFrom = Math.max(unseenFrom, state.readLong());
    for (int port = LEFT; port <= RIGHT; port++) {
      ctis[port] = Math.max(ctis[port], state.readLong());
      waiting[port].read(state);
    }
    keys.partitions.read(state);
  }
}
