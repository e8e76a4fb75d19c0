package io.sluice.core.state;

import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Encodes state for a {@link StateReader}. The first byte is the version of the encoding. */
public final class StateWriter {
  static final byte VERSION = 1;

  /**
   * A large state is kept in parts of about this size, since a full heap has no room for one array.
   */
  private static final int PART_BYTES = 256 << 10;

  private final List<byte[]> fullParts = new ArrayList<>();
  private ByteBuffer buffer = ByteBuffer.allocate(64).put(VERSION);

  public void writeBoolean(boolean value) {
    room(1).put((byte) (value ? 1 : 0));
  }

  public void writeInt(int value) {
    room(Integer.BYTES).putInt(value);
  }

  public void writeLong(long value) {
    room(Long.BYTES).putLong(value);
  }

  /** Writes the first {@code count} values, but not their number. */
  public void writeLongs(long[] values, int count) {
    ByteBuffer target = room(Long.BYTES * count);
    target.asLongBuffer().put(values, 0, count);
    target.position(target.position() + Long.BYTES * count);
  }

  /** Writes the first {@code count} marks, or that there are none. */
  public void writeMarks(boolean @Nullable [] marks, int count) {
    writeBoolean(marks != null);
    for (int row = 0; marks != null && row < count; row++) {
      writeBoolean(marks[row]);
    }
  }

  public void writeDouble(double value) {
    room(Double.BYTES).putDouble(value);
  }

  public void writeBytes(byte[] bytes) {
    room(Integer.BYTES + bytes.length).putInt(bytes.length).put(bytes);
  }

  public void writeText(String text) {
    writeValue(text);
  }

  public void writeType(DataType type) {
    writeText(type.kind().name());
    writeInt(type.precision());
    writeInt(type.scale());
    writeInt(type.fields().size());
    for (Field field : type.fields()) {
      writeText(field.name());
      writeType(field.type());
    }
  }

  /** Writes any value in the boxed form that {@link TypeKind} gives. */
  public void writeValue(@Nullable Object value) {
    if (value == null) {
      room(1).put(ValueTag.NULL);
    } else if (value instanceof Boolean flag) {
      room(1).put(ValueTag.BOOLEAN);
      writeBoolean(flag);
    } else if (value instanceof Long number) {
      room(1).put(ValueTag.LONG);
      writeLong(number);
    } else if (value instanceof Double number) {
      room(1).put(ValueTag.DOUBLE);
      writeDouble(number);
    } else if (value instanceof BigDecimal number) {
      room(1).put(ValueTag.DECIMAL);
      writeBytes(number.unscaledValue().toByteArray());
      writeInt(number.scale());
    } else if (value instanceof String text) {
      writeTagged(text);
    } else if (value instanceof Bytes bytes) {
      room(1).put(ValueTag.BYTES);
      writeBytes(bytes.toArray());
    } else if (value instanceof List<?> list) {
      room(1).put(ValueTag.LIST);
      writeInt(list.size());
      list.forEach(this::writeValue);
    } else {
      Map<?, ?> map = (Map<?, ?>) value;
      room(1).put(ValueTag.MAP);
      writeInt(map.size());
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        writeValue(entry.getKey());
        writeValue(entry.getValue());
      }
    }
  }

  public byte[] toBytes() {
    if (fullParts.isEmpty()) {
      return written();
    }
    List<byte[]> parts = toParts();
    ByteBuffer whole = ByteBuffer.allocate(parts.stream().mapToInt(part -> part.length).sum());
    parts.forEach(whole::put);
    return whole.array();
  }

  /** The same bytes, cut between values. */
  public List<byte[]> toParts() {
    List<byte[]> parts = new ArrayList<>(fullParts);
    parts.add(written());
    return parts;
  }

  private byte[] written() {
    return Arrays.copyOf(buffer.array(), buffer.position());
  }

  /** Not in UTF-8, which would replace half of a surrogate pair and change a key. */
  private void writeTagged(String text) {
    if (isLatin1(text)) {
      room(1).put(ValueTag.LATIN_1_TEXT);
      writeBytes(text.getBytes(StandardCharsets.ISO_8859_1));
      return;
    }
    room(1).put(ValueTag.TEXT);
    writeInt(text.length());
    ByteBuffer target = room(Character.BYTES * text.length());
    for (int i = 0; i < text.length(); i++) {
      target.putChar(text.charAt(i));
    }
  }

  private static boolean isLatin1(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) > 0xff) {
        return false;
      }
    }
    return true;
  }

  private ByteBuffer room(int bytes) {
    if (buffer.remaining() < bytes && buffer.position() + bytes > PART_BYTES) {
      fullParts.add(written());
      buffer.clear();
    }
    if (buffer.remaining() < bytes) {
      int capacity = Math.max(2 * buffer.capacity(), buffer.position() + bytes);
      buffer = ByteBuffer.allocate(capacity).put(buffer.flip());
    }
    return buffer;
  }
}
