package io.sluice.gateway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.gateway.settings.Setting;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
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
          ""                                                 | Name a command: server, sql, demo
          serve                                              | 'serve'
          server --prot 1                                    | '--prot'
          server --port 65536                                | '65536' is not a port
          server --embedded-broker many                      | 'many' is not a port
          server --max-sql-size lots                         | --max-sql-size is 'lots'
          server --port 0 --host 0.0.0.0                     | Add --allow-anonymous
          server --port 0 --host=                            | --host is empty
          server --port 0 --embedded-broker 0 --mqtt unused  | give only one
          demo --port 0 --broker-port 0 --seconds 0          | --seconds is 0
          """)
  void aMistakeGetsOneLine(String arguments, String message) {
    assertThat(run(arguments.isEmpty() ? new String[0] : arguments.split(" "))).isEqualTo(2);
    assertOneErrorLine(message, "--help");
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
      assertThat(run(("server " + flags.formatted(taken.getLocalPort())).split(" "))).isEqualTo(1);
      assertOneErrorLine(Integer.toString(taken.getLocalPort()));
    }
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

  private int serveWith(Path init) {
    return run("server", "--port", "0", "--init", init.toString());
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
