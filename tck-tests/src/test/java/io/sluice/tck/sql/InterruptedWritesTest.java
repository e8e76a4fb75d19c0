package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A write that has been run before runs on an embedded caller's own thread. */
class InterruptedWritesTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO t VALUES (1)",
        "INSERT INTO t SELECT n FROM t",
        "UPDATE t SET n = n + 1",
        "MERGE INTO t USING (VALUES (1)) v(k) ON TRUE WHEN MATCHED THEN UPDATE SET n = n + k"
      })
  void anInterruptedWriteChangesNothing(String write) throws SQLException {
    try (Database database = new Database()) {
      database.run("CREATE TABLE t (n INT)", "INSERT INTO t (n) VALUES (1)", write, write);
      var before = database.rows("SELECT n FROM t");

      Thread.currentThread().interrupt();
      try {
        database.assertRefused("57014", write).hasMessageContaining("interrupted");
      } finally {
        assertThat(Thread.interrupted()).isTrue();
      }

      assertThat(database.rows("SELECT n FROM t")).isEqualTo(before);
    }
  }
}
