package io.sluice.gateway.engine;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.jar.JarFile;

/** Loads the jars in the config directory's {@code plugins/}, beside Sluice's own classes. */
final class PluginLoader {
  private PluginLoader() {}

  static ClassLoader load(Optional<Path> configDirectory) {
    ClassLoader own = PluginLoader.class.getClassLoader();
    Optional<Path> plugins =
        configDirectory.map(directory -> directory.resolve("plugins")).filter(Files::isDirectory);
    if (plugins.isEmpty()) {
      return own;
    }
    List<URL> jars = new ArrayList<>();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(plugins.get(), "*.jar")) {
      for (Path jar : files) {
        // A class loader skips a damaged jar without a word.
        try (JarFile unused = new JarFile(jar.toFile())) {
          jars.add(jar.toUri().toURL());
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
    jars.sort(Comparator.comparing(URL::toString));
    return new URLClassLoader(jars.toArray(new URL[0]), own);
  }
}
