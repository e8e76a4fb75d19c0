package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Goes on from a directory of format 1 in which the readers' copies differ from their views. */
class LaggingReadersDirectoryTest {
  private static final Path STORED = Path.of("data-directories", "format-1-lagging");

  @TempDir Path root;

  @Test
  void viewsKeepTheirRowsAndQueriesGiveEachRowOnce() throws Exception {
    Path directory = copyStored();
    try (Database database = new Database(directory, Map.of("filesDir", root))) {
      assertThat(database.rows("SELECT * FROM billed")).containsExactly("1|10", "2|10");
      assertThat(database.rows("SELECT * FROM fv"))
          .containsExactlyInAnyOrder("a|11", "b|2", "c|100");
      assertThat(database.rows("SELECT * FROM fvv")).containsExactly("113");
    }
    assertThat(root.resolve("o.json")).doesNotExist();
    try (Database database = new Database(directory, Map.of("filesDir", root))) {
      database.run(
          "RESUME QUERY q",
          "RESUME QUERY q3",
          "INSERT INTO s VALUES (3, 1)",
          "INSERT INTO s2 VALUES (7)");
      database.awaitRows("SELECT id FROM sys.queries WHERE backlog > 0 OR state = 'failed'");
    }
    assertThat(Files.readAllLines(root.resolve("o.json")))
        .containsExactly(
            "{\"n\":1,\"price\":10}", "{\"n\":2,\"price\":10}", "{\"n\":3,\"price\":99}");
    assertThat(Files.readAllLines(root.resolve("o2.json")))
        .singleElement()
        .asString()
        .startsWith("{\"n\":7,");
    assertThat(Files.readAllLines(root.resolve("o3.json")))
        .containsExactly("{\"k\":\"a\",\"total\":11}", "{\"k\":\"c\",\"total\":100}");
  }

  /** Filters had no state, so the stored checkpoints are also those of these texts. */
  @Test
  void viewsThatTestTheClockKeepTheirRowsAndWarn() throws Exception {
    Path directory = copyStored();
    String recent = " WHERE rowtime > NOW() - INTERVAL '1' SECOND";
    addToView(directory, "seen", recent);
    addToView(directory, "fv", " HAVING SUM(v) + 24 > HOUR(NOW())");
    for (int start = 0; start < 2; start++) {
      try (Database database = new Database(directory, Map.of("filesDir", root))) {
        database.run(
            "CREATE OR REPLACE MATERIALIZED VIEW seen AS SELECT n, CURRENT_TIMESTAMP AS t FROM s2"
                + recent);
        assertThat(database.rows("SELECT COUNT(*) FROM seen")).containsExactly("6");
        assertThat(database.rows("SELECT * FROM fv"))
            .containsExactlyInAnyOrder("a|11", "b|2", "c|100");
        assertThat(database.warningsOf("SELECT * FROM seen"))
            .singleElement()
            .asString()
            .contains("NOW()", "create it again");
        assertThat(database.warningsOf("SELECT * FROM billed")).isEmpty();
      }
    }
  }

  private Path copyStored() throws IOException {
    Path directory = Files.createDirectory(root.resolve("data"));
    Files.copy(STORED.resolve("sluice.db"), directory.resolve("sluice.db"));
    Files.copy(STORED.resolve("f.json"), root.resolve("f.json"));
    Files.writeString(root.resolve("p.csv"), "id,price\n1,99\n");
    return directory;
  }

  private static void addToView(Path directory, String view, String clause) throws SQLException {
    StoreFile.run(
        directory,
        "UPDATE catalog SET sql = sql || '%s' WHERE sql LIKE '%% VIEW %s AS %%'"
            .formatted(clause.replace("'", "''"), view));
  }
}
