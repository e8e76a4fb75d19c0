package io.sluice.gateway.client;

import static io.sluice.gateway.Patience.await;
import static io.sluice.gateway.client.Database.assertFails;
import static io.sluice.gateway.client.Database.blocked;
import static io.sluice.gateway.client.Database.longs;
import static io.sluice.gateway.client.Database.outcome;
import static io.sluice.gateway.client.Database.range;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.engine.settings.Setting;
import io.sluice.gateway.client.Database.Mode;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLSyntaxErrorException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class EndlessResultTest {
  private static final String ALL = "SELECT STREAM v FROM s";
  private static final Map<Setting, String> ONE_QUERY = Map.of(Setting.MAX_OPEN_QUERIES, "1");

  @ParameterizedTest
  @EnumSource
  void aLoneEventIsDelivered(Mode mode) throws Throwable {
    try (Database db = new Database(mode)) {
      ResultSet rows = db.query(ALL);
      Future<Boolean> next = blocked(rows::next);
      db.run("INSERT INTO s VALUES (7)");
      assertThat(outcome(next)).isTrue();
      assertThat(rows.getLong("V")).isEqualTo(7);
    }
  }

  @ParameterizedTest
  @EnumSource
  void cancelWakesTheReaderFreesTheQueryAndLeavesTheStatementUsable(Mode mode) throws Throwable {
    try (Database db = new Database(mode, ONE_QUERY)) {
      Statement statement = db.connection().createStatement();
      ResultSet rows = statement.executeQuery(ALL);
      Future<Boolean> next = blocked(rows::next);
      statement.cancel();
      assertFails("57014", () -> outcome(next));
      assertFails("57014", rows::next);

      db.awaitRoomForAQuery();
      ResultSet again = statement.executeQuery(ALL + " LIMIT 1");
      db.run("INSERT INTO s VALUES (1)");
      assertThat(longs(again)).containsExactly(1L);
    }
  }

  @ParameterizedTest
  @EnumSource
  void closingAnythingFromAnotherThreadWakesTheReader(Mode mode) throws Throwable {
    try (Database db = new Database(mode, ONE_QUERY)) {
      for (int level = 0; level < 3; level++) {
        Connection connection = db.connect(db.url());
        ResultSet rows = connection.createStatement().executeQuery(ALL);
        Future<Boolean> next = blocked(rows::next);
        List.<AutoCloseable>of(rows, rows.getStatement(), connection).get(level).close();
        assertFails(level < 2 ? "57014" : "08003", () -> outcome(next));
        assertThat(rows.isClosed()).isTrue();
        db.awaitRoomForAQuery();
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void anInterruptCancelsTheQuery(Mode mode) throws Throwable {
    try (Database db = new Database(mode, ONE_QUERY)) {
      ResultSet rows = db.query(ALL);
      AtomicReference<Thread> reader = new AtomicReference<>();
      Future<Boolean> next =
          blocked(
              () -> {
                reader.set(Thread.currentThread());
                assertFails("57014", rows::next);
                return Thread.interrupted();
              });
      reader.get().interrupt();
      assertThat(outcome(next)).isTrue();
      db.awaitRoomForAQuery();
    }
  }

  @ParameterizedTest
  @EnumSource
  void cancelAndTimeoutReachAQueryThatIsStillStarting(Mode mode) throws Throwable {
    try (ServerSocket silentBroker = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());
        Database db =
            new Database(
                mode, Map.of(Setting.MQTT, "tcp://127.0.0.1:" + silentBroker.getLocalPort()))) {
      db.run("CREATE STREAM m (v BIGINT) WITH (DATASOURCE='t')");
      Statement statement = db.connection().createStatement();
      Future<ResultSet> starting = blocked(() -> statement.executeQuery("SELECT STREAM v FROM m"));
      statement.cancel();
      assertFails("57014", () -> outcome(starting));

      statement.setQueryTimeout(1);
      assertFails("HYT00", () -> statement.executeQuery("SELECT STREAM v FROM m"));
    }
  }

  @ParameterizedTest
  @EnumSource
  void theQueryTimeoutComesAfterTheRowsSoFar(Mode mode) throws Throwable {
    try (Database db = new Database(mode, ONE_QUERY)) {
      db.query(ALL).close();
      db.awaitRoomForAQuery();
      Statement statement = db.connection().createStatement();
      statement.setQueryTimeout(1);
      ResultSet rows = statement.executeQuery(ALL);
      db.feed(0, 1);
      assertThat(rows.next()).isTrue();
      assertFails("HYT00", rows::next).isInstanceOf(SQLTimeoutException.class);
      db.awaitRoomForAQuery();
    }
  }

  @ParameterizedTest
  @EnumSource
  void maxStreamTimeEndsTheResultCleanly(Mode mode) throws Throwable {
    try (Database db = new Database(mode, ONE_QUERY)) {
      // On a busy machine the time can be up before the rows are in. That too is a clean end.
      List<Long> given = List.of();
      for (long millis = 300; given.size() < 2 && millis < 60_000; millis *= 2) {
        ResultSet rows =
            db.connect(db.url() + "?maxStreamTime=" + millis + "ms")
                .createStatement()
                .executeQuery(ALL);
        db.feed(0, 2);
        given = longs(rows);
        assertThat(given).isEqualTo(List.of(0L, 1L).subList(0, given.size()));
        db.awaitRoomForAQuery();
      }
      assertThat(given).containsExactly(0L, 1L);
      assertFails("08001", () -> db.connect(db.url() + "?maxStreamTime=10"))
          .hasMessageContaining("maxStreamTime is '10'");
    }
  }

  @ParameterizedTest
  @EnumSource
  void limitsEndTheResultWithoutWaitingForAnotherRow(Mode mode) throws Throwable {
    try (Database db = new Database(mode)) {
      Statement statement = db.connection().createStatement();
      statement.setMaxRows(2);
      ResultSet capped = statement.executeQuery(ALL);
      ResultSet limited = db.query(ALL + " LIMIT 2");
      db.feed(0, 2);
      assertThat(longs(capped)).containsExactly(0L, 1L);
      assertThat(capped.next()).isFalse();
      assertThat(longs(limited)).containsExactly(0L, 1L);
      assertThat(longs(db.query(ALL + " LIMIT 0"))).isEmpty();
      assertThat(longs(db.query(ALL + " WHERE 1 = 0"))).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource
  void theFetchSizeChangesNoRow(Mode mode) throws Throwable {
    try (Database db = new Database(mode)) {
      List<ResultSet> results = new ArrayList<>();
      for (int size : new int[] {0, 1, 7}) {
        results.add(
            db.connect(db.url() + "?fetchSize=" + size).createStatement().executeQuery(ALL));
      }
      db.feed(0, 30);
      db.feed(30, 100);
      db.run("ADVANCE STREAM s TO END");
      for (ResultSet rows : results) {
        assertThat(longs(rows)).isEqualTo(range(0, 100));
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aSlowReaderGetsAPrefixThenAnErrorAndSlowsNobody(Mode mode) throws Throwable {
    try (Database db = new Database(mode, Map.of(Setting.MAX_UNREAD_RESULTS, "256KiB"))) {
      ResultSet slow = db.query(ALL);
      ResultSet fast = db.query(ALL);
      for (long from = 0; from < 50_000; from += 1_000) {
        db.feed(from, from + 1_000);
        for (long v = from; v < from + 1_000; v++) {
          assertThat(fast.next() ? fast.getLong(1) : -1).isEqualTo(v);
        }
      }
      List<Long> prefix = new ArrayList<>();
      assertFails(
              "53000",
              () -> {
                while (slow.next()) {
                  prefix.add(slow.getLong(1));
                }
              })
          .hasMessageContaining("256KiB (--max-unread-results)");
      assertThat(prefix).isNotEmpty().isEqualTo(range(0, prefix.size()));
      assertFails("53000", slow::next);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aWarningIsVisibleThoughNoRowFollows(Mode mode) throws Throwable {
    try (Database db = new Database(mode)) {
      ResultSet rows = db.query("SELECT STREAM 10 / v FROM s");
      db.run("INSERT INTO s VALUES (0)");
      await().until(() -> rows.getWarnings() != null);
      assertThat((Throwable) rows.getStatement().getWarnings()).hasMessageContaining("zero");
      rows.clearWarnings();
      assertThat((Throwable) rows.getWarnings()).isNull();

      Future<Boolean> next = blocked(rows::next);
      db.run("INSERT INTO s VALUES (0)");
      await().until(() -> rows.getWarnings() != null);
      db.run("INSERT INTO s VALUES (5)");
      assertThat(outcome(next)).isTrue();
      assertThat((Throwable) rows.getWarnings().getNextWarning()).isNull();
    }
  }

  @ParameterizedTest
  @EnumSource
  void failuresHaveAStateAPositionAndNoStackTrace(Mode mode) throws Throwable {
    try (Database db = new Database(mode)) {
      assertFails("42601", () -> db.query("SELECT STREAM v FROM s WHERE"))
          .isInstanceOf(SQLSyntaxErrorException.class)
          .hasMessageContaining("line 1")
          .hasMessageNotContaining("Exception")
          .hasNoCause();
      assertFails("02000", () -> db.query("INSERT INTO s VALUES (1)"));
      assertFails("07003", () -> db.connection().createStatement().executeUpdate(ALL));

      ResultSet rows = db.query(ALL);
      assertFails("24000", () -> rows.getLong(1));
      assertFails("07009", () -> rows.getLong(2));
      assertFails("42703", () -> rows.getLong("w"));
      db.run("DROP STREAM s");
      assertFails("55000", rows::next);
    }
  }
}
