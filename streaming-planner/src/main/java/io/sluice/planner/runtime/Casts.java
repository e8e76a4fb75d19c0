package io.sluice.planner.runtime;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Values;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import java.math.BigDecimal;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** CAST between boxed values. Every cast goes by way of ANY, so each target is written once. */
public final class Casts {
  private static final long DAY_MILLIS = 86_400_000;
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

  private Casts() {}

  public static @Nullable Object cast(@Nullable Object value, DataType from, DataType to) {
    if (value == null || from.equals(to)) {
      return value;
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
        ? Arithmetic.fit((long) value, type)
        : (Long) requireNonNull(fromAny(value, type));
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
    if (value == null) {
      return null;
    }
    return switch (type.kind()) {
      case DECIMAL -> ((BigDecimal) value).doubleValue();
      case BYTEA -> Base64.getEncoder().encodeToString(((Bytes) value).toArray());
      case DATETIME -> Instant.ofEpochMilli((Long) value).toString();
      case DATE -> LocalDate.ofEpochDay((Long) value).toString();
      case TIME -> LocalTime.ofNanoOfDay(TimeUnit.MILLISECONDS.toNanos((Long) value)).toString();
      case ARRAY -> ((List<?>) value).stream().map(item -> toAny(item, type.element())).toList();
      case STRUCT -> {
        Map<String, @Nullable Object> object = new LinkedHashMap<>();
        for (int i = 0; i < type.fields().size(); i++) {
          object.put(
              type.fields().get(i).name(), toAny(((List<?>) value).get(i), memberType(type, i)));
        }
        yield object;
      }
      default -> value;
    };
  }

  static @Nullable Object fromAny(@Nullable Object value, DataType type) {
    if (value == null) {
      return null;
    }
    try {
      return switch (type.kind()) {
        case ANY -> value;
        case BOOLEAN -> toBoolean(value);
        case TINYINT, SMALLINT, INTEGER, BIGINT ->
            value instanceof Long || (value instanceof Double real && isSmall(real))
                ? Arithmetic.fit(((Number) value).longValue(), type)
                : Arithmetic.wholePart(toDecimal(value), type);
        case FLOAT -> value instanceof Number number ? number.doubleValue() : parseFloat(value);
        case DECIMAL -> Arithmetic.fitDecimal(toDecimal(value), type);
        case STRING -> toText(value);
        case BYTEA ->
            value instanceof Bytes ? value : Bytes.wrap(Base64.getDecoder().decode((String) value));
        case DATETIME -> toInstant(value);
        case DATE -> Math.floorDiv(toInstant(value), DAY_MILLIS);
        case TIME ->
            value instanceof String text && text.indexOf('-') < 0
                ? TimeUnit.NANOSECONDS.toMillis(LocalTime.parse(text.strip()).toNanoOfDay())
                : Math.floorMod(toInstant(value), DAY_MILLIS);
        case ARRAY ->
            ((List<?>) value).stream().map(item -> fromAny(item, type.element())).toList();
        case STRUCT -> toStruct(value, type);
      };
    } catch (IllegalArgumentException
        | ClassCastException
        | DateTimeException
        | ArithmeticException e) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE, DynamicValues.describe(value) + " cannot be read as " + type, e);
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
              : DynamicValues.field((Map<?, ?>) value, field.name());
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
    return new BigDecimal(value instanceof Number ? value.toString() : ((String) value).strip());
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
      return JsonText.of(value, DataType.ANY);
    }
    return value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString();
  }

  private static long toInstant(Object value) {
    long millis =
        value instanceof Number
            ? Arithmetic.wholePart(toDecimal(value), DataType.DATETIME)
            : parseInstant((String) value);
    if (millis < Values.FIRST_INSTANT || millis > Values.LAST_INSTANT) {
      throw Arithmetic.overflow(value, DataType.DATETIME);
    }
    return millis;
  }

  private static long parseInstant(String text) {
    TemporalAccessor parsed = INSTANT_TEXT.parse(text.strip());
    return LocalDate.from(parsed)
        .atTime(
            Objects.requireNonNullElse(
                parsed.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT))
        .toInstant(
            Objects.requireNonNullElse(parsed.query(TemporalQueries.offset()), ZoneOffset.UTC))
        .toEpochMilli();
  }
}
