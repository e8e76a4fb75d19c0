package io.sluice.connectors.spi;

import io.sluice.core.spi.Bytes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a source received, not yet decoded. */
public final class Message {

  private static final int BYTES_PER_NAME = 128;

  private final byte[] payload;
  private final List<?> metadata;
  private final @Nullable Position position;
  private final Runnable acknowledgement;
  private final @Nullable Consumer<String> refusal;
  private final @Nullable ReturnPath returnPath;

  /**
   * A message with no position, whose sender waits for no answer.
   *
   * @param payload is not copied, and must not be changed afterwards
   * @param metadata a boxed value for each field of {@link Source#metadata()}
   */
  public Message(byte[] payload, List<?> metadata) {
    this(payload, metadata, null);
  }

  /** The same, from a connection on which its format may answer. */
  public Message(byte[] payload, List<?> metadata, @Nullable ReturnPath returnPath) {
    this(payload, metadata, null, () -> {}, null, returnPath);
  }

  private Message(
      byte[] payload,
      List<?> metadata,
      @Nullable Position position,
      Runnable acknowledgement,
      @Nullable Consumer<String> refusal,
      @Nullable ReturnPath returnPath) {
    this.payload = payload;
    this.metadata = metadata;
    this.position = position;
    this.acknowledgement = acknowledgement;
    this.refusal = refusal;
    this.returnPath = returnPath;
  }

  public Message withPayload(byte[] other) {
    return new Message(other, metadata, position, acknowledgement, refusal, returnPath);
  }

  /** This message with the place where its source goes on after it. */
  public Message withPosition(Position next) {
    return new Message(payload, metadata, next, acknowledgement, refusal, returnPath);
  }

  /** This message with what {@link #acknowledge} does, which must not block or throw. */
  public Message withAcknowledgement(Runnable action) {
    return new Message(payload, metadata, position, action, refusal, returnPath);
  }

  /** This message with what {@link #refuse} does, which must not block or throw. */
  public Message withRefusal(Consumer<String> action) {
    return new Message(payload, metadata, position, acknowledgement, action, returnPath);
  }

  /** The bytes themselves, which must not be changed. */
  public byte[] payload() {
    return payload;
  }

  public List<?> metadata() {
    return metadata;
  }

  /** About how many bytes its payload and metadata hold. */
  public long size() {
    return payload.length + sizeOfAll(metadata);
  }

  /** Where to go on after this message, if its source can replay. */
  public Optional<Position> position() {
    return Optional.ofNullable(position);
  }

  public Optional<ReturnPath> returnPath() {
    return Optional.ofNullable(returnPath);
  }

  /**
   * Tells the source that the message is on disk. The gateway calls it on a thread of its own, in
   * order, for each message of a resumed instance, rejected ones included, and perhaps after the
   * instance is closed.
   */
  public void acknowledge() {
    acknowledgement.run();
  }

  /**
   * Tells the source that the message could not be stored, for now or for ever.
   *
   * @return whether its sender hears of that; if not, the gateway keeps the message and tries again
   */
  public boolean refuse(String reason) {
    if (refusal != null) {
      refusal.accept(reason);
    }
    return refusal != null;
  }

  private static long sizeOfAll(List<?> values) {
    long size = 0;
    for (int i = 0; i < values.size(); i++) {
      size += Long.BYTES + sizeOf(values.get(i));
    }
    return size;
  }

  private static long sizeOf(@Nullable Object value) {
    // The scalars come first, since a failing test for an interface is slow.
    if (value instanceof String text) {
      return text.length();
    }
    if (value instanceof Number || value instanceof Boolean) {
      return 0;
    }
    if (value instanceof Bytes bytes) {
      return bytes.length();
    }
    long size = 0;
    if (value instanceof Map<?, ?> named) {
      for (Map.Entry<?, ?> entry : named.entrySet()) {
        size += BYTES_PER_NAME + sizeOf(entry.getKey()) + sizeOf(entry.getValue());
      }
    } else if (value instanceof List<?> values) {
      size = sizeOfAll(values);
    }
    return size;
  }
}
