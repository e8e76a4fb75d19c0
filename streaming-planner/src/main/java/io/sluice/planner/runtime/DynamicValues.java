package io.sluice.planner.runtime;

import static io.sluice.core.convert.Casts.describe;

import io.sluice.core.batch.Values;
import io.sluice.core.convert.Converter;
import io.sluice.core.convert.Mismatch;
import io.sluice.core.convert.Names;
import io.sluice.core.convert.Times;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Operations on ANY values, whose types are known only row by row. A misfit is a row error. */
public final class DynamicValues {

  /** No ANY value is otherwise bytes. */
  private static final Bytes NAN_STAND_IN = Bytes.wrap(new byte[0]);

  private static final Converter LOSSLESS = new Converter(Times.DEFAULT, Set.of());

  private DynamicValues() {}

  /**
   * Negative, zero or positive; NaN when a float has no order, so that every comparison is false.
   */
  public static double compare(Object left, Object right) {
    if (left instanceof Long a && right instanceof Long b) {
      return Long.compare(a, b);
    }
    if (left instanceof Number a && right instanceof Number b) {
      double x = a.doubleValue();
      double y = b.doubleValue();
      if (x != y || (a instanceof Double && b instanceof Double)) {
        return x == y ? 0 : x - y;
      }
      // A large whole number may differ from the float that it rounds to.
      return exact(a).compareTo(exact(b));
    }
    if (left instanceof String a && right instanceof String b) {
      return a.compareTo(b);
    }
    if (left instanceof Boolean a && right instanceof Boolean b) {
      return a.compareTo(b);
    }
    throw incomparable(left, right);
  }

  static SluiceException incomparable(Object left, Object right) {
    return misfit("cannot compare " + describe(left) + " with " + describe(right));
  }

  /** As {@link #compare}, with nothing boxed in the usual cases. */
  public static double compareToWhole(Object left, long right) {
    if (left instanceof Long whole) {
      return Long.compare(whole, right);
    }
    return left instanceof Double real && real != (double) right
        ? real - (double) right
        : compare(left, right);
  }

  public static double compareToFloat(Object left, double right) {
    if (left instanceof Double real) {
      return real == right ? 0 : real - right;
    }
    return left instanceof Long whole && (double) whole != right
        ? (double) whole - right
        : compare(left, right);
  }

  public static boolean equal(Object left, Object right) {
    if (left instanceof String a && right instanceof String b) {
      return a.equals(b);
    }
    if (left instanceof Bytes || right instanceof Bytes) {
      return left.equals(right);
    }
    if ((left instanceof List && right instanceof List)
        || (left instanceof Map && right instanceof Map)) {
      return Values.equal(left, right) && !Values.hasNan(left);
    }
    return compare(left, right) == 0;
  }

  /** For IS DISTINCT FROM: the value with a stand-in for each NaN, which equals only itself. */
  public static @Nullable Object withEqualNans(@Nullable Object value) {
    if (!Values.hasNan(value)) {
      return value;
    }
    if (value instanceof Map<?, ?> object) {
      Map<Object, @Nullable Object> copy = new LinkedHashMap<>();
      object.forEach((key, member) -> copy.put(key, withEqualNans(member)));
      return copy;
    }
    return value instanceof List<?> list
        ? list.stream().map(DynamicValues::withEqualNans).toList()
        : NAN_STAND_IN;
  }

  /** As {@link #equal} with each key in turn. The keys are all whole numbers or all texts. */
  public static boolean contains(Set<?> keys, Object value) {
    if (value instanceof Double real && keys.contains(real.longValue())) {
      return compare(real, real.longValue()) == 0;
    }
    return keys.contains(value) || equal(value, keys.iterator().next());
  }

  /** Whether a number takes part in arithmetic as a BIGINT rather than as a FLOAT. */
  public static boolean isWhole(Object value) {
    return number(value) instanceof Long;
  }

  public static Number number(Object value) {
    if (value instanceof Number number) {
      return number;
    }
    throw misfit(describe(value) + " is not a number");
  }

  public static void checkNumber(@Nullable Object value) {
    if (value != null) {
      number(value);
    }
  }

  public static double toFloat(Object value) {
    return number(value).doubleValue();
  }

  public static long toWhole(Object value) {
    Number number = number(value);
    if (number instanceof Double fraction
        && (fraction != (double) number.longValue() || fraction >= 0x1p63)) {
      throw misfit(describe(value) + " is not a whole number that fits BIGINT");
    }
    return number.longValue();
  }

  public static boolean toBoolean(Object value) {
    if (value instanceof Boolean flag) {
      return flag;
    }
    throw misfit(describe(value) + " is not a boolean");
  }

  public static List<?> toArray(Object value) {
    if (value instanceof List<?> list) {
      return list;
    }
    throw misfit(describe(value) + " is not an array");
  }

  public static Object plus(Object left, Object right) {
    if (left instanceof Long a && right instanceof Long b) {
      return Arithmetic.plus(a, b);
    }
    return toFloat(left) + toFloat(right);
  }

  public static Object minus(Object left, Object right) {
    if (left instanceof Long a && right instanceof Long b) {
      return Arithmetic.minus(a, b);
    }
    return toFloat(left) - toFloat(right);
  }

  public static Object times(Object left, Object right) {
    if (left instanceof Long a && right instanceof Long b) {
      return Arithmetic.times(a, b);
    }
    return toFloat(left) * toFloat(right);
  }

  public static Object divide(Object left, Object right) {
    if (left instanceof Long a && right instanceof Long b) {
      return Arithmetic.divide(a, b);
    }
    return toFloat(left) / toFloat(right);
  }

  public static Object mod(Object left, Object right) {
    if (left instanceof Long a && right instanceof Long b) {
      return Arithmetic.mod(a, b);
    }
    return toFloat(left) % toFloat(right);
  }

  /** A field of an object: by its exact name first, then ignoring case; NULL when it has none. */
  public static @Nullable Object field(Object value, String name) {
    if (!(value instanceof Map<?, ?> object)) {
      throw misfit(describe(value) + " has no field '" + name + "'");
    }
    return Names.member(object, name);
  }

  /** {@code value[key]}, where the key is a name or a position. */
  public static @Nullable Object item(Object value, Object key) {
    return key instanceof String name
        ? field(value, name)
        : Nested.element(toArray(value), toWhole(key));
  }

  /** The value of a field {@link Names#ifSent that was sent}, in the type of its name's alias. */
  public static @Nullable Object sentAs(Object sent, DataType type, String name) {
    try {
      return LOSSLESS.convert(toArray(sent).get(0), type);
    } catch (Mismatch mismatch) {
      throw misfit(
          mismatch.describe(name)
              + "; it takes the type of the alias with its name, so give the alias another name");
    }
  }

  private static BigDecimal exact(Number number) {
    return number instanceof Long whole
        ? BigDecimal.valueOf(whole)
        : new BigDecimal(number.doubleValue());
  }

  static SluiceException misfit(String problem) {
    return new SluiceException(ErrorCode.INVALID_VALUE, problem);
  }

  /** Whether the type is a numeric one, or ANY. */
  public static boolean mayBeNumber(DataType type) {
    return switch (type.kind()) {
      case TINYINT, SMALLINT, INTEGER, BIGINT, FLOAT, DECIMAL, ANY -> true;
      default -> false;
    };
  }
}
