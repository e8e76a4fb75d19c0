package io.sluice.planner.runtime;

import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.convert.Casts;
import io.sluice.core.convert.Mismatch;
import io.sluice.core.convert.Times;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.ScalarFunction;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.work.YieldPoint;
import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TimeZone;
import org.apache.calcite.DataContext;
import org.apache.calcite.DataContexts;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.rel.type.TimeFrames;
import org.jspecify.annotations.Nullable;

/** Converts between a batch's boxed values and the Java classes of Calcite's generated code. */
public final class CalciteValues {
  /** Where Calcite's functions look up the zone and the locale. */
  public static final DataContext CONTEXT =
      DataContexts.of(
          Map.of(
              DataContext.Variable.TIME_ZONE.camelName, TimeZone.getTimeZone(ZoneOffset.UTC),
              DataContext.Variable.LOCALE.camelName, Locale.ENGLISH,
              DataContext.Variable.TIME_FRAME_SET.camelName, TimeFrames.CORE));

  private CalciteValues() {}

  public static void write(ColumnBuilder column, int row, @Nullable Object value) {
    if (value instanceof String || value instanceof BigDecimal) {
      column.setObject(row, value);
    } else {
      column.set(row, box(value));
    }
  }

  public static @Nullable Object box(@Nullable Object value) {
    if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
      return ((Number) value).longValue();
    }
    if (value instanceof Float number) {
      return number.doubleValue();
    }
    return value instanceof ByteString bytes ? Bytes.wrap(bytes.getBytes()) : value;
  }

  public static @Nullable ByteString toByteString(@Nullable Object value) {
    return value == null ? null : new ByteString(((Bytes) value).toArray());
  }

  public static long toLong(Object value) {
    return (Long) value;
  }

  public static double toDouble(Object value) {
    return (Double) value;
  }

  public static boolean toBoolean(Object value) {
    return (Boolean) value;
  }

  public static @Nullable Object same(@Nullable Object value) {
    return value;
  }

  public static long now() {
    return YieldPoint.current().now();
  }

  public static boolean isInMillis(@Nullable Object time) {
    Times.Unit unit = Times.DEFAULT.unitOf(time);
    if (unit != Times.Unit.MS) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE,
          "the time %s is read in the unit '%s', but a bound written as a number counts milliseconds; write it with rowtime and an INTERVAL"
              .formatted(time, unit.name().toLowerCase(Locale.ROOT)));
    }
    return true;
  }

  public static long readTime(Times times, Object value) {
    try {
      return times.toDatetime(value);
    } catch (Mismatch mismatch) {
      throw new SluiceException(ErrorCode.INVALID_VALUE, mismatch.describe());
    }
  }

  /** Calls a user's function, and holds its result to the type that it declares. */
  public static @Nullable Object call(ScalarFunction function, List<@Nullable Object> arguments) {
    try {
      return Casts.fromAny(box(function.apply(arguments)), function.resultType());
    } catch (RuntimeException e) {
      throw new SluiceException(
          ErrorCode.INVALID_VALUE,
          function.name() + ": " + Objects.requireNonNullElse(e.getMessage(), e.toString()),
          e);
    }
  }
}
