package io.sluice.tck.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.engine.api.Engine;
import io.sluice.engine.local.LocalEngine;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.http.Gateway;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The driver's jar as it is built. The build copies other versions of its libraries to target. */
class ThinJarIT {
  private static final List<String> THE_PROGRAMS_OWN =
      List.of(
          "com.fasterxml.jackson.databind.ObjectMapper",
          "com.google.protobuf.ByteString",
          "org.apache.calcite.avatica.util.ByteString",
          "org.slf4j.Logger");

  @ParameterizedTest
  @ValueSource(strings = {"none", "older", "newer"})
  void worksSilentlyBesideOtherLibraries(String libraries) throws Exception {
    try (Engine engine = LocalEngine.start(Settings.DEFAULTS);
        Gateway gateway = Gateway.start(engine, Settings.DEFAULTS, "127.0.0.1", 0)) {
      String classpath =
          String.join(
              File.pathSeparator,
              "target/libraries/" + libraries + "/*",
              Child.DRIVER_JAR.toString(),
              "target/test-classes");
      List<String> command =
          new ArrayList<>(
              List.of(
                  "-Dslf4j.provider=org.slf4j.simple.SimpleServiceProvider",
                  "-Dslf4j.internal.verbosity=WARN",
                  "-Dorg.slf4j.simpleLogger.defaultLogLevel=trace",
                  "-cp",
                  classpath,
                  ThinJarClient.class.getName(),
                  gateway.jdbcUrl()));
      command.addAll(libraries.equals("none") ? List.of() : THE_PROGRAMS_OWN);

      try (Child client = Child.java(Path.of("."), command)) {
        assertThat(client.awaitCleanExit(0))
            .containsExactly(
                "[\"a\"]",
                "[\"b\"]",
                "a",
                "true",
                "maxStreamTime is 'soon', but must be a duration such as 500ms or 30s",
                "The URL has the unknown property 'fetchSise'. Did you mean 'fetchSize'?");
      }
    }
  }

  @Test
  void holdsNoClassOrServiceUnderAnothersName() throws Exception {
    try (JarFile jar = new JarFile(Child.DRIVER_JAR.toFile())) {
      assertThat(jar.stream().map(JarEntry::getName))
          .filteredOn(name -> name.endsWith(".class") || name.matches("META-INF/services/.+"))
          .filteredOn(name -> !name.matches("(META-INF/services/)?io.sluice.+"))
          .containsExactly("META-INF/services/java.sql.Driver");
    }
  }
}
