package io.sluice.connectors.spi;

import java.util.List;

/** What a source received, not yet decoded. */
public final class Message {
  private final byte[] payload;
  private final List<?> metadata;
  private final long arrivalMillis;

  /**
   * A message that arrives now.
   *
   * @param payload is not copied, and must not be changed afterwards
   * @param metadata a boxed value for each field of {@link Source#metadata()}
   */
  public Message(byte[] payload, List<?> metadata) {
    this(payload, metadata, System.currentTimeMillis());
  }

  /** A message that arrived at the given milliseconds since the epoch. */
  public Message(byte[] payload, List<?> metadata, long arrivalMillis) {
    this.payload = payload;
    this.metadata = metadata;
    this.arrivalMillis = arrivalMillis;
  }

  /** The bytes themselves, which must not be changed. */
  public byte[] payload() {
    return payload;
  }

  public List<?> metadata() {
    return metadata;
  }

  public long arrivalMillis() {
    return arrivalMillis;
  }
}
