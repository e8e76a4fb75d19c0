package io.sluice.core.keyed;

import io.sluice.core.batch.Column;
import io.sluice.core.state.Expiries;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.MovingExpiries;
import io.sluice.core.state.SlotLongs;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.SlotState;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The keys of an operator with no window, which expire as {@link StateTtl} says. */
public final class Partitions {
  private static final long BYTES_PER_TIMER = 4 * Long.BYTES;

  public final KeyTable keys;
  private final long ttl;
  private final Supplier<SlotState> owner;
  private final MovingExpiries expiries = new MovingExpiries();
  private final SlotLongs used = new SlotLongs();
  private long clock = Long.MIN_VALUE;
  private @Nullable IdleKeys idle;
  private IntConsumer onRemoval = partition -> {};

  public Partitions(KeyTable keys, long ttl, Supplier<SlotState> owner) {
    this.keys = keys;
    this.ttl = ttl;
    this.owner = owner;
  }

  /** Keeps partitions that have expired for as long as they hold few events together. */
  public void keepIdle(IntUnaryOperator eventsOf) {
    idle = new IdleKeys(eventsOf);
  }

  /** Sets what to do just before a partition is removed. */
  public void onRemoval(IntConsumer action) {
    onRemoval = action;
  }

  /** The slot of the row's partition, which is made if need be and counts as used now. */
  public int use(Column[] key, int row) {
    return use(keys.add(key, row));
  }

  /** Counts the partition as used now, and returns it. */
  public int use(int partition) {
    if (ttl != StateTtl.FOREVER) {
      used.set(partition, clock);
      expiries.set(partition, clock + ttl);
      if (idle != null) {
        idle.remove(partition);
      }
    }
    return partition;
  }

  public void remove(int partition) {
    onRemoval.accept(partition);
    owner.get().clear(partition);
    keys.remove(partition);
    expiries.set(partition, Expiries.NEVER);
  }

  /** Moves the stream's time, and forgets the partitions that have expired. */
  public void pass(long time) {
    clock = Math.max(clock, time);
    for (int due = expiries.poll(clock); due != SlotPool.NONE; due = expiries.poll(clock)) {
      expire(due);
    }
  }

  private void expire(int partition) {
    if (idle == null) {
      remove(partition);
      return;
    }
    idle.add(partition);
    for (int oldest = idle.surplus(); oldest != SlotPool.NONE; oldest = idle.surplus()) {
      idle.remove(oldest);
      remove(oldest);
    }
  }

  public long deadline() {
    // Those that were idle when they were saved are due at once.
    pass(clock);
    return expiries.earliest();
  }

  public long bytes() {
    return keys.bytes() + (ttl == StateTtl.FOREVER ? 0 : BYTES_PER_TIMER * keys.size());
  }

  /** Returns the partitions, in the order in which {@link #read} gives them. */
  public int[] write(int shard, StateWriter state) {
    int[] slots = keys.slotsInShard(shard);
    state.writeLong(clock);
    keys.write(
        slots,
        state,
        partition -> {
          state.writeLong(used.get(partition));
          owner.get().write(partition, state);
        });
    return slots;
  }

  public int[] read(StateReader state) {
    IntStream.Builder slots = IntStream.builder();
    clock = Math.max(clock, state.readLong());
    keys.read(
        state,
        partition -> {
          long time = state.readLong();
          if (ttl != StateTtl.FOREVER) {
            used.set(partition, time);
            expiries.set(partition, time + ttl);
          }
          owner.get().read(partition, state);
          slots.add(partition);
        });
    return slots.build().toArray();
  }
}
