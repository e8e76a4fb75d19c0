package io.sluice.connectors.client.mqtt;

import static org.eclipse.paho.mqttv5.common.packet.MqttWireMessage.MESSAGE_TYPE_DISCONNECT;
import static org.eclipse.paho.mqttv5.common.packet.MqttWireMessage.MESSAGE_TYPE_PINGRESP;
import static org.eclipse.paho.mqttv5.common.packet.MqttWireMessage.MESSAGE_TYPE_PUBACK;
import static org.eclipse.paho.mqttv5.common.packet.MqttWireMessage.MESSAGE_TYPE_PUBLISH;
import static org.eclipse.paho.mqttv5.common.packet.MqttWireMessage.MESSAGE_TYPE_PUBREC;
import static org.eclipse.paho.mqttv5.common.packet.MqttWireMessage.MESSAGE_TYPE_PUBREL;
import static org.eclipse.paho.mqttv5.common.packet.MqttWireMessage.MESSAGE_TYPE_SUBACK;
import static org.eclipse.paho.mqttv5.common.packet.MqttWireMessage.MESSAGE_TYPE_UNSUBACK;

import io.sluice.connectors.support.Payloads;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.eclipse.paho.mqttv5.common.packet.MqttDataTypes;

/**
 * Takes from a broker's packets those that Paho must not see. It would hold a message of any size
 * several times, hide that it is a duplicate, and die on a valid topic or a broker's refusal.
 */
final class PacketFilter {
  /** Told in the order of the packets. */
  interface Listener {
    void onMessage(Incoming.Publish message);

    void onRelease(int id);

    void onPong();

    void onFiltersChanged(boolean added);

    void onRefusal(int id, int code);
  }

  private static final int LONGEST_OTHER_PACKET = 128 << 10;

  private final DataInputStream in;
  private final boolean version5;
  private final int maxMessageSize;
  private final Listener listener;

  PacketFilter(InputStream in, boolean version5, int maxMessageSize, Listener listener) {
    this.in = new DataInputStream(in);
    this.version5 = version5;
    this.maxMessageSize = maxMessageSize;
    this.listener = listener;
  }

  /** The next packet that is for Paho. */
  ByteBuffer next() throws IOException {
    while (true) {
      int header = in.readUnsignedByte();
      int type = header >> 4;
      int length = MqttDataTypes.readVariableByteInteger(in).getValue();
      if (type == MESSAGE_TYPE_PUBLISH) {
        listener.onMessage(message(header, length));
        continue;
      }
      if (length > LONGEST_OTHER_PACKET) {
        throw MqttFailures.notMqtt();
      }
      ByteBuffer body = ByteBuffer.wrap(take(length, length));
      if (type == MESSAGE_TYPE_PINGRESP) {
        listener.onPong();
      } else if (type == MESSAGE_TYPE_PUBREL) {
        listener.onRelease(body.getChar());
      } else if (type == MESSAGE_TYPE_DISCONNECT) {
        throw new BrokerRefusal("ended the connection", length == 0 ? 0 : body.get() & 0xFF);
      } else if ((type == MESSAGE_TYPE_PUBACK || type == MESSAGE_TYPE_PUBREC)
          && length > 2
          && BrokerRefusal.isRefusal(body.get(2) & 0xFF)) {
        listener.onRefusal(body.getChar(0), body.get(2) & 0xFF);
        return packet(MESSAGE_TYPE_PUBACK << 4, body.limit(2));
      } else {
        if (type == MESSAGE_TYPE_SUBACK || type == MESSAGE_TYPE_UNSUBACK) {
          listener.onFiltersChanged(type == MESSAGE_TYPE_SUBACK);
        }
        return packet(header, body);
      }
    }
  }

  private Incoming.Publish message(int header, int length) throws IOException {
    int qos = (header >> 1) & 3;
    int topicLength = in.readUnsignedShort();
    String topic = new String(take(topicLength, topicLength), StandardCharsets.UTF_8);
    int id = qos == 0 ? 0 : in.readUnsignedShort();
    int left = length - 2 - topicLength - (qos == 0 ? 0 : 2);
    int propertyBytes = 0;
    if (version5) {
      var size = MqttDataTypes.readVariableByteInteger(in);
      propertyBytes = size.getValue();
      left -= size.getEncodedLength() + propertyBytes;
    }
    if (left < 0) {
      throw MqttFailures.notMqtt();
    }
    boolean oversized = Math.max(left, propertyBytes) > maxMessageSize;
    byte[] properties = take(propertyBytes, oversized ? 0 : propertyBytes);
    return new Incoming.Publish(
        topic,
        qos,
        id,
        (header & 8) != 0,
        (header & 1) != 0,
        properties.length == 0 ? null : Version5Client.userProperties(properties),
        take(left, oversized ? Math.min(left, Payloads.BEGINNING) : left),
        oversized);
  }

  private byte[] take(int count, int kept) throws IOException {
    byte[] bytes = new byte[kept];
    in.readFully(bytes);
    in.skipNBytes(count - kept);
    return bytes;
  }

  private static ByteBuffer packet(int header, ByteBuffer body) {
    byte[] length = MqttDataTypes.encodeVariableByteInteger(body.remaining());
    return ByteBuffer.allocate(1 + length.length + body.remaining())
        .put((byte) header)
        .put(length)
        .put(body)
        .flip();
  }
}
