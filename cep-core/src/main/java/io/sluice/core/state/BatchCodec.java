package io.sluice.core.state;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.DoubleColumn;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.Rows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/** Writes a batch of events, less its late marks, and reads it back. */
public final class BatchCodec {
  private static final int LONGS = 0;
  private static final int DOUBLES = 1;
  private static final int OBJECTS = 2;

  private BatchCodec() {}

  public static void write(Batch batch, StateWriter state) {
    int size = batch.size();
    writeRows(batch.rows(), state);
    state.writeLongs(batch.starts(), size);
    // Format 1 has marks of late rows here, which say no more than its notices do.
    state.writeMarks(null, size);
    boolean consecutive = batch.hasConsecutiveArrivals();
    state.writeBoolean(consecutive);
    state.writeLongs(each(consecutive ? 1 : size, batch::arrival), consecutive ? 1 : size);
    state.writeBoolean(batch.hasLifetimes());
    if (batch.hasLifetimes()) {
      state.writeLongs(each(size, batch::end), size);
      state.writeLongs(each(size, batch::closedArrival), size);
    }
  }

  public static void writeRows(Rows rows, StateWriter state) {
    state.writeInt(rows.size());
    state.writeInt(rows.columns().size());
    rows.columns().forEach(column -> write(column, rows.size(), state));
  }

  public static Rows readRows(StateReader state) {
    int size = state.readInt();
    List<Column> columns = new ArrayList<>();
    for (int left = state.readInt(); left > 0; left--) {
      columns.add(readColumn(size, state));
    }
    return new Rows(size, columns);
  }

  public static Batch read(StateReader state) {
    Rows rows = readRows(state);
    int size = rows.size();
    Batch batch = new Batch(rows, state.readLongs(size));
    var unused = state.readMarks(size);
    batch =
        state.readBoolean()
            ? batch.withArrivalsFrom(state.readLong())
            : batch.withArrivals(state.readLongs(size));
    return state.readBoolean()
        ? batch.withEnds(state.readLongs(size)).withClosedArrivals(state.readLongs(size))
        : batch;
  }

  /** As {@link #write(Batch, StateWriter)}, with the marks of rows that leave and of updates. */
  public static void writeChanges(Batch batch, StateWriter state) {
    write(batch, state);
    state.writeMarks(batch.removals(), batch.size());
    state.writeMarks(batch.continuations(), batch.size());
    state.writeBoolean(batch.endsMidUpdate());
  }

  public static Batch readChanges(StateReader state) {
    Batch batch = read(state);
    return batch
        .withRemovals(state.readMarks(batch.size()))
        .withContinuations(state.readMarks(batch.size()))
        .withEndsMidUpdate(state.readBoolean());
  }

  private static void write(Column column, int size, StateWriter state) {
    state.writeMarks(column.nulls(), size);
    if (column instanceof LongColumn longs) {
      state.writeInt(LONGS);
      state.writeLongs(longs.values(), size);
    } else if (column instanceof DoubleColumn doubles) {
      state.writeInt(DOUBLES);
      for (int row = 0; row < size; row++) {
        state.writeDouble(doubles.values()[row]);
      }
    } else {
      state.writeInt(OBJECTS);
      for (int row = 0; row < size; row++) {
        state.writeValue(((ObjectColumn) column).values()[row]);
      }
    }
  }

  private static Column readColumn(int size, StateReader state) {
    boolean[] nulls = state.readMarks(size);
    int storage = state.readInt();
    if (storage == LONGS) {
      return new LongColumn(state.readLongs(size), nulls);
    }
    if (storage == DOUBLES) {
      double[] values = new double[size];
      Arrays.setAll(values, row -> state.readDouble());
      return new DoubleColumn(values, nulls);
    }
    @Nullable Object[] values = new Object[size];
    for (int row = 0; row < size; row++) {
      values[row] = state.readValue();
    }
    return new ObjectColumn(values, nulls);
  }

  private static long[] each(int size, IntToLongFunction value) {
    long[] values = new long[size];
    Arrays.setAll(values, value);
    return values;
  }
}
