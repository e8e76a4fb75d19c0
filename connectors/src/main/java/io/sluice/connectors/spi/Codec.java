package io.sluice.connectors.spi;

import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.util.List;
import java.util.Optional;

/** How one stream's payloads are read. Immutable. */
public interface Codec {
  /** The columns of a stream that declares none. With none here either, it is schemaless. */
  default List<Field> impliedColumns() {
    return List.of();
  }

  /** A decoder that writes to the given writer, and that one thread uses at a time. */
  Decoder newDecoder(RowWriter writer);

  /** Whether its decoders have all that they need for the payload. It does not wait. */
  default boolean isPrepared(byte[] payload) {
    return true;
  }

  /**
   * Fetches what decoders need for the payload, such as its schema. A source whose connection can
   * name a schema registry calls this on its own thread, before it gives a message that is not
   * prepared.
   *
   * @throws SluiceException with {@code SOURCE_UNAVAILABLE} if trying again may help, and with
   *     another code to reject the message
   */
  default void prepare(byte[] payload) throws InterruptedException {}

  /**
   * Called when the stream's definition changes under a running source, whose messages the earlier
   * codec goes on preparing. This one's decoders must be able to read them.
   */
  default void inherit(Codec earlier) {}

  /** How a file is cut into messages. With none, each line is one. */
  default Optional<Splitter> splitter() {
    return Optional.empty();
  }
}
