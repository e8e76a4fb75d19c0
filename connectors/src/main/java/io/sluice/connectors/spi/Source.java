package io.sluice.connectors.spi;

import io.sluice.core.spi.Field;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Where one stream's messages come from. Immutable; it may be open many times at once. */
public interface Source {
  /**
   * What {@code meta(...)} can read, of any type. Keyed values, such as headers, are a map in a
   * field of type ANY.
   */
  default List<Field> metadata() {
    return List.of();
  }

  /** Whether each instance reads from the beginning and can wait for ever, as with a file. */
  default boolean isHistorical() {
    return false;
  }

  /**
   * Whether instances that are open at once each get only some messages. All queries then share
   * one.
   */
  default boolean dividesMessages() {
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

  /**
   * As {@link #open}, for the one instance of a journalled stream. A source that can replay goes on
   * after the stored offsets, and gives each message a {@link Position}. One whose sender waits for
   * an answer gives it at {@link Message#acknowledge}.
   */
  default SourceInstance resume(Codec codec, SourceListener listener, Resumption resumption) {
    return open(codec, listener);
  }

  /**
   * Removes what the outside keeps for a journalled stream that was dropped.
   *
   * @throws SluiceException with {@code SOURCE_UNAVAILABLE}, within a few seconds
   */
  default void forget(String identity) {}

  /** Whether the source has unpacked the message itself, so that DECOMPRESSION does not apply. */
  default boolean hasUnpacked(Message message) {
    return false;
  }

  /**
   * As {@link #open}, for a stream that is not, or no longer, journalled, from where its closed
   * instance stood. Nothing if it cannot.
   */
  default Optional<SourceInstance> takeOver(
      Codec codec, SourceListener listener, Resumption resumption) {
    return Optional.empty();
  }

  /**
   * The offsets with which to resume a stream that is to have another {@code DATASOURCE}. With none
   * it begins anew.
   */
  default Map<String, String> offsetsAfterMove(Resumption resumption) {
    return Map.of();
  }
}
