package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.jdbc.Appender;
import io.sluice.tck.Results;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Computed columns for the appender, in database metadata, and in a data directory. */
class ComputedColumnsTest {
  private static final String STREAM =
      "CREATE OR REPLACE STREAM s (ts AS %s, sec BIGINT, twice AS %s, v BIGINT) WITH"
          + " (TYPE='memory', TIMESTAMP='ts', RETAIN='1d')";

  @Test
  void areListedAsGeneratedAndNotAppended() throws SQLException {
    try (Database db = new Database()) {
      db.run(STREAM.formatted("sec * 1000", "v * 2"));
      try (Appender appender = db.appender("s")) {
        appender.append(3L).append(4L).endRow();
      }
      assertThat(db.rows("SELECT UNIX_MILLIS(ts), sec, twice, v FROM s"))
          .containsExactly("3000|3|8|4");
      assertThat(
              Results.rows(
                  db.connection().getMetaData().getColumns(null, null, "s", null),
                  "COLUMN_NAME",
                  "IS_GENERATEDCOLUMN",
                  "COLUMN_DEF"))
          .containsExactly("ts|YES|sec * 1000", "sec|NO|null", "twice|YES|v * 2", "v|NO|null");
    }
  }

  @Test
  void outlastARestartAndChangeOnlyWhereNothingIsLost(@TempDir Path directory) throws SQLException {
    try (Database db = new Database(directory, Map.of())) {
      db.run(
          STREAM.formatted("sec * 1000", "v * 2"),
          "CREATE MATERIALIZED VIEW sums AS SELECT SUM(twice) AS total FROM s GROUP BY"
              + " TUMBLINGWINDOW(ss, 10)",
          "INSERT INTO s VALUES (1, 1), (2, 2)");
    }
    try (Database db = new Database(directory, Map.of())) {
      db.run(STREAM.formatted("sec*1000", "v * 2"), "INSERT INTO s VALUES (11, 4)");
      assertThat(db.rows("SELECT * FROM sums")).containsExactly("6");
      db.run(STREAM.formatted("sec * 1000", "v * 3"));
      assertThat(db.rows("SELECT * FROM sums")).containsExactly("9");
      assertThatThrownBy(() -> db.run("ALTER STREAM s SET (TIMESTAMP='sec')"))
          .hasMessageContaining("its time");

      assertThat(db.rows("SELECT twice FROM s WHERE ts >= TIMESTAMP '1970-01-01 00:00:02'"))
          .containsExactly("6", "12");
      db.assertRefused("2BP01", STREAM.formatted("sec", "v * 3")).hasMessageContaining("3 events");
    }
  }
}
