package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Goes on from a directory of format 1 whose definitions a new statement would mean otherwise. */
class ChangedMeaningsDirectoryTest {

  @TempDir Path directory;

  @Test
  void eachGoesOnWithItsState() throws Exception {
    unpack("format-1-meanings");
    try (Database database = new Database(directory, Map.of())) {
      database.run(
          "INSERT INTO s VALUES ('a', 16, 125)",
          "INSERT INTO raw VALUES ('{\"a\":[1],\"r\":3,\"k\":\"x\",\"ts\":30}')");
    }
    try (Database database = new Database(directory, Map.of())) {
      database.run("INSERT INTO s VALUES ('a', 32, 1000)", "ADVANCE STREAM s TO 1001");
      database.awaitRows(
          "SELECT * FROM hops ORDER BY e",
          "10|1",
          "40|3",
          "70|3",
          "100|15",
          "130|30",
          "160|28",
          "190|24",
          "220|16");
      database.awaitRows("SELECT * FROM sessions ORDER BY e", "65|3", "130|28");
      database.awaitRows("SELECT * FROM indexed", "3|0");
      database.awaitRows("SELECT * FROM areas", "19.0|0");
      database.awaitRows("SELECT * FROM keyed", "3|3");
      database.awaitRows("SELECT * FROM pairs ORDER BY r", "1|1", "2|1", "3|1");
      database.awaitRows("SELECT * FROM sorted_rows", "2", "1", "8", "4", "32", "16");
    }
  }

  @Test
  void severalSpellingsOfAFieldStayOneColumn() throws Exception {
    unpack("format-1-spellings");
    try (Database database = new Database(directory, Map.of())) {
      database.run("INSERT INTO a VALUES ('{\"id\":2,\"v\":8,\"ts\":35}')");
    }
    try (Database database = new Database(directory, Map.of())) {
      database.run(
          "INSERT INTO b VALUES ('{\"id\":1,\"w\":9,\"ts\":50}')",
          "ADVANCE STREAM a TO 5000",
          "ADVANCE STREAM b TO 5000");
      database.awaitRows("SELECT * FROM sums ORDER BY id", "1|5|10", "2|10|20");
      database.awaitRows("SELECT * FROM derived ORDER BY k", "1|5", "2|10");
      database.awaitRows("SELECT * FROM pairs ORDER BY id", "1|9", "1|9", "2|7", "2|7");
      database.awaitRows("SELECT * FROM met ORDER BY id", "1|9", "1|9", "2|7", "2|7");
      assertThat(database.rows("SHOW CREATE MATERIALIZED VIEW untouched").toString())
          .doesNotContain("IGNORE_CASE");
    }
  }

  private void unpack(String name) throws IOException {
    try (InputStream packed =
        Files.newInputStream(Path.of("data-directories", name, "sluice.db.gz"))) {
      Files.copy(new GZIPInputStream(packed), directory.resolve("sluice.db"));
    }
  }
}
