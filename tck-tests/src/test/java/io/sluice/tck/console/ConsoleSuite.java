package io.sluice.tck.console;

import static io.sluice.tck.console.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.tck.Results;
import io.sluice.tck.process.Child;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.WindowType;

/** The console in Chromium, on one gateway with no users. Each test has streams of its own. */
class ConsoleSuite {
  private static final String MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";
  private static final String SERIES = "#chart-legend .u-series:not(:first-child) .u-label";

  private static Child server;
  private static String jdbcUrl;
  private static String address;
  private static Connection connection;
  private static Browser page;

  @BeforeAll
  static void start(@TempDir Path directory) throws Exception {
    server = Child.sluice(directory, "server --in-memory --port 0");
    page = new Browser();
    jdbcUrl = server.awaitJdbcUrl();
    address = server.awaitOutput("(?<=Console: )http://\\S+/");
    connection = DriverManager.getConnection(jdbcUrl);
    page.open(address);
    page.awaitText("#catalog-empty", "No streams yet");
    page.screenshot("empty");
  }

  @AfterAll
  static void stop() throws Exception {
    try (Child stopped = server;
        Browser closed = page) {
      connection.close();
      assertThat(stopped.errors()).isEmpty();
    }
  }

  @BeforeEach
  void openThePage() {
    page.requests();
    page.script("sessionStorage.clear()");
    page.open(address);
  }

  @AfterEach
  void nothingWentWrongOrLeftTheGateway() {
    assertThat(page.faults()).isEmpty();
    assertThat(page.requests()).isNotEmpty().allMatch(url -> url.startsWith(address));
  }

  @Test
  void listsStreamsAndViewsWithTheirColumns() throws Exception {
    sql("CREATE STREAM \"order\" (shop STRING, amounts ARRAY(BIGINT)) WITH (TYPE='memory')");
    sql(
        "CREATE MATERIALIZED VIEW by_shop AS SELECT shop, COUNT(*) AS n FROM \"order\" GROUP BY"
            + " shop");
    sql("INSERT INTO \"order\" VALUES ('north', ARRAY[1])");
    page.find("#catalog-filter").sendKeys("SHOP");
    eventually(() -> assertThat(page.texts("#catalog .name")).containsExactly("by_shop", "order"));
    assertThat(page.text("#catalog li"))
        .contains("by_shopview", "nBIGINT", "shopSTRING", "amountsARRAY(BIGINT)");

    page.click("[aria-label='Query by_shop']");
    page.awaitRows("+|north|1");
    page.click("[aria-label='Query order']");
    page.awaitText("#rows-head", "amounts");
    sql("DROP MATERIALIZED VIEW by_shop");
    sql("DROP STREAM \"order\"");
    page.awaitText("#result-error", "was dropped");
    page.awaitText("#catalog-empty", "No name or column");
  }

  @Test
  void aTransactionLastsOverSeveralRuns() throws Exception {
    sql("CREATE TABLE kept (id BIGINT PRIMARY KEY)");
    sql("CREATE SUBSCRIPTION kept_errors AS SELECT STREAM kind FROM sys.errors");
    page.find("#catalog-filter").sendKeys("kept");
    page.awaitText("#catalog", "kepttable", "kept_errorssubscription");

    page.run(
        "BEGIN; INSERT INTO kept VALUES (1); ROLLBACK; BEGIN; INSERT INTO kept VALUES (2); SELECT"
            + " id FROM kept");
    page.awaitRows("2");
    page.awaitText("#messages", "A transaction is open");
    assertThat(Results.rows(connection, "SELECT id FROM kept")).isEmpty();

    page.run("UPDATE kept SET id = 3; COMMIT");
    page.awaitText("#messages", "Changed 1 row");
    eventually(
        () -> assertThat(Results.rows(connection, "SELECT id FROM kept")).containsExactly("3"));
    sql("DROP SUBSCRIPTION kept_errors");
    sql("DROP TABLE kept");
  }

  @Test
  void marksWhereAnErrorIs() throws Exception {
    page.run(
        """
        SELECT 1;
        -- a note
        SELECT 2; SELECT '😀',
        \t'é😀', nothing FROM sys.streams;
        SELECT 3
        """);
    page.awaitText("#messages", "At line 4, column 9", "nothing", "Not run: 1 more statement");
    assertThat(page.texts("#sql-paint mark")).containsExactly("nothing");
    assertThat(page.find("#sql").getDomAttribute("aria-invalid")).isEqualTo("true");
    page.screenshot("error");
    page.find("#sql").sendKeys("x");
    assertThat(page.texts("#sql-paint mark")).isEmpty();

    page.run("SELECT 1; SELECT name FROM sys.streams WHERE ORDER BY 1");
    page.awaitText("#messages", "Syntax error at line 1, column 46", "42601");
    assertThat(page.texts("#sql-paint mark")).containsExactly("ORDER");

    page.run("SELECT\u00a01");
    page.awaitText("#messages", "line 1, column 7", "U+00A0");
    assertThat(page.<String>script("return document.querySelector('mark').textContent"))
        .isEqualTo("\u00a0");

    page.run("\nCREATE MATERIALIZED VIEW bad AS\nSELECT absent FROM sys.errors");
    page.awaitText("#messages", "line 3, column 8");
    assertThat(page.texts("#sql-paint mark")).containsExactly("absent");

    page.script("document.getElementById('sql').value = 'nonsense; SELECT oops'");
    page.script("document.getElementById('sql').setSelectionRange(10, 21)");
    page.awaitText("#run", "Run selection");
    page.click("#run");
    page.awaitText("#messages", "At line 1, column 18");
    assertThat(page.texts("#sql-paint mark")).containsExactly("oops");
  }

  @Test
  void showsRowsThatEnterAndLeaveUntilStop() throws Exception {
    page.run(
        "CREATE STREAM doors (id BIGINT) WITH (TYPE='memory'); SELECT IRSTREAM id FROM"
            + " doors#length(2)");
    page.awaitText("#rows-empty", "Waiting for the first row");
    page.run("INSERT INTO doors VALUES (1), (2); INSERT INTO doors VALUES (3)");
    page.awaitText("#messages", "Inserted 2 rows", "Inserted 1 row");
    page.awaitRows("+|1", "+|2", "-|1", "+|3");
    assertThat(page.texts("#rows-body .enters")).hasSize(3);
    assertThat(page.texts("#rows-body .leaves td")).containsExactly("-", "1");
    assertThat(page.text("#result-count")).contains("3 entered, 1 left");
    assertThat(page.find("#chart").isDisplayed()).isFalse();
    page.screenshot("enter-and-leave");

    page.click("#stop");
    page.awaitText("#result-state", "Stopped");
    awaitNoQueries();
    assertThat(page.rows()).hasSize(4);

    page.run("SELECT RSTREAM id FROM doors#length(1); INSERT INTO doors VALUES (4), (5)");
    page.awaitRows("4");
    assertThat(page.texts("#rows-body .leaves")).hasSize(1);
  }

  @Test
  void eachStatementOfAScriptSaysWhatItDid() {
    page.run(
        """
        CREATE STREAM tills (amount BIGINT) WITH (TYPE='memory');
        INSERT INTO tills VALUES (5), (7);
        SELECT SUM(amount) FROM tills;
        SHOW STREAMS;
        EXPLAIN SELECT STREAM amount FROM tills;
        SELECT amount FROM tills WHERE amount < 0
        """);
    page.awaitText("#messages", "CREATE STREAM tills Done", "Gave 1 row", "EXPLAIN", "Gave 0 rows");
    page.awaitText("#rows-empty", "No rows");
    page.click("#result-choice option:nth-child(1)");
    page.awaitRows("12");
    page.click("#result-choice option:nth-child(3)");
    page.awaitText("#rows-body", "tills");
    page.run("-- nothing");
    page.awaitText("#messages", "no statement");
  }

  @Test
  void valuesAreExact() throws Exception {
    page.run(
        """
        SELECT 9007199254740993 AS big, 12345678901234567.80 AS exact, CAST('NaN' AS FLOAT) AS nan,
          CAST(NULL AS STRING) AS none_, '' AS blank, 'NULL' AS word, TIMESTAMP '2024-01-02 03:04:05.006' AS ts,
          x'00ff' AS bytes, ARRAY[9007199254740993, NULL] AS list, ' שלום 😀 水' AS letters,
          'a' || CHR(10) || 'b' AS lines, REPEAT('😀x', 20000) AS long_
        """);
    page.awaitRows(
        "9007199254740993|12345678901234567.80|NaN|NULL|empty|NULL|2024-01-02"
            + " 03:04:05.006|00ff|[9007199254740993,null]| שלום 😀 水|a␊b|"
            + "😀x".repeat(26)
            + "😀…");
    assertThat(page.texts("#rows-body .absent")).containsExactly("NULL", "empty");
    page.screenshot("values");
    page.click("#rows-body td:last-child button");
    assertThat(page.text("#value-text")).isEqualTo("😀x".repeat(20_000));
    page.screenshot("whole-value");
    page.click("#value-close");

    sql(
        "CREATE STREAM nested (s STRUCT(id BIGINT, tags ARRAY(STRING))) WITH (TYPE='httppush',"
            + " DATASOURCE='/nested', RETAIN=10)");
    push("nested", "{\"s\": {\"id\": -9007199254740993, \"tags\": [\"\"]}}");
    page.run("SELECT s FROM nested");
    page.awaitRows("{\"id\":-9007199254740993,\"tags\":[\"\"]}");
  }

  @Test
  void textIsNeverMarkup() throws Exception {
    sql(
        "CREATE STREAM \"<b>s\" (\"%s\" STRING, v FLOAT, ts DATETIME) WITH (TYPE='httppush', DATASOURCE='/markup')"
            .formatted(MARKUP));
    page.run("SELECT STREAM * FROM \"<b>s\" /* " + MARKUP + " */");
    page.awaitText("#result-state", "Live");
    push("markup", "{\"%s\": \"%s\", \"v\": 1, \"ts\": 1000}".formatted(MARKUP, MARKUP));
    push("markup", MARKUP);
    page.awaitText(SERIES, "<img src=x");
    for (String part :
        List.of("#rows-head", "#rows-body", "#catalog", "#queries", "#problems", "#warnings")) {
      page.awaitText(part, MARKUP);
    }
    page.run("SELECT \"" + MARKUP + "\" FROM sys.streams");
    page.awaitText("#messages", MARKUP);
    assertThat(page.<Long>script("return document.querySelectorAll('b, main img').length"))
        .isZero();
  }

  @Test
  void chartsASeriesForEachDevice() throws Exception {
    page.click("#example");
    page.click("#run");
    eventually(() -> assertThat(page.texts(SERIES)).containsExactly("boiler", "oven"));
    page.awaitText("#chart-legend", "79.9", "88.3");
    assertThat(colouredPixels()).isGreaterThan(500);
    page.screenshot("example");
    page.click("#chart-group option:last-child");
    assertThat(page.texts(SERIES)).containsExactly("temperature");

    page.run(
        "INSERT INTO example VALUES ('oven', NULL, 0), "
            + IntStream.range(0, 30)
                .mapToObj("('d%d', 1, 1000)"::formatted)
                .collect(Collectors.joining(", "))
            + "; SELECT * FROM example");
    page.awaitText("#chart-note", "Only the first 10 series", "1 value cannot be drawn");
    assertThat(page.texts(SERIES)).hasSize(10);
  }

  @Test
  void chartsFieldsThatHaveNoTypeAndNumbersOfAnySize() throws Exception {
    sql("CREATE STREAM loose () WITH (TYPE='httppush', DATASOURCE='/loose')");
    page.run("SELECT STREAM seen, level FROM loose");
    page.awaitText("#result-state", "Live");
    List<String> levels = List.of("9007199254740992", "9007199254740994", "1e-300", "-1e308", "7");
    for (int n = 0; n < levels.size(); n++) {
      push(
          "loose",
          "{\"seen\": \"2024-01-0%dT00:00:00Z\", \"level\": %s}".formatted(n + 1, levels.get(n)));
      page.awaitText("#chart-legend", "level");
    }
    page.awaitText("#chart-legend", "level7");
    page.awaitText("#chart-note", "1 value cannot be drawn");
  }

  @Test
  void aSeriesOfAnyLengthIsBoundedAndKeepsItsPeaks() {
    List<String> faults =
        page.script(
            """
            const { Series } = await import('./console/series.js');
            const faults = [];
            let seed = 1;
            const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
            for (let round = 0; round < 40; round++) {
              const series = new Series('s');
              const width = 10 ** (random() * 9);
              const points = Array.from({ length: 1 + random() * 5000 }, () => [Math.floor((random() - 0.5) * width), random()]);
              for (const [x, y] of points) series.add(x, y);
              const [xs, ys] = series.arrays();
              const real = new Set(points.map(String));
              const all = points.map(([, y]) => y);
              if (xs.length > 800) faults.push(`${round}: too many points`);
              if (xs.some((x, at) => x <= xs[at - 1])) faults.push(`${round}: times do not rise`);
              if (xs.some((x, at) => !real.has(`${Math.floor(x)},${ys[at]}`))) faults.push(`${round}: a point is made up`);
              if (!ys.includes(Math.min(...all)) || !ys.includes(Math.max(...all))) faults.push(`${round}: a peak is lost`);
            }
            return faults;
            """);
    assertThat(faults).isEmpty();
  }

  @Test
  void keepsFewerRowsWhenTheyAreLarge(@TempDir Path downloads) {
    page.run(
        "CREATE STREAM essays (n BIGINT) WITH (TYPE='memory'); SELECT STREAM n, REPEAT('x',"
            + " 5000000) FROM essays;"
            + "INSERT INTO essays VALUES (1);".repeat(5));
    page.awaitText("#result-count", "5 rows");
    page.awaitText("#result-notice", "Showing only the newest 3 rows");
    page.click("#rows-body button");
    page.awaitText("#value-size", "4.8 MiB, of which the first 100,000 characters");
    page.driver()
        .executeCdpCommand(
            "Browser.setDownloadBehavior",
            Map.of("behavior", "allow", "downloadPath", downloads.toString()));
    page.click("#value-save");
    eventually(() -> assertThat(downloads.resolve("value.txt")).hasSize(5_000_000));
  }

  @Test
  void showsRunningQueriesAndCancelsOne() throws Exception {
    sql("CREATE STREAM meters (id BIGINT, ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts')");
    page.awaitText("#queries-empty", "No query");
    try (Statement statement = connection.createStatement()) {
      ResultSet rows =
          statement.executeQuery(
              "SELECT STREAM id, COUNT(*) FROM meters GROUP BY id, TUMBLINGWINDOW(hh, 1)");
      long time = System.currentTimeMillis() - 150 * 60_000;
      eventually(
          () -> {
            sql("INSERT INTO meters VALUES (1, " + time + ")");
            assertThat(page.text("#queries-body .number"))
                .matches("[1-9][\\d.]*\n0\n2\\.5 h\n[1-9][\\d.,]* (B|KiB)");
          });
      assertThat(page.texts("#queries-body tr")).hasSize(1);
      page.click("[aria-label^='Cancel query']");
      assertThatThrownBy(rows::next).hasMessageContaining("cancelled by anonymous");
    }
    page.run("SELECT STREAM id FROM meters");
    page.awaitText("#queries-body", "SELECT STREAM id FROM");
    page.click("[aria-label^='Cancel query']");
    page.awaitText("#result-error", "cancelled", "57014");
  }

  @Test
  void showsRejectedAndLateEventsWithTheirReasons() throws Exception {
    sql(
        "CREATE STREAM gates (id BIGINT, ts DATETIME) WITH (TYPE='httppush', DATASOURCE='/gates',"
            + " TIMESTAMP='ts')");
    page.run("SELECT STREAM COUNT(*) FROM gates GROUP BY TUMBLINGWINDOW(ss, 1)");
    page.awaitText("#result-state", "Live");
    push("gates", "{\"id\": 1, \"ts\": 5000}");
    push("gates", "{\"id\": 2, \"ts\": 1000}");
    page.awaitText("#problems li:nth-child(1)", "Late", "gates");
    push("gates", "{\"id\": 3, broken");
    page.awaitText("#problems li:nth-child(1)", "Rejected", "gates", "JSON", "{\"id\": 3, broken");
    page.awaitText("#problems li:nth-child(2)", "Late", "gates", "CTI");
    page.awaitText("#warnings-summary", "2 warnings");
    page.click("#warnings-summary");
    page.awaitText("#warnings-list", "Late event dropped on gates", "Rejected message on gates");
    page.screenshot("problems");
    page.click("#problems-kind option[value=late]");
    assertThat(page.texts("#problems .badge")).containsOnly("Late");
  }

  @Test
  void keepsUpWithTenThousandRowsASecond() throws Exception {
    sql(Flood.STREAM);
    page.run("SELECT STREAM * FROM flood");
    page.awaitText("#result-state", "Live");
    try (Flood flood = new Flood(jdbcUrl)) {
      page.awaitText("#result-notice", "Showing only the newest 10,000 rows");
      page.awaitText("#chart-note", "lowest and highest");
      eventually(() -> assertThat(firstCell()).isGreaterThan(40_000));
      page.screenshot("flood");
      assertThat(page.rows()).hasSizeLessThan(50);
      assertThat(page.<Long>script("return document.querySelectorAll('.result *').length"))
          .isLessThan(600);

      page.script("document.getElementById('rows-scroll').scrollTop -= 5000");
      page.awaitText("#result-notice", "Holding still");
      List<String> held = page.rows();
      String notice = page.text("#result-notice");
      eventually(() -> assertThat(page.text("#result-notice")).isNotEqualTo(notice));
      assertThat(page.rows()).isEqualTo(held);
      page.click("#follow");

      long sent = flood.stop();
      page.awaitText("#result-count", String.format(Locale.ROOT, "%,d rows", sent));
      eventually(() -> assertThat(page.rows()).last().asString().startsWith(sent - 1 + "|"));
    }
    long atRest = firstCell();
    try (Flood flood = new Flood(jdbcUrl)) {
      eventually(() -> assertThat(firstCell()).isNotEqualTo(atRest));
      page.click("#stop");
      page.awaitText("#result-state", "Stopped");
      awaitNoQueries();
    }

    page.run("SELECT n FROM flood UNION ALL SELECT -1 - n FROM flood ORDER BY 1");
    page.awaitText("#result-notice", "Showing only the first 10,000 rows");
    assertThat(firstCell()).isNegative();
    page.script("document.getElementById('rows-scroll').scrollTop = 1e9");
    page.awaitText("#rows-body tr:last-child th", "10,000");
  }

  @Test
  void reloadingOrClosingThePageFreesItsQuery() throws Exception {
    page.run("SELECT STREAM * FROM sys.errors");
    page.awaitText("#queries-body", "sys.errors");
    page.driver().navigate().refresh();
    awaitNoQueries();
    assertThat(page.find("#sql").getDomProperty("value"))
        .isEqualTo("SELECT STREAM * FROM sys.errors");

    String first = page.driver().getWindowHandle();
    page.driver().switchTo().newWindow(WindowType.TAB);
    page.open(address);
    page.run("SELECT STREAM * FROM sys.errors");
    page.awaitText("#queries-body", "sys.errors");
    page.driver().close();
    page.driver().switchTo().window(first);
    awaitNoQueries();
  }

  @Test
  void everyControlHasAName() {
    page.click("#example");
    page.click("#run");
    page.awaitText(SERIES, "boiler");
    page.awaitText("#queries-body", "example");
    assertThat(
            page.driver()
                .findElements(By.cssSelector("button, select, input, textarea, [tabindex]")))
        .filteredOn(control -> control.isDisplayed())
        .hasSizeGreaterThan(10)
        .allSatisfy(control -> assertThat(control.getAccessibleName()).containsPattern("\\w\\w"));
  }

  private static long firstCell() {
    return Long.parseLong(page.rows().get(0).split("\\|")[0]);
  }

  private static long colouredPixels() {
    return page.<Long>script(
        """
        const canvas = document.querySelector('#chart canvas');
        const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
        return data.filter((red, at) => at % 4 === 0 && Math.abs(red - data[at + 2]) > 80).length;
        """);
  }

  /** Waits for less than a lease, so that only the page can have freed them. */
  private static void awaitNoQueries() {
    eventually(
        () -> {
          List<String> open = new ArrayList<>();
          try (Statement statement = connection.createStatement();
              ResultSet rows = statement.executeQuery("SHOW QUERIES")) {
            while (rows.next()) {
              open.add(rows.getString("sql"));
            }
          }
          assertThat(open).isEmpty();
        });
  }

  private static void sql(String text) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(text);
    }
  }

  private static void push(String path, String body) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(address + path))
            .POST(BodyPublishers.ofString(body))
            .build();
    assertThat(HttpClient.newHttpClient().send(request, BodyHandlers.ofString()).body())
        .isEqualTo("ok\n");
  }
}
