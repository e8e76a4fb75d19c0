package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.Results;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A long UNION ALL is one operator, and gives what a chain of short ones would. */
class LongUnionTest {
  private static String arms(int count, String each) {
    return IntStream.range(0, count)
        .mapToObj(each::formatted)
        .collect(Collectors.joining(" UNION ALL "));
  }

  @Test
  void eachEndEdgeFindsItsStartEdge() throws SQLException {
    try (Database database = new Database()) {
      database.run(
          "CREATE STREAM e (k INT, v INT, began DATETIME, ended DATETIME) WITH (TYPE='memory',"
              + " TIMESTAMP='began', END_TIMESTAMP='ended', EVENT_MODEL='edge')");
      ResultSet sums =
          database.query(
              "SELECT STREAM SUM(v) FROM TABLE(TUMBLE((%s), DESCRIPTOR(began), INTERVAL '1' SECOND)) GROUP BY window_start, window_end"
                  .formatted(arms(70, "SELECT began, v FROM e WHERE k = %d")));
      database.run(
          "INSERT INTO e VALUES (0, 1, 0, NULL), (0, 2, 1, NULL), (1, 4, 2, NULL), (0, 1, 0, 900),"
              + " (1, 4, 2, 1900), (0, 2, 1, 2900)",
          "ADVANCE STREAM e TO END");
      assertThat(Results.rest(sums)).containsExactly("7", "6", "2");
    }
  }

  @Test
  void itsLastArmCanBeTheStepOfARecursion() throws SQLException {
    try (Database database = new Database()) {
      assertThat(
              database.rows(
                  "WITH RECURSIVE r(n) AS (%s UNION ALL SELECT n + 40 FROM r WHERE n < 40) SELECT COUNT(DISTINCT n), MAX(n) FROM r"
                      .formatted(arms(40, "SELECT %d"))))
          .containsExactly("80|79");
    }
  }
}
