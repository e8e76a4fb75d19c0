package io.sluice.gateway.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With {@code --files-dir .} the default data directory is inside the directory of files. */
class NestedDirectoriesTest {
  private static final String STREAM =
      "CREATE STREAM %s (v BIGINT) WITH (TYPE='file', DATASOURCE='%s', FORMAT='json')";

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
        assertThatThrownBy(() -> statement.execute(sql))
            .as(sql)
            .hasMessageContaining("in the data directory");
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
