package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.Results;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever the types, a join pairs just the rows for which {@code =} is true in a filter. */
class JoinEqualityTest {
  private static final String NAN = "CAST('NaN' AS FLOAT)";

  static Stream<Arguments> pairs() {
    return Stream.of(
        schemaless(
            "DATE",
            "DATE '2024-01-02'",
            4,
            "\"2024-01-02\"",
            "\"2024-01-02 00:00:00\"",
            "\"2024-01-02T01:00:00+01:00\"",
            "1704153600000",
            "\"2024-01-02T10:00:00\"",
            "\"soon\""),
        schemaless(
            "TIME",
            "TIME '10:30:00'",
            3,
            "\"10:30\"",
            "\"10:30:00\"",
            "\"10:30:00.000\"",
            "\"10:30:01\""),
        schemaless("BYTEA", "X'41'", 2, "\"QQ==\"", "\"QQ\"", "\"Qg==\""),
        schemaless("DATETIME", "1704153600000", 2, "\"2024-01-02\"", "1704153600000", "1"),
        schemaless("DECIMAL(5, 2)", "2.00", 2, "2", "2.0", "2.01"),
        typed("FLOAT", NAN, "1e0"),
        typed("ARRAY(FLOAT)", "ARRAY[1e0, " + NAN + "]", "ARRAY[1e0, 2e0]"),
        typed("STRUCT(x FLOAT, y INT)", "ROW(" + NAN + ", 1)", "ROW(1e0, 1)"),
        typed("ARRAY(STRUCT(x FLOAT, y INT))", "ARRAY[ROW(" + NAN + ", 1)]", "ARRAY[ROW(1e0, 1)]"));
  }

  /** So many of the first JSON values equal the typed one. */
  private static Arguments schemaless(String type, String typed, int equal, String... json) {
    return Arguments.of(
        type,
        "",
        IntStream.range(0, json.length)
            .mapToObj(id -> "('{\"id\": %d, \"v\": %s}')".formatted(id, json[id]))
            .collect(Collectors.joining(", ")),
        "(" + typed + ")",
        IntStream.range(0, equal).mapToObj(String::valueOf).toList());
  }

  private static Arguments typed(String type, String withNan, String other) {
    return Arguments.of(
        type,
        "id BIGINT, v " + type,
        "(0, %s), (1, %s)".formatted(withNan, other),
        "(%s), (%s)".formatted(withNan, other),
        List.of("1"));
  }

  @ParameterizedTest
  @MethodSource("pairs")
  void everyJoinAgreesWithTheFilter(
      String type, String columns, String left, String right, List<String> equal)
      throws SQLException {
    try (Database database = new Database()) {
      database.run(
          "CREATE STREAM a (%s) WITH (TYPE='memory', RETAIN=100)".formatted(columns),
          "CREATE STREAM b (v %s) WITH (TYPE='memory', RETAIN=100)".formatted(type));
      List<ResultSet> continuous = new ArrayList<>();
      for (String from :
          List.of(
              "a JOIN b ON a.v = b.v",
              "b JOIN a ON b.v = a.v AND a.rowtime BETWEEN b.rowtime - INTERVAL '1' DAY AND"
                  + " b.rowtime + INTERVAL '1' DAY")) {
        continuous.add(database.query("SELECT STREAM a.id FROM " + from));
      }
      database.run("CREATE TABLE t (v %s)".formatted(type), "INSERT INTO t VALUES " + right);
      continuous.add(database.query("SELECT STREAM a.id FROM a JOIN t ON a.v = t.v"));
      database.run("INSERT INTO a VALUES " + left, "INSERT INTO b VALUES " + right);
      for (String plain :
          List.of(
              "a, b WHERE (a.v = b.v) IS TRUE",
              "a JOIN b ON a.v = b.v",
              // IN would take a STRUCT for a row of values.
              "a WHERE %s IN (SELECT %1$s FROM b)"
                  .formatted(type.startsWith("STRUCT") ? "ARRAY[v]" : "v"),
              "a WHERE EXISTS (SELECT 1 FROM b WHERE b.v = a.v)")) {
        assertThat(database.rows("SELECT a.id FROM " + plain)).as(plain).isEqualTo(equal);
      }
      if (!columns.isEmpty()) {
        assertThat(database.rows("SELECT a.id FROM a JOIN b ON a.v IS NOT DISTINCT FROM b.v"))
            .containsExactly("0", "1");
        assertThat(database.rows("SELECT v = v, v <> v, v IS DISTINCT FROM v FROM a"))
            .containsExactly("false|true|false", "true|false|false");
      }
      database.run("ADVANCE STREAM a TO END", "ADVANCE STREAM b TO END");
      for (ResultSet pairs : continuous) {
        assertThat(Results.rest(pairs)).containsExactlyInAnyOrderElementsOf(equal);
      }
    }
  }
}
