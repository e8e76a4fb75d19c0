package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.planner.function.BuiltInFunctions;
import io.sluice.tck.Results;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Known answers for every function, on typed columns and on schemaless fields. */
@ResourceLock(Fuzzing.PROCESSOR)
class FunctionsTest {
  private static final String COLUMNS =
      "n BIGINT, f FLOAT, t STRING, ts DATETIME, j STRING, b BOOLEAN, a ARRAY(BIGINT)";
  private static final String EVENTS =
      """
      INSERT INTO s (n, f, t, ts, j, b, a) VALUES
        (7, 2.25, 'Hello you', '2024-03-05T14:07:09.123Z', '{"k":"v","l":[1,2]}', TRUE, ARRAY[3, 1, NULL, 3]),
        (NULL, NULL, NULL, NULL, NULL, NULL, NULL)\
      """;

  private record Call(String selectList, String values, String valuesForNulls) {}

  static Stream<Arguments> cases() throws IOException {
    return calls().stream()
        .flatMap(call -> Stream.of(Arguments.of("typed", call), Arguments.of("schemaless", call)));
  }

  @ParameterizedTest(name = "{0} {1}")
  @MethodSource("cases")
  void aFunctionGivesItsKnownAnswer(String mode, Call call) throws SQLException {
    try (Database database = new Database()) {
      database.run(
          "CREATE STREAM s (%s) WITH (TYPE='memory')"
              .formatted(mode.equals("typed") ? COLUMNS : ""));
      ResultSet result = database.query("SELECT STREAM " + call.selectList() + " FROM s");
      database.run(EVENTS, "ADVANCE STREAM s TO END");

      List<String> rows = new ArrayList<>();
      while (result.next()) {
        rows.add(rounded(result));
      }
      String nulls = call.values().replaceAll("[^|]+", "null");
      assertThat(Results.warnings(result)).isEmpty();
      assertThat(rows)
          .isEqualTo(
              List.of(
                  call.values(), call.valuesForNulls().isEmpty() ? nulls : call.valuesForNulls()));
    }
  }

  @Test
  void theTableCallsEveryFunction() throws IOException {
    List<String> words =
        calls().stream().flatMap(call -> Stream.of(call.selectList().split("\\W+"))).toList();

    assertThat(
            BuiltInFunctions.table().getOperatorList().stream()
                .filter(operator -> operator instanceof SqlFunction && !operator.isAggregator())
                // Calcite knows TRANSLATE by its number of arguments.
                .map(operator -> operator.getName().replace("TRANSLATE3", "TRANSLATE"))
                .filter(name -> !words.contains(name)))
        .isEmpty();
  }

  private static String rounded(ResultSet result) throws SQLException {
    StringJoiner row = new StringJoiner("|");
    for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
      row.add(
          result.getObject(column) instanceof Double number
              ? Double.toString(Math.rint(number * 1e6) / 1e6)
              : result.getString(column));
    }
    return row.toString();
  }

  private static List<Call> calls() throws IOException {
    try (InputStream input = FunctionsTest.class.getResourceAsStream("functions.csv")) {
      return new String(input.readAllBytes(), StandardCharsets.UTF_8)
          .lines()
          .skip(1)
          .map(line -> line.split("; ?", -1))
          .map(cells -> new Call(cells[0], cells[1], cells[2]))
          .toList();
    }
  }
}
