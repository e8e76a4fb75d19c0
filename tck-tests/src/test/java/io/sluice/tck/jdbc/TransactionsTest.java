package io.sluice.tck.jdbc;

import static io.sluice.tck.Patience.await;
import static io.sluice.tck.Results.assertFails;
import static io.sluice.tck.Results.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.jdbc.Appender;
import io.sluice.jdbc.SluiceConnection;
import io.sluice.tck.jdbc.Server.Reach;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.sql.SQLTransientException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Transactions through each kind of client. */
class TransactionsTest {
  enum Client {
    EMBEDDED,
    REMOTE,
    JSON,
    PROTOBUF
  }

  private static final String TABLE =
      "CREATE TABLE t (id BIGINT PRIMARY KEY, name STRING NOT NULL DEFAULT 'x')";
  private static final String STREAM =
      "CREATE STREAM s (v BIGINT) WITH (TYPE='memory', RETAIN=100)";
  private static final String IDS = "SELECT id FROM t ORDER BY id";

  @ParameterizedTest
  @EnumSource
  void writesAreSeenByOthersOnlyOnceCommitted(Client client) throws Exception {
    try (Server server = server(client)) {
      Connection other = server.connection();
      Connection own = connect(server, client);
      own.setAutoCommit(false);
      assertThat(own.getAutoCommit()).isFalse();
      assertThat(own.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_READ_COMMITTED);

      run(own, "INSERT INTO t VALUES (1, 'a')", "INSERT INTO s VALUES (1)");
      assertThat(rows(own, IDS)).containsExactly("1");
      assertThat(rows(other, IDS)).isEmpty();
      own.rollback();
      assertThat(rows(own, IDS)).isEmpty();

      try (PreparedStatement insert = own.prepareStatement("INSERT INTO t VALUES (?, 'b')")) {
        for (long id = 2; id <= 3; id++) {
          insert.setLong(1, id);
          insert.addBatch();
        }
        assertThat(insert.executeBatch()).containsExactly(1, 1);
      }
      run(own, "INSERT INTO s VALUES (2)");
      assertFails("23505", () -> run(own, "INSERT INTO t VALUES (4, 'c'), (2, 'c')"));
      assertThat(rows(other, "SELECT v FROM s")).isEmpty();
      own.commit();
      assertThat(rows(other, IDS)).containsExactly("2", "3");
      assertThat(rows(other, "SELECT v FROM s")).containsExactly("2");

      run(own, "INSERT INTO t VALUES (5, 'd')");
      own.setAutoCommit(true);
      assertThat(own.getAutoCommit()).isTrue();
      assertThat(rows(other, IDS)).containsExactly("2", "3", "5");

      run(
          own,
          "BEGIN",
          "INSERT INTO t VALUES (6, 'e')",
          "ROLLBACK",
          "BEGIN",
          "INSERT INTO t VALUES (7, 'e')",
          "COMMIT");
      run(own, "BEGIN", "INSERT INTO t VALUES (8, 'f')");
      own.close();
      run(other, "INSERT INTO t VALUES (9, 'g')");
      assertThat(rows(other, IDS)).containsExactly("2", "3", "5", "7", "9");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"EMBEDDED", "PROTOBUF"})
  void aReadOnlyConnectionChangesNothing(Client client) throws Exception {
    try (Server server = server(client)) {
      Connection own = connect(server, client);
      own.setReadOnly(true);

      assertThat(own.isReadOnly()).isTrue();
      assertFails("25006", () -> run(own, "INSERT INTO t VALUES (1, 'a')"));
      assertFails("25006", () -> run(own, "INSERT INTO s VALUES (1)"));
      assertFails("25006", () -> run(own, "DROP TABLE t"));
      assertThat(rows(own, IDS)).isEmpty();

      own.setReadOnly(false);
      run(own, "INSERT INTO t VALUES (1, 'a')");
      assertThat(rows(own, IDS)).containsExactly("1");
    }
  }

  @ParameterizedTest
  @EnumSource
  void anAppenderIsPartOfTheTransaction(Reach reach) throws Exception {
    try (Server server = new Server(reach, STREAM)) {
      SluiceConnection own = server.connect(server.url()).unwrap(SluiceConnection.class);
      own.setAutoCommit(false);
      try (Appender appender = own.appender("s")) {
        appender.append(1).endRow();
        appender.flush();
        own.rollback();
        appender.append(2).endRow();
      }
      assertThat(rows(server.connection(), "SELECT v FROM s")).isEmpty();
      own.commit();
      assertThat(rows(server.connection(), "SELECT v FROM s")).containsExactly("2");
    }
  }

  @Test
  void failuresHaveTheClassesOfJdbc() throws Exception {
    try (Server server =
        new Server(
            Settings.DEFAULTS.with(Setting.LOCK_TIMEOUT, "50ms"),
            TABLE,
            "BEGIN",
            "INSERT INTO t VALUES (1, 'a')")) {
      Connection other = server.connect(server.url());

      assertFails("23505", () -> server.run("INSERT INTO t VALUES (1, 'b')"))
          .isInstanceOf(SQLIntegrityConstraintViolationException.class);
      assertFails("23502", () -> server.run("INSERT INTO t VALUES (2, NULL)"))
          .isInstanceOf(SQLIntegrityConstraintViolationException.class);
      assertFails("55P03", () -> run(other, "INSERT INTO t VALUES (2, 'b')"))
          .isInstanceOf(SQLTransientException.class);
      other.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      assertThatThrownBy(() -> run(other, "BEGIN"))
          .isInstanceOf(SQLFeatureNotSupportedException.class);
      other.setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED);
      assertThat(other.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_READ_COMMITTED);
    }
  }

  @Test
  void writersThatWaitForTheTurnHoldUpNeitherItsHolderNorReaders() throws Exception {
    int writers = 100;
    ExecutorService threads = Executors.newFixedThreadPool(writers);
    try (Server server =
        new Server(
            Settings.DEFAULTS.with(Setting.LOCK_TIMEOUT, "10m"),
            TABLE,
            "BEGIN",
            "INSERT INTO t VALUES (0, 'first')")) {
      List<Future<Integer>> waiting = new ArrayList<>();
      for (int id = 1; id <= writers; id++) {
        Statement statement = server.connect(server.url()).createStatement();
        String sql = "INSERT INTO t VALUES (" + id + ", 'later')";
        waiting.add(threads.submit(() -> statement.executeUpdate(sql)));
      }
      await().until(() -> threadsWaitingForTheTurn() >= writers);

      assertThat(rows(server.connect(server.url()), "SELECT COUNT(*) FROM t")).containsExactly("0");
      server.run("INSERT INTO t VALUES (-1, 'second')", "COMMIT");

      for (Future<Integer> each : waiting) {
        assertThat(each.get()).isOne();
      }
      assertThat(rows(server.connection(), "SELECT COUNT(*) FROM t")).containsExactly("102");
    } finally {
      threads.shutdownNow();
    }
  }

  @Test
  void aWriteThatIsCancelledWhileItWaitsIsNotMadeLater() throws Exception {
    ExecutorService threads = Executors.newSingleThreadExecutor();
    try (Server server =
        new Server(
            Settings.DEFAULTS.with(Setting.LOCK_TIMEOUT, "10m"),
            TABLE,
            "BEGIN",
            "INSERT INTO t VALUES (1, 'a')")) {
      Connection other = server.connect(server.url());
      other.setAutoCommit(false);
      Statement statement = other.createStatement();
      Future<Boolean> waiting =
          threads.submit(() -> statement.execute("INSERT INTO t VALUES (2, 'b')"));
      await()
          .until(
              () -> {
                statement.cancel();
                return waiting.isDone();
              });

      assertThatThrownBy(waiting::get).cause().hasFieldOrPropertyWithValue("SQLState", "57014");
      other.rollback();
      server.run("COMMIT");
      run(other, "INSERT INTO t VALUES (3, 'c')");
      other.commit();
      assertThat(rows(other, IDS)).containsExactly("1", "3");
    } finally {
      threads.shutdownNow();
    }
  }

  @Test
  void theTransactionOfASilentClientIsRolledBackAndNeverCommitsInPart() throws Exception {
    try (Server server = new Server(Settings.DEFAULTS.with(Setting.CLIENT_LEASE, "400ms"), TABLE)) {
      Connection silent = server.connectStock("PROTOBUF");
      silent.setAutoCommit(false);
      run(silent, "INSERT INTO t VALUES (1, 'a')");

      server.run("INSERT INTO t VALUES (2, 'b')");

      assertFails("25P02", () -> run(silent, "INSERT INTO t VALUES (3, 'c')"))
          .hasMessageContaining("--client-lease");
      assertThatThrownBy(silent::commit).hasMessageContaining("None of it was committed");
      run(silent, "INSERT INTO t VALUES (4, 'd')");
      silent.commit();
      assertThat(rows(server.connection(), IDS)).containsExactly("2", "4");
    }
  }

  @Test
  void metadataHasKeysDefaultsAndSubscriptions() throws Exception {
    try (Server server =
        new Server(
            Reach.EMBEDDED,
            STREAM,
            "CREATE TABLE a_b (z BIGINT, y STRING, note STRING DEFAULT 'none', PRIMARY KEY (z, y))",
            "CREATE TABLE axb (other BIGINT PRIMARY KEY)",
            "CREATE SUBSCRIPTION alerts AS SELECT STREAM v FROM s")) {
      DatabaseMetaData meta = server.connection().getMetaData();

      assertThat(cells(meta.getTables(null, "public", "a%", null), "TABLE_NAME", "TABLE_TYPE"))
          .containsExactly("a_b|TABLE", "axb|TABLE", "alerts|VIEW");
      assertThat(cells(meta.getPrimaryKeys(null, null, "a_b"), "COLUMN_NAME", "KEY_SEQ", "PK_NAME"))
          .containsExactly("y|2|a_b_pkey", "z|1|a_b_pkey");
      assertThat(
              cells(
                  meta.getIndexInfo(null, "public", "A_B", true, true),
                  "COLUMN_NAME",
                  "ORDINAL_POSITION",
                  "NON_UNIQUE"))
          .containsExactly("z|1|false", "y|2|false");
      assertThat(
              cells(
                  meta.getBestRowIdentifier(
                      null, null, "a_b", DatabaseMetaData.bestRowSession, false),
                  "COLUMN_NAME",
                  "DATA_TYPE"))
          .containsExactly("z|" + Types.BIGINT, "y|" + Types.VARCHAR);
      assertThat(
              cells(
                  meta.getColumns(null, null, "a\\_b", null),
                  "COLUMN_NAME",
                  "IS_NULLABLE",
                  "COLUMN_DEF",
                  "IS_GENERATEDCOLUMN"))
          .containsExactly("z|NO|null|NO", "y|NO|null|NO", "note|YES|'none'|NO");
      assertThat(cells(meta.getColumns(null, null, "alerts", null), "COLUMN_NAME", "IS_NULLABLE"))
          .containsExactly("_position|NO", "v|YES");
      assertThat(cells(meta.getPrimaryKeys(null, null, "s"), "COLUMN_NAME")).isEmpty();
      assertThat(meta.supportsTransactions()).isTrue();
      assertThat(meta.supportsTransactionIsolationLevel(meta.getDefaultTransactionIsolation()))
          .isTrue();
      assertThat(meta.dataDefinitionCausesTransactionCommit()).isTrue();
    }
  }

  private static Server server(Client client) throws SQLException {
    return new Server(client == Client.EMBEDDED ? Reach.EMBEDDED : Reach.REMOTE, TABLE, STREAM);
  }

  private static Connection connect(Server server, Client client) throws SQLException {
    return client == Client.JSON || client == Client.PROTOBUF
        ? server.connectStock(client.name())
        : server.connect(server.url());
  }

  static void run(Connection connection, String... statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  static long threadsWaitingForTheTurn() {
    return Thread.getAllStackTraces().values().stream()
        .filter(
            stack -> Stream.of(stack).anyMatch(frame -> frame.getMethodName().equals("takeTurn")))
        .count();
  }

  private static List<String> cells(ResultSet listing, String... columns) throws SQLException {
    List<String> found = new ArrayList<>();
    try (listing) {
      while (listing.next()) {
        StringJoiner row = new StringJoiner("|");
        for (String column : columns) {
          row.add(listing.getString(column));
        }
        found.add(row.toString());
      }
    }
    return found;
  }
}
