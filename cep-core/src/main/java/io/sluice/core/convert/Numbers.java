package io.sluice.core.convert;

import com.fasterxml.jackson.core.io.NumberInput;
import io.sluice.core.spi.DataType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.regex.Pattern;

/** Conversions to the numeric types that lose no digit. */
final class Numbers {
  private static final Pattern PUNCTUATED = Pattern.compile("[-+]?\\d++[,. ][\\d,. ]++");

  /** Parsing takes quadratic time. */
  private static final int LONGEST_TEXT = 1000;

  private static final int LONG_DIGITS = 19;
  private static final int EXPONENT_DIGITS = 9;

  private Numbers() {}

  static boolean isPrimitiveInteger(Object value) {
    return value instanceof Long
        || value instanceof Integer
        || value instanceof Short
        || value instanceof Byte;
  }

  /** Whether it is written as in 12, -1.5, .5, 5. or +1e-3. */
  static boolean isNumeral(String text) {
    int start = afterSign(text, 0);
    int point = afterDigits(text, start);
    boolean hasPoint = text.startsWith(".", point);
    int end = hasPoint ? afterDigits(text, point + 1) : point;
    if (end - start == (hasPoint ? 1 : 0) || text.length() > LONGEST_TEXT) {
      return false;
    }
    if (text.startsWith("e", end) || text.startsWith("E", end)) {
      int exponent = afterSign(text, end + 1);
      end = afterDigits(text, exponent);
      return end == text.length() && end > exponent && end - exponent <= EXPONENT_DIGITS;
    }
    return end == text.length();
  }

  /** The index of the first character from there on that is not one of 0 to 9. */
  static int afterDigits(String text, int from) {
    int index = from;
    while (index < text.length() && text.charAt(index) >= '0' && text.charAt(index) <= '9') {
      index++;
    }
    return index;
  }

  static long toInteger(Object value, DataType type) {
    long number;
    if (isPrimitiveInteger(value)) {
      number = ((Number) value).longValue();
    } else if (value instanceof String text && isShortInteger(text)) {
      number = Long.parseLong(text);
    } else {
      BigDecimal exact = exact(value, type).stripTrailingZeros();
      if (exact.scale() > 0) {
        throw Mismatch.because(value, "has a fraction, which " + type + " would lose");
      }
      if (!Narrowing.fitsLong(exact)) {
        throw outOfRange(value, type);
      }
      number = exact.longValue();
    }
    if (!Narrowing.fits(number, type.kind())) {
      throw outOfRange(value, type);
    }
    return number;
  }

  static double toDouble(Object value) {
    if (value instanceof Double number) {
      return number;
    }
    if (value instanceof Float number) {
      // Through text, so that 0.1f is 0.1 and not 0.10000000149.
      return Double.parseDouble(number.toString());
    }
    double number;
    if (value instanceof Number exact) {
      number = exact.doubleValue();
    } else if (value instanceof String text && isNumeral(text.strip())) {
      number = NumberInput.parseDouble(text.strip(), /* useFastParser= */ true);
    } else if (value instanceof String text && NonFinite.isSpelled(text.strip())) {
      return NonFinite.parse(text.strip());
    } else {
      throw notANumber(value, DataType.FLOAT);
    }
    if (Double.isInfinite(number)) {
      throw outOfRange(value, DataType.FLOAT);
    }
    return number;
  }

  static BigDecimal toDecimal(Object value, DataType type) {
    BigDecimal exact = exact(value, type).stripTrailingZeros();
    if (exact.scale() > type.scale()) {
      throw Mismatch.because(value, "has more fraction digits than " + type + " keeps");
    }
    if (exact.signum() != 0 && Narrowing.wholeDigits(exact) > type.precision() - type.scale()) {
      throw outOfRange(value, type);
    }
    return exact.setScale(type.scale(), RoundingMode.UNNECESSARY);
  }

  /** The number that the value is or spells. Its exponent may be huge. */
  static BigDecimal exact(Object value, DataType type) {
    if (value instanceof BigDecimal number) {
      return number;
    }
    if (value instanceof Number || value instanceof String) {
      String text = value.toString().strip();
      if (isNumeral(text)) {
        return new BigDecimal(text);
      }
    }
    throw notANumber(value, type);
  }

  private static boolean isShortInteger(String text) {
    int start = afterSign(text, 0);
    return start < text.length()
        && text.length() < LONG_DIGITS
        && afterDigits(text, start) == text.length();
  }

  private static int afterSign(String text, int index) {
    return text.startsWith("-", index) || text.startsWith("+", index) ? index + 1 : index;
  }

  private static Mismatch notANumber(Object value, DataType type) {
    return value instanceof String text && PUNCTUATED.matcher(text).matches()
        ? Mismatch.because(
            value,
            "is not plainly of type "
                + type
                + "; write it as in 1234.5, or for delimited text set DECIMAL_SEPARATOR to ',' or"
                + " '.'")
        : Mismatch.of(value, type);
  }

  private static Mismatch outOfRange(Object value, DataType type) {
    return Mismatch.because(value, "is outside the range of " + type);
  }
}
