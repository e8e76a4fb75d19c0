package io.sluice.gateway.client;

import static io.sluice.gateway.client.Database.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.gateway.settings.Setting;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class PatternTest {
  private static ResultSet match(Database database, String clauses) throws SQLException {
    return database.query("SELECT STREAM n FROM s MATCH_RECOGNIZE (" + clauses + ")");
  }

  @Test
  void tooManyPartialMatchesFailOnlyTheirQuery() throws Exception {
    try (Database database =
        new Database(Database.Mode.EMBEDDED, Map.of(Setting.MAX_PARTIAL_MATCHES, "50"))) {
      String clauses = "MEASURES COUNT(*) AS n PATTERN (A B* C) DEFINE C AS C.v = ";
      ResultSet oneForEachStart = match(database, clauses + "A.v + 99");
      ResultSet oneForAllStarts = match(database, clauses + "99");

      database.feed(0, 100);
      database.run("ADVANCE STREAM s TO END");

      assertFails("54000", oneForEachStart::next)
          .hasMessageContainingAll("50", "WITHIN", "--max-partial-matches");
      assertThat(Database.longs(oneForAllStarts)).containsExactly(100L);
    }
  }

  @Test
  void theRowsOfAPartialMatchCountAsState() throws Exception {
    try (Database database =
        new Database(Database.Mode.EMBEDDED, Map.of(Setting.MAX_QUERY_STATE, "256KiB"))) {
      ResultSet rows = match(database, "MEASURES COUNT(*) AS n PATTERN (A+ B) DEFINE B AS v < 0");

      database.feed(0, 20_000);

      assertFails("54000", rows::next).hasMessageContaining("--max-query-state");
    }
  }

  @Test
  void aConditionThatFailsWarnsOnceAndOnlyWhereItIsAsked() throws Exception {
    try (Database database = new Database(Database.Mode.EMBEDDED)) {
      ResultSet rows =
          match(
              database,
              "MEASURES B.v AS n AFTER MATCH SKIP TO NEXT ROW PATTERN (A+ B)"
                  + " DEFINE A AS v = 1, B AS 10 / v = 2");

      database.run("INSERT INTO s VALUES (0), (1), (1), (0), (1), (5)");
      database.run("ADVANCE STREAM s TO END");

      assertThat(Database.longs(rows)).containsExactly(5L);
      SQLWarning warning = rows.getStatement().getWarnings();
      assertThat(warning.getMessage()).containsIgnoringCase("division by zero");
      assertThat((Throwable) warning.getNextWarning()).isNull();
    }
  }

  @Test
  void largeBatchesGiveEveryMatch() throws Exception {
    try (Database database = new Database(Database.Mode.EMBEDDED)) {
      ResultSet rows =
          match(
              database,
              "MEASURES A.v AS n PATTERN (A B{2} C)"
                  + " DEFINE A AS MOD(v, 5) = 0, B AS B.v > PREV(B.v), C AS C.v = A.v + 3");

      database.feed(0, 20_000);
      database.run("ADVANCE STREAM s TO END");

      assertThat(Database.longs(rows))
          .isEqualTo(LongStream.range(0, 4000).map(match -> 5 * match).boxed().toList());
    }
  }
}
