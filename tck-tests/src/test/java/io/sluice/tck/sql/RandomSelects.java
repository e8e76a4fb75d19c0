package io.sluice.tck.sql;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes random queries over the tables a, b and c, each of {@code (k, x, y)}, that mean the same
 * in Sluice and in H2. Whatever leaves rows out by their order sorts by all columns.
 */
final class RandomSelects {
  private static final List<String> COLUMNS = List.of("k", "x", "y");

  private final Random random;
  private int aliases;

  RandomSelects(Random random) {
    this.random = random;
  }

  /** A query with the columns k, x and y. */
  String query(int depth, List<String> outer) {
    return switch (depth == 0 ? 0 : random.nextInt(8)) {
      case 0, 1, 2 -> projection(depth, outer);
      case 3, 4 -> grouping(depth, outer);
      case 5 ->
          "(%s) %s (%s)"
              .formatted(
                  query(depth - 1, List.of()),
                  oneOf("UNION", "UNION ALL", "INTERSECT", "EXCEPT"),
                  query(depth - 1, List.of()));
      case 6 -> windowed(depth);
      default ->
          "SELECT * FROM (%s) %s ORDER BY %s OFFSET %d ROWS FETCH FIRST %d ROWS ONLY"
              .formatted(
                  query(depth - 1, List.of()),
                  alias(),
                  fullOrder(""),
                  random.nextInt(3),
                  1 + random.nextInt(5));
    };
  }

  String fullOrder(String qualifier) {
    List<String> keys = new ArrayList<>(COLUMNS);
    Collections.shuffle(keys, random);
    return keys.stream()
        .map(key -> qualifier + key + direction())
        .collect(Collectors.joining(", "));
  }

  private String projection(int depth, List<String> outer) {
    List<String> own = new ArrayList<>();
    String from = from(depth, own);
    List<String> all = Stream.concat(own.stream(), outer.stream()).toList();
    return "SELECT %s%s AS k, %s AS x, %s AS y FROM %s WHERE %s"
        .formatted(
            oneOf("", "", "DISTINCT "),
            column(own),
            value(depth, all),
            value(0, all),
            from,
            condition(depth, own, outer));
  }

  private String grouping(int depth, List<String> outer) {
    List<String> own = new ArrayList<>();
    String from = from(depth, own);
    String key = column(own);
    boolean grouped = random.nextInt(4) > 0;
    return "SELECT %s AS k, %s AS x, %s AS y FROM %s WHERE %s%s%s"
        .formatted(
            grouped ? key : "COUNT(*)",
            aggregate(own),
            aggregate(own),
            from,
            condition(depth - 1, own, outer),
            grouped ? " GROUP BY " + key : "",
            oneOf("", " HAVING " + aggregate(own) + " > 1"));
  }

  private String windowed(int depth) {
    String alias = alias();
    List<String> own = List.of(alias);
    String partition = oneOf("", "PARTITION BY " + column(own));
    String peers = " OVER (" + partition + " ORDER BY " + column(own) + direction();
    String strict = " OVER (" + partition + " ORDER BY " + fullOrder(alias + ".");
    String sum = oneOf("SUM", "MIN", "MAX", "COUNT") + "(" + column(own) + ")";
    String function =
        oneOf(
            oneOf("RANK()", "DENSE_RANK()") + peers,
            "CASE WHEN "
                + oneOf("CUME_DIST()", "PERCENT_RANK()")
                + peers
                + ") > 0.45 THEN 1 END + (0",
            oneOf("ROW_NUMBER()", "NTILE(3)") + strict,
            "%s(%s, %d, -1)".formatted(oneOf("LAG", "LEAD"), column(own), random.nextInt(3))
                + strict,
            oneOf("LAG", "LEAD") + "(" + column(own) + ") IGNORE NULLS" + strict,
            sum + peers + oneOf("", frame("RANGE")),
            sum + strict + frame("ROWS"),
            sum + " OVER (" + partition,
            oneOf("FIRST_VALUE(%s)", "LAST_VALUE(%s)", "NTH_VALUE(%s, 2)").formatted(column(own))
                + strict
                + frame("ROWS"));
    // Equal rows may take their places in either order, and give the same result.
    return "SELECT %s.k, %s) AS x, %1$s.y FROM %s %1$s".formatted(alias, function, table(depth));
  }

  private String frame(String unit) {
    List<String> bounds =
        List.of(
            "UNBOUNDED PRECEDING",
            "2 PRECEDING",
            "1 PRECEDING",
            "CURRENT ROW",
            "1 FOLLOWING",
            "3 FOLLOWING",
            "UNBOUNDED FOLLOWING");
    int from = random.nextInt(bounds.size() - 1);
    int to = random.nextInt(Math.max(from, 1), bounds.size());
    return " %s BETWEEN %s AND %s%s"
        .formatted(
            unit,
            bounds.get(from),
            bounds.get(to),
            oneOf("", "", "", " EXCLUDE " + oneOf("CURRENT ROW", "GROUP", "TIES")));
  }

  /** Adds the aliases that it gives. */
  private String from(int depth, List<String> own) {
    own.add(alias());
    StringBuilder from = new StringBuilder(table(depth) + " " + own.get(0));
    for (int joins = depth == 0 ? 0 : random.nextInt(3); joins > 0; joins--) {
      List<String> before = List.copyOf(own);
      String alias = alias();
      own.add(alias);
      from.append(
          " %s JOIN %s %s ON %s"
              .formatted(
                  oneOf("INNER", "INNER", "LEFT", "RIGHT"),
                  table(depth - 1),
                  alias,
                  column(before)
                      + oneOf(" = ", " = ", " < ")
                      + column(List.of(alias))
                      + oneOf("", " AND " + comparison(own, own))));
    }
    return from.toString();
  }

  private String table(int depth) {
    return depth > 0 && random.nextInt(3) == 0
        ? "(" + query(depth - 1, List.of()) + ")"
        : oneOf("a", "b", "c");
  }

  private String condition(int depth, List<String> own, List<String> outer) {
    List<String> all = Stream.concat(own.stream(), outer.stream()).toList();
    String plain = comparison(own, outer.isEmpty() ? own : outer);
    if (depth == 0 || random.nextBoolean()) {
      return oneOf("TRUE", plain, plain, plain + oneOf(" AND ", " OR ") + comparison(all, all));
    }
    String test =
        switch (random.nextInt(4)) {
          case 0 -> "EXISTS " + subquery(depth, all, inner -> "1");
          case 1 -> column(all) + oneOf(" IN ", " NOT IN ") + subquery(depth, all, this::column);
          case 2 ->
              "(%s, %s) IN %s"
                  .formatted(
                      column(all),
                      column(all),
                      subquery(depth, all, inner -> column(inner) + ", " + column(inner)));
          default ->
              column(all) + operator() + oneOf("ANY ", "ALL ") + subquery(depth, all, this::column);
        };
    // H2 is wrong about when a row with NULLs is surely not IN, and cannot read EXISTS IS NULL.
    String negated = test.startsWith("(") ? "%s" : "NOT (%s)";
    String unknown = test.startsWith("t") ? "(%s) IS NULL" : negated;
    return oneOf("%s", negated, unknown, "%s AND " + plain, plain + " OR %s").formatted(test);
  }

  private String subquery(int depth, List<String> outer, Function<List<String>, String> items) {
    List<String> own = new ArrayList<>();
    String from = from(depth - 1, own);
    return "(SELECT %s FROM %s WHERE %s)"
        .formatted(
            items.apply(own),
            from,
            condition(depth - 1, own, random.nextInt(4) == 0 ? List.of() : outer));
  }

  private String value(int depth, List<String> tables) {
    return depth > 0 && random.nextInt(3) == 0
        ? subquery(depth, tables, this::aggregate)
        : oneOf("%s", "%s", "%s - %s", "COALESCE(%s, %s)")
            .formatted(column(tables), column(tables));
  }

  private String aggregate(List<String> tables) {
    return oneOf("SUM(", "MIN(", "MAX(", "COUNT(", "COUNT(DISTINCT ", "SUM(DISTINCT ")
        + column(tables)
        + ")"
        + oneOf("", "", " FILTER (WHERE " + comparison(tables, tables) + ")");
  }

  private String comparison(List<String> left, List<String> right) {
    return column(left)
        + oneOf(
            " = " + column(right),
            operator() + column(right),
            operator() + random.nextInt(4),
            " IS NOT NULL",
            " IS DISTINCT FROM " + column(right));
  }

  private String operator() {
    return oneOf(" = ", " <> ", " < ", " <= ", " > ", " >= ");
  }

  private String direction() {
    return oneOf("", " DESC") + oneOf(" NULLS FIRST", " NULLS LAST");
  }

  private String column(List<String> tables) {
    return tables.get(random.nextInt(tables.size())) + "." + COLUMNS.get(random.nextInt(3));
  }

  private String alias() {
    return "t" + aliases++;
  }

  private String oneOf(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
