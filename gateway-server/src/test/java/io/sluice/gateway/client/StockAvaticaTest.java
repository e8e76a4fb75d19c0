package io.sluice.gateway.client;

import static io.sluice.gateway.Patience.await;
import static io.sluice.gateway.client.Database.assertFails;
import static io.sluice.gateway.client.Database.blocked;
import static io.sluice.gateway.client.Database.longs;
import static io.sluice.gateway.client.Database.outcome;
import static io.sluice.gateway.client.Database.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.engine.settings.Setting;
import io.sluice.gateway.client.Database.Mode;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.calcite.avatica.AvaticaSqlException;
import org.awaitility.Awaitility;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StockAvaticaTest {
  @ParameterizedTest
  @ValueSource(strings = {"JSON", "PROTOBUF"})
  void runsDefinitionsPreparedStatementsAndQueries(String serialization) throws Throwable {
    try (Database db = new Database(Mode.REMOTE)) {
      Connection stock = connect(db, serialization);
      Statement statement = stock.createStatement();
      statement.execute("CREATE STREAM t (v BIGINT) WITH (TYPE='memory')");
      assertThat(
              ConnectionTest.column(
                  stock.getMetaData().getTables(null, "public", "%", null), "TABLE_NAME"))
          .containsExactly("s", "t");

      ResultSet rows = db.query("SELECT STREAM v FROM t");
      assertThat(statement.executeUpdate("INSERT INTO t VALUES (0)")).isEqualTo(1);
      statement.addBatch("INSERT INTO t VALUES (1), (2)");
      statement.addBatch("INSERT INTO t VALUES (3)");
      assertThat(statement.executeBatch()).containsExactly(2, 1);
      PreparedStatement insert = stock.prepareStatement("INSERT INTO t VALUES (?)");
      insert.setLong(1, 4);
      assertThat(insert.executeUpdate()).isEqualTo(1);
      for (int v = 5; v < 7; v++) {
        insert.setInt(1, v);
        insert.addBatch();
      }
      assertThat(insert.executeBatch()).containsExactly(1, 1);
      statement.execute("ADVANCE STREAM t TO END");
      assertThat(longs(rows)).isEqualTo(range(0, 7));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"JSON", "PROTOBUF"})
  void readsAContinuousResultAcrossSilenceAndFrames(String serialization) throws Throwable {
    try (Database db = new Database(Mode.REMOTE, Map.of(Setting.CLIENT_LEASE, "600ms"))) {
      PreparedStatement query =
          connect(db, serialization).prepareStatement("SELECT STREAM v FROM s WHERE v >= ?");
      query.setLong(1, 0);
      Future<List<Long>> read = blocked(() -> longs(query.executeQuery()));
      Awaitility.await().until(() -> db.query("SHOW QUERIES").next());
      Thread.sleep(1_200);
      db.feed(-5, 250);
      db.run("ADVANCE STREAM s TO END");
      assertThat(outcome(read)).isEqualTo(range(0, 250));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"JSON", "PROTOBUF"})
  void carriesEveryType(String serialization) throws Throwable {
    try (Database db = new Database(Mode.REMOTE)) {
      db.run(
          "CREATE STREAM t (ok BOOLEAN, i INT, n BIGINT, f FLOAT, d DECIMAL(19, 4), txt STRING, b"
              + " BYTEA, ts DATETIME, a ARRAY(BIGINT), p STRUCT(x FLOAT), missing STRING) WITH"
              + " (TYPE='memory')");
      Connection stock = connect(db, serialization);
      PreparedStatement insert =
          stock.prepareStatement("INSERT INTO t VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
      List<Object> scalars =
          List.of(
              true,
              -5,
              Long.MAX_VALUE,
              0.1,
              new BigDecimal("123456789012345.6789"),
              "温度",
              new byte[] {0, -1},
              Timestamp.from(Instant.ofEpochMilli(1_700_000_000_123L)));
      for (int i = 0; i < scalars.size(); i++) {
        insert.setObject(i + 1, scalars.get(i));
      }
      insert.setArray(9, stock.createArrayOf("BIGINT", new Object[] {1L, Long.MIN_VALUE}));
      insert.setArray(10, stock.createArrayOf("DOUBLE", new Object[] {1.5}));
      insert.setNull(11, Types.VARCHAR);
      Statement statement = connect(db, serialization).createStatement();
      statement.setMaxRows(1);
      Future<ResultSet> started = blocked(() -> statement.executeQuery("SELECT STREAM * FROM t"));
      await().pollInSameThread().until(() -> insert.executeUpdate() == 1 && started.isDone());

      ResultSet rows = outcome(started);
      assertThat(rows.next()).isTrue();
      assertThat(
              new Object[] {
                rows.getBoolean(1),
                rows.getInt(2),
                rows.getLong(3),
                rows.getDouble(4),
                rows.getBigDecimal(5),
                rows.getString(6),
                rows.getBytes(7),
                rows.getTimestamp(8)
              })
          .containsExactlyElementsOf(scalars);
      assertThat((Object[]) rows.getArray(9).getArray()).containsExactly(1L, Long.MIN_VALUE);
      assertThat(rows.getString(10)).isEqualTo("{\"x\":1.5}");
      assertThat(rows.getString(11)).isNull();
      assertThat(rows.next()).isFalse();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"JSON", "PROTOBUF"})
  void failsWithAStateAndNoStackTrace(String serialization) throws Throwable {
    try (Database db = new Database(Mode.REMOTE)) {
      Statement statement = connect(db, serialization).createStatement();
      assertFails("42601", () -> statement.execute("SELEKT 1"))
          .isInstanceOfSatisfying(
              AvaticaSqlException.class, e -> assertThat(e.getStackTraces()).isEmpty());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"JSON", "PROTOBUF"})
  void aResultThatOutlivedItsLeaseFailsButTheConnectionLives(String serialization)
      throws Throwable {
    try (Database db =
        new Database(
            Mode.REMOTE, Map.of(Setting.CLIENT_LEASE, "400ms", Setting.MAX_OPEN_QUERIES, "1"))) {
      Statement statement = connect(db, serialization).createStatement();
      Future<ResultSet> started = blocked(() -> statement.executeQuery("SELECT STREAM v FROM s"));
      await()
          .until(
              () -> {
                db.feed(0, 1);
                return started.isDone();
              });
      db.awaitRoomForAQuery();
      assertThatThrownBy(() -> longs(outcome(started))).hasMessageContaining("--client-lease");
      assertThat(statement.executeUpdate("INSERT INTO s VALUES (1)")).isEqualTo(1);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"JSON", "PROTOBUF"})
  void readsNaNAsANumberOnlyOverProtobuf(String serialization) throws Throwable {
    try (Database db = new Database(Mode.REMOTE)) {
      ResultSet row =
          connect(db, serialization).createStatement().executeQuery("SELECT CAST('NaN' AS FLOAT)");

      assertThat(row.next()).isTrue();
      assertThat(row.getString(1)).isEqualTo("NaN");
      if (serialization.equals("PROTOBUF")) {
        assertThat(row.getDouble(1)).isNaN();
      } else {
        assertThatThrownBy(() -> row.getDouble(1)).isInstanceOf(ClassCastException.class);
      }
    }
  }

  private static Connection connect(Database db, String serialization) throws SQLException {
    return db.connect(
        "jdbc:avatica:remote:url=http://127.0.0.1:"
            + db.gateway().port()
            + ";serialization="
            + serialization
            + ";timeZone=UTC");
  }
}
