package io.sluice.connectors.spi;

import java.util.List;
import java.util.ServiceLoader;

/**
 * A value of {@code FORMAT}, or of {@code SCHEMAID} under {@code FORMAT='custom'}. It is found by
 * {@link ServiceLoader}, once for each gateway, and is called from any thread.
 */
public interface Format {
  Option<String> SCHEMAID =
      Option.text("SCHEMAID", "It names a protobuf schema.Message or a custom format.").visible();

  /** The name, which is matched ignoring case. */
  String name();

  /** The keys that a stream in this format may give, beside those of every stream. */
  default List<Option<?>> options() {
    return List.of();
  }

  /**
   * Checks a stream's definition.
   *
   * @throws SluiceException to refuse it
   */
  Codec define(FormatContext context);
}
