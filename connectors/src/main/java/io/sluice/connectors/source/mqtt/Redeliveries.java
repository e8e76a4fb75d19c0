package io.sluice.connectors.source.mqtt;

import io.sluice.connectors.client.mqtt.Incoming;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The messages that a broker sends again at the start of a connection. They are held until the
 * {@link Bookmark} comes, which shows that they have been taken, or until it cannot come any more.
 */
final class Redeliveries {
  private static final long MOST_BYTES = 8 << 20;
  private static final int BYTES_PER_MESSAGE = 128;

  private final List<Incoming.Publish> held = new ArrayList<>();
  private final IntStream.Builder ids = IntStream.builder();
  private long bytes;

  void add(Incoming.Publish message) {
    ids.add(message.id());
    bytes += BYTES_PER_MESSAGE + message.topic().length() + message.payload().length;
    if (bytes <= MOST_BYTES) {
      held.add(message);
    }
  }

  boolean isEmpty() {
    return bytes == 0;
  }

  IntStream ids() {
    return ids.build();
  }

  /** Empty if they were too large to hold. */
  Optional<List<Incoming.Publish>> messages() {
    return bytes <= MOST_BYTES ? Optional.of(held) : Optional.empty();
  }
}
