package io.sluice.connectors.binding;

import io.sluice.connectors.spi.Environment;
import java.nio.file.Path;
import java.util.Optional;

/** The gateway's settings, as sources and formats see them. */
public record ConnectorSettings(
    Optional<String> defaultMqttServer,
    Optional<Path> configDirectory,
    Optional<Path> filesDirectory,
    Optional<Path> dataDirectory,
    int maxMessageSize,
    int maxJsonNesting,
    boolean replacesConnectors)
    implements Environment {
  static final ConnectorSettings NONE =
      new ConnectorSettings(
          Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty(), 0, 0);

  public ConnectorSettings(
      Optional<String> defaultMqttServer,
      Optional<Path> configDirectory,
      Optional<Path> filesDirectory,
      Optional<Path> dataDirectory,
      int maxMessageSize,
      int maxJsonNesting) {
    this(
        defaultMqttServer,
        configDirectory,
        filesDirectory,
        dataDirectory,
        maxMessageSize,
        maxJsonNesting,
        false);
  }
}
