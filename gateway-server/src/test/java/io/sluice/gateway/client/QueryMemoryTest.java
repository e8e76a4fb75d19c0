package io.sluice.gateway.client;

import static io.sluice.gateway.Patience.await;
import static io.sluice.gateway.client.Database.assertFails;
import static io.sluice.gateway.client.Database.longs;
import static io.sluice.gateway.client.Database.range;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.engine.settings.Setting;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The limit on all queries together. HeapSuite tries its default in a small heap. */
class QueryMemoryTest {
  private static final String LIMIT = "1MiB (--max-query-memory)";

  private Database db;

  @BeforeEach
  void start() throws SQLException {
    db = new Database(Database.Mode.EMBEDDED, Map.of(Setting.MAX_QUERY_MEMORY, "1MiB"));
  }

  @AfterEach
  void stop() throws Exception {
    db.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT STREAM v, v + 1, v + 2 FROM s",
        "SELECT STREAM v FROM s GROUP BY v HAVING count(*) > 1"
      })
  void theLargestQueryFailsAndASmallOneLosesNoRow(String greedy) throws SQLException {
    ResultSet large = db.query(greedy);
    ResultSet small = db.query("SELECT STREAM v / 100 FROM s WHERE MOD(v, 100) = 0 LIMIT 2000");

    db.feed(0, 200_000);

    assertThat(longs(small)).isEqualTo(range(0, 2_000));
    await().until(() -> !db.query("SHOW QUERIES").next());
    assertFails("54000", large::next).hasMessageContaining(LIMIT);
  }

  @Test
  void whatHasBeenReadOrClosedNoLongerCounts() throws SQLException {
    ResultSet read = db.query("SELECT STREAM v FROM s");
    for (long from = 0; from < 200_000; from += 10_000) {
      try (ResultSet unread = db.query("SELECT STREAM v FROM s")) {
        db.feed(from, from + 10_000);
        for (long v = from; v < from + 10_000; v++) {
          assertThat(read.next() && read.getLong(1) == v).isTrue();
        }
        assertThat(unread.next()).isTrue();
      }
    }
  }
}
