package io.sluice.driver.value;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.frame.ValueType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Set;

/** Reads a frame's value, which is not NULL, as what a getter asks for. */
public final class GetterValues {
  /** Far beyond what a DECIMAL holds, and small enough to compute. */
  private static final int MAX_SCALE = 1_000;

  private GetterValues() {}

  /** The value as text; bytes in hexadecimal, and nested values as JSON. */
  public static String text(Object value, ValueType type) {
    return switch (type.kind()) {
      case DATETIME, DATE, TIME -> Temporals.text((Long) value, type.kind());
      case DECIMAL -> ((BigDecimal) value).toPlainString();
      case BYTEA -> HexFormat.of().formatHex((byte[]) value);
      case ARRAY, STRUCT -> NestedJson.of(value, type);
      default -> value.toString();
    };
  }

  public static boolean bool(Object value, ValueType type) throws SQLException {
    if (value instanceof Boolean flag) {
      return flag;
    }
    if (value instanceof String text
        && Set.of("true", "false").contains(text.strip().toLowerCase(Locale.ROOT))) {
      return Boolean.parseBoolean(text.strip());
    }
    return number(value, type, "a boolean").signum() != 0;
  }

  /** The value without its fraction, as JDBC asks. */
  public static long wholeNumber(Object value, ValueType type) throws SQLException {
    if (value instanceof Long number) {
      return number;
    }
    BigDecimal number = number(value, type, "a whole number");
    if (number.abs().compareTo(BigDecimal.ONE) < 0) {
      return 0;
    }
    if (number.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) > 0
        || number.compareTo(BigDecimal.valueOf(Long.MIN_VALUE)) < 0) {
      throw outOfRange(value, Long.SIZE);
    }
    return number.longValue();
  }

  /** Checks that a whole number fits so many bits. */
  public static long narrow(long value, int bits) throws SQLException {
    if (value >> (bits - 1) != value >> (Long.SIZE - 1)) {
      throw outOfRange(value, bits);
    }
    return value;
  }

  public static double fraction(Object value, ValueType type) throws SQLException {
    return value instanceof Number number
        ? number.doubleValue()
        : number(value, type, "a double").doubleValue();
  }

  public static BigDecimal decimal(Object value, ValueType type) throws SQLException {
    return number(value, type, "a decimal");
  }

  public static BigDecimal rounded(BigDecimal value, int scale) throws SQLException {
    if (scale < 0 || scale > MAX_SCALE) {
      throw SqlState.INVALID_ARGUMENT.exception(
          "The scale is %d, but must be from 0 to %d".formatted(scale, MAX_SCALE));
    }
    return value.setScale(scale, RoundingMode.HALF_UP);
  }

  public static byte[] bytes(Object value, ValueType type) throws SQLException {
    if (value instanceof byte[] bytes) {
      return bytes.clone();
    }
    if (value instanceof String text) {
      return text.getBytes(StandardCharsets.UTF_8);
    }
    throw cannotRead(value, type, "bytes");
  }

  /** The value as a date and time in UTC. A whole number counts milliseconds since the epoch. */
  public static LocalDateTime dateTime(Object value, ValueType type) throws SQLException {
    try {
      if (value instanceof Long number) {
        return Temporals.dateTime(number, type.kind());
      }
      if (value instanceof String text) {
        return text.strip().indexOf(':') == "HH".length()
            ? LocalTime.parse(text.strip()).atDate(LocalDate.EPOCH)
            : Temporals.parse(text);
      }
    } catch (DateTimeException e) {
      throw cannotRead(value, type, "a date or time");
    }
    throw cannotRead(value, type, "a date or time");
  }

  public static SQLException cannotRead(Object value, ValueType type, String wanted) {
    String shown = value instanceof String || type.kind().isNumber() ? " '" + value + "'" : "";
    return SqlState.CANNOT_CONVERT.exception(
        "The %s value%s cannot be read as %s".formatted(type, shown, wanted));
  }

  private static BigDecimal number(Object value, ValueType type, String wanted)
      throws SQLException {
    if (value instanceof Boolean flag) {
      return flag ? BigDecimal.ONE : BigDecimal.ZERO;
    }
    if (!(value instanceof Number || value instanceof String)) {
      throw cannotRead(value, type, wanted);
    }
    try {
      return value instanceof BigDecimal decimal
          ? decimal
          : new BigDecimal(value.toString().strip());
    } catch (NumberFormatException e) {
      throw cannotRead(value, type, wanted);
    }
  }

  private static SQLException outOfRange(Object value, int bits) {
    return SqlState.OUT_OF_RANGE.exception(
        "The value %s does not fit a whole number of %d bits".formatted(value, bits));
  }
}
