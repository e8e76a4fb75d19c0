package io.sluice.jdbc;

import java.sql.SQLException;

/** An {@link Appender} that takes each row as a record. Only Sluice implements it. */
public interface RecordAppender<R extends Record> extends AutoCloseable {
  /** Buffers one row, and sends the buffer if that filled it. */
  void append(R row) throws SQLException;

  /** As {@link Appender#flush}. */
  void flush() throws SQLException;

  /** Flushes, and refuses further rows. */
  @Override
  void close() throws SQLException;
}
