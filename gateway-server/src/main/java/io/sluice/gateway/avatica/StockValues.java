package io.sluice.gateway.avatica;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.driver.frame.Frame;
import io.sluice.driver.frame.NamedType;
import io.sluice.driver.frame.ValueType;
import io.sluice.driver.protocol.Argument;
import io.sluice.driver.value.GetterValues;
import io.sluice.driver.value.JavaTypes;
import io.sluice.gateway.wire.WireValues;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import org.apache.calcite.avatica.ColumnMetaData.Rep;
import org.apache.calcite.avatica.remote.TypedValue;
import org.jspecify.annotations.Nullable;

/** Values in the form that stock clients send and expect. */
final class StockValues {
  private StockValues() {}

  static List<Object> rows(List<Frame> frames, List<NamedType> columns) {
    return Collections.unmodifiableList(WireValues.toLists(frames, columns, StockValues::cell));
  }

  static List<Argument> arguments(
      List<? extends @Nullable TypedValue> values, List<ValueType> expected) {
    if (values.size() != expected.size()) {
      throw new SluiceException(
          ErrorCode.INVALID_PARAMETER,
          "The statement has %d parameters, but %d values came"
              .formatted(expected.size(), values.size()));
    }
    List<Argument> arguments = new ArrayList<>();
    for (TypedValue value : values) {
      int position = arguments.size() + 1;
      if (value == null) {
        throw new SluiceException(
            ErrorCode.INVALID_PARAMETER, "Parameter " + position + " has no value");
      }
      try {
        arguments.add(
            JavaTypes.argument(
                javaValue(value.type, value.componentType, value.value),
                expected.get(position - 1)));
      } catch (SQLException e) {
        throw new SluiceException(
            ErrorCode.INVALID_VALUE, "Parameter " + position + ": " + e.getMessage(), e);
      }
    }
    return arguments;
  }

  private static Object cell(Object value, ValueType type) {
    if (StockTypes.isSentAsText(type)) {
      return GetterValues.text(value, type);
    }
    return switch (type.kind()) {
      case TINYINT, SMALLINT, INTEGER, DATE, TIME -> ((Long) value).intValue();
      case ARRAY ->
          ((List<?>) value)
              .stream()
                  .map(element -> element == null ? null : cell(element, type.member(0)))
                  .toList();
      default -> value;
    };
  }

  private static @Nullable Object javaValue(
      @Nullable Rep rep, @Nullable Rep elementRep, @Nullable Object value) {
    if (value instanceof TypedValue typed) {
      return javaValue(typed.type, typed.componentType, typed.value);
    }
    if (value instanceof List<?> elements) {
      return elements.stream().map(element -> javaValue(elementRep, null, element)).toList();
    }
    if (value instanceof String base64 && rep == Rep.BYTE_STRING) {
      return Base64.getDecoder().decode(base64);
    }
    if (!(value instanceof Number number) || rep == null) {
      return value;
    }
    return switch (rep) {
      case JAVA_SQL_TIMESTAMP, JAVA_UTIL_DATE -> Instant.ofEpochMilli(number.longValue());
      case JAVA_SQL_DATE -> LocalDate.ofEpochDay(number.longValue());
      case JAVA_SQL_TIME -> LocalTime.MIDNIGHT.plus(Duration.ofMillis(number.longValue()));
      default -> value;
    };
  }
}
