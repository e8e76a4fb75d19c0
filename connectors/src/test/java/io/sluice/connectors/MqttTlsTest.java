package io.sluice.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.connectors.binding.StreamBinding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MqttTlsTest {
  private static final String STORE_PASSWORD = "changeit";

  /** The bytes before the RSA key proper in the PKCS #8 form of a 2048-bit key. */
  private static final int RSA_WRAPPING = 26;

  @TempDir private static Path directory;
  private static TestBroker broker;

  private final Fixture fixture = new Fixture(null, directory);

  @BeforeAll
  static void start() throws Exception {
    generate("server", "EC");
    byte[] key = generate("client", "RSA");
    writePem("client.key", "PRIVATE KEY", key);
    writePem("old.key", "RSA PRIVATE KEY", Arrays.copyOfRange(key, RSA_WRAPPING, key.length));
    String tls =
        "sslEnabled=true;keyStorePath=%s;keyStorePassword=%s"
            .formatted(directory.resolve("server.p12"), STORE_PASSWORD);
    String mutual =
        ";needClientAuth=true;trustStorePath=%s;trustStorePassword=%s"
            .formatted(directory.resolve("client.p12"), STORE_PASSWORD);
    broker = new TestBroker(directory, 0, tls, tls + mutual);
  }

  @AfterAll
  static void stop() throws IOException {
    broker.close();
  }

  @ParameterizedTest
  @CsvSource({
    "1, rootCaPath=server.pem",
    "1, insecureSkipVerify=true",
    "2, rootCaPath=server.pem certificationPath=client.pem privateKeyPath=client.key",
    "2, rootCaPath=server.pem certificationPath=client.pem privateKeyPath=old.key"
  })
  void messagesArriveOverTls(int acceptor, String options) throws IOException {
    try (Recorder recorder = Recorder.open(stream("127.0.0.1", acceptor, options))) {
      broker.publish("t", "sealed");

      assertThat(recorder.awaitPayloads(1)).containsExactly("sealed");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "127.0.0.1, 1, qos=1, TLS failed",
    "127.0.0.1, 1, rootCaPath=client.pem, TLS failed",
    "localhost, 1, rootCaPath=server.pem, localhost",
    "127.0.0.1, 2, rootCaPath=server.pem, Cannot subscribe"
  })
  void anUntrustedSideIsRefused(String host, int acceptor, String options, String reason) {
    assertThat(MqttTest.failureOf(stream(host, acceptor, options))).contains(reason);
  }

  @Test
  void theFilesAreCheckedWhenTheConnectionIsCreated() {
    Fixture.assertRefused(() -> stream("127.0.0.1", 1, "rootCaPath=client.key"), "certificates");
    Fixture.assertRefused(
        () -> stream("127.0.0.1", 1, "certificationPath=client.pem"), "PRIVATE_KEY_PATH");
    Fixture.assertRefused(
        () -> stream("127.0.0.1", 1, "certificationPath=server.pem privateKeyPath=client.key"),
        "the certificate's private key");
  }

  @Test
  void aWebSocketChecksTheHostsNameToo() throws IOException {
    String port = ":" + broker.port(1);
    fixture.createConnection("right", "SERVER=wss://127.0.0.1" + port, "rootCaPath=server.pem");
    fixture.createConnection("wrong", "SERVER=wss://localhost" + port, "rootCaPath=server.pem");

    assertThat(MqttTest.failureOf(fixture.stream("", "DATASOURCE=t", "CONF_KEY=wrong")))
        .contains("TLS failed", "localhost");
    Fixture.assertRefused(
        () -> fixture.createConnection("unchecked", "SERVER=wss://my_broker" + port),
        "cannot check a certificate");
    try (Recorder recorder = Recorder.open(fixture.stream("", "DATASOURCE=t", "CONF_KEY=right"))) {
      broker.publish("t", "sealed");
      assertThat(recorder.awaitPayloads(1)).containsExactly("sealed");
    }
  }

  private StreamBinding stream(String host, int acceptor, String options) {
    fixture.createConnection(
        "tls", "SERVER=ssl://%s:%d %s".formatted(host, broker.port(acceptor), options).split(" "));
    return fixture.stream("", "DATASOURCE=t", "CONF_KEY=tls");
  }

  /** Writes a key store and its certificate, and returns the private key. */
  private static byte[] generate(String name, String algorithm) throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(List.of("-genkeypair", "-keyalg", algorithm, "-alias", name));
    command.addAll(algorithm.equals("RSA") ? List.of("-keysize", "2048") : List.of());
    command.addAll(List.of("-dname", "CN=" + name, "-ext", "san=ip:127.0.0.1"));
    command.addAll(List.of("-keystore", name + ".p12", "-storepass", STORE_PASSWORD));
    assertThat(new ProcessBuilder(command).directory(directory.toFile()).start().waitFor())
        .isZero();
    char[] password = STORE_PASSWORD.toCharArray();
    KeyStore store = KeyStore.getInstance(directory.resolve(name + ".p12").toFile(), password);
    writePem(name + ".pem", "CERTIFICATE", store.getCertificate(name).getEncoded());
    return store.getKey(name, password).getEncoded();
  }

  private static void writePem(String file, String label, byte[] content) throws IOException {
    Files.writeString(
        directory.resolve(file),
        "-----BEGIN %s-----\n%s\n-----END %1$s-----\n"
            .formatted(label, Base64.getMimeEncoder().encodeToString(content)));
  }
}
