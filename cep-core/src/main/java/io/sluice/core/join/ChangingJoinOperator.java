package io.sluice.core.join;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.UpdateMerge;
import io.sluice.core.state.Expiries;
import io.sluice.core.state.HeldRows;
import io.sluice.core.state.Keys;
import io.sluice.core.state.MovingExpiries;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link ChangingJoinSpec}. The removals of an update are taken at once and its insertions
 * when it is complete, so that no row that enters meets one that leaves.
 */
final class ChangingJoinOperator extends JoinOperator implements UpdateMerge.Consumer {
  private final long ttl;
  private final @Nullable UpdateMerge waiting;
  private final EqualRows[] equalRows = new EqualRows[2];
  private final JoinChanges changes;
  private final HeldRows<SideInput> entering = new HeldRows<>();
  private final long[] latestStarts = {NO_CTI, NO_CTI};

  /** For each port, the batches that are being released in order of time. */
  private final List<Map<Batch, SideInput>> released = List.of(new HashMap<>(), new HashMap<>());

  private boolean inUpdate;
  private long time;
  private long cause;

  ChangingJoinOperator(ChangingJoinSpec spec, OperatorContext context, Receiver output) {
    super(
        new JoinRows(spec.join(), unused -> new MovingExpiries(), unused -> new MovingExpiries()),
        context,
        output);
    Join join = spec.join();
    ttl = spec.ttl();
    waiting =
        spec.usesTime()
            ? new UpdateMerge(
                List.of(join.left(), join.right()),
                List.of(join.leftKeys(), join.rightKeys()),
                spec.mode() == ChangingJoinSpec.Mode.ORDERED_SAME_STREAM,
                spec.inTurn())
            : null;
    Arrays.setAll(equalRows, port -> new EqualRows(rows.side(port), rows.keys));
    changes = new JoinChanges(rows, join.condition(), result, context);
  }

  @Override
  void take(int port, Batch batch) {
    if (waiting != null) {
      waiting.add(port, batch);
      return;
    }
    SideInput input = new SideInput(port, batch, rows.side(port));
    boolean onlyEnter = batch.removals() == null && batch.continuations() == null;
    for (int row = 0; row < batch.size(); row++) {
      if (!batch.continuesUpdate(row)) {
        completeUpdate();
      }
      takeRow(input, row, onlyEnter && row + 1 < batch.size());
    }
  }

  @Override
  public void takeRow(int port, Batch batch, Column[] columns, int row) {
    SideInput input = released.get(port).get(batch);
    if (input == null) {
      input = new SideInput(port, batch, rows.side(port));
      released.get(port).put(batch, input);
    }
    takeRow(input, row, false);
  }

  private void takeRow(SideInput input, int row, boolean isWholeUpdate) {
    Batch batch = input.batch;
    if (batch.isEndEdge(row)) {
      return;
    }
    if (!inUpdate) {
      long start = batch.starts()[row];
      inUpdate = true;
      cause = batch.arrival(row);
      time = waiting != null ? start : Math.max(start, clock());
      latestStarts[input.port] = Math.max(latestStarts[input.port], start);
      forgetUnused(waiting != null ? start : unorderedTime());
    }
    int key = rows.keySlot(input, row);
    if (batch.isRemoval(row)) {
      leave(input, row, key);
    } else if (isWholeUpdate) {
      enter(input, row, key);
    } else {
      entering.add(input, row, key);
    }
  }

  @Override
  public void completeUpdate() {
    if (inUpdate) {
      inUpdate = false;
      for (int i = 0; i < entering.size(); i++) {
        enter(entering.input(i), entering.row(i), entering.keySlot(i));
      }
      entering.clear();
      changes.endUpdate(time, cause);
    }
  }

  private void leave(SideInput input, int row, int key) {
    int port = input.port;
    int slot = equalRows[port].find(input.stored, row, key);
    if (slot == SlotPool.NONE) {
      cancelEntering(input, row, key);
      return;
    }
    changes.rowLeaves(port, slot);
    if (input.joins(row)) {
      KeyLists others = rows.side(JoinRows.other(port)).lists;
      for (int partner = others.first(key);
          partner != KeyLists.END;
          partner = others.next(partner)) {
        changes.candidateLeaves(port, slot, partner);
      }
    }
    drop(port, slot);
  }

  /** Takes out the first entering row of the same port that has these values, if there is one. */
  private void cancelEntering(SideInput input, int row, int keySlot) {
    for (int i = 0; i < entering.size(); i++) {
      if (entering.input(i).port == input.port
          && entering.keySlot(i) == keySlot
          && Keys.equal(entering.input(i).stored, entering.row(i), input.stored, row)) {
        entering.remove(i);
        return;
      }
    }
  }

  private void enter(SideInput input, int row, int key) {
    int port = input.port;
    JoinSide own = rows.side(port);
    boolean joins = input.joins(row);
    if (!joins && !own.outer) {
      return;
    }
    int slot = own.add(key, own.lists.last(key), input.stored, row, time);
    own.expiries.set(slot, ttl == StateTtl.FOREVER ? Expiries.NEVER : time + ttl);
    equalRows[port].add(slot);
    changes.rowEnters(port, slot);
    if (joins) {
      JoinSide other = rows.side(JoinRows.other(port));
      for (int partner = other.lists.first(key);
          partner != KeyLists.END;
          partner = other.lists.next(partner)) {
        changes.candidateEnters(port, slot, partner);
        if (ttl != StateTtl.FOREVER && other.expiries.get(partner) < time + ttl) {
          other.expiries.set(partner, time + ttl);
        }
      }
    }
  }

  private void drop(int port, int slot) {
    equalRows[port].remove(slot);
    rows.side(port).expiries.set(slot, Expiries.NEVER);
    rows.side(port).drop(slot);
  }

  /** The time of the input that is behind, where updates are not put in order. */
  private long unorderedTime() {
    return Math.min(timeOf(JoinRows.LEFT), timeOf(JoinRows.RIGHT));
  }

  private long timeOf(int port) {
    return Math.max(cti(port), latestStarts[port]);
  }

  private void forgetUnused(long now) {
    for (int port = JoinRows.LEFT; ttl != StateTtl.FOREVER && port <= JoinRows.RIGHT; port++) {
      Expiries expiries = rows.side(port).expiries;
      for (int slot = expiries.poll(now); slot != SlotPool.NONE; slot = expiries.poll(now)) {
        drop(port, slot);
      }
    }
  }

  @Override
  void catchUp(long clock) {
    completeUpdate();
    if (waiting != null) {
      waiting.release(clock, this);
      released.forEach(Map::clear);
    }
    forgetUnused(waiting != null ? clock : unorderedTime());
    changes.give();
  }

  @Override
  public long deadline() {
    return Math.min(rows.earliestExpiry(), waiting == null ? NO_DEADLINE : waiting.earliest());
  }

  @Override
  public long stateBytes() {
    return rows.bytes()
        + equalRows[JoinRows.LEFT].bytes()
        + equalRows[JoinRows.RIGHT].bytes()
        + changes.bytes()
        + (waiting == null ? 0 : waiting.bytes());
  }

  @Override
  void write(int shard, StateWriter state) {
    Arrays.stream(latestStarts).forEach(state::writeLong);
    if (waiting != null) {
      waiting.write(shard, state);
    }
  }

  @Override
  void read(StateReader state) {
    Arrays.setAll(latestStarts, port -> Math.max(latestStarts[port], state.readLong()));
    if (waiting != null) {
      waiting.read(state);
    }
  }
}
