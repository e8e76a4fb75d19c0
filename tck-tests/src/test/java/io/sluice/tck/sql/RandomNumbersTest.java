package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.Results;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Each RAND that is written is one draw for each row. No check here fails by chance once in 10^9.
 */
class RandomNumbersTest {
  private static final String ROWS =
      "(VALUES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9) a(x), (VALUES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9) b(y),"
          + " (VALUES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9) c(z)";

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "SELECT 1 FROM (SELECT RAND() AS p, RAND() AS q FROM %s) WHERE p = q; 0; 0",
        "SELECT 1 FROM %s WHERE RAND_INTEGER(2) = RAND_INTEGER(2); 380; 620",
        "SELECT 1 FROM (SELECT * FROM %s WHERE RAND() < 0.5) WHERE RAND() < 0.5; 150; 350",
        "SELECT DISTINCT x, y FROM %s WHERE RAND() * 100 < 95 + x / 100; 100; 100",
        "SELECT DISTINCT x FROM %s WHERE RAND() < 0.5; 10; 10",
        "SELECT 1 FROM %s WHERE RAND() BETWEEN 0.6 AND 0.4; 0; 0",
        "SELECT 1 FROM %s WHERE RAND(7) BETWEEN 0.6 AND 0.4; 0; 0",
        "SELECT DISTINCT RAND(7) FROM %s; 1000; 1000",
        "SELECT 1 FROM %s WHERE RAND_INTEGER(7, 2) = 1; 380; 620",
        "SELECT 1 FROM %s WHERE RAND(7) = RAND(7); 1000; 1000",
        "SELECT DISTINCT RAND(x) FROM %s; 10; 10",
        "SELECT v FROM (SELECT CASE RAND_INTEGER(2) WHEN 0 THEN 1 WHEN 1 THEN 2 END AS v FROM %s)"
            + " WHERE v IS NULL; 0; 0"
      })
  void drawsAreIndependentAndCopiesAgree(String query, int fewest, int most) throws SQLException {
    try (Database database = new Database()) {
      assertThat(database.rows(query.formatted(ROWS))).hasSizeBetween(fewest, most);
    }
  }

  @Test
  void aSeedGivesOneSequenceWhateverTheBatches() throws SQLException {
    try (Database database = new Database()) {
      database.run("CREATE STREAM s (v BIGINT) WITH (TYPE='memory', RETAIN=10000)");
      ResultSet live = database.query("SELECT STREAM v + 1, RAND(7) FROM s");
      database.run(
          "INSERT INTO s VALUES (1)",
          "INSERT INTO s VALUES " + "(1), ".repeat(5_000) + "(1)",
          "INSERT INTO s VALUES (NULL), (1)",
          "ADVANCE STREAM s TO END");
      List<String> drawn = Results.rest(live);
      assertThat(drawn)
          .doesNotHaveDuplicates()
          .isEqualTo(database.rows("SELECT v + 1, RAND(7) FROM s"))
          .isNotEqualTo(database.rows("SELECT v + 1, RAND(8) FROM s"));
    }
  }
}
