package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.Results;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Comparisons of rows, against SQL's definition, for all rows of three values with NULLs. */
class RowComparisonsTest {
  private static final List<@Nullable Integer> VALUES = Arrays.asList(null, 0, 1);

  @ParameterizedTest
  @ValueSource(strings = {"id INT, a INT, b INT, c INT", ""})
  void rowsCompareAsInSql(String columns) throws SQLException {
    try (Database database = new Database()) {
      database.run("CREATE STREAM s (%s) WITH (TYPE='memory', RETAIN=99)".formatted(columns));
      database.run(
          IntStream.range(0, 27)
              .mapToObj(
                  id -> "(%d, %s)".formatted(id, row(id).toString().replaceAll("[\\[\\]]", "")))
              .collect(Collectors.joining(", ", "INSERT INTO s (id, a, b, c) VALUES ", "")));
      List<String> expected = new ArrayList<>();
      for (int pair = 0; pair < 27 * 27; pair++) {
        List<@Nullable Integer> left = row(pair / 27);
        List<@Nullable Integer> right = row(pair % 27);
        Integer order = order(left, right);
        Boolean equal = equal(left, right);
        expected.add(
            (order == null
                    ? "null|null|null|null"
                    : "%s|%s|%s|%s".formatted(order < 0, order <= 0, order > 0, order >= 0))
                + (equal == null ? "|null|null|" : "|%s|%s|".formatted(equal, !equal))
                + !left.equals(right));
      }
      String tests =
          Stream.of("<", "<=", ">", ">=", "=", "<>", "IS DISTINCT FROM")
              .map("(x.a, x.b, x.c) %s (y.a, y.b, y.c)"::formatted)
              .collect(Collectors.joining(", "));
      assertThat(database.rows("SELECT " + tests + " FROM s x, s y ORDER BY x.id, y.id"))
          .isEqualTo(expected);
    }
  }

  @Test
  void aKeysetPagesWithParameters() throws SQLException {
    try (Database database = new Database()) {
      database.run(
          "CREATE TABLE t (a BIGINT, b STRING, PRIMARY KEY (a, b))",
          "INSERT INTO t VALUES (1, 'x'), (1, 'y'), (2, 'a'), (3, 'x')");
      assertThat(database.rows("EXPLAIN SELECT * FROM t WHERE (a, b) > (2, 'a')").toString())
          .contains("reading only a");
      try (PreparedStatement page =
          database
              .connection()
              .prepareStatement("SELECT * FROM t WHERE (a, b) > (?, ?) ORDER BY a, b LIMIT 2")) {
        assertThat(after(page, 0L, "")).containsExactly("1|x", "1|y");
        assertThat(after(page, 1L, "x")).containsExactly("1|y", "2|a");
        assertThat(after(page, 1L, null)).containsExactly("2|a", "3|x");
        assertThat(after(page, 3L, "x")).isEmpty();
      }
      try (PreparedStatement among =
          database
              .connection()
              .prepareStatement("SELECT * FROM t WHERE (a, b) IN ((?, ?), (9, 'z'))")) {
        assertThat(after(among, 1L, "y")).containsExactly("1|y");
        assertThat(after(among, 2L, "a")).containsExactly("2|a");
        assertThat(after(among, 2L, null)).isEmpty();
      }
    }
  }

  @Test
  void comparisonsThatDoubleAtEachLevelAreRefused() throws SQLException {
    String test = "TRUE";
    for (int level = 0; level < 40; level++) {
      test = "(%s, 1) > (TRUE, 0)".formatted(test);
    }
    try (Database database = new Database()) {
      database.assertRefused("54000", "SELECT " + test);
    }
  }

  private static List<String> after(PreparedStatement query, Long a, @Nullable String b)
      throws SQLException {
    query.setObject(1, a);
    query.setString(2, b);
    try (ResultSet result = query.executeQuery()) {
      return Results.rest(result);
    }
  }

  private static List<@Nullable Integer> row(int id) {
    return Arrays.asList(VALUES.get(id / 9), VALUES.get(id / 3 % 3), VALUES.get(id % 3));
  }

  /** The first pair that is not equal decides, and leaves it unknown if it has a NULL. */
  private static @Nullable Integer order(
      List<@Nullable Integer> left, List<@Nullable Integer> right) {
    for (int column = 0; column < left.size(); column++) {
      Integer one = left.get(column);
      Integer other = right.get(column);
      if (one == null || other == null) {
        return null;
      }
      if (!one.equals(other)) {
        return one - other;
      }
    }
    return 0;
  }

  private static @Nullable Boolean equal(
      List<@Nullable Integer> left, List<@Nullable Integer> right) {
    boolean known = true;
    for (int column = 0; column < left.size(); column++) {
      Integer one = left.get(column);
      Integer other = right.get(column);
      if (one == null || other == null) {
        known = false;
      } else if (!one.equals(other)) {
        return false;
      }
    }
    return known ? true : null;
  }
}
