package io.sluice.connectors.source.mqtt;

import io.sluice.connectors.client.mqtt.Incoming;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The last message that a stream has taken. A broker sends again what was not acknowledged in the
 * same order and with the same ids, so all that comes again before this one has been taken too.
 *
 * @param id that of the last message at QoS 1, or 0 if none can be recognised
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
    int fingerprint = fingerprint(message);
    // Where equal messages get one id, a new one looks like the last, and must not be dropped.
    boolean ambiguous =
        fingerprint == last.fingerprint
            && (last.id == 0 ? message.id() == 1 : message.id() == last.id);
    return new Bookmark(ambiguous ? 0 : message.id(), fingerprint, last.unreliable);
  }

  boolean marks(Incoming.Publish message) {
    return message.id() == id && fingerprint(message) == fingerprint;
  }

  Bookmark markingNone() {
    return new Bookmark(0, fingerprint, unreliable);
  }

  String toOffset() {
    return id + " " + fingerprint + (unreliable ? " 0" : " 1");
  }

  private static int fingerprint(Incoming.Publish message) {
    CRC32C checksum = new CRC32C();
    checksum.update(message.payload());
    return 31 * (int) checksum.getValue() + message.topic().hashCode();
  }
}
