package io.sluice.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.engine.api.Engine;
import io.sluice.engine.api.Role;
import io.sluice.engine.local.LocalEngine;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.http.Access;
import io.sluice.gateway.http.Gateway;
import io.sluice.gateway.http.ServerIdentity;
import io.sluice.gateway.login.PasswordHash;
import io.sluice.gateway.login.User;
import io.sluice.gateway.login.UserDirectory;
import io.sluice.gateway.login.UsersFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The client has a process of its own, since it reads its password from the environment. */
class SecureClientTest {
  private static final String PASSWORD = "open-sesame";

  @TempDir Path folder;

  @Test
  void logsInOverTlsAndListsTheStreams() throws Exception {
    UsersFile users = new UsersFile(folder.resolve("users"));
    users.put(new User("ann", Role.READER, PasswordHash.of(PASSWORD, 1)));
    Access access = new Access(UserDirectory.of(users), Optional.of(identity()), List.of());

    try (Engine engine = LocalEngine.start(Settings.DEFAULTS);
        Gateway gateway = Gateway.start(engine, Settings.DEFAULTS, "127.0.0.1", 0, access)) {
      engine.executeBatch(
          "CREATE STREAM doors (id BIGINT) WITH (TYPE='memory')", List.of(List.of()));

      String printed =
          run(
              "java",
              "-XX:TieredStopAtLevel=1",
              "-cp",
              System.getProperty("java.class.path"),
              SecureClient.class.getName(),
              "jdbc:sluice://127.0.0.1:" + gateway.port(),
              "ann",
              "cert.pem");

      assertThat(printed.lines()).containsExactly("Logged in as ann", "doors");
    }
  }

  private ServerIdentity identity() throws Exception {
    String options = "-keyalg EC -alias own -dname CN=test -ext san=ip:127.0.0.1 -keystore own.p12";
    run("keytool", ("-genkeypair -storepass " + PASSWORD + " " + options).split(" "));
    char[] password = PASSWORD.toCharArray();
    KeyStore store = KeyStore.getInstance(folder.resolve("own.p12").toFile(), password);
    return ServerIdentity.read(
        pem("cert.pem", "CERTIFICATE", store.getCertificate("own").getEncoded()),
        pem("key.pem", "PRIVATE KEY", store.getKey("own", password).getEncoded()));
  }

  private Path pem(String name, String kind, byte[] content) throws IOException {
    return Files.writeString(
        folder.resolve(name),
        "-----BEGIN %s-----\n%s\n-----END %s-----\n"
            .formatted(kind, Base64.getMimeEncoder().encodeToString(content), kind));
  }

  /** Runs a tool of this JDK, and returns its standard output. */
  private String run(String tool, String... arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of(arguments));
    command.add(0, Path.of(System.getProperty("java.home"), "bin", tool).toString());
    Path errors = folder.resolve("errors");
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(folder.toFile()).redirectError(errors.toFile());
    builder.environment().put("SLUICE_PASSWORD", PASSWORD);
    Process process = builder.start();
    String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(Files.readString(errors)).isZero();
    return printed;
  }
}
