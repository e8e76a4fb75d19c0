package io.sluice.core.batch;

import io.sluice.core.spi.Field;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Events that travel together: their values, and for each its lifetime, its marks and its place in
 * arrival order. What the common case does not use is absent and costs nothing. Immutable.
 */
public final class Batch {
  /** The most rows that an operator puts in a batch of its own making. */
  public static final int PREFERRED_SIZE = 4096;

  /** The end of a start edge, which is alive until an end edge closes it. */
  public static final long OPEN = Long.MAX_VALUE;

  /** Stands for no event: what {@link #closedArrival} gives for a row that is no end edge. */
  public static final long NO_ARRIVAL = -1;

  private final Rows rows;
  private final long[] starts;
  private long @Nullable [] ends;
  private boolean @Nullable [] removals;
  private @Nullable LateMark @Nullable [] late;
  private boolean @Nullable [] continuations;
  private long firstArrival;
  private long @Nullable [] arrivals;
  private long @Nullable [] closedArrivals;
  private boolean endsMidUpdate;

  /** Point events that enter on time, each an update of its own. */
  public Batch(Rows rows, long[] starts) {
    this.rows = rows;
    this.starts = starts;
  }

  private Batch(Batch marks, Rows rows, long[] starts) {
    this(rows, starts);
    ends = marks.ends;
    removals = marks.removals;
    late = marks.late;
    continuations = marks.continuations;
    firstArrival = marks.firstArrival;
    arrivals = marks.arrivals;
    closedArrivals = marks.closedArrivals;
    endsMidUpdate = marks.endsMidUpdate;
  }

  /** The changes of several batches as one, with no lifetimes. Its last update is complete. */
  public static Batch concat(List<Batch> parts, List<Field> fields) {
    int size = parts.stream().mapToInt(Batch::size).sum();
    if (parts.size() == 1 && (size == 0 || !parts.get(0).continuesUpdate(0))) {
      return parts.get(0).withEndsMidUpdate(false);
    }
    ColumnBuilder[] columns = ColumnBuilder.of(fields, size);
    long[] starts = new long[size];
    long[] arrivals = new long[size];
    boolean[] removals = new boolean[size];
    boolean[] continuations = new boolean[size];
    int next = 0;
    boolean midUpdate = false;
    for (Batch part : parts) {
      for (int column = 0; column < columns.length; column++) {
        columns[column].copyAll(next, part.column(column), part.size());
      }
      for (int row = 0; row < part.size(); row++, next++) {
        starts[next] = part.starts[row];
        arrivals[next] = part.arrival(row);
        removals[next] = part.isRemoval(row);
        continuations[next] = part.continuesUpdate(row) && (row > 0 || midUpdate);
      }
      midUpdate = part.endsMidUpdate;
    }
    return new Batch(Rows.built(size, columns), starts)
        .withArrivals(arrivals)
        .withRemovals(removals)
        .withContinuations(continuations);
  }

  public int size() {
    return rows.size();
  }

  public Rows rows() {
    return rows;
  }

  public Column column(int index) {
    return rows.column(index);
  }

  /** When each event begins to be alive. */
  public long[] starts() {
    return starts;
  }

  /** When an event stops being alive. A point lives for one millisecond. */
  public long end(int row) {
    return ends == null ? starts[row] + 1 : ends[row];
  }

  /** Marks the rows that leave the result; absent when all enter it. */
  public boolean @Nullable [] removals() {
    return removals;
  }

  public boolean isRemoval(int row) {
    return removals != null && removals[row];
  }

  /** Marks the events that came before the CTI; absent when none did. */
  public @Nullable LateMark @Nullable [] late() {
    return late;
  }

  public @Nullable LateMark lateMark(int row) {
    return late == null ? null : late[row];
  }

  public boolean isLate(int row) {
    return lateMark(row) != null;
  }

  /** The stream's time when an event is due: its start, or for a late one the CTI that it met. */
  public long dueAt(int row) {
    LateMark mark = lateMark(row);
    return mark == null ? starts[row] : mark.cti();
  }

  /**
   * Marks the rows that belong to the same update as the row before them, which may be in the
   * previous batch; absent when each row is an update of its own.
   */
  public boolean @Nullable [] continuations() {
    return continuations;
  }

  public boolean continuesUpdate(int row) {
    return continuations != null && continuations[row];
  }

  /**
   * The event's place in the order of arrival, which breaks ties between equal timestamps. The rows
   * of a data window have that of the event that caused their update, or {@link #NO_ARRIVAL} if the
   * clock did.
   */
  public long arrival(int row) {
    return arrivals == null ? firstArrival + row : arrivals[row];
  }

  public boolean hasConsecutiveArrivals() {
    for (int row = 1; arrivals != null && row < size(); row++) {
      if (arrivals[row] != arrivals[0] + row) {
        return false;
      }
    }
    return true;
  }

  /**
   * For an end edge, the arrival number of the start edge that it closes, and otherwise {@link
   * #NO_ARRIVAL}. An end edge starts at the time at which it closes its event.
   */
  public long closedArrival(int row) {
    return closedArrivals == null ? NO_ARRIVAL : closedArrivals[row];
  }

  /** Whether any row may be an interval or an edge. */
  public boolean hasLifetimes() {
    return ends != null || closedArrivals != null;
  }

  public boolean isEndEdge(int row) {
    return closedArrival(row) != NO_ARRIVAL;
  }

  /**
   * Whether the last update may go on in the next batch. If so, it is over at the next row that
   * does not continue it, the next call of {@code advance}, or the end.
   */
  public boolean endsMidUpdate() {
    return endsMidUpdate;
  }

  /** The same events with other values. */
  public Batch withRows(Rows newRows) {
    return new Batch(this, newRows, starts);
  }

  public Batch withStarts(long[] newStarts) {
    return new Batch(this, rows, newStarts);
  }

  public Batch withEnds(long @Nullable [] newEnds) {
    Batch copy = withRows(rows);
    copy.ends = newEnds;
    return copy;
  }

  public Batch withRemovals(boolean @Nullable [] newRemovals) {
    Batch copy = withRows(rows);
    copy.removals = newRemovals;
    return copy;
  }

  public Batch withLate(@Nullable LateMark @Nullable [] newLate) {
    Batch copy = withRows(rows);
    copy.late = newLate;
    return copy;
  }

  /** Marks the events that start before a CTI. An end edge closes its event there instead. */
  public Batch behind(long cti) {
    int first = 0;
    while (first < size() && starts[first] >= cti) {
      first++;
    }
    if (first == size()) {
      return this;
    }
    long[] newStarts = closedArrivals == null ? starts : starts.clone();
    @Nullable LateMark[] marks = late == null ? new LateMark[size()] : late.clone();
    for (int row = first; row < size(); row++) {
      LateMark mark = marks[row];
      if (isEndEdge(row)) {
        newStarts[row] = Math.max(starts[row], cti);
      } else if (dueAt(row) < cti) {
        marks[row] = new LateMark(cti, mark == null ? null : mark.report());
      }
    }
    return withStarts(newStarts).withLate(marks);
  }

  /** For an operator that holds the CTI back: judges late events by the one that it passes on. */
  public Batch withLateCtis(LongUnaryOperator passedOn) {
    if (late == null) {
      return this;
    }
    @Nullable LateMark[] marks = new LateMark[size()];
    boolean any = false;
    for (int row = 0; row < marks.length; row++) {
      LateMark mark = late[row];
      long cti = mark == null ? Long.MIN_VALUE : passedOn.applyAsLong(mark.cti());
      if (mark != null && starts[row] < cti) {
        marks[row] = new LateMark(cti, mark.report());
        any = true;
      }
    }
    return withLate(any ? marks : null);
  }

  /** With each late event moved to the CTI that it met, and so late no more. */
  public Batch asArrived() {
    if (late == null) {
      return this;
    }
    long[] times = new long[size()];
    Arrays.setAll(times, this::dueAt);
    return withStarts(times).withLate(null);
  }

  public Batch withContinuations(boolean @Nullable [] newContinuations) {
    Batch copy = withRows(rows);
    copy.continuations = newContinuations;
    return copy;
  }

  /** Numbers the events consecutively in arrival order. */
  public Batch withArrivalsFrom(long first) {
    Batch copy = withRows(rows);
    copy.firstArrival = first;
    copy.arrivals = null;
    return copy;
  }

  public Batch withArrivals(long[] newArrivals) {
    Batch copy = withRows(rows);
    copy.arrivals = newArrivals;
    return copy;
  }

  public Batch withClosedArrivals(long @Nullable [] newClosedArrivals) {
    Batch copy = withRows(rows);
    copy.closedArrivals = newClosedArrivals;
    return copy;
  }

  public Batch withEndsMidUpdate(boolean midUpdate) {
    Batch copy = withRows(rows);
    copy.endsMidUpdate = midUpdate;
    return copy;
  }

  /** The events of a range that are no end edges, as points that are each an update of its own. */
  public Batch startsOnly(int from, int to) {
    if (closedArrivals != null) {
      int[] selected = IntStream.range(from, to).filter(row -> !isEndEdge(row)).toArray();
      return select(selected, selected.length)
          .withClosedArrivals(null)
          .startsOnly(0, selected.length);
    }
    boolean whole = to - from == size();
    Batch points =
        whole
            ? new Batch(rows, starts)
            : new Batch(rows.slice(from, to), Arrays.copyOfRange(starts, from, to));
    points.late = whole || late == null ? late : Arrays.copyOfRange(late, from, to);
    points.firstArrival = firstArrival + from;
    points.arrivals = whole || arrivals == null ? arrivals : Arrays.copyOfRange(arrivals, from, to);
    return points;
  }

  /** The rows that pass a test, which is asked about each once and in order. */
  public Batch filter(IntPredicate test) {
    int[] selected = new int[size()];
    int count = 0;
    for (int row = 0; row < selected.length; row++) {
      if (test.test(row)) {
        selected[count++] = row;
      }
    }
    return select(selected, count);
  }

  /** The first {@code count} of the given rows, which are in ascending order. */
  public Batch select(int[] selected, int count) {
    return count == size() ? this : select(selected, count, rows.gather(selected, count));
  }

  /** As {@link #select(int[], int)}, for a caller that has made the selected rows' values. */
  public Batch select(int[] selected, int count, Rows newRows) {
    if (count == size()) {
      return withRows(newRows);
    }
    Batch result = gather(selected, count, newRows);
    result.continuations = selectContinuations(selected, count);
    return result;
  }

  /** The given rows, in any order and also repeated, each with the marks that it has. */
  public Batch gather(int[] selected, int count, Rows newRows) {
    Batch result = new Batch(newRows, RowArrays.gather(starts, selected, count));
    result.ends = ends == null ? null : RowArrays.gather(ends, selected, count);
    result.removals = RowArrays.gatherMarks(removals, selected, count);
    result.late = gatherLate(selected, count);
    result.continuations = RowArrays.gatherMarks(continuations, selected, count);
    result.closedArrivals =
        closedArrivals == null ? null : RowArrays.gather(closedArrivals, selected, count);
    result.endsMidUpdate = endsMidUpdate;
    result.arrivals = new long[count];
    for (int i = 0; i < count; i++) {
      result.arrivals[i] = arrival(selected[i]);
    }
    return result;
  }

  private @Nullable LateMark @Nullable [] gatherLate(int[] selected, int count) {
    @Nullable LateMark[] marks = null;
    for (int i = 0; late != null && i < count; i++) {
      if (late[selected[i]] != null) {
        marks = marks == null ? new LateMark[count] : marks;
        marks[i] = late[selected[i]];
      }
    }
    return marks;
  }

  /** A row still continues an update only if no row left out before it began a new one. */
  private boolean @Nullable [] selectContinuations(int[] selected, int count) {
    if (continuations == null) {
      return null;
    }
    boolean[] result = new boolean[count];
    int row = 0;
    for (int i = 0; i < count; i++) {
      boolean sameUpdate = true;
      for (; row <= selected[i]; row++) {
        sameUpdate &= continuations[row];
      }
      result[i] = sameUpdate;
    }
    return result;
  }

  /** The heap that its values and times take. */
  public long estimateBytes() {
    long arrays =
        1L + (ends == null ? 0 : 1) + (arrivals == null ? 0 : 1) + (closedArrivals == null ? 0 : 1);
    return rows.estimateBytes() + arrays * Long.BYTES * size();
  }
}
