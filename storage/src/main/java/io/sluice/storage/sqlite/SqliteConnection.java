package io.sluice.storage.sqlite;

import io.sluice.core.spi.Bytes;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection to the database, for one thread at a time. */
public final class SqliteConnection {
  private static final Logger LOG = LoggerFactory.getLogger(SqliteConnection.class);

  /** Makes a value of the current row. */
  @FunctionalInterface
  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  private final Connection connection;
  private final List<Runnable> afterCommit = new ArrayList<>();
  private final Deque<Runnable> afterRollback = new ArrayDeque<>();
  private boolean inTransaction;

  /**
   * Why an inner part of the transaction failed. SQLite may have ended it, so nothing may follow.
   */
  private @Nullable SQLException aborted;

  SqliteConnection(Connection connection) {
    this.connection = connection;
  }

  public int update(String sql, @Nullable Object... arguments) throws SQLException {
    try (PreparedStatement statement = prepare(sql, arguments)) {
      return statement.executeUpdate();
    }
  }

  public <T> List<T> rows(String sql, RowReader<T> reader, @Nullable Object... arguments)
      throws SQLException {
    return rowsWhile(sql, reader, unused -> true, arguments);
  }

  /** The rows up to and including the first that fails the test. */
  public <T> List<T> rowsWhile(
      String sql, RowReader<T> reader, Predicate<T> wantsMore, @Nullable Object... arguments)
      throws SQLException {
    try (PreparedStatement statement = prepare(sql, arguments);
        ResultSet rows = statement.executeQuery()) {
      List<T> values = new ArrayList<>();
      while ((values.isEmpty() || wantsMore.test(values.get(values.size() - 1))) && rows.next()) {
        values.add(reader.read(rows));
      }
      return values;
    }
  }

  /** The one value of a query; 0 for NULL. */
  long number(String sql, @Nullable Object... arguments) throws SQLException {
    return rows(sql, row -> row.getLong(1), arguments).get(0);
  }

  /** By statements, since after a full disk SQLite may have rolled back unknown to its driver. */
  <T> T transaction(DataDirectory.Work<T> work) throws SQLException {
    if (inTransaction) {
      try {
        return work.run(this);
      } catch (SQLException e) {
        aborted = e;
        throw e;
      }
    }
    update("BEGIN IMMEDIATE");
    inTransaction = true;
    try {
      T result = work.run(this);
      update("COMMIT");
      afterRollback.clear();
      afterCommit.forEach(Runnable::run);
      return result;
    } catch (SQLException | RuntimeException | Error e) {
      aborted = null;
      try {
        update("ROLLBACK");
      } catch (SQLException rolledBackAlready) {
        e.addSuppressed(rolledBackAlready);
      }
      afterRollback.forEach(Runnable::run);
      throw e;
    } finally {
      afterCommit.clear();
      afterRollback.clear();
      inTransaction = false;
    }
  }

  void afterCommit(Runnable action) {
    afterCommit.add(action);
  }

  /** Such actions run in reverse order. */
  void afterRollback(Runnable action) {
    afterRollback.push(action);
  }

  /** None for NULL. */
  public static Bytes bytes(ResultSet row, int column) throws SQLException {
    return Bytes.wrap(Objects.requireNonNullElse(row.getBytes(column), new byte[0]));
  }

  void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      LOG.warn("The store did not close cleanly: {}", e.getMessage());
    }
  }

  private PreparedStatement prepare(String sql, @Nullable Object... arguments) throws SQLException {
    if (aborted != null) {
      throw new SQLException(aborted.getMessage(), aborted);
    }
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int index = 0; index < arguments.length; index++) {
      statement.setObject(index + 1, arguments[index]);
    }
    return statement;
  }
}
