package io.sluice.tck.outside;

import static io.sluice.tck.outside.CrashSuite.rows;
import static io.sluice.tck.outside.CrashSuite.run;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Transactions over two tables and a stream, whose events count from 1, and their reader. */
final class Ledger {
  static final int EVENTS_PER_TRANSACTION = 3;
  static final String LAST_EVENT = "INSERT INTO postings VALUES (0)";
  static final List<String> DEFINITIONS =
      List.of(
          "CREATE TABLE entries (id BIGINT PRIMARY KEY)",
          "CREATE TABLE total (id BIGINT PRIMARY KEY, n BIGINT NOT NULL)",
          "INSERT INTO total VALUES (1, 0)",
          "CREATE STREAM postings (n BIGINT) WITH (TYPE='memory', RETAIN='1d')",
          "CREATE SUBSCRIPTION posted AS SELECT STREAM n FROM postings");

  private Ledger() {}

  /** Each transaction that commits follows one that is rolled back. */
  static long postUntilKilled(Connection connection, AtomicLong committed) {
    try (connection) {
      connection.setAutoCommit(false);
      while (true) {
        post(connection, -1);
        connection.rollback();
        post(connection, committed.get() + 1);
        connection.commit();
        committed.incrementAndGet();
      }
    } catch (SQLException e) {
      assertThat(e.getSQLState()).as(e.getMessage()).startsWith("08");
      return committed.get();
    }
  }

  /** How many there are, once the tables and the stream are seen to agree on that. */
  static long wholeTransactions(Connection connection) throws SQLException {
    long count = Long.parseLong(rows(connection, "SELECT n FROM total").get(0));
    long events = count * EVENTS_PER_TRANSACTION;
    assertThat(rows(connection, "SELECT COUNT(*), MIN(id), MAX(id) FROM entries"))
        .containsExactly(count + "|1|" + count);
    assertThat(rows(connection, "SELECT COUNT(*), MIN(n), MAX(n) FROM postings"))
        .containsExactly(events + "|1|" + events);
    return count;
  }

  /** Gives how many events came before the last. */
  static long readAndAcknowledge(ResultSet result, Connection connection) throws SQLException {
    try (PreparedStatement acknowledge = connection.prepareStatement("ACKNOWLEDGE posted TO ?")) {
      for (long position = 1; ; position++) {
        assertThat(result.next()).isTrue();
        assertThat(result.getLong("_position")).isEqualTo(position);
        if (result.getLong("n") == 0) {
          return position - 1;
        }
        assertThat(result.getLong("n")).isEqualTo(position);
        acknowledge.setLong(1, position);
        acknowledge.execute();
      }
    }
  }

  private static void post(Connection connection, long id) throws SQLException {
    long last = id * EVENTS_PER_TRANSACTION;
    run(
        connection,
        List.of(
            "INSERT INTO postings VALUES (%d)".formatted(last - 2),
            "INSERT INTO entries VALUES (%d)".formatted(id),
            "UPDATE total SET n = n + 1 WHERE id = 1",
            "INSERT INTO postings VALUES (%d), (%d)".formatted(last - 1, last)));
  }
}
