package io.sluice.core.batch;

import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Order, equality and hash of boxed values, which agree with each other. Numbers compare by value
 * whatever their class, so 1 equals 1.0 and -0.0 equals 0.0; NaN equals itself and is the greatest.
 * Text compares by code point. Kinds that differ order as NULL, booleans, numbers, text, bytes,
 * lists, maps.
 */
public final class Values {
  public static final Comparator<@Nullable Object> ORDER = Values::compare;

  /** The range of a DATETIME, in epoch milliseconds. */
  public static final long FIRST_INSTANT = Instant.parse("0001-01-01T00:00:00Z").toEpochMilli();

  public static final long LAST_INSTANT = Instant.parse("9999-12-31T23:59:59.999Z").toEpochMilli();

  private enum Kind {
    NULL,
    BOOLEAN,
    NUMBER,
    TEXT,
    BYTES,
    LIST,
    MAP
  }

  private Values() {}

  public static int compare(@Nullable Object left, @Nullable Object right) {
    if (left instanceof String a && right instanceof String b) {
      return left == right ? 0 : compareText(a, b);
    }
    if (left instanceof Number a && right instanceof Number b) {
      return compareNumbers(a, b);
    }
    if (left instanceof Boolean a && right instanceof Boolean b) {
      return a.compareTo(b);
    }
    if (left instanceof Bytes a && right instanceof Bytes b) {
      return a.compareTo(b);
    }
    if (left instanceof List<?> a && right instanceof List<?> b) {
      return Arrays.compare(a.toArray(), b.toArray(), ORDER);
    }
    if (left instanceof Map<?, ?> a && right instanceof Map<?, ?> b) {
      return compare(sortedEntries(a), sortedEntries(b));
    }
    return kind(left).compareTo(kind(right));
  }

  public static boolean equal(@Nullable Object left, @Nullable Object right) {
    return left instanceof String text ? text.equals(right) : compare(left, right) == 0;
  }

  /** Whether both are numbers, both are texts, and so on. */
  public static boolean areOfOneKind(Object left, Object right) {
    return kind(left) == kind(right);
  }

  /** Whether it is a NaN or has one inside. SQL's {@code =} takes such a value as equal to none. */
  public static boolean hasNan(@Nullable Object value) {
    if (value instanceof String || value instanceof Long) {
      return false;
    }
    if (value instanceof Double real) {
      return real.isNaN();
    }
    return value instanceof List<?> list
        ? list.stream().anyMatch(Values::hasNan)
        : value instanceof Map<?, ?> map && map.values().stream().anyMatch(Values::hasNan);
  }

  /** The same in every JVM, since it decides the shard in which a key's state is saved. */
  public static int hash(@Nullable Object value) {
    if (value instanceof String text) {
      return text.hashCode();
    }
    if (value instanceof Long number) {
      return hashDouble((double) number.longValue());
    }
    if (value instanceof Number number) {
      return hashDouble(number.doubleValue());
    }
    if (value instanceof List<?> list) {
      int hash = 1;
      for (Object element : list) {
        hash = 31 * hash + hash(element);
      }
      return hash;
    }
    if (value instanceof Map<?, ?> map) {
      return hash(sortedEntries(map));
    }
    return Objects.hashCode(value);
  }

  /**
   * ANY has two spellings of a whole number, and a DISTINCT must not depend on which came first.
   */
  public static Object wholeAsLong(Object value) {
    return value instanceof Double real && Math.abs(real) < 0x1p63 && real == Math.rint(real)
        ? (Object) real.longValue()
        : value;
  }

  public static int hashDouble(double value) {
    return hashLong(Double.doubleToLongBits(value + 0.0));
  }

  public static int hashLong(long value) {
    long mixed = (value ^ (value >>> 32)) * 0x9E3779B97F4A7C15L;
    return (int) (mixed >>> 32);
  }

  public static int compareDoubles(double left, double right) {
    return Double.compare(left + 0.0, right + 0.0);
  }

  public static int compareText(String left, String right) {
    int common = Math.min(left.length(), right.length());
    for (int i = 0; i < common; i++) {
      char a = left.charAt(i);
      char b = right.charAt(i);
      if (a != b) {
        // A surrogate is part of a code point above every other character.
        return Character.isSurrogate(a) == Character.isSurrogate(b)
            ? a - b
            : Character.isSurrogate(a) ? 1 : -1;
      }
    }
    return left.length() - right.length();
  }

  private static int compareNumbers(Number left, Number right) {
    if (left instanceof Long a && right instanceof Long b) {
      return a.compareTo(b);
    }
    if (left instanceof BigDecimal a && right instanceof BigDecimal b) {
      return a.compareTo(b);
    }
    int rounded = compareDoubles(left.doubleValue(), right.doubleValue());
    return rounded != 0
            || (left instanceof Double && right instanceof Double)
            || !Double.isFinite(left.doubleValue())
        ? rounded
        : exact(left).compareTo(exact(right));
  }

  private static BigDecimal exact(Number number) {
    if (number instanceof BigDecimal decimal) {
      return decimal;
    }
    return number instanceof Double real
        ? new BigDecimal(real)
        : BigDecimal.valueOf(number.longValue());
  }

  private static List<?> sortedEntries(Map<?, ?> map) {
    return map.entrySet().stream()
        .map(entry -> Arrays.<@Nullable Object>asList(entry.getKey(), entry.getValue()))
        .sorted(ORDER)
        .toList();
  }

  private static Kind kind(@Nullable Object value) {
    if (value == null) {
      return Kind.NULL;
    }
    if (value instanceof Boolean) {
      return Kind.BOOLEAN;
    }
    if (value instanceof Number) {
      return Kind.NUMBER;
    }
    if (value instanceof String) {
      return Kind.TEXT;
    }
    if (value instanceof Bytes) {
      return Kind.BYTES;
    }
    return value instanceof List ? Kind.LIST : Kind.MAP;
  }

  /** Whether a value of the type may be one that {@link #hasNan}. */
  public static boolean mayHaveNan(DataType type) {
    return type.kind() == TypeKind.FLOAT
        || type.kind() == TypeKind.ANY
        || type.fields().stream().anyMatch(member -> mayHaveNan(member.type()));
  }
}
