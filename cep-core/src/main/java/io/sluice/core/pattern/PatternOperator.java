package io.sluice.core.pattern;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.RowArrays;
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
import org.jspecify.annotations.Nullable;

/** Runs a {@link PatternSpec}. It holds the CTI back to the earliest row that it may yet give. */
final class PatternOperator extends TimedOperator {
  /** Rows are taken in rounds whose state stays in the processor's nearest cache. */
  private static final int ROUND = 128;

  private final PatternSpec spec;
  private final KeyTable keys;
  private final LingeringKeys lingering;
  private final Workspace workspace;
  private final Search search;
  private final boolean expires;
  private final EarliestTime expiries = new EarliestTime(this::expiryOf);
  private final EarliestTime heldRows = new EarliestTime(this::heldRowOf);
  private final int[] slots = new int[ROUND];
  private @Nullable Partition[] partitions = new Partition[0];

  /** Only there so that the reads of {@link #fetch} are not optimised away. */
  @SuppressWarnings("unused")
  private long fetched;

  PatternOperator(PatternSpec spec, OperatorContext context, Receiver output) {
    super(Release.REACHED, spec.input(), spec.partition(), spec.outputFields(), context, output);
    this.spec = spec;
    keys = new KeyTable(Keys.fields(spec.input(), spec.partition()));
    lingering = new LingeringKeys(keys);
    workspace = new Workspace(spec, keys, context, output);
    search = new Search(workspace, buffer);
    expires = spec.within() != PatternSpec.ANY_LENGTH;
  }

  @Override
  protected void process(Batch batch, Column[] input, int from, int to) {
    int size = to - from;
    Rows rows =
        size == batch.size() ? batch.rows() : batch.rows().gather(RowArrays.range(from, to), size);
    long[] times = from == 0 ? batch.starts() : Arrays.copyOfRange(batch.starts(), from, to);
    Column[] columns = rows.columnArray();
    Column[] key = Keys.columns(rows, spec.partition());
    search.prepare(columns, size);
    for (int first = 0; first < size; first += ROUND) {
      int count = Math.min(ROUND, size - first);
      lookUp(key, first, count);
      fetch(count);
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
  }

  /** Reads the round's partitions in a loop of their own, in which the cache misses overlap. */
  private void fetch(int count) {
    long sum = 0;
    for (int i = 0; i < count; i++) {
      if (slots[i] != SlotPool.NONE) {
        long[] cells = partition(slots[i]).cells;
        sum += cells[cells.length / 2] + cells[cells.length - 1];
      }
    }
    fetched = sum;
  }

  private void takeRound(long[] times, int first, int count) {
    for (int i = 0; i < count; i++) {
      if (expires) {
        expireUpTo(times[first + i]);
      }
      if (slots[i] != SlotPool.NONE) {
        Partition partition = requireNonNull(partitions[slots[i]]);
        search.take(partition, partition.append(i), first + i);
        watch(partition);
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
    int[] waiting = keys.slots(slot -> partition(slot).hasWaitingMatch());
    expireInOrder(Arrays.stream(waiting).mapToObj(this::partition).toList(), NO_DEADLINE);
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
    return keys.bytes() + workspace.bytes + search.bytes();
  }

  @Override
  protected void write(int shard, StateWriter state) {
    int[] saved = keys.slots(slot -> keys.shard(slot) == shard && !partition(slot).isIdle());
    state.writeInt(saved.length);
    for (int slot : saved) {
      state.writeValue(keys.box(slot));
      search.write(partition(slot), state);
    }
  }

  @Override
  protected void read(StateReader state) {
    for (int left = state.readInt(); left > 0; left--) {
      int slot = keys.add(state.readList());
      lingering.note(slot);
      search.read(partition(slot), state);
      watch(partition(slot));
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
    List<Partition> mayGiveRows = new ArrayList<>();
    for (int slot = expiries.take(time); slot != SlotPool.NONE; slot = expiries.take(time)) {
      if (partition(slot).hasWaitingMatch()) {
        mayGiveRows.add(partition(slot));
      } else {
        expire(partition(slot), time);
      }
    }
    expireInOrder(mayGiveRows, time);
  }

  /** Keys go in order, as slots differ after a restore. */
  private void expireInOrder(List<Partition> due, long time) {
    Partition[] ordered = due.toArray(new Partition[0]);
    Arrays.sort(ordered, Comparator.comparing(each -> keys.box(each.keySlot), Values.ORDER));
    for (Partition partition : ordered) {
      expire(partition, time);
    }
  }

  private void expire(Partition partition, long time) {
    search.expire(partition, time);
    watch(partition);
  }

  private void watch(Partition partition) {
    if (expires) {
      expiries.watch(partition.keySlot);
    }
    if (spec.allRows() || partition.hasWaitingMatch()) {
      heldRows.watch(partition.keySlot);
    }
  }

  private void sweep() {
    lingering.sweep(
        workspace.rowsHeld + workspace.keysWithCounts,
        slot -> partition(slot).isIdle(),
        slot -> {
          partition(slot).discard();
          partitions[slot] = null;
        });
  }

  private Partition partition(int slot) {
    if (slot >= partitions.length) {
      partitions = Arrays.copyOf(partitions, SlotPool.capacityFor(slot));
    }
    Partition partition = partitions[slot];
    if (partition == null) {
      partition = new Partition(workspace, slot);
      partitions[slot] = partition;
    }
    return partition;
  }

  private long expiryOf(int slot) {
    Partition partition = partitions[slot];
    return partition == null ? NO_DEADLINE : spec.expiry(partition.earliestStart());
  }

  private long heldRowOf(int slot) {
    Partition partition = partitions[slot];
    if (partition == null) {
      return NO_DEADLINE;
    }
    return spec.allRows() ? partition.earliestStart() : partition.earliestEnd();
  }
}
