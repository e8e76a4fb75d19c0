package io.sluice.tck.sql;

import static io.sluice.tck.Results.take;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.connectors.spi.Gap;
import io.sluice.tck.sql.ProbeSource.Probe;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a source says that it may have missed. */
class GapsTest {
  private static final String GAP =
      "Possible gap on s: events from 1970-01-01T00:00:20Z to 1970-01-01T00:00:30Z may be missing,"
          + " as the line was cut";

  @TempDir Path directory;

  @Test
  void aGapIsShownWarnedOfAndKept() throws Exception {
    Path data = directory.resolve("data");
    try (Probe probe = Probe.start(directory, data, "RETAIN=100, TIMESTAMP='v'", Map.of())) {
      Database database = probe.database();
      ResultSet live = database.query("SELECT STREAM v FROM s");
      probe.send("{\"v\":15000}");
      probe.listeners().get(0).onGap(between(20_000, 30_000));
      probe.send("{\"v\":40000}");
      assertThat(take(live, 2)).containsExactly("15000", "40000");
      assertThat((Throwable) live.getWarnings()).hasMessage(GAP);
      database.awaitRows("SELECT kind, stream_name FROM sys.errors", "gap|s");
    }
    try (Database database = new Database(data, Map.of("configDir", directory))) {
      assertThat(
              database.rows(
                  "SELECT gaps, UNIX_MILLIS(gap_from), UNIX_MILLIS(gap_to), gap_cause FROM"
                      + " sys.streams WHERE name = 's'"))
          .containsExactly("1|20000|30000|the line was cut");
      for (String spanning :
          List.of(
              "COUNT(*) FROM s",
              "MAX(v) FROM s",
              "v FROM s WHERE v > 29000",
              "v FROM s WHERE v < 16000",
              "v FROM s ORDER BY v DESC LIMIT 1")) {
        // The second run has a kept plan.
        assertThat(database.warningsOf("SELECT " + spanning)).containsExactly(GAP);
        assertThat(database.warningsOf("SELECT " + spanning)).containsExactly(GAP);
      }
      for (String beside :
          List.of("v > 30000", "v < 15000", "ROWTIME > TIMESTAMP '2000-01-01 00:00:00'")) {
        assertThat(database.warningsOf("SELECT COUNT(*) FROM s WHERE " + beside)).isEmpty();
      }
    }
  }

  @Test
  void aGapLeavesWithTheEventsAroundIt() throws Exception {
    try (Probe probe = Probe.start(directory, "RETAIN=2", Map.of())) {
      probe.listeners().get(0).onGap(Gap.sinceLastEvent("of a test"));
      probe.send("{\"v\":1}");
      probe.database().awaitRows("SELECT v FROM s", "1");
      assertThat(probe.database().warningsOf("SELECT v FROM s")).hasSize(1);
      probe.send("{\"v\":2}", "{\"v\":3}");
      probe.database().awaitRows("SELECT v FROM s", "2", "3");
      assertThat(probe.database().warningsOf("SELECT v FROM s")).isEmpty();
    }
  }

  @Test
  void noneOfManyGapsIsForgotten() throws Exception {
    try (Probe probe = Probe.start(directory, "RETAIN=1000, TIMESTAMP='v'", Map.of())) {
      for (int gap = 1; gap <= 40; gap++) {
        probe.send("{\"v\":" + gap * 1000 + "}");
        probe.listeners().get(0).onGap(between(gap * 1000L, gap * 1000L + 10));
      }
      probe.database().awaitRows("SELECT gaps FROM sys.streams WHERE name = 's'", "40");
      for (int gap = 1; gap <= 40; gap++) {
        assertThat(probe.database().warningsOf("SELECT v FROM s WHERE v = " + (gap * 1000 + 5)))
            .hasSize(1);
      }
    }
  }

  private static Gap between(long from, long to) {
    return new Gap(
        Optional.of(Instant.ofEpochMilli(from)), Instant.ofEpochMilli(to), "the line was cut");
  }
}
