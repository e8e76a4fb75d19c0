package io.sluice.gateway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.engine.api.Role;
import io.sluice.engine.settings.Setting;
import io.sluice.gateway.login.PasswordHash;
import io.sluice.gateway.login.User;
import io.sluice.gateway.login.UsersFile;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The runs that end by themselves. Those that serve are tested from the jar, in tck-tests. */
class SluiceCommandTest {
  private final StringWriter out = new StringWriter();
  private final StringWriter errors = new StringWriter();

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ""                                                 | Name a command: server, sql, user, demo
          serve                                              | no command 'serve'; there are server, sql
          server --prot 1                                    | '--prot'; the nearest is --port
          server --port 0 --mqtt http://127.0.0.1:1883       | such as tcp://host:1883
          server --port 65536                                | '65536' is not a port
          server --embedded-broker many                      | 'many' is not a port
          server --max-sql-size lots                         | --max-sql-size is 'lots'
          server --port 0 --host 0.0.0.0                     | Add --allow-anonymous
          server --port 0 --tls-cert a.pem                   | go together
          sql --port 1 jdbc:sluice:mem:a                     | Name the gateway once
          sql --format xml                                   | 'xml'
          user                                               | Name a command: add, list, remove
          user list                                          | --config-dir
          user add a:b --users unused                        | A name is
          user add ann --role boss --users unused            | 'boss'
          server --port 0 --host=                            | --host is empty
          server --port 0 --embedded-broker 0 --mqtt unused  | give only one
          server --port 0 --data-dir unused --in-memory      | --in-memory stores nothing, so give only one
          demo --port 0 --broker-port 0 --seconds 0          | --seconds is 0
          """)
  void aMistakeGetsOneLine(String arguments, String message) {
    assertThat(run(arguments.isEmpty() ? new String[0] : arguments.split(" "))).isEqualTo(2);
    assertOneErrorLine(message, "--help");
  }

  @Test
  void theVersionIsTheBuilds() {
    assertThat(run("--version")).isZero();
    assertThat(out.toString()).matches("Sluice \\d+\\.\\d+\\.\\d+\\S*\\R");
  }

  @Test
  void helpListsEverySetting() {
    assertThat(run("server", "--help")).isZero();
    assertThat(out.toString()).contains(Stream.of(Setting.values()).map(Setting::flag).toList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"--port %d", "--port 0 --embedded-broker %d"})
  void aTakenPortIsNamed(String flags) throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertThat(run(("server --in-memory " + flags.formatted(taken.getLocalPort())).split(" ")))
          .isEqualTo(1);
      assertOneErrorLine(Integer.toString(taken.getLocalPort()));
    }
  }

  @Test
  void aDataDirectoryThatCannotBeMadeNamesBothFlags() throws IOException {
    Path data = Files.createFile(folder.resolve("file")).resolve("data");

    assertThat(run("server", "--port", "0", "--data-dir", data.toString())).isEqualTo(1);
    assertOneErrorLine(data.toString(), "--data-dir", "--in-memory");
  }

  @Test
  void aMissingInitFileIsNamed() {
    assertThat(serveWith(folder.resolve("absent.sql"))).isEqualTo(1);
    assertOneErrorLine("absent.sql", "no such file");
  }

  @Test
  void anInitFileInAnotherEncodingIsRefused() throws IOException {
    Path file =
        Files.writeString(folder.resolve("init.sql"), "SHOW STREAMS", StandardCharsets.UTF_16);

    assertThat(serveWith(file)).isEqualTo(1);
    assertOneErrorLine("init.sql", "UTF-8");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          DROP STREAM absent     | absent
          CREATE STRAEM t ()     | STRAEM
          SELECT STREAM * FROM s | gives rows
          """)
  void aFailingInitStatementStopsTheStart(String statement, String message) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("init.sql"),
            "CREATE STREAM s (v BIGINT) WITH (TYPE='memory');\n" + statement + ";\n");

    assertThat(serveWith(file)).isEqualTo(1);
    assertOneErrorLine("init.sql, statement 2 (" + statement + "): ");
    assertThat(errors.toString().split("\\): ", 2)[1]).contains(message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "user add ann hunter2",
        "user add ann --password=hunter2",
        "sql --password hunter2 x",
        "sql jdbc:sluice:mem:a -phunter2"
      })
  void aPasswordIsNoArgumentAndIsNotRepeated(String arguments) {
    assertThat(run(arguments.split(" "))).isEqualTo(2);
    assertThat(errors.toString()).doesNotContain("hunter2");
  }

  @Test
  void aFailingInitStatementKeepsItsPassword() throws IOException {
    Path file =
        Files.writeString(folder.resolve("init.sql"), "CREATE CONNECTION c WITH(PASSWORD=hunter2)");

    assertThat(serveWith(file)).isEqualTo(1);
    assertThat(errors.toString()).contains("(CREATE CONNECTION c)").doesNotContain("hunt");
  }

  @Test
  void usersAreListedAndRemoved() throws IOException {
    UsersFile file = new UsersFile(folder.resolve("users"));
    file.put(new User("bo", Role.WRITER, PasswordHash.of("right", 1)));
    file.put(new User("ann", Role.ADMIN, PasswordHash.of("right", 1)));

    assertThat(run("user", "remove", "bo", "--config-dir", folder.toString())).isZero();
    assertThat(run("user", "--users", file.path().toString(), "list")).isZero();
    assertThat(out.toString().lines().skip(1)).containsExactly("ann admin");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file.path())))
        .isEqualTo("rw-------");
    assertThat(run("user", "remove", "bo", "--config-dir", folder.toString())).isEqualTo(1);
    assertThat(run("server", "--port", "0", "--allow-anonymous", "--config-dir", folder.toString()))
        .isEqualTo(2);
  }

  @Test
  void aMissingOrFaultyUsersFileStopsTheStart() throws IOException {
    Path file = folder.resolve("users");
    assertThat(run("server", "--port", "0", "--users", file.toString())).isEqualTo(1);
    assertOneErrorLine("no such file");

    Files.writeString(file, "# Ours\nann:admin:hunter2\n");
    assertThat(run("server", "--port", "0", "--config-dir", folder.toString())).isEqualTo(1);
    assertThat(errors.toString()).contains("line 2").doesNotContain("hunter2");
  }

  private int serveWith(Path init) {
    return run("server", "--port", "0", "--in-memory", "--init", init.toString());
  }

  private int run(String... arguments) {
    return SluiceCommand.commandLine()
        .setOut(new PrintWriter(out, true))
        .setErr(new PrintWriter(errors, true))
        .execute(arguments);
  }

  private void assertOneErrorLine(String... parts) {
    assertThat(errors.toString()).startsWith("sluice: ").hasLineCount(1).contains(parts);
    assertThat(out.toString()).isEmpty();
  }
}
