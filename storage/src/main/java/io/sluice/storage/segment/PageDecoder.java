package io.sluice.storage.segment;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads what {@link PageEncoders} wrote into arrays. Parquet's own readers give one value for each
 * call, through several layers.
 */
final class PageDecoder {
  /**
   * Values are read eight bytes at a time, so the array must go on for this many after the last.
   */
  static final int PADDING = Long.BYTES;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final byte[] bytes;
  private int position;

  PageDecoder(byte[] bytes, int position) {
    this.bytes = bytes;
    this.position = position;
  }

  void ids(int[] target, int count) {
    hybrid(target, count, bytes[position++]);
  }

  /**
   * Replaces each of some ascending places with the id there, and skips those that are negative.
   */
  void idsAt(int[] places, int count) {
    int width = bytes[position++];
    int mask = (1 << width) - 1;
    int first = 0;
    int end = 0;
    int start = 0;
    boolean packed = false;
    for (int index = 0; index < count; index++) {
      int place = places[index];
      while (place >= end) {
        int header = (int) varint();
        packed = (header & 1) != 0;
        first = end;
        end += packed ? (header >>> 1) * Byte.SIZE : header >>> 1;
        start = position;
        position += packed ? (header >>> 1) * width : (width + 7) / Byte.SIZE;
      }
      if (place >= 0) {
        int bit = packed ? (place - first) * width : 0;
        places[index] = (int) (word(start + (bit >>> 3)) >>> (bit & 7)) & mask;
      }
    }
  }

  void booleans(long[] target, int count) {
    position += Integer.BYTES;
    int[] bits = new int[count];
    hybrid(bits, count, 1);
    for (int index = 0; index < count; index++) {
      target[index] = bits[index];
    }
  }

  void hybrid(int[] target, int count, int width) {
    int mask = (1 << width) - 1;
    for (int next = 0; next < count; ) {
      int header = (int) varint();
      if ((header & 1) == 0) {
        int end = Math.min(count, next + (header >>> 1));
        Arrays.fill(target, next, end, (int) word(position) & mask);
        position += (width + 7) / Byte.SIZE;
        next = end;
      } else {
        int length = Math.min(count - next, (header >>> 1) * Byte.SIZE);
        unpack(target, next, length, width);
        position += (header >>> 1) * width;
        next += length;
      }
    }
  }

  /** Reads the levels of so many rows, and writes the numbers of those that are NULL. */
  void nullRows(int[] target, int rows) {
    int found = 0;
    for (int next = 0; next < rows; ) {
      int header = (int) varint();
      if ((header & 1) == 0) {
        int end = Math.min(rows, next + (header >>> 1));
        for (int row = (bytes[position++] & 1) == 0 ? next : end; row < end; row++) {
          target[found++] = row;
        }
        next = end;
        continue;
      }
      for (int left = header >>> 1; left > 0; left--, next += Byte.SIZE) {
        int inPage = (1 << Math.max(0, Math.min(Byte.SIZE, rows - next))) - 1;
        for (int bits = ~bytes[position++] & inPage; bits != 0; bits &= bits - 1) {
          target[found++] = next + Integer.numberOfTrailingZeros(bits);
        }
      }
    }
  }

  void deltas(long[] target, int count) {
    int block = (int) varint();
    int miniblocks = (int) varint();
    var unused = varint();
    long first = zigzag();
    if (count > 0) {
      target[0] = first;
    }
    for (int next = 1; next < count; ) {
      long least = zigzag();
      int widths = position;
      position += miniblocks;
      for (int miniblock = 0; miniblock < miniblocks && next < count; miniblock++) {
        int width = bytes[widths + miniblock];
        int end = Math.min(count, next + block / miniblocks);
        addDeltas(target, next, end, width, least);
        position += block / miniblocks * width / Byte.SIZE;
        next = end;
      }
    }
  }

  void byteStreams(long[] target, int count) {
    Arrays.fill(target, 0, count, 0);
    for (int stream = 0; stream < Long.BYTES; stream++, position += count) {
      for (int index = 0; index < count; index++) {
        target[index] |= (bytes[position + index] & 0xffL) << (Byte.SIZE * stream);
      }
    }
  }

  void plain(long[] target, int count) {
    for (int index = 0; index < count; index++, position += Long.BYTES) {
      target[index] = word(position);
    }
  }

  /** The next value of a plain page of bytes. */
  @Nullable Object next(ValueForm form) {
    int length = (int) word(position);
    position += Integer.BYTES + length;
    return form.fromBytes(bytes, position - length, length);
  }

  private void unpack(int[] target, int from, int length, int width) {
    byte[] source = bytes;
    int start = position;
    int mask = (1 << width) - 1;
    int index = 0;
    if (width <= 14) {
      // Four values are within one word, whichever bit they begin at.
      for (; index + 4 <= length; index += 4) {
        int bit = index * width;
        long word = (long) LONGS.get(source, start + (bit >>> 3)) >>> (bit & 7);
        target[from + index] = (int) word & mask;
        target[from + index + 1] = (int) (word >>> width) & mask;
        target[from + index + 2] = (int) (word >>> 2 * width) & mask;
        target[from + index + 3] = (int) (word >>> 3 * width) & mask;
      }
    }
    for (; index < length; index++) {
      int bit = index * width;
      target[from + index] =
          (int) ((long) LONGS.get(source, start + (bit >>> 3)) >>> (bit & 7)) & mask;
    }
  }

  private void addDeltas(long[] target, int from, int to, int width, long least) {
    long value = target[from - 1];
    if (width == 0) {
      for (int index = from; index < to; index++) {
        target[index] = value += least;
      }
      return;
    }
    byte[] source = bytes;
    int start = position;
    long mask = -1L >>> (Long.SIZE - width);
    for (int index = from, bit = 0; index < to; index++, bit += width) {
      long word = (long) LONGS.get(source, start + (bit >>> 3)) >>> (bit & 7);
      if (width + (bit & 7) > Long.SIZE) {
        word |= (long) source[start + (bit >>> 3) + Long.BYTES] << (Long.SIZE - (bit & 7));
      }
      target[index] = value += least + (word & mask);
    }
  }

  private long word(int at) {
    return (long) LONGS.get(bytes, at);
  }

  private long varint() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = bytes[position++];
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }

  private long zigzag() {
    long value = varint();
    return (value >>> 1) ^ -(value & 1);
  }
}
