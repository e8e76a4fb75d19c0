package io.sluice.tck.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import io.sluice.gateway.broker.EmbeddedBroker;
import io.sluice.jdbc.Appender;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Views of fixed windows equal their plain SELECTs, whenever their events came. */
@ResourceLock(Fuzzing.PROCESSOR)
class CorrectedViewsTest {
  private static final String STREAM =
      "CREATE STREAM s (k BIGINT, v BIGINT, ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts',"
          + " RETAIN='1d')";
  private static final String MINUTE = "TUMBLE(TABLE s, DESCRIPTOR(ts), INTERVAL '1' MINUTE)";
  private static final String FEW = "(SELECT MOD(k, 3) AS k, v, ts FROM s WHERE k < 6)";
  private static final String SPARSE =
      "(SELECT k, NULLIF(MOD(v, 50), 7) AS v, ts FROM s WHERE k < 40 AND MOD(v, k + 1) = 0)";
  private static final String SERIES =
      "MAX(v), TIME_WEIGHTED_AVG(v / 7e0), COUNTER_INCREASE(v) FILTER (WHERE v > 20)";
  private static final String MINUTES =
      grouped(MINUTE, "COUNT(*) AS n, MAX(v) AS v, LAST_VALUE(v) AS latest");
  private static final String ROLLED = "SUM(n) AS n, MIN(v) AS v";
  private static final String TENS = grouped(tumble("(" + MINUTES + ")", 10), ROLLED);

  /** The queries of views, and where that reads a view, one of the stream that it must equal. */
  private static final Map<String, List<String>> VIEWS =
      ImmutableMap.<String, List<String>>builder()
          .put("minutes", List.of(MINUTES))
          .put(
              "hops",
              List.of(
                  grouped(
                          "HOP("
                              + FEW
                              + ", DESCRIPTOR(ts), INTERVAL '1' MINUTE, INTERVAL '4' MINUTE)",
                          "MIN(v), AVG(v), FIRST_VALUE(v), COUNT(DISTINCT MOD(v, 7)),"
                              + " COLLECT(DISTINCT MOD(v, 50))")
                      + " HAVING COUNT(*) <> 3"))
          .put(
              "so_far",
              List.of(
                  grouped(
                      "CUMULATE("
                          + FEW
                          + ", DESCRIPTOR(ts), INTERVAL '1' MINUTE, INTERVAL '5' MINUTE)",
                      "window_end, SUM(v), ARG_MAX(ts, v)")))
          .put(
              "events",
              List.of("SELECT k, v, window_start FROM TABLE(%s) WHERE k < 6".formatted(MINUTE)))
          .put(
              "leaders",
              List.of(
                  "SELECT * FROM (%s) QUALIFY ROW_NUMBER() OVER (PARTITION BY t ORDER BY v DESC) <= 2"
                      .formatted(MINUTES)))
          .put(
              "highest",
              List.of(
                  "SELECT k, v, window_start FROM TABLE(%s) QUALIFY ROW_NUMBER() OVER (PARTITION BY window_start, window_end, MOD(k, 3) ORDER BY v) <= 2"
                      .formatted(MINUTE)))
          .put(
              "pairs",
              List.of(
                  "SELECT a.k, a.t, a.n, b.v FROM (%s) a LEFT JOIN (%s) b ON a.t = b.t AND a.k = b.k"
                      .formatted(MINUTES, grouped(tumble(FEW, "ts", 1), "SUM(v) AS v"))))
          .put("nested", List.of(TENS))
          .put("series", List.of(grouped(tumble(SPARSE, "ts", 1), SERIES)))
          .put("filled", List.of(filled(tumble(SPARSE, "ts", 1), "PREVIOUS")))
          .put(
              "filled_hops",
              List.of(
                  filled(
                      "HOP(%s, DESCRIPTOR(ts), INTERVAL '40' SECOND, INTERVAL '100' SECOND)"
                          .formatted(SPARSE),
                      "NULL")))
          .put(
              "filled_so_far",
              List.of(
                  filled(
                      "CUMULATE(%s, DESCRIPTOR(ts), INTERVAL '1' MINUTE, INTERVAL '3' MINUTE)"
                          .formatted(SPARSE),
                      "0")))
          .put(
              "filled_rollup",
              List.of(
                  filled(tumble("(SELECT * FROM minutes WHERE k < 20 AND n = 1)", 2), "PREVIOUS"),
                  filled(
                      tumble("(SELECT * FROM (%s) WHERE k < 20 AND n = 1)".formatted(MINUTES), 2),
                      "PREVIOUS")))
          .put("tens", List.of(grouped(tumble("TABLE minutes", 10), ROLLED), TENS))
          .put(
              "halves",
              List.of(
                  grouped(tumble("TABLE tens", 30), ROLLED),
                  grouped(tumble("(" + TENS + ")", 30), ROLLED)))
          .put(
              "totals",
              List.of(
                  "SELECT k, SUM(n) FROM minutes GROUP BY k",
                  "SELECT k, COUNT(*) FROM s GROUP BY k"))
          .buildOrThrow();

  @TempDir Path root;
  private long time = 100_000_000;
  private long sent;

  static LongStream seeds() {
    return LongStream.range(0, Fuzzing.rounds(1));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void throughJitterSkewUploadsAndCrashes(long seed) throws Exception {
    Random random = Fuzzing.random(seed);
    Path directory = root.resolve("data");
    for (int life = 0; life < 3; life++) {
      try (Database database =
          new Database(
              directory,
              Map.of("maxQueryState", "4MiB", "checkpointInterval", life == 1 ? "1h" : "20ms"))) {
        if (life == 0) {
          database.run(STREAM);
          for (var view : VIEWS.entrySet()) {
            database.run(
                "CREATE MATERIALIZED VIEW " + view.getKey() + " AS " + view.getValue().get(0));
          }
        }
        append(database, random);
        if (life == 2) {
          database.run("ADVANCE STREAM s TO " + (time + 3_600_000));
          append(database, random);
          check(database);
        }
        directory =
            life == 0 ? directory : StoreFile.crashImage(directory, root.resolve("crash-" + life));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"200, 0, 0", "0, 5000, 0", "0, 0, 3600000"})
  void aRollupOfAFleetCountsEveryReading(int jitter, long fast, long upload) throws Exception {
    Random random = Fuzzing.random(jitter);
    try (EmbeddedBroker broker = EmbeddedBroker.start(0);
        Database database = new Database(Map.of("mqtt", broker.url()));
        MqttClient devices = new MqttClient(broker.url(), "devices", new MemoryPersistence())) {
      database.run(
          "CREATE STREAM s (k BIGINT, ts DATETIME) WITH (DATASOURCE='fleet', TIMESTAMP='ts')",
          "CREATE MATERIALIZED VIEW minutes AS " + grouped(MINUTE, "COUNT(*) AS n"));
      devices.connect();
      // The readings lie on both sides of a minute's end, which has passed.
      long first = System.currentTimeMillis() / 60_000 * 60_000 - 124_500;
      for (int reading = 0; reading < 900; reading++) {
        int device = reading % 100;
        long time =
            first
                + 10L * reading
                + random.nextInt(1 + jitter)
                + (device == 0 ? fast : 0)
                - (reading >= 100 ? upload : 0);
        devices.publish(
            "fleet", "{\"k\":%d,\"ts\":%d}".formatted(device, time).getBytes(UTF_8), 0, false);
      }
      database.awaitRows("SELECT events FROM sys.streams WHERE name = 's'", "900");
      devices.disconnect();
      database.run("ADVANCE STREAM s TO " + (first + 120_000));

      assertThat(database.rows("SELECT SUM(n) FROM minutes")).containsExactly("900");
    }
  }

  /** A pane of so many groups is stored in pieces, and short texts are packed. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "'d' || k",
        "REPEAT('device', 9) || k",
        "k",
        "k / 4e0",
        "CAST(k AS DECIMAL(9, 2))"
      })
  void aLateEventFindsItsRowAmongManyKeysOfAnyType(String key) throws SQLException {
    String query =
        grouped(tumble("(SELECT " + key + " AS k, ts FROM s)", "ts", 1), "COUNT(*) AS n");
    try (Database database = new Database()) {
      database.run(STREAM, "CREATE MATERIALIZED VIEW minutes AS " + query);
      for (long ts : List.of(0L, 60_000L, 1L)) {
        try (Appender appender = database.appender("s")) {
          for (long device = 0; device < 10_000; device++) {
            appender.append(device).append(0L).append(ts).endRow();
          }
        }
      }

      assertThat(database.rows("SELECT n, COUNT(*) FROM minutes GROUP BY n"))
          .containsExactly("2|10000");
    }
  }

  @Test
  void aWindowIsCorrectedOnlyAsFarBackAsTheViewSays() throws SQLException {
    try (Database database = new Database()) {
      String counts = " AS " + grouped(MINUTE, "COUNT(*) AS n");
      database.run(
          STREAM,
          "CREATE MATERIALIZED VIEW usual" + counts,
          "CREATE MATERIALIZED VIEW brief WITH (CORRECT_FOR='2m')" + counts,
          "CREATE MATERIALIZED VIEW retained WITH (RETAIN='1h')" + counts,
          "CREATE MATERIALIZED VIEW never WITH (CORRECT_FOR='0s')" + counts,
          "CREATE MATERIALIZED VIEW counted WITH (RETAIN=5)" + counts);
      long now = Duration.ofDays(10).toMillis();
      for (long minutes : List.of(0L, 1L, 2L, 3L, 60L, 61L, 7 * 1440L, 7 * 1440L + 1)) {
        database.run("INSERT INTO s VALUES (1, 1, " + (now - 60_000 * minutes) + ")");
      }

      for (String view :
          List.of("usual|6|1", "brief|2|5", "retained|4|3", "never|0|7", "counted|0|7")) {
        String name = view.split("\\|")[0];
        long rows = database.rows("SELECT * FROM " + name).size();
        assertThat(
                database.rows(
                    "SELECT id, " + rows + ", late FROM sys.queries WHERE id = '" + name + "'"))
            .containsExactly(view);
      }
      database
          .assertRefused(
              "42P17", "CREATE MATERIALIZED VIEW v WITH (CORRECT_FOR='1d') AS SELECT k FROM s")
          .hasMessageContaining("CORRECT_FOR", "TUMBLE");
      database
          .assertRefused(
              "42P17", "CREATE MATERIALIZED VIEW v WITH (CORRECT_FOR='1d', RETAIN=5)" + counts)
          .hasMessageContaining("give RETAIN a duration");
    }
  }

  @Test
  void aClientsWindowOnAViewFollowsCorrectionsWhileItIsOpen() throws SQLException {
    try (Database database = new Database()) {
      database.run(STREAM, "CREATE MATERIALIZED VIEW minutes AS " + MINUTES);
      ResultSet tens =
          database.query(
              grouped(tumble("TABLE minutes", 10), ROLLED)
                  .replace("SELECT k, window_start AS t,", "SELECT STREAM"));
      for (String event :
          List.of("5, 0", "9, 180000", "7, 1000", "1, 660000", "8, 2000", "1, 1260000")) {
        database.run("INSERT INTO s VALUES (1, " + event + ")");
      }

      for (String expected : List.of("3|7", "1|1")) {
        assertThat(tens.next()).isTrue();
        assertThat(tens.getLong(1) + "|" + tens.getLong(2)).isEqualTo(expected);
      }
      assertThat(database.rows("SELECT late FROM sys.queries WHERE kind = 'continuous'"))
          .containsExactly("1");
    }
  }

  @Test
  void aTopOfEventsStoresOnlyTheTop() throws SQLException {
    try (Database database = new Database()) {
      database.run(
          STREAM,
          "CREATE MATERIALIZED VIEW top AS SELECT v FROM TABLE(%s) QUALIFY ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY v DESC) = 1"
              .formatted(MINUTE));
      for (long upload = 0; upload < 2; upload++) {
        try (Appender appender = database.appender("s")) {
          for (long row = 0; row < 5000; row++) {
            appender.append(1L).append(5000 * upload + row).append(row).endRow();
          }
        }
        database.run("ADVANCE STREAM s TO 60000");
      }

      assertThat(database.rows("SELECT * FROM top")).containsExactly("9999");
      assertThat(database.count("state_bytes")).isLessThan(100_000);
    }
  }

  private static String grouped(String window, String aggregates) {
    return "SELECT k, window_start AS t, %s FROM TABLE(%s) GROUP BY k, window_start, window_end"
        .formatted(aggregates, window);
  }

  /** Up to a time that both the CTI and the events pass. */
  private static String filled(String window, String fill) {
    return "SELECT * FROM (%s FILL(%s)) WHERE t < TIMESTAMP_MILLIS(102500000)"
        .formatted(grouped(window, SERIES), fill);
  }

  private static String tumble(String input, int minutes) {
    return tumble(input, "t", minutes);
  }

  private static String tumble(String input, String time, int minutes) {
    return "TUMBLE(%s, DESCRIPTOR(%s), INTERVAL '%d' MINUTE)".formatted(input, time, minutes);
  }

  private static void check(Database database) throws SQLException {
    for (var view : VIEWS.entrySet()) {
      Multiset<String> actual =
          HashMultiset.create(database.rows("SELECT * FROM " + view.getKey()));
      Multiset<String> expected =
          HashMultiset.create(database.rows(Iterables.getLast(view.getValue())));
      assertThat(expected).as(view.getKey()).isNotEmpty();
      assertThat(Iterables.limit(Multisets.difference(actual, expected), 5))
          .as("too many in %s", view.getKey())
          .isEmpty();
      assertThat(Iterables.limit(Multisets.difference(expected, actual), 5))
          .as("missing in %s", view.getKey())
          .isEmpty();
    }
    assertThat(database.rows("SELECT id FROM sys.queries WHERE late + row_errors > 0")).isEmpty();
  }

  /** A few keys are busy, and some minutes have so many that they are stored in pieces. */
  private void append(Database database, Random random) throws SQLException {
    try (Appender appender = database.appender("s")) {
      for (int row = 1; row <= 1500; row++) {
        boolean crowded = row > 900;
        time += random.nextInt(crowded ? 100 : 1500);
        long key = random.nextInt(crowded ? 900 : 12);
        int lag =
            random.nextInt(400)
                + (key == 1 ? 130_000 : 0)
                + (random.nextInt(20) == 0 ? random.nextInt(2_400_000) : 0);
        // No two events have one value, so that no order has ties.
        appender.append(key).append(++sent * 7919 % 100_003).append(time - lag).endRow();
        if (random.nextInt(60) == 0) {
          appender.flush();
        }
      }
    }
  }
}
