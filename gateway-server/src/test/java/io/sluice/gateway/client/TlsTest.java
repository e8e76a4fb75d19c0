package io.sluice.gateway.client;

import static io.sluice.gateway.client.Database.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TlsTest {
  private static final String STORE_PASSWORD = "changeit";

  @TempDir private static Path folder;
  private static Engine engine;
  private static Gateway gateway;

  @BeforeAll
  static void start() throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(List.of("-genkeypair", "-keyalg", "EC", "-alias", "own", "-dname", "CN=test"));
    command.addAll(List.of("-ext", "san=ip:127.0.0.1", "-keystore", "own.p12"));
    command.addAll(List.of("-storepass", STORE_PASSWORD));
    assertThat(new ProcessBuilder(command).directory(folder.toFile()).start().waitFor()).isZero();
    char[] password = STORE_PASSWORD.toCharArray();
    KeyStore store = KeyStore.getInstance(folder.resolve("own.p12").toFile(), password);
    ServerIdentity identity =
        ServerIdentity.read(
            pem("own.pem", "CERTIFICATE", store.getCertificate("own").getEncoded()),
            pem("own.key", "PRIVATE KEY", store.getKey("own", password).getEncoded()));

    UsersFile users = new UsersFile(folder.resolve("users"));
    users.put(new User("ann", Role.ADMIN, PasswordHash.of("right", 1)));
    engine = LocalEngine.start(Settings.DEFAULTS);
    Access access = new Access(UserDirectory.of(users), Optional.of(identity), List.of());
    gateway = Gateway.start(engine, Settings.DEFAULTS, "127.0.0.1", 0, access);
  }

  @AfterAll
  static void stop() {
    gateway.close();
    engine.close();
  }

  @Test
  void rowsFlowOverTls() throws SQLException {
    try (Connection connection = connect(gateway.jdbcUrl() + "&" + trust())) {
      connection.createStatement().execute("CREATE STREAM s (v BIGINT) WITH (TYPE='memory')");
      ResultSet rows = connection.createStatement().executeQuery("SELECT STREAM v FROM s LIMIT 1");
      connection.createStatement().execute("INSERT INTO s VALUES (7)");

      assertThat(Database.longs(rows)).containsExactly(7L);
    }
  }

  @Test
  void aSocketIsUpgradedOverTls() throws SQLException {
    try (Connection connection = connect(gateway.jdbcUrl() + "&" + trust())) {
      QuickCallsTest.upgrade(connection);
      String text = "x".repeat(10_000);
      ResultSet rows =
          connection.createStatement().executeQuery("SELECT REPEAT('" + text + "', 20)");

      assertThat(rows.next()).isTrue();
      assertThat(rows.getString(1)).isEqualTo(text.repeat(20));
    }
  }

  @Test
  void theDriverRefusesAnUntrustedCertificateAndAnotherName() {
    assertFails("08001", () -> connect(gateway.jdbcUrl()))
        .hasMessageContainingAll("TLS", "sslRootCert");
    assertFails("08001", () -> connect("jdbc:sluice://localhost:" + gateway.port() + "?" + trust()))
        .hasMessageContainingAll("TLS", "No name matching localhost");
  }

  @Test
  void eitherSideWithoutTlsIsToldSo() throws Exception {
    assertFails("08004", () -> connect("jdbc:sluice://127.0.0.1:" + gateway.port()))
        .hasMessageContaining("ssl=true");
    try (Gateway plain = Gateway.start(engine, Settings.DEFAULTS, "127.0.0.1", 0)) {
      assertFails("08001", () -> connect(plain.jdbcUrl() + "?ssl=true"))
          .hasMessageContaining("has TLS on");
    }
  }

  @Test
  void healthNeedsNeitherTlsNorALogin() throws IOException {
    try (InputStream answer =
        URI.create("http://127.0.0.1:" + gateway.port() + "/health").toURL().openStream()) {
      assertThat(answer).hasContent("ok");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"json", "protobuf"})
  void aStockClientConnects(String serialization) throws SQLException {
    String url =
        "jdbc:avatica:remote:url=https://127.0.0.1:%d;serialization=%s;truststore=%s;truststore_password=%s;authentication=BASIC;avatica_user=ann;avatica_password=right"
            .formatted(gateway.port(), serialization, folder.resolve("own.p12"), STORE_PASSWORD);
    try (Connection connection = DriverManager.getConnection(url)) {
      assertThat(Database.longs(connection.createStatement().executeQuery("VALUES 7")))
          .containsExactly(7L);
    }
  }

  @Test
  void wrongFilesAreNamed() throws Exception {
    Path certificate = folder.resolve("own.pem");
    KeyPairGenerator keys = KeyPairGenerator.getInstance("EC");
    Path otherKey =
        pem("other.key", "PRIVATE KEY", keys.generateKeyPair().getPrivate().getEncoded());

    assertThatThrownBy(() -> ServerIdentity.read(certificate, otherKey))
        .hasMessageContaining("--tls-key");
    assertThatThrownBy(() -> ServerIdentity.read(otherKey, otherKey))
        .hasMessageContainingAll("--tls-cert", "no certificate");
    assertThatThrownBy(() -> ServerIdentity.read(certificate, folder.resolve("absent")))
        .hasMessageContainingAll("--tls-key", "no such file");
    assertFails("08001", () -> connect(gateway.jdbcUrl() + "&sslRootCert=" + otherKey))
        .hasMessageContaining("sslRootCert");
  }

  private static String trust() {
    return "sslRootCert=" + folder.resolve("own.pem");
  }

  private static Connection connect(String url) throws SQLException {
    return DriverManager.getConnection(url, "ann", "right");
  }

  private static Path pem(String name, String label, byte[] content) throws IOException {
    return Files.writeString(
        folder.resolve(name),
        "-----BEGIN %s-----\n%s\n-----END %1$s-----\n"
            .formatted(label, Base64.getMimeEncoder().encodeToString(content)));
  }
}
