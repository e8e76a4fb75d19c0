package io.sluice.core.window;

import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A FLOAT, BIGINT or DECIMAL at a time. Packed, it is two words, or three for a DECIMAL, of which
 * only the bytes that differ from the sample before are written.
 */
record Sample(long time, Number value) {
  static byte[] pack(List<Sample> samples) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    long[] last = new long[3];
    for (Sample sample : samples) {
      write(sample.time, last, 0, bytes);
      if (sample.value instanceof BigDecimal decimal) {
        write(decimal.unscaledValue().shiftRight(Long.SIZE).longValue(), last, 1, bytes);
        write(decimal.unscaledValue().longValue(), last, 2, bytes);
      } else if (sample.value instanceof Double number) {
        write(Double.doubleToLongBits(number), last, 1, bytes);
      } else {
        write(sample.value.longValue(), last, 1, bytes);
      }
    }
    return bytes.toByteArray();
  }

  /** The values have the class of {@code like}, and its scale. */
  static List<Sample> unpack(byte[] packed, Number like) {
    ByteBuffer bytes = ByteBuffer.wrap(packed);
    List<Sample> samples = new ArrayList<>();
    long[] last = new long[3];
    while (bytes.hasRemaining()) {
      long time = read(last, 0, bytes);
      long word = read(last, 1, bytes);
      if (like instanceof BigDecimal decimal) {
        ByteBuffer both =
            ByteBuffer.allocate(2 * Long.BYTES).putLong(word).putLong(read(last, 2, bytes));
        samples.add(
            new Sample(time, new BigDecimal(new BigInteger(both.array()), decimal.scale())));
      } else if (like instanceof Double) {
        samples.add(new Sample(time, Double.longBitsToDouble(word)));
      } else {
        samples.add(new Sample(time, word));
      }
    }
    return samples;
  }

  /** The first byte says where the bytes that differ begin and end. */
  private static void write(long word, long[] last, int index, ByteArrayOutputStream bytes) {
    long change = word ^ last[index];
    last[index] = word;
    int from = Long.numberOfTrailingZeros(change) / Byte.SIZE;
    int to = Long.BYTES - Long.numberOfLeadingZeros(change) / Byte.SIZE;
    bytes.write((from << 4) | to);
    for (int place = from; place < to; place++) {
      bytes.write((int) (change >>> (Byte.SIZE * place)));
    }
  }

  private static long read(long[] last, int index, ByteBuffer bytes) {
    int range = Byte.toUnsignedInt(bytes.get());
    for (int place = range >> 4; place < (range & 0xf); place++) {
      last[index] ^= Byte.toUnsignedLong(bytes.get()) << (Byte.SIZE * place);
    }
    return last[index];
  }
}
