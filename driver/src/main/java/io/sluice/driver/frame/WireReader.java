package io.sluice.driver.frame;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Reads what {@link WireWriter} wrote, and believes no length that the message cannot hold. */
public final class WireReader {
  /** Reads one element of a list. */
  public interface Element<T> {
    T read() throws ProtocolException;
  }

  private final ByteBuffer buffer;

  public WireReader(byte[] message) {
    this.buffer = ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN);
  }

  public boolean hasMore() {
    return buffer.hasRemaining();
  }

  public int readByte() throws ProtocolException {
    return require(1).get() & 0xff;
  }

  public boolean readBoolean() throws ProtocolException {
    return readByte() != 0;
  }

  public int readInt() throws ProtocolException {
    return require(Integer.BYTES).getInt();
  }

  public long readLong() throws ProtocolException {
    return require(Long.BYTES).getLong();
  }

  public byte[] readBytes() throws ProtocolException {
    byte[] value = new byte[readCount()];
    buffer.get(value);
    return value;
  }

  public String readString() throws ProtocolException {
    int length = readCount();
    int start = buffer.position();
    buffer.position(start + length);
    return new String(buffer.array(), start, length, StandardCharsets.UTF_8);
  }

  public <T> List<T> readList(Element<T> element) throws ProtocolException {
    int count = readCount();
    List<T> elements = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      elements.add(element.read());
    }
    return elements;
  }

  /** Reads the number of things that follow, each of which takes a byte or more. */
  int readCount() throws ProtocolException {
    int count = readInt();
    require(count);
    return count;
  }

  long[] readLongs(int count) throws ProtocolException {
    require((long) Long.BYTES * count);
    long[] values = new long[count];
    buffer.asLongBuffer().get(values);
    buffer.position(buffer.position() + Long.BYTES * count);
    return values;
  }

  double[] readDoubles(int count) throws ProtocolException {
    require((long) Double.BYTES * count);
    double[] values = new double[count];
    buffer.asDoubleBuffer().get(values);
    buffer.position(buffer.position() + Double.BYTES * count);
    return values;
  }

  /** Checks that so many bytes are left. */
  ByteBuffer require(long bytes) throws ProtocolException {
    if (bytes < 0 || bytes > buffer.remaining()) {
      throw new ProtocolException("the message is cut short");
    }
    return buffer;
  }
}
