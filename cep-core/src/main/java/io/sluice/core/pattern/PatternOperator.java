package io.sluice.core.pattern;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.LateMark;
import io.sluice.core.batch.Rows;
import io.sluice.core.batch.Values;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.Release;
import io.sluice.core.order.TimedOperator;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.SlotLongs;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * Runs a {@link PatternSpec}. It holds the CTI back to the earliest row that it may yet give.
 *
 * <p>A key whose last event was late has a clock that lags the stream's by as much, and its partial
 * matches run out by that clock.
 */
final class PatternOperator extends TimedOperator {
  /** Rows are taken in rounds whose state stays in the processor's nearest cache. */
  private static final int ROUND = 128;

  private final PatternSpec spec;
  private final KeyTable keys;
  private final Workspace workspace;
  private final PartitionTable partitions;
  private final Search search;
  private final boolean expires;
  private final EarliestTime expiries = new EarliestTime(this::expiryOf);
  private final EarliestTime heldRows = new EarliestTime(this::heldRowOf);
  private final int[] slots = new int[ROUND];
  private final RecentKeys recent;
  private final SlotLongs lags = new SlotLongs();
  private boolean anyLag;

  PatternOperator(PatternSpec spec, OperatorContext context, Receiver output) {
    super(Release.REACHED, spec.input(), spec.partition(), spec.outputFields(), context, output);
    this.spec = spec;
    keys = new KeyTable(Keys.fields(spec.input(), spec.partition()));
    workspace = new Workspace(spec, keys, context);
    partitions = new PartitionTable(workspace);
    search = new Search(workspace, buffer);
    recent = new RecentKeys(keys, partitions);
    expires = spec.within() != PatternSpec.ANY_LENGTH;
  }

  @Override
  protected boolean judgesLateEvents() {
    return true;
  }

  @Override
  protected void process(Batch batch, Column[] input, int from, int to) {
    Batch events = batch.startsOnly(from, to);
    anyLag |= events.late() != null;
    int size = events.size();
    Rows rows = events.rows();
    long[] times = events.starts();
    Column[] columns = rows.columnArray();
    Column[] key = Keys.columns(rows, spec.partition());
    search.prepare(columns, size);
    for (int first = 0, count; first < size; first += count) {
      count = Math.min(Math.min(ROUND, size - first), recent.room());
      keys.addAll(key, first, first + count, slots);
      partitions.reserve(keys.limit());
      recent.advance(events, first, slots, count);
      partitions.fetch(slots, count);
      workspace.format.pack(columns, times, first, count);
      takeRound(events, first, count);
      recent.forgetIfFull();
    }
    workspace.format.dropPacked();
  }

  private void takeRound(Batch events, int first, int count) {
    for (int i = 0; i < count; i++) {
      if (expires) {
        expireUpTo(events.dueAt(first + i));
      }
      if (slots[i] == SlotPool.NONE) {
        lose(events, first + i);
      } else if (search.mayStartAnywhere
          || !partitions.isUnused(slots[i])
          || search.mayStartAt(first + i)) {
        if (anyLag) {
          setClock(slots[i], events.starts()[first + i], events.dueAt(first + i));
        }
        Partition partition = partitions.open(slots[i]);
        search.take(partition, partition.append(i), first + i);
        changed(partition);
      }
    }
  }

  /**
   * Moves a key's own clock to the start of its next event, which comes at a time of the stream.
   */
  private void setClock(int slot, long start, long time) {
    if (start < time) {
      buffer.markLate(new LateMark(Math.min(time, heldRows.earliest(time))));
    }
    while (expires
        && lags.get(slot) > 0
        && spec.expiry(partitions.get(slot).earliestStart()) <= start) {
      expire(slot, expiryOf(slot));
    }
    lags.set(slot, time - start);
  }

  @Override
  protected void catchUp(long time) {
    expireUpTo(time);
  }

  @Override
  protected void end() {
    expireUpTo(Long.MAX_VALUE);
    int[] waiting = keys.slots(slot -> partitions.get(slot).hasWaitingMatch());
    expireInOrder(new ArrayList<>(Arrays.stream(waiting).boxed().toList()), NO_DEADLINE);
  }

  @Override
  protected long outputCti() {
    return Math.min(cti(), Math.max(buffer.lateBefore(), heldRows.earliest(cti())));
  }

  /** Time alone frees a held row only at this operator's own deadline. */
  @Override
  public long inputCtiFor(long outputCti) {
    return heldRows.earliest(outputCti) < outputCti ? NO_DEADLINE : outputCti;
  }

  @Override
  protected long ownDeadline() {
    return expiries.earliest(NO_DEADLINE);
  }

  @Override
  protected long ownBytes() {
    return keys.bytes()
        + keys.size() * partitions.bytesPerKey()
        + workspace.bytes
        + search.bytes()
        + recent.bytes();
  }

  @Override
  protected void write(int shard, StateWriter state) {
    int[] saved = keys.slots(slot -> keys.shard(slot) == shard && !partitions.get(slot).isIdle());
    keys.write(saved, state, slot -> search.write(partitions.get(slot), state));
    Arrays.stream(saved).forEach(slot -> state.writeLong(lags.get(slot)));
    state.writeLong(buffer.lateBefore());
    recent.write(shard, state);
  }

  @Override
  protected void read(StateReader state) {
    int[] saved = new int[state.readInt()];
    for (int index = 0; index < saved.length; index++) {
      int slot = keys.add(state.readList());
      saved[index] = slot;
      partitions.reserve(keys.limit());
      Partition partition = partitions.open(slot);
      search.read(partition, state);
      changed(partition);
    }
    if (state.isAtEnd()) {
      // Format 1 has no clocks of keys.
      recent.forgetThrough(cti());
      return;
    }
    for (int slot : saved) {
      lags.set(slot, state.readLong());
      anyLag |= lags.get(slot) > 0;
    }
    buffer.markLate(new LateMark(state.readLong()));
    recent.read(state);
  }

  private void expireUpTo(long time) {
    for (long due = expiries.earliest(time);
        due <= time && due != NO_DEADLINE;
        due = expiries.earliest(time)) {
      expireAt(due);
    }
  }

  /** Ends the partial matches whose time is up. */
  private void expireAt(long time) {
    List<Integer> mayGiveRows = new ArrayList<>();
    for (int slot = expiries.take(time); slot != SlotPool.NONE; slot = expiries.take(time)) {
      if (spec.showsTimeouts() || partitions.get(slot).hasWaitingMatch()) {
        mayGiveRows.add(slot);
      } else {
        expire(slot, time);
      }
    }
    expireInOrder(mayGiveRows, time);
  }

  /** Keys go in order, as slots differ after a restore. */
  private void expireInOrder(List<Integer> due, long time) {
    due.sort(Comparator.comparing(keys::box, Values.ORDER));
    for (int slot : due) {
      expire(slot, time);
    }
  }

  private void expire(int slot, long time) {
    Partition partition = partitions.open(slot);
    search.expire(partition, time == NO_DEADLINE ? time : time - lags.get(slot));
    changed(partition);
  }

  private void changed(Partition partition) {
    int slot = partition.keySlot;
    boolean holdsRows = spec.mayGivePartialRows() || partition.hasWaitingMatch();
    partitions.put(partition);
    if (expires) {
      watch(expiries, slot);
    }
    if (holdsRows) {
      watch(heldRows, slot);
    }
  }

  private void watch(EarliestTime times, int slot) {
    if (anyLag) {
      times.watchAnew(slot);
    } else {
      times.watch(slot);
    }
  }

  private long expiryOf(int slot) {
    long expiry = spec.expiry(partitions.get(slot).earliestStart());
    long lag = lags.get(slot);
    return lag > 0 && expiry > Long.MAX_VALUE - lag ? Long.MAX_VALUE : expiry + lag;
  }

  private long heldRowOf(int slot) {
    Partition partition = partitions.get(slot);
    return spec.mayGivePartialRows() ? partition.earliestStart() : partition.earliestEnd();
  }
}
