package io.sluice.planner.spill;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rows with their times, numbered from 0 as they were added. */
public final class RowBuffer {
  /** A row's time, and its number and key in the arrays that order it. */
  private static final long BYTES_PER_ROW = 32;

  /** The last is for the times. */
  private final ColumnBuilder[] builders;

  /** For each column the dictionary whose values have been counted last. */
  private final @Nullable Object[] dictionaries;

  private Column[] columns;
  private int size;
  private long bytes;

  public RowBuffer(List<Field> fields) {
    builders = ColumnBuilder.of(withTime(fields), 0);
    dictionaries = new Object[builders.length];
    columns = Rows.built(0, builders).columnArray();
  }

  /** The fields of {@link #columnsOf}. */
  public static List<Field> withTime(List<Field> fields) {
    return Stream.concat(fields.stream(), Stream.of(new Field("ROWTIME", DataType.DATETIME)))
        .toList();
  }

  /** A batch's columns and then its times, so that a {@link SortKey} can name those too. */
  public static Column[] columnsOf(Batch batch) {
    int width = batch.rows().columns().size();
    Column[] columns = batch.rows().columns().toArray(new Column[width + 1]);
    columns[width] = new LongColumn(batch.starts(), null);
    return columns;
  }

  /** The reverse of {@link #columnsOf}. */
  public static Batch batchOf(Rows rows) {
    int width = rows.columns().size() - 1;
    return new Batch(
        new Rows(rows.size(), rows.columns().subList(0, width)),
        ((LongColumn) rows.column(width)).values());
  }

  public int size() {
    return size;
  }

  /** As {@link #columnsOf}, to read by row number until more is added. */
  public Column[] columns() {
    return columns;
  }

  public void add(Batch batch) {
    Column[] added = columnsOf(batch);
    for (int column = 0; column < builders.length; column++) {
      builders[column].ensureCapacity(size + batch.size());
      builders[column].copyAll(size, added[column], batch.size());
    }
    for (int column = 0; column < builders.length - 1; column++) {
      bytes += batch.size() + bytesOf(column, added[column], batch.size());
    }
    size += batch.size();
    columns = Rows.built(size, builders).columnArray();
  }

  public Batch gather(int[] rows, int count) {
    return batchOf(new Rows(size, List.of(columns)).gather(rows, count));
  }

  /** The first {@code count} of the rows, batch by batch. */
  public Iterator<Batch> read(int[] rows, int count) {
    return IntStream.iterate(0, from -> from < count, from -> from + Batch.PREFERRED_SIZE)
        .mapToObj(
            from -> Arrays.copyOfRange(rows, from, Math.min(count, from + Batch.PREFERRED_SIZE)))
        .map(part -> gather(part, part.length))
        .iterator();
  }

  public long bytes() {
    return bytes + BYTES_PER_ROW * size;
  }

  /** Rows share the values of a dictionary, so those count once. */
  private long bytesOf(int column, Column values, int count) {
    @Nullable Object[] dictionary =
        values instanceof ObjectColumn objects ? objects.dictionary() : null;
    if (dictionary == null || dictionary.length > count) {
      return values.estimateBytes(count);
    }
    boolean counted = dictionaries[column] == dictionary;
    dictionaries[column] = dictionary;
    return (long) Long.BYTES * count
        + (counted ? 0 : ValueSizes.estimate(Arrays.asList(dictionary)));
  }
}
