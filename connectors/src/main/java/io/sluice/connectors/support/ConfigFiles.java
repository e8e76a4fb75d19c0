package io.sluice.connectors.support;

import io.sluice.connectors.secret.PrivateFiles;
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
      Path base = environment.configDirectory().orElse(Path.of(""));
      Path file = base.resolve(name.get());
      Optional<String> objection = privateFiles(environment).objection(file.toAbsolutePath(), base);
      if (objection.isPresent()) {
        throw options.refuse(option, objection.get());
      }
      if (!Files.isRegularFile(file) || Files.size(file) > LARGEST) {
        throw options.refuse(option, "there is no small file at " + file.toAbsolutePath());
      }
      PrivateFiles.addCredential(file);
      return Optional.of(Files.readString(file));
    } catch (IOException | InvalidPathException e) {
      throw options.refuse(option, "it cannot be read as text: " + e);
    }
  }

  public static PrivateFiles privateFiles(Environment environment) {
    return new PrivateFiles(environment.dataDirectory(), environment.configDirectory());
  }
}
