package io.sluice.connectors.intake;

import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.format.decode.DecodeRequest;
import io.sluice.connectors.format.decode.FieldFault;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A field of some events that holds a time, read as milliseconds since the epoch. */
public final class TimeColumn {
  /** A count of any unit that is a whole number of milliseconds. */
  private static final long MILLION = 1_000_000;

  private final StreamBinding binding;
  private final String name;
  private final int index;
  private final DataType type;
  private final LongColumn millis;
  private final Map<Integer, String> unreadable = new HashMap<>();

  public TimeColumn(TimedStream stream, DecodeRequest request, String name, Events events) {
    this.binding = stream.binding();
    this.name = name;
    this.index = stream.field(request, name);
    this.type = stream.fieldType(index);
    for (FieldFault fault : events.faults()) {
      if (fault.path().get(0) == index) {
        unreadable.put(fault.row(), fault.reason());
      }
    }
    Column column = events.rows().column(index);
    millis =
        type.kind() == TypeKind.DATETIME
            ? (LongColumn) column
            : convert(column, events.rows().size());
  }

  /** NULL where the field is, or cannot be read. */
  LongColumn millis() {
    return millis;
  }

  /** Why each row's field that could not be read is no time. */
  Map<Integer, String> unreadable() {
    return unreadable;
  }

  /** The rows with this field saying the given times, where the gate has moved them. */
  public Rows moveTo(Rows rows, long[] times) {
    ColumnBuilder moved = new ColumnBuilder(type, rows.size());
    long millisPerMillion =
        type.kind() == TypeKind.DATETIME ? MILLION : binding.toDatetime(MILLION);
    for (int row = 0; row < rows.size(); row++) {
      if (millis.isNull(row) || times[row] == millis.values()[row]) {
        moved.copy(row, rows.column(index), row);
      } else {
        moved.set(
            row,
            millisPerMillion > MILLION
                ? Math.floorDiv(times[row], millisPerMillion / MILLION)
                : times[row] * (MILLION / millisPerMillion));
      }
    }
    List<Column> columns = new ArrayList<>(rows.columns());
    columns.set(index, moved.build());
    return new Rows(rows.size(), columns);
  }

  private LongColumn convert(Column column, int size) {
    ColumnBuilder converted = new ColumnBuilder(DataType.DATETIME, size);
    for (int row = 0; row < size; row++) {
      try {
        if (column instanceof LongColumn numbers && !numbers.isNull(row)) {
          converted.setLong(row, binding.toDatetime(numbers.values()[row]));
        } else {
          converted.set(row, binding.convert(column.box(row, type), DataType.DATETIME));
        }
      } catch (SluiceException e) {
        converted.setNull(row);
        unreadable.put(row, "The field " + name + " holds no time: " + e.getMessage());
      }
    }
    return (LongColumn) converted.build();
  }
}
