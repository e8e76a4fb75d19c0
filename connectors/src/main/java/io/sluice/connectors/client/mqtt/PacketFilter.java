package io.sluice.connectors.client.mqtt;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/**
 * The packets from a broker, with each message's topic and payload taken out. Paho copies a payload
 * byte by byte and holds it in memory several times, and its receiver dies on many a valid topic,
 * such as one with an emoji.
 */
public final class PacketFilter extends InputStream {
  /** The topic that Paho sees, after its length. */
  private static final byte[] STAND_IN = {0, 1, '#'};

  private static final int PUBLISH = 3;
  private static final int QOS_BITS = 0b110;
  private static final int MORE_LENGTH = 0x80;
  private static final int KEPT_OF_OVERSIZED = 1024;
  private static final int LONGEST_OTHER_PACKET = 1024;

  private static final class Buffer extends BufferedInputStream {
    private static final int BYTES = 32 << 10;

    Buffer(InputStream socket) {
      super(socket, BYTES);
    }

    boolean holdsMessage() {
      return pos < count && (buf[pos] & 0xFF) >> 4 == PUBLISH;
    }
  }

  private final Buffer socket;
  private final int maxMessageSize;
  private final WithheldMessages withheld;
  private ByteBuffer packet = ByteBuffer.allocate(0);
  private volatile boolean midBurst;

  PacketFilter(InputStream socket, int maxMessageSize, WithheldMessages withheld) {
    this.socket = new Buffer(socket);
    this.maxMessageSize = maxMessageSize;
    this.withheld = withheld;
  }

  /** Whether Paho can send the topic. */
  public static boolean suitsPaho(String topic) {
    for (int i = 0; i < topic.length(); i++) {
      char letter = topic.charAt(i);
      if (Character.isISOControl(letter) || Character.isSurrogate(letter) || letter >= 0xFDD0) {
        return false;
      }
    }
    return true;
  }

  /** Whether another message had arrived behind the last packet that Paho has read. */
  boolean isMidBurst() {
    return midBurst;
  }

  @Override
  public int read() throws IOException {
    return packet.hasRemaining() || nextPacket() ? packet.get() & 0xFF : -1;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    if (length > 0 && !packet.hasRemaining() && !nextPacket()) {
      return -1;
    }
    int count = Math.min(length, packet.remaining());
    packet.get(target, offset, count);
    return count;
  }

  private boolean nextPacket() throws IOException {
    int header = socket.read();
    if (header < 0) {
      return false;
    }
    int length = readLength();
    if (header >> 4 == PUBLISH) {
      readPublish(header, length);
    } else if (length > LONGEST_OTHER_PACKET) {
      throw notMqtt();
    } else {
      assemble(header, take(length));
    }
    midBurst = socket.holdsMessage();
    return true;
  }

  private void readPublish(int header, int length) throws IOException {
    byte[] topicLength = take(2);
    byte[] topic = take(ByteBuffer.wrap(topicLength).getChar());
    int qos = (header & QOS_BITS) >> 1;
    byte[] packetId = take(qos == 0 ? 0 : 2);
    int size = length - topicLength.length - topic.length - packetId.length;
    if (size < 0) {
      throw notMqtt();
    }
    boolean oversized = size > maxMessageSize;
    byte[] payload = take(oversized ? Math.min(size, KEPT_OF_OVERSIZED) : size);
    for (int left = size - payload.length; left > 0; ) {
      left -= take(Math.min(left, 1 << 16)).length;
    }
    String name = new String(topic, StandardCharsets.UTF_8);
    int id = qos == 0 ? 0 : ByteBuffer.wrap(packetId).getChar();
    withheld.put(qos, id, new WithheldMessages.Original(name, payload, oversized));
    assemble(header, STAND_IN, packetId);
  }

  private void assemble(int header, byte[]... parts) {
    int length = 0;
    for (byte[] part : parts) {
      length += part.length;
    }
    packet = ByteBuffer.allocate(length + 5).put((byte) header);
    for (; length >= MORE_LENGTH; length >>= 7) {
      packet.put((byte) (length | MORE_LENGTH));
    }
    packet.put((byte) length);
    for (byte[] part : parts) {
      packet.put(part);
    }
    packet.flip();
  }

  private int readLength() throws IOException {
    int length = 0;
    for (int shift = 0; shift < 28; shift += 7) {
      int digit = take(1)[0];
      length |= (digit & ~MORE_LENGTH & 0xFF) << shift;
      if ((digit & MORE_LENGTH) == 0) {
        return length;
      }
    }
    throw notMqtt();
  }

  private byte[] take(int count) throws IOException {
    byte[] bytes = new byte[count];
    for (int filled = 0; filled < count; ) {
      try {
        int read = socket.read(bytes, filled, count - filled);
        if (read < 0) {
          throw new EOFException();
        }
        filled += read;
      } catch (SocketTimeoutException slowPacket) {
        // Paho's short timeout is for looking up between packets; it closes the socket to stop.
      }
    }
    return bytes;
  }

  private static IOException notMqtt() {
    return new IOException("it does not speak MQTT; check the port, and tcp:// against ssl://");
  }
}
