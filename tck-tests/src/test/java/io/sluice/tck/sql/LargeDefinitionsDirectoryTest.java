package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Goes on from a directory of format 1 whose definitions are planned in another way today. */
class LargeDefinitionsDirectoryTest {
  private static final Path STORED = Path.of("data-directories", "format-1-large", "sluice.db.gz");

  @TempDir Path directory;

  @Test
  void eachGoesOnWithItsState() throws Exception {
    try (InputStream packed = Files.newInputStream(STORED)) {
      Files.copy(new GZIPInputStream(packed), directory.resolve("sluice.db"));
    }
    try (Database database = new Database(directory, Map.of())) {
      database.run(
          "INSERT INTO s VALUES (1, 32, 600)",
          "INSERT INTO jobs VALUES (0, 100, 700), (1, 200, 800)",
          "INSERT INTO raw VALUES ('{\"id\":5,\"d\":\"2024-01-01T00:00:00Z\",\"ts\":960}')");
    }
    try (Database database = new Database(directory, Map.of())) {
      database.run(
          "INSERT INTO s VALUES (400, 0, 2000)",
          "INSERT INTO jobs VALUES (17, 300, 1500), (34, 400, 1600), (2, 500, 2500), (3, 4000,"
              + " NULL)",
          "INSERT INTO days VALUES (DATE '2024-01-02', 'Tue', 2000)",
          "ADVANCE STREAM raw TO 2000");
      database.awaitRows("SELECT n, total FROM wide", "6|63");
      database.awaitRows("SELECT * FROM sums", "1|1", "2|3", "3|7", "4|23", "5|57");
      database.awaitRows("SELECT n FROM active ORDER BY window_start", "5", "3", "1");
      database.awaitRows("SELECT v FROM deep WHERE k < 3 ORDER BY k", "166", "199", "181");
      database.awaitRows("SELECT n FROM arguments", "3579");
      String[] named = {"1|Mon", "2|Tue", "3|Mon", "4|Wed", "5|Mon"};
      database.awaitRows("SELECT id, name FROM by_day ORDER BY id", named);
      database.awaitRows("SELECT id, name FROM by_day_soon ORDER BY id", named);
      database.awaitRows("SELECT id, name FROM by_day_last ORDER BY id", "4|Wed", "5|Mon");
      assertThat(database.rows("SELECT id FROM sys.queries WHERE state = 'failed'")).isEmpty();
      database
          .assertRefused("54000", "SELECT CONCAT_WS(" + "'x', ".repeat(510) + "'x')")
          .hasMessageContaining("arguments");
    }
  }
}
