package io.sluice.tck.process;

import static io.sluice.tck.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code sluice sql} as a process: in a terminal, in pipes, and under signals. */
class ShellSuite {
  private static Child server;
  private static String url;

  @TempDir Path home;

  @BeforeAll
  static void startServer(@TempDir Path directory) throws IOException {
    server = Child.sluice(directory, "server --in-memory --port 0");
    url = server.awaitJdbcUrl();
  }

  @AfterAll
  static void stopServer() throws IOException {
    server.close();
  }

  @Test
  void atATerminalRowsComeLiveAndCtrlCEndsOnlyTheQuery() throws Exception {
    try (Child shell = terminal()) {
      shell.awaitOutput("sluice> ");
      shell.type("CREATE STREAM thermostat (v BIGINT, t STRING) WITH (TYPE='memory');\r");
      shell.awaitOutput("(?s)OK \\(.*sluice> ");
      shell.type("SELECT STREAM 10 / v AS tenth, t\rFROM thermos\t;\r");
      assertThat(shell.awaitOutput("\\| +tenth \\||Error.*")).contains("tenth");

      run("INSERT INTO thermostat VALUES (5, 'first')");
      shell.awaitOutput("\\| +2 \\| first");
      run("INSERT INTO thermostat VALUES (0, 'lost')");
      shell.awaitOutput("Warning: .*zero");

      shell.type("\u0003");
      shell.awaitOutput("(?s)cancelled.*sluice> ");
      shell.type("SELECT 'a\\', hunter2 PASSWORD);\r");
      shell.awaitOutput("(?s)Error: .*SQLState 42.*sluice> ");
      shell.type("SELECT 6 * 7;\r");
      shell.awaitOutput("(?s)42 \\|.*1 row selected.*sluice> ");
      shell.type("!quit\r");

      assertThat(shell.awaitExit()).isZero();
      assertThat(shell.output()).doesNotContain("Exception", "SLF4J", "WARNING");
    }
    Path history = home.resolve(".sluice/history");
    assertThat(history).content().contains("SELECT 6 * 7;").doesNotContain("hunter2");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(history)))
        .isEqualTo("rw-------");
  }

  @Test
  void jsonThatASignalCutsIsValid() throws Exception {
    run("CREATE STREAM cut (v BIGINT) WITH (TYPE='memory')");
    try (Child shell = sh("exec " + sql() + " --format json -e 'SELECT STREAM v FROM cut'")) {
      shell.awaitOutput("\\[");
      run("INSERT INTO cut VALUES (1), (2)");
      shell.awaitOutput("2");
      shell.signal("INT");

      shell.awaitCleanExit(130);
      assertThat(new ObjectMapper().readTree(shell.output())).hasToString("[{\"v\":1},{\"v\":2}]");
    }
  }

  @Test
  void aClosedPipeEndsAnEndlessQuery() throws Exception {
    run("CREATE STREAM piped (v BIGINT) WITH (TYPE='memory')");
    String query = sql() + " --format csv -e 'SELECT STREAM v FROM piped'";
    try (Child shell = sh("{ " + query + "; echo $? >status; } | head -2")) {
      await()
          .atMost(Child.PATIENCE)
          .until(
              () -> {
                run("INSERT INTO piped VALUES (7)");
                return Files.exists(home.resolve("status"));
              });

      assertThat(shell.awaitCleanExit(0)).containsExactly("v", "7");
      assertThat(home.resolve("status")).hasContent("141");
    }
  }

  @Test
  void standardInputRunsAsItArrivesAndFailsWithAStatus() throws Exception {
    Files.writeString(home.resolve("a.sql"), "SELECT 2 AS b");
    try (Child shell = sh("exec " + sql() + " --format CSV -e 'SELECT 1 AS a' -f a.sql -f -")) {
      shell.type("SELECT 'é' AS c;\n");
      shell.awaitOutput("é");
      shell.type("SELECT nope;\nSELECT 4;\n");

      assertThat(shell.awaitExit()).isEqualTo(1);
      assertThat(shell.output().lines()).containsExactly("a", "1", "b", "2", "c", "é");
      assertThat(shell.errors()).hasLineCount(1).contains("line 2", "nope", "SQLState 42");
    }
  }

  @Test
  void anEmbeddedEngineIsQuiet() throws Exception {
    try (Child shell = Child.sluice(home, "sql jdbc:sluice:mem:a --format csv")) {
      shell.type("SELECT 1 AS a");
      shell.closeInput();

      assertThat(shell.awaitCleanExit(0)).containsExactly("a", "1");
    }
  }

  private Child terminal() throws IOException {
    return sh(
        "TERM=xterm exec script -qefc \"stty cols 200 rows 50; exec %s\" /dev/null"
            .formatted(sql()));
  }

  /** A JVM would go on ignoring SIGINT if this one was started in the background. */
  private Child sh(String command) throws IOException {
    return new Child(
        new ProcessBuilder("env", "--default-signal=INT", "sh", "-c", command)
            .directory(home.toFile()));
  }

  private String sql() {
    return "'%s/bin/java' -XX:TieredStopAtLevel=1 -Duser.home='%s' -jar '%s' sql --url %s"
        .formatted(System.getProperty("java.home"), home, Child.SERVER_JAR, url);
  }

  private static void run(String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
