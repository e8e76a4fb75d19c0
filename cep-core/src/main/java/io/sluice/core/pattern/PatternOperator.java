package io.sluice.core.pattern;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.Rows;
import io.sluice.core.batch.Values;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.order.Release;
import io.sluice.core.order.TimedOperator;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.Keys;
import io.sluice.core.state.LingeringKeys;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Runs a {@link PatternSpec}. It holds the CTI back to the earliest row that it may yet give. */
final class PatternOperator extends TimedOperator {
  /** Rows are taken in rounds whose state stays in the processor's nearest cache. */
  private static final int ROUND = 128;

  private final PatternSpec spec;
  private final KeyTable keys;
  private final LingeringKeys lingering;
  private final Workspace workspace;
  private final PartitionTable partitions;
  private final Search search;
  private final boolean expires;
  private final EarliestTime expiries = new EarliestTime(this::expiryOf);
  private final EarliestTime heldRows = new EarliestTime(this::heldRowOf);
  private final int[] slots = new int[ROUND];

  PatternOperator(PatternSpec spec, OperatorContext context, Receiver output) {
    super(Release.REACHED, spec.input(), spec.partition(), spec.outputFields(), context, output);
    this.spec = spec;
    keys = new KeyTable(Keys.fields(spec.input(), spec.partition()));
    lingering = new LingeringKeys(keys);
    workspace = new Workspace(spec, keys, context);
    partitions = new PartitionTable(workspace);
    search = new Search(workspace, buffer);
    expires = spec.within() != PatternSpec.ANY_LENGTH;
  }

  @Override
  protected void process(Batch batch, Column[] input, int from, int to) {
    int size = to - from;
    Rows rows = batch.rows().slice(from, to);
    long[] times = from == 0 ? batch.starts() : Arrays.copyOfRange(batch.starts(), from, to);
    Column[] columns = rows.columnArray();
    Column[] key = Keys.columns(rows, spec.partition());
    search.prepare(columns, size);
    for (int first = 0; first < size; first += ROUND) {
      int count = Math.min(ROUND, size - first);
      lookUp(key, first, count);
      partitions.fetch(slots, count);
      workspace.format.pack(columns, times, first, count);
      takeRound(times, first, count);
    }
    workspace.format.dropPacked();
    sweep();
  }

  /** A row that can start no match gets a slot only if its key has one. */
  private void lookUp(Column[] key, int first, int count) {
    if (search.mayStartAnywhere) {
      keys.addAll(key, first, first + count, slots);
    } else {
      for (int i = 0; i < count; i++) {
        slots[i] =
            search.mayStartAt(first + i) ? keys.add(key, first + i) : keys.find(key, first + i);
      }
    }
    lingering.note(slots, count);
    partitions.reserve(keys.limit());
  }

  private void takeRound(long[] times, int first, int count) {
    for (int i = 0; i < count; i++) {
      if (expires) {
        expireUpTo(times[first + i]);
      }
      if (slots[i] != SlotPool.NONE) {
        Partition partition = partitions.open(slots[i]);
        search.take(partition, partition.append(i), first + i);
        changed(partition);
      }
    }
  }

  @Override
  protected void catchUp(long time) {
    expireUpTo(time);
    sweep();
  }

  @Override
  protected void end() {
    expireUpTo(Long.MAX_VALUE);
    int[] waiting = keys.slots(slot -> partitions.get(slot).hasWaitingMatch());
    expireInOrder(new ArrayList<>(Arrays.stream(waiting).boxed().toList()), NO_DEADLINE);
  }

  @Override
  protected long outputCti() {
    return Math.min(cti(), heldRows.earliest(cti()));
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
    return keys.bytes() + keys.size() * partitions.bytesPerKey() + workspace.bytes + search.bytes();
  }

  @Override
  protected void write(int shard, StateWriter state) {
    int[] saved = keys.slots(slot -> keys.shard(slot) == shard && !partitions.get(slot).isIdle());
    keys.write(saved, state, slot -> search.write(partitions.get(slot), state));
  }

  @Override
  protected void read(StateReader state) {
    for (int left = state.readInt(); left > 0; left--) {
      int slot = keys.add(state.readList());
      lingering.note(slot);
      partitions.reserve(keys.limit());
      Partition partition = partitions.open(slot);
      search.read(partition, state);
      changed(partition);
    }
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
      if (partitions.get(slot).hasWaitingMatch()) {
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
    search.expire(partition, time);
    changed(partition);
  }

  private void changed(Partition partition) {
    int slot = partition.keySlot;
    boolean holdsRows = spec.allRows() || partition.hasWaitingMatch();
    partitions.put(partition);
    if (expires) {
      expiries.watch(slot);
    }
    if (holdsRows) {
      heldRows.watch(slot);
    }
  }

  private void sweep() {
    lingering.sweep(
        workspace.rowsHeld + workspace.keysWithCounts,
        slot -> partitions.get(slot).isIdle(),
        partitions::remove);
  }

  private long expiryOf(int slot) {
    return spec.expiry(partitions.get(slot).earliestStart());
  }

  private long heldRowOf(int slot) {
    Partition partition = partitions.get(slot);
    return spec.allRows() ? partition.earliestStart() : partition.earliestEnd();
  }
}
