package io.sluice.core.state;

import static java.util.Objects.requireNonNull;

import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decodes what a {@link StateWriter} wrote, in the same order. */
public final class StateReader {
  private final List<byte[]> parts;
  private int nextPart;
  private ByteBuffer buffer;

  public StateReader(byte[] state) {
    this(List.of(state));
  }

  /** Reads what {@link StateWriter#toParts} gave. */
  public StateReader(List<byte[]> state) {
    this(state, 1, ByteBuffer.wrap(state.get(0)));
    byte version = buffer.get();
    if (version != StateWriter.VERSION) {
      throw new SluiceException(
          ErrorCode.INTERNAL_ERROR,
          "The saved state has version %d, and this release reads version %d"
              .formatted(version, StateWriter.VERSION));
    }
  }

  private StateReader(List<byte[]> parts, int nextPart, ByteBuffer buffer) {
    this.parts = parts;
    this.nextPart = nextPart;
    this.buffer = buffer;
  }

  public boolean readBoolean() {
    return next().get() != 0;
  }

  public int readInt() {
    return next().getInt();
  }

  public long readLong() {
    return next().getLong();
  }

  public long[] readLongs(int count) {
    long[] values = new long[count];
    next().asLongBuffer().get(values);
    buffer.position(buffer.position() + Long.BYTES * count);
    return values;
  }

  public boolean @Nullable [] readMarks(int count) {
    if (!readBoolean()) {
      return null;
    }
    boolean[] marks = new boolean[count];
    for (int row = 0; row < count; row++) {
      marks[row] = readBoolean();
    }
    return marks;
  }

  public double readDouble() {
    return next().getDouble();
  }

  public byte[] readBytes() {
    byte[] bytes = new byte[readInt()];
    next().get(bytes);
    return bytes;
  }

  public @Nullable Object readValue() {
    byte tag = next().get();
    return switch (tag) {
      case ValueTag.NULL -> null;
      case ValueTag.BOOLEAN -> readBoolean();
      case ValueTag.LONG -> readLong();
      case ValueTag.DOUBLE -> readDouble();
      case ValueTag.DECIMAL -> new BigDecimal(new BigInteger(readBytes()), readInt());
      case ValueTag.LATIN_1_TEXT -> new String(readBytes(), StandardCharsets.ISO_8859_1);
      case ValueTag.TEXT -> readChars();
      case ValueTag.BYTES -> Bytes.wrap(readBytes());
      case ValueTag.LIST -> readElements();
      case ValueTag.MAP -> readEntries();
      default -> throw new SluiceException(ErrorCode.INTERNAL_ERROR, "The saved state is damaged");
    };
  }

  /** Reads a value that is known to be a list, such as a boxed row. */
  public List<?> readList() {
    return (List<?>) requireNonNull(readValue());
  }

  public String readText() {
    return (String) requireNonNull(readValue());
  }

  public DataType readType() {
    TypeKind kind = TypeKind.valueOf(readText());
    int precision = readInt();
    int scale = readInt();
    List<Field> fields = new ArrayList<>();
    for (int left = readInt(); left > 0; left--) {
      fields.add(new Field(readText(), readType()));
    }
    return new DataType(kind, precision, scale, fields);
  }

  public boolean isAtEnd() {
    return !next().hasRemaining();
  }

  /** A reader of what is left, with which to look ahead. */
  public StateReader copy() {
    return new StateReader(parts, nextPart, buffer.duplicate());
  }

  private ByteBuffer next() {
    while (!buffer.hasRemaining() && nextPart < parts.size()) {
      buffer = ByteBuffer.wrap(parts.get(nextPart++));
    }
    return buffer;
  }

  private String readChars() {
    char[] text = new char[readInt()];
    for (int i = 0; i < text.length; i++) {
      text[i] = next().getChar();
    }
    return new String(text);
  }

  private List<@Nullable Object> readElements() {
    List<@Nullable Object> elements = new ArrayList<>();
    for (int left = readInt(); left > 0; left--) {
      elements.add(readValue());
    }
    return elements;
  }

  private Map<@Nullable Object, @Nullable Object> readEntries() {
    Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
    for (int left = readInt(); left > 0; left--) {
      entries.put(readValue(), readValue());
    }
    return entries;
  }
}
