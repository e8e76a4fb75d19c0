package io.sluice.tck;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.planner.SqlScript;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the SQL examples of each page, from top to bottom, and checks the rows shown for them. */
class DocumentationTest {
  /** The SQL, and the rows of its last statement if a fence marked "text rows" comes next. */
  private static final Pattern FENCE =
      Pattern.compile(
          "^ *```sql *\\R(.*?)^ *```(?:\\s*```text rows\\R(.*?)^```)?",
          Pattern.MULTILINE | Pattern.DOTALL | Pattern.CASE_INSENSITIVE);

  /** The examples of a page that opens an engine for tests run in such an engine. */
  private static final Pattern TEST_ENGINE =
      Pattern.compile("getConnection\\(\"jdbc:sluice:mem:\\w+\\?(clock=[^\"]*)\"");

  @TempDir Path files;

  static Stream<Path> pages() throws IOException {
    try (Stream<Path> root = Files.list(Path.of(".."));
        Stream<Path> docs = Files.list(Path.of("../docs"))) {
      return Stream.concat(root, docs)
          .filter(file -> file.toString().endsWith(".md"))
          .sorted()
          .toList()
          .stream();
    }
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("pages")
  void everyExampleRuns(Path page) throws IOException, SQLException {
    assertThat(failures(Files.readString(page))).as(page.toString()).isEmpty();
  }

  @Test
  void aWrongExampleIsFoundUnlessItIsMarked() throws SQLException {
    String page =
        """
        ```sql
        CREATE STREAM s (v BIGINT) WITH (DATASOURCE='t');
        SELECT STREAM v FROM s;
        ```
        ```sql no-run
        SELECT STREAM skipped FROM s;
        ```
        ```sql
        SELECT STREAM v FROM s;
        SELECT STREAM absent FROM s;
        ```
        """;

    assertThat(failures(page)).singleElement().asString().contains("line 8", "absent");
  }

  @Test
  void wrongRowsAreFound() throws SQLException {
    String page = "```sql\nSELECT 1 AS a, 2 AS b;\n```\n\n```text rows\na | b\n1 | 2\n```\n";

    assertThat(failures(page)).isEmpty();
    assertThat(failures(page.replace("| 2", "| 3"))).singleElement().asString().contains("1|2");
  }

  private List<String> failures(String page) throws SQLException {
    List<String> failures = new ArrayList<>();
    Properties properties = new Properties();
    properties.setProperty("filesDir", files.toString());
    Matcher testEngine = TEST_ENGINE.matcher(page);
    String more = "&maxStreamTime=50ms" + (testEngine.find() ? "&" + testEngine.group(1) : "");
    try (Sandbox sandbox = new Sandbox(Mode.EMBEDDED);
        Connection connection = DriverManager.getConnection(sandbox.jdbcUrl() + more, properties)) {
      Matcher fence = FENCE.matcher(page);
      while (fence.find()) {
        long line = page.substring(0, fence.start()).lines().count() + 1;
        List<String> rows = List.of();
        for (String sql : SqlScript.split(fence.group(1))) {
          try {
            rows = run(connection, sql);
          } catch (SQLException e) {
            failures.add("The fence at line %d: %s%n%s".formatted(line, e.getMessage(), sql));
          }
        }
        String shown = fence.group(2);
        if (shown != null && !shown.replaceAll(" *\\| *", "|").lines().toList().equals(rows)) {
          failures.add("The fence at line %d gives other rows: %s".formatted(line, rows));
        }
      }
    }
    return failures;
  }

  /** The labels of the statement's result and then its rows, if it has one. */
  private static List<String> run(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      if (!statement.execute(sql)) {
        return List.of();
      }
      ResultSet result = statement.getResultSet();
      StringJoiner labels = new StringJoiner("|");
      for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
        labels.add(result.getMetaData().getColumnLabel(column));
      }
      return Stream.concat(Stream.of(labels.toString()), Results.rest(result).stream()).toList();
    }
  }
}
