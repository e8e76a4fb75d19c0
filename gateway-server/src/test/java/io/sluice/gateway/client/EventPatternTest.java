package io.sluice.gateway.client;

import static io.sluice.gateway.client.Database.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.engine.settings.Setting;
import io.sluice.jdbc.Appender;
import java.sql.ResultSet;
import java.util.Collections;
import java.util.Map;
import org.junit.jupiter.api.Test;

class EventPatternTest {
  private static final String TIMED =
      "CREATE STREAM e (k BIGINT, v BIGINT, ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts')";

  @Test
  void partialMatchesAreLimitedForEachKey() throws Exception {
    try (Database database =
        new Database(Database.Mode.EMBEDDED, Map.of(Setting.MAX_PARTIAL_MATCHES, "50"))) {
      ResultSet scanned = database.query("SELECT a.v FROM pattern [every a=s -> s(v > a.v + 98)]");
      ResultSet hashed = database.query("SELECT a.v FROM pattern [every a=s -> s(v = a.v + 99)]");

      database.feed(0, 100);
      database.run("ADVANCE STREAM s TO END");

      assertFails("54000", scanned::next)
          .hasMessageContainingAll("50", "timer:within", "--max-partial-matches");
      assertThat(Database.longs(hashed)).containsExactly(0L);
    }
  }

  @Test
  void eventsWithNoKeyAreNotLimitedAsOneKey() throws Exception {
    try (Database database =
        new Database(Database.Mode.EMBEDDED, Map.of(Setting.MAX_PARTIAL_MATCHES, "50"))) {
      database.run(TIMED);
      String absence =
          "SELECT a.v FROM pattern [every a=e -> (timer:interval(1 sec) and not e(k = a.k%s))]";
      ResultSet flat = database.query(absence.formatted(""));
      ResultSet general = database.query(absence.formatted(", v > a.v"));

      database.run(
          "INSERT INTO e VALUES " + String.join(", ", Collections.nCopies(60, "(NULL, 1, 0)")));
      database.run("ADVANCE STREAM e TO END");

      assertThat(Database.longs(flat)).hasSize(60);
      assertThat(Database.longs(general)).hasSize(60);
    }
  }

  @Test
  void partialMatchesCountAsStateUntilTimeFreesThem() throws Exception {
    try (Database database =
        new Database(Database.Mode.EMBEDDED, Map.of(Setting.MAX_QUERY_STATE, "1MiB"))) {
      database.run(TIMED);
      String pattern = "SELECT a.v FROM pattern [every a=e -> e(v = a.v + 50, k = 1) %s]";
      ResultSet unbounded = database.query(pattern.formatted(""));
      ResultSet bounded = database.query(pattern.formatted("where timer:within(100 msec)"));
      ResultSet distinct =
          database.query(
              "SELECT a.v FROM pattern [every-distinct(a.v, 100 msec) a=e] WHERE a.k = 1");

      try (Appender appender = database.sluice().appender("e")) {
        for (long v = 0; v <= 20_000; v++) {
          appender.append(v / 20_000).append(v).append(v).endRow();
        }
      }
      database.run("ADVANCE STREAM e TO END");

      assertFails("54000", unbounded::next).hasMessageContaining("--max-query-state");
      assertThat(Database.longs(bounded)).containsExactly(19_950L);
      assertThat(Database.longs(distinct)).containsExactly(20_000L);
    }
  }

  @Test
  void aJumpInTimeRepeatsATimerOnlySoOften() throws Exception {
    try (Database database =
        new Database(Database.Mode.EMBEDDED, Map.of(Setting.MAX_WINDOWS_PER_EVENT, "100"))) {
      database.run(TIMED);
      ResultSet rows =
          database.query("SELECT a.v FROM pattern [a=e -> every timer:interval(1 msec)]");
      ResultSet counted =
          database.query("SELECT a.v FROM pattern [a=e -> [999999999] timer:interval(1 msec)]");

      database.run("INSERT INTO e VALUES (1, 1, 0), (1, 2, 1000000000)");

      assertFails("54000", () -> Database.longs(rows))
          .hasMessageContaining("--max-windows-per-event");
      assertFails("54000", counted::next).hasMessageContaining("--max-windows-per-event");
    }
  }

  @Test
  void idleKeysAreForgottenAndThoseThatWaitAreNot() throws Exception {
    try (Database database = new Database(Database.Mode.EMBEDDED)) {
      database.run(TIMED);
      ResultSet rows =
          database.query("SELECT a.k FROM pattern [every a=e(v = 1) -> e(v = 0, k = a.k)]");

      try (Appender appender = database.sluice().appender("e")) {
        for (long k = 0; k < 70_000; k++) {
          appender.append(k).append(k == 0 ? 1L : 0L).append(k).endRow();
        }
      }
      // All are late. Key 1 has been forgotten, and may have had later events.
      database.run(
          "INSERT INTO e VALUES (0, 0, 5), (1, 1, 5), (1, 0, 6), (60000, 1, 60005), (60000, 0,"
              + " 60006)");
      database.run("ADVANCE STREAM e TO END");

      assertThat(Database.longs(rows)).containsExactly(0L, 60_000L);
      assertThat(rows.getStatement().getWarnings().getMessage()).contains("late");
    }
  }

  @Test
  void aConditionThatFailsOnATagIsReportedAndNotTrue() throws Exception {
    try (Database database = new Database(Database.Mode.EMBEDDED)) {
      ResultSet rows =
          database.query("SELECT a.v FROM pattern [every a=s(v < 5) -> s(v >= 5, v / a.v = 5)]");

      database.run("INSERT INTO s VALUES (0), (2), (10)");
      database.run("ADVANCE STREAM s TO END");

      assertThat(Database.longs(rows)).containsExactly(2L);
      assertThat(rows.getStatement().getWarnings().getMessage())
          .containsIgnoringCase("division by zero");
    }
  }
}
