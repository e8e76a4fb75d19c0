package io.sluice.core.convert;

import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Turns the boxed form of a type into values that need no type to be understood. */
public final class PlainValues {
  private PlainValues() {}

  /** Times become {@code java.time} values, and a STRUCT a map by the names of its fields. */
  public static @Nullable Object of(@Nullable Object value, DataType type) {
    return map(value, type, PlainValues::scalar);
  }

  /** As {@link #of}, for a value that is no ARRAY or STRUCT. */
  public static Object scalar(Object value, DataType type) {
    return switch (type.kind()) {
      case DATETIME -> Instant.ofEpochMilli((Long) value);
      case DATE -> LocalDate.ofEpochDay((Long) value);
      case TIME -> LocalTime.MIDNIGHT.plus((Long) value, ChronoUnit.MILLIS);
      default -> value;
    };
  }

  public static Map<String, @Nullable Object> byName(List<?> values, List<Field> fields) {
    return byName(values, fields, PlainValues::scalar);
  }

  /** A plain value as text: times as in ISO 8601, bytes in base64, and nested values as JSON. */
  public static String text(Object plain) {
    if (plain instanceof Map<?, ?> || plain instanceof List<?>) {
      return JsonText.of(plain);
    }
    if (plain instanceof Bytes bytes) {
      return Base64.getEncoder().encodeToString(bytes.toArray());
    }
    if (plain instanceof LocalTime time) {
      return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    }
    return plain instanceof BigDecimal number ? number.toPlainString() : plain.toString();
  }

  /** Turns each STRUCT into a map, and converts the scalars at any depth. */
  static @Nullable Object map(
      @Nullable Object value, DataType type, BiFunction<Object, DataType, Object> scalars) {
    if (value == null) {
      return null;
    }
    return switch (type.kind()) {
      case ARRAY ->
          ((List<?>) value)
              .stream()
                  .<@Nullable Object>map(element -> map(element, type.element(), scalars))
                  .toList();
      case STRUCT -> byName((List<?>) value, type.fields(), scalars);
      default -> scalars.apply(value, type);
    };
  }

  private static Map<String, @Nullable Object> byName(
      List<?> values, List<Field> fields, BiFunction<Object, DataType, Object> scalars) {
    Map<String, @Nullable Object> named = new LinkedHashMap<>();
    for (int i = 0; i < fields.size(); i++) {
      named.put(fields.get(i).name(), map(values.get(i), fields.get(i).type(), scalars));
    }
    return named;
  }
}
