package io.sluice.driver.sql;

import io.sluice.driver.error.Arguments;
import io.sluice.driver.error.SelfWrapper;
import io.sluice.driver.error.SqlState;
import io.sluice.driver.result.FrameResultSet;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/** A statement's options and hints, and the overloads that add nothing to another method. */
abstract class StatementOptions implements Statement, SelfWrapper {
  private int fetchSize;
  private long maxRows;
  private int timeoutSeconds;
  private boolean poolable;

  StatementOptions(int fetchSize) {
    this.fetchSize = fetchSize;
    this.poolable = this instanceof PreparedStatement;
  }

  abstract void checkOpen() throws SQLException;

  final long timeoutMillis() {
    return TimeUnit.SECONDS.toMillis(timeoutSeconds);
  }

  static int saturate(long count) {
    return (int) Math.min(count, Integer.MAX_VALUE);
  }

  @Override
  public void setFetchSize(int rows) throws SQLException {
    checkOpen();
    Arguments.checkNotNegative(rows, "The fetch size");
    this.fetchSize = rows;
  }

  @Override
  public int getFetchSize() throws SQLException {
    checkOpen();
    return fetchSize;
  }

  @Override
  public void setLargeMaxRows(long rows) throws SQLException {
    checkOpen();
    Arguments.checkNotNegative(rows, "The most rows");
    this.maxRows = rows;
  }

  @Override
  public long getLargeMaxRows() throws SQLException {
    checkOpen();
    return maxRows;
  }

  @Override
  public void setQueryTimeout(int seconds) throws SQLException {
    checkOpen();
    Arguments.checkNotNegative(seconds, "The query timeout");
    this.timeoutSeconds = seconds;
  }

  @Override
  public int getQueryTimeout() throws SQLException {
    checkOpen();
    return timeoutSeconds;
  }

  @Override
  public void setPoolable(boolean poolable) throws SQLException {
    checkOpen();
    this.poolable = poolable;
  }

  @Override
  public boolean isPoolable() throws SQLException {
    checkOpen();
    return poolable;
  }

  @Override
  public void setMaxRows(int rows) throws SQLException {
    setLargeMaxRows(rows);
  }

  @Override
  public int getMaxRows() throws SQLException {
    return saturate(getLargeMaxRows());
  }

  @Override
  public void setMaxFieldSize(int bytes) throws SQLException {
    checkOpen();
    Arguments.checkNotNegative(bytes, "The most bytes");
  }

  @Override
  public int getMaxFieldSize() throws SQLException {
    checkOpen();
    return 0;
  }

  @Override
  public void setEscapeProcessing(boolean enabled) throws SQLException {
    checkOpen();
  }

  @Override
  public void setCursorName(String name) throws SQLException {
    checkOpen();
  }

  @Override
  public void setFetchDirection(int direction) throws SQLException {
    checkOpen();
    Arguments.checkOneOf(
        direction,
        "fetch direction",
        ResultSet.FETCH_FORWARD,
        ResultSet.FETCH_REVERSE,
        ResultSet.FETCH_UNKNOWN);
  }

  @Override
  public int getFetchDirection() throws SQLException {
    checkOpen();
    return ResultSet.FETCH_FORWARD;
  }

  @Override
  public int getResultSetType() throws SQLException {
    checkOpen();
    return ResultSet.TYPE_FORWARD_ONLY;
  }

  @Override
  public int getResultSetConcurrency() throws SQLException {
    checkOpen();
    return ResultSet.CONCUR_READ_ONLY;
  }

  @Override
  public int getResultSetHoldability() throws SQLException {
    checkOpen();
    return ResultSet.HOLD_CURSORS_OVER_COMMIT;
  }

  @Override
  public int executeUpdate(String sql) throws SQLException {
    return saturate(executeLargeUpdate(sql));
  }

  @Override
  public int getUpdateCount() throws SQLException {
    return saturate(getLargeUpdateCount());
  }

  @Override
  public int[] executeBatch() throws SQLException {
    return LongStream.of(executeLargeBatch()).mapToInt(StatementOptions::saturate).toArray();
  }

  @Override
  public boolean getMoreResults(int current) throws SQLException {
    if (current == KEEP_CURRENT_RESULT) {
      throw SqlState.unsupported("Keeping a result open while moving to the next");
    }
    Arguments.checkOneOf(current, "way to close a result", CLOSE_CURRENT_RESULT, CLOSE_ALL_RESULTS);
    return getMoreResults();
  }

  @Override
  public boolean execute(String sql, int generatedKeys) throws SQLException {
    return execute(sql);
  }

  @Override
  public boolean execute(String sql, int[] keyColumns) throws SQLException {
    return execute(sql);
  }

  @Override
  public boolean execute(String sql, String[] keyColumns) throws SQLException {
    return execute(sql);
  }

  @Override
  public int executeUpdate(String sql, int generatedKeys) throws SQLException {
    return executeUpdate(sql);
  }

  @Override
  public int executeUpdate(String sql, int[] keyColumns) throws SQLException {
    return executeUpdate(sql);
  }

  @Override
  public int executeUpdate(String sql, String[] keyColumns) throws SQLException {
    return executeUpdate(sql);
  }

  @Override
  public long executeLargeUpdate(String sql, int generatedKeys) throws SQLException {
    return executeLargeUpdate(sql);
  }

  @Override
  public long executeLargeUpdate(String sql, int[] keyColumns) throws SQLException {
    return executeLargeUpdate(sql);
  }

  @Override
  public long executeLargeUpdate(String sql, String[] keyColumns) throws SQLException {
    return executeLargeUpdate(sql);
  }

  @Override
  public String enquoteLiteral(String text) throws SQLException {
    return Statement.super.enquoteLiteral(Arguments.present(text, "The text"));
  }

  /** A plain literal holds any character, and {@code N'...'} does not. */
  @Override
  public String enquoteNCharLiteral(String text) throws SQLException {
    return enquoteLiteral(text);
  }

  @Override
  public String enquoteIdentifier(String name, boolean alwaysQuote) throws SQLException {
    if (Arguments.present(name, "The name").isEmpty()) {
      throw SqlState.INVALID_ARGUMENT.exception("The name is empty");
    }
    boolean quoted =
        name.length() > 2
            && name.startsWith("\"")
            && name.endsWith("\"")
            && !name.substring(1, name.length() - 1).replace("\"\"", "").contains("\"");
    return quoted || (!alwaysQuote && isSimpleIdentifier(name))
        ? name
        : '"' + name.replace("\"", "\"\"") + '"';
  }

  @Override
  public boolean isSimpleIdentifier(String name) throws SQLException {
    return Statement.super.isSimpleIdentifier(Arguments.present(name, "The name"));
  }

  /** Empty, since no column generates its values. */
  @Override
  public ResultSet getGeneratedKeys() throws SQLException {
    checkOpen();
    return FrameResultSet.of(List.of(), List.of());
  }
}
