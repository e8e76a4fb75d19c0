package io.sluice.gateway.shell;

import static io.sluice.gateway.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sluice.engine.api.Engine;
import io.sluice.engine.local.LocalEngine;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.http.Gateway;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Scripts on an embedded engine. ShellSuite has the terminal, signals and pipes. */
class ShellTest {
  private static final String ALL_TYPES =
      """
      SELECT 7 AS n, 1.50 AS d, 2.5e0 AS f, TRUE AS yes, 'é"x' AS t, '' AS blank,
        CAST(NULL AS INT) AS nothing, TIMESTAMP '2024-11-03 04:45:00.123' AS ts,
        DATE '2024-11-03' AS d8, x'0aff' AS b, ARRAY[1, 2] AS a, CAST(ROW(3) AS ROW(x INT)) AS r
      """;

  private final String url = "jdbc:sluice:mem:" + UUID.randomUUID();
  private final StringWriter out = new StringWriter();
  private final StringWriter errors = new StringWriter();

  @TempDir Path folder;

  @Test
  void csvKeepsEveryType() {
    assertThat(run(ResultFormat.CSV, Script.of(ALL_TYPES))).isZero();

    assertThat(out.toString())
        .isEqualTo(
            "n,d,f,yes,t,blank,nothing,ts,d8,b,a,r\r\n"
                + "7,1.50,2.5,true,\"é\"\"x\",\"\",,2024-11-03 04:45:00.123,2024-11-03,0aff,"
                + "\"[1,2]\",\"{\"\"x\"\":3}\"\r\n");
  }

  @Test
  void aScriptCommitsAndRollsBack() {
    String script =
        """
        CREATE TABLE t (id BIGINT);
        BEGIN; INSERT INTO t VALUES (1); ROLLBACK;
        BEGIN; INSERT INTO t VALUES (2); COMMIT;
        BEGIN; INSERT INTO t VALUES (3);
        """;
    assertThat(run(ResultFormat.CSV, Script.of(script))).as(errors.toString()).isZero();
    assertThat(run(ResultFormat.CSV, Script.of("SELECT id FROM t"))).isZero();
    assertThat(out.toString()).isEqualTo("id\r\n2\r\n");
  }

  @Test
  void csvDefusesTextThatWouldBeAFormula() {
    run(
        ResultFormat.CSV,
        Script.of("SELECT '=1+1' AS \"=a\", '@x' b, '-2+3' c, ' +d' d, '-5' e, -5 f, '-' g"));

    assertThat(out.toString()).isEqualTo("'=a,b,c,d,e,f,g\r\n'=1+1,'@x,'-2+3,' +d,-5,-5,-\r\n");
  }

  @Test
  void jsonKeepsEveryType() throws IOException {
    assertThat(run(ResultFormat.JSON, Script.of(ALL_TYPES))).isZero();

    assertThat(json(out.toString()))
        .isEqualTo(
            json(
                """
                [{"n":7, "d":1.50, "f":2.5, "yes":true, "t":"é\\"x", "blank":"", "nothing":null,
                  "ts":"2024-11-03T04:45:00.123Z", "d8":"2024-11-03", "b":"Cv8=", "a":[1,2],
                  "r":{"x":3}}]
                """));
  }

  @Test
  void jsonLosesNoRepeatedLabelAndStaysValidWithNaN() throws IOException {
    run(ResultFormat.JSON, Script.of("SELECT 1 AS x, 2 AS x, CAST('NaN' AS DOUBLE) AS x0"));

    assertThat(json(out.toString())).isEqualTo(json("[{\"x\":1, \"x1\":2, \"x0\":\"NaN\"}]"));
  }

  @Test
  void aTableIsAlignedAndCommandsNoTerminal() {
    run(
        ResultFormat.TABLE,
        Script.of("SELECT '東京' city, 5 AS total, 'a\n\u001b' t, CAST(NULL AS INT) n"));

    assertThat(out.toString().lines().map(line -> line.replaceAll(" +", " ").replaceAll("-+", "-")))
        .containsExactly(
            "+-+-+-+-+",
            "| city | total | t | n |",
            "+-+-+-+-+",
            "| 東京 | 5 | a\\n\\u001b | NULL |",
            "+-+-+-+-+");
    assertThat(out.toString().lines().map(line -> line.replace("東京", "wide").length()).distinct())
        .hasSize(1);
  }

  @ParameterizedTest
  @EnumSource
  void rowsAndWarningsShowWhileTheResultIsOpen(ResultFormat format) throws Exception {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE STREAM s (v BIGINT, t STRING) WITH (TYPE='memory')");
      FutureTask<Integer> shell =
          new FutureTask<>(() -> run(format, Script.of("SELECT STREAM 10 / v, t FROM s LIMIT 2")));
      new Thread(shell).start();
      await().until(() -> !out.toString().isEmpty());

      statement.execute("INSERT INTO s VALUES (0, 'lost')");
      await().until(() -> errors.toString().startsWith("Warning: "));
      statement.execute("INSERT INTO s VALUES (1, 'first')");
      await().until(() -> out.toString().contains("first") && out.toString().endsWith("\n"));
      statement.execute("INSERT INTO s VALUES (2, 'a second, much longer text')");

      assertThat(shell.get()).isZero();
      assertThat(out.toString()).contains("a second, much longer text");
      assertThat(errors.toString()).hasLineCount(1).contains("zero");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void aScriptRunsAsPeopleSaveIt(String charset) throws IOException {
    String text =
        """
        \uFEFF-- it's a script;
        SELECT 'a;é\\' AS t; /* ; */
        !outputformat json
        CREATE STREAM s (v BIGINT) WITH (TYPE='memory');;
        SELECT /*+ STATE_TTL('1h') */ STREAM v
        FROM s LIMIT 0 -- no semicolon\
        """
            .replace("\n", "\r\n");
    Path file = Files.writeString(folder.resolve("a.sql"), text, Charset.forName(charset));

    assertThat(run(ResultFormat.CSV, Script.of(file))).as(errors.toString()).isZero();
    assertThat(out.toString()).isEqualTo("t\r\n\"a;é\\\"\r\n[\n]\n");
    assertThat(errors.toString()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"SELECT nope;", "!nope", "!outputformat nope"})
  void theFirstFailureStopsEveryScript(String failing) throws IOException {
    Path file =
        Files.writeString(folder.resolve("a.sql"), "SELECT 1 AS a;\n\n" + failing + "\nSELECT 2;");

    assertThat(run(ResultFormat.CSV, Script.of(file), Script.of("SELECT 3"))).isEqualTo(1);
    assertThat(out.toString()).isEqualTo("a\r\n1\r\n");
    assertThat(errors.toString())
        .hasLineCount(1)
        .startsWith("sluice: " + file + ", statement at line 3: ")
        .contains("nope");
  }

  @Test
  void commandsListRunAndQuit() throws IOException {
    Path file =
        Files.writeString(folder.resolve("a b.sql"), "CREATE STREAM doors () WITH (TYPE='memory')");

    assertThat(run(ResultFormat.TABLE, Script.of("!run '" + file + "'\n!tables\n!quit\nnonsense")))
        .as(errors.toString())
        .isZero();
    assertThat(out.toString()).contains("doors");
  }

  @Test
  void aFileThatRunsItselfIsStopped() throws IOException {
    Path file = folder.resolve("a.sql");
    Files.writeString(file, "!run '" + file + "'");

    assertThat(run(ResultFormat.TABLE, Script.of(file))).isEqualTo(1);
    assertThat(errors.toString()).contains("run itself");
  }

  @Test
  void outlivesARestartButNeverCommitsTheRestOfATransaction() throws Exception {
    StatementRunner.Style style = new StatementRunner.Style(ResultFormat.CSV, 0, 0);
    try (Engine engine = LocalEngine.start(Settings.DEFAULTS);
        Gateway first = Gateway.start(engine, Settings.DEFAULTS, "127.0.0.1", 0);
        StatementRunner runner =
            new StatementRunner(new Target(first.jdbcUrl()), out, new PrintWriter(errors))) {
      runner.run("CREATE TABLE t (id BIGINT)", style);
      runner.run("BEGIN", style);
      runner.run("INSERT INTO t VALUES (1)", style);
      int port = first.port();
      first.close();
      try (Gateway second = Gateway.start(engine, Settings.DEFAULTS, "127.0.0.1", port)) {
        for (String rest :
            List.of("INSERT INTO t VALUES (2)", "INSERT INTO t VALUES (3)", "COMMIT")) {
          assertThatThrownBy(() -> runner.run(rest, style)).hasMessageContaining("restarted");
        }
        runner.run("SELECT COUNT(*) AS n FROM t", style);
      }
    }
    assertThat(out.toString()).isEqualTo("n\r\n0\r\n");
  }

  private int run(ResultFormat format, Script... scripts) {
    return new Shell(
            new Target(url), format, new BufferedWriter(out), new PrintWriter(errors, true))
        .run(List.of(scripts));
  }

  private static JsonNode json(String text) throws IOException {
    return new ObjectMapper().readTree(text);
  }

  @Test
  void theHistoryKeepsNoDefinitionWithASecretAddress(@TempDir Path home) throws IOException {
    SafeHistory history = new SafeHistory(home.resolve("history"));
    List<String> kept =
        List.of(
            "CREATE SINK k WITH (TYPE='http', DATASOURCE='https://host');",
            "SELECT * FROM hits WHERE url = 'https://host/page';");
    kept.forEach(history::add);
    history.add("create sink k with (TYPE='http', DATASOURCE='https://host/T01/B02/xyz');");
    assertThat(history).extracting(entry -> entry.line()).containsExactlyElementsOf(kept);
  }
}
