package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.spi.SluiceException;
import io.sluice.planner.parser.StatementParser;
import io.sluice.planner.parser.generated.SluiceParserConstants;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Every word of the grammar is a name without quotes, or else the error says to quote it. */
class KeywordsAsNamesTest {
  private static final Set<String> RESERVED =
      Set.of(
          "SELECT",
          "STREAM",
          "ISTREAM",
          "RSTREAM",
          "IRSTREAM",
          "DISTINCT",
          "ALL",
          "FROM",
          "WHERE",
          "AS",
          "AND",
          "OR",
          "NOT",
          "CASE",
          "WHEN",
          "THEN",
          "ELSE",
          "WITH");

  private static final Set<String> LITERALS = Set.of("NULL", "TRUE", "FALSE");

  private static final List<String> USES =
      List.of(
          "SELECT STREAM %1$s, %1$s x, x AS %1$s, 2 * %1$s - %1$s, ABS(%1$s), %1$s[1], %1$s.y,"
              + " CAST(%1$s AS INT), CASE WHEN %1$s IS NULL THEN %1$s ELSE %1$s END, %1$s FROM s",
          "SELECT SUM(%1$s) OVER (PARTITION BY %1$s ORDER BY %1$s ROWS 1 PRECEDING) FROM s WHERE"
              + " %1$s BETWEEN 1 AND %1$s AND x = %1$s GROUP BY %1$s ORDER BY %1$s DESC, %1$s LIMIT"
              + " 1",
          "SELECT * FROM %1$s LEFT JOIN s AS %1$s ON %1$s.x = %1$s WHERE %1$s IN (%1$s, 1)",
          "CREATE VIEW %1$s AS SELECT * FROM %1$s",
          "CREATE STREAM %1$s (%1$s INT)",
          "INSERT INTO %1$s VALUES (1)",
          "DROP STREAM IF EXISTS %1$s");

  private static List<String> words() {
    return Stream.of(SluiceParserConstants.tokenImage)
        .filter(image -> image.matches("\"[A-Z][A-Z_0-9]*\""))
        .map(image -> image.replace("\"", ""))
        .filter(word -> !LITERALS.contains(word))
        .toList();
  }

  @Test
  void nearlyEveryWordParsesWhereverANameDoes() {
    List<String> faults = new ArrayList<>();
    for (String word : words()) {
      for (String use : RESERVED.contains(word) ? List.<String>of() : USES) {
        try {
          StatementParser.parse(use.formatted(word), 100);
        } catch (SluiceException e) {

          faults.add(word + " in " + USES.indexOf(use) + ": " + e.getMessage());
        }
      }
    }
    assertThat(faults).isEmpty();
  }

  @Test
  void eachReadsItsColumn() throws Exception {
    List<String> names = words().stream().filter(word -> !RESERVED.contains(word)).toList();
    String list = String.join(", ", names) + ", pi";
    List<String> values = IntStream.rangeClosed(0, names.size()).mapToObj(String::valueOf).toList();
    try (Database database = new Database()) {
      database.run(
          "CREATE STREAM s (%s INT) WITH (TYPE='memory', RETAIN=1)"
              .formatted(list.replace(",", " INT,")),
          "INSERT INTO s VALUES (" + String.join(", ", values) + ")");
      assertThat(database.rows("SELECT " + list + " FROM s"))
          .containsExactly(String.join("|", values));
    }
  }

  @Test
  void theErrorSaysToQuoteTheRest() throws Exception {
    try (Database database = new Database()) {
      database.run("CREATE STREAM s (x INT) WITH (TYPE='memory')");
      for (String word : RESERVED) {
        for (String use :
            List.of(
                "SELECT %s FROM s",
                "SELECT x, %s FROM s",
                "SELECT %s, x FROM s",
                "SELECT x FROM s WHERE %s > 1",
                "SELECT x AS %s FROM s")) {
          assertThatThrownBy(() -> database.run(use.formatted(word)))
              .as(use, word)
              .hasMessageContaining("double quotes");
        }
      }
    }
  }
}
