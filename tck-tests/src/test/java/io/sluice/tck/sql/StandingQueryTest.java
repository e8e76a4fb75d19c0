package io.sluice.tck.sql;

import static io.sluice.tck.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.Results;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Standing queries and views beside an outside database. */
class StandingQueryTest {
  private final String url = "jdbc:h2:mem:" + UUID.randomUUID();
  private Connection outside;

  @TempDir Path root;

  @BeforeEach
  void openDatabase() throws SQLException {
    outside = DriverManager.getConnection(url, "sa", "");
  }

  @AfterEach
  void closeDatabase() throws SQLException {
    outside.close();
  }

  @Test
  void aKeyedTableEndsUpExactAfterACrash() throws Exception {
    onOutside("CREATE TABLE recent (k VARCHAR PRIMARY KEY, total BIGINT)");
    Path image;
    try (Database database = new Database(root.resolve("data"), Map.of())) {
      define(database, url);
      database.run(
          "INSERT INTO s VALUES ('a', 1), ('b', 2)", "INSERT INTO s VALUES ('b', 4), ('c', 8)");
      awaitTable("b|4", "c|8");
      image = StoreFile.crashImage(root.resolve("data"), root.resolve("image"));
    }
    try (Database database = new Database(image, Map.of())) {
      database.run("INSERT INTO s VALUES ('c', 16)");
      awaitTable("c|24");
      database.awaitRows("SELECT rows_in, backlog FROM sys.queries WHERE id = 'q'", "5|0");
      awaitTable("c|24");
    }
  }

  @Test
  void aSinkThatRefusesAllRowsLosesNoneOnceItIsMended() throws SQLException {
    try (Database database = new Database()) {
      define(database, url);
      database.run("INSERT INTO s VALUES ('a', 1)");
      database.awaitRows(
          "SELECT state, backlog FROM sys.queries WHERE id = 'q' AND problem LIKE '%RESUME"
              + " QUERY%recent%'",
          "failed|1");
      onOutside("CREATE TABLE recent (k VARCHAR(1), total BIGINT)");
      database.run("INSERT INTO s VALUES ('too long', 2)", "RESUME QUERY q");
      awaitTable("a|1");
      database.awaitRows("SELECT state, row_errors FROM sys.queries WHERE id = 'q'", "running|1");
      database.awaitRows(
          "SELECT kind FROM sys.errors WHERE query_id = 'q' AND reason LIKE '%refused a row%'",
          "row_error");
    }
  }

  @Test
  void aQueryThatWaitsForItsSinkFollowsAReplacedConnection() throws Exception {
    onOutside("CREATE TABLE recent (k VARCHAR, total BIGINT)");
    try (Database database = new Database()) {
      define(database, unreachable());
      database.run("INSERT INTO s VALUES ('a', 1)");
      database.awaitRows("SELECT state FROM sys.queries WHERE id = 'q'", "waiting");
      database.run("INSERT INTO s VALUES ('a', 2)", connection(url));
      awaitTable("a|3");
    }
  }

  @Test
  void aViewThatWaitsForATableGivesWhatItHasAndThenCatchesUp() throws Exception {
    onOutside(
        "CREATE TABLE names (k VARCHAR, name VARCHAR)", "INSERT INTO names VALUES ('a', 'Ada')");
    try (Database database = new Database(Map.of("stallWarning", "50ms"))) {
      database.run(
          connection(unreachable()),
          "CREATE STREAM s (k STRING) WITH (TYPE='memory')",
          "CREATE TABLE names (k STRING, name STRING) WITH (TYPE='jdbc', CONF_KEY='db',"
              + " DATASOURCE='names')",
          "CREATE MATERIALIZED VIEW named AS SELECT name FROM s JOIN names ON s.k = names.k",
          "INSERT INTO s VALUES ('a')");
      assertThat(database.warningsOf("SELECT * FROM named"))
          .singleElement()
          .asString()
          .contains("lookup table");
      database.run(connection(url));
      database.awaitRows("SELECT * FROM named", "Ada");
      assertThat(database.rows("SELECT name FROM names")).containsExactly("Ada");
    }
  }

  @Test
  void aQueryThatCannotStartIsNotCreated() throws SQLException {
    try (Database database = new Database(Map.of("maxOpenQueries", 1))) {
      define(database, url);
      database
          .assertRefused("54000", "CREATE MATERIALIZED VIEW v AS SELECT k FROM s")
          .hasMessageContaining("--max-open-queries");
      assertThat(database.rows("SHOW MATERIALIZED VIEWS")).isEmpty();
    }
  }

  private static void define(Database database, String url) throws SQLException {
    database.run(
        connection(url),
        "CREATE STREAM s (k STRING, v BIGINT) WITH (TYPE='memory')",
        "CREATE SINK recent WITH (TYPE='jdbc', CONF_KEY='db', DATASOURCE='recent', KEY='k')",
        "CREATE QUERY q AS INSERT INTO recent SELECT STREAM k, SUM(v) AS total FROM s#length(2)"
            + " GROUP BY k");
  }

  private static String connection(String url) {
    return "CREATE OR REPLACE CONNECTION db WITH (TYPE='jdbc', URL='" + url + "', USERNAME='sa')";
  }

  /** On a port of loopback that was free a moment ago. */
  private static String unreachable() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return "jdbc:h2:tcp://127.0.0.1:" + socket.getLocalPort() + "/mem:none";
    }
  }

  private void onOutside(String... statements) throws SQLException {
    try (Statement statement = outside.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  private void awaitTable(String... expected) {
    await()
        .atMost(Duration.ofMinutes(2))
        .untilAsserted(
            () -> {
              try (Statement statement = outside.createStatement()) {
                assertThat(Results.rest(statement.executeQuery("SELECT * FROM recent ORDER BY k")))
                    .containsExactly(expected);
              }
            });
  }
}
