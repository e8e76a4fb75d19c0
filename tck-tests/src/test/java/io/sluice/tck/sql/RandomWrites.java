package io.sluice.tck.sql;

import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Makes statements that change tables with the columns k, n, x and s, and that H2 reads as Sluice
 * does. H2 takes a MERGE row by row, so none has a source that repeats a key which it inserts.
 */
final class RandomWrites {
  static final List<String> TABLES = List.of("keyed", "pairs", "bag");

  static final List<String> DEFINITIONS =
      List.of(
          "CREATE TABLE keyed (k INT PRIMARY KEY, n BIGINT DEFAULT 7 NOT NULL, x INT, s"
              + " VARCHAR(99))",
          "CREATE TABLE pairs (k INT, n BIGINT DEFAULT 1 + 1, x INT, s VARCHAR(99) DEFAULT 'b',"
              + " PRIMARY KEY (s, k))",
          "CREATE TABLE bag (k INT, n BIGINT, x INT DEFAULT 3, s VARCHAR(99))");

  /** In a statement, $t is its table and $u any; $k, $v and $s are a key, a number and a text. */
  private static final List<String> STATEMENTS =
      List.of(
          "INSERT INTO $t VALUES ($k, $v, $v, $s)",
          "INSERT INTO $t VALUES ($k, $k, $v, $s), ($k, DEFAULT, $v, 'a')",
          "INSERT INTO $t (s, k) VALUES ($s, $k), (DEFAULT, $k), ('c', $k)",
          "INSERT INTO $t (k, x) VALUES ((SELECT COUNT(*) FROM $u) + $k, $v)",
          "INSERT INTO $t (k, x, s) SELECT k + $k, 12 / x, s FROM $u WHERE n = $k",
          "UPDATE $t SET x = $v, s = $s WHERE k = $k",
          "UPDATE $t SET n = MOD(n + x, 9), x = n WHERE x > $k OR s = $s",
          "UPDATE $t AS a SET k = MOD(a.k + $k, 20)",
          "UPDATE $t SET k = 12 - k, n = DEFAULT WHERE k <= 12",
          "UPDATE $t SET x = 12 / x WHERE k < $k",
          "UPDATE $t a SET x = (SELECT MAX(b.x) FROM $u b WHERE b.k < a.k) WHERE a.k > $k",
          "UPDATE $t SET n = CASE WHEN x IS NULL THEN $k ELSE x END WHERE s IN ('a', $s)",
          "DELETE FROM $t WHERE k = $k",
          "DELETE FROM $t WHERE x IS NULL AND k > $k",
          "DELETE FROM $t a WHERE a.x IN (SELECT b.k FROM $u b WHERE b.n > $k)",
          """
          MERGE INTO $t a USING (SELECT CAST($k AS INT) AS k, CAST($v AS INT) AS x) b ON a.k = b.k
          WHEN MATCHED THEN UPDATE SET x = b.x, s = $s
          WHEN NOT MATCHED THEN INSERT (k, x) VALUES (b.k, b.x)\
          """,
          """
          MERGE INTO $t a USING (SELECT k, MIN(x) AS x FROM $o GROUP BY k) b ON a.k = b.k
          WHEN MATCHED AND a.x = b.x THEN DELETE
          WHEN MATCHED AND b.x <> 0 THEN UPDATE SET x = 12 / b.x
          WHEN NOT MATCHED AND b.x > $k THEN INSERT VALUES (b.k, b.x, DEFAULT, 'c')
          WHEN NOT MATCHED AND b.x < 3 THEN INSERT (k, n) VALUES (b.k, 12 / b.x)\
          """,
          "MERGE INTO $t a USING $o b ON a.k = b.x WHEN MATCHED THEN UPDATE SET x = b.k");

  private static final Pattern VALUE = Pattern.compile("\\$[kvs]");

  /** A statement with a list of parameters for each of its runs. */
  record Write(String sql, List<List<Object>> batch) {}

  private final Random random;

  RandomWrites(Random random) {
    this.random = random;
  }

  Write next() {
    int table = random.nextInt(TABLES.size());
    int statement = random.nextInt(random.nextInt(4) == 0 ? 3 : STATEMENTS.size());
    // One partner for each table, so that statements recur and their kept plans are used.
    String other = TABLES.get((table + 1) % TABLES.size());
    String text =
        STATEMENTS
            .get(statement)
            .replace("$t", TABLES.get(table))
            .replace("$u", table == 0 ? TABLES.get(table) : other)
            .replace("$o", other);
    if (random.nextBoolean()) {
      return new Write(
          VALUE.matcher(text).replaceAll(place -> literal(value(place.group()))),
          List.of(List.of()));
    }
    return new Write(
        VALUE.matcher(text).replaceAll("?"),
        Stream.generate(
                () -> VALUE.matcher(text).results().map(place -> value(place.group())).toList())
            .limit(random.nextInt(4) == 0 ? 3 : 1)
            .toList());
  }

  private Object value(String place) {
    if (!place.equals("$k") && random.nextInt(6) == 0) {
      return null;
    }
    return switch (place) {
      case "$k" -> random.nextInt(14);
      case "$v" -> random.nextInt(9) - 1;
      default -> List.of("a", "b", "it's", "").get(random.nextInt(4));
    };
  }

  private static String literal(Object value) {
    return value instanceof String text
        ? "'" + text.replace("'", "''") + "'"
        : String.valueOf(value);
  }
}
