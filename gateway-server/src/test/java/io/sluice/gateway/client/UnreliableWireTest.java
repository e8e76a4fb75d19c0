package io.sluice.gateway.client;

import static io.sluice.gateway.client.Database.assertFails;
import static io.sluice.gateway.client.Database.blocked;
import static io.sluice.gateway.client.Database.longs;
import static io.sluice.gateway.client.Database.outcome;
import static io.sluice.gateway.client.Database.range;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.engine.settings.Setting;
import io.sluice.gateway.client.Database.Mode;
import io.sluice.jdbc.Appender;
import io.sluice.jdbc.SluiceConnection;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class UnreliableWireTest {
  private static final String ALL = "SELECT STREAM v FROM s";
  private static final Map<Setting, String> SHORT_LEASE =
      Map.of(Setting.MAX_OPEN_QUERIES, "1", Setting.CLIENT_LEASE, "800ms");

  @Test
  void lostRepliesLeaveNoGapNoRepeatAndNoDoubledWrite() throws Exception {
    try (Database db = new Database(Mode.REMOTE, Map.of(Setting.MAX_OPEN_QUERIES, "1"))) {
      LossyProxy proxy = db.own(new LossyProxy(db.gateway().port()));
      proxy.dropEveryOtherReply();
      Connection connection = db.connect(proxy.jdbcUrl() + "?fetchSize=2");
      ResultSet rows = connection.createStatement().executeQuery(ALL);

      Statement statement = connection.createStatement();
      assertThat(statement.executeUpdate("INSERT INTO s VALUES (0), (1)")).isEqualTo(2);
      statement.addBatch("INSERT INTO s VALUES (2)");
      assertThat(statement.executeBatch()).containsExactly(1);
      PreparedStatement insert = connection.prepareStatement("INSERT INTO s VALUES (?)");
      for (long v = 3; v < 6; v++) {
        insert.setLong(1, v);
        insert.addBatch();
      }
      assertThat(insert.executeBatch()).containsExactly(1, 1, 1);
      try (Appender appender = connection.unwrap(SluiceConnection.class).appender("s")) {
        for (long v = 6; v < 21; v++) {
          appender.append(v).endRow();
        }
      }
      statement.execute("CREATE STREAM once (v BIGINT) WITH (TYPE='memory')");
      statement.execute("ADVANCE STREAM s TO END");

      int droppedBefore = proxy.dropped();
      assertThat(longs(rows)).isEqualTo(range(0, 21));
      assertThat(proxy.dropped() - droppedBefore)
          .as("one fetch for every two rows")
          .isGreaterThanOrEqualTo(11);
    }
  }

  @Test
  void theQueryOfAClientThatVanishedIsFreedAndNeverLooksEnded() throws Exception {
    try (Database db = new Database(Mode.REMOTE, SHORT_LEASE)) {
      LossyProxy proxy = db.own(new LossyProxy(db.gateway().port()));
      ResultSet rows = db.connect(proxy.jdbcUrl()).createStatement().executeQuery(ALL);
      assertFails("54000", () -> db.query(ALL));
      proxy.sever();
      db.awaitRoomForAQuery();

      proxy.restore();
      assertFails("08006", rows::next).hasMessageContaining("800ms (--client-lease)");
    }
  }

  @Test
  void aClientThatIsOnlySlowKeepsItsLease() throws Exception {
    try (Database db = new Database(Mode.REMOTE, SHORT_LEASE)) {
      ResultSet rows = db.query(ALL + " LIMIT 1");
      Thread.sleep(2_000);
      db.feed(3, 4);
      assertThat(longs(rows)).containsExactly(3L);
    }
  }

  @Test
  void aQueryClosedDuringAnOutageIsFreedAfterIt() throws Exception {
    try (Database db =
        new Database(
            Mode.REMOTE, Map.of(Setting.MAX_OPEN_QUERIES, "1", Setting.CLIENT_LEASE, "4s"))) {
      LossyProxy proxy = db.own(new LossyProxy(db.gateway().port()));
      ResultSet rows =
          db.connect(proxy.jdbcUrl() + "?retryTimeout=50ms").createStatement().executeQuery(ALL);
      proxy.sever();
      rows.close();
      proxy.restore();
      db.awaitRoomForAQuery();
    }
  }

  @Test
  void aGatewayThatStopsFailsEveryResult() throws Throwable {
    try (Database db = new Database(Mode.REMOTE)) {
      Connection connection = db.connect(db.url() + "?retryTimeout=100ms");
      ResultSet idle = connection.createStatement().executeQuery(ALL);
      Future<Boolean> waiting = blocked(db.query(ALL)::next);
      assertThat(connection.isValid(5)).isTrue();

      db.gateway().close();

      assertFails("08006", () -> outcome(waiting)).hasMessageContaining("stopping");
      assertFails("08006", idle::next).hasMessageContaining("Cannot reach the gateway");
      assertFails("08006", idle::next);
      assertThat(connection.isValid(5)).isFalse();
    }
  }

  @Test
  void waitingReadersHoldNoThreadsOfTheGateway() throws Throwable {
    int readers = 100;
    ExecutorService threads = Executors.newFixedThreadPool(readers);
    try (Database db = new Database(Mode.REMOTE)) {
      List<Future<List<Long>>> results = new ArrayList<>();
      for (int i = 0; i < readers; i++) {
        ResultSet rows = db.query(ALL + " LIMIT 1");
        results.add(threads.submit(() -> longs(rows)));
      }
      assertThat(db.connection().isValid(3)).isTrue();
      assertThat(Thread.getAllStackTraces().keySet())
          .filteredOn(thread -> thread.getName().startsWith("avatica_qtp"))
          .hasSizeBetween(1, readers / 2);
      db.feed(5, 6);
      for (Future<List<Long>> result : results) {
        assertThat(outcome(result)).containsExactly(5L);
      }
    } finally {
      threads.shutdown();
    }
  }

  @Test
  void aTransactionWhoseRollbackHadNoAnswerIsNeverCommitted() throws Throwable {
    try (Database db = new Database(Mode.REMOTE)) {
      LossyProxy proxy = db.own(new LossyProxy(db.gateway().port()));
      Connection connection = db.connect(proxy.jdbcUrl() + "?retryTimeout=100ms");
      connection.setAutoCommit(false);
      connection.createStatement().execute("INSERT INTO s VALUES (1)");

      proxy.sever();
      assertFails("08006", connection::rollback);
      proxy.restore();

      // Pools and Spring do this next.
      assertFails("40000", () -> connection.setAutoCommit(true));
      connection.createStatement().execute("INSERT INTO s VALUES (2)");
      connection.commit();
      assertThat(Database.longs(db.query("SELECT v FROM s"))).containsExactly(2L);
    }
  }
}
