package io.sluice.core.time;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.DataType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which instant a local time is that the clocks show twice: the one nearer to the stream's
 * latest event, the later on a tie, and the earlier if there has been no event.
 */
public final class RepeatedHourResolver {
  private static final long EARLIER = Long.MIN_VALUE;
  private static final long LATER = Long.MAX_VALUE;

  private final TimedRows shape;
  private final int size;
  private final List<Column> earlier;
  private final List<Column> later;

  /** For each column that has two readings, the one that is chosen. */
  private final Map<Integer, ColumnBuilder> chosen = new HashMap<>();

  private final BitSet ambiguous = new BitSet();

  /** Takes the same events in both readings. They share the columns in which they agree. */
  public RepeatedHourResolver(TimedRows earlier, TimedRows later) {
    this.shape = earlier;
    this.size = earlier.rows().size();
    this.earlier = earlier.columns();
    this.later = later.columns();
    for (int column = 0; column < this.earlier.size(); column++) {
      Column first = this.earlier.get(column);
      Column second = this.later.get(column);
      if (!first.equals(second)) {
        ColumnBuilder values = new ColumnBuilder(typeOf(first), size);
        values.copyAll(0, first, size);
        chosen.put(column, values);
        IntStream.range(0, size)
            .filter(row -> !Objects.equals(valueOf(first, row), valueOf(second, row)))
            .forEach(ambiguous::set);
      }
    }
  }

  /** For events that all happened at one time, as on processing time. */
  public TimedRows nearestTo(long time) {
    ambiguous.stream().forEach(row -> chosen.keySet().forEach(column -> choose(column, row, time)));
    return result();
  }

  /**
   * For the events that a gate is about to take. Each is judged after those before it have passed a
   * copy of the gate, so the result does not depend on where batches end.
   *
   * @param edgeEnd the column that holds the end of an edge, or -1
   */
  public TimedRows resolve(TimeGate gate, int edgeEnd, IntFunction<String> partitions, Moment now) {
    TimeGate trial = gate.copy();
    int from = 0;
    for (int row = ambiguous.nextSetBit(0); row >= 0; row = ambiguous.nextSetBit(row + 1)) {
      int first = from;
      if (first < row) {
        result().slice(first, row).admitAt(trial, index -> partitions.apply(first + index), now);
      }
      chooseNear(row, trial.latestEvent());
      if (edgeEnd >= 0 && !earlier.get(edgeEnd).isNull(row)) {
        matchStartEdge(row, edgeEnd, trial, now);
      }
      from = row;
    }
    return result();
  }

  /** The event's other times go by its own, if that makes it the latest. */
  private void chooseNear(int row, long latest) {
    int starts = shape.rows().columns().size();
    Object start = nearer(starts, row, latest);
    long reference = start == null ? latest : Math.max(latest, (Long) start);
    chosen.keySet().forEach(column -> choose(column, row, reference));
  }

  /** An end edge repeats the times of its start edge, however the stream has moved on since. */
  private void matchStartEdge(int row, int edgeEnd, TimeGate trial, Moment now) {
    for (long reading : new long[] {EARLIER, LATER}) {
      if (!result().slice(row, row + 1).checkAt(trial, now).isEmpty()) {
        chosen.keySet().stream()
            .filter(column -> column != edgeEnd && column != earlier.size() - 1)
            .forEach(column -> choose(column, row, reading));
      }
    }
  }

  private void choose(int column, int row, long reference) {
    requireNonNull(chosen.get(column)).set(row, nearer(column, row, reference));
  }

  private @Nullable Object nearer(int column, int row, long reference) {
    return nearer(valueOf(earlier.get(column), row), valueOf(later.get(column), row), reference);
  }

  private static @Nullable Object nearer(
      @Nullable Object first, @Nullable Object second, long reference) {
    if (first instanceof Long one && second instanceof Long other) {
      return reference >= one + (other - one) / 2 ? second : first;
    }
    if (first instanceof List<?> ones && second instanceof List<?> others) {
      List<@Nullable Object> members = new ArrayList<>(ones.size());
      ones.forEach(one -> members.add(nearer(one, others.get(members.size()), reference)));
      return members;
    }
    return first;
  }

  private TimedRows result() {
    List<Column> columns = new ArrayList<>(earlier);
    chosen.forEach((column, values) -> columns.set(column, values.build()));
    return shape.withColumns(new Rows(size, columns));
  }

  private static @Nullable Object valueOf(Column column, int row) {
    return column.box(row, typeOf(column));
  }

  private static DataType typeOf(Column column) {
    return column instanceof LongColumn ? DataType.DATETIME : DataType.ANY;
  }
}
