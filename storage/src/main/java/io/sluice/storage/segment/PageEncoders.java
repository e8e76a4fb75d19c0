package io.sluice.storage.segment;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesWriterForLong;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.jspecify.annotations.Nullable;

/** Parquet's encodings of a range of values. */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer is allocated here, at its full size.
final class PageEncoders {
  private static final int DELTA_BLOCK = 1024;
  private static final int DELTA_MINIBLOCKS = 8;
  private static final int SLAB = 4 << 10;
  private static final int LARGEST_SLAB = 1 << 20;

  private PageEncoders() {}

  /** Runs of equal values and bit-packed runs. */
  static byte[] hybrid(IntUnaryOperator values, int from, int to, int width) {
    try (RunLengthBitPackingHybridEncoder encoder =
        new RunLengthBitPackingHybridEncoder(
            width, SLAB, LARGEST_SLAB, HeapByteBufferAllocator.getInstance())) {
      for (int index = from; index < to; index++) {
        encoder.writeInt(values.applyAsInt(index));
      }
      return toArray(encoder.toBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static byte[] ids(int[] ids, int from, int to, int width) {
    byte[] runs = hybrid(index -> ids[index], from, to, width);
    return buffer(1 + runs.length).put((byte) width).put(runs).array();
  }

  static byte[] booleans(long[] values, int from, int to) {
    byte[] runs = hybrid(index -> (int) values[index], from, to, 1);
    return buffer(Integer.BYTES + runs.length).putInt(runs.length).put(runs).array();
  }

  static byte[] deltas(long[] values, int from, int to) {
    try (DeltaBinaryPackingValuesWriterForLong writer =
        new DeltaBinaryPackingValuesWriterForLong(
            DELTA_BLOCK,
            DELTA_MINIBLOCKS,
            SLAB,
            LARGEST_SLAB,
            HeapByteBufferAllocator.getInstance())) {
      for (int index = from; index < to; index++) {
        writer.writeLong(values[index]);
      }
      return toArray(writer.getBytes());
    }
  }

  /** The first bytes of all values, then the second ones, and so on. */
  static byte[] byteStreams(long[] values, int from, int to) {
    byte[] bytes = new byte[Long.BYTES * (to - from)];
    for (int stream = 0, next = 0; stream < Long.BYTES; stream++) {
      for (int index = from; index < to; index++) {
        bytes[next++] = (byte) (values[index] >>> (Byte.SIZE * stream));
      }
    }
    return bytes;
  }

  static byte[] plain(long[] values) {
    ByteBuffer bytes = buffer(Long.BYTES * values.length);
    bytes.asLongBuffer().put(values);
    return bytes.array();
  }

  /** Of what {@link ValueForm#toKey} gives. */
  static byte[] plain(@Nullable Object[] keys, int from, int to) {
    List<byte[]> values =
        Arrays.stream(keys, from, to).map(key -> ValueForm.toBytes(requireNonNull(key))).toList();
    ByteBuffer bytes =
        buffer(Math.toIntExact(values.stream().mapToLong(v -> Integer.BYTES + v.length).sum()));
    values.forEach(value -> bytes.putInt(value.length).put(value));
    return bytes.array();
  }

  private static ByteBuffer buffer(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static byte[] toArray(BytesInput input) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream((int) input.size());
    try {
      input.writeAllTo(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }
}
