package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.jdbc.Appender;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the cases cannot show of writes to tables: parameters, kept plans, sizes and locks. */
class TableWritesTest {
  private Database database;

  @BeforeEach
  void open() throws SQLException {
    database = new Database();
    database.run(
        "CREATE TABLE t (id BIGINT PRIMARY KEY, n INT DEFAULT 5, s STRING, d DECIMAL(30, 2))");
  }

  @AfterEach
  void close() throws SQLException {
    database.close();
  }

  @Test
  void aParameterHasTheTypeOfItsColumn() throws SQLException {
    assertThat(types("INSERT INTO t (s, id) VALUES (?, ?)")).containsExactly("STRING", "BIGINT");
    assertThat(types("UPDATE t SET s = ?, n = n + ? WHERE id = ?"))
        .containsExactly("STRING", "INTEGER", "BIGINT");
    assertThat(types("DELETE FROM t WHERE s = ?")).containsExactly("STRING");
    assertThat(
            types(
                "MERGE INTO t USING t u ON t.id = u.n WHEN MATCHED AND u.n > ? THEN UPDATE SET s ="
                    + " ?"))
        .containsExactly("INTEGER", "STRING");
    assertThat(types("SELECT CASE WHEN CASE WHEN n > ? THEN 1 END = 1 THEN s END FROM t"))
        .hasSize(1);
  }

  /** Each text has the frame of the one before, whose literals must not show. */
  @Test
  void aTextLikeAKnownOneWritesItsOwnLiterals() throws SQLException {
    database.run(
        "INSERT INTO t VALUES (1, 1 + 1, 'a', 1.5)",
        "INSERT INTO t VALUES (-2, 1 + 2, 'it''s', 1234567890123456789012.25)",
        "INSERT INTO t VALUES (3e0, 1 + 3.0, '', 0000000000000000000000000000000000000007)",
        "UPDATE t SET s = LEFT('xyz', 1), n = n * 10 WHERE id = 1",
        "UPDATE t SET s = LEFT('xyz', 2), n = n * 100 WHERE id = -2",
        "UPDATE t SET s = LEFT('xyz', 1), n = n * 1000 WHERE id = 3");

    assertThat(database.rows("SELECT id, n, s, CAST(d AS STRING) FROM t ORDER BY id"))
        .containsExactly("-2|300|xy|1234567890123456789012.25", "1|20|x|1.50", "3|4000|x|7.00");
    database
        .assertRefused("22000", "INSERT INTO t VALUES (4, 1 + 1, 'a', 1.555)")
        .hasMessageContaining("1.555");
    database
        .assertRefused("22000", "UPDATE t SET s = LEFT('xyz', 1), n = n * 1000000 WHERE id = 3")
        .hasMessageContaining("overflow");
  }

  @Test
  void aKeptPlanFollowsTheTablesDefinition() throws SQLException {
    try (PreparedStatement insert =
        database.connection().prepareStatement("INSERT INTO t (id) VALUES (?)")) {
      insert.setInt(1, 1);
      insert.executeUpdate();
      database.run("DROP TABLE t", "CREATE TABLE t (s STRING DEFAULT 'new', id INT)");
      insert.executeUpdate();
    }

    assertThat(database.rows("SELECT * FROM t")).containsExactly("new|1");
  }

  @Test
  void aSubqueryOfAnInsertClauseReadsTheSourceAndNoRowOfTheTable() throws SQLException {
    String merge =
        "MERGE INTO t USING (VALUES (2), (3)) AS v(x) ON t.id = v.x WHEN NOT MATCHED THEN INSERT"
            + " (id, n) VALUES (x, (SELECT COUNT(*) FROM %s))";
    update("INSERT INTO t (id, n) VALUES (2, 5)");

    assertThatThrownBy(() -> update(merge.formatted("t u WHERE u.n = t.n")))
        .hasMessageContaining("'t'");
    assertThatThrownBy(() -> update(merge.formatted("(VALUES (5)) AS u(y) WHERE y = n")))
        .hasMessageContaining("'n'");
    assertThat(update(merge.formatted("t WHERE t.id < x"))).isEqualTo(1);
    assertThat(database.rows("SELECT id, n FROM t ORDER BY id")).containsExactly("2|5", "3|1");
  }

  @Test
  void eachStatementOfABatchSeesThoseBeforeItAndAFailureUndoesAll() throws SQLException {
    String upsert =
        """
        MERGE INTO t USING (VALUES (?, ?)) AS v(id, n) ON t.id = v.id
        WHEN MATCHED AND v.n > 0 THEN UPDATE SET n = t.n + v.n
        WHEN NOT MATCHED THEN INSERT (id, n) VALUES (id, n)\
        """;

    assertThat(batch(upsert, 1, 1, 1, 2, 1, 0, 2, 7)).containsExactly(1, 1, 0, 1);
    assertThat(batch("INSERT INTO t (id, n) VALUES ((SELECT MAX(id) FROM t) + ?, ?)", 1, 8, 1, 9))
        .containsExactly(1, 1);
    assertThatThrownBy(() -> batch(upsert, 5, 5, 1, Integer.MAX_VALUE))
        .hasMessageContaining("overflow");
    assertThat(database.rows("SELECT id, n FROM t ORDER BY id"))
        .containsExactly("1|3", "2|7", "3|8", "4|9");
  }

  @Test
  void anAppenderWritesToATable() throws SQLException {
    try (Appender rows = database.appender("t")) {
      rows.append(1L).append(2L).append("a").append(new BigDecimal("1.5")).endRow();
      rows.flush();
      database.run("ALTER TABLE t ADD COLUMN added INT DEFAULT 9");
      rows.append(2L).appendNull().appendNull().appendNull().endRow();
    }

    assertThatThrownBy(
            () -> {
              try (Appender rows = database.appender("t")) {
                rows.append(3L).appendNull().appendNull().appendNull().appendNull().endRow();
                rows.append(1L).appendNull().appendNull().appendNull().appendNull().endRow();
              }
            })
        .hasMessageContaining("primary key");
    assertThat(database.rows("SELECT id, n, s, added FROM t ORDER BY id"))
        .containsExactly("1|2|a|9", "2|null|null|9");
  }

  @Test
  void aLongInsertMayComputeEachValue() throws SQLException {
    database.run(
        IntStream.range(0, 300)
            .mapToObj(id -> "(%d + 1, X'%04x' IS NOT NULL)".formatted(id, id))
            .collect(Collectors.joining(", ", "INSERT INTO t (id, s) VALUES ", "")));

    assertThat(database.rows("SELECT SUM(id), MIN(s), SUM(n) FROM t"))
        .containsExactly("45150|true|1500");
  }

  /** Only a row that is read can give a row error, and only the row of id 0 would. */
  @Test
  void aSmallMergeReadsOnlyItsRowsOfALargeTable() throws SQLException {
    try (Appender rows = database.appender("t")) {
      for (long id = 0; id < 20_000; id++) {
        rows.append(id).append(id).append("s" + id).appendNull().endRow();
      }
    }

    assertThat(
            update(
                """
                MERGE INTO t USING (VALUES (7), (19999), (20000), (NULL)) AS v(id) ON t.id = v.id
                WHEN MATCHED THEN UPDATE SET n = -n
                WHEN NOT MATCHED AND v.id IS NOT NULL THEN INSERT (id, n) VALUES (id, -1)\
                """))
        .isEqualTo(3);
    String join =
        "SELECT v.id, u.share FROM (VALUES (7), (8)) AS v(id) JOIN (SELECT id, 56 / n AS share FROM"
            + " t) u ON u.id = v.id";
    assertThat(database.rows(join)).containsExactlyInAnyOrder("7|-8", "8|7");
    assertThat(database.warningsOf(join)).isEmpty();
    assertThat(update("UPDATE t SET id = id + 1")).isEqualTo(20_001);
    assertThat(database.rows("SELECT id, n FROM t WHERE n < 0 ORDER BY id"))
        .containsExactly("8|-7", "20000|-19999", "20001|-1");
  }

  @Test
  void selectForUpdateKeepsOtherWritersWaitingUntilTheCommit() throws Exception {
    database.run("INSERT INTO t (id) VALUES (1)");
    database.connection().setAutoCommit(false);
    assertThat(database.rows("SELECT n FROM t WHERE id = 1 FOR UPDATE")).containsExactly("5");
    try (Connection other =
            DriverManager.getConnection(database.connection().getMetaData().getURL());
        Statement doubling = other.createStatement()) {
      FutureTask<Integer> doubled =
          new FutureTask<>(() -> doubling.executeUpdate("UPDATE t SET n = n * 2"));
      Thread thread = new Thread(doubled);
      thread.start();
      thread.join(200);
      assertThat(doubled).isNotDone();

      database.run("UPDATE t SET n = 6");
      database.connection().commit();
      assertThat(doubled.get()).isEqualTo(1);
    }

    assertThat(database.rows("SELECT n FROM t")).containsExactly("12");
  }

  @Test
  void explainShowsTheQueryAndChangesNothing() throws SQLException {
    database.run("INSERT INTO t (id) VALUES (3)");

    assertThat(String.join("\n", database.rows("EXPLAIN DELETE FROM t WHERE id = 3")))
        .startsWith("Delete from t\n")
        .contains("reading only id in (3)");
    assertThat(database.rows("SELECT id FROM t")).containsExactly("3");
  }

  private int update(String sql) throws SQLException {
    try (Statement statement = database.connection().createStatement()) {
      return statement.executeUpdate(sql);
    }
  }

  /** The statement takes two parameters. */
  private int[] batch(String sql, int... values) throws SQLException {
    try (PreparedStatement statement = database.connection().prepareStatement(sql)) {
      for (int index = 0; index < values.length; index += 2) {
        statement.setInt(1, values[index]);
        statement.setInt(2, values[index + 1]);
        statement.addBatch();
      }
      return statement.executeBatch();
    }
  }

  private List<String> types(String sql) throws SQLException {
    try (PreparedStatement statement = database.connection().prepareStatement(sql)) {
      ParameterMetaData parameters = statement.getParameterMetaData();
      List<String> types = new ArrayList<>();
      while (types.size() < parameters.getParameterCount()) {
        types.add(parameters.getParameterTypeName(types.size() + 1));
      }
      return types;
    }
  }
}
