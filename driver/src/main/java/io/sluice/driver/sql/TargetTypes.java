package io.sluice.driver.sql;

import static java.util.Objects.requireNonNull;

import io.sluice.driver.frame.ValueKind;
import io.sluice.driver.frame.ValueType;
import io.sluice.driver.protocol.Argument;
import io.sluice.driver.result.JdbcObjects;
import io.sluice.driver.value.Coercion;
import io.sluice.driver.value.GetterValues;
import io.sluice.driver.value.JavaTypes;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import org.jspecify.annotations.Nullable;

/** Converts a parameter to the type that {@code setObject} names. */
final class TargetTypes {

  private TargetTypes() {}

  /** The value as an object of that type. A nested value, or an open type, changes nothing. */
  static @Nullable Object convert(@Nullable Object value, int sqlType) throws SQLException {
    if (value == null || JavaTypes.kindOf(value.getClass()).map(ValueKind::isNested).orElse(true)) {
      return value;
    }
    Argument given = JavaTypes.argument(value, ValueType.of(ValueKind.ANY));
    return switch (sqlType) {
      case Types.BOOLEAN, Types.BIT -> read(given, Boolean.class);
      case Types.TINYINT, Types.SMALLINT, Types.INTEGER -> whole(given, ValueKind.INTEGER);
      case Types.BIGINT -> whole(given, ValueKind.BIGINT);
      case Types.REAL, Types.FLOAT, Types.DOUBLE -> read(given, Double.class);
      case Types.DECIMAL, Types.NUMERIC -> read(given, BigDecimal.class);
      case Types.CHAR,
          Types.VARCHAR,
          Types.LONGVARCHAR,
          Types.NCHAR,
          Types.NVARCHAR,
          Types.LONGNVARCHAR ->
          read(given, String.class);
      case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY -> read(given, byte[].class);
      case Types.TIMESTAMP, Types.TIMESTAMP_WITH_TIMEZONE -> read(given, Instant.class);
      case Types.DATE -> read(given, LocalDate.class);
      case Types.TIME -> read(given, LocalTime.class);
      default -> value;
    };
  }

  static @Nullable Object convert(@Nullable Object value, int sqlType, int scale)
      throws SQLException {
    Object converted = convert(value, sqlType);
    return converted instanceof BigDecimal decimal
        ? GetterValues.rounded(decimal, scale)
        : converted;
  }

  /** Unlike a getter, it refuses to drop a fraction. */
  private static @Nullable Object whole(Argument given, ValueKind kind) throws SQLException {
    ValueType type = ValueType.of(kind);
    return JdbcObjects.natural(Coercion.to(type, read(given, BigDecimal.class)), type);
  }

  private static <T> T read(Argument given, Class<T> wanted) throws SQLException {
    return JdbcObjects.as(requireNonNull(given.value()), given.type(), wanted);
  }
}
