package io.sluice.engine.circuit;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.spi.Field;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.state.ValueKey;
import io.sluice.engine.journal.Retention;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The current result of a view. Rows are only appended, or marked with the version that removed
 * them, so a snapshot costs nothing and is read while the view goes on. For one thread at a time.
 */
final class ViewContents {
  private static final long BYTES_PER_ROW = 112;
  private static final int LEAST_CAPACITY = 16;

  static final class Row {
    final List<@Nullable Object> values;
    final long time;
    volatile long removedAt = Long.MAX_VALUE;

    /** Another present row with the same values. */
    @Nullable Row twin;

    Row(List<@Nullable Object> values, long time) {
      this.values = values;
      this.time = time;
    }

    boolean isPresent() {
      return removedAt == Long.MAX_VALUE;
    }
  }

  private final List<Field> columns;
  private final boolean changing;
  private final Retention retention;
  private final Map<ValueKey, Row> byValues = new HashMap<>();
  private Row[] rows = new Row[LEAST_CAPACITY];
  private int oldest;
  private int end;
  private int present;
  private long latest = Long.MIN_VALUE;
  private long version;
  private long bytes;

  /** The retention applies only to a result that is not {@code changing}. */
  ViewContents(List<Field> columns, boolean changing, Retention retention) {
    this.columns = columns;
    this.changing = changing;
    this.retention = changing ? Retention.ALL : retention;
  }

  long bytes() {
    return bytes;
  }

  ViewRows snapshot() {
    return new ViewRows(columns, Arrays.asList(rows).subList(oldest, end), version++);
  }

  /** Takes changes, and hands the rows that leave without having entered to {@code unknown}. */
  void apply(Batch batch, Consumer<List<@Nullable Object>> unknown) {
    for (int index = 0; index < batch.size(); index++) {
      List<@Nullable Object> values = batch.rows().box(index, columns);
      if (!batch.isRemoval(index)) {
        add(new Row(values, batch.starts()[index]));
        continue;
      }
      Row row = byValues.remove(new ValueKey(values));
      if (row == null) {
        unknown.accept(values);
      } else {
        if (row.twin != null) {
          byValues.put(new ValueKey(row.twin.values), row.twin);
        }
        remove(row);
      }
    }
  }

  /**
   * Removes some of the rows that the retention has passed, and gives them; null if there are none.
   */
  @Nullable Batch expire() {
    return removeOldest(
        row ->
            present > retention.events()
                || (retention.hasAge() && row.time <= retention.earliest(latest)));
  }

  /** Removes some of all rows, and gives them; null if there are none. */
  @Nullable Batch drain() {
    byValues.clear();
    return removeOldest(row -> true);
  }

  void write(StateWriter state) {
    state.writeInt(present);
    for (int index = oldest; index < end; index++) {
      if (rows[index].isPresent()) {
        state.writeValue(rows[index].values);
        state.writeLong(rows[index].time);
      }
    }
  }

  void read(StateReader state) {
    for (int left = state.readInt(); left > 0; left--) {
      add(new Row(new ArrayList<>(state.readList()), state.readLong()));
    }
  }

  private @Nullable Batch removeOldest(Predicate<Row> goes) {
    List<List<@Nullable Object>> gone = new ArrayList<>(0);
    for (; oldest < end && gone.size() < Batch.PREFERRED_SIZE; oldest++) {
      Row row = rows[oldest];
      if (row.isPresent()) {
        if (!goes.test(row)) {
          break;
        }
        gone.add(row.values);
        remove(row);
      }
    }
    if (gone.isEmpty()) {
      return null;
    }
    boolean[] removals = new boolean[gone.size()];
    Arrays.fill(removals, true);
    return new Batch(Rows.of(columns, gone), RowArrays.repeat(latest, gone.size()))
        .withRemovals(removals);
  }

  private void add(Row row) {
    if (end == rows.length) {
      // Into a new array, as snapshots may still read the old one.
      Row[] kept = Arrays.stream(rows, oldest, end).filter(Row::isPresent).toArray(Row[]::new);
      rows = Arrays.copyOf(kept, Math.max(LEAST_CAPACITY, 2 * kept.length));
      oldest = 0;
      end = kept.length;
    }
    rows[end++] = row;
    present++;
    latest = Math.max(latest, row.time);
    bytes += BYTES_PER_ROW + ValueSizes.estimate(row.values);
    if (changing) {
      row.twin = byValues.put(new ValueKey(row.values), row);
    }
  }

  private void remove(Row row) {
    row.removedAt = version;
    row.twin = null;
    present--;
    bytes -= BYTES_PER_ROW + ValueSizes.estimate(row.values);
  }
}
