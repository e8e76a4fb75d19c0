package io.sluice.tck.sql;

import io.sluice.jdbc.Appender;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Random readings, and random filtered queries of them. A query names its stream {@code $s}. Its
 * form and its literals are drawn apart, so that one form can be had with other literals.
 */
final class RandomFilters {
  static final String COLUMNS =
      "id BIGINT, ts DATETIME, k STRING, v BIGINT, n INT, x FLOAT, d DECIMAL(8, 2), p BOOLEAN, day"
          + " DATE";

  /** The readings straddle 1970, where rounding down and cutting off differ. */
  private static final long STEP_MILLIS = 900_001;

  private final Random form;
  private final Random values;
  private final int size;

  RandomFilters(Random form, Random values, int size) {
    this.form = form;
    this.values = values;
    this.size = size;
  }

  /**
   * Fills the stream {@code typed}, and the schemaless {@code loose}. Most columns drift, so that
   * pages differ.
   */
  static void load(Database database, Random random, int size) throws SQLException {
    String options = " WITH (TYPE='memory', TIMESTAMP='ts', RETAIN=1000000)";
    database.run(
        "CREATE STREAM typed (" + COLUMNS + ")" + options, "CREATE STREAM loose ()" + options);
    RandomFilters data = new RandomFilters(random, random, size);
    try (Appender typed = database.appender("typed");
        Appender loose = database.appender("loose")) {
      for (int id = 0; id < size; id++) {
        long time = data.time(id) - (random.nextInt(20) == 0 ? random.nextInt(1 << 24) : 0);
        long whole = data.whole(id + random.nextInt(40));
        List<Object> row =
            new ArrayList<>(
                List.of(
                    (long) id,
                    Instant.ofEpochMilli(time),
                    data.key(id + random.nextInt(900)),
                    whole,
                    random.nextInt(-4, 5),
                    random.nextInt(99) == 0 ? Double.NaN : whole / 4.0,
                    BigDecimal.valueOf(whole, 2),
                    id > size / 2 && random.nextBoolean(),
                    LocalDate.ofInstant(Instant.ofEpochMilli(time), ZoneOffset.UTC)));
        row.set(random.nextInt(2, row.size()), null);
        for (Object value : row) {
          typed.append(value);
        }
        typed.endRow();
        loose.append(document(row, time, random, id > size / 2)).endRow();
      }
    }
  }

  String query() {
    String where = " WHERE " + condition(2);
    return switch (form.nextInt(12)) {
      case 0 ->
          "SELECT id FROM (SELECT * FROM $s WHERE n = 1 UNION ALL SELECT * FROM $s WHERE n = 2)"
                  .replace("*", "id, ts, k, v, n, x, d, p, day")
              + where;
      case 1 ->
          "SELECT c AS id FROM (SELECT k, v, COUNT(*) c FROM $s GROUP BY "
              + oneOf("k, v", "ROLLUP(k, v)")
              + ") WHERE "
              + onNumber("v")
              + " AND "
              + onText("k");
      case 2 ->
          "SELECT id * r AS id FROM (SELECT id, k, v, RANK() OVER (PARTITION BY k ORDER BY id) r"
              + " FROM $s) WHERE "
              + onText("k")
              + " AND "
              + onNumber("v");
      case 3, 4 ->
          "SELECT COALESCE(a.id, 1) * COALESCE(b.id, 2) AS id FROM $s a %s JOIN $s b ON a.v = b.id AND %s WHERE %s"
              .formatted(
                  oneOf("", "LEFT", "RIGHT", "FULL"),
                  onNumber(oneOf("a.n", "b.n", "a.v", "b.id")),
                  oneOf(
                      onNumber("a.v"),
                      onNumber("b.id"),
                      onText("b.k"),
                      "(b.v IS NULL OR " + onNumber("b.v") + ")"));
      case 5 ->
          "SELECT SUM(id) AS id FROM TABLE(HOP(TABLE $s, DESCRIPTOR(ts), INTERVAL '1' HOUR,"
              + " INTERVAL '2' HOUR)) GROUP BY window_start, window_end HAVING "
              + compared(
                  oneOf("window_start", "window_end"),
                  () -> "TIMESTAMP '" + instant().truncatedTo(ChronoUnit.HOURS) + "'");
      default -> "SELECT id FROM $s" + where;
    };
  }

  private String condition(int depth) {
    return switch (form.nextInt(depth == 0 ? 7 : 11)) {
      case 0, 1 -> onNumber(oneOf("v", "v", "x", "d", "n"));
      case 2, 3, 4 -> onTime();
      case 5 -> onText("k");
      case 6 ->
          oneOf(
              "p",
              "NOT p",
              "p IS TRUE",
              "p = FALSE",
              "p IS NOT TRUE",
              "x IS NOT NULL",
              "k IS NULL");
      case 7, 8 -> "(" + condition(depth - 1) + " AND " + condition(depth - 1) + ")";
      case 9 -> "(" + condition(depth - 1) + " OR " + condition(depth - 1) + ")";
      default -> "NOT (" + condition(depth - 1) + ")";
    };
  }

  private String onNumber(String column) {
    String tested =
        oneOf(
            "%s",
            "%s",
            "%s",
            "CAST(%s AS INT)",
            "CAST(%s AS FLOAT)",
            "TRY_CAST(%s AS TINYINT)",
            "CAST(%s AS DECIMAL(9, 1))",
            "%s - 3",
            "-%s");
    int spelling = form.nextInt(5);
    return compared(
        tested.formatted(column),
        () -> {
          long whole = column.endsWith("n") ? values.nextInt(-4, 5) : whole(values.nextInt(size));
          double value =
              column.equals("x") ? whole / 4.0 : column.equals("d") ? whole / 100.0 : whole;
          return spelling < 3 ? String.valueOf((long) value) : value + (spelling == 3 ? "" : "e0");
        });
  }

  private String onTime() {
    String tested =
        oneOf(
            "ts",
            "ts",
            "rowtime",
            "CAST(ts AS DATE)",
            "day",
            "ts + INTERVAL '90' MINUTE",
            "ts - INTERVAL '1' MONTH",
            "CAST(ts AS TIMESTAMP)",
            oneOf("FLOOR", "CEIL")
                + "(ts TO "
                + oneOf("MINUTE", "HOUR", "DAY", "WEEK", "MONTH")
                + ")");
    int spelling = form.nextInt(tested.equals("ts") ? 6 : 4);
    return compared(
        tested,
        () -> {
          Instant time =
              tested.contains("(ts TO") ? instant().truncatedTo(ChronoUnit.DAYS) : instant();
          return switch (spelling) {
            case 0, 1 -> "TIMESTAMP '" + time + "'";
            case 2 -> "TIMESTAMP '" + time + "' - INTERVAL '1' DAY";
            case 3 -> "DATE '" + LocalDate.ofInstant(time, ZoneOffset.UTC) + "'";
            case 4 -> "'" + time + "'";
            default -> String.valueOf(time.toEpochMilli());
          };
        });
  }

  private String onText(String column) {
    Supplier<String> key = () -> key(values.nextInt(size));
    return form.nextInt(3) == 0
        ? column
            + oneOf(" LIKE '", " LIKE '", " NOT LIKE '", " ILIKE '")
            + key.get().substring(0, 2)
            + oneOf("%'", "_'", "%é'")
        : compared(column, () -> "'" + key.get() + "'");
  }

  private String compared(String tested, Supplier<String> literal) {
    String operator = oneOf(" = ", " < ", " <= ", " > ", " >= ", " <> ");
    return switch (form.nextInt(8)) {
      case 0 -> tested + oneOf(" ", " NOT ") + "BETWEEN " + literal.get() + " AND " + literal.get();
      case 1 ->
          Stream.generate(literal)
              .limit(form.nextInt(1, 11))
              .collect(Collectors.joining(", ", tested + " IN (", ")"));
      case 2 ->
          "(" + tested + " = " + literal.get() + " OR " + tested + operator + literal.get() + ")";
      case 3 -> literal.get() + operator + tested;
      default -> tested + operator + literal.get();
    };
  }

  /** In the later half, some fields are of other kinds than usual. */
  private static String document(List<Object> row, long time, Random random, boolean mixed) {
    boolean odd = mixed && random.nextInt(10) == 0;
    Object v =
        odd && row.get(3) instanceof Long whole
            ? List.of(whole + 0.5, whole - 0.5, quoted(whole), true).get(random.nextInt(4))
            : row.get(3);
    Object ts =
        odd
            ? List.of(
                    time + 0.5,
                    quoted(row.get(1)),
                    quoted(Instant.ofEpochMilli(time).atOffset(ZoneOffset.ofHours(-7))))
                .get(random.nextInt(3))
            : time;
    return """
    {"id": %s, "ts": %s, "k": %s, "v": %s, "n": %s, "x": %s, "d": %s, "p": %s, "day": %s}\
    """
        .formatted(
            row.get(0),
            ts,
            odd && random.nextBoolean() ? 7 : quoted(row.get(2)),
            v,
            row.get(4),
            Objects.equals(row.get(5), Double.NaN) ? null : row.get(5),
            row.get(6),
            row.get(7),
            quoted(row.get(8)));
  }

  private static String quoted(Object value) {
    return value == null ? "null" : '"' + value.toString() + '"';
  }

  private Instant instant() {
    return Instant.ofEpochMilli(time(values.nextInt(size)));
  }

  private long time(int id) {
    return (id - size / 2) * STEP_MILLIS;
  }

  private long whole(int id) {
    return id / 8L - size / 20;
  }

  private String key(int id) {
    return (char) ('a' + id * 8 / size) + List.of("a", "b", "b ", "bé", "\uFFFD", "😀").get(id % 6);
  }

  private String oneOf(String... choices) {
    return choices[form.nextInt(choices.length)];
  }
}
