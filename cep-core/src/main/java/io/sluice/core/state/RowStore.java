package io.sluice.core.state;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.DoubleColumn;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.spi.Field;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows kept by slot, in columns that grow and are written in place. */
public final class RowStore {
  private final List<Field> fields;
  private final Column[] columns;
  private int capacity;
  private long bytes;

  public RowStore(List<Field> fields) {
    this.fields = fields;
    // Empty columns that have marks for NULL, and so keep them as they grow.
    columns = Rows.nulls(fields).slice(0, 0).columnArray();
  }

  /** The store's own columns, to read by slot. They must not leave the operator. */
  public Column[] columns() {
    return columns;
  }

  /** Copies a row into an empty slot. */
  public void set(int slot, Column[] source, int row) {
    if (slot >= capacity) {
      grow(SlotPool.capacityFor(slot));
    }
    for (int i = 0; i < columns.length; i++) {
      Column target = columns[i];
      requireNonNull(target.nulls())[slot] = source[i].isNull(row);
      if (target instanceof LongColumn longs) {
        longs.values()[slot] = ((LongColumn) source[i]).values()[row];
      } else if (target instanceof DoubleColumn doubles) {
        doubles.values()[slot] = ((DoubleColumn) source[i]).values()[row];
      } else {
        Object value = ((ObjectColumn) source[i]).get(row);
        ((ObjectColumn) target).values()[slot] = value;
        bytes += ValueSizes.estimate(value);
      }
    }
    bytes += fixedBytes();
  }

  /** Makes room for the slots below {@code slots}. */
  void reserve(int slots) {
    if (slots > capacity) {
      grow(slots);
    }
  }

  public void clear(int slot) {
    for (Column column : columns) {
      if (column instanceof ObjectColumn objects) {
        bytes -= ValueSizes.estimate(objects.values()[slot]);
        objects.values()[slot] = null;
      }
    }
    bytes -= fixedBytes();
  }

  public List<@Nullable Object> box(int slot) {
    return new Rows(capacity, List.of(columns)).box(slot, fields);
  }

  /** Columns whose row 0 holds the boxed values, to be passed to {@link #set}. */
  public Column[] unbox(List<?> values) {
    return Rows.of(fields, List.of(values)).columnArray();
  }

  public long bytes() {
    return bytes;
  }

  private long fixedBytes() {
    return (Long.BYTES + 1L) * columns.length;
  }

  private void grow(int slots) {
    Arrays.setAll(columns, i -> columns[i].slice(0, slots));
    capacity = slots;
  }
}
