package io.sluice.core.window;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.operator.Operator;
import io.sluice.core.state.SlotLongs;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.state.Timers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;

/** Knows when each live event ends, or which end edge it waits for. */
final class Lifetimes {
  private static final long BYTES_PER_EVENT = 4 * Long.BYTES;
  private static final long BYTES_PER_EDGE = 120;

  private final LiveEvents events;
  private final Timers ending = new Timers();
  private final SlotLongs ends = new SlotLongs();
  private final SlotLongs arrivals = new SlotLongs();

  /** By arrival number, which the rows that UNNEST makes of one event share. */
  private final Map<Long, List<Integer>> openEdges = new HashMap<>();

  private long latest = Long.MIN_VALUE;

  Lifetimes(LiveEvents events) {
    this.events = events;
  }

  void enter(Batch batch, Column[] input, int row, boolean visible) {
    long start = batch.starts()[row];
    latest = Math.max(latest, start);
    track(events.enter(start, input, row, visible), batch.end(row), batch.arrival(row));
  }

  private void track(int event, long end, long arrival) {
    ends.set(event, end);
    arrivals.set(event, arrival);
    if (end == Batch.OPEN) {
      openEdges.computeIfAbsent(arrival, unused -> new ArrayList<>(1)).add(event);
    } else if (end > events.start(event)) {
      ending.add(end, event);
    } else {
      events.leave(event);
    }
  }

  /** Takes an end edge. One whose start edge never came here closes nothing. */
  void close(Batch batch, int row) {
    latest = batch.starts()[row];
    close(batch.closedArrival(row), latest);
  }

  private void close(long arrival, long end) {
    List<Integer> closed = openEdges.remove(arrival);
    if (closed != null) {
      closed.forEach(event -> track(event, end, arrival));
    }
  }

  void closeOpenEdges(long cti) {
    List.copyOf(openEdges.keySet()).forEach(arrival -> close(arrival, Math.max(cti, latest + 1)));
  }

  /** The earliest end that is known, or {@link Operator#NO_DEADLINE}. */
  long earliestEnd() {
    return ending.earliest();
  }

  /** Whether all events are open edges, and none has begun or ended at this time or later. */
  boolean areOnlyOpenFrom(long time) {
    return latest < time && earliestEnd() == Operator.NO_DEADLINE;
  }

  /** Lets the events leave that end at or before the time. */
  void leaveBy(long time) {
    while (ending.isDue(time)) {
      events.leave(ending.poll());
    }
  }

  long bytes() {
    return events.bytes() + BYTES_PER_EVENT * events.size() + BYTES_PER_EDGE * openEdges.size();
  }

  void write(IntPredicate inShard, StateWriter state) {
    state.writeLong(latest);
    for (int event = events.oldest(); event != SlotPool.NONE; event = events.next(event)) {
      if (inShard.test(event)) {
        state.writeBoolean(true);
        events.writeEvent(event, state);
        state.writeLong(ends.get(event));
        state.writeLong(arrivals.get(event));
      }
    }
    state.writeBoolean(false);
  }

  void read(StateReader state) {
    latest = Math.max(latest, state.readLong());
    while (state.readBoolean()) {
      track(events.readEvent(state), state.readLong(), state.readLong());
    }
  }
}
