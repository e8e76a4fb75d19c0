package io.sluice.driver.frame;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Consumer;

/** Writes a message in little-endian order, growing as needed. */
public final class WireWriter {
  private static final int SMALL_MESSAGE_BYTES = 512;

  private ByteBuffer buffer =
      ByteBuffer.allocate(SMALL_MESSAGE_BYTES).order(ByteOrder.LITTLE_ENDIAN);

  /** Makes room for so many more bytes at once, which saves copying them as they come. */
  public void expect(int bytes) {
    reserve(bytes + SMALL_MESSAGE_BYTES / 2);
  }

  public void writeByte(int value) {
    reserve(1).put((byte) value);
  }

  public void writeBoolean(boolean value) {
    writeByte(value ? 1 : 0);
  }

  public void writeInt(int value) {
    reserve(Integer.BYTES).putInt(value);
  }

  public void writeLong(long value) {
    reserve(Long.BYTES).putLong(value);
  }

  public void writeBytes(byte[] value) {
    reserve(Integer.BYTES + value.length).putInt(value.length).put(value);
  }

  public void writeString(String value) {
    writeBytes(value.getBytes(StandardCharsets.UTF_8));
  }

  public <T> void writeList(List<T> elements, Consumer<T> writeElement) {
    writeInt(elements.size());
    elements.forEach(writeElement);
  }

  void writeLongs(long[] values, int from, int count) {
    reserve(Long.BYTES * count).asLongBuffer().put(values, from, count);
    buffer.position(buffer.position() + Long.BYTES * count);
  }

  void writeDoubles(double[] values, int from, int count) {
    reserve(Double.BYTES * count).asDoubleBuffer().put(values, from, count);
    buffer.position(buffer.position() + Double.BYTES * count);
  }

  /** The message, at the start of the buffer's array. */
  public ByteBuffer finish() {
    return buffer.flip();
  }

  private ByteBuffer reserve(int bytes) {
    if (buffer.remaining() < bytes) {
      int capacity = Math.max(Math.addExact(buffer.position(), bytes), 2 * buffer.capacity());
      buffer = ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN).put(buffer.flip());
    }
    return buffer;
  }
}
