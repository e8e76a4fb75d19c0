package io.sluice.gateway.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.engine.settings.Setting;
import io.sluice.gateway.login.UserDirectory;
import io.sluice.gateway.login.UsersFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With {@code --files-dir .} the default data directory is inside the directory of files. */
class NestedDirectoriesTest {
  private static final String STREAM =
      "CREATE STREAM %s (v BIGINT) WITH (TYPE='file', DATASOURCE='%s', FORMAT='json')";

  private static final String SINK = "CREATE SINK k WITH (TYPE='file', DATASOURCE='%s')";
  private static final String CONNECTION =
      "CREATE OR REPLACE CONNECTION c WITH (TYPE='jdbc', URL='%s')";
  private static final String CATALOG =
      "CREATE TABLE stored (name STRING) WITH (TYPE='jdbc', CONF_KEY='c', DATASOURCE='catalog')";

  @TempDir Path outer;

  @Test
  void filesStayOutOfTheDataDirectory() throws IOException, SQLException {
    Path data = outer.resolve("data");
    try (Connection connection = connect(data, outer);
        Statement statement = connection.createStatement()) {
      statement.execute(STREAM.formatted("early", "link/sluice.db"));
      Files.createSymbolicLink(outer.resolve("link"), data);

      for (String sql :
          List.of(
              STREAM.formatted("s", "data/sluice.db"),
              STREAM.formatted("s", "link"),
              "CREATE SINK k WITH (TYPE='file', DATASOURCE='data/new/rows.json')")) {
        assertPrivate(statement, sql);
      }
      assertThatThrownBy(() -> statement.executeQuery("SELECT * FROM early").next())
          .hasMessageContaining("in the data directory");
      assertReadsAFileIn(outer, statement);
    }
  }

  @Test
  void theDirectoryOfFilesMayBeInTheDataDirectory() throws IOException, SQLException {
    Path files = Files.createDirectory(outer.resolve("files"));
    try (Connection connection = connect(outer, files);
        Statement statement = connection.createStatement()) {
      assertReadsAFileIn(files, statement);
    }
  }

  @Test
  void theDataDirectoryAsTheDirectoryOfFilesKeepsItsOwnEntries() throws IOException, SQLException {
    try (Connection connection = connect(outer, outer);
        Statement statement = connection.createStatement()) {
      for (String name :
          List.of(
              "sluice.db",
              "sluice.db-wal",
              "sluice.lock",
              "wal",
              "segments/s-1/x",
              "spill/1.spill")) {
        assertPrivate(statement, STREAM.formatted("s", name));
        assertPrivate(statement, SINK.formatted(name));
      }
      assertReadsAFileIn(outer, statement);
    }
  }

  @Test
  void backupsCopiesAndLinkedFoldersAreAsPrivate() throws IOException, SQLException {
    Path data = Files.createDirectory(outer.resolve("data"));
    Files.createSymbolicLink(
        data.resolve("segments"), Files.createDirectory(outer.resolve("disk")));
    try (Connection connection = connect(data, outer);
        Statement statement = connection.createStatement()) {

      statement.execute("BACKUP TO 'backup'");
      Files.createLink(outer.resolve("second-name"), data.resolve("sluice.db"));
      for (String name :
          List.of("backup", "backup/sluice.db", "disk/x", "second-name", "x/../data/wal")) {
        assertPrivate(statement, STREAM.formatted("s", name));
        assertPrivate(
            statement, "CREATE TABLE t (v BIGINT) WITH (TYPE='file', DATASOURCE='" + name + "')");
      }
      Path copy = Files.copy(outer.resolve("backup/sluice.db"), outer.resolve("copy.bin"));
      statement.execute(STREAM.formatted("copied", "copy.bin"));
      assertPrivate(statement, "SELECT * FROM copied");
      statement.execute(CONNECTION.formatted("jdbc:sqlite:" + copy));
      statement.execute(CATALOG);
      assertPrivate(statement, "SELECT * FROM stored");
    }
  }

  @Test
  void noSpellingOfAUrlOpensTheDataDirectory() throws IOException, SQLException {
    Path data = outer.resolve("my data");
    try (Connection connection = connect(data, outer);
        Statement statement = connection.createStatement()) {
      Path database = data.resolve("sluice.db");
      Files.createSymbolicLink(outer.resolve("link.db"), database);
      Files.createSymbolicLink(outer.resolve("dangling.db"), data.resolve("new.db"));
      Files.createSymbolicLink(outer.resolve("deep"), Files.createDirectory(data.resolve("inner")));
      String escaped = database.toUri().getRawPath().replace("sluice.db", "%73luice.db");
      for (String url :
          List.of(
              "jdbc:sqlite:" + database,
              "jdbc:SQLite: " + database + "?open_mode=1",
              "jdbc:sqlite:" + Path.of("").toAbsolutePath().relativize(database),
              "jdbc:sqlite:file:" + escaped + "?mode=ro&immutable=1",
              "jdbc:sqlite:file://" + escaped + "#x",
              "jdbc:sqlite:file://localhost" + escaped,
              "jdbc:sqlite:" + outer + "/missing/../my data/sluice.db",
              "jdbc:sqlite:" + outer + "/deep/../sluice.db",
              "jdbc:sqlite:" + outer + "/link.db",
              "jdbc:sqlite:" + outer + "/dangling.db",
              "jdbc:h2:" + data + "/new;MODE=MySQL",
              "jdbc:h2:split:nio:" + data + "/new",
              "jdbc:h2:file:~/"
                  + Path.of(System.getProperty("user.home")).relativize(data)
                  + "/new",
              "jdbc:h2:zip:" + database + "!/x",
              "jdbc:postgresql://127.0.0.1:1/a?sslkey=" + escaped + "&ssl=true")) {
        assertPrivate(statement, CONNECTION.formatted(url));
      }
      for (String key : List.of("PASSWORD_FILE", "ROOT_CA_PATH")) {
        assertPrivate(
            statement,
            "CREATE CONNECTION c WITH (TYPE='http', %s='%s')"
                .formatted(key, data.resolve("sluice.lock")));
      }

      Path beside = outer.resolve("my data.db");
      try (Connection own = DriverManager.getConnection("jdbc:sqlite:" + beside);
          Statement filling = own.createStatement()) {
        filling.execute("CREATE TABLE catalog AS SELECT 'a' AS name");
      }
      statement.execute(CONNECTION.formatted("jdbc:sqlite:" + beside));
      statement.execute(CATALOG);
      assertThat(statement.executeQuery("SELECT * FROM stored").next()).isTrue();

      statement.execute(CONNECTION.formatted("jdbc:sqlite:" + outer + "/later.db"));
      Files.createSymbolicLink(outer.resolve("later.db"), database);
      assertPrivate(statement, "SELECT * FROM stored");
    }
  }

  @Test
  void theGatewaysConfigurationStaysClosed() throws Exception {
    Path config = Files.createDirectory(outer.resolve("conf"));
    Files.writeString(config.resolve("password"), "pw");
    Files.createSymbolicLink(
        Files.createDirectories(config.resolve("schemas/protobuf")).resolve("x.proto"),
        Files.createFile(config.resolve("users")));
    UserDirectory.of(new UsersFile(Files.createFile(outer.resolve("logins"))));
    try (Database db =
        new Database(
            Database.Mode.REMOTE,
            Map.of(Setting.CONFIG_DIR, config.toString(), Setting.FILES_DIR, outer.toString()))) {
      db.run("CREATE CONNECTION c WITH (TYPE='http', PASSWORD_FILE='password')");
      for (String sql :
          List.of(
              STREAM.formatted("t", "conf/users"),
              STREAM.formatted("t", "conf/mqtt_source.yaml"),
              STREAM.formatted("t", "logins"),
              SINK.formatted("conf/users"),
              SINK.formatted("conf/plugins/a.jar"),
              "CREATE CONNECTION d WITH (TYPE='http', PASSWORD_FILE='users')",
              "CREATE STREAM t () WITH (TYPE='memory', FORMAT='protobuf', SCHEMAID='x.M')")) {
        assertThatThrownBy(() -> db.run(sql)).as(sql).hasMessageContaining("own configuration");
      }
      assertThatThrownBy(() -> db.run(STREAM.formatted("t", "conf/password")))
          .hasMessageContaining("holds a password");
      db.run(STREAM.formatted("t", "conf/limits.json"));
    }
  }

  private static void assertPrivate(Statement statement, String sql) {
    assertThatThrownBy(
            () -> {
              if (statement.execute(sql)) {
                statement.getResultSet().next();
              }
            })
        .as(sql)
        .hasMessageContaining("in the data directory");
  }

  private static Connection connect(Path data, Path files) throws SQLException {
    return DriverManager.getConnection("jdbc:sluice:file:" + data + "?filesDir=" + files);
  }

  private static void assertReadsAFileIn(Path files, Statement statement)
      throws IOException, SQLException {
    Files.writeString(files.resolve("data.json"), "{\"v\": 7}");
    statement.execute(STREAM.formatted("beside", "data.json"));
    try (ResultSet rows = statement.executeQuery("SELECT v FROM beside")) {
      assertThat(rows.next()).isTrue();
      assertThat(rows.getLong(1)).isEqualTo(7);
    }
  }
}
