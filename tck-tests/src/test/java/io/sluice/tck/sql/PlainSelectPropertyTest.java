package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.Results;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;

/** Random plain SELECTs give the rows that H2 gives. */
@ResourceLock(Fuzzing.PROCESSOR)
class PlainSelectPropertyTest {
  private static final int QUERIES_PER_DATABASE = 20;

  @Test
  void randomQueriesAgreeWithH2() throws SQLException {
    for (int seed = 0; seed < Fuzzing.rounds(4); seed++) {
      Random random = Fuzzing.random(seed);
      try (Database sluice = new Database();
          Connection reference = DriverManager.getConnection("jdbc:h2:mem:");
          Statement h2 = reference.createStatement()) {
        StringBuilder data = new StringBuilder();
        for (String table : List.of("a", "b", "c")) {
          String columns = table + " (k BIGINT, x BIGINT, y INT)";
          String insert = "INSERT INTO " + table + " VALUES " + rows(random);
          sluice.run("CREATE STREAM " + columns + " WITH (TYPE='memory', RETAIN=100)", insert);
          h2.execute("CREATE TABLE " + columns);
          h2.execute(insert);
          data.append(insert).append('\n');
        }
        for (int round = 0; round < QUERIES_PER_DATABASE; round++) {
          RandomSelects selects = new RandomSelects(random);
          String sql =
              "SELECT * FROM (%s) q ORDER BY %s"
                  .formatted(selects.query(2, List.of()), selects.fullOrder(""));

          assertThat(sluice.rows(sql))
              .as("%s%s", data, sql)
              .isEqualTo(Results.rest(h2.executeQuery(sql)));
        }
      }
    }
  }

  /** The table c is large enough for joins to be ordered by size. */
  @Test
  void reorderedJoinsAgreeWithH2() throws SQLException {
    Random random = Fuzzing.random(0);
    try (Database sluice = new Database();
        Connection reference = DriverManager.getConnection("jdbc:h2:mem:");
        Statement h2 = reference.createStatement()) {
      List<String> tables = Arrays.asList("a", "b", "c");
      for (String table : tables) {
        String columns = table + " (k BIGINT, x BIGINT, y INT)";
        String insert =
            Stream.generate(() -> rows(random))
                .limit(table.equals("c") ? 300 : 3)
                .collect(Collectors.joining(", ", "INSERT INTO " + table + " VALUES ", ""));
        sluice.run("CREATE STREAM " + columns + " WITH (TYPE='memory', RETAIN=10000)", insert);
        h2.execute("CREATE TABLE " + columns);
        h2.execute(insert);
      }
      Function<String, String> column =
          table -> table + "." + List.of("k", "x", "y").get(random.nextInt(3));
      Supplier<String> test =
          () ->
              column.apply(tables.get(random.nextInt(3)))
                  + List.of(" = ", " < ", " >= ").get(random.nextInt(3))
                  + random.nextInt(5);
      Supplier<String> join =
          () -> List.of("JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN").get(random.nextInt(4));
      for (int round = 0; round < Fuzzing.rounds(12); round++) {
        Collections.shuffle(tables, random);
        String key =
            column.apply(tables.get(random.nextInt(2))) + " = " + column.apply(tables.get(2));
        String sql =
            "SELECT COUNT(*), SUM(a.x), SUM(b.y), SUM(c.k) FROM %s %s %s ON %s = %s %s %s ON (%s AND %s) OR (%s AND %s) WHERE %s"
                .formatted(
                    tables.get(0),
                    join.get(),
                    tables.get(1),
                    column.apply(tables.get(0)),
                    column.apply(tables.get(1)),
                    join.get(),
                    tables.get(2),
                    key,
                    test.get(),
                    test.get(),
                    key,
                    test.get());
        assertThat(sluice.rows(sql)).as(sql).isEqualTo(Results.rest(h2.executeQuery(sql)));
      }
      String sql =
          "SELECT COUNT(*), SUM(a.y), SUM(c.y) FROM a LEFT JOIN c ON a.k IS NOT DISTINCT FROM c.y"
              + " AND (a.x = c.x OR (a.x IS NULL AND c.x IS NULL))";
      assertThat(sluice.rows(sql)).isEqualTo(Results.rest(h2.executeQuery(sql)));
    }
  }

  @Test
  void theSizesOfAJoinsSidesChangeNoUnnamedOrder() throws SQLException {
    try (Database database = new Database()) {
      database.run(
          "CREATE STREAM few (k INT) WITH (TYPE='memory', RETAIN=9)",
          "CREATE STREAM many (k INT) WITH (TYPE='memory', RETAIN=9999)",
          "INSERT INTO few VALUES (3), (1), (2)",
          IntStream.range(0, 1000)
              .mapToObj(k -> "(" + k + ")")
              .collect(Collectors.joining(", ", "INSERT INTO many VALUES ", "")));
      String from = " FROM few JOIN many USING (k)";
      assertThat(database.rows("SELECT FIRST_VALUE(k), LAST_VALUE(k)" + from))
          .containsExactly("3|2");
      assertThat(database.rows("SELECT k, LAG(k, 1, 0) OVER ()" + from))
          .containsExactly("3|0", "1|3", "2|1");
    }
  }

  private static String rows(Random random) {
    Supplier<String> value = () -> random.nextInt(6) == 0 ? "NULL" : "" + random.nextInt(5);
    return Stream.generate(() -> "(%s, %s, %s)".formatted(value.get(), value.get(), value.get()))
        .limit(1 + random.nextInt(9))
        .collect(Collectors.joining(", "));
  }
}
