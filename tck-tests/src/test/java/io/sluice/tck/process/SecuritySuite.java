package io.sluice.tck.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The first screen of docs/security.md, with the built jars and a certificate from OpenSSL. */
class SecuritySuite {
  private static final String PASSWORD = "hunter2 &=%+é";

  @TempDir Path directory;

  @Test
  void usersAndTlsFromTheCommandLine() throws Exception {
    String openssl =
        "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=gateway"
            + " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem";
    try (Child made =
        new Child(new ProcessBuilder(openssl.split(" ")).directory(directory.toFile()))) {
      assertThat(made.awaitExit()).isZero();
    }
    try (Child add = Child.sluice(directory, "user add ann --role admin --config-dir conf")) {
      add.type(PASSWORD + "\r\n");
      assertThat(add.awaitCleanExit(0)).containsExactly("Added the admin ann in conf/users");
    }
    assertThat(directory.resolve("conf/users"))
        .content()
        .contains("$210000$")
        .doesNotContain("hunter2");

    try (Child server =
        Child.sluice(
            directory, "server --port 0 --config-dir conf --tls-cert cert.pem --tls-key key.pem")) {
      String url =
          server.awaitOutput("jdbc:sluice:\\S+\\?ssl=true")
              + "&loginTimeout=90&sslRootCert=cert.pem";
      try (Child shell = shell(url, PASSWORD)) {
        assertThat(shell.awaitCleanExit(0)).containsExactly("a", "1");
      }
      String login =
          "&user=ann&password="
              + URLEncoder.encode(PASSWORD, StandardCharsets.UTF_8).replace("+", "%20");
      try (Child thin =
          Child.example(directory, List.of(Child.DRIVER_JAR), "AppendReadings", url + login)) {
        assertThat(thin.awaitCleanExit(0)).isNotEmpty();
      }
      try (Child distrustful = shell(url.replace("&sslRootCert=cert.pem", ""), PASSWORD)) {
        assertThat(distrustful.awaitExit()).isEqualTo(1);
        assertThat(distrustful.errors()).hasLineCount(1).contains("TLS").doesNotContain("hunter");
      }
      assertThat(server.errors()).isEmpty();

      try (Child shell = shell(url, "hunter3")) {
        assertThat(shell.awaitExit()).isEqualTo(1);
        assertThat(shell.errors()).hasLineCount(1).contains("28000").doesNotContain("hunter");
      }
      server.signal("TERM");
      assertThat(server.awaitExit()).isEqualTo(143);
      assertThat(server.errors())
          .hasLineCount(1)
          .contains("wrong password for ann")
          .doesNotContain("hunter");
    }
  }

  @Test
  void aTerminalIsAskedTwiceAndShowsNoPassword() throws Exception {
    String command =
        "exec '%s/bin/java' -jar '%s' user add bo --users list"
            .formatted(System.getProperty("java.home"), Child.SERVER_JAR);
    try (Child add =
        new Child(
            new ProcessBuilder("script", "-qefc", command, "/dev/null")
                .directory(directory.toFile()))) {
      add.awaitOutput("Password for bo: ");
      add.type("hunter2\r");
      add.awaitOutput("again: ");
      add.type("hunter2\r");

      assertThat(add.awaitExit()).isZero();
      assertThat(add.output()).contains("Added the reader bo").doesNotContain("hunter2");
    }
  }

  private Child shell(String url, String password) throws IOException {
    // The shell sets the variable, since this JVM's locale may not be able to.
    Files.writeString(directory.resolve("typed"), password);
    String command =
        "SLUICE_PASSWORD=$(cat typed) LC_ALL=C.UTF-8 exec '%s/bin/java' -XX:TieredStopAtLevel=1 -jar '%s' sql '%s' --user ann --format csv -e 'SELECT 1 AS a'"
            .formatted(System.getProperty("java.home"), Child.SERVER_JAR, url);
    return new Child(new ProcessBuilder("sh", "-c", command).directory(directory.toFile()));
  }
}
