package io.sluice.connectors.spi;

import io.sluice.core.spi.TypeKind;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns rows into payloads that the format's {@link Decoder} reads back. Immutable. */
public interface Encoder {
  /**
   * One row as a message, or for a file as a line without its line break.
   *
   * @param values boxed as {@link TypeKind} says
   * @throws SluiceException for a row that the format cannot hold
   */
  byte[] encode(List<@Nullable Object> values);

  /**
   * Called before each list of rows, on a thread that may wait. Throws as {@link SinkWriter#write}
   * does.
   */
  default void prepare() throws InterruptedException {}

  /** The media type of a payload. */
  default String contentType() {
    return "application/octet-stream";
  }

  /** The first line of a file, without its line break. */
  default Optional<byte[]> header() {
    return Optional.empty();
  }
}
