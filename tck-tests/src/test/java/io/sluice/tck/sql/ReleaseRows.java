package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The rows that a release gave: blocks of a SELECT and then its sorted rows. */
public final class ReleaseRows {
  private ReleaseRows() {}

  public static Map<String, List<String>> read(Path file) throws IOException {
    Map<String, List<String>> rows = new LinkedHashMap<>();
    for (String block : Files.readString(file).split("\n\n", -1)) {
      List<String> lines = block.lines().toList();
      rows.put(lines.get(0), lines.subList(1, lines.size()));
    }
    return rows;
  }

  /** Waits until all views and standing queries have caught up. */
  static void assertGivenBy(Database database, Map<String, List<String>> expected)
      throws SQLException {
    assertThat(database.rows("SELECT id, problem FROM sys.queries WHERE state = 'failed'"))
        .isEmpty();
    database.awaitRows("SELECT id FROM sys.queries WHERE backlog > 0");
    Map<String, List<String>> actual = new LinkedHashMap<>();
    for (String sql : expected.keySet()) {
      actual.put(sql, database.rows(sql).stream().sorted().toList());
    }
    assertSoftly(
        softly ->
            expected.forEach(
                (sql, rows) -> softly.assertThat(actual.get(sql)).as(sql).isEqualTo(rows)));
  }
}
