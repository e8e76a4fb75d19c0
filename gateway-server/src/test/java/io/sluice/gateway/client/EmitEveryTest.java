package io.sluice.gateway.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.ResultSet;
import org.junit.jupiter.api.Test;

class EmitEveryTest {
  @Test
  void aPeriodGivesTheLatestRowOfEachGroupEvenIfItsKeyIsNotSelected() throws Exception {
    try (Database database = new Database(Database.Mode.EMBEDDED)) {
      // A period so long that only the end of the input ends it.
      ResultSet rows =
          database.query("SELECT /*+ EMIT_EVERY('100000d') */ STREAM SUM(v) FROM s GROUP BY v % 2");

      database.feed(0, 10);
      database.run("ADVANCE STREAM s TO END");

      assertThat(Database.longs(rows)).containsExactlyInAnyOrder(20L, 25L);
    }
  }

  @Test
  void theWallClockEndsEachPeriodThoughNoMoreEventsCome() throws Exception {
    try (Database database = new Database(Database.Mode.REMOTE)) {
      ResultSet rows = database.query("SELECT /*+ EMIT_EVERY('50ms') */ STREAM COUNT(*) FROM s");

      for (long count = 3; count <= 9; count += 3) {
        database.run("INSERT INTO s VALUES (1), (2), (3)");
        assertThat(rows.next()).isTrue();
        assertThat(rows.getLong(1)).isEqualTo(count);
      }
    }
  }
}
