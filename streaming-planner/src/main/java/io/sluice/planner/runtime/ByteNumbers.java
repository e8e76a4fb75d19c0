package io.sluice.planner.runtime;

import static io.sluice.core.convert.Casts.describe;

import io.sluice.core.spi.Bytes;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.HexFormat;

/** Reads numbers from bytes, or from text of their hex digits. */
public final class ByteNumbers {
  private ByteNumbers() {}

  /** In two's complement. */
  public static long signed(Object value, String order) {
    return new BigInteger(wholeBytes(value, order)).longValue();
  }

  public static long unsigned(Object value, String order) {
    BigInteger number = new BigInteger(1, wholeBytes(value, order));
    if (number.bitLength() == Long.SIZE) {
      throw DynamicValues.misfit(number + " does not fit BIGINT");
    }
    return number.longValue();
  }

  /** By IEEE 754. */
  public static double real(Object value, String order) {
    byte[] bytes = bigEndian(value, order);
    return switch (bytes.length) {
      case Float.BYTES -> ByteBuffer.wrap(bytes).getFloat();
      case Double.BYTES -> ByteBuffer.wrap(bytes).getDouble();
      default -> throw DynamicValues.misfit("a float has 4 or 8 bytes, not " + bytes.length);
    };
  }

  public static boolean isLittle(String order) {
    if (!order.equalsIgnoreCase("big") && !order.equalsIgnoreCase("little")) {
      throw DynamicValues.misfit(
          describe(order) + " is not an order of bytes; write 'big' or 'little'");
    }
    return order.equalsIgnoreCase("little");
  }

  private static byte[] wholeBytes(Object value, String order) {
    byte[] bytes = bigEndian(value, order);
    if (bytes.length < 1 || bytes.length > Long.BYTES) {
      throw DynamicValues.misfit("a whole number has 1 to 8 bytes, not " + bytes.length);
    }
    return bytes;
  }

  private static byte[] bigEndian(Object value, String order) {
    byte[] bytes = value instanceof Bytes given ? given.toArray() : fromHex(value);
    if (isLittle(order)) {
      com.google.common.primitives.Bytes.reverse(bytes);
    }
    return bytes;
  }

  private static byte[] fromHex(Object value) {
    if (value instanceof String text) {
      String digits = text.regionMatches(true, 0, "0x", 0, 2) ? text.substring(2) : text;
      if (digits.length() % 2 == 0 && digits.chars().allMatch(HexFormat::isHexDigit)) {
        return HexFormat.of().parseHex(digits);
      }
    }
    throw DynamicValues.misfit(describe(value) + " is not bytes, nor pairs of hex digits");
  }
}
