package io.sluice.core.batch;

import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows of values in columns, with no notion of time: what a decoder makes and a client reads. */
public record Rows(int size, List<Column> columns) {
  public Rows {
    columns = List.copyOf(columns);
  }

  /** Builds rows from values in the boxed form that {@link TypeKind} gives for each type. */
  public static Rows of(List<Field> fields, List<? extends List<? extends @Nullable Object>> rows) {
    ColumnBuilder[] builders = ColumnBuilder.of(fields, rows.size());
    for (int column = 0; column < builders.length; column++) {
      for (int row = 0; row < rows.size(); row++) {
        builders[column].set(row, rows.get(row).get(column));
      }
    }
    return built(rows.size(), builders);
  }

  /** The first rows of some builders, as {@link ColumnBuilder#build} gives them. */
  public static Rows built(int size, ColumnBuilder... builders) {
    List<Column> columns = new ArrayList<>(builders.length);
    for (ColumnBuilder builder : builders) {
      columns.add(builder.build());
    }
    return new Rows(size, columns);
  }

  /** The rows of all parts, one after the other. */
  public static Rows concat(List<Field> fields, List<Rows> parts) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    ColumnBuilder[] builders = ColumnBuilder.of(fields, parts.stream().mapToInt(Rows::size).sum());
    int size = 0;
    for (Rows part : parts) {
      for (int column = 0; column < builders.length; column++) {
        builders[column].copyAll(size, part.column(column), part.size);
      }
      size += part.size;
    }
    return built(size, builders);
  }

  /** One row of NULLs. */
  public static Rows nulls(List<Field> fields) {
    return of(fields, List.of(Collections.<@Nullable Object>nCopies(fields.size(), null)));
  }

  public Column column(int index) {
    return columns.get(index);
  }

  /** The columns in an array, which is quicker to read row by row. */
  public Column[] columnArray() {
    return columns.toArray(new Column[0]);
  }

  /** These rows with other values in one column. */
  public Rows with(int index, Column column) {
    List<Column> changed = new ArrayList<>(columns);
    changed.set(index, column);
    return new Rows(size, changed);
  }

  /** These columns, and then those of as many other rows. */
  public Rows beside(Rows right) {
    List<Column> both = new ArrayList<>(columns);
    both.addAll(right.columns);
    return new Rows(size, both);
  }

  /** The first {@code count} of the given rows. */
  public Rows gather(int[] rows, int count) {
    List<Column> gathered = new ArrayList<>(columns.size());
    for (Column column : columns) {
      gathered.add(column.gather(rows, count));
    }
    return new Rows(count, gathered);
  }

  /** A range of the rows, copied unless it is all of them. */
  public Rows slice(int from, int to) {
    if (to - from == size) {
      return this;
    }
    List<Column> sliced = new ArrayList<>(columns.size());
    for (Column column : columns) {
      sliced.add(column.slice(from, to));
    }
    return new Rows(to - from, sliced);
  }

  /** One row's boxed values. */
  public List<@Nullable Object> box(int row, List<Field> fields) {
    List<@Nullable Object> values = new ArrayList<>(fields.size());
    for (int column = 0; column < fields.size(); column++) {
      values.add(columns.get(column).box(row, fields.get(column).type()));
    }
    return values;
  }

  public long estimateBytes() {
    long bytes = 0;
    for (Column column : columns) {
      bytes += column.estimateBytes(size);
    }
    return bytes;
  }
}
