package io.sluice.gateway.client;

import static io.sluice.gateway.client.Database.assertFails;
import static io.sluice.gateway.client.Database.longs;
import static io.sluice.gateway.client.Database.range;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.gateway.client.Database.Mode;
import io.sluice.jdbc.Appender;
import io.sluice.jdbc.RecordAppender;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AppenderTest {
  private static final String READINGS =
      "CREATE STREAM r (device_id STRING, ts DATETIME, temp FLOAT, level INT, ok BOOLEAN) WITH"
          + " (TYPE='memory')";

  private record Reading(boolean ok, String deviceId, Instant ts, double temp, Integer level) {}

  private record Place(double lat, List<String> tags) {}

  @SuppressWarnings("ArrayRecordComponent") // BYTEA is given as an array.
  private record Visit(Place place, byte[] photo) {}

  private record Misnamed(long w) {}

  private record Mistyped(double v) {}

  private record TooWide(long v, long extra) {}

  @ParameterizedTest
  @EnumSource
  void sendsWhenFullOnFlushAndOnClose(Mode mode) throws Throwable {
    try (Database db = new Database(mode)) {
      ResultSet rows = db.query("SELECT STREAM v FROM s");
      try (Appender appender = db.sluice().appender("s")) {
        for (long v = 0; v < 10_000; v++) {
          appender.append(v).endRow();
        }
        assertThat(rows.next()).as("before any flush").isTrue();
        appender.flush();
        appender.append(10_000).endRow();
      }
      db.run("ADVANCE STREAM s TO END");
      assertThat(longs(rows)).isEqualTo(range(1, 10_001));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aBadValueCostsOnlyItsRow(Mode mode) throws Throwable {
    try (Database db = new Database(mode)) {
      db.run(READINGS);
      ResultSet rows = db.query("SELECT STREAM * FROM r LIMIT 2");
      Appender appender = db.sluice().appender("r");
      appender.append("a").append(1_000L).append(20).append(1).append(true).endRow();
      assertFails("22003", () -> appender.appendNull().append(0).append(1.5).append(1L << 40))
          .hasMessageContaining("level");
      assertFails("22018", () -> appender.append(5)).hasMessageContaining("device_id");
      assertFails("22000", () -> appender.append("b").endRow())
          .hasMessageContaining("ts has no value");
      appender
          .append("c")
          .append(Instant.EPOCH)
          .append(Double.NaN)
          .appendNull()
          .append(false)
          .endRow();
      appender.append("unfinished");
      assertFails("22000", appender::close).hasMessageContaining("endRow");
      assertFails("HY010", () -> appender.append("d"));

      assertThat(lines(rows))
          .containsExactly(
              "a|1970-01-01 00:00:01.000|20.0|1|true", "c|1970-01-01 00:00:00.000|NaN|null|false");
    }
  }

  @ParameterizedTest
  @EnumSource
  void takesRecordsByTheirComponentsNames(Mode mode) throws Throwable {
    try (Database db = new Database(mode)) {
      db.run(READINGS);
      db.run(
          "CREATE STREAM visits (photo BYTEA, place STRUCT(tags ARRAY(STRING), lat FLOAT)) WITH"
              + " (TYPE='memory')");
      ResultSet readings = db.query("SELECT STREAM * FROM r LIMIT 1");
      ResultSet visits = db.query("SELECT STREAM * FROM visits LIMIT 1");
      try (RecordAppender<Reading> first = db.sluice().appender("r", Reading.class);
          RecordAppender<Visit> second = db.sluice().appender("visits", Visit.class)) {
        first.append(new Reading(true, "a", Instant.ofEpochMilli(5), 1.5, null));
        Visit visit = new Visit(new Place(1.5, List.of("x")), new byte[] {15});
        second.append(visit);
        visit.photo()[0] = 0;
      }
      assertThat(lines(readings)).containsExactly("a|1970-01-01 00:00:00.005|1.5|null|true");
      assertThat(lines(visits)).containsExactly("0f|{\"tags\":[\"x\"],\"lat\":1.5}");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aMismatchIsRefusedWhenTheAppenderIsMade(Mode mode) throws Throwable {
    try (Database db = new Database(mode)) {
      assertFails("42804", () -> db.sluice().appender("s", Misnamed.class))
          .hasMessageContaining("no component for v BIGINT");
      assertFails("42804", () -> db.sluice().appender("s", Mistyped.class))
          .hasMessageContaining("double v");
      assertFails("42804", () -> db.sluice().appender("s", TooWide.class))
          .hasMessageContaining("extra");
      assertFails("42704", () -> db.sluice().appender("nowhere"));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aFailedFlushNamesTheRowsThatWereNotWritten(Mode mode) throws Throwable {
    try (Database db = new Database(mode)) {
      Appender appender = db.sluice().appender("s");
      appender.append(1).endRow();
      appender.flush();
      appender.append(2).endRow();
      appender.append(3).endRow();
      db.run("DROP STREAM s");
      assertFails("42704", appender::flush)
          .hasMessageContaining("Rows 2 to 3 of this appender were not written");
    }
  }

  private static List<String> lines(ResultSet rows) throws SQLException {
    List<String> lines = new ArrayList<>();
    while (rows.next()) {
      StringJoiner line = new StringJoiner("|");
      for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
        line.add(rows.getString(column));
      }
      lines.add(line.toString());
    }
    return lines;
  }
}
