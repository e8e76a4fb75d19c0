package io.sluice.jdbc;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Feeds a memory stream: one {@code append} for each column, in order, then {@link #endRow}. Rows
 * are buffered, and sent when the buffer is full, on {@link #flush} and on {@link #close}. In a
 * transaction a commit sends them too, and a rollback discards them.
 *
 * <p>A value that does not fit its column throws and discards the unfinished row; finished rows are
 * kept. An appender is for one thread at a time. Only Sluice implements it.
 */
public interface Appender extends AutoCloseable {
  /** Appends a whole number, or to a DATETIME column milliseconds since the epoch. */
  Appender append(long value) throws SQLException;

  Appender append(double value) throws SQLException;

  Appender append(boolean value) throws SQLException;

  Appender append(@Nullable String value) throws SQLException;

  /**
   * Appends a boxed number, a {@code BigDecimal}, a {@code byte[]}, an {@code Instant} or another
   * date or time, a list or array for an ARRAY, or a list, map or record for a STRUCT.
   */
  Appender append(@Nullable Object value) throws SQLException;

  Appender appendNull() throws SQLException;

  /** Finishes the row, and sends the buffer if that filled it. */
  void endRow() throws SQLException;

  /**
   * Sends the finished rows, all or none, and returns once the stream has them.
   *
   * @throws SQLException naming the rows that were not written; they leave the buffer
   */
  void flush() throws SQLException;

  /** Flushes, and refuses further rows. */
  @Override
  void close() throws SQLException;
}
