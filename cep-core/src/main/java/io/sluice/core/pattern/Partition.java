package io.sluice.core.pattern;

import io.sluice.core.operator.Operator;
import io.sluice.core.state.SlotPool;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.List;

/** The attempts of one key, and its rows from the start of the earliest on. */
final class Partition {
  private static final long BYTES = 192;
  private static final long BYTES_PER_ROW = 24;
  private static final long BYTES_PER_ATTEMPT = 48;

  /** By start, and then by preference. A complete one is the last of those with its start. */
  List<Attempt> attempts = new ArrayList<>(2);

  long matchCount;

  /** Rings, indexed by the low bits of a row's number. */
  private int[] slots = new int[4];

  private long[] times = new long[4];
  private long firstRow;
  private long nextRow;
  private long earliestEnd = Operator.NO_DEADLINE;
  private long bytes;

  /** Returns the number of the row. */
  long append(int slot, long time) {
    if (nextRow - firstRow == slots.length) {
      resize(2 * slots.length);
    }
    slots[index(nextRow)] = slot;
    times[index(nextRow)] = time;
    return nextRow++;
  }

  int slot(long row) {
    return slots[index(row)];
  }

  long time(long row) {
    return times[index(row)];
  }

  /** The time of the earliest attempt's first row, or {@link Operator#NO_DEADLINE}. */
  long earliestStart() {
    return firstRow == nextRow ? Operator.NO_DEADLINE : time(firstRow);
  }

  /** The earliest time at which a match that waits has ended, or {@link Operator#NO_DEADLINE}. */
  long earliestEnd() {
    return earliestEnd;
  }

  long bytes() {
    return bytes;
  }

  /** Frees the rows that no attempt has, and measures what is left. */
  void tidy(Workspace workspace) {
    long needed = attempts.isEmpty() ? nextRow : attempts.get(0).start();
    while (firstRow < needed) {
      workspace.free(slot(firstRow++));
    }
    if (slots.length > 16 && nextRow - firstRow < slots.length / 4) {
      resize(Math.max(4, SlotPool.capacityFor((int) (nextRow - firstRow))));
    }
    earliestEnd = Operator.NO_DEADLINE;
    bytes = BYTES + BYTES_PER_ROW * (nextRow - firstRow) + BYTES_PER_ATTEMPT * attempts.size();
    long start = -1;
    for (int i = 0; i < attempts.size(); i++) {
      Attempt attempt = attempts.get(i);
      if (attempt.isComplete()) {
        earliestEnd = Math.min(earliestEnd, time(attempt.last()));
      }
      Labels labels = attempt.labels();
      if (labels != null) {
        bytes += Labels.BYTES_PER_RUN * (attempt.start() == start ? 1 : labels.runs);
      }
      start = attempt.start();
    }
  }

  void write(StateWriter state, Workspace workspace, Tracker tracker) {
    state.writeLong(matchCount);
    state.writeLong(firstRow);
    state.writeLong(nextRow - firstRow);
    for (long row = firstRow; row < nextRow; row++) {
      state.writeValue(workspace.rows.box(slot(row)));
      state.writeLong(time(row));
    }
    state.writeInt(attempts.size());
    for (Attempt attempt : attempts) {
      state.writeInt(attempt.state());
      state.writeLong(attempt.start());
      state.writeLong(attempt.last());
      Labels.write(attempt.labels(), state);
      tracker.write(attempt.summary(), state);
    }
  }

  void read(StateReader state, Workspace workspace, Tracker tracker) {
    matchCount = state.readLong();
    firstRow = state.readLong();
    nextRow = firstRow;
    for (long left = state.readLong(); left > 0; left--) {
      append(workspace.keep(workspace.rows.unbox(state.readList()), 0), state.readLong());
    }
    for (int left = state.readInt(); left > 0; left--) {
      attempts.add(
          new Attempt(
              state.readInt(),
              state.readLong(),
              state.readLong(),
              Labels.read(state),
              tracker.read(state)));
    }
  }

  private int index(long row) {
    return (int) row & (slots.length - 1);
  }

  private void resize(int capacity) {
    int[] newSlots = new int[capacity];
    long[] newTimes = new long[capacity];
    for (long row = firstRow; row < nextRow; row++) {
      newSlots[(int) row & (capacity - 1)] = slot(row);
      newTimes[(int) row & (capacity - 1)] = time(row);
    }
    slots = newSlots;
    times = newTimes;
  }
}
