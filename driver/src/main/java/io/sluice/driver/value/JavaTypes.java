package io.sluice.driver.value;

import static java.util.Map.entry;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.frame.NamedType;
import io.sluice.driver.frame.ValueKind;
import io.sluice.driver.frame.ValueType;
import io.sluice.driver.protocol.Argument;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Array;
import java.sql.Date;
import java.sql.SQLException;
import java.sql.Struct;
import java.sql.Time;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The SQL type that goes with a Java class or object. */
public final class JavaTypes {
  /** A class takes the kind of the first entry that it extends. */
  private static final List<Map.Entry<Class<?>, ValueKind>> KINDS =
      List.of(
          entry(String.class, ValueKind.STRING),
          entry(Long.class, ValueKind.BIGINT),
          entry(Double.class, ValueKind.FLOAT),
          entry(Integer.class, ValueKind.INTEGER),
          entry(Boolean.class, ValueKind.BOOLEAN),
          entry(Short.class, ValueKind.SMALLINT),
          entry(Byte.class, ValueKind.TINYINT),
          entry(Float.class, ValueKind.FLOAT),
          entry(BigDecimal.class, ValueKind.DECIMAL),
          entry(BigInteger.class, ValueKind.DECIMAL),
          entry(byte[].class, ValueKind.BYTEA),
          entry(Instant.class, ValueKind.DATETIME),
          entry(Date.class, ValueKind.DATE),
          entry(Time.class, ValueKind.TIME),
          entry(java.util.Date.class, ValueKind.DATETIME),
          entry(Calendar.class, ValueKind.DATETIME),
          entry(OffsetDateTime.class, ValueKind.DATETIME),
          entry(ZonedDateTime.class, ValueKind.DATETIME),
          entry(LocalDateTime.class, ValueKind.DATETIME),
          entry(LocalDate.class, ValueKind.DATE),
          entry(LocalTime.class, ValueKind.TIME),
          entry(CharSequence.class, ValueKind.STRING),
          entry(Character.class, ValueKind.STRING),
          entry(Enum.class, ValueKind.STRING),
          entry(UUID.class, ValueKind.STRING),
          entry(Array.class, ValueKind.ARRAY),
          entry(Collection.class, ValueKind.ARRAY),
          entry(Struct.class, ValueKind.STRUCT),
          entry(Map.class, ValueKind.STRUCT),
          entry(Record.class, ValueKind.STRUCT));

  private JavaTypes() {}

  public static Optional<ValueKind> kindOf(Class<?> javaClass) {
    Class<?> boxed =
        javaClass.isPrimitive() ? MethodType.methodType(javaClass).wrap().returnType() : javaClass;
    for (Map.Entry<Class<?>, ValueKind> known : KINDS) {
      if (known.getKey().isAssignableFrom(boxed)) {
        return Optional.of(known.getValue());
      }
    }
    return boxed.isArray() ? Optional.of(ValueKind.ARRAY) : Optional.empty();
  }

  /** A component's accessor, made callable even if the record is not public. */
  public static Method accessor(RecordComponent component) throws SQLException {
    Method accessor = component.getAccessor();
    if (!accessor.trySetAccessible()) {
      throw SqlState.INVALID_ARGUMENT.exception(
          component.getDeclaringRecord().getName()
              + " cannot be read. Make it public and export its package, or open the package");
    }
    return accessor;
  }

  /**
   * A parameter's value with its type. A single value keeps its own type, for the engine to
   * convert. A nested one has no full type of its own, so it takes the type that the statement
   * expects.
   */
  public static Argument argument(@Nullable Object value, ValueType expected) throws SQLException {
    if (value == null) {
      return new Argument(expected, null);
    }
    boolean nested = kindOf(value.getClass()).filter(ValueKind::isNested).isPresent();
    ValueType type = nested && expected.kind().isNested() ? expected : commonType(List.of(value));
    return new Argument(type, Coercion.to(type, value));
  }

  /** A type that holds all the values, judged by the first that is not null. */
  public static ValueType commonType(List<? extends @Nullable Object> values) throws SQLException {
    List<Object> present =
        values.stream().filter(Objects::nonNull).map(Object.class::cast).toList();
    if (present.isEmpty()) {
      return ValueType.of(ValueKind.ANY);
    }
    Object first = present.get(0);
    ValueKind kind =
        kindOf(first.getClass())
            .orElseThrow(
                () ->
                    SqlState.CANNOT_CONVERT.exception(
                        "No SQL type holds a " + first.getClass().getName()));
    return switch (kind) {
      case DECIMAL -> decimalType(present);
      case ARRAY -> arrayType(present);
      case STRUCT -> structType(present);
      default -> ValueType.of(kind);
    };
  }

  static boolean isText(Class<?> javaClass) {
    return kindOf(javaClass).equals(Optional.of(ValueKind.STRING));
  }

  private static ValueType decimalType(List<Object> values) {
    int wholeDigits = 0;
    int scale = 0;
    for (Object value : values) {
      if (value instanceof BigDecimal || value instanceof BigInteger) {
        BigDecimal decimal = new BigDecimal(value.toString());
        wholeDigits = Math.max(wholeDigits, decimal.precision() - decimal.scale());
        scale = Math.max(scale, decimal.scale());
      }
    }
    return ValueType.decimal(Math.max(1, wholeDigits + scale), scale);
  }

  private static ValueType arrayType(List<Object> arrays) throws SQLException {
    List<@Nullable Object> elements = new ArrayList<>();
    for (Object array : arrays) {
      Coercion.elementsOf(array).ifPresent(elements::addAll);
    }
    return ValueType.array(commonType(elements));
  }

  private static ValueType structType(List<Object> structs) throws SQLException {
    List<List<@Nullable Object>> valuesByField = new ArrayList<>();
    for (Object value : structs) {
      if (!(value instanceof Struct struct)) {
        throw SqlState.CANNOT_CONVERT.exception(
            "A "
                + value.getClass().getSimpleName()
                + " can be given only where the statement expects a STRUCT");
      }
      Object[] attributes = struct.getAttributes();
      for (int i = 0; i < attributes.length; i++) {
        if (i == valuesByField.size()) {
          valuesByField.add(new ArrayList<>());
        }
        valuesByField.get(i).add(attributes[i]);
      }
    }
    List<NamedType> fields = new ArrayList<>();
    for (List<@Nullable Object> fieldValues : valuesByField) {
      fields.add(new NamedType("field" + (fields.size() + 1), commonType(fieldValues)));
    }
    return ValueType.struct(fields);
  }
}
