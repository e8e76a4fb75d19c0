package io.sluice.gateway.client;

import static io.sluice.gateway.client.Database.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.engine.settings.Setting;
import io.sluice.jdbc.Appender;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OutputClauseTest {
  private static final String TIMED =
      "CREATE STREAM e (k BIGINT, v BIGINT, ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts')";

  @Test
  void keysAreFreedWithTheirPeriodTheirWindowOrTheirTtl() throws Exception {
    try (Database database =
        new Database(Database.Mode.EMBEDDED, Map.of(Setting.MAX_QUERY_STATE, "1MiB"))) {
      database.run(TIMED);
      String ttl = "/*+ STATE_TTL('50ms') */ ";
      List<ResultSet> bounded = new ArrayList<>();
      for (String query :
          List.of(
              "v FROM e GROUP BY k OUTPUT FIRST EVERY 50 msec",
              "v FROM e GROUP BY k OUTPUT LAST EVERY 50 msec",
              "SUM(v) AS v FROM e#time(50 msec) GROUP BY k OUTPUT SNAPSHOT EVERY 50 msec",
              "v, COUNT(*) FROM e#length(50) GROUP BY k OUTPUT SNAPSHOT EVERY 50 msec",
              ttl + "v FROM e GROUP BY k OUTPUT FIRST EVERY 5 events",
              ttl + "SUM(v) AS v FROM e GROUP BY k OUTPUT ALL EVERY 50 msec")) {
        bounded.add(database.query("SELECT v FROM (SELECT " + query + ") WHERE v = 10000"));
      }
      ResultSet unbounded = database.query("SELECT v FROM e GROUP BY k OUTPUT LAST EVERY 1 hour");

      try (Appender appender = database.sluice().appender("e")) {
        for (long k = 0; k <= 10_000; k++) {
          appender.append(k).append(k).append(k).endRow();
        }
      }
      database.run("ADVANCE STREAM e TO END");

      for (ResultSet rows : bounded) {
        assertThat(Database.longs(rows)).containsExactly(10_000L);
      }
      assertFails("54000", unbounded::next).hasMessageContaining("--max-query-state");
    }
  }

  @Test
  void aJumpInTimeRepeatsRowsOnlySoOften() throws Exception {
    try (Database database =
        new Database(Database.Mode.EMBEDDED, Map.of(Setting.MAX_WINDOWS_PER_EVENT, "100"))) {
      database.run(TIMED);
      ResultSet repeated = database.query("SELECT SUM(v) FROM e OUTPUT LAST EVERY 1 sec");
      ResultSet emptied =
          database.query("SELECT v FROM e#time(2500 msec) OUTPUT SNAPSHOT EVERY 1 sec");

      ResultSet forgotten =
          database.query(
              "SELECT /*+ STATE_TTL('3500ms') */ SUM(v) FROM e GROUP BY k OUTPUT ALL EVERY 1 sec");
      database.run("INSERT INTO e VALUES (1, 1, 0), (1, 2, 1000000000)");
      database.run("ADVANCE STREAM e TO END");

      assertThat(Database.longs(repeated)).containsExactly(1L, 1L, 3L);
      assertThat((Throwable) repeated.getWarnings())
          .hasMessageContaining("--max-windows-per-event");
      assertThat(Database.longs(forgotten)).containsExactly(1L, 1L, 1L, 2L);
      assertThat((Throwable) forgotten.getWarnings()).isNull();
      assertThat(Database.longs(emptied)).containsExactly(1L, 1L, 2L);
    }
  }
}
