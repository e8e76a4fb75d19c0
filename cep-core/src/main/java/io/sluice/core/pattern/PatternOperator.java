package io.sluice.core.pattern;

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
  private final PatternSpec spec;
  private final Workspace workspace;
  private final Conditions conditions;
  private final Stepper stepper;
  private final MatchWriter writer;
  private final KeyTable keys;
  private final boolean keepsIdleKeys;
  private final EarliestTime expiries = new EarliestTime(this::expiryOf);
  private final EarliestTime heldRows = new EarliestTime(this::heldRowOf);
  private @Nullable Partition[] partitions = new Partition[0];
  private long partitionBytes;

  PatternOperator(PatternSpec spec, OperatorContext context, Receiver output) {
    super(Release.REACHED, spec.input(), spec.partition(), spec.outputFields(), context, output);
    this.spec = spec;
    workspace = new Workspace(spec, context, output);
    conditions = new Conditions(workspace);
    stepper = new Stepper(workspace, conditions);
    writer = new MatchWriter(workspace, conditions.tracker, buffer);
    keys = new KeyTable(Keys.fields(spec.input(), spec.partition()));
    keepsIdleKeys = spec.numbersMatches();
  }

  @Override
  protected void process(Batch batch, Column[] input, int from, int to) {
    int size = to - from;
    Rows rows =
        size == batch.size() ? batch.rows() : batch.rows().gather(RowArrays.range(from, to), size);
    Column[] columns = rows.columnArray();
    Column[] key = Keys.columns(rows, spec.partition());
    conditions.prepare(columns, size);
    for (int row = 0; row < size; row++) {
      long time = batch.starts()[from + row];
      catchUp(time);
      int slot = stepper.mayStartAt(row) ? keys.add(key, row) : keys.find(key, row);
      if (slot != SlotPool.NONE) {
        Partition partition = partition(slot);
        stepper.step(partition, partition.append(workspace.keep(columns, row), time), row);
        writer.settle(partition);
        changed(slot, partition);
      }
    }
  }

  @Override
  protected void catchUp(long time) {
    for (long due = expiries.earliest(time);
        due <= time && due != NO_DEADLINE;
        due = expiries.earliest(time)) {
      expire(expiries.take(due), due);
    }
  }

  @Override
  protected void end() {
    catchUp(Long.MAX_VALUE);
    int[] waiting = keys.slots(slot -> partition(slot).earliestEnd() != NO_DEADLINE);
    expire(Arrays.stream(waiting).boxed().toList(), NO_DEADLINE);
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
    return keys.bytes() + partitionBytes + workspace.rows.bytes() + conditions.tracker.bytes();
  }

  @Override
  protected void write(int shard, StateWriter state) {
    int[] slots = keys.slotsInShard(shard);
    state.writeInt(slots.length);
    for (int slot : slots) {
      state.writeValue(keys.box(slot));
      partition(slot).write(state, workspace, conditions.tracker);
    }
  }

  @Override
  protected void read(StateReader state) {
    for (int left = state.readInt(); left > 0; left--) {
      int slot = keys.add(state.readList());
      Partition partition = partition(slot);
      partition.read(state, workspace, conditions.tracker);
      changed(slot, partition);
    }
  }

  /**
   * Ends the partial matches whose time is up. Keys go in order, as slots differ after a restore.
   */
  private void expire(List<Integer> slots, long time) {
    for (int slot : slots.stream().sorted(Comparator.comparing(keys::box, Values.ORDER)).toList()) {
      Partition partition = partition(slot);
      List<Attempt> left = new ArrayList<>(partition.attempts.size());
      for (Attempt attempt : partition.attempts) {
        if (attempt.isComplete() || spec.expiry(partition.time(attempt.start())) > time) {
          left.add(attempt);
        } else {
          conditions.tracker.release(attempt.summary());
        }
      }
      partition.attempts = left;
      writer.settle(partition);
      changed(slot, partition);
    }
  }

  private void changed(int slot, Partition partition) {
    partitionBytes -= partition.bytes();
    partition.tidy(workspace);
    if (partition.attempts.isEmpty() && !(keepsIdleKeys && partition.matchCount > 0)) {
      partitions[slot] = null;
      keys.remove(slot);
    } else {
      partitionBytes += partition.bytes();
      expiries.watch(slot);
      heldRows.watch(slot);
    }
  }

  private Partition partition(int slot) {
    if (slot >= partitions.length) {
      partitions = Arrays.copyOf(partitions, SlotPool.capacityFor(slot));
    }
    Partition partition = partitions[slot];
    if (partition == null) {
      partition = new Partition();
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
