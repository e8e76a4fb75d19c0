package io.sluice.storage.segment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnStorage;
import io.sluice.core.batch.DoubleColumn;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How the values of one column of a segment become Parquet's: numbers of 64 bits, or bytes. Every
 * value comes back exactly, with its class.
 *
 * @param scale the decimal places of a SCALED or DECIMAL number
 * @param boxesWholes in an ANY column of both classes, a number with no fraction is a Long
 */
record ValueForm(DataType type, Physical physical, int scale, boolean boxesWholes) {
  private static final int MOST_PLACES = 9;
  private static final double LARGEST_EXACT = 0x1p53;
  private static final int MOST_DIGITS = 18;

  /** Stored by name. */
  enum Physical {
    BOOLEAN,
    WHOLE,
    /** The bits of a double. */
    REAL,
    /** A double that is a short decimal, as its digits. */
    SCALED,
    DECIMAL,
    /** The digits of a DECIMAL that may have over 18, as bytes. */
    WIDE_DECIMAL,
    TEXT,
    BYTES,
    /** Any value, as a {@link StateWriter} writes it. */
    SERIALIZED
  }

  /** The plainest form that holds all the values, none of which is NULL. */
  static ValueForm of(DataType type, Column values, int size) {
    if (!(values instanceof ObjectColumn objects)) {
      return new ValueForm(
          type,
          type.kind() == TypeKind.BOOLEAN
              ? Physical.BOOLEAN
              : values instanceof LongColumn ? Physical.WHOLE : Physical.REAL,
          0,
          false);
    }
    List<@Nullable Object> all = Arrays.asList(objects.values()).subList(0, size);
    Physical physical = physical(type, all);
    if (physical == Physical.SERIALIZED && all.stream().allMatch(ValueForm::tellsItsClass)) {
      return new ValueForm(type, Physical.REAL, 0, true);
    }
    return new ValueForm(type, physical, type.scale(), false);
  }

  static ValueForm read(DataType type, StateReader state) {
    return new ValueForm(
        type, Physical.valueOf(state.readText()), state.readInt(), state.readBoolean());
  }

  void write(StateWriter state) {
    state.writeText(physical.name());
    state.writeInt(scale);
    state.writeBoolean(boxesWholes);
  }

  boolean isNumeric() {
    return physical.compareTo(Physical.DECIMAL) <= 0;
  }

  /** Parquet has days and times of day only in 32 bits. */
  boolean isNarrow() {
    return type.kind() == TypeKind.DATE || type.kind() == TypeKind.TIME;
  }

  /** The SCALED form for the bits of some doubles, if each comes back from it. */
  Optional<ValueForm> scaled(long[] bits) {
    int places = 0;
    // A second pass checks the first values against the places that later ones need.
    for (int row = 0; row < 2 * bits.length; row++) {
      double value = Double.longBitsToDouble(bits[row < bits.length ? row : row - bits.length]);
      while (!isExact(value, places)) {
        if (++places > MOST_PLACES || row >= bits.length) {
          return Optional.empty();
        }
      }
    }
    return Optional.of(new ValueForm(type, Physical.SCALED, places, boxesWholes));
  }

  long[] toNumbers(Column values, int size) {
    if (values instanceof LongColumn longs) {
      return longs.values().length == size ? longs.values() : Arrays.copyOf(longs.values(), size);
    }
    long[] numbers = new long[size];
    for (int row = 0; row < size; row++) {
      numbers[row] =
          values instanceof DoubleColumn doubles
              ? toNumber(doubles.values()[row])
              : toNumber(requireNonNull(values.box(row, type)));
    }
    return numbers;
  }

  /** It may keep the array. */
  Column fromNumbers(long[] numbers, boolean @Nullable [] nulls) {
    ColumnStorage storage = ColumnStorage.of(type);
    if (storage == ColumnStorage.LONG) {
      return new LongColumn(numbers, nulls);
    }
    if (storage == ColumnStorage.DOUBLE) {
      return new DoubleColumn(toDoubles(numbers), nulls);
    }
    double[] reals =
        physical == Physical.REAL || physical == Physical.SCALED ? toDoubles(numbers) : null;
    @Nullable Object[] boxed = new Object[numbers.length];
    for (int row = 0; row < numbers.length; row++) {
      if (nulls == null || !nulls[row]) {
        boxed[row] = reals == null ? box(numbers[row]) : box(reals[row]);
      }
    }
    return new ObjectColumn(boxed, nulls);
  }

  /** Equal only for values that come back the same: a String or {@link Bytes}. */
  Object toKey(Object value) {
    if (physical == Physical.WIDE_DECIMAL) {
      return Bytes.wrap(((BigDecimal) value).unscaledValue().toByteArray());
    }
    if (physical != Physical.SERIALIZED) {
      return value;
    }
    StateWriter state = new StateWriter();
    state.writeValue(value);
    return Bytes.wrap(state.toBytes());
  }

  static byte[] toBytes(Object key) {
    return key instanceof String text ? text.getBytes(UTF_8) : ((Bytes) key).toArray();
  }

  @Nullable Object fromBytes(byte[] bytes, int from, int length) {
    if (physical == Physical.TEXT) {
      return new String(bytes, from, length, UTF_8);
    }
    byte[] own = Arrays.copyOfRange(bytes, from, from + length);
    return switch (physical) {
      case BYTES -> Bytes.wrap(own);
      case WIDE_DECIMAL -> new BigDecimal(new BigInteger(own), scale);
      default -> new StateReader(own).readValue();
    };
  }

  private static Physical physical(DataType type, List<@Nullable Object> values) {
    Physical first =
        switch (type.kind()) {
          case DECIMAL -> physical(type, BigDecimal.valueOf(0, type.scale()));
          case BYTEA -> Physical.BYTES;
          case STRING -> Physical.TEXT;
          default -> values.isEmpty() ? Physical.SERIALIZED : physical(type, values.get(0));
        };
    for (Object value : values) {
      if (physical(type, value) != first) {
        return Physical.SERIALIZED;
      }
    }
    return first;
  }

  private static Physical physical(DataType type, @Nullable Object value) {
    if (value instanceof String text) {
      return isWellFormed(text) ? Physical.TEXT : Physical.SERIALIZED;
    } else if (value instanceof Long) {
      return Physical.WHOLE;
    } else if (value instanceof Double) {
      return Physical.REAL;
    } else if (value instanceof Boolean) {
      return Physical.BOOLEAN;
    } else if (value instanceof BigDecimal decimal
        && decimal.scale() == type.scale()
        && decimal.precision() <= type.precision()) {
      return type.precision() <= MOST_DIGITS ? Physical.DECIMAL : Physical.WIDE_DECIMAL;
    }
    return value instanceof Bytes ? Physical.BYTES : Physical.SERIALIZED;
  }

  /** UTF-8 would replace half of a surrogate pair. */
  private static boolean isWellFormed(String text) {
    for (int index = 0; index < text.length(); index++) {
      if (Character.isSurrogate(text.charAt(index))) {
        return UTF_8.newEncoder().canEncode(text);
      }
    }
    return true;
  }

  private static boolean tellsItsClass(@Nullable Object value) {
    return value instanceof Long whole
        ? Math.abs((double) whole) < LARGEST_EXACT
        : value instanceof Double real && real != Math.rint(real);
  }

  private static boolean isExact(double value, int places) {
    double digits = Math.rint(value * power(places));
    return Math.abs(digits) < LARGEST_EXACT
        && Double.doubleToRawLongBits((long) digits / power(places))
            == Double.doubleToRawLongBits(value);
  }

  private static double power(int places) {
    return LongMath.pow(10, places);
  }

  private long toNumber(double value) {
    return physical == Physical.SCALED
        ? (long) Math.rint(value * power(scale))
        : Double.doubleToRawLongBits(value);
  }

  private long toNumber(Object value) {
    return switch (physical) {
      case BOOLEAN -> (Boolean) value ? 1 : 0;
      case WHOLE -> (Long) value;
      case DECIMAL -> ((BigDecimal) value).unscaledValue().longValueExact();
      default -> toNumber(((Number) value).doubleValue());
    };
  }

  private double[] toDoubles(long[] numbers) {
    double[] reals = new double[numbers.length];
    double divisor = power(scale);
    for (int row = 0; row < numbers.length; row++) {
      reals[row] =
          physical == Physical.SCALED
              ? numbers[row] / divisor
              : Double.longBitsToDouble(numbers[row]);
    }
    return reals;
  }

  private Object box(long number) {
    return switch (physical) {
      case BOOLEAN -> (Object) (number != 0);
      case DECIMAL -> BigDecimal.valueOf(number, scale);
      default -> (Object) number;
    };
  }

  private Object box(double real) {
    return boxesWholes && real == Math.rint(real) ? (Object) (long) real : (Object) real;
  }
}
