package io.sluice.connectors.spi;

import io.sluice.core.spi.Field;
import java.util.List;
import java.util.Optional;

/** Where one stream's messages come from. Immutable; it may be open many times at once. */
public interface Source {
  /** What {@code meta(...)} can read. */
  default List<Field> metadata() {
    return List.of();
  }

  /** Whether each instance reads from the beginning and can wait for ever, as with a file. */
  default boolean isHistorical() {
    return false;
  }

  /** Of a historical source, the one that ends with what is there now. */
  default Source history() {
    return this;
  }

  /** Where the message was found, such as a line of a file, for the start of an error's text. */
  default Optional<String> locate(Message message) {
    return Optional.empty();
  }

  /**
   * Starts an instance, and returns once no later message can be missed. The listener may be called
   * before that.
   *
   * @param codec the stream's format, for a source that must cut its input into messages
   * @throws SluiceException with {@code SOURCE_UNAVAILABLE}, within a few seconds
   */
  SourceInstance open(Codec codec, SourceListener listener);
}
