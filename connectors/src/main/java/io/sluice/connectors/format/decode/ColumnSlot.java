package io.sluice.connectors.format.decode;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.FieldSelection;
import io.sluice.core.convert.Converter;
import io.sluice.core.convert.Mismatch;
import io.sluice.core.convert.Names;
import io.sluice.core.convert.Narrowing;
import io.sluice.core.convert.RepeatedHours;
import io.sluice.core.convert.Times;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One column that is being read: its builder, and what the current row has put in it. */
final class ColumnSlot {
  /** A part of the current row's value that did not fit. */
  record Problem(List<Integer> path, String reason) {}

  private final Field field;
  private final TypeKind kind;
  private final boolean ifSent;
  private final List<Integer> path;
  private final DataType readType;
  private final boolean required;
  private final Times times;
  private final List<Problem> problems = new ArrayList<>();
  private final Converter.FaultSink faults = (at, reason) -> problems.add(new Problem(at, reason));

  private final RepeatedHours repeatedHours;

  /** By row, the other reading of each value that has a local time which the clocks show twice. */
  private final Map<Integer, @Nullable Object> later = new HashMap<>();

  private ColumnBuilder builder;
  private boolean filled;
  private boolean filledExactly;
  private boolean seen;

  ColumnSlot(Field field, int column, FieldSelection selection, boolean required, Times times) {
    this.field = field;
    this.kind = field.type().kind();
    this.ifSent = kind == TypeKind.ANY && Names.isIfSent(field.name());
    this.path = List.of(column);
    this.readType = prune(field.type(), path, selection);
    this.required = required;
    this.times = times;
    this.repeatedHours = new RepeatedHours(times.zone());
    this.builder = new ColumnBuilder(field.type(), 0);
  }

  /** The key that fills it. */
  String name() {
    return ifSent ? Names.keyOf(field.name()) : field.name();
  }

  DataType readType() {
    return readType;
  }

  boolean wasSeen() {
    return seen;
  }

  ColumnBuilder builder() {
    return builder;
  }

  void beginBatch(int capacity) {
    builder = new ColumnBuilder(field.type(), capacity);
    later.clear();
  }

  /**
   * The built column with the later instant for each repeated local time; itself if it has none.
   */
  Column laterReading(Column built, int size) {
    if (later.isEmpty()) {
      return built;
    }
    ColumnBuilder values = new ColumnBuilder(field.type(), size);
    values.copyAll(0, built, size);
    later.forEach(values::set);
    return values.build();
  }

  /** Forgets a range of rows, both ends included, which will be written again. */
  void takeBack(int from, int to) {
    for (int row = from; row <= to && !later.isEmpty(); row++) {
      later.remove(row);
    }
  }

  void beginRow() {
    filled = false;
    if (!problems.isEmpty()) {
      problems.clear();
    }
  }

  /** Whether a value under such a name replaces what the row holds, which is then forgotten. */
  boolean claim(int row, boolean exact) {
    if (filled) {
      if (filledExactly && !exact) {
        return false;
      }
      problems.clear();
      later.remove(row);
    }
    filled = true;
    filledExactly = exact;
    seen = true;
    return true;
  }

  void setLong(int row, long value, Converter converter) {
    switch (kind) {
      case BIGINT -> builder.setLong(row, value);
      case FLOAT -> builder.setDouble(row, (double) value);
      case DATETIME -> setDatetime(row, value);
      default -> {
        if (Narrowing.fits(value, kind)) {
          builder.setLong(row, value);
        } else {
          set(row, value, converter);
        }
      }
    }
  }

  void setDouble(int row, double value, Converter converter) {
    if (kind == TypeKind.FLOAT) {
      builder.setDouble(row, value);
    } else {
      set(row, value, converter);
    }
  }

  void set(int row, @Nullable Object sent, Converter converter) {
    Object value = ifSent ? Collections.singletonList(sent) : sent;
    if (value == null) {
      setMissing(row);
    } else if (kind == TypeKind.STRING && value instanceof String) {
      builder.setObject(row, value);
    } else {
      Object converted = converter.convertParts(value, field.name(), field.type(), path, faults);
      builder.set(row, converted);
      if (repeatedHours.areIn(converted, field.type())) {
        later.put(
            row,
            converter
                .later()
                .convertParts(value, field.name(), field.type(), path, (at, reason) -> {}));
      }
    }
  }

  void setFault(int row, String reason) {
    builder.setNull(row);
    faults.fault(path, reason);
  }

  /** Completes the row's value, and gives its problems. */
  List<Problem> endRow(int row) {
    if (!filled) {
      setMissing(row);
    }
    return problems;
  }

  private void setDatetime(int row, long value) {
    try {
      builder.setLong(row, times.toDatetime(value));
    } catch (Mismatch mismatch) {
      setFault(row, mismatch.describe(field.name()));
    }
  }

  private void setMissing(int row) {
    builder.setNull(row);
    if (required) {
      faults.fault(path, Mismatch.missing().describe(field.name()));
    }
  }

  private static DataType prune(DataType type, List<Integer> path, FieldSelection selection) {
    if (type.kind() != TypeKind.STRUCT) {
      return type;
    }
    List<Field> read = new ArrayList<>();
    for (int index = 0; index < type.fields().size(); index++) {
      List<Integer> inner = new ArrayList<>(path);
      inner.add(index);
      if (selection.reads(inner)) {
        Field part = type.fields().get(index);
        read.add(new Field(part.name(), prune(part.type(), inner, selection)));
      }
    }
    return DataType.struct(read);
  }
}
