package io.sluice.driver.session;

import static java.util.Objects.requireNonNull;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.protocol.CallContext;
import io.sluice.driver.protocol.Channel;
import io.sluice.driver.protocol.Protocol;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import io.sluice.driver.protocol.Wait;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.calcite.avatica.ConnectionPropertiesImpl;
import org.apache.calcite.avatica.remote.Service;
import org.jspecify.annotations.Nullable;

/**
 * One connection to an engine. It borrows a statement on the gateway for each execution, so a JDBC
 * statement that is not running holds nothing there. Once it has read or acknowledged a
 * subscription it outlives the gateway, and logs in to the next. Safe for many threads.
 */
public final class Session {
  /** Requests that share one wait. */
  private interface Errand<T> {
    T run(Wait wait) throws SQLException;
  }

  /** How long a call that only tidies up may keep its caller. */
  static final long BRIEF_MILLIS = 2_000;

  private static final long CONNECT_MILLIS = 20_000;
  private static final int HEARTBEATS_PER_LEASE = 4;

  private static final Reply.Failure CLOSED =
      new Reply.Failure(SqlState.CONNECTION_CLOSED, "The connection is closed");

  private final Channel channel;
  private final Map<String, String> properties;
  private final NetworkTimeout networkTimeout;
  private final AtomicLong serials = new AtomicLong();
  private final TransactionState transaction = new TransactionState(serials);
  private final UnsentRows unsent = new UnsentRows();
  private final AtomicReference<GatewayConnection> connection =
      new AtomicReference<>(new GatewayConnection());
  private final Set<Wait> waits = ConcurrentHashMap.newKeySet();
  private final Map<Wait, ResumableQuery> followed = new ConcurrentHashMap<>();
  private final AtomicBoolean closed = new AtomicBoolean();
  private final AtomicBoolean beating = new AtomicBoolean();
  private volatile boolean reconnects;
  private volatile long beatAt = System.nanoTime();
  private volatile @Nullable Future<?> heartbeat;

  private Session(Channel channel, Map<String, String> properties) {
    this.channel = channel;
    this.properties = properties;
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
    Session session = new Session(channel, properties);
    long givenMillis = loginMillis > 0 ? loginMillis : 1000L * DriverManager.getLoginTimeout();
    try {
      within(
          givenMillis > 0 ? givenMillis : CONNECT_MILLIS,
          wait ->
              checked(
                  channel.control(
                      new Service.OpenConnectionRequest(session.id(), properties), wait)));
    } catch (SQLException e) {
      channel.close();
      throw SqlState.CONNECTION_REJECTED.code().equals(e.getSQLState())
              || SqlState.LOGIN_REFUSED.code().equals(e.getSQLState())
          ? e
          : SqlState.CANNOT_CONNECT.exception(String.valueOf(e.getMessage()), e);
    }
    if (channel.leaseMillis().isPresent()) {
      session.heartbeat =
          DriverThreads.every(
              Math.min(Protocol.TRANSACTION_HEARTBEAT_MILLIS, session.heartbeatMillis()),
              session::beat);
    }
    return session;
  }

  public String id() {
    return connection().id;
  }

  public TransactionState transaction() {
    return transaction;
  }

  public UnsentRows unsent() {
    return unsent;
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
    return new Execution(this, register());
  }

  /** Makes a call that opens no result. */
  public <R extends Reply> R call(Request request, Class<R> replyClass) throws SQLException {
    return expect(begin().start(request, 0), replyClass);
  }

  public <R extends Service.Response> R control(Service.Request request, Class<R> responseClass)
      throws SQLException {
    Wait wait = register();
    try {
      return expect(
          checked(networkTimeout.bound(poll -> channel.control(request, wait))), responseClass);
    } finally {
      unregister(wait);
    }
  }

  /** Whether the other end answers in time and still knows this connection. Renews the lease. */
  public boolean ping(long millis) {
    return !closed.get() && tryWithin(millis, wait -> confirm(connection(), wait));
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
          tidyUp(new Service.CloseConnectionRequest(id()));
          channel.close();
        });
  }

  /** From now on, the session logs in again to a gateway that has forgotten it. */
  public void outliveGateway() {
    reconnects = channel.leaseMillis().isPresent();
  }

  boolean reconnects() {
    return reconnects;
  }

  long retryMillis() {
    return channel.retryMillis();
  }

  GatewayConnection connection() {
    return requireNonNull(connection.get());
  }

  /** Logs in again if the gateway has forgotten the connection, unless it is stopping. */
  void reconnect(GatewayConnection known, Wait wait) throws SQLException {
    var unused = networkTimeout.bound(poll -> confirm(known, wait));
  }

  /** Whether the gateway knows the connection, or has accepted one in its place. */
  private boolean confirm(GatewayConnection known, Wait wait) throws SQLException {
    if (accepts(
        new Service.ConnectionSyncRequest(known.id, new ConnectionPropertiesImpl()), wait)) {
      return true;
    }
    if (!reconnects || !known.equals(connection())) {
      return reconnects;
    }
    GatewayConnection next = new GatewayConnection();
    if (!accepts(new Service.OpenConnectionRequest(next.id, properties), wait)) {
      return false;
    }
    if (!connection.compareAndSet(known, next) || closed.get()) {
      tidyUp(new Service.CloseConnectionRequest(next.id));
    }
    return true;
  }

  Reply send(BorrowedStatement statement, Request request, CallContext context, Wait wait)
      throws SQLException {
    wait.beginCall();
    while (true) {
      Reply reply =
          networkTimeout.bound(poll -> channel.call(statement.call(poll, request, context), wait));
      if (!(reply instanceof Reply.Pending)) {
        return reply;
      }
      wait.noteDelivery();
    }
  }

  /** As {@link Channel#attempt}. */
  CompletableFuture<Reply> attempt(BorrowedStatement statement, Request.Fetch fetch) {
    return channel.attempt(statement.call(networkTimeout.pollMillis(), fetch, CallContext.INITIAL));
  }

  /**
   * Null if the gateway has forgotten the connection or is stopping, and the session outlives it.
   */
  @Nullable BorrowedStatement borrowStatement(GatewayConnection on, Wait wait) throws SQLException {
    Integer id = on.idleStatements.poll();
    if (id == null) {
      Service.Response response =
          networkTimeout.bound(
              poll -> channel.control(new Service.CreateStatementRequest(on.id), wait));
      if (reconnects && isLost(response)) {
        return null;
      }
      id = expect(checked(response), Service.CreateStatementResponse.class).statementId;
    }
    // Taken after the statement, which another thread may have used just before.
    return new BorrowedStatement(on, id, serials.incrementAndGet());
  }

  /** Takes back a statement on which nothing runs. */
  void returnStatement(BorrowedStatement statement) {
    if (!statement.connection().idleStatements.offer(statement.id())) {
      closeStatement(statement.connection(), statement.id());
    }
  }

  /**
   * Stops whatever runs on the statement. If the gateway is not reached, the heartbeat tries again.
   */
  void closeStatement(GatewayConnection on, int statement) {
    if (closed.get()
        || !on.equals(connection())
        || tidyUp(new Service.CloseStatementRequest(on.id, statement))) {
      on.statementsToClose.remove(statement);
    } else {
      on.statementsToClose.add(statement);
    }
  }

  /** Notes an open result on a subscription, until its wait is unregistered. */
  void follow(Wait wait, ResumableQuery result) {
    followed.put(wait, result);
    if (!waits.contains(wait)) {
      followed.remove(wait);
    }
  }

  List<ResumableQuery> followed() {
    return List.copyOf(followed.values());
  }

  void unregister(Wait wait) {
    waits.remove(wait);
    followed.remove(wait);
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
    if (answer instanceof Reply.Forgotten forgotten) {
      throw forgotten.failure().toException();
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

  private long heartbeatMillis() {
    return Math.max(1, channel.leaseMillis().orElseThrow() / HEARTBEATS_PER_LEASE);
  }

  private void beat() {
    long now = System.nanoTime();
    boolean due =
        transaction.isOpen()
            || TimeUnit.NANOSECONDS.toMillis(now - beatAt) + Protocol.TRANSACTION_HEARTBEAT_MILLIS
                >= heartbeatMillis();
    if (due && beating.compareAndSet(false, true)) {
      beatAt = now;
      DriverThreads.run(
          () -> {
            try {
              // A lost reply must leave time for more heartbeats within the lease.
              if (ping(
                  transaction.isOpen()
                      ? Math.min(BRIEF_MILLIS, heartbeatMillis())
                      : heartbeatMillis())) {
                GatewayConnection current = connection();
                current.statementsToClose.forEach(id -> closeStatement(current, id));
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
      return tryWithin(BRIEF_MILLIS, wait -> accepts(request, wait));
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private boolean tryWithin(long millis, Errand<Boolean> errand) {
    try {
      return within(networkTimeout.shorten(millis), errand);
    } catch (SQLException e) {
      return false;
    }
  }

  private static <T> T within(long millis, Errand<T> errand) throws SQLException {
    Wait wait = Wait.impatient();
    Future<?> timer = wait.abortAfter(millis, noAnswer(millis));
    try {
      return errand.run(wait);
    } finally {
      timer.cancel(false);
    }
  }

  /**
   * False if the gateway has forgotten the connection or is stopping. Other refusals are thrown.
   */
  private boolean accepts(Service.Request request, Wait wait) throws SQLException {
    Service.Response response = channel.control(request, wait);
    if (isLost(response)) {
      return false;
    }
    checked(response);
    return true;
  }

  private static boolean isLost(Service.Response response) {
    return response instanceof Service.ErrorResponse error
        && SqlState.CONNECTION_LOST.code().equals(error.sqlState);
  }

  private static Service.Response checked(Service.Response response) throws SQLException {
    if (response instanceof Service.ErrorResponse error) {
      throw SqlState.exception(
          String.valueOf(error.sqlState), String.valueOf(error.errorMessage), null);
    }
    return response;
  }
}
