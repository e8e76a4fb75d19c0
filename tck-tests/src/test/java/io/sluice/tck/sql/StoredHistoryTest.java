package io.sluice.tck.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.gateway.broker.EmbeddedBroker;
import io.sluice.jdbc.Appender;
import io.sluice.tck.Results;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** History in segments answers as history in the heap does. */
class StoredHistoryTest {
  private static final List<String> VALUES =
      List.of(
          "1",
          "20",
          "20.0",
          "20.50",
          "-3.25",
          "1e2",
          "true",
          "null",
          "\"7\"",
          "\"a\\nb\"",
          "[1,2]",
          "{\"x\":1.5}",
          "99999999999999999999");

  private static final List<String> NESTED =
      List.of(
          "{\"t\":20.5,\"at\":{\"x\":1,\"y\":null}}",
          "{\"at\":{},\"T\":3,\"t\":\"\\u0041\"}",
          "{\"at\":7}",
          "null",
          "5");

  @TempDir Path directory;

  @Test
  void documentsAndTheirFieldsComeBackAsTheyWere() throws SQLException {
    Random random = new Random(Long.getLong("fuzz.seed", 0));
    List<String> inserts = new ArrayList<>();
    for (int life = 0; life < 4; life++) {
      // Each life has fields of one kind, and fields of any.
      String only = VALUES.get(random.nextInt(VALUES.size()));
      StringJoiner insert = new StringJoiner(", ", "INSERT INTO s VALUES ", "");
      for (int row = 0; row < 60; row++) {
        insert.add(
            "('{\"ts\":%d, \"n\":%s, \"%s\":%s,\"only\":%s,\"life%d\":\"k%d\",\"data\":%s}')"
                .formatted(
                    1000 * (60 * life + row) + random.nextInt(3000),
                    random.nextBoolean() ? random.nextInt(50) : random.nextInt(500) / 10.0 + "",
                    life == 2 && random.nextBoolean() ? "MIXED" : "mixed",
                    VALUES.get(random.nextInt(VALUES.size())),
                    only,
                    life,
                    row % 3,
                    NESTED.get(random.nextInt(NESTED.size()))));
      }
      inserts.add(insert.toString());
    }
    assertSameAnswers(
        "CREATE OR REPLACE STREAM s () WITH (TYPE='memory', TIMESTAMP='ts', RETAIN=220)",
        inserts,
        "SELECT * FROM s",
        "DESCRIBE s",
        "SELECT rowtime, ts, n, mixed, \"only\", LIFE1, misspelt FROM s",
        "SELECT data, data.t, data.at FROM s",
        "SELECT data.at.x FROM s WHERE n > 10",
        "SELECT MIXED.x, mixed[1] FROM s",
        "SELECT * FROM s WHERE life2 = 'k1' AND n > 20",
        "SELECT life3, COUNT(*), COUNT(mixed), SUM(n), MAX(ts) FROM s GROUP BY life3 ORDER BY 1",
        "SELECT COUNT(*), COUNT(life0), MIN(n), MAX(n) FROM s",
        "SELECT n FROM s WHERE mixed = 20",
        "SELECT STREAM n, life1 FROM s /*+ REPLAY('1h') */ LIMIT 220",
        "SELECT STREAM COUNT(*) FROM s /*+ REPLAY('1h') */ GROUP BY TUMBLINGWINDOW(ss, 20) LIMIT"
            + " 9");
  }

  @Test
  void structsComeBackWholeOrInPart() throws SQLException {
    assertSameAnswers(
        "CREATE OR REPLACE STREAM s (p STRUCT(a FLOAT, q STRUCT(b STRING, c ARRAY(BIGINT)), d"
            + " BOOLEAN), v BIGINT) WITH (TYPE='memory', RETAIN='1h')",
        List.of(
            "INSERT INTO s VALUES (ROW(1.5, ROW('x', ARRAY[1, 2]), true), 1), (NULL, 2)",
            "INSERT INTO s VALUES (ROW(NULL, NULL, false), 3), (ROW(2, ROW(NULL, NULL), NULL), 4)"),
        "SELECT * FROM s",
        "SELECT p.d, p.q.b, p.q IS NULL, v FROM s WHERE v > 0",
        "SELECT COUNT(p), MAX(p.a) FROM s",
        "SELECT STREAM * FROM s /*+ REPLAY('1h') */ LIMIT 4");
  }

  @Test
  void edgesKeepTheirLifetimes() throws SQLException {
    assertSameAnswers(
        "CREATE OR REPLACE STREAM s (k STRING, ts DATETIME, until DATETIME) WITH (TYPE='memory',"
            + " TIMESTAMP='ts', END_TIMESTAMP='until', EVENT_MODEL='edge', RETAIN='1h')",
        List.of(
            "INSERT INTO s VALUES ('a', 1000, NULL), ('b', 2000, NULL)",
            "INSERT INTO s VALUES ('a', 1000, 3500), ('c', 4000, NULL), ('b', 2000, 6000)"),
        "SELECT * FROM s WHERE k <> 'c'",
        "SELECT window_start(), COUNT(*) FROM s GROUP BY TUMBLINGWINDOW(ss, 1)");
  }

  @Test
  void aValueThatDidNotFitCostsOnlyThoseWhoReadIt() throws Exception {
    try (EmbeddedBroker broker = EmbeddedBroker.start(0)) {
      Map<String, ?> settings = Map.of("mqtt", broker.url());
      try (Database database = new Database(directory, settings)) {
        database.run("CREATE STREAM s (id BIGINT, v BIGINT) WITH (DATASOURCE='t', RETAIN='1h')");
        try (MqttClient device = new MqttClient(broker.url(), "device", null)) {
          device.connect();
          device.publish(
              "t", "[{\"id\":1,\"v\":5},{\"id\":2,\"v\":\"oops\"}]".getBytes(UTF_8), 1, false);
          device.disconnect();
        }
        database.awaitRows("SELECT COUNT(*) FROM s", "2");
      }
      try (Database database = new Database(directory, settings)) {
        assertThat(database.rows("SELECT COUNT(*), MAX(id), MIN(meta(topic)) FROM s"))
            .containsExactly("2|2|t");
        assertThat(database.rows("SELECT COUNT(*), MAX(id), MAX(v) FROM s"))
            .containsExactly("1|1|5");
        assertThat(database.warningsOf("SELECT v FROM s"))
            .singleElement()
            .asString()
            .contains("oops");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aHistoryThatHasLostEventsAnswersOnlyWhatDoesNotDependOnThem(boolean stored)
      throws SQLException {
    try (Database database = stored ? new Database(directory, Map.of()) : new Database()) {
      database.run(
          "CREATE STREAM s (v BIGINT, ts DATETIME, seen DATETIME) WITH (TYPE='memory',"
              + " TIMESTAMP='ts')",
          "CREATE MATERIALIZED VIEW total AS SELECT COUNT(*) AS n FROM s");
      try (Appender appender = database.appender("s")) {
        for (long v = 0; v < 30_000; v++) {
          // One of the lost events is later than some that are kept.
          appender.append(v).append(v == 7 ? 20_500 : v).append(v).endRow();
        }
      }
      assertOnlyCompleteAnswers(database);
    }
    if (stored) {
      try (Database database = new Database(directory, Map.of())) {
        assertOnlyCompleteAnswers(database);
        database.run("ALTER STREAM s SET (RETAIN='7d')");
        assertThat(database.rows("SELECT MIN(v) <= 20000, COUNT(*) = 30000 - MIN(v) FROM s"))
            .containsExactly("true|true");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"%d", "\"2001-01-01T00:00:%02dZ\""})
  void theNewestSchemalessEventIsNotGivenIfALostOneMayBeNewer(String time) throws SQLException {
    try (Database database = new Database()) {
      database.run("CREATE STREAM s () WITH (TYPE='memory', TIMESTAMP='ts')");
      try (Appender appender = database.appender("s")) {
        for (int event = 0; event <= 10_000; event++) {
          appender.append("{\"ts\":" + time.formatted(event == 0 ? 59 : 1) + "}").endRow();
        }
      }
      Results.assertFails("72000", () -> database.rows("SELECT * FROM s ORDER BY ts DESC LIMIT 1"));
    }
  }

  private static void assertOnlyCompleteAnswers(Database database) throws SQLException {
    for (String sql :
        List.of(
            "SELECT COUNT(*) FROM s",
            "SELECT MIN(ts) FROM s",
            "SELECT * FROM s",
            "SELECT v FROM s WHERE v = 5 LIMIT 1",
            "SELECT v FROM s ORDER BY ts LIMIT 1",
            "SELECT v FROM s ORDER BY ts DESC LIMIT 9600",
            "SELECT COUNT(*) FROM s WHERE ts >= TIMESTAMP '1970-01-01 00:00:20.500'",
            "SELECT n FROM total WHERE NOT EXISTS (SELECT * FROM s WHERE v < 0)")) {
      Results.assertFails("72000", () -> database.rows(sql))
          .as(sql)
          .hasMessageContaining("ALTER STREAM s SET (RETAIN='7d')");
    }
    Map.of(
            "SELECT n FROM total", "30000",
            "SELECT v FROM s LIMIT 1", "20000",
            "SELECT v FROM s ORDER BY ts DESC LIMIT 1", "29999",
            "SELECT MAX(ts) = TIMESTAMP '1970-01-01 00:00:29.999' FROM s", "true",
            "SELECT COUNT(*) FROM s WHERE ts > TIMESTAMP '1970-01-01 00:00:20.500'", "9499",
            "SELECT COUNT(*) FROM s WHERE rowtime > TIMESTAMP '1970-01-01 00:00:29'", "999",
            "SELECT COUNT(*) FROM s WHERE seen >= TIMESTAMP '1970-01-01 00:00:20'", "10000")
        .forEach((sql, row) -> database.awaitRows(sql, row));
  }

  /** Each insert is in a segment of its own, as the engine stops after it. */
  private void assertSameAnswers(String stream, List<String> inserts, String... queries)
      throws SQLException {
    try (Database heap = new Database()) {
      for (String insert : inserts) {
        heap.run(stream, insert);
        try (Database stored = new Database(directory, Map.of())) {
          stored.run(stream, insert);
        }
      }
      try (Database stored = new Database(directory, Map.of())) {
        for (String sql : queries) {
          assertThat(stored.rows(sql)).as(sql).isNotEmpty().isEqualTo(heap.rows(sql));
        }
        assertThat(stored.warningsOf(queries[2 % queries.length]))
            .isEqualTo(heap.warningsOf(queries[2 % queries.length]));
      }
    }
  }
}
