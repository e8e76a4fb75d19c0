package io.sluice.connectors.client.jdbc;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.support.Daemons;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.IdentityHashMap;

/** One pool for each connection definition, for as long as a lookup or a sink uses it. */
public final class Pools {
  private static final IdentityHashMap<Options, Pool> OPEN = new IdentityHashMap<>();

  private Pools() {}

  /** The caller must release the pool, once. */
  public static synchronized Pool lease(
      Options connection, Environment environment, ClassLoader plugins) {
    Pool pool =
        OPEN.computeIfAbsent(
            connection,
            definition -> new Pool(definition, Database.of(definition, environment, plugins)));
    pool.users++;
    return pool;
  }

  private static synchronized void release(Pool pool) {
    if (--pool.users == 0) {
      OPEN.remove(pool.definition);
      // Closing waits for a database that may not answer.
      Daemons.newThread("database pool closer", pool.sessions::close).start();
    }
  }

  /** What a lookup or a sink does with a session. */
  @FunctionalInterface
  public interface Work {
    /** Unless this is the first try, what is remembered of the table may be out of date. */
    void run(Connection session, boolean firstTry) throws SQLException;
  }

  public static final class Pool {
    private final Options definition;
    private final Database database;
    private final HikariDataSource sessions;
    private int users;

    private Pool(Options definition, Database database) {
      this.definition = definition;
      this.database = database;
      HikariConfig config = new HikariConfig();
      config.setDataSource(database);
      config.setMaximumPoolSize(database.poolSize());
      config.setMinimumIdle(0);
      config.setInitializationFailTimeout(-1);
      config.setConnectionTimeout(Database.CONNECT_TIMEOUT.toMillis());
      config.setValidationTimeout(Database.CONNECT_TIMEOUT.dividedBy(3).toMillis());
      // Outside a transaction, PostgreSQL's driver reads a whole result into memory.
      config.setAutoCommit(false);
      config.setThreadFactory(task -> Daemons.newThread("database pool", task));
      this.sessions = new HikariDataSource(config);
    }

    public Database database() {
      return database;
    }

    /**
     * Does work on a session. What looks like a lasting failure is tried once more on a new one,
     * since an ALTER TABLE outdates the statements that the old ones have prepared.
     *
     * @param action for the error, as in "machines cannot be read from"
     */
    public void run(String action, Work work) throws InterruptedException {
      for (boolean first = true; ; first = false) {
        Connection session = borrow();
        try {
          work.run(session, first);
          session.close();
          return;
        } catch (SQLException e) {
          discard(session);
          if (!first || database.dialect().classify(e) == JdbcDialect.Failure.PASSING) {
            throw JdbcFailures.of(e, database, action);
          }
          sessions.getHikariPoolMXBean().softEvictConnections();
        } catch (RuntimeException | Error e) {
          discard(session);
          throw e;
        }
      }
    }

    private Connection borrow() throws InterruptedException {
      try {
        return withTimeout(sessions.getConnection());
      } catch (SQLException e) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        throw JdbcFailures.ofConnecting(e, database);
      }
    }

    private Connection withTimeout(Connection session) throws SQLException {
      try {
        // A query's own timeout needs a database that still answers.
        session.setNetworkTimeout(
            Runnable::run, (int) database.queryTimeout().plus(Database.CONNECT_TIMEOUT).toMillis());
        return session;
      } catch (SQLFeatureNotSupportedException e) {
        return session;
      } catch (SQLException e) {
        discard(session);
        throw e;
      }
    }

    /** For a session that failed: the pool does not know every driver's sign of a broken one. */
    private void discard(Connection session) {
      try {
        // Some databases commit what is open when a session is closed.
        session.rollback();
      } catch (SQLException broken) {
        // The database undoes it when it misses the session.
      }
      sessions.evictConnection(session);
    }

    public void release() {
      Pools.release(this);
    }
  }
}
