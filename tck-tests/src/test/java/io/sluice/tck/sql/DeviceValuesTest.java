package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What devices send, as queries see it: live, in files and in stored history. */
class DeviceValuesTest {
  @TempDir private Path directory;

  @Test
  void aNullTestReadsNothingInside() throws Exception {
    String events =
        """
        {"id":1,"s":{"n":"bad","inner":{"n":"bad"}},"a":[{"n":"bad"}]}
        {"id":2,"s":{"n":2}}
        {"id":3,"s":"no struct","a":[]}
        """;
    Files.writeString(directory.resolve("a.json"), events);
    try (Database db = new Database(Map.of("filesDir", directory))) {
      db.run(
          "CREATE STREAM f (id BIGINT, s STRUCT(n BIGINT, \"inner\" STRUCT(n BIGINT)), a"
              + " ARRAY(STRUCT(n BIGINT))) WITH (TYPE='file', DATASOURCE='a.json')");
      assertThat(db.rows("SELECT id FROM f WHERE s IS NOT NULL")).containsExactly("1", "2");
      assertThat(db.rows("SELECT id FROM f WHERE s.\"inner\" IS NULL")).containsExactly("2");
      assertThat(db.rows("SELECT id FROM (SELECT * FROM f) WHERE a IS NOT NULL"))
          .containsExactly("1", "3");
      assertThat(db.rows("SELECT id, s.n FROM f WHERE s IS NOT NULL")).containsExactly("2|2");
      assertThat(db.rows("SELECT id FROM f WHERE a IS NOT NULL AND CARDINALITY(a) = 0"))
          .containsExactly("3");
    }
  }

  @Test
  void aTimeInSecondsIsInTheRightYearWhateverItsColumn() throws Exception {
    Files.writeString(directory.resolve("a.csv"), "ts\n1700000010\n1700000001\n");
    try (Database db = new Database(Map.of("filesDir", directory))) {
      for (String column : List.of("", "ts BIGINT", "ts DATETIME")) {
        db.run(
            "CREATE STREAM f ("
                + column
                + ") WITH (TYPE='file', DATASOURCE='a.csv', TIMESTAMP='ts')");
        assertThat(db.rows("SELECT STREAM UNIX_MILLIS(rowtime) FROM f"))
            .containsExactly("1700000010000", "1700000001000");
        db.run("DROP STREAM f");
      }
      db.run(
          "CREATE STREAM f (ts BIGINT) WITH (TYPE='file', DATASOURCE='a.csv', TIMESTAMP='ts',"
              + " LATE_POLICY='adjust')");
      assertThat(db.rows("SELECT STREAM ts FROM f")).containsExactly("1700000010", "1700000010");
    }
  }

  @Test
  void aSpreadsheetsDaysAreNotTheTimeOfASchemalessFile() throws Exception {
    Files.writeString(directory.resolve("a.csv"), "ts,n\n45353.5,1\n");
    try (Database db = new Database(Map.of("filesDir", directory))) {
      db.run("CREATE STREAM f () WITH (TYPE='file', DATASOURCE='a.csv', TIMESTAMP='ts')");
      assertThatThrownBy(() -> db.rows("SELECT n FROM f")).hasMessageContaining("spreadsheet");
    }
  }
}
