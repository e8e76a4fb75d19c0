package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.jdbc.Appender;
import java.math.BigInteger;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys that all have one hash. In quadratic time each of these queries would take many minutes. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CollidingKeysTest {
  private static final int BITS = 17;
  private static final int KEYS = 1 << BITS;

  private static final long INVERSE =
      BigInteger.valueOf(0x9E3779B97F4A7C15L).modInverse(BigInteger.ONE.shiftLeft(64)).longValue();

  private Database db;

  @BeforeAll
  void fill() throws SQLException {
    db = new Database();
    db.run(
        "CREATE STREAM t (i INT, s STRING, n BIGINT) WITH (TYPE='memory', RETAIN='1d')",
        "CREATE MATERIALIZED VIEW counts AS SELECT s, COUNT(*) AS seen FROM t GROUP BY s");
    try (Appender appender = db.appender("t")) {
      for (int row = 0; row < 2 * KEYS; row++) {
        appender.append(row % KEYS).append(text(row % KEYS)).append(number(row % KEYS)).endRow();
      }
    }
  }

  @AfterAll
  void stop() throws SQLException {
    db.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT COUNT(*) FROM counts WHERE seen = 2",
        "SELECT COUNT(DISTINCT s) FROM t",
        "SELECT COUNT(DISTINCT n) FROM t",
        "SELECT COUNT(*) FROM (SELECT n FROM t GROUP BY n HAVING COUNT(*) = 2)",
        "SELECT COUNT(*) FROM (SELECT s, n FROM t GROUP BY s, n HAVING COUNT(*) = 2)",
        "SELECT COUNT(*) FROM (SELECT DISTINCT ARRAY[s] FROM t)",
        "SELECT COUNT(*) / 4 FROM t a JOIN t b ON a.s = b.s"
      })
  void eachKeyIsFoundOnce(String sql) throws SQLException {
    assertThat(db.rows(sql)).containsExactly(String.valueOf(KEYS));
  }

  @Test
  void groupsComeInTheOrderOfOrdinaryKeys() throws SQLException {
    assertThat(db.rows("SELECT MIN(i) FROM t WHERE i < 5000 GROUP BY s"))
        .isEqualTo(db.rows("SELECT MIN(i) FROM t WHERE i < 5000 GROUP BY i"));
  }

  private static String text(int key) {
    StringBuilder text = new StringBuilder();
    for (int bit = 0; bit < BITS; bit++) {
      text.append((key >> bit & 1) == 0 ? "Aa" : "BB");
    }
    return text.toString();
  }

  /** The hash that picks a shard folds a number's halves, and keeps the top of a product. */
  private static long number(int key) {
    long folded = key * INVERSE;
    return folded ^ (folded >>> 32);
  }
}
