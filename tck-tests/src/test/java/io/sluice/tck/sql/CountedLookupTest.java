package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.Results;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CountedLookupTest {
  @Test
  void aCountWindowCountsJoinedRowsAndSoEventsUnderALeftJoin(@TempDir Path files) throws Exception {
    Files.writeString(files.resolve("known.csv"), "id\n1\n3\n4\n5\n");
    try (Database database = new Database(Map.of("filesDir", files))) {
      database.run(
          "CREATE STREAM s (v BIGINT) WITH (TYPE='memory')",
          "CREATE TABLE known (id BIGINT) WITH (TYPE='file', DATASOURCE='known.csv')");
      String query = "SELECT STREAM COLLECT(v) FROM s %s GROUP BY COUNTWINDOW(2)";
      ResultSet pairs = database.query(query.formatted("JOIN known ON v = id"));
      ResultSet events =
          database.query(query.formatted("LEFT JOIN known ON v = id WHERE id IS NOT NULL"));
      database.run("INSERT INTO s VALUES (1), (2), (3), (4), (5)", "ADVANCE STREAM s TO END");

      assertThat(Results.rest(pairs)).containsExactly("[1,3]", "[4,5]");
      assertThat(Results.rest(events)).containsExactly("[1]", "[3,4]");
    }
  }
}
