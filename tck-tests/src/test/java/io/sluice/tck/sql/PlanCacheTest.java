package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.sluice.tck.Results;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A kept plan gives what a plan of the text as it is written gives. */
@ResourceLock(Fuzzing.PROCESSOR)
class PlanCacheTest {
  private static final int EVENTS = 120;

  /** A text of this length is planned as it is written, and never kept. */
  private static final String UNCACHED = " ".repeat(20_000);

  private static Database database;

  @BeforeAll
  static void load() throws SQLException {
    database = new Database();
    RandomFilters.load(database, Fuzzing.random(0), EVENTS);
  }

  @AfterAll
  static void close() throws SQLException {
    database.close();
  }

  @Test
  void randomFormsAgreeWithOtherLiterals() {
    for (int seed = 0; seed < Fuzzing.rounds(16); seed++) {
      Random values = Fuzzing.random(-seed);
      for (int run = 0; run < 3; run++) {
        String query = new RandomFilters(Fuzzing.random(seed), values, EVENTS).query();
        assertAgrees(query.replace("$s", seed % 2 == 0 ? "typed" : "loose") + " ORDER BY 1");
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          WHERE ts > %s;                      '1970-01-01 03:00' | '1970-01-01 05:00' | '1970-13-01 05:00' | 0 | 1.5
          WHERE ts > CAST(%s AS TIMESTAMP);   '1970-01-01' | '1969-12-31' | 'yesterday!'
          WHERE ts > TIMESTAMP %s;            '1970-01-01 03:00:00' | '1970-01-01T03:00+02:00' | '1970-02-30 00:00:00'
          WHERE day = DATE %s;                '1970-01-01' | '1969-12-31' | '1970-02-30' | '1970-1-1'
          WHERE v > %s;                       1 | -1 | 2147483648 | -2147483648 | 99999999999999999999 | 1e999 | 0.5 | 1.5 | '1' | 'x'
          WHERE v > -(%s);                    0 | 1
          WHERE v = n%s;                      -0 | -1
          WHERE n > 2147483000 + %s;          1 | 1000
          WHERE k = %s;                       'ab' | 'b''' | 'ba' | 'b' 'a' | 'ab
          WHERE CAST(k AS CHAR(3)) IN (%s);   'aa' | 'ba' | 'ba ' | 'bb  '
          WHERE k LIKE %s ESCAPE '!';         'a%' | 'b%' | 'b!'
          t WHERE (SELECT COUNT(*) FROM typed WHERE v = t.n AND k > %s) > 2; 'a' | 'c'
          WHERE id = (SELECT id FROM typed WHERE id < %s); 1 | 2
          , (SELECT 1 AS one) WHERE one = %s; 1 | 2
          , (SELECT * FROM (SELECT 1 AS one) WHERE one = %s); 1 | 2 | 1
          GROUP BY id, v > %1$s HAVING v > %1$s; 1 | 2
          GROUP BY id, v, ROLLUP(v > %1$s) HAVING v > %1$s; 1 | 2
          WHERE v > 1 LIMIT %s;               1 | 2
          """)
  void oddLiteralsAgree(String form, String literals) {
    for (String literal : Splitter.on(" | ").split(literals)) {
      assertAgrees("SELECT id FROM typed " + form.formatted(literal));
    }
  }

  @Test
  void labelsKeepTheirLiterals() {
    for (int value = 1; value < 3; value++) {
      assertAgrees(
          "SELECT %d, (SELECT MAX(id) FROM typed WHERE v < %1$d) FROM typed WHERE id = %1$d"
              .formatted(value));
    }
  }

  @Test
  void parametersAgree() {
    Object[][] bindings = {
      {1, "aa", 2, 3},
      {2, "ba", 3, 3},
      {2, "ba", 3, 4},
      {2.5, "b", 0, 3},
      {null, null, 1, 3},
      {"x", 1, 1, 3},
      {2, "ba", 2, 3}
    };
    for (Object[] values : bindings) {
      assertAgrees("SELECT ?, id FROM typed WHERE k >= ? AND v > 6 / ? LIMIT ?", values);
      assertAgrees("SELECT id FROM loose WHERE (? IS NULL OR k > ?) AND ? > 2 AND v < ?", values);
    }
  }

  @Test
  void longListsAgreeWithRanges() {
    int length = 1000;
    String marks = "id IN (" + String.join(", ", Collections.nCopies(length, "?")) + ")";
    for (String stream : List.of("typed", "loose")) {
      String select = "SELECT id FROM " + stream + " WHERE ";
      for (int first : List.of(50, 70)) {
        Object[] keys = IntStream.range(first, first + length).boxed().toArray();
        assertThat(outcome(select + "NOT " + marks, keys))
            .isEqualTo(outcome(select + "id < ?", new Object[] {first}));
      }
    }
    assertThat(outcome("SELECT id FROM loose WHERE v IN (-2, -1, 0, 1, 2, 3, 4, 5)", new Object[0]))
        .isEqualTo(
            outcome(
                "SELECT id FROM loose WHERE v IN (-2, -1, 0, 1) OR NOT v NOT IN (2, 3, 4, 5)",
                new Object[0]));
  }

  @Test
  void longChoicesKeepTheirOrder() throws SQLException {
    String choice =
        IntStream.range(0, 70)
            .mapToObj("WHEN id <= %d THEN 'up to %1$d'"::formatted)
            .collect(Collectors.joining(" ", "CASE ", " END"));
    String alternatives =
        IntStream.range(0, 70)
            .mapToObj("1000 / (id + 1 - %d) = 1000"::formatted)
            .collect(Collectors.joining(" OR "));
    assertThat(database.rows("SELECT " + choice + " FROM typed WHERE id IN (5, 69, 70)"))
        .containsExactly("up to 5", "up to 69", "null");
    assertThat(database.rows("SELECT COUNT(*) FROM typed WHERE " + alternatives))
        .containsExactly("70");
  }

  /** A plan that has been quick is tried on the caller's thread first. */
  @Test
  void aQuickQueryMayTurnOutLargeOrFaulty() throws SQLException {
    String sql =
        "SELECT 1000 / (a.id - 100), b.k FROM typed a, typed b, typed c WHERE a.id BETWEEN %d AND"
            + " %d AND b.id < %d AND c.id < %3$d";
    for (String other : List.of(sql.formatted(99, 101, 2), sql.formatted(1, 4, EVENTS))) {
      for (int run = 0; run < 50; run++) {
        assertThat(database.rows(sql.formatted(run, run, 1))).hasSize(1);
      }
      assertAgrees(other);
    }
  }

  @Test
  void eachRunHasItsOwnTime() throws SQLException {
    for (String rest :
        List.of(
            "",
            " FROM (VALUES (1)) WHERE NOW() > TIMESTAMP '2000-01-01 00:00:00'",
            " FROM typed WHERE ts < NOW() LIMIT 1")) {
      for (int run = 0; run < 3; run++) {
        long before = System.currentTimeMillis() + 1;
        while (System.currentTimeMillis() < before) {
          Thread.onSpinWait();
        }
        assertThat(Long.parseLong(database.rows("SELECT UNIX_MILLIS(NOW())" + rest).get(0)))
            .isBetween(before, System.currentTimeMillis());
      }
    }
  }

  @Test
  void aChangedCatalogDropsItsPlans() throws SQLException {
    try (Database own = new Database()) {
      for (String type : List.of("BIGINT", "FLOAT")) {
        own.run(
            "CREATE STREAM s (v " + type + ") WITH (TYPE='memory', RETAIN=9)",
            "INSERT INTO s VALUES (3)");
        assertThat(own.rows("SELECT v / 2 FROM s WHERE v > 1"))
            .containsExactly(type.equals("FLOAT") ? "1.5" : "1");
        try (PreparedStatement prepared = own.connection().prepareStatement("SELECT v FROM s")) {
          assertThat(prepared.getMetaData().getColumnType(1))
              .isEqualTo(type.equals("FLOAT") ? Types.DOUBLE : Types.BIGINT);
        }
        own.run("DROP STREAM s");
        own.assertRefused("42704", "SELECT v / 2 FROM s WHERE v > 1");
      }
    }
  }

  private static void assertAgrees(String sql, Object... parameters) {
    assertThat(outcome(sql, parameters))
        .as("%s with %s", sql, Arrays.toString(parameters))
        .isEqualTo(outcome(sql + UNCACHED, parameters));
  }

  /** The columns, the rows and the first warning, or the error. */
  private static List<?> outcome(String sql, Object[] parameters) {
    try (Statement statement =
        parameters.length == 0
            ? database.connection().createStatement()
            : database.connection().prepareStatement(sql)) {
      for (int index = 0; index < parameters.length; index++) {
        ((PreparedStatement) statement).setObject(index + 1, parameters[index]);
      }
      ResultSet result =
          parameters.length == 0
              ? statement.executeQuery(sql)
              : ((PreparedStatement) statement).executeQuery();
      return List.of(
          Results.columns(result.getMetaData()),
          Results.rest(result),
          Results.warnings(result).stream().limit(1).toList());
    } catch (SQLException e) {
      return List.of(e.getSQLState(), e.getMessage());
    }
  }
}
