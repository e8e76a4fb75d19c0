package io.sluice.examples.plugin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.jdbc.SluiceDriver;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs a Sluice that lacks this module's classes, so that only the jar can supply them. */
class PluginJarTest {
  private static final Path CLASSES = Path.of("target/classes").toAbsolutePath();

  @TempDir static Path config;
  @TempDir static Path files;

  private static Driver driver;
  private static Connection connection;

  @BeforeAll
  static void startWithThePluginJar() throws Exception {
    Path jar = Files.createDirectory(config.resolve("plugins")).resolve("examples.jar");
    int status =
        ToolProvider.findFirst("jar")
            .orElseThrow()
            .run(
                System.out,
                System.err,
                "--create",
                "--file",
                jar.toString(),
                "-C",
                CLASSES.toString(),
                ".");
    assertThat(status).isZero();

    List<URL> classPath = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (!entry.isEmpty() && !Path.of(entry).toAbsolutePath().equals(CLASSES)) {
        classPath.add(Path.of(entry).toUri().toURL());
      }
    }
    ClassLoader sluice =
        new URLClassLoader(classPath.toArray(new URL[0]), ClassLoader.getPlatformClassLoader());
    driver =
        sluice
            .loadClass(SluiceDriver.class.getName())
            .asSubclass(Driver.class)
            .getConstructor()
            .newInstance();

    Properties settings = new Properties();
    settings.setProperty("configDir", config.toString());
    settings.setProperty("filesDir", files.toString());
    connection = driver.connect("jdbc:sluice:mem:with-plugins", settings);
    run(connection, "CREATE STREAM numbers (n BIGINT) WITH (TYPE='counter', UP_TO=5)");
  }

  @AfterAll
  static void disconnect() throws SQLException {
    connection.close();
  }

  @Test
  void withoutTheJarNoneOfThemExists() throws SQLException {
    try (Connection bare = driver.connect("jdbc:sluice:mem:without-plugins", new Properties())) {
      run(bare, "CREATE STREAM s (n BIGINT) WITH (TYPE='memory')");

      Map.of(
              "counter", "CREATE STREAM t () WITH (TYPE='counter')",
              "keyvalue",
                  "CREATE STREAM t () WITH (DATASOURCE='t', FORMAT='custom', SCHEMAID='keyvalue')",
              "fahrenheit", "SELECT STREAM fahrenheit(n) FROM s",
              "spread", "SELECT STREAM spread(n) FROM s")
          .forEach(
              (name, sql) ->
                  assertThatThrownBy(() -> run(bare, sql))
                      .isInstanceOf(SQLException.class)
                      .hasMessageContaining(name));
    }
  }

  @Test
  void theSourceCountsForEachQueryAndChecksItsKey() throws SQLException {
    run(connection, "CREATE STREAM many () WITH (TYPE='counter', UP_TO=2000000000)");

    assertThat(read("SELECT STREAM n FROM numbers")).containsExactly("1", "2", "3", "4", "5");
    assertThat(read("SELECT STREAM n FROM many LIMIT 2")).containsExactly("1", "2");
    assertThatThrownBy(() -> run(connection, "CREATE STREAM few () WITH (TYPE='counter', UP_TO=0)"))
        .hasMessageContaining("UP_TO");
  }

  @Test
  void theFormatReadsPairsAndRejectsTheRest() throws Exception {
    Files.writeString(
        files.resolve("rooms.log"), "room=attic temp=21.5\nnonsense\nTEMP=3 room=cellar\n");
    run(
        connection,
        """
        CREATE STREAM rooms (room STRING, temp FLOAT)
        WITH (TYPE='file', DATASOURCE='rooms.log', FORMAT='custom', SCHEMAID='keyvalue')\
        """);

    assertThat(read("SELECT STREAM room || ' ' || CAST(temp AS STRING) FROM rooms"))
        .hasSize(3)
        .startsWith("attic 21.5", "cellar 3.0")
        .last()
        .asString()
        .contains("'nonsense' is not key=value");
  }

  @Test
  void theFunctionConvertsAndItsExceptionIsARowError() throws SQLException {
    assertThat(read("SELECT STREAM FAHRENHEIT(NULLIF(200 - n * 100, -200)) FROM numbers"))
        .hasSize(5)
        .startsWith("212.0", "32.0", "-148.0", null)
        .last()
        .asString()
        .contains("-300.0 is below absolute zero");
  }

  @Test
  void theAggregateWorksInWindowsAndChecksItsArgument() throws SQLException {
    assertThat(read("SELECT STREAM SPREAD(n * n) FROM numbers GROUP BY COUNTWINDOW(3, 1)"))
        .containsExactly("8.0", "12.0", "16.0");
    assertThat(read("SELECT STREAM SPREAD(NULLIF(n, 1)) FROM numbers"))
        .containsExactly(null, "0.0", "1.0", "2.0", "3.0");
    assertThatThrownBy(() -> read("SELECT STREAM SPREAD('a') FROM numbers"))
        .hasMessageContaining("SPREAD takes one");
  }

  @Test
  void theAggregatesStateSurvivesAsBytes() {
    Spread spread = new Spread();
    Spread.Range range = new Spread.Range(-1.5, 4);

    assertThat(spread.fromBytes(spread.toBytes(range))).isEqualTo(range);
  }

  private static void run(Connection target, String sql) throws SQLException {
    try (Statement statement = target.createStatement()) {
      statement.execute(sql);
    }
  }

  /** The values of the first column, and then the warnings. */
  private static List<String> read(String sql) throws SQLException {
    List<String> lines = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      while (rows.next()) {
        lines.add(rows.getString(1));
      }
      for (SQLWarning next = rows.getWarnings(); next != null; next = next.getNextWarning()) {
        lines.add(next.getMessage());
      }
    }
    return lines;
  }
}
