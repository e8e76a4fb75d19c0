package io.sluice.core.convert;

import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import java.math.BigInteger;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Converts what a format or a table has read to the boxed form of a type, if nothing is lost.
 * Immutable. A value that does not fit is a {@link Mismatch}.
 */
public final class Converter {
  /** What a converter asks of a value, beyond that nothing is lost. */
  public enum Demand {
    /** No value is null, at any depth. */
    PRESENT,
    /** A value is already of its type's kind: {@code "5"} is no BIGINT. */
    SAME_KIND,
    /** A STRUCT is given by names, never as a list. */
    NAMED_FIELDS
  }

  private final Times times;
  private final Set<Demand> demands;
  private final boolean present;
  private final boolean sameKind;
  private final boolean namedFields;

  public Converter(Times times, Set<Demand> demands) {
    this.times = times;
    this.demands = demands;
    this.present = demands.contains(Demand.PRESENT);
    this.sameKind = demands.contains(Demand.SAME_KIND);
    this.namedFields = demands.contains(Demand.NAMED_FIELDS);
  }

  /** Takes the parts of a value that do not fit. */
  @FunctionalInterface
  public interface FaultSink {
    void fault(List<Integer> path, String reason);
  }

  public @Nullable Object convert(@Nullable Object value, DataType type) {
    if (value == null) {
      if (present) {
        throw Mismatch.missing();
      }
      return null;
    }
    if (sameKind && !isOfKind(value, type.kind())) {
      throw Mismatch.of(value, type);
    }
    return switch (type.kind()) {
      case BOOLEAN -> toBoolean(value);
      case TINYINT, SMALLINT, INTEGER, BIGINT -> Numbers.toInteger(value, type);
      case FLOAT -> Numbers.toDouble(value);
      case DECIMAL -> Numbers.toDecimal(value, type);
      case STRING -> toText(value);
      case BYTEA -> toBytes(value);
      case DATETIME -> times.toDatetime(value);
      case DATE -> times.toDate(value);
      case TIME -> Times.toTime(value);
      case ARRAY -> toArray(value, type);
      case STRUCT -> toStruct(value, type);
      case ANY -> toAny(value);
    };
  }

  /**
   * Converts what fits, and leaves NULL in each STRUCT field that does not. An array fits or fails
   * whole: with a bad element it is left empty, and the fault lies inside it, as it is not NULL.
   */
  public @Nullable Object convertParts(
      @Nullable Object value, String name, DataType type, List<Integer> path, FaultSink faults) {
    if (type.kind() == TypeKind.STRUCT && value instanceof Map<?, ?> map) {
      List<@Nullable Object> parts = new ArrayList<>(type.fields().size());
      for (Field field : type.fields()) {
        List<Integer> inner = new ArrayList<>(path);
        inner.add(parts.size());
        Object part = Names.lookUp(map, field.name());
        parts.add(convertParts(part, name + "." + field.name(), field.type(), inner, faults));
      }
      return parts;
    }
    try {
      return convert(value, type);
    } catch (Mismatch mismatch) {
      boolean inside = type.kind() == TypeKind.ARRAY && value instanceof List<?>;
      faults.fault(
          inside ? Stream.concat(path.stream(), Stream.of(0)).toList() : List.copyOf(path),
          mismatch.describe(name));
      return inside ? List.of() : null;
    }
  }

  private static boolean isOfKind(Object value, TypeKind kind) {
    return switch (kind) {
      case BOOLEAN -> value instanceof Boolean;
      case TINYINT, SMALLINT, INTEGER, BIGINT ->
          Numbers.isPrimitiveInteger(value) || value instanceof BigInteger;
      case FLOAT, DECIMAL -> value instanceof Number;
      case STRING -> value instanceof String;
      case BYTEA, DATETIME, DATE, TIME, ARRAY, STRUCT, ANY -> true;
    };
  }

  private static boolean toBoolean(Object value) {
    if (value instanceof Boolean flag) {
      return flag;
    }
    if (value instanceof String || value instanceof Number) {
      String text = value.toString().strip();
      if (text.equalsIgnoreCase("true") || text.equals("1") || text.equalsIgnoreCase("on")) {
        return true;
      }
      if (text.equalsIgnoreCase("false") || text.equals("0") || text.equalsIgnoreCase("off")) {
        return false;
      }
    }
    throw Mismatch.because(value, "is not a BOOLEAN: true, false, 1 or 0");
  }

  private static String toText(Object value) {
    if (value instanceof String text) {
      return text;
    }
    if (value instanceof Map<?, ?> || value instanceof List<?>) {
      return JsonText.of(value);
    }
    if (value instanceof Number || value instanceof Boolean || value instanceof Temporal) {
      return value.toString();
    }
    throw Mismatch.of(value, DataType.STRING);
  }

  private static Bytes toBytes(Object value) {
    if (value instanceof Bytes bytes) {
      return bytes;
    }
    if (value instanceof byte[] bytes) {
      return Bytes.wrap(bytes);
    }
    if (value instanceof String text) {
      try {
        return Bytes.wrap(Base64.getDecoder().decode(text));
      } catch (IllegalArgumentException e) {
        throw Mismatch.because(value, "is not base64, as BYTEA must be");
      }
    }
    throw Mismatch.of(value, DataType.BYTEA);
  }

  private List<@Nullable Object> toArray(Object value, DataType type) {
    if (!(value instanceof List<?> list)) {
      throw Mismatch.of(value, type);
    }
    DataType elementType = type.element();
    List<@Nullable Object> elements = new ArrayList<>(list.size());
    for (Object element : list) {
      try {
        elements.add(convert(element, elementType));
      } catch (Mismatch mismatch) {
        throw mismatch.within("[" + (elements.size() + 1) + "]");
      }
    }
    return elements;
  }

  private List<@Nullable Object> toStruct(Object value, DataType type) {
    List<Field> fields = type.fields();
    IntFunction<@Nullable Object> partAt;
    if (value instanceof Map<?, ?> map) {
      partAt = index -> Names.lookUp(map, fields.get(index).name());
    } else if (!namedFields && value instanceof List<?> list && list.size() == fields.size()) {
      partAt = list::get;
    } else {
      throw Mismatch.of(value, type);
    }
    List<@Nullable Object> parts = new ArrayList<>(fields.size());
    for (Field field : fields) {
      try {
        parts.add(convert(partAt.apply(parts.size()), field.type()));
      } catch (Mismatch mismatch) {
        throw mismatch.within("." + field.name());
      }
    }
    return parts;
  }

  private static @Nullable Object toAny(@Nullable Object value) {
    if (value == null || value instanceof String || value instanceof Boolean) {
      return value;
    }
    if (Numbers.isPrimitiveInteger(value)
        || (value instanceof BigInteger whole && whole.bitLength() < Long.SIZE)) {
      return ((Number) value).longValue();
    }
    if (value instanceof Number) {
      return Numbers.toDouble(value);
    }
    if (value instanceof List<?> list) {
      List<@Nullable Object> elements = new ArrayList<>(list.size());
      list.forEach(element -> elements.add(toAny(element)));
      return elements;
    }
    if (value instanceof Map<?, ?> map) {
      Map<String, @Nullable Object> members = new LinkedHashMap<>();
      map.forEach((name, member) -> members.put(String.valueOf(name), toAny(member)));
      return members;
    }
    if (value instanceof Temporal) {
      return value.toString();
    }
    if (value instanceof Bytes || value instanceof byte[]) {
      return PlainValues.text(toBytes(value));
    }
    throw Mismatch.of(value, DataType.ANY);
  }

  /** This converter for the second pass through a repeated hour. */
  public Converter later() {
    return new Converter(times.later(), demands);
  }
}
