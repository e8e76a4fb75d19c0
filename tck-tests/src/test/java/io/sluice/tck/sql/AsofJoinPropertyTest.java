package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.jdbc.Appender;
import io.sluice.tck.Results;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** ASOF JOIN against a search of all events, which come in disorder and at times very late. */
@ResourceLock(Fuzzing.PROCESSOR)
class AsofJoinPropertyTest {
  private record Event(long id, Long k, long t) {}

  private record Form(String type, String comparison, boolean keyed) {
    String sql(String left, String right) {
      return "SELECT l.id, r.id AS other, l.ts FROM %s l %s ASOF JOIN %s r MATCH_CONDITION %s ON %s"
          .formatted(left, type, right, comparison, keyed ? "l.k = r.k" : "TRUE");
    }

    boolean looksBack() {
      return comparison.startsWith("l.ts >") || comparison.startsWith("r.ts <");
    }

    /** The ids of each pair. Of several nearest events, the last to come is the partner. */
    List<String> search(List<Event> left, List<Event> right) {
      int direction = looksBack() ? 1 : -1;
      int nearest = comparison.contains("=") ? 0 : 1;
      List<String> rows = new ArrayList<>();
      for (Event event : left) {
        Long partner = null;
        long least = Long.MAX_VALUE;
        for (Event other : right) {
          long distance = direction * (event.t - other.t);
          if (distance >= nearest
              && distance <= least
              && (!keyed || (event.k != null && event.k.equals(other.k)))) {
            least = distance;
            partner = other.id;
          }
        }
        if (partner != null || type.equals("LEFT")) {
          rows.add(event.id + "|" + partner);
        }
      }
      return rows.stream().sorted().toList();
    }
  }

  private static final List<Form> FORMS =
      List.of(
          new Form("LEFT", "l.ts >= r.ts", true),
          new Form("", "r.ts < l.ts", true),
          new Form("", "r.ts <= l.ts", false),
          new Form("LEFT", "l.ts <= r.ts", true),
          new Form("", "r.ts > l.ts", true));
  private static final List<Form> CONTINUOUS = FORMS.stream().filter(Form::looksBack).toList();
  private static final String SUMS =
      "SELECT window_start, COUNT(other) AS n, SUM(other) AS total FROM TABLE(TUMBLE((%s), DESCRIPTOR(ts), INTERVAL '20' SECOND)) GROUP BY window_start, window_end"
          .formatted(FORMS.get(0).sql("a", "b"));

  /** The second join's key and the filter depend on the partner that the first one found. */
  private static final String CHAIN =
      """
      SELECT l.id, r.id AS first_id, m.id AS second_id, n.id AS third_id FROM a l
      LEFT ASOF JOIN b r MATCH_CONDITION l.ts >= r.ts ON l.k = r.k
      LEFT ASOF JOIN a m MATCH_CONDITION l.ts - INTERVAL '3' SECOND > m.ts ON MOD(r.id, 5) = m.k
      ASOF JOIN b n MATCH_CONDITION l.ts + INTERVAL '9' SECOND >= n.ts ON l.k = n.k AND MOD(n.id, 3) > 0
      WHERE COALESCE(MOD(r.id, 7), 1) > 0\
      """;

  @TempDir Path root;
  private final Map<String, List<Event>> sent =
      Map.of("a", new ArrayList<>(), "b", new ArrayList<>());
  private long now;

  static LongStream seeds() {
    return LongStream.range(0, Fuzzing.rounds(1));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void viewsAndPlainSelectsHaveEveryEventAcrossCrashes(long seed) throws Exception {
    Random random = Fuzzing.random(seed);
    Path directory = root.resolve("data");
    for (int life = 0; life < 3; life++) {
      try (Database database =
          new Database(directory, Map.of("checkpointInterval", life == 1 ? "1h" : "20ms"))) {
        if (life == 0) {
          define(database, random.nextInt(3) + "s");
          for (Form form : CONTINUOUS) {
            database.run(
                "CREATE MATERIALIZED VIEW v%d AS %s"
                    .formatted(FORMS.indexOf(form), form.sql("a", "b")));
          }
          database.run(
              "CREATE MATERIALIZED VIEW sums AS " + SUMS,
              "CREATE MATERIALIZED VIEW chain AS " + CHAIN,
              "CREATE MATERIALIZED VIEW own AS " + FORMS.get(1).sql("a", "a"));
        }
        send(database, random, 200);
        if (life == 2) {
          database.run(
              "ADVANCE STREAM a TO " + (now + 600_000), "ADVANCE STREAM b TO " + (now + 600_000));
          send(database, random, 200);
          check(database);
        } else if (life == 1) {
          directory = StoreFile.crashImage(directory, root.resolve("crash"));
        }
      }
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aContinuousQueryHasEveryEventThatIsInTime(long seed) throws SQLException {
    try (Database database = new Database()) {
      define(database, "4s");
      Map<Form, ResultSet> results = new HashMap<>();
      for (Form form : CONTINUOUS) {
        results.put(
            form, database.query("SELECT STREAM id, other FROM (" + form.sql("a", "b") + ")"));
      }
      send(database, Fuzzing.random(seed), 4);
      database.run("ADVANCE STREAM a TO END", "ADVANCE STREAM b TO END");

      for (Form form : CONTINUOUS) {
        assertThat(Results.rest(results.get(form)).stream().sorted().toList())
            .as("%s", form)
            .isEqualTo(form.search(sent.get("a"), sent.get("b")));
      }
    }
  }

  /**
   * Each of the two keys has many times more rows than fit in memory, and most times are shared.
   */
  @ParameterizedTest
  @MethodSource("seeds")
  void aPlainSelectSpillsKeysOfAnySize(long seed) throws SQLException {
    Random random = Fuzzing.random(seed);
    try (Database database = new Database(Map.of("maxQueryState", "48KiB"))) {
      define(database, "0s");
      for (String stream : List.of("a", "b")) {
        try (Appender appender = database.appender(stream)) {
          for (int row = 0; row < 3000; row++) {
            send(
                appender,
                stream,
                random.nextInt(4) == 0 ? null : Long.valueOf(random.nextInt(2)),
                random.nextInt(3) == 0 ? 200 : random.nextInt(400));
          }
        }
      }

      for (Form form : FORMS) {
        assertThat(pairs(database, "(" + form.sql("a", "b") + ")"))
            .as("%s", form)
            .isEqualTo(form.search(sent.get("a"), sent.get("b")));
      }
    }
  }

  private void check(Database database) throws SQLException {
    database.run(
        "CREATE TABLE kept (id BIGINT, k BIGINT, ts DATETIME)", "INSERT INTO kept SELECT * FROM a");
    for (Form form : FORMS) {
      List<String> expected = form.search(sent.get("a"), sent.get("b"));
      assertThat(pairs(database, "(" + form.sql("a", "b") + ")"))
          .as("%s", form)
          .isEqualTo(expected);
      assertThat(pairs(database, "(" + form.sql("kept", "(SELECT * FROM b WHERE id >= 0)") + ")"))
          .as("%s of a table", form)
          .isEqualTo(expected);
      if (form.looksBack()) {
        assertThat(pairs(database, "v" + FORMS.indexOf(form)))
            .as("view of %s", form)
            .isEqualTo(expected);
      }
    }
    assertThat(pairs(database, "own")).isEqualTo(FORMS.get(1).search(sent.get("a"), sent.get("a")));
    assertThat(database.rows("SELECT * FROM sums"))
        .containsExactlyInAnyOrderElementsOf(database.rows(SUMS));
    assertThat(database.rows("SELECT * FROM chain"))
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(database.rows(CHAIN));
    assertThat(database.rows("SELECT id FROM sys.queries WHERE late + row_errors > 0")).isEmpty();
  }

  private static List<String> pairs(Database database, String from) throws SQLException {
    return database.rows("SELECT id, other FROM " + from).stream().sorted().toList();
  }

  private void define(Database database, String delay) throws SQLException {
    for (String stream : sent.keySet()) {
      database.run(
          "CREATE STREAM %s (id BIGINT, k BIGINT, ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts', RETAIN='1d', CTI_DELAY='%s')"
              .formatted(stream, delay));
    }
  }

  /** Times are whole seconds, so that ties are common. */
  private void send(Database database, Random random, int mostSecondsLate) throws SQLException {
    for (int turn = 0; turn < 16; turn++) {
      String stream = random.nextBoolean() ? "a" : "b";
      try (Appender appender = database.appender(stream)) {
        for (int rows = random.nextInt(25); rows >= 0; rows--) {
          now += 1000L * random.nextInt(2);
          long lag = 1000L * random.nextInt(random.nextInt(4) == 0 ? mostSecondsLate : 4);
          send(
              appender,
              stream,
              random.nextInt(10) == 0 ? null : Long.valueOf(random.nextInt(5)),
              now - lag);
        }
      }
    }
  }

  private void send(Appender appender, String stream, Long key, long time) throws SQLException {
    Event event = new Event(sent.get(stream).size(), key, time);
    sent.get(stream).add(event);
    appender.append(event.id).append(key).append(time).endRow();
  }
}
