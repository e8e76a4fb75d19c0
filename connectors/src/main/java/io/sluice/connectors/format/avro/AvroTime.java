package io.sluice.connectors.format.avro;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.Schema;

/** Avro's logical types of time, each a count of some unit. */
enum AvroTime {
  DATE(DataType.DATE, 1),
  TIME_MILLIS(DataType.TIME, 1_000),
  TIME_MICROS(DataType.TIME, 1_000_000),
  TIMESTAMP_MILLIS(DataType.DATETIME, 1_000),
  TIMESTAMP_MICROS(DataType.DATETIME, 1_000_000),
  TIMESTAMP_NANOS(DataType.DATETIME, 1_000_000_000),
  LOCAL_TIMESTAMP_MILLIS(DataType.DATETIME, 1_000),
  LOCAL_TIMESTAMP_MICROS(DataType.DATETIME, 1_000_000),
  LOCAL_TIMESTAMP_NANOS(DataType.DATETIME, 1_000_000_000);

  private static final long SECONDS_PER_DAY = 86_400;
  private static final long NANOS_PER_SECOND = 1_000_000_000;
  private static final Map<String, AvroTime> BY_NAME =
      Stream.of(values())
          .collect(
              Collectors.toUnmodifiableMap(
                  time -> time.name().toLowerCase(Locale.ROOT).replace('_', '-'), time -> time));

  @SuppressWarnings("ImmutableEnumChecker") // Its list of fields is a copy.
  private final DataType type;

  private final long perSecond;
  private final boolean local;

  AvroTime(DataType type, long perSecond) {
    this.type = type;
    this.perSecond = perSecond;
    this.local = name().startsWith("LOCAL");
  }

  static Optional<AvroTime> of(Schema schema) {
    return Optional.ofNullable(BY_NAME.get(AvroSchemas.logicalType(schema)));
  }

  DataType type() {
    return type;
  }

  /** The time as a value of {@code java.time}. */
  Object fromCount(long count) {
    if (this == DATE) {
      return LocalDate.ofEpochDay(count);
    }
    long seconds = Math.floorDiv(count, perSecond);
    long nanos = Math.floorMod(count, perSecond) * (NANOS_PER_SECOND / perSecond);
    if (type.kind() == TypeKind.TIME) {
      // A count that is no time of day is left for the column to refuse.
      return seconds < 0 || seconds >= SECONDS_PER_DAY
          ? count
          : LocalTime.ofSecondOfDay(seconds).plusNanos(nanos);
    }
    Instant instant = Instant.ofEpochSecond(seconds, nanos);
    return local ? LocalDateTime.ofInstant(instant, ZoneOffset.UTC) : instant;
  }

  /**
   * The count of a value that is boxed as {@link #type} is.
   *
   * @throws ArithmeticException if it does not fit a long
   */
  long toCount(long boxed) {
    return this == DATE ? boxed : Math.multiplyExact(boxed, perSecond / 1_000);
  }
}
