package io.sluice.gateway.wire;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.DoubleColumn;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.convert.JsonText;
import io.sluice.core.spi.Bytes;
import io.sluice.driver.frame.ColumnVector;
import io.sluice.driver.frame.Frame;
import io.sluice.driver.frame.JsonMember;
import io.sluice.driver.frame.NamedType;
import io.sluice.driver.frame.ValueKind;
import io.sluice.driver.frame.ValueType;
import io.sluice.driver.protocol.Argument;
import io.sluice.planner.statement.Constant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Values, both ways. Arrays are shared, except for columns with BYTEA or ANY in them, which the two
 * sides box differently.
 */
public final class WireValues {

  private WireValues() {}

  public static Frame toFrame(Rows rows, List<NamedType> columns) {
    List<ColumnVector> vectors = new ArrayList<>(columns.size());
    for (int i = 0; i < columns.size(); i++) {
      Column column = rows.column(i);
      if (column instanceof LongColumn longs) {
        vectors.add(ColumnVector.ofLongs(longs.values(), column.nulls()));
      } else if (column instanceof DoubleColumn doubles) {
        vectors.add(ColumnVector.ofDoubles(doubles.values(), column.nulls()));
      } else {
        @Nullable Object[] values = ((ObjectColumn) column).values();
        ValueType type = columns.get(i).type();
        vectors.add(
            ColumnVector.ofObjects(
                rebox(
                    values,
                    rows.size(),
                    type,
                    type.kind().isNested() ? WireValues::memberToWire : WireValues::leafToWire),
                column.nulls()));
      }
    }
    return new Frame(rows.size(), vectors);
  }

  /** The rows of a frame that starts at row 0. */
  public static Rows toRows(Frame frame, List<NamedType> types) {
    List<Column> columns = new ArrayList<>(types.size());
    for (int i = 0; i < types.size(); i++) {
      ColumnVector vector = frame.vectors().get(i);
      ValueType type = types.get(i).type();
      if (type.kind().isStoredAsLong()) {
        columns.add(new LongColumn(vector.longs(), vector.nulls()));
      } else if (type.kind() == ValueKind.FLOAT) {
        columns.add(new DoubleColumn(vector.doubles(), vector.nulls()));
      } else if (vector.textLength().isPresent() && vector.nulls() == null) {
        columns.add(
            ObjectColumn.ofTexts(vector.objects(), frame.size(), vector.textLength().getAsLong()));
      } else {
        columns.add(
            new ObjectColumn(
                rebox(vector.objects(), frame.size(), type, WireValues::leafToEngine),
                vector.nulls()));
      }
    }
    return new Rows(frame.size(), columns);
  }

  public static List<Constant> toParameters(List<Argument> arguments) {
    return arguments.stream()
        .map(
            argument ->
                new Constant(
                    WireTypes.toEngine(argument.type()),
                    rebox(argument.value(), argument.type(), WireValues::leafToEngine)))
        .toList();
  }

  private static @Nullable Object[] rebox(
      @Nullable Object[] values, int size, ValueType type, UnaryOperator<Object> leaf) {
    if (!isBoxedDifferently(type)) {
      return values;
    }
    @Nullable Object[] reboxed = new Object[size];
    for (int row = 0; row < size; row++) {
      reboxed[row] = rebox(values[row], type, leaf);
    }
    return reboxed;
  }

  private static @Nullable Object rebox(
      @Nullable Object value, ValueType type, UnaryOperator<Object> leaf) {
    if (value == null) {
      return null;
    }
    if (!type.kind().isNested()) {
      return leaf.apply(value);
    }
    List<@Nullable Object> members = new ArrayList<>();
    for (Object member : (List<?>) value) {
      members.add(rebox(member, type.member(members.size()), leaf));
    }
    return members;
  }

  private static boolean isBoxedDifferently(ValueType type) {
    for (NamedType field : type.fields()) {
      if (isBoxedDifferently(field.type())) {
        return true;
      }
    }
    return type.kind() == ValueKind.BYTEA || type.kind() == ValueKind.ANY;
  }

  private static Object leafToWire(Object value) {
    if (value instanceof Bytes bytes) {
      return bytes.toArray();
    }
    return value instanceof List || value instanceof Map ? JsonText.of(value) : value;
  }

  private static Object memberToWire(Object value) {
    return value instanceof List || value instanceof Map
        ? new JsonMember(JsonText.of(value))
        : leafToWire(value);
  }

  private static Object leafToEngine(Object value) {
    if (value instanceof JsonMember member) {
      return member.json();
    }
    return value instanceof byte[] bytes ? Bytes.wrap(bytes) : value;
  }

  /** The frames' rows as lists, with each value that is not NULL converted. */
  public static <T> List<List<@Nullable T>> toLists(
      List<Frame> frames, List<NamedType> columns, BiFunction<Object, ValueType, T> conversion) {
    List<List<@Nullable T>> rows = new ArrayList<>();
    for (Frame frame : frames) {
      for (int row = frame.from(); row < frame.to(); row++) {
        List<@Nullable T> cells = new ArrayList<>(columns.size());
        for (int column = 0; column < columns.size(); column++) {
          ValueType type = columns.get(column).type();
          Object value = frame.vectors().get(column).box(row, type.kind());
          cells.add(value == null ? null : conversion.apply(value, type));
        }
        rows.add(cells);
      }
    }
    return rows;
  }
}
