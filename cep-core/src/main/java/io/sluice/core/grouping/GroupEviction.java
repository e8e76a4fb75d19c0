package io.sluice.core.grouping;

import io.sluice.core.batch.Column;
import io.sluice.core.keyed.Partitions;
import io.sluice.core.state.KeyTable;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;

/** Moves the groups of one operator between its heap and a {@link GroupStore}. */
final class GroupEviction {
  /** A busy group with more state than this would cost more to move than its events do. */
  private static final int LARGE_STATE = 2 << 10;

  /** A search for expired groups visits at most so many for each event since the last. */
  private static final int VISITS_PER_EVENT = 4;

  private final GroupStore store;
  private final Partitions partitions;
  private final KeyTable keys;
  private final Groups groups;

  /** For each group, the number of the last event that it took; 0 if it was restored since. */
  private long[] usedAt = {};

  private long events;
  private long eventsAtShrinking;
  private long eventsAtIdleCheck;
  private long eventsAtExpiry;
  private boolean hasExpired;

  /** What the last shrinking could not free. */
  private long bytesLeft;

  GroupEviction(GroupStore store, Partitions partitions, Groups groups) {
    this.store = store;
    this.partitions = partitions;
    this.keys = partitions.keys;
    this.groups = groups;
  }

  /** Brings a row's group into the heap. False if it has expired. */
  boolean load(Column[] key, int row, boolean removal) {
    if (store.hasExpired(key, row)) {
      return false;
    }
    store.noteUse(key, row);
    int group = keys.find(key, row);
    if (group == SlotPool.NONE) {
      GroupStore.Group saved = store.isEmpty() ? null : store.take(key, row);
      if (saved == null && removal) {
        return true;
      }
      group = saved == null ? keys.add(key, row) : keys.add(saved.key());
      if (saved != null) {
        StateReader state = new StateReader(saved.state().toArray());
        groups.read(group, state);
        groups.given.readOne(group, state);
      }
    }
    if (group >= usedAt.length) {
      usedAt = Arrays.copyOf(usedAt, SlotPool.capacityFor(group));
    }
    usedAt[group] = ++events;
    return true;
  }

  void expire() {
    hasExpired = true;
  }

  void shrinkTo(long bytes) {
    if (hasExpired && VISITS_PER_EVENT * (events - eventsAtExpiry) >= keys.size()) {
      forgetExpired();
    }
    if (bytes() > Math.max(bytes, bytesLeft + bytes / 4)) {
      int[] all = keys.slots(group -> true);
      long[] uses = Arrays.stream(all).mapToLong(this::usedAt).sorted().toArray();
      // Enough of them that a quarter of the room is free, if all are of one size.
      int kept = (int) ((double) all.length * (bytes - bytes / 4) / bytes());
      for (int group : all) {
        if (usedAt(group) <= uses[all.length - 1 - kept]) {
          evict(group, usedAt(group) > eventsAtShrinking ? LARGE_STATE : Integer.MAX_VALUE);
        }
      }
      eventsAtShrinking = events;
      bytesLeft = bytes();
    }
  }

  void evictIdle(long bytes) {
    if (hasExpired) {
      forgetExpired();
    }
    if (bytes() > bytes) {
      for (int group : keys.slots(group -> usedAt(group) <= eventsAtIdleCheck)) {
        evict(group, Integer.MAX_VALUE);
      }
      bytesLeft = Math.min(bytesLeft, bytes());
    }
    eventsAtIdleCheck = events;
  }

  private void forgetExpired() {
    for (int group : keys.slots(group -> store.hasExpired(keys.columns(), group))) {
      partitions.remove(group);
    }
    hasExpired = false;
    eventsAtExpiry = events;
  }

  /** Leaves it where it is if its state has more bytes than {@code most}. */
  private void evict(int group, int most) {
    if (!store.hasExpired(keys.columns(), group)) {
      StateWriter state = new StateWriter();
      groups.write(group, state);
      groups.given.writeOne(group, state);
      byte[] bytes = state.toBytes();
      if (bytes.length > most) {
        return;
      }
      store.put(keys.columns(), group, bytes);
    }
    partitions.remove(group);
  }

  private long usedAt(int group) {
    return group < usedAt.length ? usedAt[group] : 0;
  }

  private long bytes() {
    return keys.bytes() + groups.bytes();
  }
}
