package io.sluice.tck.jdbc;

import static io.sluice.tck.Patience.await;
import static io.sluice.tck.Results.assertFails;
import static io.sluice.tck.Results.rows;
import static io.sluice.tck.jdbc.TransactionsTest.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.engine.api.Caller;
import io.sluice.engine.api.Engine;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.jdbc.SluiceConnection;
import io.sluice.tck.Results;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransactionRollbackException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.Isolated;

/** Readers of a subscription while their gateway stops and starts. CrashSuite kills it. */
@Isolated
@Execution(ExecutionMode.SAME_THREAD) // A stopped gateway's port must stay free.
class ResumptionSuite {
  private static final String ALL = "SELECT STREAM * FROM alerts";
  private static final String[] DEFINITIONS = {
    "CREATE STREAM s (v BIGINT) WITH (TYPE='memory')",
    "CREATE SUBSCRIPTION alerts AS SELECT STREAM v FROM s",
    "CREATE TABLE t (id BIGINT PRIMARY KEY)"
  };

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private Server server;
  private SluiceConnection reader;

  @BeforeEach
  void start(@TempDir Path directory) throws SQLException {
    server =
        new Server(Settings.DEFAULTS.with(Setting.DATA_DIR, directory.toString()), DEFINITIONS);
    reader = connect("fetchSize=2&retryTimeout=60s");
  }

  @AfterEach
  void stop() throws Exception {
    threads.shutdownNow();
    server.close();
  }

  @Test
  void aResultGoesOnWithItsParametersAndLimits() throws Exception {
    PreparedStatement filtered =
        reader.prepareStatement("SELECT STREAM v FROM alerts WHERE MOD(v, ?) = 0 LIMIT 4");
    filtered.setLong(1, 3);
    ResultSet thirds = filtered.executeQuery();
    Statement capped = reader.createStatement();
    capped.setMaxRows(5);
    ResultSet firstFive = capped.executeQuery(ALL);
    ResultSet all = reader.createStatement().executeQuery(ALL);
    ResultSet onTheStream =
        reader.createStatement().executeQuery("SELECT STREAM v FROM s WHERE v < 0");
    PreparedStatement acknowledge = reader.prepareStatement("ACKNOWLEDGE alerts TO ?");
    feed(1, 10);
    assertThat(Results.take(thirds, 1)).containsExactly("3");
    assertThat(Results.take(firstFive, 3)).containsExactly("1|1", "2|2", "3|3");
    assertThat(Results.take(all, 1)).containsExactly("1|1");

    server.restart();
    acknowledge.setLong(1, 1);
    acknowledge.execute();
    feed(11, 20);

    assertThat(Results.rest(thirds)).containsExactly("6", "9", "12");
    assertThat(Results.rest(firstFive)).containsExactly("4|4", "5|5");
    assertThat(Results.take(all, 19)).isEqualTo(numbered(2, 20));
    assertFails("08006", onTheStream::next);
    assertThat(reader.isValid(10)).isTrue();
    assertThat(Results.take(reader.createStatement().executeQuery(ALL), 1)).containsExactly("2|2");
  }

  @Test
  void aWaitingResultAListenerAndAPublisherMissAndRepeatNothing() throws Exception {
    ResultSet result = reader.createStatement().executeQuery(ALL);
    Future<List<String>> read = threads.submit(() -> Results.take(result, 30));
    List<Object> heard = new CopyOnWriteArrayList<>();
    reader.subscribe(
        "SELECT v FROM alerts",
        (entering, leaving) -> Stream.of(entering).forEach(event -> heard.add(event.get("v"))));
    Recorder published = new Recorder();
    reader.publisher("SELECT STREAM v FROM alerts").subscribe(published);
    published.request(Long.MAX_VALUE);

    for (int round = 0; round < 3; round++) {
      server.restart();
      feed(10 * round + 1, 10 * round + 10);
    }

    assertThat(read.get()).isEqualTo(numbered(1, 30));
    List<Long> expected = LongStream.rangeClosed(1, 30).boxed().toList();
    await().untilAsserted(() -> assertThat(heard).isEqualTo(expected));
    await().untilAsserted(() -> assertThat(published.values()).isEqualTo(expected));
  }

  @Test
  void cancelCloseAndTimeoutsWorkWhileTheGatewayIsAway() throws Exception {
    Statement cancelled = reader.createStatement();
    Future<Boolean> first = threads.submit(cancelled.executeQuery(ALL)::next);
    ResultSet closed = reader.createStatement().executeQuery(ALL);
    Future<Boolean> second = threads.submit(closed::next);
    Statement timed = reader.createStatement();
    timed.setQueryTimeout(2);
    ResultSet timedOut = timed.executeQuery(ALL);
    ResultSet impatient = connect("retryTimeout=200ms").createStatement().executeQuery(ALL);

    server.stop();

    assertFails("08006", impatient::next);
    assertThatThrownBy(timedOut::next).isInstanceOf(SQLTimeoutException.class);
    cancelled.cancel();
    closed.close();
    for (Future<Boolean> stopped : List.of(first, second)) {
      assertThatThrownBy(stopped::get).cause().hasFieldOrPropertyWithValue("SQLState", "57014");
    }
    server.start();
    assertThat(rows(reader, "SELECT id FROM sys.queries WHERE kind = 'continuous'")).isEmpty();
  }

  @Test
  void aTransactionThatTheRestartLostNeverCommitsInPart() throws Exception {
    ResultSet result = reader.createStatement().executeQuery(ALL);
    reader.setAutoCommit(false);
    run(reader, "INSERT INTO t VALUES (1)");

    server.restart();
    feed(1, 1);

    assertThat(Results.take(result, 1)).containsExactly("1|1");
    assertFails("25P02", () -> run(reader, "INSERT INTO t VALUES (2)"));
    assertFails("40000", reader::commit).isInstanceOf(SQLTransactionRollbackException.class);
    run(reader, "INSERT INTO t VALUES (3)");
    reader.setAutoCommit(true);
    run(reader, "BEGIN", "INSERT INTO t VALUES (4)");

    server.restart();
    assertThat(reader.isValid(10)).isTrue();

    assertFails("25P02", () -> run(reader, "INSERT INTO t VALUES (5)"));
    run(reader, "ROLLBACK", "INSERT INTO t VALUES (6)");
    assertThat(rows(server.connection(), "SELECT id FROM t ORDER BY id")).containsExactly("3", "6");
  }

  @Test
  void aWriteThatHadNoAnswerIsNotRepeated() throws Exception {
    reader.createStatement().executeQuery(ALL);
    // No connection has the turn, so that the gateway's stop does not hand it on.
    Engine holder = server.engine().as(Caller.ANONYMOUS);
    holder.setAutoCommit(false);
    holder.executeBatch("INSERT INTO t VALUES (1)", List.of(List.of()));
    Future<Integer> waiting =
        threads.submit(() -> reader.createStatement().executeUpdate("INSERT INTO t VALUES (2)"));
    await().until(() -> TransactionsTest.threadsWaitingForTheTurn() > 0);

    server.restart();

    assertThatThrownBy(waiting::get).cause().hasFieldOrPropertyWithValue("SQLState", "08007");
    run(reader, "INSERT INTO t VALUES (3)");
    assertThat(rows(reader, "SELECT id FROM t")).containsExactly("3");
  }

  @Test
  void aCommitThatHadNoAnswerIsNeverSaidToHaveFailed() throws Exception {
    Connection hasty = connect("retryTimeout=200ms");
    hasty.createStatement().executeQuery(ALL);
    hasty.setAutoCommit(false);
    run(hasty, "INSERT INTO t VALUES (1)");

    server.stop();
    assertFails("08006", hasty::commit);
    server.start();

    assertFails("08007", hasty::commit);
    run(hasty, "INSERT INTO t VALUES (2)", "COMMIT");
    assertThat(rows(hasty, "SELECT id FROM t")).containsExactly("2");
  }

  @Test
  void anAcknowledgementIsLostWithItsTransaction() throws Exception {
    feed(1, 1);
    assertThat(Results.take(reader.createStatement().executeQuery(ALL), 1)).hasSize(1);
    reader.setAutoCommit(false);
    run(reader, "ACKNOWLEDGE alerts TO 1");

    server.restart();

    assertFails("25P02", () -> run(reader, "INSERT INTO t VALUES (1)"));
    reader.rollback();
    assertThat(Results.take(reader.createStatement().executeQuery(ALL), 1)).containsExactly("1|1");
  }

  @Test
  void aConnectionThatOnlyAcknowledgesLogsInAgain() throws Exception {
    feed(1, 3);
    PreparedStatement acknowledge = reader.prepareStatement("ACKNOWLEDGE alerts TO ?");

    server.restart();
    acknowledge.setLong(1, 2);
    acknowledge.execute();

    assertThat(rows(server.connection(), "SELECT v FROM alerts")).containsExactly("3");
  }

  @Test
  void eachRowIsAnUpdateOfItsOwnSoThatNoRestartCutsOne() throws Exception {
    server.run(
        "CREATE SUBSCRIPTION changes AS SELECT IRSTREAM id FROM t",
        "INSERT INTO t VALUES (1), (2), (3)",
        "UPDATE t SET id = id + 10");
    List<Integer> sizes = new CopyOnWriteArrayList<>();
    reader.subscribe("SELECT id FROM changes", (entering, leaving) -> sizes.add(entering.length));

    await().untilAsserted(() -> assertThat(sizes).hasSize(9).containsOnly(1));
  }

  @Test
  void aSubscriptionThatIsNoLongerTheSameEndsTheResult() throws Exception {
    ResultSet result = reader.createStatement().executeQuery(ALL);

    server.restart();
    server.run("DROP SUBSCRIPTION alerts", DEFINITIONS[1]);
    feed(1, 3);

    assertFails("55000", result::next);
  }

  @Test
  void positionsOfOneSubscriptionDiscardNoRowsOfAnother() throws Exception {
    ResultSet result = reader.createStatement().executeQuery(ALL);
    feed(1, 2);
    assertThat(Results.take(result, 2)).isEqualTo(numbered(1, 2));

    server.restart();
    run(server.connection(), "DROP SUBSCRIPTION alerts", DEFINITIONS[1]);
    feed(1, 3);
    await().until(() -> rows(server.connection(), "SELECT * FROM alerts").size() == 3);

    assertFails("55000", () -> run(reader, "ACKNOWLEDGE alerts TO 2"))
        .hasMessageContaining("Nothing was acknowledged");
    assertThat(rows(server.connection(), "SELECT * FROM alerts")).isEqualTo(numbered(1, 3));
    result.close();
    run(reader, "ACKNOWLEDGE alerts TO 2");
  }

  @Test
  void aConnectionThatReadsNoSubscriptionEndsWithItsGateway() throws Exception {
    server.restart();

    assertFails("08006", () -> rows(reader, "SELECT 1"));
    assertThat(reader.isValid(10)).isFalse();
  }

  private SluiceConnection connect(String properties) throws SQLException {
    return server.connect(server.url() + "?" + properties).unwrap(SluiceConnection.class);
  }

  private void feed(int first, int last) throws SQLException {
    server.run(
        IntStream.rangeClosed(first, last)
            .mapToObj(v -> "(" + v + ")")
            .collect(Collectors.joining(", ", "INSERT INTO s VALUES ", "")));
  }

  private static List<String> numbered(int first, int last) {
    return IntStream.rangeClosed(first, last).mapToObj(v -> v + "|" + v).toList();
  }
}
