package io.sluice.gateway.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.gateway.Patience;
import io.sluice.gateway.client.Database.Mode;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Calls in quick succession, which the driver sends over an upgraded socket. */
class QuickCallsTest {
  private Database db;
  private LossyProxy proxy;
  private Connection connection;
  private long written;

  @BeforeEach
  void start() throws Exception {
    db = new Database(Mode.REMOTE);
    proxy = db.own(new LossyProxy(db.gateway().port()));
    connection = db.connect(proxy.jdbcUrl());
    db.run("CREATE TABLE t (v BIGINT)");
  }

  @AfterEach
  void stop() throws Exception {
    db.close();
  }

  @Test
  void aWriteWhoseReplyIsLostRunsOnce() throws SQLException {
    proxy.dropSomeSocketReplies();
    insertUntil(() -> proxy.dropped() >= 3);

    assertEachIsWrittenOnce();
  }

  @Test
  void aProxyThatTakesOnlyHttpLosesNothing() throws SQLException {
    proxy.passOnlyHttp();
    insertUntil(() -> proxy.upgradesAskedFor() > 0);

    assertEachIsWrittenOnce();
    assertThat(proxy.socketReplies()).isZero();
  }

  @Test
  void aWriteThatHasToWaitRunsOnceAndCanTimeOut() throws Exception {
    Connection holder = db.connect(db.url());
    holder.setAutoCommit(false);
    insertUntil(() -> proxy.socketReplies() > 0);
    holder.createStatement().execute("DELETE FROM t WHERE v < 0");
    Statement hasty = connection.createStatement();
    hasty.setQueryTimeout(1);
    assertThatThrownBy(() -> hasty.execute("INSERT INTO t VALUES (-1)"))
        .isInstanceOf(SQLTimeoutException.class);
    holder.rollback();

    int before = proxy.socketReplies();
    insertUntil(() -> proxy.socketReplies() > before);
    holder.createStatement().execute("DELETE FROM t WHERE v < -1");
    FutureTask<Boolean> release =
        new FutureTask<>(
            () -> {
              holder.commit();
              return true;
            });
    CompletableFuture.delayedExecutor(500, TimeUnit.MILLISECONDS).execute(release);
    connection.createStatement().execute("INSERT INTO t VALUES (" + written++ + ")");

    assertThat(release.get()).isTrue();
    assertEachIsWrittenOnce();
  }

  @Test
  void anInterruptEndsALoopOfQuickStatements() throws SQLException {
    insertUntil(() -> proxy.socketReplies() > 0);

    Thread.currentThread().interrupt();
    try {
      assertThatThrownBy(() -> insertUntil(() -> false)).hasMessageContaining("interrupted");
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  /** Repeats a query until a thread of the gateway serves a socket all the while. */
  static void upgrade(Connection connection) {
    Patience.await()
        .pollDelay(Duration.ZERO)
        .until(
            () -> {
              try (Statement statement = connection.createStatement()) {
                for (int call = 0; call < 50; call++) {
                  assertThat(Database.longs(statement.executeQuery("SELECT 7")))
                      .containsExactly(7L);
                }
              }
              return Thread.getAllStackTraces().values().stream()
                  .flatMap(Stream::of)
                  .anyMatch(frame -> frame.getClassName().endsWith(".CallConnection"));
            });
  }

  private void insertUntil(BooleanSupplier done) throws SQLException {
    try (PreparedStatement insert = connection.prepareStatement("INSERT INTO t VALUES (?)")) {
      while (!done.getAsBoolean()) {
        insert.setLong(1, written++);
        assertThat(insert.executeUpdate()).isOne();
      }
    }
  }

  private void assertEachIsWrittenOnce() throws SQLException {
    assertThat(Database.longs(db.query("SELECT v FROM t ORDER BY v")))
        .isEqualTo(Database.range(0, written));
  }
}
