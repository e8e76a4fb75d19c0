package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.spi.DataType;
import io.sluice.planner.function.FunctionDescription;
import io.sluice.planner.function.FunctionDescriptions;
import io.sluice.planner.function.Functions;
import io.sluice.tck.Results;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;

/**
 * Calls every function and operator with values of every type, typed and schemaless. Each gives
 * rows or an error that a user can read. {@code -Dfuzz.scale=100} tries all pairs.
 */
@ResourceLock(Fuzzing.PROCESSOR)
class FunctionTypesTest {
  private static final int SHARE = 100;

  private static final String TYPED =
      """
      CREATE STREAM typed (b BOOLEAN, y TINYINT, i INT, n BIGINT, f FLOAT, d DECIMAL(6, 2), t STRING, x BYTEA, ts DATETIME,
        dt DATE, tm TIME, a ARRAY(INT), fs ARRAY(FLOAT), tx ARRAY(STRING), xs ARRAY(BYTEA), ds ARRAY(DATETIME), aa ARRAY(ARRAY(INT)),
        o STRUCT(k INT), os ARRAY(STRUCT(k INT)), dc ARRAY(DECIMAL(4, 2))) WITH (TYPE='memory', RETAIN=9)\
      """;

  private static final String TYPED_ROWS =
      """
      INSERT INTO typed VALUES (TRUE, 2, 3, 7, 2.25, 1.5, 'ab', x'4142', 1709647629123, DATE '2024-03-05', TIME '14:07:09',
        ARRAY[3, NULL, 1], ARRAY[1.5e0, 2e0], ARRAY['b', 'a'], ARRAY[x'41'], ARRAY[TIMESTAMP '2024-03-05 14:07:09'],
        ARRAY[ARRAY[2], ARRAY[1]], ROW(1), ARRAY[ROW(2), ROW(1)], ARRAY[1.5]), (%s)\
      """
          .formatted(String.join(", ", Collections.nCopies(20, "NULL")));

  /** What the one schemaless field holds, row by row. */
  private static final List<String> JSON =
      List.of(
          "7",
          "-2.5",
          "1e300",
          "true",
          "null",
          "\"ab\"",
          "\"\"",
          "\"2024-03-05T14:07:09Z\"",
          "[]",
          "[20, 20.5, null]",
          "[1, \"a\", true]",
          "[{\"k\": 2}, {\"k\": 1}]",
          "[[2], [1.5]]",
          "{\"k\": 1}");

  private static final List<String> VALUES =
      List.of(
          "v",
          "b",
          "y",
          "i",
          "n",
          "f",
          "d",
          "t",
          "x",
          "ts",
          "dt",
          "tm",
          "a",
          "fs",
          "tx",
          "xs",
          "ds",
          "aa",
          "o",
          "os",
          "dc",
          "NULL",
          "-1",
          "0",
          "1.5",
          "''",
          "'('",
          "x'00'",
          "9223372036854775807",
          "INTERVAL '1' DAY");

  /** Each {@code $} is tried with every value, while the others hold the one named after them. */
  private static final String OPERATORS =
      """
      $n + $n; $n - $n; $ts - $ts; $n * $n; $n / $n; $n % $n; - $n; $t || $t; $a || $a; NOT $b; $b AND $b; $b IS TRUE; $n IS NULL
      $n = $n; $v = $v; $t < $t; $v >= $v; $a = $a; $a < $a; $o < $o; $ts > $ts; $v IS DISTINCT FROM $v; $n BETWEEN $n AND $f; $n IN ($n, $f)
      $n = ANY($a); $v < ALL($v); $t LIKE $t; $t SIMILAR TO $t; $ts + INTERVAL '1' DAY; $n * INTERVAL '1' DAY; $ts AT TIME ZONE $'UTC'
      CASE WHEN $b THEN $n ELSE $v END; CASE $n WHEN $n THEN 1 END; ARRAY[$n, $n]; ARRAY[$v, $v]; ROW($n, $v); $a[$i]; $v[$v]; ($o).k; $t IS JSON
      CAST($n AS BOOLEAN); CAST($n AS INT); CAST($n AS FLOAT); CAST($n AS DECIMAL(9, 2)); CAST($n AS STRING); CAST($n AS BYTEA)
      CAST($n AS DATETIME); CAST($n AS DATE); CAST($n AS TIME); CAST($n AS ARRAY(STRING)); CAST($n AS STRUCT(k INT)); TRY_CAST($n AS INT)
      EXTRACT(HOUR FROM $ts); EXTRACT(DOY FROM $ts); FLOOR($ts TO DAY); CEIL($ts TO MONTH); DATE_TRUNC('hour', $ts)
      TIMESTAMPADD(DAY, $i, $ts); TIMESTAMPDIFF(DAY, $ts, $ts); TIMESTAMPDIFF(MONTH, $ts, $ts); POSITION($t IN $t); OVERLAY($t PLACING $t FROM $i)
      TRIM($'a' FROM $t); JSON_OBJECT($t : $n); JSON_ARRAY($n); JSON_VALUE($t, $t); JSON_QUERY($t, $t); JSON_EXISTS($t, $t)
      DATE_BIN(INTERVAL '1' HOUR, $ts, $ts); SEQUENCE($ts, $ts, INTERVAL '1' MONTH); SEQUENCE($i, $i); ACC_SUM($n, $b, $b); CHANGED_COLS('', TRUE, $n)
      OBJECT_CONSTRUCT($t, $n); OBJECT_CONCAT($o, $o); ERASE($o, $t); OBJECT($tx, $a); JSON_PATH_QUERY($o, $t)
      LISTAGG($t, $t); APPROX_PERCENTILE($n, 0.5); PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY $n); CORR($n, $f); ARG_MAX($n, $n)
      LAG($n, 1, $v) OVER (ORDER BY i); SUM($n) OVER (ORDER BY $n); COUNT(DISTINCT $n); (SELECT COUNT(*) FROM UNNEST($a)); ARRAY(SELECT $n)\
      """;

  private static final Pattern PLACE = Pattern.compile("\\$('[^']*'|\\w+)");

  /** Those that have syntax of their own, or take only literals in some place. */
  private static final Pattern AMONG_OPERATORS =
      Pattern.compile(
          ".*CAST|EXTRACT|DATE_TRUNC|TIMESTAMP(ADD|DIFF)|POSITION|OVERLAY|JSON_(OBJECT|ARRAY|VALUE|QUERY|EXISTS)|META|GROUPING|DATE_BIN|CHANGED_COLS|OBJECT(_.*)?|PERCENTILE.*");

  @Test
  void everyCallGivesRowsOrAnErrorInTheUsersTerms() throws Exception {
    List<String> calls = new ArrayList<>(calls());
    Collections.shuffle(calls, Fuzzing.random(1));
    List<String> faults = new ArrayList<>();
    try (Database database = new Database()) {
      database.run(TYPED, TYPED_ROWS, "CREATE STREAM raw () WITH (TYPE='memory', RETAIN=99)");
      for (String json : JSON) {
        database.run("INSERT INTO raw VALUES ('{\"v\": " + json + "}')");
      }
      for (String call :
          calls.subList(0, Math.min(calls.size(), Fuzzing.rounds(calls.size() / SHARE + 1)))) {
        String sql =
            "SELECT %s FROM typed%s".formatted(call, call.matches(".*\\bv\\b.*") ? ", raw" : "");
        try (ResultSet result = database.query(sql)) {
          Results.rest(result);
          Results.warnings(result).stream()
              .filter(warning -> !isClean(warning))
              .findFirst()
              .ifPresent(warning -> faults.add(call + " warned " + warning));
        } catch (ClassCastException e) {
          faults.add(call + " gave a value of another type than its column's");
        } catch (SQLException e) {
          if (!Messages.isClean(e) || !isClean(e.getMessage())) {
            faults.add(call + " failed " + e.getMessage());
          }
        }
      }
    }
    Collections.sort(faults);
    assertThat(String.join("\n", faults)).isEmpty();
  }

  private static boolean isClean(String message) {
    return Messages.isClean(message) && !message.contains("cannot be compiled");
  }

  private static Set<String> calls() {
    List<String> forms = new ArrayList<>(List.of(OPERATORS.split("; |\n")));
    for (FunctionDescription function :
        FunctionDescriptions.of(new Functions(FunctionTypesTest.class.getClassLoader()))) {
      if (!AMONG_OPERATORS.matcher(function.name()).matches()) {
        forms.addAll(formsOf(function));
      }
    }
    Set<String> calls = new LinkedHashSet<>();
    for (String form : forms) {
      for (MatchResult place : PLACE.matcher(form).results().toList()) {
        for (String value : VALUES) {
          calls.add(
              PLACE
                  .matcher(form)
                  .replaceAll(each -> each.start() == place.start() ? value : each.group(1)));
        }
      }
    }
    return calls;
  }

  /** With all its parameters, and if it takes arrays, with a schemaless one too. */
  private static List<String> formsOf(FunctionDescription function) {
    List<String> arguments =
        new ArrayList<>(function.parameters().stream().map(FunctionTypesTest::usualValue).toList());
    if (function.variadic() && !function.aggregate()) {
      arguments.add(arguments.get(arguments.size() - 1));
    }
    String form = function.name() + "(" + String.join(", ", arguments) + ")";
    return List.of(form, form.replace("$a", "$v"));
  }

  private static String usualValue(DataType type) {
    return switch (type.kind()) {
      case STRING -> "$t";
      case DATETIME -> "$ts";
      case ARRAY -> "$a";
      case BOOLEAN -> "$b";
      default -> "$i";
    };
  }
}
