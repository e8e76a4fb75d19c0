package io.sluice.gateway.client;

import static io.sluice.gateway.client.Database.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.engine.settings.Setting;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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

  @ParameterizedTest
  @ValueSource(strings = {"B.x > A.x, C AS C.x > B.x", "B.x > PREV(B.x), C AS C.x > PREV(C.x)"})
  void manyKeysWithNullsGiveWhatCountingDoes(String definitions) throws Exception {
    Random random = new Random(5);
    StringJoiner insert = new StringJoiner(", ", "INSERT INTO e VALUES ", "");
    List<Long> expected = new ArrayList<>();
    Double[] last = new Double[200];
    int[] rising = new int[last.length];
    for (long id = 0; id < 9000; id++) {
      int key = random.nextInt(last.length);
      Double x = random.nextInt(10) == 0 ? null : (Double) (random.nextInt(50) / 4.0);
      insert.add("('key-%d', %d, %s)".formatted(key, id, x));
      rising[key] = x != null && last[key] != null && x > last[key] ? rising[key] + 1 : 1;
      last[key] = x;
      if (rising[key] == 3) {
        expected.add(id);
        rising[key] = 0;
      }
    }
    try (Database database = new Database(Database.Mode.EMBEDDED)) {
      database.run("CREATE STREAM e (k STRING, id BIGINT, x FLOAT) WITH (TYPE='memory')");
      ResultSet rows =
          database.query(
              "SELECT STREAM n FROM e MATCH_RECOGNIZE (PARTITION BY k MEASURES C.id AS n"
                  + " PATTERN (A B C) DEFINE B AS "
                  + definitions
                  + ")");
      database.run(insert.toString());
      database.run("ADVANCE STREAM e TO END");
      assertThat(Database.longs(rows)).isEqualTo(expected);
    }
  }
}
