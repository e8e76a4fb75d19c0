package io.sluice.gateway.cli;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.api.Engine;
import io.sluice.engine.local.LocalEngine;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import java.nio.file.Path;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** Where the server stores: in {@code --data-dir}, in a default directory, or nowhere. */
final class StorageFlags {
  private static final String DEFAULT_DIRECTORY = "sluice-data";

  @Option(
      names = "--in-memory",
      description =
          "Stores nothing. With neither this nor --data-dir, the gateway stores in "
              + DEFAULT_DIRECTORY
              + " in the working directory.")
  boolean inMemory;

  /** The given settings, with the default directory unless a flag says otherwise. */
  Settings applyTo(Settings given, CommandLine command) {
    boolean named = given.text(Setting.DATA_DIR).isPresent();
    if (named && inMemory) {
      throw new ParameterException(
          command,
          "--data-dir stores in a directory and --in-memory stores nothing, so give only one");
    }
    return named || inMemory
        ? given
        : given.with(Setting.DATA_DIR, Path.of(DEFAULT_DIRECTORY).toAbsolutePath().toString());
  }

  /** The engine's own errors name no flags, since an embedded engine has none. */
  static Engine startEngine(Settings settings) {
    try {
      return LocalEngine.start(settings);
    } catch (SluiceException e) {
      if (e.code() != ErrorCode.STORAGE_FAILED) {
        throw e;
      }
      throw new SluiceException(
          e.code(),
          e.getMessage() + ". --data-dir names the directory, and --in-memory runs with none",
          e);
    }
  }

  static String describe(Settings settings) {
    return settings
        .text(Setting.DATA_DIR)
        .map(directory -> "Data directory: " + Path.of(directory).toAbsolutePath().normalize())
        .orElse("In memory: nothing is stored");
  }
}
