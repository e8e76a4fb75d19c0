package io.sluice.gateway.session;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.driver.protocol.CallContext;
import io.sluice.driver.protocol.Reply;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.gateway.wire.Failures;
import java.security.SecureRandom;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** One client's connection. Safe for many threads. */
public final class ClientSession {
  private static final SecureRandom RANDOM = new SecureRandom();

  /** Room for statements that hold no query, so that the engine's limit is the one that is met. */
  private static final int STATEMENTS_PER_QUERY = 2;

  private static final int MIN_STATEMENTS = 10_000;

  private final Settings settings;
  private final OptionalLong maxStreamMillis;
  private final Map<Integer, ClientStatement> statements = new ConcurrentHashMap<>();
  private final ClientTransaction transaction = new ClientTransaction();
  private volatile long heardAt = System.nanoTime();
  private volatile CallContext context = CallContext.INITIAL;
  private boolean closed;

  ClientSession(Settings settings, OptionalLong maxStreamMillis) {
    this.settings = settings;
    this.maxStreamMillis = maxStreamMillis;
  }

  /** Makes a statement, and gives its id. */
  public synchronized int createStatement() {
    if (closed) {
      throw new SluiceException(ErrorCode.CONNECTION_LOST, "The connection was closed");
    }
    long limit =
        Math.max(MIN_STATEMENTS, STATEMENTS_PER_QUERY * settings.number(Setting.MAX_OPEN_QUERIES));
    if (statements.size() >= limit) {
      throw new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          "This connection has " + limit + " open statements. Close those that are not in use");
    }
    int id = unusedStatementId();
    statements.put(id, new ClientStatement(this));
    return id;
  }

  /** A random id, so that a result's address cannot be guessed even from its connection's. */
  public int unusedStatementId() {
    int id;
    do {
      id = RANDOM.nextInt(Integer.MAX_VALUE);
    } while (statements.containsKey(id));
    return id;
  }

  public ClientStatement statement(int id) {
    ClientStatement statement = statements.get(id);
    if (statement == null) {
      throw new SluiceException(
          ErrorCode.CONNECTION_LOST,
          "The gateway does not know this statement: it was closed, or the gateway has restarted");
    }
    return statement;
  }

  /**
   * Stops what runs on the statement, unless it is closed already. The future completes when its
   * query is no longer listed.
   */
  public CompletableFuture<?> closeStatement(int id) {
    ClientStatement statement = statements.remove(id);
    return statement == null
        ? CompletableFuture.completedFuture(true)
        : statement.close(Failures.of(ErrorCode.QUERY_CANCELLED, "The statement was closed"));
  }

  /** The context of the calls that bring none. */
  public CallContext context() {
    return context;
  }

  public void configure(boolean autoCommit, boolean readOnly, int isolation) {
    context = new CallContext(autoCommit, readOnly, isolation, false, false);
  }

  public boolean isInTransaction() {
    return transaction.isOpen();
  }

  ClientTransaction transaction() {
    return transaction;
  }

  Settings settings() {
    return settings;
  }

  OptionalLong maxStreamMillis() {
    return maxStreamMillis;
  }

  void renewLease() {
    heardAt = System.nanoTime();
  }

  long silentMillis() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - heardAt);
  }

  void discardResults(Reply.Failure reason) {
    statements.values().forEach(statement -> statement.discardResult(reason));
  }

  CompletableFuture<?> close(Reply.Failure reason) {
    synchronized (this) {
      closed = true;
    }
    CompletableFuture<?>[] unwinding =
        statements.values().stream()
            .map(statement -> statement.close(reason))
            .toArray(CompletableFuture<?>[]::new);
    statements.clear();
    transaction.close();
    return CompletableFuture.allOf(unwinding);
  }
}
