package io.sluice.engine.local;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.jar.JarFile;

/** Loads the jars in the config directory's {@code plugins/}, beside Sluice's own classes. */
final class PluginLoader {
  private PluginLoader() {}

  static ClassLoader load(List<Path> jars) {
    ClassLoader own = PluginLoader.class.getClassLoader();
    return jars.isEmpty()
        ? own
        : new URLClassLoader(jars.stream().map(PluginLoader::url).toArray(URL[]::new), own);
  }

  static List<Path> jars(Optional<Path> configDirectory) {
    Optional<Path> plugins =
        configDirectory.map(directory -> directory.resolve("plugins")).filter(Files::isDirectory);
    if (plugins.isEmpty()) {
      return List.of();
    }
    List<Path> jars = new ArrayList<>();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(plugins.get(), "*.jar")) {
      for (Path jar : files) {
        // A class loader skips a damaged jar without a word.
        try (JarFile unused = new JarFile(jar.toFile())) {
          jars.add(jar.toAbsolutePath());
        } catch (IOException e) {
          throw new SluiceException(
              ErrorCode.INVALID_DEFINITION,
              "The plug-in " + jar + " is not a readable jar: " + e.getMessage(),
              e);
        }
      }
    } catch (IOException e) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION,
          "The plug-ins in " + plugins.get() + " cannot be listed: " + e,
          e);
    }
    Collections.sort(jars);
    return jars;
  }

  private static URL url(Path jar) {
    try {
      return jar.toUri().toURL();
    } catch (MalformedURLException e) {
      throw new UncheckedIOException(e);
    }
  }
}
