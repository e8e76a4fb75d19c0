package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.Results;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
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

  private static String rows(Random random) {
    Supplier<String> value = () -> random.nextInt(6) == 0 ? "NULL" : "" + random.nextInt(5);
    return Stream.generate(() -> "(%s, %s, %s)".formatted(value.get(), value.get(), value.get()))
        .limit(1 + random.nextInt(9))
        .collect(Collectors.joining(", "));
  }
}
