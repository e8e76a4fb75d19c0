package io.sluice.tck.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs bin/sluice in a small checkout, with scripts for java and mvn that record how they were run.
 */
@DisabledOnOs(OS.WINDOWS)
class LauncherIT {
  @TempDir Path directory;
  private Path checkout;
  private Path serverJar;

  @BeforeEach
  void layOutCheckout() throws IOException {
    checkout = directory.toRealPath().resolve("a checkout");
    serverJar = checkout.resolve("gateway-server/target/sluice-server.jar");
    write(checkout.resolve("bin/sluice"), Files.readString(Child.ROOT.resolve("bin/sluice")));
    write(checkout.resolve("pom.xml"), "");
    for (String module :
        List.of(
            "cep-core",
            "streaming-planner",
            "connectors",
            "storage",
            "engine",
            "driver",
            "gateway-server")) {
      write(checkout.resolve(module + "/pom.xml"), "");
      write(checkout.resolve(module + "/src/main/Source.java"), "");
    }
    write(directory.resolve("jdk/bin/java"), "#!/bin/sh\nprintf '%s\\n' $$ \"$@\"\n");
    write(
        directory.resolve("tools/mvn"),
        """
        #!/bin/sh
        echo "$*" >>builds
        mkdir -p driver/target gateway-server/target
        touch driver/target/sluice-jdbc.jar gateway-server/target/sluice-server.jar
        """);
    Files.createSymbolicLink(
        directory.resolve("tools/sluice"), Path.of("../a checkout/bin/sluice"));
  }

  @Test
  void buildsMissingJarsOnceAndBecomesJava() throws Exception {
    try (Child first = launch()) {
      assertThat(first.awaitExit()).isZero();
      assertThat(first.errors()).contains("jars are missing");
      assertThat(Files.readAllLines(checkout.resolve("builds")))
          .singleElement()
          .asString()
          .contains("-Dquick");
    }
    try (Child second = launch()) {
      assertThat(second.awaitCleanExit(0))
          .containsExactly(
              Long.toString(second.pid()),
              "-Dsun.misc.unsafe.memory.access=allow",
              "-Xmx1g",
              "*",
              "-jar",
              serverJar.toString(),
              "server",
              "two words");
    }
  }

  @Test
  void buildsAgainAfterASourceIsDeleted() throws Exception {
    try (Child first = launch()) {
      assertThat(first.awaitExit()).isZero();
    }
    try (Stream<Path> files = Files.walk(checkout)) {
      for (Path file : files.toList()) {
        Files.setLastModifiedTime(file, FileTime.fromMillis(0));
      }
    }
    Files.delete(checkout.resolve("connectors/src/main/Source.java"));

    try (Child second = launch()) {
      assertThat(second.awaitExit()).isZero();
      assertThat(second.errors()).contains("older than the sources");
      assertThat(Files.readAllLines(checkout.resolve("builds"))).hasSize(2);
    }
  }

  @Test
  void runsNothingAfterAFailedBuild() throws Exception {
    write(directory.resolve("tools/mvn"), "#!/bin/sh\necho Broken\nexit 1\n");

    try (Child launcher = launch()) {
      assertThat(launcher.awaitExit()).isEqualTo(1);
      assertThat(launcher.errors()).contains("Broken", "The build failed");
      assertThat(launcher.output()).isEmpty();
    }
  }

  @Test
  void runsTheJarOfAnArchiveAndSaysWhenItIsNotThere() throws Exception {
    Path home = directory.toRealPath().resolve("an archive");
    Path jar = home.resolve("lib/sluice-server.jar");
    write(home.resolve("bin/sluice"), Files.readString(Child.ROOT.resolve("bin/sluice")));
    Files.delete(directory.resolve("tools/sluice"));
    Files.createSymbolicLink(directory.resolve("tools/sluice"), home.resolve("bin/sluice"));

    try (Child alone = launch()) {
      assertThat(alone.awaitExit()).isEqualTo(1);
      assertThat(alone.errors()).hasLineCount(1).contains("Cannot find " + jar);
    }
    write(jar, "");
    try (Child unpacked = launch()) {
      assertThat(unpacked.awaitCleanExit(0)).endsWith(jar.toString(), "server", "two words");
    }
  }

  private Child launch() throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder("tools/sluice", "server", "two words").directory(directory.toFile());
    builder.environment().put("JAVA_HOME", directory.resolve("jdk").toString());
    builder.environment().put("JAVA_OPTS", "-Xmx1g *");
    builder
        .environment()
        .put("PATH", directory.resolve("tools") + File.pathSeparator + System.getenv("PATH"));
    return new Child(builder);
  }

  private static void write(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    assertThat(Files.writeString(file, text).toFile().setExecutable(true)).isTrue();
  }
}
