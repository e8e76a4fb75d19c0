package io.sluice.gateway.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.engine.settings.Setting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LookupJoinTest {
  @TempDir Path files;
  private Database database;

  @BeforeEach
  void createTable() throws Exception {
    Files.writeString(
        files.resolve("machines.csv"), "id,name,floor\n1,kiln,3\n2,pump,4\n2,saw,5\n");
    database = new Database(Database.Mode.EMBEDDED, Map.of(Setting.FILES_DIR, files.toString()));
    database.run(
        "CREATE TABLE machines (id INT, name STRING, floor BIGINT) WITH (TYPE='file',"
            + " DATASOURCE='machines.csv', CACHE_TTL='0s')");
  }

  @AfterEach
  void close() throws Exception {
    database.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          s JOIN machines m ON v = m.id;                                     1 kiln, 2 pump, 2 saw
          machines m, s WHERE m.id = v AND floor > 3;                        2 pump, 2 saw
          s LEFT JOIN machines m ON v = m.id AND floor > 4;                  1 null, 2 saw, null null, 4294967297 null
          machines m RIGHT JOIN s ON m.id = v + 1;                           1 pump, 1 saw, 2 null, null null, 4294967297 null
          s JOIN machines FOR SYSTEM_TIME AS OF s.rowtime m ON m.floor > v + 2; 1 pump, 1 saw, 2 saw
          """)
  void eachEventMeetsTheRowsThatFit(String from, String expected) throws Exception {
    ResultSet rows = database.query("SELECT STREAM v, name FROM " + from);

    database.run("INSERT INTO s VALUES (1), (2), (NULL), (4294967297)");
    database.run("ADVANCE STREAM s TO END");

    List<String> joined = new ArrayList<>();
    while (rows.next()) {
      joined.add(row(rows));
    }
    assertThat(String.join(", ", joined)).isEqualTo(expected);
  }

  @Test
  void aRemovalTakesBackWhatWasGivenThoughTheTableHasChanged() throws Exception {
    ResultSet rows =
        database.query("SELECT IRSTREAM name FROM s#lastevent JOIN machines ON v = id");
    database.run("INSERT INTO s VALUES (1)");
    assertThat(rows.next()).isTrue();
    assertThat(row(rows)).isEqualTo("+ kiln");

    Files.writeString(files.resolve("machines.csv"), "id,name,floor\n1,oven,3\n");
    database.run("INSERT INTO s VALUES (1)");

    assertThat(rows.next()).isTrue();
    assertThat(row(rows)).isEqualTo("- kiln");
    assertThat(rows.next()).isTrue();
    assertThat(row(rows)).isEqualTo("+ oven");
  }

  @Test
  void anAbsentTableStallsOnlyItsOwnQueryAndCanBeDropped() throws Exception {
    database.run("CREATE TABLE absent (id BIGINT) WITH (TYPE='file', DATASOURCE='absent.csv')");
    ResultSet stalled = database.query("SELECT STREAM v FROM s JOIN absent ON v = id");
    ResultSet neighbour = database.query("SELECT STREAM v FROM s WHERE v = 999999 LIMIT 1");

    database.feed(0, 1_000_000);

    assertThat(Database.longs(neighbour)).containsExactly(999_999L);
    database.run("DROP TABLE absent");
    Database.assertFails("55000", stalled::next).hasMessageContainingAll("absent", "dropped");
    assertThat(stalled.getStatement().getWarnings().getMessage())
        .contains("absent", "cannot be reached");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          SELECT STREAM * FROM machines;                        joining a stream
          SELECT STREAM * FROM s FULL JOIN machines ON v = id;  must keep the stream's rows
          INSERT INTO machines VALUES (1, 'a', 1);              lookup table
          """)
  void whatATableCannotDoIsRefused(String sql, String reason) {
    Database.assertFails("42809", () -> database.run(sql)).hasMessageContaining(reason);
  }

  private static String row(ResultSet rows) throws SQLException {
    return rows.getObject(1) + " " + rows.getObject(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "s.v",
        "s.nothing",
        "TIMESTAMP '2020-01-01 00:00:00'",
        "s.rowtime - INTERVAL '1' DAY"
      })
  void aTableCannotBeReadAsOfAnotherTime(String time) {
    Database.assertFails(
            "42809",
            () ->
                database.query(
                    "SELECT STREAM name FROM s JOIN machines FOR SYSTEM_TIME AS OF "
                        + time
                        + " ON v = id"))
        .hasMessageContaining("rowtime");
  }

  @ParameterizedTest
  @ValueSource(strings = {"machines ON code = id", "(SELECT v AS id FROM s) ON code = id"})
  void aSchemalessKeyOfAnotherKindIsARowError(String joined) throws Exception {
    database.run("CREATE STREAM loose () WITH (TYPE='memory')");
    ResultSet rows = database.query("SELECT STREAM id FROM loose JOIN " + joined + " LIMIT 1");

    database.run("INSERT INTO s VALUES (1)");
    database.run("INSERT INTO loose (code) VALUES ('one'), (1)");

    assertThat(Database.longs(rows)).containsExactly(1L);
    assertThat(rows.getWarnings().getMessage()).contains("'one' is not a number");
  }

  @Test
  void theRowsOfATableCountAgainstTheLimitForAllQueries() throws Exception {
    Files.writeString(
        files.resolve("large.csv"), "id,name\n" + ("1," + "x".repeat(1000) + "\n").repeat(1000));
    try (Database small =
        new Database(
            Database.Mode.EMBEDDED,
            Map.of(Setting.FILES_DIR, files.toString(), Setting.MAX_QUERY_MEMORY, "1MiB"))) {
      small.run(
          "CREATE TABLE large (id INT, name STRING) WITH (TYPE='file', DATASOURCE='large.csv')");
      ResultSet joined = small.query("SELECT STREAM v FROM s JOIN large ON v = id");
      small.run("INSERT INTO s VALUES (2)");

      Database.assertFails("54000", joined::next).hasMessageContaining("--max-query-memory");
    }
  }

  @Test
  void soDoTheEventsThatWaitForATable() throws Exception {
    try (Database small =
        new Database(
            Database.Mode.EMBEDDED,
            Map.of(Setting.FILES_DIR, files.toString(), Setting.MAX_QUERY_MEMORY, "4MiB"))) {
      small.run("CREATE TABLE absent (id BIGINT) WITH (TYPE='file', DATASOURCE='absent.csv')");
      ResultSet stalled = small.query("SELECT STREAM v FROM s JOIN absent ON v = id");
      small.feed(0, 1_000_000);

      Database.assertFails("54000", stalled::next).hasMessageContaining("--max-query-memory");
    }
  }
}
