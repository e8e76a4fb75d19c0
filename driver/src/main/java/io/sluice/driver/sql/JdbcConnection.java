package io.sluice.driver.sql;

import io.sluice.driver.append.ComponentAppender;
import io.sluice.driver.append.FieldAppender;
import io.sluice.driver.error.Arguments;
import io.sluice.driver.listener.ListenerPump;
import io.sluice.driver.listener.QueryPublisher;
import io.sluice.driver.protocol.Channel;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import io.sluice.driver.result.JdbcObjects;
import io.sluice.driver.session.Session;
import io.sluice.driver.url.ConnectionUrl;
import io.sluice.driver.url.DriverProperty;
import io.sluice.jdbc.Appender;
import io.sluice.jdbc.Event;
import io.sluice.jdbc.RecordAppender;
import io.sluice.jdbc.Subscription;
import io.sluice.jdbc.UpdateListener;
import java.sql.Array;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Struct;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;

/** A connection to a gateway or an embedded engine; only its channel knows which. */
public final class JdbcConnection extends ConnectionHints {
  /** Opens the way to the engine, once the URL is known to be good. */
  public interface ChannelOpener {
    Channel open() throws SQLException;
  }

  private final Session session;
  private final ConnectionUrl url;
  private final int fetchSize;

  private JdbcConnection(Session session, ConnectionUrl url, int fetchSize) {
    this.session = session;
    this.url = url;
    this.fetchSize = fetchSize;
  }

  public static Connection open(ConnectionUrl url, ChannelOpener opener) throws SQLException {
    int fetchSize = url.count(DriverProperty.FETCH_SIZE);
    long loginMillis = url.timeoutMillis(DriverProperty.LOGIN_TIMEOUT);
    String key = DriverProperty.MAX_STREAM_TIME.key();
    Map<String, String> properties =
        url.given(key).map(value -> Map.of(key, value)).orElse(Map.of());
    return new JdbcConnection(Session.open(opener.open(), properties, loginMillis), url, fetchSize);
  }

  @Override
  public Statement createStatement() throws SQLException {
    checkOpen();
    return new JdbcStatement(this, session, fetchSize);
  }

  @Override
  public PreparedStatement prepareStatement(String sql) throws SQLException {
    Reply.Shape shape =
        session.call(
            new Request.Describe(Arguments.present(sql, "The SQL text")), Reply.Shape.class);
    return new JdbcPreparedStatement(this, session, fetchSize, sql, shape);
  }

  @Override
  public Subscription subscribe(String sql, UpdateListener listener) throws SQLException {
    return ListenerPump.start(
        session,
        Arguments.present(sql, "The SQL text"),
        Arguments.present(listener, "The listener"),
        fetchSize);
  }

  @Override
  public Flow.Publisher<Event> publisher(String sql) throws SQLException {
    return QueryPublisher.of(session, Arguments.present(sql, "The SQL text"), fetchSize);
  }

  @Override
  public Appender appender(String stream) throws SQLException {
    return FieldAppender.open(session, stream);
  }

  @Override
  public <R extends Record> RecordAppender<R> appender(String stream, Class<R> recordClass)
      throws SQLException {
    return new ComponentAppender<>(
        FieldAppender.open(session, stream), Arguments.present(recordClass, "The record class"));
  }

  @Override
  public DatabaseMetaData getMetaData() throws SQLException {
    checkOpen();
    return new JdbcMetaData(
        this, session, url.base(), url.given(DriverProperty.USER.key()).orElse(""));
  }

  @Override
  public void setAutoCommit(boolean enabled) throws SQLException {
    if (enabled != getAutoCommit()) {
      if (enabled || session.transaction().isOpen()) {
        commit();
      } else {
        session.unsent().sendOwn();
      }
      session.transaction().setAutoCommit(enabled);
    }
  }

  @Override
  public boolean getAutoCommit() throws SQLException {
    checkOpen();
    return session.transaction().isAutoCommit();
  }

  @Override
  public void commit() throws SQLException {
    session.call(new Request.EndTransaction(true), Reply.Counts.class);
  }

  @Override
  public void rollback() throws SQLException {
    session.call(new Request.EndTransaction(false), Reply.Counts.class);
  }

  /** A pool takes the connection back, and may not have seen a BEGIN or an appender. */
  @Override
  public void endRequest() throws SQLException {
    if (!isClosed() && (session.transaction().isOpen() || session.unsent().exist())) {
      rollback();
    }
  }

  @Override
  public void setTransactionIsolation(int level) throws SQLException {
    checkOpen();
    Arguments.checkOneOf(
        level,
        "isolation level",
        TRANSACTION_NONE,
        TRANSACTION_READ_UNCOMMITTED,
        TRANSACTION_READ_COMMITTED,
        TRANSACTION_REPEATABLE_READ,
        TRANSACTION_SERIALIZABLE);
    session.transaction().setIsolation(level);
  }

  @Override
  public int getTransactionIsolation() throws SQLException {
    checkOpen();
    return session.transaction().isolation();
  }

  /** From now on, logs in again to a gateway that has restarted. */
  public void outliveGateway() {
    session.outliveGateway();
  }

  @Override
  public void setReadOnly(boolean readOnly) throws SQLException {
    checkOpen();
    session.transaction().setReadOnly(readOnly);
  }

  @Override
  public boolean isReadOnly() throws SQLException {
    checkOpen();
    return session.transaction().isReadOnly();
  }

  @Override
  public boolean isValid(int seconds) throws SQLException {
    Arguments.checkNotNegative(seconds, "The timeout");
    return session.ping(seconds == 0 ? Long.MAX_VALUE : TimeUnit.SECONDS.toMillis(seconds));
  }

  /** Needs no executor, since the driver has a timer of its own. */
  @Override
  public void setNetworkTimeout(Executor executor, int millis) throws SQLException {
    checkOpen();
    Arguments.checkNotNegative(millis, "The network timeout");
    session.setNetworkTimeoutMillis(millis);
  }

  @Override
  public int getNetworkTimeout() throws SQLException {
    checkOpen();
    return session.networkTimeoutMillis();
  }

  @Override
  public Array createArrayOf(String typeName, Object[] elements) throws SQLException {
    checkOpen();
    return JdbcObjects.array(Arguments.present(elements, "The array of elements"));
  }

  @Override
  public Struct createStruct(String typeName, Object[] attributes) throws SQLException {
    checkOpen();
    return JdbcObjects.struct(typeName, Arguments.present(attributes, "The array of attributes"));
  }

  @Override
  public void close() {
    session.close();
  }

  @Override
  public void abort(Executor executor) throws SQLException {
    session.abort(Arguments.present(executor, "The executor"));
  }

  @Override
  public boolean isClosed() {
    return session.isClosed();
  }

  @Override
  void checkOpen() throws SQLException {
    session.checkOpen();
  }
}
