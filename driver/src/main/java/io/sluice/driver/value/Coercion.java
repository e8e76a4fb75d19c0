package io.sluice.driver.value;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.frame.NamedType;
import io.sluice.driver.frame.ValueKind;
import io.sluice.driver.frame.ValueType;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Array;
import java.sql.Date;
import java.sql.SQLException;
import java.sql.Struct;
import java.sql.Time;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Turns a program's object into a frame's value of a given type. It refuses what would change the
 * value, except that a number is rounded to a FLOAT and a time is cut to milliseconds.
 */
public final class Coercion {
  private Coercion() {}

  /** The value in the boxed form that {@link ValueKind} describes. It shares nothing mutable. */
  public static @Nullable Object to(ValueType type, @Nullable Object value) throws SQLException {
    if (value == null) {
      return null;
    }
    Object converted;
    try {
      converted = convert(type, value);
    } catch (ArithmeticException | NumberFormatException | DateTimeException e) {
      throw SqlState.INVALID_VALUE.exception(
          "The value %s does not fit %s".formatted(value, type), e);
    }
    if (converted == null) {
      throw SqlState.CANNOT_CONVERT.exception(
          "A %s cannot be given as %s".formatted(value.getClass().getSimpleName(), type));
    }
    return converted;
  }

  /** A name as it is matched with a record's component: without case and underscores. */
  private static String looseName(String name) {
    return name.replace("_", "").toLowerCase(Locale.ROOT);
  }

  /** The elements of a JDBC array, a collection or a Java array, if the object is one. */
  static Optional<List<@Nullable Object>> elementsOf(Object value) throws SQLException {
    if (value instanceof Array array) {
      return elementsOf(array.getArray());
    }
    if (value instanceof Collection<?> collection) {
      return Optional.of(new ArrayList<>(collection));
    }
    if (!value.getClass().isArray()) {
      return Optional.empty();
    }
    List<@Nullable Object> elements = new ArrayList<>();
    for (int i = 0; i < java.lang.reflect.Array.getLength(value); i++) {
      elements.add(java.lang.reflect.Array.get(value, i));
    }
    return Optional.of(elements);
  }

  private static @Nullable Object convert(ValueType type, Object value) throws SQLException {
    return switch (type.kind()) {
      case BOOLEAN -> value instanceof Boolean ? value : null;
      case TINYINT -> wholeNumber(value, Byte.SIZE);
      case SMALLINT -> wholeNumber(value, Short.SIZE);
      case INTEGER -> wholeNumber(value, Integer.SIZE);
      case BIGINT -> wholeNumber(value, Long.SIZE);
      case FLOAT -> value instanceof Number number ? (Object) number.doubleValue() : null;
      case DECIMAL ->
          value instanceof Number ? decimal(new BigDecimal(value.toString()), type) : null;
      case STRING -> JavaTypes.isText(value.getClass()) ? text(value) : null;
      case BYTEA -> value instanceof byte[] bytes ? bytes.clone() : null;
      case DATETIME -> epochMillis(value);
      case DATE -> epochDay(value);
      case TIME -> millisOfDay(value);
      case ARRAY -> members(type, elementsOf(value).orElse(null));
      case STRUCT -> members(type, fieldsOf(type, value));
      case ANY -> any(value);
    };
  }

  private static String text(Object value) {
    return value instanceof Enum<?> constant ? constant.name() : value.toString();
  }

  private static @Nullable Long wholeNumber(Object value, int bits) throws SQLException {
    if (value instanceof Long || value instanceof Integer) {
      return GetterValues.narrow(((Number) value).longValue(), bits);
    }
    return value instanceof Number
        ? (Long) GetterValues.narrow(new BigDecimal(value.toString()).longValueExact(), bits)
        : null;
  }

  private static BigDecimal decimal(BigDecimal value, ValueType type) {
    if (value.signum() != 0
        && value.precision() - value.scale() > type.precision() - type.scale()) {
      throw new ArithmeticException("Too many digits");
    }
    return value.setScale(type.scale(), RoundingMode.UNNECESSARY);
  }

  private static @Nullable Long epochMillis(Object value) throws SQLException {
    if (value instanceof Number) {
      return wholeNumber(value, Long.SIZE);
    }
    Object dateTime = value instanceof String text ? Temporals.parse(text) : value;
    return Temporals.instantOf(dateTime).map(Instant::toEpochMilli).orElse(null);
  }

  private static @Nullable Long epochDay(Object value) {
    Object local = value instanceof Date date ? Temporals.localDate(date, null) : value;
    return local instanceof LocalDate date ? (Long) date.toEpochDay() : null;
  }

  private static @Nullable Long millisOfDay(Object value) {
    Object local = value instanceof Time time ? Temporals.localTime(time, null) : value;
    return local instanceof LocalTime time ? (Long) time.getLong(ChronoField.MILLI_OF_DAY) : null;
  }

  private static @Nullable Object any(Object value) throws SQLException {
    ValueKind kind = JavaTypes.kindOf(value.getClass()).orElse(ValueKind.ANY);
    if (kind.isInteger()) {
      return wholeNumber(value, Long.SIZE);
    }
    if (kind.isNumber()) {
      return ((Number) value).doubleValue();
    }
    return kind == ValueKind.BOOLEAN || kind == ValueKind.STRING
        ? convert(ValueType.of(kind), value)
        : null;
  }

  private static @Nullable List<@Nullable Object> members(
      ValueType type, @Nullable List<@Nullable Object> given) throws SQLException {
    if (given == null) {
      return null;
    }
    if (type.kind() == ValueKind.STRUCT && given.size() != type.fields().size()) {
      throw SqlState.INVALID_VALUE.exception(
          "%d values do not fit %s".formatted(given.size(), type));
    }
    List<@Nullable Object> members = new ArrayList<>(given.size());
    for (Object member : given) {
      members.add(to(type.member(members.size()), member));
    }
    return members;
  }

  private static @Nullable List<@Nullable Object> fieldsOf(ValueType type, Object value)
      throws SQLException {
    if (value instanceof Struct struct) {
      return Arrays.asList(struct.getAttributes());
    }
    if (value instanceof Map<?, ?> map) {
      return fieldsByName(type, map);
    }
    return value instanceof Record record
        ? fieldsByName(type, componentsOf(record))
        : elementsOf(value).orElse(null);
  }

  private static List<@Nullable Object> fieldsByName(ValueType type, Map<?, ?> named)
      throws SQLException {
    List<String> names = type.fields().stream().map(NamedType::name).toList();
    @Nullable Object[] fields = new Object[names.size()];
    for (Map.Entry<?, ?> entry : named.entrySet()) {
      int index = indexOfName(names, String.valueOf(entry.getKey()));
      if (index < 0) {
        throw SqlState.INVALID_VALUE.exception(
            "%s has no field %s".formatted(type, entry.getKey()));
      }
      fields[index] = entry.getValue();
    }
    return Arrays.asList(fields);
  }

  /**
   * Finds a name exactly, or else without regard to case and underscores; -1 if it is not there.
   */
  public static int indexOfName(List<String> names, String name) {
    int exact = names.indexOf(name);
    return exact >= 0
        ? exact
        : names.stream().map(Coercion::looseName).toList().indexOf(looseName(name));
  }

  private static Map<String, @Nullable Object> componentsOf(Record record) throws SQLException {
    Map<String, @Nullable Object> components = new HashMap<>();
    for (RecordComponent component : record.getClass().getRecordComponents()) {
      try {
        components.put(component.getName(), JavaTypes.accessor(component).invoke(record));
      } catch (ReflectiveOperationException e) {
        throw SqlState.INVALID_VALUE.exception(
            "The record's component " + component.getName() + " cannot be read", e);
      }
    }
    return components;
  }
}
