package io.sluice.driver.result;

import static java.util.Objects.requireNonNull;

import io.sluice.driver.frame.JsonMember;
import io.sluice.driver.frame.ValueKind;
import io.sluice.driver.frame.ValueType;
import io.sluice.driver.value.Coercion;
import io.sluice.driver.value.GetterValues;
import io.sluice.driver.value.JavaTypes;
import io.sluice.driver.value.Temporals;
import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Array;
import java.sql.Date;
import java.sql.SQLException;
import java.sql.Struct;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives a frame's values as the objects that {@code getObject} returns. */
public final class JdbcObjects {
  /** Reads a value that is not NULL. */
  private interface Reader {
    Object read(Object value, ValueType type) throws SQLException;
  }

  private static final Map<Class<?>, Reader> READERS = new HashMap<>();

  static {
    READERS.put(String.class, GetterValues::text);
    READERS.put(Boolean.class, GetterValues::bool);
    READERS.put(Long.class, GetterValues::wholeNumber);
    READERS.put(
        Integer.class,
        (value, type) ->
            (int) GetterValues.narrow(GetterValues.wholeNumber(value, type), Integer.SIZE));
    READERS.put(
        Short.class,
        (value, type) ->
            (short) GetterValues.narrow(GetterValues.wholeNumber(value, type), Short.SIZE));
    READERS.put(
        Byte.class,
        (value, type) ->
            (byte) GetterValues.narrow(GetterValues.wholeNumber(value, type), Byte.SIZE));
    READERS.put(Double.class, GetterValues::fraction);
    READERS.put(Float.class, (value, type) -> (float) GetterValues.fraction(value, type));
    READERS.put(BigDecimal.class, GetterValues::decimal);
    READERS.put(
        BigInteger.class, (value, type) -> GetterValues.decimal(value, type).toBigInteger());
    READERS.put(byte[].class, GetterValues::bytes);
    READERS.put(LocalDateTime.class, GetterValues::dateTime);
    READERS.put(LocalDate.class, (value, type) -> GetterValues.dateTime(value, type).toLocalDate());
    READERS.put(LocalTime.class, (value, type) -> GetterValues.dateTime(value, type).toLocalTime());
    READERS.put(Instant.class, JdbcObjects::instant);
    READERS.put(
        OffsetDateTime.class,
        (value, type) -> GetterValues.dateTime(value, type).atOffset(ZoneOffset.UTC));
    READERS.put(
        ZonedDateTime.class,
        (value, type) -> GetterValues.dateTime(value, type).atZone(ZoneOffset.UTC));
    READERS.put(Timestamp.class, (value, type) -> Timestamp.from(instant(value, type)));
    READERS.put(
        Date.class,
        (value, type) -> Temporals.sqlDate(GetterValues.dateTime(value, type).toLocalDate(), null));
    READERS.put(
        Time.class,
        (value, type) -> Temporals.sqlTime(GetterValues.dateTime(value, type).toLocalTime(), null));
  }

  private JdbcObjects() {}

  /** An array of a program's elements, for {@code createArrayOf}. */
  public static Array array(Object[] elements) throws SQLException {
    ValueType type = ValueType.array(JavaTypes.commonType(Arrays.asList(elements)));
    return new JdbcArray((List<?>) requireNonNull(Coercion.to(type, elements)), type.member(0));
  }

  /** A struct of a program's values, for {@code createStruct}. */
  public static Struct struct(String typeName, Object[] attributes) {
    return new JdbcStruct(typeName, attributes.clone());
  }

  /** The value as the class that JDBC gives to its type. */
  public static @Nullable Object natural(@Nullable Object value, ValueType type)
      throws SQLException {
    if (value == null) {
      return null;
    }
    return switch (type.kind()) {
      case BOOLEAN, BIGINT, FLOAT, DECIMAL, STRING -> value;
      case ANY -> value instanceof JsonMember member ? member.json() : value;
      case ARRAY -> new JdbcArray((List<?>) value, type.member(0));
      case STRUCT -> {
        @Nullable Object[] attributes = new Object[type.fields().size()];
        for (int i = 0; i < attributes.length; i++) {
          attributes[i] = natural(((List<?>) value).get(i), type.member(i));
        }
        yield new JdbcStruct(type.toString(), attributes);
      }
      default -> as(value, type, type.kind().jdbcClass());
    };
  }

  /** The value as the wanted class, as {@code getObject} with a class gives it. */
  public static <T> T as(Object value, ValueType type, Class<T> wanted) throws SQLException {
    @SuppressWarnings("unchecked") // The type argument of a primitive's class is its box.
    Class<T> boxed =
        wanted.isPrimitive()
            ? (Class<T>) MethodType.methodType(wanted).wrap().returnType()
            : wanted;
    Reader reader = READERS.get(boxed);
    Object read = reader != null ? reader.read(value, type) : natural(value, type);
    if (!boxed.isInstance(read)) {
      throw GetterValues.cannotRead(value, type, wanted.getName());
    }
    return boxed.cast(read);
  }

  private static Instant instant(Object value, ValueType type) throws SQLException {
    return type.kind() == ValueKind.DATETIME
        ? Instant.ofEpochMilli((Long) value)
        : GetterValues.dateTime(value, type).toInstant(ZoneOffset.UTC);
  }
}
