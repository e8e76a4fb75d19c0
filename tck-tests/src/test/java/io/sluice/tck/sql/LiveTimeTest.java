package io.sluice.tck.sql;

import static io.sluice.tck.Results.take;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.Position;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.tck.sql.ProbeSource.Probe;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Fast clocks and silence on live sources. The events' time is their column {@code v}. */
class LiveTimeTest {
  private static final long HOUR = 3_600_000;
  private static final String TIMED = "TIMESTAMP='v'";
  private static final String BRIEF = TIMED + ", IDLE_TIMEOUT='50ms'";

  /** The events of {@code s} with none of {@code t} in the next hour, which no test waits for. */
  private static final String UNANSWERED =
      "s.v FROM s LEFT JOIN t ON t.rowtime BETWEEN s.rowtime AND s.rowtime + INTERVAL '1' HOUR"
          + " WHERE t.v IS NULL";

  @TempDir Path directory;

  private static void send(Probe probe, long... times) throws InterruptedException {
    for (long time : times) {
      probe.send("{\"v\":" + time + "}");
    }
  }

  @Test
  void aFastClockClosesNoWindowAndExpiresNoRow() throws Exception {
    try (Probe probe = Probe.start(directory, TIMED + ", LATE_POLICY='drop'", Map.of())) {
      Database database = probe.database();
      database.run(
          "CREATE MATERIALIZED VIEW recent WITH (RETAIN='1h') AS SELECT v, rowtime AS t FROM s");
      long now = System.currentTimeMillis();
      send(probe, now, now + 20 * HOUR, now + HOUR * 25, now + 20 * HOUR + 1);
      database.awaitRows("SELECT COUNT(*) FROM recent", "3");
      assertThat(
              database.rows(
                  "SELECT rejected, late, cti < NOW() + INTERVAL '1' SECOND FROM sys.streams WHERE"
                      + " name = 's'"))
          .containsExactly("1|0|true");
    }
  }

  @Test
  void aSilentInputFollowsTheOtherAlsoForALaterQuery() throws Exception {
    try (Probe s = Probe.start(directory, TIMED, Map.of())) {
      Probe t = s.beside("t", BRIEF + ", SHARED=true");
      ResultSet first = s.database().query("SELECT STREAM " + UNANSWERED);
      send(t, 5);
      s.database().awaitRows("SELECT events FROM sys.streams WHERE name = 't'", "1");
      send(s, 0, 10, 2 * HOUR);
      assertThat(take(first, 1)).containsExactly("10");

      ResultSet later = s.database().query("SELECT STREAM " + UNANSWERED);
      send(s, 4 * HOUR, 6 * HOUR);
      assertThat(take(later, 1)).containsExactly("" + 4 * HOUR);
    }
  }

  @Test
  void aSilentInputKeepsItsOwnDelay() throws Exception {
    try (Probe s = Probe.start(directory, TIMED, Map.of())) {
      Probe t = s.beside("t", BRIEF + ", CTI_DELAY='10h'");
      ResultSet result = s.database().query("SELECT STREAM " + UNANSWERED);
      send(s, 0, 5 * HOUR, 7 * HOUR, 12 * HOUR);
      assertThat(take(result, 1)).containsExactly("0");
      send(t, 5 * HOUR + 1);
      s.database().awaitRows("SELECT events FROM sys.streams WHERE name = 't'", "1");
      send(s, 30 * HOUR);
      assertThat(take(result, 1)).containsExactly("" + 7 * HOUR);
    }
  }

  @Test
  void aSilentDerivedStreamFollowsTheOtherInputAlsoAfterACrash() throws Exception {
    Path data = directory.resolve("data");
    Path crashed;
    try (Database database = new Database(data, Map.of())) {
      database.run(
          "CREATE STREAM s (v BIGINT) WITH (TYPE='memory', " + TIMED + ")",
          "CREATE STREAM raw (v BIGINT) WITH (TYPE='memory')",
          "CREATE STREAM t WITH (" + BRIEF + ") AS SELECT STREAM v FROM raw",
          "CREATE MATERIALIZED VIEW missed AS SELECT " + UNANSWERED,
          "INSERT INTO s VALUES (0), (" + 2 * HOUR + ")");
      database.awaitRows("SELECT v FROM missed", "0");
      database.run("INSERT INTO raw VALUES (5)");
      crashed = StoreFile.crashImage(data, directory.resolve("crashed"));
    }
    for (Path each : List.of(data, crashed)) {
      try (Database database = new Database(each, Map.of())) {
        assertThat(database.rows("SELECT v FROM missed")).containsExactly("0");
        assertThat(database.rows("SELECT COUNT(*) FROM raw")).containsExactly("1");
      }
    }
  }

  @Test
  void aDerivedStreamIsSilentWhileItsSourceIs() throws Exception {
    try (Probe s = Probe.start(directory, TIMED, Map.of())) {
      Probe raw = s.beside("raw", BRIEF);
      s.database().run("CREATE STREAM t WITH (" + TIMED + ") AS SELECT STREAM v FROM raw");
      ResultSet result = s.database().query("SELECT STREAM " + UNANSWERED);
      send(raw, 5);
      s.database().awaitRows("SELECT events FROM sys.streams WHERE name = 'raw'", "1");
      send(s, 0, 10, 2 * HOUR);
      assertThat(take(result, 1)).containsExactly("10");
    }
  }

  @Test
  void theIdleTimeoutOfADerivedStreamWorksInAJoin() throws Exception {
    try (Database database = new Database()) {
      database.run(
          "CREATE STREAM s (v BIGINT) WITH (TYPE='memory', " + TIMED + ")",
          "CREATE STREAM raw (v BIGINT) WITH (TYPE='memory')",
          "CREATE STREAM t WITH (" + BRIEF + ") AS SELECT STREAM v FROM raw");
      ResultSet result =
          database.query("SELECT STREAM " + UNANSWERED.replace("'1' HOUR", "'0.05' SECOND"));
      database.run("INSERT INTO raw VALUES (990)", "INSERT INTO s VALUES (1000), (5000)");
      assertThat(take(result, 1)).containsExactly("1000");
    }
  }

  @Test
  void aViewIsSilentWhileItsStreamIs() throws Exception {
    try (Probe s = Probe.start(directory, TIMED, Map.of())) {
      s.beside("t", BRIEF);
      String hours =
          "(SELECT window_start, window_end, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE %s,"
              + " DESCRIPTOR(ts), INTERVAL '1' HOUR)) GROUP BY window_start, window_end)";
      s.database()
          .run(
              "CREATE MATERIALIZED VIEW own AS SELECT v, rowtime AS ts FROM s",
              "CREATE MATERIALIZED VIEW other AS SELECT v, rowtime AS ts FROM t",
              "CREATE MATERIALIZED VIEW hours AS SELECT a.n FROM %s a LEFT JOIN %s b ON a.window_start = b.window_start AND a.window_end = b.window_end"
                  .formatted(hours.formatted("own"), hours.formatted("other")));
      send(s, 0, 10, 2 * HOUR);
      s.database().awaitRows("SELECT n FROM hours", "2");
    }
  }

  @Test
  void idleTimeoutWorksBeforeAFirstEvent() throws Exception {
    try (Database database = new Database()) {
      database.run(
          "CREATE STREAM s (v BIGINT) WITH (TYPE='memory', " + BRIEF + ")",
          "CREATE STREAM t (v BIGINT) WITH (TYPE='memory', " + BRIEF + ")");
      ResultSet result =
          database.query("SELECT STREAM " + UNANSWERED.replace("'1' HOUR", "'0.05' SECOND"));
      database.run("INSERT INTO s VALUES (1000)");
      assertThat(take(result, 1)).containsExactly("1000");
    }
  }

  @Test
  void aRestartForgetsNeitherASilenceNorThatItMayBeOver() throws Exception {
    Path data = directory.resolve("data");
    Path crashed;
    try (Database database = new Database(data, Map.of())) {
      database.run(
          "CREATE STREAM s (v BIGINT) WITH (TYPE='memory', " + TIMED + ")",
          "CREATE STREAM t (v BIGINT) WITH (TYPE='memory', " + BRIEF + ")",
          "CREATE MATERIALIZED VIEW missed AS SELECT " + UNANSWERED,
          "INSERT INTO s VALUES (0), (" + 2 * HOUR + ")");
      database.awaitRows("SELECT v FROM missed", "0");
      crashed = StoreFile.crashImage(data, directory.resolve("crashed"));
      database.run("ALTER STREAM t SET (IDLE_TIMEOUT='1h')");
    }
    try (Database database = new Database(crashed, Map.of())) {
      assertThat(database.rows("SELECT v FROM missed")).containsExactly("0");
    }
    try (Database database = new Database(data, Map.of())) {
      database.run("INSERT INTO s VALUES (" + 9 * HOUR + ")");
      assertThat(database.rows("SELECT v FROM missed")).containsExactly("0");
    }
  }

  @Test
  void anEmptyPartitionHoldsNoWindowOnceItIsCaughtUp() throws Exception {
    try (Probe probe = Probe.start(directory, BRIEF, Map.of())) {
      ResultSet counts =
          probe
              .database()
              .query("SELECT STREAM COUNT(*) FROM s GROUP BY TUMBLE(rowtime, INTERVAL '1' HOUR)");
      SourceListener source = probe.listeners().get(0);
      source.onPartitions(Map.of("a", "0", "b", "0", "empty", "0"));
      source.onBacklog(Set.of("b"));
      source.onMessage(in("a", 0));
      source.onMessage(in("a", 2 * HOUR));
      source.onMessage(in("b", 5));
      source.onBacklog(Set.of());
      assertThat(take(counts, 1)).containsExactly("2");
    }
  }

  @Test
  void nowStandsStillUntilTheBacklogHasBeenRead() throws Exception {
    try (Probe probe = Probe.start(directory, TIMED, Map.of())) {
      Database database = probe.database();
      database.run("CREATE MATERIALIZED VIEW due AS SELECT v FROM s WHERE v < UNIX_MILLIS(NOW())");
      SourceListener source = probe.listeners().get(0);
      source.onDisconnected("unplugged");
      database.awaitRows("SELECT state FROM sys.streams WHERE name = 's'", "reconnecting");
      // The view has looked at its source once it has answered.
      database.rows("SELECT v FROM due");
      source.onPartitions(Map.of("a", "0"));
      source.onBacklog(Set.of("a"));
      source.onReconnected();
      source.onMessage(in("a", System.currentTimeMillis()));
      database.awaitRows("SELECT COUNT(*) FROM s", "1");
      assertThat(database.rows("SELECT v FROM due")).isEmpty();
      assertThat(database.warningsOf("SELECT v FROM due"))
          .anyMatch(text -> text.contains("stands still"));
      source.onBacklog(Set.of());
      database.awaitRows("SELECT COUNT(*) FROM due", "1");
    }
  }

  @Test
  void anOutageIsNoSilenceForADerivedStream() throws Exception {
    try (Probe probe = Probe.start(directory, "RETAIN='1d'", Map.of())) {
      Database database = probe.database();
      database.run(
          "CREATE STREAM d WITH (" + BRIEF + ") AS SELECT STREAM v FROM s",
          "CREATE MATERIALIZED VIEW hours WITH (CORRECT_FOR='0s') AS SELECT COUNT(*) AS n FROM d"
              + " GROUP BY TUMBLE(rowtime, INTERVAL '1' HOUR)");
      SourceListener source = probe.listeners().get(0);
      source.onDisconnected("unplugged");
      database.awaitRows("SELECT state FROM sys.streams WHERE name = 's'", "reconnecting");
      send(probe, HOUR - 1);
      outlast(200);
      source.onBacklog(Set.of("a"));
      source.onReconnected();
      send(probe, HOUR - 1);
      source.onBacklog(Set.of());
      // Only the silence after the backlog closes the window.
      database.awaitRows("SELECT n FROM hours", "2");
    }
  }

  @Test
  void downtimeIsNoSilenceForADerivedStream() throws Exception {
    long downtime = 1000;
    long began;
    try (Database database = new Database(directory, Map.of())) {
      database.run(
          "CREATE STREAM raw (v BIGINT) WITH (TYPE='memory')",
          "CREATE STREAM d WITH (%s, LATE_POLICY='adjust') AS SELECT STREAM v FROM raw"
              .formatted(BRIEF),
          "CREATE MATERIALIZED VIEW moved AS SELECT MAX(v) AS v FROM d");
      began = System.currentTimeMillis();
      database.run("INSERT INTO raw VALUES (0)");
    }
    outlast(downtime);
    try (Database database = new Database(directory, Map.of())) {
      database.run("INSERT INTO raw VALUES (0)");
      long uptime = System.currentTimeMillis() - began - downtime;
      assertThat(Long.parseLong(database.rows("SELECT v FROM moved").get(0)))
          .isLessThanOrEqualTo(uptime);
    }
  }

  private static void outlast(long millis) {
    await().pollDelay(Duration.ofMillis(millis)).until(() -> true);
  }

  private static Message in(String partition, long time) {
    return new Message(("{\"v\":" + time + "}").getBytes(StandardCharsets.UTF_8), List.of())
        .withPosition(new Position(partition, "1"));
  }

  @Test
  void theRowsThatAViewAlreadyHasAreNotFromTheFuture() throws Exception {
    try (Database database = new Database()) {
      database.run(
          "CREATE STREAM s (v BIGINT) WITH (TYPE='memory', " + TIMED + ")",
          "CREATE MATERIALIZED VIEW own AS SELECT v, rowtime AS ts FROM s",
          "INSERT INTO s VALUES (5), (" + 2 * HOUR + ")",
          "CREATE STREAM d WITH (TIMESTAMP='v', MAX_FUTURE='1h') AS SELECT STREAM MAX(v) AS v"
              + " FROM TABLE(TUMBLE(TABLE own, DESCRIPTOR(ts), INTERVAL '1' HOUR))"
              + " GROUP BY window_start, window_end",
          "CREATE MATERIALIZED VIEW peaks AS SELECT v FROM d");
      assertThat(database.rows("SELECT v FROM peaks")).containsExactly("5");
    }
  }

  @Test
  void aQueryThatWaitsInThePastDoesNotKeepTheClockFromAnother() throws Exception {
    try (Probe raw = Probe.start(directory, BRIEF, Map.of())) {
      Database database = raw.database();
      String soon = UNANSWERED.replace("'1' HOUR", "'0.5' SECOND");
      database.run(
          "CREATE STREAM t (v BIGINT) WITH (TYPE='memory', " + BRIEF + ")",
          "CREATE STREAM old (v BIGINT) WITH (TYPE='memory', " + TIMED + ")",
          "CREATE STREAM alarms WITH (" + TIMED + ") AS SELECT STREAM v FROM s",
          "CREATE MATERIALIZED VIEW waits AS SELECT " + soon.replace("FROM s", "FROM old s"),
          "CREATE MATERIALIZED VIEW missed AS SELECT " + soon.replace("FROM s", "FROM alarms s"),
          "INSERT INTO old VALUES (0), (1000)");
      database.awaitRows("SELECT v FROM waits", "0");
      send(raw, System.currentTimeMillis());
      database.awaitRows("SELECT COUNT(*) FROM missed", "1");
    }
  }
}
