package io.sluice.core.convert;

import static java.util.Objects.requireNonNull;

import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.ArrayList;
import java.util.Base64;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** CAST between boxed values. Every cast goes by way of ANY, so each target is written once. */
public final class Casts {
  private static final int MOST_TEXT_SHOWN = 60;

  /** Parsing takes quadratic time. */
  private static final int LONGEST_NUMBER = 10_000;

  private static final DateTimeFormatter INSTANT_TEXT =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .optionalStart()
          .appendPattern("['T'][' ']")
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .appendPattern("[' '][XXX][X]")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private static final Set<TypeKind> TIMES =
      EnumSet.of(TypeKind.DATETIME, TypeKind.DATE, TypeKind.TIME);

  private Casts() {}

  public static @Nullable Object cast(@Nullable Object value, DataType from, DataType to) {
    if (value == null || from.equals(to)) {
      return value;
    }
    if (value instanceof Bytes bytes && (to.kind() == TypeKind.STRING || to.kind().isInteger())) {
      return to.kind() == TypeKind.STRING ? utf8(bytes) : fromAny("0x" + bytes, to);
    }
    if (from.kind() == TypeKind.ANY && TIMES.contains(to.kind())) {
      return fromAny(inMillis(value), to);
    }
    if (from.kind() == TypeKind.STRING && to.kind() == TypeKind.BYTEA) {
      return Bytes.wrap(((String) value).getBytes(StandardCharsets.UTF_8));
    }
    if (from.fields().isEmpty() || from.kind() != to.kind()) {
      // Decimals and bytes would lose by their ANY form; the targets know them as they are.
      boolean asItIs =
          to.kind() != TypeKind.ANY
              && (value instanceof BigDecimal
                  || (value instanceof Bytes && to.kind() == TypeKind.BYTEA));
      return fromAny(asItIs ? value : toAny(value, from), to);
    }
    List<?> items = (List<?>) value;
    List<@Nullable Object> converted = new ArrayList<>(items.size());
    for (int i = 0; i < items.size(); i++) {
      converted.add(cast(items.get(i), memberType(from, i), memberType(to, i)));
    }
    return converted;
  }

  /** TRY_CAST: NULL where a cast would fail. */
  public static @Nullable Object tryCast(@Nullable Object value, DataType from, DataType to) {
    try {
      return cast(value, from, to);
    } catch (SluiceException e) {
      return null;
    }
  }

  /** A FLOAT as a whole number, with nothing boxed unless it is huge or no number. */
  public static long whole(double value, DataType type) {
    return isSmall(value)
        ? Narrowing.fit((long) value, type)
        : (Long) requireNonNull(fromAny(value, type));
  }

  /** An ANY as a DATETIME. A number that shows another unit is read in that, as in a message. */
  public static long instantOfAny(Object value) {
    return instant(inMillis(value));
  }

  private static Object inMillis(Object value) {
    return Times.DEFAULT.unitOf(value) == Times.Unit.MS ? value : Times.DEFAULT.toDatetime(value);
  }

  /** Text or milliseconds as a DATETIME, with nothing boxed. */
  public static long instant(Object value) {
    return value instanceof Long millis && Times.isDatetime(millis)
        ? millis
        : (Long) requireNonNull(fromAny(value, DataType.DATETIME));
  }

  /** An ANY as a FLOAT, with nothing boxed. */
  public static double real(Object value) {
    return value instanceof Number number
        ? number.doubleValue()
        : (Double) requireNonNull(fromAny(value, DataType.FLOAT));
  }

  private static boolean isSmall(double value) {
    return Math.abs(value) < 0x1p53;
  }

  /** A DATETIME as SQL writes it, in UTC. Calcite's own text leaves out the milliseconds. */
  public static String instantText(long millis) {
    return Instant.ofEpochMilli(millis).toString().replace('T', ' ').replace("Z", "");
  }

  /** The value as it would come from JSON. */
  static @Nullable Object toAny(@Nullable Object value, DataType type) {
    return PlainValues.map(value, type, Casts::scalarToAny);
  }

  /** A time leaves out seconds that are zero, which a sink's {@link PlainValues#text} keeps. */
  private static Object scalarToAny(Object value, DataType type) {
    return switch (type.kind()) {
      case DECIMAL -> ((BigDecimal) value).doubleValue();
      case BYTEA -> PlainValues.text(value);
      case DATETIME, DATE, TIME -> PlainValues.scalar(value, type).toString();
      default -> value;
    };
  }

  public static @Nullable Object fromAny(@Nullable Object value, DataType type) {
    if (value == null) {
      return null;
    }
    try {
      return switch (type.kind()) {
        case ANY -> value;
        case BOOLEAN -> toBoolean(value);
        case TINYINT, SMALLINT, INTEGER, BIGINT -> Narrowing.fit(toWhole(value, type), type);
        case FLOAT -> value instanceof Number number ? number.doubleValue() : parseFloat(value);
        case DECIMAL -> Narrowing.fitDecimal(toDecimal(value), type);
        case STRING -> toText(value);
        case BYTEA ->
            value instanceof Bytes ? value : Bytes.wrap(Base64.getDecoder().decode((String) value));
        case DATETIME -> toInstant(value);
        case DATE -> Math.floorDiv(toInstant(value), Times.MILLIS_PER_DAY);
        case TIME ->
            value instanceof String text && text.indexOf('-') < 0
                ? TimeUnit.NANOSECONDS.toMillis(LocalTime.parse(text.strip()).toNanoOfDay())
                : Math.floorMod(toInstant(value), Times.MILLIS_PER_DAY);
        case ARRAY ->
            ((List<?>) value).stream().map(item -> fromAny(item, type.element())).toList();
        case STRUCT -> toStruct(value, type);
      };
    } catch (IllegalArgumentException
        | ClassCastException
        | DateTimeException
        | ArithmeticException e) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE, describe(value) + " cannot be read as " + type, e);
    }
  }

  private static DataType memberType(DataType container, int index) {
    return container.kind() == TypeKind.ARRAY
        ? container.element()
        : container.fields().get(index).type();
  }

  private static List<@Nullable Object> toStruct(Object value, DataType type) {
    List<@Nullable Object> members = new ArrayList<>();
    for (Field field : type.fields()) {
      Object member =
          value instanceof List<?> list && list.size() == type.fields().size()
              ? list.get(members.size())
              : Names.member((Map<?, ?>) value, field.name());
      members.add(fromAny(member, field.type()));
    }
    return members;
  }

  private static boolean toBoolean(Object value) {
    if (value instanceof Number number) {
      return number.doubleValue() != 0;
    }
    return switch (value.toString().strip().toLowerCase(Locale.ROOT)) {
      case "true" -> true;
      case "false" -> false;
      default -> throw new IllegalArgumentException();
    };
  }

  private static long toWhole(Object value, DataType type) {
    return value instanceof Long || (value instanceof Double real && isSmall(real))
        ? ((Number) value).longValue()
        : Narrowing.wholePart(toDecimal(value), type);
  }

  private static BigDecimal toDecimal(Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal;
    }
    if (value instanceof Boolean flag) {
      return flag ? BigDecimal.ONE : BigDecimal.ZERO;
    }
    if (value instanceof Double number && Math.abs(number) >= 0x1p53) {
      // From here on a double's shortest text is no longer the whole number that it holds.
      return new BigDecimal(number);
    }
    String text = value instanceof Number ? value.toString() : ((String) value).strip();
    if (text.length() > LONGEST_NUMBER) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE,
          describe(text)
              + " is too long for a number, which has at most "
              + LONGEST_NUMBER
              + " characters");
    }
    boolean hex =
        text.regionMatches(true, 0, "0x", 0, 2)
            && text.chars().skip(2).allMatch(HexFormat::isHexDigit);
    return hex ? new BigDecimal(new BigInteger(text.substring(2), 16)) : new BigDecimal(text);
  }

  private static String utf8(Bytes bytes) {
    try {
      return StandardCharsets.UTF_8
          .newDecoder()
          .decode(ByteBuffer.wrap(bytes.toArray()))
          .toString();
    } catch (CharacterCodingException e) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE,
          "the bytes are not UTF-8 text; TO_HEX and TO_BASE64 write any bytes",
          e);
    }
  }

  private static double parseFloat(Object value) {
    return switch (value.toString().strip().toLowerCase(Locale.ROOT)) {
      case "nan" -> Double.NaN;
      case "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
      case "-infinity" -> Double.NEGATIVE_INFINITY;
      default -> toDecimal(value).doubleValue();
    };
  }

  private static String toText(Object value) {
    if (value instanceof List || value instanceof Map) {
      return JsonText.of(value);
    }
    return value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString();
  }

  private static long toInstant(Object value) {
    long millis =
        value instanceof Number ? toWhole(value, DataType.DATETIME) : parseInstant((String) value);
    if (!Times.isDatetime(millis)) {
      throw Narrowing.overflow(value, DataType.DATETIME);
    }
    return millis;
  }

  private static long parseInstant(String text) {
    TemporalAccessor parsed;
    try {
      parsed = INSTANT_TEXT.parse(text.strip());
    } catch (DateTimeException e) {
      return DateSpellings.endOfDay(text.strip(), ZoneOffset.UTC)
          .orElseThrow(() -> e)
          .toInstant()
          .toEpochMilli();
    }
    return LocalDate.from(parsed)
        .atTime(
            Objects.requireNonNullElse(
                parsed.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT))
        .toInstant(
            Objects.requireNonNullElse(parsed.query(TemporalQueries.offset()), ZoneOffset.UTC))
        .toEpochMilli();
  }

  /** An ANY value, as a row error names it. */
  public static String describe(Object value) {
    if (value instanceof String text) {
      return "the text '"
          + (text.length() > MOST_TEXT_SHOWN ? text.substring(0, MOST_TEXT_SHOWN) + "..." : text)
          + "'";
    }
    if (value instanceof List) {
      return "an array";
    }
    if (value instanceof Map) {
      return "an object";
    }
    return (value instanceof Number ? "the number " : "the value ") + value;
  }
}
