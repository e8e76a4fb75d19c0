package io.sluice.driver.listener;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.frame.NamedType;
import io.sluice.driver.frame.ValueKind;
import io.sluice.driver.frame.ValueType;
import io.sluice.driver.result.JdbcObjects;
import io.sluice.driver.value.Coercion;
import io.sluice.driver.value.GetterValues;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes records of one class from rows, or from STRUCT values, of one shape. Immutable. */
final class RecordReader {
  /** Reads a frame's value that is not NULL. */
  private interface ValueReader {
    Object read(Object value) throws SQLException;
  }

  /** A component, or an element of one. */
  private record Slot(Class<?> javaClass, ValueReader reader) {
    @Nullable Object read(@Nullable Object value) throws SQLException {
      if (value == null && javaClass.isPrimitive()) {
        throw SqlState.CANNOT_CONVERT.exception(
            "NULL cannot be read as " + javaClass + "; use its wrapper class");
      }
      return value == null ? null : reader.read(value);
    }
  }

  private static final Set<Class<?>> WHOLE_NUMBERS =
      Set.of(
          long.class,
          Long.class,
          int.class,
          Integer.class,
          short.class,
          Short.class,
          byte.class,
          Byte.class,
          BigInteger.class);

  private final Class<?> recordClass;
  private final RecordComponent[] components;
  private final Constructor<?> constructor;
  private final int[] sources;
  private final Slot[] slots;

  RecordReader(Class<?> recordClass, List<NamedType> columns) {
    if (!recordClass.isRecord()) {
      throw new IllegalArgumentException(recordClass.getName() + " is not a record");
    }
    this.recordClass = recordClass;
    this.components = recordClass.getRecordComponents();
    this.sources = new int[components.length];
    this.slots = new Slot[components.length];
    List<String> names = columns.stream().map(NamedType::name).toList();
    for (int i = 0; i < components.length; i++) {
      sources[i] = Coercion.indexOfName(names, components[i].getName());
      if (sources[i] < 0) {
        throw new IllegalArgumentException(
            "%s has no column among %s; name one with AS".formatted(nameOf(i), names));
      }
      slots[i] = slot(components[i].getGenericType(), columns.get(sources[i]).type());
    }
    try {
      constructor =
          recordClass.getDeclaredConstructor(
              Stream.of(components).map(RecordComponent::getType).toArray(Class<?>[]::new));
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException("Every record has a canonical constructor", e);
    }
    constructor.trySetAccessible();
  }

  Object read(List<?> values) {
    @Nullable Object[] arguments = new Object[slots.length];
    for (int i = 0; i < slots.length; i++) {
      try {
        arguments[i] = slots[i].read(values.get(sources[i]));
      } catch (SQLException e) {
        throw new IllegalArgumentException(nameOf(i) + ": " + e.getMessage(), e);
      }
    }
    try {
      return constructor.newInstance(arguments);
    } catch (ReflectiveOperationException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw new IllegalArgumentException(
          recordClass.getSimpleName() + " cannot be made: " + cause, cause);
    }
  }

  private String nameOf(int component) {
    return recordClass.getSimpleName() + "." + components[component].getName();
  }

  private static Slot slot(Type javaType, ValueType type) {
    Type raw = javaType instanceof ParameterizedType generic ? generic.getRawType() : javaType;
    Class<?> javaClass = raw instanceof Class<?> known ? known : Object.class;
    return new Slot(javaClass, reader(javaType, javaClass, type));
  }

  private static ValueReader reader(Type javaType, Class<?> javaClass, ValueType type) {
    if (type.kind() == ValueKind.STRUCT && javaClass.isRecord()) {
      RecordReader nested = new RecordReader(javaClass, type.fields());
      return value -> nested.read((List<?>) value);
    }
    if (type.kind() == ValueKind.STRUCT && javaClass == Map.class) {
      List<Slot> members =
          type.fields().stream()
              .map(field -> slot(typeArgument(javaType, 1), field.type()))
              .toList();
      return value -> {
        Map<String, @Nullable Object> map = new LinkedHashMap<>();
        for (int i = 0; i < members.size(); i++) {
          map.put(type.fields().get(i).name(), members.get(i).read(((List<?>) value).get(i)));
        }
        return map;
      };
    }
    if (type.kind() == ValueKind.ARRAY && javaClass.isArray()) {
      Slot element = slot(javaClass.getComponentType(), type.member(0));
      return value -> toArray((List<?>) value, element, element.javaClass());
    }
    if (type.kind() == ValueKind.ARRAY && javaClass == List.class) {
      Slot element = slot(typeArgument(javaType, 0), type.member(0));
      return value -> Arrays.asList((Object[]) toArray((List<?>) value, element, Object.class));
    }
    if (javaClass.isEnum()) {
      return value -> constant(javaClass, value, type);
    }
    boolean whole = WHOLE_NUMBERS.contains(javaClass);
    return value -> {
      // A getter drops a fraction, as JDBC asks; a record must not do so unseen.
      if (whole
          && !(value instanceof Long)
          && GetterValues.decimal(value, type).stripTrailingZeros().scale() > 0) {
        throw GetterValues.cannotRead(value, type, "a whole number");
      }
      return JdbcObjects.as(value, type, javaClass);
    };
  }

  private static Type typeArgument(Type javaType, int index) {
    return javaType instanceof ParameterizedType generic
        ? generic.getActualTypeArguments()[index]
        : Object.class;
  }

  private static Object toArray(List<?> values, Slot element, Class<?> elementClass)
      throws SQLException {
    Object array = Array.newInstance(elementClass, values.size());
    for (int i = 0; i < values.size(); i++) {
      Array.set(array, i, element.read(values.get(i)));
    }
    return array;
  }

  private static Object constant(Class<?> enumClass, Object value, ValueType type)
      throws SQLException {
    for (Object constant : enumClass.getEnumConstants()) {
      if (value instanceof String name && ((Enum<?>) constant).name().equalsIgnoreCase(name)) {
        return constant;
      }
    }
    throw GetterValues.cannotRead(value, type, enumClass.getName());
  }
}
