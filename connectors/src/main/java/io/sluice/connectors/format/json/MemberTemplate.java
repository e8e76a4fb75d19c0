package io.sluice.connectors.format.json;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * The text of an object's member that the parser has accepted, with holes where its strings,
 * numbers, booleans and nulls were. With any such values in the holes it is valid again.
 */
final class MemberTemplate {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final byte[] text;

  /** Where each piece of the text ends. Between two pieces is a hole. */
  private final int[] ends;

  private final int depth;
  private final boolean read;

  MemberTemplate(byte[] text, int[] ends, int depth, boolean read) {
    this.text = Arrays.copyOf(text, text.length + Long.BYTES);
    this.ends = ends;
    this.depth = depth;
    this.read = read;
  }

  int[] ends() {
    return ends;
  }

  /** How deep the object was nested. */
  int depth() {
    return depth;
  }

  /** Whether a query reads the value, which is then the one hole. */
  boolean isRead() {
    return read;
  }

  int bytes() {
    return text.length + Integer.BYTES * ends.length;
  }

  /** Whether the message, which is long enough, has that part of the text at the offset. */
  boolean matches(int from, int to, byte[] message, int offset) {
    int length = to - from;
    if (offset + length + Long.BYTES > message.length) {
      return Arrays.equals(text, from, to, message, offset, offset + length);
    }
    // For a dozen bytes this is faster than Arrays.equals.
    int done = 0;
    while (length - done > Long.BYTES && difference(from + done, message, offset + done) == 0) {
      done += Long.BYTES;
    }
    long difference = difference(from + done, message, offset + done);
    return Long.numberOfTrailingZeros(difference) >= Byte.SIZE * (length - done);
  }

  private long difference(int from, byte[] message, int offset) {
    return (long) WORDS.get(text, from) ^ (long) WORDS.get(message, offset);
  }
}
