package io.sluice.core.time;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.convert.Mismatch;
import io.sluice.core.convert.RepeatedHours;
import io.sluice.core.convert.Times;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import java.util.HashMap;
import java.util.Map;

/** The values of a field that holds a time, read as milliseconds since the epoch. */
public final class TimeValues {
  private final Column column;
  private final DataType type;
  private final int size;
  private final Times times;
  private final LongColumn millis;
  private final LongColumn later;
  private final Map<Integer, String> unreadable = new HashMap<>();

  public TimeValues(String name, Column column, DataType type, int size, Times times) {
    this.column = column;
    this.type = type;
    this.size = size;
    this.times = times;
    this.millis = type.kind() == TypeKind.DATETIME ? (LongColumn) column : convert(name, times);
    this.later =
        column instanceof ObjectColumn && hasRepeatedHour() ? convert(name, times.later()) : millis;
  }

  /** Whether values of the type can be read as times. */
  public static boolean canRead(DataType type) {
    return switch (type.kind()) {
      case DATETIME, FLOAT, DECIMAL, STRING, ANY -> true;
      default -> type.kind().isInteger();
    };
  }

  /** NULL where the field is, or cannot be read. */
  public LongColumn millis() {
    return millis;
  }

  /** As {@link #millis}, with the later instant for text that names a repeated local time. */
  public LongColumn later() {
    return later;
  }

  /** Whether {@link #later} may differ from {@link #millis}. */
  public boolean hasLater() {
    return !later.equals(millis);
  }

  /** Why each row's value that could not be read is no time. */
  public Map<Integer, String> unreadable() {
    return unreadable;
  }

  /** The field saying the given times, where a gate has moved them. */
  public Column movedTo(long[] starts) {
    ColumnBuilder moved = new ColumnBuilder(type, size);
    for (int row = 0; row < size; row++) {
      long start = starts[row];
      if (millis.isNull(row) || start == millis.values()[row] || start == later.values()[row]) {
        moved.copy(row, column, row);
      } else {
        moved.set(
            row,
            type.kind() == TypeKind.DATETIME
                ? start
                : times.toNumber(start, column.box(row, type)));
      }
    }
    return moved.build();
  }

  private boolean hasRepeatedHour() {
    RepeatedHours repeated = new RepeatedHours(times.zone());
    for (int row = 0; row < size; row++) {
      if (!millis.isNull(row) && repeated.contains(millis.values()[row])) {
        return true;
      }
    }
    return false;
  }

  private LongColumn convert(String name, Times rules) {
    ColumnBuilder converted = new ColumnBuilder(DataType.DATETIME, size);
    for (int row = 0; row < size; row++) {
      try {
        if (column.isNull(row)) {
          converted.setNull(row);
        } else if (column instanceof LongColumn numbers) {
          converted.setLong(row, rules.toDatetime(numbers.values()[row]));
        } else {
          converted.setLong(row, rules.toDatetime(requireNonNull(column.box(row, type))));
        }
      } catch (Mismatch mismatch) {
        converted.setNull(row);
        unreadable.put(row, "The field " + name + " holds no time: " + mismatch.describe());
      }
    }
    return (LongColumn) converted.build();
  }
}
