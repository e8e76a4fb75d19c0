package io.sluice.tck.jdbc;

import static io.sluice.tck.Results.assertFails;
import static io.sluice.tck.Results.rows;
import static io.sluice.tck.jdbc.TransactionsTest.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.jdbc.Appender;
import io.sluice.jdbc.SluiceConnection;
import io.sluice.tck.jdbc.Server.Reach;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** However a transaction ends, all of it is committed or none. */
class TransactionEndsTest {
  private static final String STREAM =
      "CREATE STREAM s (v BIGINT) WITH (TYPE='memory', RETAIN=100)";

  @ParameterizedTest
  @EnumSource
  void anAppendersUnsentRowsEndWithTheirTransaction(Reach reach) throws Exception {
    try (Server server = new Server(reach, STREAM)) {
      SluiceConnection own = connect(server);
      try (Appender appender = own.appender("s")) {
        appender.append(1).endRow();
        own.setAutoCommit(false);
        appender.append(-1).endRow();
        appender.append(-2);
        own.rollback();
        appender.append(2).endRow();
        own.commit();
        assertThat(stored(server)).containsExactly("1", "2");

        appender.append(3).endRow();
        own.setAutoCommit(true);
        assertThat(stored(server)).containsExactly("1", "2", "3");

        appender.append(4).endRow();
        own.rollback();
        run(own, "/* a */ -- b\n begin");
        appender.append(-3).endRow();
        run(own, "ROLLBACK", "START TRANSACTION");
        appender.append(5).endRow();
        run(own, "INSERT INTO s VALUES (6)");
        appender.append(7).endRow();
        assertFails("42809", () -> run(own, "ROLLBACK TO SAVEPOINT a"));
        run(own, "COMMIT");
        assertThat(stored(server)).containsExactly("1", "2", "3", "4", "5", "6", "7");
      }
      assertThat(stored(server)).hasSize(7);
    }
  }

  @Test
  void aCommitThatCannotTakeAllOfAnAppendersRowsTakesNothing() throws Exception {
    try (Server server = new Server(Reach.EMBEDDED, STREAM)) {
      SluiceConnection own = connect(server);
      own.setAutoCommit(false);
      try (Appender appender = own.appender("s")) {
        appender.append(1).endRow();
        appender.append(2);
        assertFails("40000", own::commit).hasMessageContaining("endRow()");

        run(own, "INSERT INTO s VALUES (3)");
        FutureTask<Boolean> elsewhere =
            new FutureTask<>(
                () -> {
                  appender.append(4).endRow();
                  return true;
                });
        new Thread(elsewhere).start();
        assertThat(elsewhere.get()).isTrue();
        assertFails("40000", own::commit).hasMessageContaining("another thread");
        assertFails("40000", appender::flush).hasMessageContaining("not written");

        appender.append(5).endRow();
        own.commit();
      }
      assertThat(stored(server)).containsExactly("5");
    }
  }

  @ParameterizedTest
  @EnumSource
  void anInterruptedThreadCanEndItsTransaction(Reach reach) throws Exception {
    try (Server server = new Server(reach, STREAM)) {
      Connection own = connect(server);
      own.setAutoCommit(false);
      for (int round = 0; round < 20; round++) {
        run(own, "INSERT INTO s VALUES (1)");
        Thread.currentThread().interrupt();
        try {
          own.rollback();
          own.commit();
        } finally {
          assertThat(Thread.interrupted()).isTrue();
        }
      }
      assertThat(stored(server)).isEmpty();
    }
  }

  @Test
  void aPoolsEndOfRequestRollsBack() throws Exception {
    try (Server server = new Server(Reach.EMBEDDED, STREAM)) {
      Connection own = connect(server);
      run(own, "BEGIN", "INSERT INTO s VALUES (1)");
      own.endRequest();
      run(own, "INSERT INTO s VALUES (2)");
      assertThat(stored(server)).containsExactly("2");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyATransactionRefusesAHigherIsolationLevel(boolean stock) throws Exception {
    try (Server server = new Server(Reach.REMOTE, STREAM)) {
      Connection own = stock ? server.connectStock("JSON") : connect(server);
      own.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
      run(own, "INSERT INTO s VALUES (1)");
      assertThat(own.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_SERIALIZABLE);

      assertFails("HYC00", () -> run(own, "BEGIN"));
      own.setAutoCommit(false);
      assertFails("HYC00", () -> rows(own, "SELECT v FROM s"));
      own.rollback();

      own.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      assertThat(rows(own, "SELECT v FROM s")).containsExactly("1");
    }
  }

  private static SluiceConnection connect(Server server) throws SQLException {
    return server.connect(server.url()).unwrap(SluiceConnection.class);
  }

  private static List<String> stored(Server server) throws SQLException {
    return rows(server.connection(), "SELECT v FROM s");
  }

  @Test
  void aStockClientSendsItsModeWhenItIsAskedForIt() throws Exception {
    try (Server server = new Server(Reach.REMOTE, STREAM)) {
      Connection own = server.connectStock("JSON");
      PreparedStatement insert = own.prepareStatement("INSERT INTO s VALUES (1)");
      own.setAutoCommit(false);
      assertThat(own.getAutoCommit()).isFalse();
      insert.execute();
      own.rollback();
      assertThat(stored(server)).isEmpty();
    }
  }
}
