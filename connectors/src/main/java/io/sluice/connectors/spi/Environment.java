package io.sluice.connectors.spi;

import java.nio.file.Path;
import java.util.Optional;

/** The settings of the gateway that concern sources and formats. */
public interface Environment {
  /** The broker that {@code --mqtt} names. */
  Optional<String> defaultMqttServer();

  Optional<Path> configDirectory();

  /** The directory that sources of files must stay inside. */
  Optional<Path> filesDirectory();

  /**
   * Where the gateway stores. Files must stay out of it, also where it is inside {@link
   * #filesDirectory}.
   */
  default Optional<Path> dataDirectory() {
    return Optional.empty();
  }

  /** In bytes. The gateway rejects a larger message itself, so a source need only not hoard it. */
  int maxMessageSize();

  int maxJsonNesting();

  /**
   * Whether definitions are only checked and never opened, as in a unit test. The files and drivers
   * that they name need not be there then.
   */
  default boolean replacesConnectors() {
    return false;
  }
}
