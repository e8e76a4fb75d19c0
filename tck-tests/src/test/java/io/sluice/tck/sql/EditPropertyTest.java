package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random edits of a running catalog, among events and crashes. Each is refused, or leaves all as if
 * the new definition had seen every event. The stream {@code truth} has them all, and is never
 * edited.
 */
class EditPropertyTest {
  private static final String COLUMNS = "k BIGINT, v BIGINT, ts DATETIME";
  private static final String TUMBLE =
      "TABLE(TUMBLE(TABLE %s, DESCRIPTOR(%s), INTERVAL '%d' SECOND))";

  /** By the name of a stream or a view, in the order of their making, the query that it has now. */
  private final Map<String, String> queries = new LinkedHashMap<>();

  @TempDir Path root;
  private long events;
  private int taken;
  private int refused;

  static LongStream seeds() {
    return LongStream.range(0, Fuzzing.rounds(4));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void eachEditIsRefusedOrLosesNothing(long seed) throws Exception {
    Random random = Fuzzing.random(seed);
    boolean stored = seed % 2 == 1;
    long retain = seed % 4 < 2 ? 25 : 100_000;
    Path directory = root.resolve("data");
    for (int life = 0; life < (stored ? 3 : 1); life++) {
      try (Database database =
          stored
              ? new Database(directory, Map.of("checkpointInterval", life == 1 ? "1h" : "20ms"))
              : new Database()) {
        if (life == 0) {
          create(database, random, retain);
        }
        for (int step = 0; step < (stored ? 12 : 36); step++) {
          insert(database, random);
          edit(database, random, retain);
          checkViews(database, retain);
        }
        if (!stored || life == 2) {
          checkQueries(database);
        } else {
          directory = StoreFile.crashImage(directory, root.resolve("crash-" + life));
        }
      }
    }
    assertThat(List.of(taken, refused)).allMatch(count -> count > 0);
  }

  private void create(Database database, Random random, long retain) throws SQLException {
    database.run(
        stream("truth", COLUMNS, 100_000),
        stream("s", COLUMNS, retain),
        "CREATE STREAM copies (label STRING, v BIGINT) WITH (TYPE='memory', RETAIN='1d')",
        "CREATE STREAM counts (n BIGINT, other BIGINT) WITH (TYPE='memory', RETAIN='1d')",
        copier(random),
        counter(random));
    for (String name : List.of("d", "tens", "minutes", "totals", "latest")) {
      queries.put(name, queryOf(name, random));
      database.run(definition(name, queries.get(name), random));
    }
  }

  private void insert(Database database, Random random) throws SQLException {
    String rows =
        Stream.generate(() -> "(%d, %d, %d)".formatted(random.nextInt(3), ++events, 3000 * events))
            .limit(1 + random.nextInt(4))
            .collect(Collectors.joining(", "));
    database.run("INSERT INTO truth VALUES " + rows, "INSERT INTO s VALUES " + rows);
  }

  private void edit(Database database, Random random, long retain) {
    String name = pick(random, List.copyOf(queries.keySet()));
    String query = random.nextBoolean() ? queries.get(name) : queryOf(name, random);
    switch (random.nextInt(10)) {
      case 0 ->
          attempt(
              database,
              stream(
                  "s",
                  pick(
                      random,
                      List.of(
                          COLUMNS,
                          COLUMNS.replace("v BIGINT", "v FLOAT"),
                          "v BIGINT, k BIGINT, ts DATETIME")),
                  pick(random, List.of(retain, 1L))));
      case 1 ->
          attempt(
              database,
              "ALTER MATERIALIZED VIEW %s SET (%s)"
                  .formatted(pick(random, List.of("tens", "minutes")), options(random)));
      case 2 ->
          attempt(
              database,
              pick(random, List.of("PAUSE", "RESUME"))
                  + " QUERY "
                  + pick(random, List.of("copier", "counter")));
      case 3 -> attempt(database, copier(random));
      case 4, 5 -> attempt(database, counter(random));
      default -> {
        if (attempt(database, definition(name, query, random))) {
          queries.put(name, query);
        }
      }
    }
  }

  private boolean attempt(Database database, String edit) {
    try {
      database.run(edit);
      taken++;
      return true;
    } catch (SQLException e) {
      assertThat(e.getMessage()).as(edit).contains("first run DROP ");
      refused++;
      return false;
    }
  }

  private void checkViews(Database database, long retain) throws SQLException {
    assertThat(database.rows("SELECT COUNT(*) FROM s"))
        .containsExactly(String.valueOf(Math.min(events, retain)));
    String with = "WITH s AS (SELECT * FROM truth)";
    for (Map.Entry<String, String> each : queries.entrySet()) {
      String name = each.getKey();
      with += ", " + name + " AS (" + each.getValue() + ")";
      if (!name.equals("d")) {
        // Only closed windows are in a view.
        String closed =
            name.equals("tens") || name.equals("minutes")
                ? " WHERE e <= (SELECT MAX(ts) FROM truth)"
                : "";
        assertThat(database.rows("SELECT * FROM " + name))
            .as("%s of %s", name, queries)
            .containsExactlyInAnyOrderElementsOf(
                database.rows(with + " SELECT * FROM " + name + closed));
      }
    }
  }

  private void checkQueries(Database database) throws SQLException {
    database.run(
        "RESUME QUERY copier",
        "RESUME QUERY counter",
        "ADVANCE STREAM s TO " + 3000 * (events + 100));
    database.awaitRows("SELECT COUNT(*), COUNT(DISTINCT v) FROM copies", events + "|" + events);
    database.awaitRows("SELECT SUM(n) FROM counts", String.valueOf(events));
  }

  private static String queryOf(String name, Random random) {
    String aggregate = pick(random, List.of("SUM(v)", "MAX(v)", "SUM(v + 1)"));
    String input = pick(random, List.of("s", "d"));
    return switch (name) {
      case "d" ->
          "SELECT k, v, ts FROM s" + pick(random, List.of("", " WHERE k > 0", " WHERE 0 < k"));
      case "tens" ->
          "SELECT k, window_start AS w, window_end AS e, %s AS v FROM %s GROUP BY k, window_start, window_end"
              .formatted(aggregate, TUMBLE.formatted(input, "ts", 10));
      case "minutes" ->
          "SELECT window_start AS w, window_end AS e, %s AS v FROM %s GROUP BY window_start, window_end"
              .formatted(aggregate, TUMBLE.formatted("tens", "w", 60));
      case "totals" ->
          "SELECT k, %s AS %s FROM %s GROUP BY k"
              .formatted(aggregate, pick(random, List.of("v", "total")), input);
      default ->
          "SELECT k, v FROM %s QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) = 1"
              .formatted(input);
    };
  }

  private static String definition(String name, String query, Random random) {
    String spelled =
        random.nextBoolean() ? query : query.toLowerCase(Locale.ROOT).replace(" ", "  ");
    if (name.equals("d")) {
      return "CREATE OR REPLACE STREAM d AS " + spelled.replaceFirst("(?i)SELECT", "SELECT STREAM");
    }
    boolean hasOptions = query.contains("TUMBLE") && random.nextBoolean();
    return "CREATE OR REPLACE MATERIALIZED VIEW %s %s AS %s"
        .formatted(name, hasOptions ? "WITH (" + options(random) + ")" : "", spelled);
  }

  private static String options(Random random) {
    return pick(
        random, List.of("RETAIN='30d'", "RETAIN='1d'", "CORRECT_FOR='1m'", "CORRECT_FOR='0s'"));
  }

  private static String copier(Random random) {
    return "CREATE OR REPLACE QUERY copier AS INSERT INTO copies SELECT STREAM %s, v FROM s%s"
        .formatted(
            pick(random, List.of("'a'", "'b'", "CAST(k AS STRING)")),
            pick(random, List.of("", " WHERE v > 0", "#firstunique(v)")));
  }

  private static String counter(Random random) {
    return "CREATE OR REPLACE QUERY counter AS INSERT INTO counts SELECT STREAM COUNT(*), %s FROM s GROUP BY TUMBLINGWINDOW(ss, 20)"
        .formatted(pick(random, List.of("SUM(v)", "SUM(v) + 1", "MAX(k)")));
  }

  private static String stream(String name, String columns, long retain) {
    return "CREATE OR REPLACE STREAM %s (%s) WITH (TYPE='memory', TIMESTAMP='ts', RETAIN=%d)"
        .formatted(name, columns, retain);
  }

  private static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
