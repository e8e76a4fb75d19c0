package io.sluice.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Flow;

/** What {@code connection.unwrap(SluiceConnection.class)} gives. Only Sluice implements it. */
public interface SluiceConnection extends Connection {
  /**
   * Starts a query, which is continuous with or without {@code STREAM}, and gives each of its
   * updates to the listener. No event that arrives after this returns is missed.
   *
   * @throws SQLException if the statement is no query, or cannot start
   */
  Subscription subscribe(String sql, UpdateListener listener) throws SQLException;

  /**
   * Publishes the rows that {@code executeQuery} would give, as fast as they are requested. The
   * query runs anew for each subscriber, and no event that arrives after {@code subscribe} returns
   * is missed. Signals after {@code onSubscribe} come on the driver's threads, and a query's
   * failure is an {@link SQLException}.
   *
   * @throws SQLException if the statement is not valid, gives no rows, or has parameters
   */
  Flow.Publisher<Event> publisher(String sql) throws SQLException;

  /** Opens an appender that feeds a memory stream field by field. */
  Appender appender(String stream) throws SQLException;

  /**
   * Opens an appender that feeds a memory stream with records. Components match columns by name,
   * ignoring case and underscores.
   *
   * @throws SQLException if a column or a component has no partner, or their types do not fit
   */
  <R extends Record> RecordAppender<R> appender(String stream, Class<R> recordClass)
      throws SQLException;
}
