package io.sluice.benchmarks.harness;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** The libraries of a cell. Maven writes each list next to this module's classes. */
public enum ClassPath {
  /** Neither Esper nor Flink. */
  SLUICE,
  /** No Flink. */
  ESPER,
  /** Neither Esper nor Sluice's Calcite and Janino. */
  FLINK;

  /** This module's {@code target} directory. */
  public static Path target() {
    try {
      return Path.of(ClassPath.class.getProtectionDomain().getCodeSource().getLocation().toURI())
          .resolve("..")
          .normalize();
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  public String entries() throws IOException {
    return target().resolve("classes")
        + File.pathSeparator
        + Files.readString(target().resolve(name().toLowerCase(Locale.ROOT) + ".classpath"))
            .strip();
  }
}
