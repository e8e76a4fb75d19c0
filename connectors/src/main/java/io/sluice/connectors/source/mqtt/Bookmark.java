package io.sluice.connectors.source.mqtt;

import io.sluice.connectors.client.mqtt.Incoming;
import io.sluice.connectors.spi.Position;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The last message that a stream has taken. A broker sends again what was not acknowledged in the
 * same order and with the same ids, so all that comes again before this one has been taken too.
 *
 * @param id that of the last message at QoS 1, negated if it could be taken for the next; 0 for
 *     none
 * @param fingerprint of that message's topic and payload
 * @param unreliable whether any message has come at QoS 0, which no broker need keep
 */
record Bookmark(int id, int fingerprint, boolean unreliable) {
  /** Its name among a stream's offsets. */
  static final String KEY = "mqtt";

  static Bookmark parse(String offset) {
    String[] parts = offset.split(" ", -1);
    return new Bookmark(
        Integer.parseInt(parts[0]), Integer.parseInt(parts[1]), parts[2].equals("0"));
  }

  /** That of a message which follows an earlier one, if there was any. */
  static Bookmark after(@Nullable Bookmark earlier, Incoming.Publish message) {
    Bookmark last = earlier == null ? new Bookmark(0, 0, false) : earlier;
    if (message.qos() != 1) {
      return new Bookmark(last.id, last.fingerprint, last.unreliable || message.qos() == 0);
    }
    // A broker that uses a free id again at once gives it to the next message too, which may be
    // equal.
    boolean reused = message.id() == Math.abs(last.id);
    return new Bookmark(
        reused ? -message.id() : message.id(), fingerprint(message), last.unreliable);
  }

  boolean marks(Incoming.Publish message) {
    return message.id() == id && fingerprint(message) == fingerprint;
  }

  /** Whether the message, as the first on its connection, shows that the ids have begun anew. */
  boolean isOfSessionBefore(Incoming.Publish message) {
    return message.id() == 1 && !message.duplicate() && id > 0 && id < OverflowWatch.LAST_ID;
  }

  Bookmark markingNone() {
    return new Bookmark(0, 0, unreliable);
  }

  Position toPosition() {
    return new Position(KEY, id + " " + fingerprint + (unreliable ? " 0" : " 1"));
  }

  private static int fingerprint(Incoming.Publish message) {
    CRC32C checksum = new CRC32C();
    checksum.update(message.payload());
    return 31 * (int) checksum.getValue() + message.topic().hashCode();
  }
}
