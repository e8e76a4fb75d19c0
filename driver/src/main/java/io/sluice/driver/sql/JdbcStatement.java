package io.sluice.driver.sql;

import io.sluice.driver.error.Arguments;
import io.sluice.driver.error.SqlState;
import io.sluice.driver.protocol.Argument;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import io.sluice.driver.result.FrameResultSet;
import io.sluice.driver.result.ResultOwner;
import io.sluice.driver.session.Cursor;
import io.sluice.driver.session.Execution;
import io.sluice.driver.session.Session;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs SQL text. One thread uses it, and any thread may cancel or close it. */
class JdbcStatement extends StatementOptions implements ResultOwner {
  private static final Reply.Failure CANCELLED =
      new Reply.Failure(SqlState.CANCELLED, "The statement was cancelled");
  private static final Reply.Failure CLOSED =
      new Reply.Failure(SqlState.CANCELLED, "The statement was cancelled because it was closed");

  private final Connection connection;
  private final Session session;
  private final List<String> batch = new ArrayList<>();
  private volatile boolean closed;
  private volatile boolean closeOnCompletion;
  private volatile @Nullable Execution execution;
  private volatile @Nullable ResultSet result;
  private long updateCount = -1;

  /** Those of a statement that gave no result set. */
  private volatile @Nullable SQLWarning warnings;

  JdbcStatement(Connection connection, Session session, int fetchSize) {
    super(fetchSize);
    this.connection = connection;
    this.session = session;
  }

  @Override
  public boolean execute(String sql) throws SQLException {
    return run(sql, List.of());
  }

  @Override
  public ResultSet executeQuery(String sql) throws SQLException {
    execute(sql);
    return requireResult();
  }

  @Override
  public long executeLargeUpdate(String sql) throws SQLException {
    execute(sql);
    return requireUpdateCount();
  }

  @Override
  public void addBatch(String sql) throws SQLException {
    checkOpen();
    batch.add(Arguments.present(sql, "The SQL text"));
  }

  @Override
  public void clearBatch() throws SQLException {
    checkOpen();
    batch.clear();
  }

  @Override
  public long[] executeLargeBatch() throws SQLException {
    List<String> statements = List.copyOf(batch);
    clearBatch();
    long[] counts = new long[statements.size()];
    for (int i = 0; i < counts.length; i++) {
      try {
        counts[i] = executeLargeUpdate(statements.get(i));
      } catch (SQLException e) {
        throw new BatchUpdateException(
            "Statement %d of the batch failed, and the later ones were not run: %s"
                .formatted(i + 1, e.getMessage()),
            e.getSQLState(),
            0,
            Arrays.copyOf(counts, i),
            e);
      }
    }
    return counts;
  }

  @Override
  public @Nullable ResultSet getResultSet() throws SQLException {
    checkOpen();
    return result;
  }

  @Override
  public long getLargeUpdateCount() throws SQLException {
    checkOpen();
    return updateCount;
  }

  @Override
  public boolean getMoreResults() throws SQLException {
    checkOpen();
    discardOutcome();
    return false;
  }

  @Override
  public @Nullable SQLWarning getWarnings() throws SQLException {
    ResultSet current = getResultSet();
    return current == null ? warnings : current.getWarnings();
  }

  @Override
  public void clearWarnings() throws SQLException {
    ResultSet current = getResultSet();
    warnings = null;
    if (current != null) {
      current.clearWarnings();
    }
  }

  @Override
  public void cancel() throws SQLException {
    checkOpen();
    stop(CANCELLED);
  }

  @Override
  public void close() {
    closed = true;
    stop(CLOSED);
  }

  @Override
  public boolean isClosed() {
    return closed || session.isClosed();
  }

  @Override
  public void closeOnCompletion() throws SQLException {
    checkOpen();
    closeOnCompletion = true;
  }

  @Override
  public boolean isCloseOnCompletion() throws SQLException {
    checkOpen();
    return closeOnCompletion;
  }

  @Override
  public Connection getConnection() throws SQLException {
    checkOpen();
    return connection;
  }

  @Override
  public Statement statement() {
    return this;
  }

  @Override
  public void resultClosed(ResultSet closedResult) {
    if (closedResult.equals(result)) {
      result = null;
      if (closeOnCompletion) {
        close();
      }
    }
  }

  @Override
  final void checkOpen() throws SQLException {
    session.checkOpen();
    if (closed) {
      throw SqlState.OBJECT_CLOSED.exception("The statement is closed");
    }
  }

  /** Runs a statement, and tells whether it gave a result set. */
  final boolean run(String sql, List<Argument> arguments) throws SQLException {
    Request request =
        new Request.Execute(
            Arguments.present(sql, "The SQL text"), arguments, getLargeMaxRows(), timeoutMillis());
    int fetchSize = getFetchSize();
    Execution started = begin();
    Reply reply = started.start(request, timeoutMillis());
    if (reply instanceof Reply.Opened opened) {
      result =
          new FrameResultSet(
              opened.columns(), opened.tables(), Cursor.of(started, opened), this, fetchSize);
      return true;
    }
    Reply.Counts counts = Session.expect(reply, Reply.Counts.class);
    updateCount = counts.counts().get(0);
    counts.warnings().forEach(this::warn);
    return false;
  }

  /** Ends what went before, and makes the next execution the one that a cancel stops. */
  final Execution begin() throws SQLException {
    discardOutcome();
    warnings = null;
    Execution next = session.begin();
    execution = next;
    if (closed) {
      next.stop(CLOSED);
    }
    return next;
  }

  final ResultSet requireResult() throws SQLException {
    ResultSet current = result;
    if (current == null) {
      throw SqlState.NO_RESULT.exception(
          "The statement was run, but it gives no rows. Use executeUpdate or execute for it");
    }
    return current;
  }

  final long requireUpdateCount() throws SQLException {
    if (updateCount < 0) {
      discardOutcome();
      throw SqlState.UNEXPECTED_RESULT.exception(
          "The statement gives rows. Use executeQuery or execute for it");
    }
    return updateCount;
  }

  private void warn(String message) {
    SQLWarning warning = new SQLWarning(message, SqlState.WARNING.code());
    SQLWarning first = warnings;
    if (first == null) {
      warnings = warning;
    } else {
      first.setNextWarning(warning);
    }
  }

  private void discardOutcome() throws SQLException {
    ResultSet previous = result;
    result = null;
    updateCount = -1;
    if (previous != null) {
      previous.close();
    }
  }

  private void stop(Reply.Failure reason) {
    Execution current = execution;
    if (current != null) {
      current.stop(reason);
    }
  }
}
