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
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the SQL examples of each page, from top to bottom. */
class DocumentationTest {
  private static final Pattern FENCE =
      Pattern.compile(
          "^ *```sql *\\R(.*?)^ *```",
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
        for (String sql : SqlScript.split(fence.group(1))) {
          try {
            run(connection, sql);
          } catch (SQLException e) {
            failures.add(
                "The fence at line %d: %s%n%s"
                    .formatted(
                        page.substring(0, fence.start()).lines().count() + 1, e.getMessage(), sql));
          }
        }
      }
    }
    return failures;
  }

  private static void run(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      if (statement.execute(sql)) {
        ResultSet rows = statement.getResultSet();
        while (rows.next()) {
          // A query may fail at any row.
        }
      }
    }
  }
}
