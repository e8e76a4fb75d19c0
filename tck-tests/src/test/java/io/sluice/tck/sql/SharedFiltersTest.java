package io.sluice.tck.sql;

import static io.sluice.tck.Patience.await;
import static io.sluice.tck.Results.take;
import static io.sluice.tck.Results.warnings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Queries that filter one shared stream by keys give what each would with a source of its own. */
@ResourceLock(Fuzzing.PROCESSOR)
class SharedFiltersTest {
  private static final String TYPED = "(k STRING, v BIGINT, ts DATETIME)";
  private static final String COUNTS =
      "SELECT rows_in, rows_out, rejected, row_errors, late, cti, backlog FROM sys.queries WHERE"
          + " kind = 'continuous' ORDER BY CAST(id AS BIGINT)";
  private static final List<String> KEYS = List.of("'a'", "'b'", "'c'", "'a '", "''", "'rare'");

  private static final List<String> FILTERS =
      List.of(
          "k = %s",
          "%s = k AND 6 / v > 1",
          "k IN (%s, %s)",
          "v >= 0 AND k = %s",
          "6 / v > 1 AND k = %s",
          "k = %s AND v = %3$d",
          "v = %3$d",
          "v IN (%3$d, 7)");

  private static final String WINDOW = " GROUP BY window_start, window_end";
  private static final List<String> QUERIES =
      List.of(
          "STREAM k, v FROM %s",
          "IRSTREAM k, COUNT(*) FROM %s GROUP BY k",
          "/*+ STATE_TTL('200ms') */ IRSTREAM v, COUNT(*) FROM %s GROUP BY v",
          "STREAM window_end, COUNT(*) FROM TABLE(TUMBLE(TABLE %s, DESCRIPTOR(ts), INTERVAL '0.2'"
              + " SECOND))"
              + WINDOW,
          "STREAM window_end, SUM(v) FROM TABLE(HOP(TABLE %s, DESCRIPTOR(ts), INTERVAL '0.1'"
              + " SECOND, INTERVAL '0.3' SECOND))"
              + WINDOW,
          "STREAM window_end, COUNT(*) FROM TABLE(SESSION(TABLE %s, DESCRIPTOR(ts), INTERVAL '0.1'"
              + " SECOND))"
              + WINDOW,
          "STREAM COUNT(*) FROM %s GROUP BY SLIDINGWINDOW(ms, 150)",
          "IRSTREAM COUNT(*) FROM %s#time(150 msec)",
          "IRSTREAM COUNT(*) FROM %s#time_batch(150 msec)",
          "IRSTREAM v FROM %s#length(2)",
          "STREAM COUNT(*) OVER (ORDER BY ts RANGE INTERVAL '0.1' SECOND PRECEDING) FROM %s",
          "STREAM * FROM %s MATCH_RECOGNIZE (MEASURES COUNT(*) AS n PATTERN (A+) WITHIN INTERVAL"
              + " '0.2' SECOND DEFINE A AS k IS NOT NULL)",
          "STREAM a.v, b.v FROM %s a FULL JOIN %s b ON a.v = b.v AND b.ts BETWEEN a.ts AND a.ts +"
              + " INTERVAL '0.1' SECOND");

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          1; true;  CTI_DELAY='20ms'
          2; true;  LATE_POLICY='adjust', CTI_FREQUENCY=3
          3; false; LATE_POLICY='drop'
          """)
  void rowsWarningsAndCountsAreAsAlone(long seed, boolean typed, String time) throws SQLException {
    Random random = Fuzzing.random(seed);
    for (int round = 0; round < Fuzzing.rounds(1); round++) {
      try (Database alone = new Database(Map.of("stallWarning", "1d"));
          Database shared = new Database(Map.of("stallWarning", "1d"))) {
        String create =
            "CREATE STREAM s "
                + (typed ? TYPED : "()")
                + " WITH (TYPE='memory', TIMESTAMP='ts', "
                + time;
        alone.run(create + ")");
        shared.run(create + ", SHARED=TRUE)");
        compare(alone, shared, typed, random);
      }
    }
  }

  @Test
  void theWallClockClosesAWindowFromTheCtiThatOtherKeysBrought() throws SQLException {
    try (Database database = new Database()) {
      List<ResultSet> results = hourlyCounts(database, ", IDLE_TIMEOUT='50ms'");
      database.run("INSERT INTO s VALUES ('k0', 1, 0)");
      database.awaitRows("SELECT id FROM sys.queries WHERE backlog > 0");
      database.run("INSERT INTO s VALUES ('other', 1, 3599950)");
      assertThat(take(results.get(0), 1)).containsExactly("1");
    }
  }

  @Test
  void aStalledWindowNamesTheCtiThatOtherKeysBrought() throws SQLException {
    try (Database database = new Database(Map.of("stallWarning", "100ms"))) {
      ResultSet result = hourlyCounts(database, "").get(0);
      database.run("INSERT INTO s VALUES ('k0', 1, 0)", "INSERT INTO s VALUES ('other', 1, 7000)");
      await()
          .pollInSameThread()
          .untilAsserted(
              () ->
                  assertThat(warnings(result))
                      .anyMatch(warning -> warning.contains("stood at 1970-01-01T00:00:07Z")));
    }
  }

  private static List<ResultSet> hourlyCounts(Database database, String keys) throws SQLException {
    database.run(
        "CREATE STREAM s "
            + TYPED
            + " WITH (TYPE='memory', TIMESTAMP='ts', SHARED=TRUE"
            + keys
            + ")");
    List<ResultSet> results = new ArrayList<>();
    for (int key = 0; key < 5; key++) {
      results.add(
          database.query(
              "SELECT STREAM COUNT(*) FROM s WHERE k = 'k"
                  + key
                  + "' GROUP BY TUMBLE(ts, INTERVAL '1' HOUR)"));
    }
    return results;
  }

  private record Pair(String sql, ResultSet alone, ResultSet shared) {}

  private static void compare(Database alone, Database shared, boolean typed, Random random)
      throws SQLException {
    List<Pair> pairs = new ArrayList<>();
    for (String query : QUERIES) {
      String[] inputs = {"d" + pairs.size(), "e" + pairs.size()};
      for (int input = 0; input < (query.contains("JOIN") ? 2 : 1); input++) {
        String filter =
            pick(FILTERS, random)
                .formatted(pick(KEYS, random), pick(KEYS, random), random.nextInt(4));
        both(
            alone,
            shared,
            "CREATE STREAM " + inputs[input] + " AS SELECT STREAM k, v, ts FROM s WHERE " + filter);
      }
      String sql = "SELECT " + query.formatted((Object[]) inputs);
      pairs.add(new Pair(sql, alone.query(sql), shared.query(sql)));
    }
    long now = 1_000;
    for (int step = 0; step < 60; step++) {
      if (step % 25 == 24) {
        Pair gone = pairs.remove(random.nextInt(pairs.size()));
        gone.alone.close();
        gone.shared.close();
      }
      if (step == 40) {
        await()
            .pollDelay(Duration.ZERO)
            .untilAsserted(
                () ->
                    assertThat(shared.rows(COUNTS))
                        .isEqualTo(alone.rows(COUNTS))
                        .hasSize(pairs.size())
                        .allMatch(row -> row.endsWith("|0")));
      }
      now += random.nextInt(60);
      insert(alone, shared, typed, now, random);
    }
    // Unlike an end of input, this closes no window that the CTI has not.
    both(alone, shared, "DROP STREAM s CASCADE");
    int rows = 0;
    for (Pair pair : pairs) {
      List<String> expected = untilDropped(pair.alone);
      assertThat(untilDropped(pair.shared)).as(pair.sql).isEqualTo(expected);
      assertThat(warnings(pair.shared))
          .as(pair.sql)
          .containsExactlyInAnyOrderElementsOf(warnings(pair.alone));
      rows += expected.size();
    }
    assertThat(rows).isGreaterThan(30);
  }

  /** Schemaless events have values of other types too. Some are late. */
  private static void insert(
      Database alone, Database shared, boolean typed, long now, Random random) throws SQLException {
    List<List<Object>> rows = new ArrayList<>();
    for (int left = random.nextInt(1, 5); left > 0; left--) {
      Object key =
          random.nextInt(10) == 0 ? null : pick(KEYS.subList(0, 5), random).replace("'", "");
      Object value = random.nextInt(10) == 0 ? null : Long.valueOf(random.nextInt(5));
      if (!typed && random.nextInt(10) == 0) {
        key = random.nextBoolean() ? 1 : key;
        value = pick(List.of(2.0, 2.5, "2", true), random);
      }
      rows.add(Arrays.asList(key, value, now - random.nextInt(40)));
    }
    for (Database database : List.of(alone, shared)) {
      try (PreparedStatement insert =
          database.connection().prepareStatement("INSERT INTO s (k, v, ts) VALUES (?, ?, ?)")) {
        for (List<Object> row : rows) {
          for (int column = 0; column < row.size(); column++) {
            insert.setObject(column + 1, row.get(column));
          }
          insert.addBatch();
        }
        insert.executeBatch();
      }
    }
  }

  /** Sorted, as the order of groups and of a join's pairs is open. */
  private static List<String> untilDropped(ResultSet result) {
    List<String> rows = new ArrayList<>();
    assertThatThrownBy(
            () -> {
              while (rows.addAll(take(result, 1))) {}
            })
        .hasMessageContaining("was dropped");
    return rows.stream().sorted().toList();
  }

  private static void both(Database alone, Database shared, String sql) throws SQLException {
    alone.run(sql);
    shared.run(sql);
  }

  private static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
