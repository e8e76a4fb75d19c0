package io.sluice.core.order;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.Operator;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;

/**
 * Holds events and releases them by their start, ties in the order in which they came. A late one
 * has its place at the CTI that it met. Batches are kept whole as sorted runs and merged on the way
 * out, so ordered input is never copied.
 */
public final class TimeOrder {
  private static final long BYTES_PER_RUN = 256;
  private static final long BYTES_PER_EVENT = 3 * Long.BYTES;

  /** Takes a range of rows. */
  public interface Consumer {
    void process(Batch batch, Column[] input, int from, int to);
  }

  private final class Run {
    /** With a row's position, this orders the events that start together. */
    final long number;

    Batch batch;
    Column[] columns;
    long[] times;
    int position;
    long bytes;

    Run(long number, Batch batch) {
      this.number = number;
      hold(batch);
    }

    void hold(Batch events) {
      batch = events;
      columns = events.rows().columnArray();
      times = timesOf(events);
    }

    long head() {
      return times[position];
    }

    boolean continuesUpdateAt(long start) {
      return head() == start && batch.continuesUpdate(position);
    }
  }

  private final List<Field> fields;
  private final List<Integer> shardColumns;

  /** How far before its CTI a late event has its place. */
  private final long lead;

  private final PriorityQueue<Run> runs =
      new PriorityQueue<>(
          (a, b) ->
              a.head() != b.head()
                  ? Long.compare(a.head(), b.head())
                  : Long.compare(a.number, b.number));

  /** Runs are measured only when asked, as most are released before that. */
  private final Set<Run> unmeasured = new HashSet<>();

  private long eventsAdded;
  private long bytes;
  private boolean readLate;
  private long releasing;

  public TimeOrder(List<Field> fields, List<Integer> shardColumns, Release release) {
    lead = release == Release.PASSED ? 1 : 0;
    this.fields = fields;
    this.shardColumns = shardColumns;
  }

  public void add(Batch batch) {
    Run run = new Run(eventsAdded, sorted(batch));
    eventsAdded += batch.size();
    runs.add(run);
    unmeasured.add(run);
  }

  /** The earliest start, or {@link Operator#NO_DEADLINE}. */
  public long earliest() {
    return runs.isEmpty() ? Operator.NO_DEADLINE : runs.element().head();
  }

  /** Releases the events that start at or before the time. */
  public void release(long time, Consumer consumer) {
    while (!runs.isEmpty() && earliest() <= time) {
      Run run = runs.remove();
      Run rival = runs.peek();
      long until =
          rival == null ? time : Math.min(time, rival.head() - (rival.number < run.number ? 1 : 0));
      int from = run.position;
      run.position = firstAfter(until, run.times, from, run.batch.size());
      releasing = run.number;
      consumer.process(run.batch, run.columns, from, run.position);
      putBack(run, time);
    }
  }

  /** Takes ever longer steps, so that neither a short run nor a long one is searched far. */
  private static int firstAfter(long time, long[] ascending, int from, int to) {
    int row = from;
    for (int step = 1; step > 0; ) {
      if (row + step <= to && ascending[row + step - 1] <= time) {
        row += step;
        step *= 2;
      } else {
        step /= 2;
      }
    }
    return row;
  }

  /** Releases the earliest update, on the way to releasing all up to the time. */
  void releaseUpdate(long time, Consumer consumer) {
    long start = earliest();
    do {
      Run run = runs.remove();
      int from = run.position;
      do {
        run.position++;
      } while (run.position < run.batch.size() && run.continuesUpdateAt(start));
      consumer.process(run.batch, run.columns, from, run.position);
      putBack(run, time);
    } while (!runs.isEmpty() && runs.element().continuesUpdateAt(start));
  }

  private void putBack(Run run, long time) {
    int size = run.batch.size();
    if (run.position == size) {
      bytes -= run.bytes;
      unmeasured.remove(run);
    } else {
      if (run.head() > time && 2 * run.position >= size) {
        dropReleased(run);
      }
      runs.add(run);
    }
  }

  /** Makes the events added from now on count as having come after all of another's. */
  void numberAfter(TimeOrder other) {
    eventsAdded = Math.max(eventsAdded, other.eventsAdded);
  }

  /** The earliest event's place in the order in which the events came. */
  long nextNumber() {
    return runs.element().number + runs.element().position;
  }

  /** As {@link #nextNumber}, for the batch whose rows {@link #release} is giving. */
  long releasingNumber() {
    return releasing;
  }

  /** The earliest event's {@link Batch#arrival}. */
  long nextArrival() {
    return runs.element().batch.arrival(runs.element().position);
  }

  public long bytes() {
    for (Run run : unmeasured) {
      run.bytes =
          BYTES_PER_RUN + BYTES_PER_EVENT * run.batch.size() + run.batch.rows().estimateBytes();
      bytes += run.bytes;
    }
    unmeasured.clear();
    return bytes;
  }

  boolean hasReadLateEvents() {
    return readLate;
  }

  public void write(int shard, StateWriter state) {
    for (Run run : runs) {
      Batch batch = run.batch;
      Column[] key = Keys.columns(batch.rows(), shardColumns);
      for (int row = run.position; row < batch.size(); row++) {
        if (Keys.shard(key, row) == shard) {
          state.writeBoolean(true);
          state.writeLong(batch.isLate(row) ? ~(run.number + row) : run.number + row);
          state.writeValue(batch.rows().box(row, fields));
          state.writeLong(batch.starts()[row]);
          state.writeLong(batch.end(row));
          state.writeLong(batch.arrival(row));
          state.writeLong(batch.closedArrival(row));
          state.writeBoolean(batch.continuesUpdate(row));
          state.writeBoolean(batch.isRemoval(row));
          if (batch.isLate(row)) {
            state.writeLong(batch.dueAt(row));
          }
        }
      }
    }
    state.writeBoolean(false);
  }

  public void read(StateReader state) {
    while (state.readBoolean()) {
      long number = state.readLong();
      Batch event =
          new Batch(Rows.of(fields, List.of(state.readList())), new long[] {state.readLong()})
              .withEnds(new long[] {state.readLong()})
              .withArrivalsFrom(state.readLong())
              .withClosedArrivals(new long[] {state.readLong()})
              .withContinuations(new boolean[] {state.readBoolean()})
              .withRemovals(new boolean[] {state.readBoolean()});
      if (number < 0) {
        readLate = true;
        number = ~number;
        event = event.behind(state.readLong());
      }
      Run run = new Run(number, event);
      runs.add(run);
      unmeasured.add(run);
      eventsAdded = Math.max(eventsAdded, number + 1);
    }
  }

  /** So that a few events that wait do not keep a whole batch alive. */
  private void dropReleased(Run run) {
    run.hold(gather(run.batch, RowArrays.range(run.position, run.batch.size())));
    run.position = 0;
    bytes -= run.bytes;
    run.bytes = 0;
    unmeasured.add(run);
  }

  private long[] timesOf(Batch batch) {
    if (batch.late() == null) {
      return batch.starts();
    }
    long[] times = new long[batch.size()];
    Arrays.setAll(times, row -> batch.isLate(row) ? batch.dueAt(row) - lead : batch.starts()[row]);
    return times;
  }

  private Batch sorted(Batch batch) {
    long[] starts = timesOf(batch);
    for (int row = 1; row < batch.size(); row++) {
      if (starts[row] < starts[row - 1]) {
        return gather(batch, RowArrays.stableOrder(starts, batch.size()));
      }
    }
    return batch;
  }

  private static Batch gather(Batch batch, int[] rows) {
    return batch.gather(rows, rows.length, batch.rows().gather(rows, rows.length));
  }
}
