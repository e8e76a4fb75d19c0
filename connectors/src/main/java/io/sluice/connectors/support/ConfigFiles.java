package io.sluice.connectors.support;

import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Optional;

/** Reads the small files that options name, such as passwords and certificates. */
public final class ConfigFiles {
  private static final int LARGEST = 1 << 20;

  private ConfigFiles() {}

  /** The text of the file, if the option is given. A relative path is in the config directory. */
  public static Optional<String> read(
      Option<String> option, Options options, Environment environment) {
    Optional<String> name = options.find(option);
    if (name.isEmpty()) {
      return Optional.empty();
    }
    try {
      Path file = environment.configDirectory().orElse(Path.of("")).resolve(name.get());
      if (!Files.isRegularFile(file) || Files.size(file) > LARGEST) {
        throw options.refuse(option, "there is no small file at " + file.toAbsolutePath());
      }
      return Optional.of(Files.readString(file));
    } catch (IOException | InvalidPathException e) {
      throw options.refuse(option, "it cannot be read as text: " + e);
    }
  }
}
