package io.sluice.tck.sql;

import static io.sluice.tck.Patience.await;
import static io.sluice.tck.Results.rest;
import static io.sluice.tck.Results.take;
import static io.sluice.tck.Results.warnings;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.jdbc.Appender;
import io.sluice.tck.sql.ProbeSource.Probe;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a reader and {@code sys.errors} are told about events that are left out. */
class ProblemsTest {
  private static final String TIMED =
      "CREATE STREAM s (v BIGINT, ts DATETIME) WITH (TYPE='memory', TIMESTAMP='ts'%s)";
  private static final String WINDOWED =
      "SELECT STREAM SUM(10 / v) FROM s GROUP BY TUMBLINGWINDOW(ss, 10)";

  @TempDir Path config;

  @Test
  void aRowErrorAndALateEventNameTheirQuery() throws SQLException {
    try (Database database = new Database()) {
      database.run(TIMED.formatted(""));
      ResultSet result = database.query(WINDOWED);
      String id = database.rows("SHOW QUERIES").get(0).split("\\|", 2)[0];
      ResultSet errors = database.query("SELECT STREAM * FROM sys.errors");
      long before = System.currentTimeMillis();

      database.run("INSERT INTO s VALUES (0, 5000)");
      assertThat(errors.next()).isTrue();
      assertThat(errors.getLong("ts")).isBetween(before, System.currentTimeMillis());
      assertThat(texts(errors, "kind", "stream_name", "query_id"))
          .containsExactly("row_error", "s", id);
      assertThat(errors.getString("reason")).contains("division by zero");

      database.run("INSERT INTO s VALUES (777, -1000), (5, 6000)", "ADVANCE STREAM s TO END");
      assertThat(errors.next()).isTrue();
      assertThat(texts(errors, "kind", "stream_name", "query_id")).containsExactly("late", "s", id);
      assertThat(errors.getString("payload")).contains("777");
      assertThat(rest(result)).containsExactly("2");
      assertThat(warnings(result)).hasSize(2);
    }
  }

  @Test
  void aSharedSourceRejectsOnceAndWarnsEveryReader() throws Exception {
    try (Probe probe = Probe.start(config, "SHARED=TRUE", Map.of())) {
      Database database = probe.database();
      List<ResultSet> results =
          List.of(
              database.query("SELECT STREAM v FROM s"), database.query("SELECT STREAM v FROM s"));
      ResultSet errors =
          database.query("SELECT STREAM kind, stream_name, query_id, payload FROM sys.errors");

      probe.send("{oops", "nor this", "{\"v\":1}");

      assertThat(take(errors, 2))
          .containsExactly("rejected|s|null|{oops", "rejected|s|null|nor this");
      for (ResultSet result : results) {
        assertThat(take(result, 1)).containsExactly("1");
        assertThat(warnings(result)).hasSize(2).allMatch(Messages::isClean);
      }
    }
  }

  @Test
  void aFloodIsCountedExactlyAndShownInPart() throws SQLException {
    int flood = 10_000;
    try (Database database = new Database()) {
      database.run(TIMED.formatted(""));
      ResultSet result = database.query(WINDOWED);
      try (Appender appender = database.appender("s")) {
        for (int i = 0; i < flood; i++) {
          appender.append(0).append(5000L).endRow();
          appender.append(1).append(-1000L).endRow();
        }
        appender.append(2).append(5000L).endRow();
      }
      database.run("ADVANCE STREAM s TO 10000");

      assertThat(take(result, 1)).containsExactly("5");
      assertThat(database.count("row_errors")).isEqualTo(flood);
      assertThat(database.count("late")).isEqualTo(flood);
      assertThat(database.count("rejected")).isZero();
      await().until(() -> database.count("rows_out") == 1);
      database.run("ADVANCE STREAM s TO END");
      assertThat(rest(result)).isEmpty();
      assertThat(warnings(result))
          .hasSizeBetween(100, 1001)
          .anyMatch(warning -> warning.contains(" more "));
    }
  }

  @Test
  void theRowsOfAFloodInSysErrorsAddUp() throws SQLException {
    int flood = 5000;
    try (Database database = new Database()) {
      database.run(TIMED.formatted(""));
      database.query("SELECT STREAM 1 / v FROM s");
      ResultSet errors = database.query("SELECT STREAM reason FROM sys.errors");
      database.run(
          "INSERT INTO s VALUES " + String.join(", ", Collections.nCopies(flood, "(0, 0)")));

      int rows = 0;
      int reported = 0;
      while (reported < flood && errors.next()) {
        Matcher summary = Pattern.compile("(\\d+) more").matcher(errors.getString(1));
        reported += summary.find() ? Integer.parseInt(summary.group(1)) : 1;
        rows++;
      }
      assertThat(reported).isEqualTo(flood);
      assertThat(rows).isLessThan(flood / 2);
    }
  }

  @Test
  void theDelayThatALateWarningNamesKeepsTheEvent() throws SQLException {
    List<String> warnings = new ArrayList<>();
    assertThat(sumWithDelay("1s", warnings)).containsExactly("10");
    assertThat(warnings).singleElement().asString().contains("CTI_DELAY='3500ms'");

    assertThat(sumWithDelay("3500ms", warnings)).containsExactly("5", "10");
    assertThat(warnings).hasSize(1);
  }

  @Test
  void aFieldThatNoMessageHasRaisesOneWarning() throws SQLException {
    try (Database database = new Database()) {
      database.run("CREATE STREAM s () WITH (TYPE='memory')");
      ResultSet result = database.query("SELECT STREAM TEMP, tmep, rare FROM s");
      String insert =
          "INSERT INTO s (temp) VALUES " + String.join(", ", Collections.nCopies(98, "(1)"));

      database.run(insert, "INSERT INTO s (rare) VALUES (1)");
      assertThat(take(result, 99)).hasSize(99);
      assertThat(warnings(result)).isEmpty();

      database.run(insert, insert, "ADVANCE STREAM s TO END");
      assertThat(rest(result)).hasSize(196);
      assertThat(warnings(result)).singleElement().asString().contains("'tmep'", "100");
    }
  }

  @ParameterizedTest
  @CsvSource({"1, IDLE_TIMEOUT", "0, ADVANCE", "50, 50 events"})
  void aStalledWindowSaysWhy(int frequency, String hint) throws SQLException {
    try (Database database = new Database(Map.of("stallWarning", "100ms"))) {
      database.run(TIMED.formatted(", CTI_FREQUENCY=" + frequency));
      ResultSet plain = database.query("SELECT STREAM v FROM s");
      ResultSet windowed = database.query(WINDOWED);
      database.run("INSERT INTO s VALUES (1, 1000)");

      await().until(() -> !warnings(windowed).isEmpty());

      assertThat(warnings(windowed).get(0)).contains("CTI of s", "1970-01-01T00:00:10Z", hint);
      assertThat(warnings(plain)).isEmpty();
    }
  }

  private static List<String> sumWithDelay(String delay, List<String> warnings)
      throws SQLException {
    try (Database database = new Database()) {
      database.run(TIMED.formatted(", CTI_DELAY='" + delay + "'"));
      ResultSet result = database.query(WINDOWED);
      database.run("INSERT INTO s VALUES (1, 13000), (2, 9500)", "ADVANCE STREAM s TO END");
      List<String> rows = rest(result);
      warnings.addAll(warnings(result));
      return rows;
    }
  }

  private static List<String> texts(ResultSet row, String... columns) throws SQLException {
    List<String> texts = new ArrayList<>();
    for (String column : columns) {
      texts.add(row.getString(column));
    }
    return texts;
  }
}
