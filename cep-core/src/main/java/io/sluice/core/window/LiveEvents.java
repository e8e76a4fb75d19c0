package io.sluice.core.window;

import io.sluice.core.batch.Column;
import io.sluice.core.state.SlotLists;
import io.sluice.core.state.SlotLongs;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * The events that a moving window holds, oldest first. Only the visible ones are its content, which
 * must let them leave in any order if any come late.
 */
final class LiveEvents {
  private static final int ALL = 0;
  private static final long BYTES_PER_EVENT = 3 * Long.BYTES;

  private final WindowContent content;
  private final SlotPool pool = new SlotPool();
  private final SlotLists order = new SlotLists();
  private final SlotLongs starts = new SlotLongs();
  private final SlotLongs handles = new SlotLongs();

  /**
   * How many events have entered since the first that was out of order, and the earliest of them.
   */
  private int unsorted;

  private long earliestUnsorted = Long.MAX_VALUE;

  LiveEvents(WindowContent content) {
    this.content = content;
  }

  /** Returns the event's slot. */
  int enter(long start, Column[] input, int row, boolean visible) {
    return enter(start, visible ? content.enter(input, row) : SlotPool.NONE);
  }

  private int enter(long start, int handle) {
    boolean inOrder = unsorted == 0 && (size() == 0 || start >= start(order.last(ALL)));
    int event = pool.take();
    order.append(ALL, event);
    starts.set(event, start);
    handles.set(event, handle);
    if (!inOrder) {
      unsorted++;
      earliestUnsorted = Math.min(earliestUnsorted, start);
    }
    return event;
  }

  /** Puts late events in their places, once for all that have entered since anything was asked. */
  private void sort() {
    if (unsorted == 0) {
      return;
    }
    List<Integer> moved = new ArrayList<>();
    for (int event = order.last(ALL);
        event != SlotPool.NONE && (moved.size() < unsorted || start(event) > earliestUnsorted);
        event = order.previous(event)) {
      moved.add(event);
    }
    Collections.reverse(moved);
    moved.sort(Comparator.comparingLong(this::start));
    for (int event : moved) {
      order.remove(ALL, event);
      order.append(ALL, event);
      if (content.dependsOnOrder() && handle(event) != SlotPool.NONE) {
        StateWriter state = new StateWriter();
        content.write(handle(event), state);
        int again = content.read(new StateReader(state.toBytes()));
        content.leave(handle(event));
        handles.set(event, again);
      }
    }
    unsorted = 0;
    earliestUnsorted = Long.MAX_VALUE;
  }

  void leave(int event) {
    sort();
    if (handle(event) != SlotPool.NONE) {
      content.leave(handle(event));
    }
    order.remove(ALL, event);
    pool.release(event);
  }

  int size() {
    return pool.size();
  }

  int oldest() {
    sort();
    return order.first(ALL);
  }

  int next(int event) {
    return order.next(event);
  }

  long start(int event) {
    return starts.get(event);
  }

  /** The shard of a visible event's group. */
  int shard(int event) {
    return content.shard(handle(event));
  }

  void give(WindowOutput output) {
    sort();
    content.give(output);
  }

  long bytes() {
    return BYTES_PER_EVENT * size() + content.bytes();
  }

  void writeEvent(int event, StateWriter state) {
    state.writeLong(start(event));
    state.writeBoolean(handle(event) != SlotPool.NONE);
    if (handle(event) != SlotPool.NONE) {
      content.write(handle(event), state);
    }
  }

  int readEvent(StateReader state) {
    return enter(state.readLong(), state.readBoolean() ? content.read(state) : SlotPool.NONE);
  }

  /** Writes all the events in shard 0, for windows that every key takes part in cutting. */
  void write(int shard, StateWriter state) {
    state.writeInt(shard == 0 ? size() : 0);
    for (int event = oldest(); shard == 0 && event != SlotPool.NONE; event = next(event)) {
      writeEvent(event, state);
    }
  }

  void read(StateReader state) {
    for (int left = state.readInt(); left > 0; left--) {
      readEvent(state);
    }
  }

  private int handle(int event) {
    return (int) handles.get(event);
  }
}
