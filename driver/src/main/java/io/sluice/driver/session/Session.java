package io.sluice.driver.session;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.protocol.Call;
import io.sluice.driver.protocol.Channel;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import io.sluice.driver.protocol.Wait;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.calcite.avatica.ConnectionPropertiesImpl;
import org.apache.calcite.avatica.remote.Service;
import org.jspecify.annotations.Nullable;

/**
 * One connection to an engine. It borrows a statement on the gateway for each execution, so a JDBC
 * statement that is not running holds nothing there. Safe for many threads.
 */
public final class Session {
  /** How long a call that only tidies up may keep its caller. */
  static final long BRIEF_MILLIS = 2_000;

  private static final long CONNECT_MILLIS = 20_000;
  private static final int HEARTBEATS_PER_LEASE = 4;
  private static final int MAX_IDLE_STATEMENTS = 4;
  private static final Reply.Failure CLOSED =
      new Reply.Failure(SqlState.CONNECTION_CLOSED, "The connection is closed");

  /** Random, so that nobody can guess the address of this connection's results. */
  private final String id = UUID.randomUUID().toString();

  private final Channel channel;
  private final NetworkTimeout networkTimeout;
  private final AtomicLong serials = new AtomicLong();
  private final BlockingQueue<Integer> idleStatements =
      new ArrayBlockingQueue<>(MAX_IDLE_STATEMENTS);
  private final Set<Integer> statementsToClose = ConcurrentHashMap.newKeySet();
  private final Set<Wait> waits = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean closed = new AtomicBoolean();
  private final AtomicBoolean beating = new AtomicBoolean();
  private final AtomicBoolean wrote = new AtomicBoolean();
  private volatile @Nullable Future<?> heartbeat;

  private Session(Channel channel) {
    this.channel = channel;
    this.networkTimeout =
        new NetworkTimeout(
            channel.leaseMillis().isPresent(), reason -> close(reason, DriverThreads::run));
  }

  /**
   * Opens a connection, which takes over the channel.
   *
   * @param loginMillis 0 for the default
   */
  public static Session open(Channel channel, Map<String, String> properties, long loginMillis)
      throws SQLException {
    Session session = new Session(channel);
    long givenMillis = loginMillis > 0 ? loginMillis : 1000L * DriverManager.getLoginTimeout();
    try {
      session.controlWithin(
          givenMillis > 0 ? givenMillis : CONNECT_MILLIS,
          new Service.OpenConnectionRequest(session.id, properties));
    } catch (SQLException e) {
      channel.close();
      throw SqlState.CONNECTION_REJECTED.code().equals(e.getSQLState())
              || SqlState.LOGIN_REFUSED.code().equals(e.getSQLState())
          ? e
          : SqlState.CANNOT_CONNECT.exception(String.valueOf(e.getMessage()), e);
    }
    channel
        .leaseMillis()
        .ifPresent(
            lease ->
                session.heartbeat =
                    DriverThreads.every(Math.max(1, lease / HEARTBEATS_PER_LEASE), session::beat));
    return session;
  }

  public String id() {
    return id;
  }

  public boolean isClosed() {
    return closed.get();
  }

  public void checkOpen() throws SQLException {
    if (closed.get()) {
      throw CLOSED.toException();
    }
  }

  public int networkTimeoutMillis() {
    return networkTimeout.millis();
  }

  /** A gateway that leaves a call unanswered for so long ends the connection. 0 is no limit. */
  public void setNetworkTimeoutMillis(int millis) {
    networkTimeout.setMillis(millis);
  }

  /** Prepares for one call, which another thread may cancel. */
  public Execution begin() throws SQLException {
    return new Execution(this, register(), serials);
  }

  /** Makes a call that opens no result. */
  public <R extends Reply> R call(Request request, Class<R> replyClass) throws SQLException {
    return expect(begin().start(request, 0), replyClass);
  }

  public <R extends Service.Response> R control(Service.Request request, Class<R> responseClass)
      throws SQLException {
    Wait wait = register();
    try {
      return expect(networkTimeout.bound(poll -> control(request, wait)), responseClass);
    } finally {
      unregister(wait);
    }
  }

  /** Whether the other end answers in time and still knows this connection. Renews the lease. */
  public boolean ping(long millis) {
    return !closed.get()
        && tryControl(
            millis, new Service.ConnectionSyncRequest(id, new ConnectionPropertiesImpl()));
  }

  /** Whether rows were written since this was last asked. */
  public boolean takeWrote() {
    return wrote.getAndSet(false);
  }

  /**
   * Ends every wait and frees every query. A gateway that is not reached frees them by the lease.
   */
  public void close() {
    close(CLOSED, Runnable::run);
  }

  /** Closes at once, and leaves it to the executor to tell the gateway. */
  public void abort(Executor executor) {
    close(CLOSED, executor);
  }

  private void close(Reply.Failure reason, Executor executor) {
    if (closed.getAndSet(true)) {
      return;
    }
    Future<?> timer = heartbeat;
    if (timer != null) {
      timer.cancel(false);
    }
    waits.forEach(wait -> wait.abort(reason));
    executor.execute(
        () -> {
          tidyUp(new Service.CloseConnectionRequest(id));
          channel.close();
        });
  }

  Reply send(int statement, long serial, Request request, Wait wait) throws SQLException {
    Reply reply;
    do {
      reply =
          networkTimeout.bound(
              poll -> channel.call(new Call(id, statement, serial, poll, request), wait));
    } while (reply instanceof Reply.Pending);
    if (reply instanceof Reply.Counts counts
        && counts.counts().stream().anyMatch(count -> count > 0)) {
      wrote.set(true);
    }
    return reply;
  }

  int borrowStatement(Wait wait) throws SQLException {
    Integer idle = idleStatements.poll();
    return idle != null
        ? idle
        : expect(
                networkTimeout.bound(poll -> control(new Service.CreateStatementRequest(id), wait)),
                Service.CreateStatementResponse.class)
            .statementId;
  }

  /** Takes back a statement on which nothing runs. */
  void returnStatement(int statement) {
    if (!idleStatements.offer(statement)) {
      closeStatement(statement);
    }
  }

  /**
   * Stops whatever runs on the statement. If the gateway is not reached, the heartbeat tries again.
   */
  void closeStatement(int statement) {
    if (closed.get() || tidyUp(new Service.CloseStatementRequest(id, statement))) {
      statementsToClose.remove(statement);
    } else {
      statementsToClose.add(statement);
    }
  }

  void unregister(Wait wait) {
    waits.remove(wait);
  }

  static Reply.Failure noAnswer(long millis) {
    return new Reply.Failure(
        SqlState.CONNECTION_LOST,
        "The gateway did not answer within %d ms. Check that the URL has its host and port, and that it is running"
            .formatted(millis));
  }

  /** The answer as the class that the request calls for. */
  public static <T> T expect(Object answer, Class<T> expected) throws SQLException {
    if (answer instanceof Reply.Failure failure) {
      throw failure.toException();
    }
    if (!expected.isInstance(answer)) {
      throw SqlState.PROTOCOL_VIOLATION.exception(
          "The gateway answered with %s in place of %s"
              .formatted(answer.getClass().getSimpleName(), expected.getSimpleName()));
    }
    return expected.cast(answer);
  }

  private Wait register() throws SQLException {
    Wait wait = Wait.patient();
    waits.add(wait);
    if (closed.get()) {
      waits.remove(wait);
      throw CLOSED.toException();
    }
    return wait;
  }

  private void beat() {
    if (beating.compareAndSet(false, true)) {
      DriverThreads.run(
          () -> {
            try {
              // A lost reply must leave time for more heartbeats within the lease.
              if (ping(Math.max(1, channel.leaseMillis().orElseThrow() / HEARTBEATS_PER_LEASE))) {
                statementsToClose.forEach(this::closeStatement);
              }
            } finally {
              beating.set(false);
            }
          });
    }
  }

  /** Frees something on the gateway, even for a thread that is closing because of an interrupt. */
  private boolean tidyUp(Service.Request request) {
    boolean interrupted = Thread.interrupted();
    try {
      return tryControl(BRIEF_MILLIS, request);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private boolean tryControl(long millis, Service.Request request) {
    try {
      controlWithin(networkTimeout.shorten(millis), request);
      return true;
    } catch (SQLException e) {
      return false;
    }
  }

  private void controlWithin(long millis, Service.Request request) throws SQLException {
    Wait wait = Wait.impatient();
    Future<?> timer = wait.abortAfter(millis, noAnswer(millis));
    try {
      control(request, wait);
    } finally {
      timer.cancel(false);
    }
  }

  private Service.Response control(Service.Request request, Wait wait) throws SQLException {
    Service.Response response = channel.control(request, wait);
    if (response instanceof Service.ErrorResponse error) {
      throw SqlState.exception(
          String.valueOf(error.sqlState), String.valueOf(error.errorMessage), null);
    }
    return response;
  }
}
