package io.sluice.gateway.client;

import static io.sluice.gateway.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.engine.settings.Setting;
import java.sql.ResultSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LaggingReaderTest {
  private static final int ROWS = 60_000;

  /** As strings of their own they would take about 3 MiB. */
  @ParameterizedTest
  @EnumSource(Database.Mode.class)
  void shortTextsThatWaitTakeLessRoomAndComeOutWhole(Database.Mode mode) throws Exception {
    try (Database database = new Database(mode, Map.of(Setting.MAX_UNREAD_RESULTS, "2MiB"))) {
      ResultSet rows =
          database.query(
              "SELECT STREAM CASE MOD(v, 1000) WHEN 1 THEN NULL WHEN 2 THEN '' WHEN 3 THEN 'é😀'"
                  + " ELSE CAST(v AS STRING) END FROM s");
      database.feed(0, ROWS);
      database.run("ADVANCE STREAM s TO END");
      await()
          .until(
              () ->
                  Database.longs(
                          database.query(
                              "SELECT COUNT(*) FROM sys.queries WHERE sql LIKE 'SELECT STREAM%'"))
                      .equals(List.of(0L)));

      for (int v = 0; v < ROWS; v++) {
        assertThat(rows.next()).isTrue();
        assertThat(rows.getString(1))
            .isEqualTo(
                switch (v % 1000) {
                  case 1 -> null;
                  case 2 -> "";
                  case 3 -> "é😀";
                  default -> String.valueOf(v);
                });
      }
      assertThat(rows.next()).isFalse();
    }
  }
}
