package io.sluice.tck.sql;

import io.sluice.jdbc.Appender;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Random;

/** Writes random queries that sort, group, join or rank the rows of a stream {@code s}. */
final class RandomHolders {
  static final String COLUMNS = "id, ts, k, t, x, a, b";

  private final Random random;
  private final int rows;

  RandomHolders(Random random, int rows) {
    this.random = random;
    this.rows = rows;
  }

  /** The same query on the schemaless twin, in which {@code a} has values of several kinds. */
  static String schemaless(String sql) {
    return sql.replaceAll("\\bs\\b", "loose");
  }

  /** Half of all rows have one {@code k}. Times ascend, but for ties and a few late rows. */
  void load(Database database) throws SQLException {
    String options = " WITH (TYPE='memory', TIMESTAMP='ts', RETAIN=" + rows + ")";
    database.run(
        "CREATE STREAM s (id BIGINT, ts DATETIME, k BIGINT, t STRING, x FLOAT, a INT, b BOOLEAN)"
            + options,
        "CREATE STREAM loose ()" + options);
    try (Appender typed = database.appender("s");
        Appender loose = database.appender("loose")) {
      for (long id = 0; id < rows; id++) {
        long time =
            1000 * (1_000_000 + id / 3 - (random.nextInt(50) == 0 ? random.nextInt(9000) : 0));
        Object k = orNull(random.nextBoolean() ? 7L : random.nextInt(rows / 4) - 50L);
        Object t =
            orNull(
                (random.nextInt(9) == 0 ? "a text that is not short " : "d") + random.nextInt(300));
        Object x = orNull((random.nextInt(rows) - 20) / 10.0);
        Object a = orNull(random.nextInt(200));
        Object b = orNull(random.nextBoolean());
        typed
            .append(id)
            .append(Instant.ofEpochMilli(time))
            .append(k)
            .append(t)
            .append(x)
            .append(a)
            .append(b)
            .endRow();
        Object mixed =
            switch (random.nextInt(40)) {
              case 0 -> "\"odd" + random.nextInt(3) + "\"";
              case 1, 2, 3 -> random.nextInt(400) / 2.0;
              default -> a;
            };
        loose
            .append(
                "{\"id\":"
                    + id
                    + ",\"ts\":"
                    + time
                    + ",\"k\":"
                    + k
                    + ",\"t\":"
                    + (t == null ? null : "\"" + t + "\"")
                    + ",\"x\":"
                    + x
                    + ",\"a\":"
                    + mixed
                    + ",\"b\":"
                    + b
                    + "}")
            .endRow();
      }
    }
  }

  String sort() {
    return "SELECT id, %s AS c FROM s%s ORDER BY %s%s"
        .formatted(
            column(), where(), order(), oneOf("", "", " LIMIT " + (1 + random.nextInt(rows))));
  }

  String grouping() {
    String first = oneOf("k", "t", "x", "a", "id / 2");
    String second = oneOf("b", "MOD(id, 3)", "FLOOR(rowtime TO MINUTE)");
    String calls = aggregate() + ", " + aggregate();
    return switch (random.nextInt(6)) {
      case 0 ->
          "SELECT %s, %s, %s FROM s GROUP BY ROLLUP(%1$s, %2$s)"
              .formatted(first, second, small() + ", " + small());
      case 1 -> "SELECT %s, %s FROM s%s".formatted(small(), small(), where());
      case 2 ->
          "SELECT window_start, window_end, %s, %s FROM TABLE(TUMBLE(TABLE s, DESCRIPTOR(ts), INTERVAL '1' MINUTE)) GROUP BY 1, 2, 3"
              .formatted(first, calls);
      case 3 -> "SELECT %s, %s, %s FROM s%s GROUP BY 1, 2".formatted(first, second, calls, where());
      default -> "SELECT %s, %s FROM s WHERE k <> 7 GROUP BY 1".formatted(first, calls);
    };
  }

  String setOperation() {
    String columns = oneOf("k", "x", "t, b", "a, t", "id / 2");
    return random.nextInt(4) == 0
        ? "SELECT DISTINCT %s FROM s".formatted(columns)
        : "SELECT %s FROM s%s %s SELECT %1$s FROM s%s"
            .formatted(
                columns,
                where(),
                oneOf("UNION", "INTERSECT", "EXCEPT", "INTERSECT ALL", "EXCEPT ALL"),
                where());
  }

  String join() {
    String few = "(SELECT %s FROM s WHERE MOD(id, %d) = 1)".formatted(COLUMNS, rows / 12);
    String type = oneOf("INNER", "LEFT", "RIGHT", "FULL");
    String from =
        switch (random.nextInt(4)) {
          case 0 ->
              "s l %s JOIN s r ON %s"
                  .formatted(
                      type, oneOf("l.x = r.x", "l.id = r.id + 9 AND l.b = r.b", "l.k = r.id"));
          case 1 ->
              "%s l %s JOIN s r ON l.k = r.k%s"
                  .formatted(few, type, oneOf("", " AND l.x > r.x + 99"));
          case 2 -> "%s l %s JOIN s r ON l.x < r.x - %d".formatted(few, type, rows / 20);
          default ->
              "s l %sASOF JOIN s r MATCH_CONDITION l.%s %s r.%2$s ON l.%s = r.%4$s"
                  .formatted(
                      oneOf("", "LEFT "),
                      oneOf("ts", "x"),
                      oneOf("<", "<=", ">", ">="),
                      oneOf("k", "b", "t"));
        };
    return "SELECT l.id, r.id, r.%s FROM %s".formatted(column(), from);
  }

  String over() {
    String partition = oneOf("", "PARTITION BY " + column());
    String window = " OVER (" + partition + " ORDER BY " + order();
    String call =
        oneOf(
            oneOf("ROW_NUMBER()", "RANK()", "DENSE_RANK()", "CUME_DIST()", "NTILE(7)") + window,
            "%s(%s, %d)%s"
                    .formatted(
                        oneOf("LAG", "LEAD"),
                        column(),
                        random.nextInt(rows / 2),
                        oneOf("", " IGNORE NULLS"))
                + window,
            oneOf("SUM(x)", "COUNT(t)", "MAX(t)", "NTH_VALUE(x, 3)", "NTH_VALUE(t, 2) IGNORE NULLS")
                + window
                + oneOf(
                    "",
                    " ROWS BETWEEN 20 PRECEDING AND 9 FOLLOWING",
                    " ROWS BETWEEN 2 PRECEDING AND 2 FOLLOWING EXCLUDE TIES"),
            "AVG(x)" + window + " ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
            "SUM(k) OVER (%s ORDER BY x%s RANGE BETWEEN 30 PRECEDING AND 5 FOLLOWING"
                .formatted(partition, direction()),
            oneOf("SUM(x)", "LAG(x)") + " OVER (" + partition);
    return "SELECT id, %s) FROM s%s".formatted(call, where());
  }

  /** The rows with their number in a partition, as the column {@code n}. */
  String numbered() {
    return "SELECT id, t, ROW_NUMBER() OVER (%s%s) AS n FROM s%s"
        .formatted(
            oneOf("", "PARTITION BY " + column(), "PARTITION BY t, b"),
            oneOf("", " ORDER BY " + order(), " ORDER BY ts DESC"),
            where());
  }

  String order() {
    return column() + direction() + oneOf("", ", " + column() + direction());
  }

  String column() {
    return oneOf("id", "ts", "k", "t", "x", "a", "b");
  }

  String where() {
    return oneOf("", "", " WHERE b", " WHERE id > " + random.nextInt(rows / 2), " WHERE t <> 'd5'");
  }

  String oneOf(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private String aggregate() {
    return random.nextInt(4) == 0
        ? oneOf("CARDINALITY(COLLECT(b))", "LAST_VALUE(t)", "ARG_MAX(id, x)", "SUM(DISTINCT a)")
        : small();
  }

  /** One that spills even within a single group. */
  private String small() {
    return oneOf(
        "COUNT(*)",
        "SUM(k)",
        "AVG(x)",
        "SUM(a)",
        "MIN(t)",
        "MAX(x)",
        "STDDEV_POP(x)",
        "COUNT(DISTINCT " + column() + ")",
        "SUM(DISTINCT x)",
        "MEDIAN(" + oneOf("x", "k", "a") + ")",
        "MODE(" + column() + ")",
        "PERCENTILE_DISC(0.3) WITHIN GROUP (ORDER BY t DESC)");
  }

  private String direction() {
    return oneOf("", " DESC") + oneOf("", "", " NULLS FIRST");
  }

  private Object orNull(Object value) {
    return random.nextInt(20) == 0 ? null : value;
  }
}
