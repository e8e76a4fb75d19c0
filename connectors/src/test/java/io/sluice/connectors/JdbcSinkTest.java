package io.sluice.connectors;

import static io.sluice.connectors.Fixture.assertFails;
import static io.sluice.connectors.Fixture.bytes;
import static io.sluice.connectors.Fixture.removal;
import static io.sluice.connectors.Fixture.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.SinkWriter;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class JdbcSinkTest {
  private final String url = "jdbc:h2:mem:" + UUID.randomUUID();
  private final Fixture fixture = new Fixture();
  private Connection database;

  @BeforeEach
  void open() throws SQLException {
    database = DriverManager.getConnection(url);
    fixture.createConnection("db", "TYPE=jdbc", "URL=" + url);
  }

  @AfterEach
  void close() throws SQLException {
    database.close();
  }

  @Test
  void columnsGoByNameAndTakeTheTablesTypes() throws Exception {
    execute(
        """
        CREATE TABLE t (id INT GENERATED ALWAYS AS IDENTITY, "s; --" VARCHAR, utc TIMESTAMP(3) WITH TIME ZONE,
          wall TIMESTAMP(3), ms BIGINT, n TIMESTAMP, d DATE, b VARBINARY, a INT ARRAY, j VARCHAR, x DECIMAL(5, 2))
        """);
    List<Field> columns =
        new ArrayList<>(
            Types.parse(
                "x DECIMAL(5, 2), utc DATETIME, wall DATETIME, ms DATETIME, n BIGINT, d DATE, b"
                    + " BYTEA, a ARRAY(BIGINT), j STRUCT(k FLOAT)"));
    columns.add(new Field("S; --", DataType.STRING));
    try (SinkWriter writer =
        fixture
            .sink("TYPE=jdbc", "CONF_KEY=db", "DATASOURCE=t", "TIME_ZONE=+02:00")
            .open(columns)) {
      writer.write(
          List.of(
              row(
                  new BigDecimal("1.50"),
                  5L,
                  5L,
                  5L,
                  1000L,
                  1L,
                  Bytes.wrap(bytes("A")),
                  Arrays.asList(1L, null),
                  List.of(0.5),
                  "'); DROP TABLE t"),
              row(new Object[10])));
    }
    assertThat(rows("SELECT * FROM t"))
        .containsExactly(
            "1|'); DROP TABLE t|1970-01-01 00:00:00.005+00|1970-01-01 02:00:00.005|5|1970-01-01"
                + " 02:00:01|1970-01-02|A|[1, null]|{\"k\":0.5}|1.50",
            "2" + "|null".repeat(10));
  }

  @Test
  void aKeyedTableEndsUpAsAMapWouldAlsoWhenListsAreRepeated() throws Exception {
    execute("CREATE TABLE t (a INT, b VARCHAR, v BIGINT)");
    Random random = new Random(1);
    Map<List<Object>, String> expected = new HashMap<>();
    try (SinkWriter writer = writer("v BIGINT, a BIGINT, b STRING", "KEY=b, a")) {
      for (int round = 0; round < 60; round++) {
        List<Change> changes = new ArrayList<>();
        for (int i = random.nextInt(12); i > 0; i--) {
          Long a = random.nextInt(4) == 0 ? null : random.nextLong(3);
          String b = random.nextInt(4) == 0 ? null : "k" + random.nextInt(2);
          long v = random.nextLong();
          if (random.nextInt(3) == 0) {
            changes.add(removal(v, a, b));
            expected.remove(Arrays.asList(a, b));
          } else {
            changes.add(row(v, a, b));
            expected.put(Arrays.asList(a, b), a + "|" + b + "|" + v);
          }
        }
        for (int times = random.nextInt(2); times >= 0; times--) {
          assertThat(writer.write(changes)).isEmpty();
        }
        assertThat(rows("SELECT * FROM t")).containsExactlyInAnyOrderElementsOf(expected.values());
      }
    }
  }

  @Test
  void anUpdateKeepsTheRowAndItsOtherColumns() throws Exception {
    execute(
        "CREATE TABLE t (k INT PRIMARY KEY, v INT, note VARCHAR); INSERT INTO t VALUES (1, 1,"
            + " 'mine')");
    try (SinkWriter writer = writer("k BIGINT, v BIGINT", "KEY=k");
        SinkWriter onlyKeys = writer("k BIGINT", "KEY=k")) {
      writer.write(List.of(removal(1L, 1L), row(1L, 2L)));
      onlyKeys.write(List.of(row(1L), row(2L)));
    }
    assertThat(rows("SELECT * FROM t")).containsExactly("1|2|mine", "2|null|null");
  }

  @Test
  void aRowThatTheTableRefusesCostsNoOther() throws Exception {
    execute("CREATE TABLE t (n INT NOT NULL CHECK (n <> 700), s VARCHAR(3))");
    List<Change> changes =
        new ArrayList<>(LongStream.range(0, 1200).mapToObj(n -> row(n, "ok")).toList());
    changes.add(3, row(1L, "too long"));
    changes.add(row(null, "ok"));
    changes.add(row(Long.MAX_VALUE, "ok"));
    try (SinkWriter writer = writer("n BIGINT, s STRING")) {
      assertThat(writer.write(changes))
          .hasSize(4)
          .first()
          .asString()
          .contains("The table t refuses a row", "too long");
    }
    assertThat(rows("SELECT count(*), count(DISTINCT n) FROM t")).containsExactly("1199|1199");
  }

  @Test
  void aMissingTableOrColumnIsNamedAndCanBeMended() throws Exception {
    List<Change> changes = List.of(row(1L, 2L));
    try (SinkWriter writer = writer("n BIGINT, total BIGINT")) {
      assertFails(
          ErrorCode.OBJECT_NOT_FOUND,
          () -> writer.write(changes),
          "The table t cannot be written",
          "not found");
      execute("CREATE TABLE t (n INT, sum INT)");
      assertFails(
          ErrorCode.OBJECT_NOT_FOUND, () -> writer.write(changes), "no column total", "N, SUM");
      execute("ALTER TABLE t ADD total INT");
      writer.write(changes);
    }
    assertThat(rows("SELECT * FROM t")).containsExactly("1|null|2");
  }

  @Test
  void aWriteThatWaitsForALockAnswersAnInterruptAndCommitsNothing() throws Exception {
    execute("CREATE TABLE t (k INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 0)");
    database.setAutoCommit(false);
    execute("UPDATE t SET v = 1");
    try (SinkWriter writer = writer("k BIGINT, v BIGINT", "KEY=k")) {
      FutureTask<List<String>> write = new FutureTask<>(() -> writer.write(List.of(row(1L, 2L))));
      Thread thread = new Thread(write);
      thread.start();
      Recorder.awaitTrue(
          () ->
              !rows("SELECT 1 FROM information_schema.sessions WHERE blocker_id IS NOT NULL")
                  .isEmpty());
      thread.interrupt();
      assertThatThrownBy(write::get).hasCauseInstanceOf(InterruptedException.class);
      database.commit();
      writer.write(List.of(row(2L, 2L)));
    }
    assertThat(rows("SELECT * FROM t")).containsExactly("1|1", "2|2");
  }

  private SinkWriter writer(String columns, String... options) {
    return fixture.writer(
        columns,
        Stream.concat(Stream.of("TYPE=jdbc", "CONF_KEY=db", "DATASOURCE=t"), Stream.of(options))
            .toArray(String[]::new));
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = database.createStatement()) {
      statement.execute(sql);
    }
  }

  private List<String> rows(String sql) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Statement statement = database.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      while (result.next()) {
        StringJoiner row = new StringJoiner("|");
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          row.add(result.getString(column));
        }
        rows.add(row.toString());
      }
    }
    return rows;
  }
}
