package io.sluice.tck.sql;

import static io.sluice.tck.Results.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.jdbc.Appender;
import io.sluice.tck.Results;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every address here is that of one socket, to which nothing may connect. */
class ReplacedConnectorsTest {
  private ServerSocketChannel production;
  private String address;
  private Database db;

  @BeforeEach
  void open() throws IOException, SQLException {
    production =
        ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    production.configureBlocking(false);
    address = "127.0.0.1:" + production.socket().getLocalPort();
    db =
        new Database(Map.of("clock", "manual", "connectors", "memory", "mqtt", "tcp://" + address));
  }

  @AfterEach
  void nothingHasConnected() throws IOException, SQLException {
    db.close();
    try (ServerSocketChannel closed = production) {
      assertThat(closed.accept()).isNull();
    }
  }

  @Test
  void everyTypeRunsWithoutItsServerFilesOrDriver() throws SQLException {
    String secrets =
        "USERNAME='u', PASSWORD_FILE='absent/password', ROOT_CA_PATH='absent/ca.pem',"
            + " CERTIFICATION_PATH='absent/cert.pem', PRIVATE_KEY_PATH='absent/key.pem'";
    run(
        "CREATE CONNECTION m WITH (TYPE='mqtt', SERVER='ssl://@', " + secrets + ")",
        "CREATE CONNECTION k WITH (TYPE='kafka', SERVER='@', SCHEMA_REGISTRY_URL='http://@', "
            + secrets
            + ")",
        "CREATE CONNECTION h WITH (TYPE='http', URL='https://@/', " + secrets + ")",
        "CREATE CONNECTION j WITH (TYPE='jdbc', URL='jdbc:absent://@/db', PASSWORD_FILE='absent')");
    Map<String, String> sources =
        Map.of(
            "mqtt", "CONF_KEY='m', DATASOURCE='a/#', RETAIN='1d'",
            "kafka", "CONF_KEY='k', DATASOURCE='a', FORMAT='avro'",
            "httppush", "DATASOURCE='/in'",
            "file", "DATASOURCE='absent/in.csv'");
    Map<String, String> sinks =
        Map.of(
            "mqtt", "CONF_KEY='m', DATASOURCE='out/{{.v}}'",
            "kafka", "CONF_KEY='k', DATASOURCE='out', FORMAT='avro'",
            "http", "CONF_KEY='h', DATASOURCE='/out'",
            "jdbc", "CONF_KEY='j', DATASOURCE='out'",
            "file", "DATASOURCE='absent/out.json'");
    for (Map.Entry<String, String> sink : sinks.entrySet()) {
      run("CREATE SINK to_%s WITH (TYPE='%<s', %s)".formatted(sink.getKey(), sink.getValue()));
    }
    for (Map.Entry<String, String> source : sources.entrySet()) {
      String name = "from_" + source.getKey();
      run(
          "CREATE STREAM %s (v BIGINT) WITH (TYPE='%s', %s)"
              .formatted(name, source.getKey(), source.getValue()));
      for (String sink : sinks.keySet()) {
        run(
            "CREATE QUERY %s_%s AS INSERT INTO to_%2$s SELECT STREAM v FROM %1$s"
                .formatted(name, sink));
      }
      run("INSERT INTO " + name + " VALUES (7)", "DROP STREAM " + name + " CASCADE");
    }

    for (String sink : sinks.keySet()) {
      assertThat(db.rows("SELECT v FROM to_" + sink)).containsExactly("7", "7", "7", "7");
    }
  }

  @Test
  void aFileIsNeitherReadNorWritten(@TempDir Path files) throws IOException, SQLException {
    Files.writeString(files.resolve("in.json"), "{\"v\": 1}\n");
    try (Database own = new Database(Map.of("connectors", "memory", "filesDir", files))) {
      own.run(
          "CREATE STREAM s (v BIGINT) WITH (TYPE='file', DATASOURCE='in.json')",
          "CREATE SINK o WITH (TYPE='file', DATASOURCE='out.json')",
          "CREATE QUERY q AS INSERT INTO o SELECT STREAM v FROM s",
          "INSERT INTO s VALUES (2)");

      own.awaitRows("SELECT v FROM o", "2");
      own.assertRefused("42P17", "CREATE SINK up WITH (TYPE='file', DATASOURCE='../out.json')");
    }
    assertThat(files.toFile().list()).containsExactly("in.json");
  }

  @Test
  void mistakesAreRefusedAsInProduction() throws SQLException {
    run(
        "CREATE STREAM s (v BIGINT) WITH (DATASOURCE='a')",
        "CREATE STREAM t (v BIGINT) WITH (DATASOURCE='b')",
        "CREATE SINK o WITH (TYPE='mqtt', DATASOURCE='out/{{.device}}')",
        "CREATE TABLE l (v BIGINT) WITH (TYPE='file', DATASOURCE='l.csv')");

    refused("CREATE STREAM x () WITH (DATASORCE='a')", "DATASOURCE");
    refused("CREATE STREAM x () WITH (DATASOURCE='a/#/b')", "DATASOURCE");
    refused("CREATE STREAM x () WITH (DATASOURCE='a', CONF_KEY='nope')", "no such connection");
    refused(
        "CREATE STREAM x () WITH (TYPE='file', DATASOURCE='a.json', RETAIN='1d')", "own history");
    refused(
        "CREATE CONNECTION c WITH (TYPE='mqtt', SERVER='ssl://@', PRIVATE_KEY_PATH='k')",
        "go together");
    refused("CREATE QUERY q AS INSERT INTO o SELECT STREAM v FROM s", "device");
    refused("CREATE QUERY q AS INSERT INTO t SELECT STREAM v FROM s", "is none of those");
    db.assertRefused("42809", "SELECT STREAM * FROM l");
    db.assertRefused("42809", "SELECT STREAM * FROM o");
    db.assertRefused("42809", "INSERT INTO o VALUES (1)").hasMessageContaining("a sink");
  }

  @Test
  void anInsertSetsMetadata() throws SQLException {
    run(
        "CREATE CONNECTION k WITH (TYPE='kafka', SERVER='@')",
        "CREATE STREAM typed (v BIGINT, ts AS meta(timestamp)) WITH (TYPE='kafka', CONF_KEY='k',"
            + " DATASOURCE='a', TIMESTAMP='ts')",
        "CREATE STREAM loose () WITH (DATASOURCE='plant/#', FORMAT='influx')");
    try (ResultSet typed =
            db.query(
                "SELECT STREAM v, meta(key), meta(headers)['id'], UNIX_MILLIS(rowtime) FROM typed");
        ResultSet loose = db.query("SELECT STREAM meta(topic), v FROM loose")) {
      run(
          "INSERT INTO typed (_meta_key, v, _META_timestamp, _meta_headers) VALUES ('a', 1, 5000,"
              + " '{\"id\": \"x\"}'), (NULL, 2, 6000, NULL)",
          "INSERT INTO loose (_meta_topic, v) VALUES ('plant/1', 3)",
          "INSERT INTO loose (document, _meta_topic) VALUES ('{\"v\": 4}', 'plant/2')",
          "INSERT INTO loose (_payload, _meta_topic) VALUES ('cpu v=5i', 'plant/3')");

      assertThat(Results.take(typed, 2)).containsExactly("1|a|x|5000", "2|null|null|6000");
      assertThat(Results.take(loose, 3)).containsExactly("plant/1|3", "plant/2|4", "plant/3|5");
    }
    assertThat(db.rows("SELECT meta(key) FROM typed")).containsExactly("a", "null");
    db.assertRefused("22000", "INSERT INTO typed VALUES (3)");
    db.assertRefused("42000", "INSERT INTO loose (_meta_topik) VALUES ('a')")
        .hasMessageContaining("_meta_topic");
    db.assertRefused("22000", "INSERT INTO loose (v, _meta_properties) VALUES (1, '[1]')")
        .hasMessageContaining("JSON object");
  }

  @Test
  void aTransactionKeepsMetadataAndPayloadsUntilItsCommit() throws SQLException {
    run(
        "CREATE STREAM typed (v BIGINT) WITH (DATASOURCE='a', RETAIN='1d')",
        "CREATE STREAM loose () WITH (DATASOURCE='b', FORMAT='influx', RETAIN='1d')",
        "BEGIN",
        "INSERT INTO typed (_payload) VALUES ('{\"v\": 0}')",
        "ROLLBACK",
        "BEGIN",
        "INSERT INTO typed (v, _meta_topic) VALUES (1, 'x')",
        "INSERT INTO typed VALUES (2)",
        "INSERT INTO typed (_payload, _meta_topic) VALUES ('{\"v\": 3}', 'y')",
        "INSERT INTO loose (v, _meta_topic) SELECT 4, 'z'",
        "INSERT INTO loose (_payload) VALUES ('cpu v=5i')");
    assertThat(db.rows("SELECT v FROM typed UNION ALL SELECT v FROM loose")).isEmpty();

    run("COMMIT");
    assertThat(db.rows("SELECT v, meta(topic) FROM typed")).containsExactly("1|x", "2|null", "3|y");
    assertThat(db.rows("SELECT v, meta(topic) FROM loose")).containsExactly("4|z", "5|null");
  }

  @Test
  void aSparkplugAliasIsKnownFromAnEarlierInsertOfItsBirth() throws SQLException {
    String insert = "INSERT INTO s (_meta_topic, _payload) VALUES ('spBv1.0/g/%s/n', X'%s')";
    run(
        "CREATE STREAM s () WITH (DATASOURCE='spBv1.0/#', FORMAT='sparkplug')",
        // The metric t, an Int32 with the alias 1, is 5 and then 6.
        insert.formatted("NBIRTH", "12090A01741001200350051800"),
        insert.formatted("NDATA", "1204100150061801"));

    assertThat(db.rows("SELECT name, value_text FROM s")).containsExactly("t|5", "t|6");
  }

  @Test
  void anAppenderLeavesMetadataNull() throws SQLException {
    run(
        "CREATE STREAM s (v BIGINT) WITH (DATASOURCE='a')",
        "CREATE MATERIALIZED VIEW v AS SELECT STREAM v, meta(topic) AS topic FROM s");
    try (Appender appender = db.appender("s")) {
      appender.append(1).endRow();
    }

    assertThat(db.rows("SELECT * FROM v")).containsExactly("1|null");
  }

  @Test
  void aPayloadGoesThroughTheFormatAndABadOneIsReported() throws IOException, SQLException {
    run(
        "CREATE PROTOBUF SCHEMA p AS 'syntax = \"proto3\"; message M { int32 v = 1; }'",
        "CREATE STREAM packed () WITH (DATASOURCE='a', FORMAT='protobuf', SCHEMAID='p.M')",
        "CREATE STREAM zipped (v BIGINT) WITH (DATASOURCE='b', DECOMPRESSION='gzip')",
        "CREATE STREAM plain (v BIGINT) WITH (DATASOURCE='c', RETAIN='1d')",
        "CREATE STREAM lines (a BIGINT, b STRING) WITH (TYPE='file', DATASOURCE='in.csv')",
        "INSERT INTO packed (_payload) VALUES (X'0807')",
        "INSERT INTO lines (_payload) VALUES ('b,a' || CHR(10) || 'x,1')",
        "INSERT INTO plain (_payload) VALUES ('[{\"v\": 1}, {\"v\": 2}]'), ('{\"v\": ')");
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (GZIPOutputStream zip = new GZIPOutputStream(bytes)) {
      zip.write("{\"v\": 9}".getBytes(StandardCharsets.UTF_8));
    }
    try (PreparedStatement insert =
        db.connection().prepareStatement("INSERT INTO zipped (_payload) VALUES (?)")) {
      insert.setBytes(1, bytes.toByteArray());
      insert.execute();
    }

    assertThat(db.rows("SELECT v FROM packed")).containsExactly("7");
    assertThat(db.rows("SELECT v FROM zipped")).containsExactly("9");
    assertThat(db.rows("SELECT v FROM plain")).containsExactly("1", "2");
    assertThat(db.rows("SELECT a, b FROM lines")).containsExactly("1|x");
    assertThat(db.rows("SELECT kind, payload FROM sys.errors"))
        .containsExactly("rejected|{\"v\": ");
    db.assertRefused("42000", "INSERT INTO plain (v, _payload) VALUES (1, '{}')");
    db.assertRefused("22000", "INSERT INTO plain (_payload) VALUES (NULL)");
  }

  @Test
  void aStreamKeepsTheTimeRulesOfItsSource() throws SQLException {
    run(
        "CREATE STREAM a (ts DATETIME) WITH (DATASOURCE='a', TIMESTAMP='ts')",
        "CREATE STREAM quiet (ts DATETIME) WITH (DATASOURCE='b', TIMESTAMP='ts')",
        "CREATE STREAM both_ AS SELECT STREAM ts FROM a UNION ALL SELECT STREAM ts FROM quiet",
        "CREATE MATERIALIZED VIEW counts AS SELECT STREAM COUNT(*) AS n FROM TABLE(TUMBLE(TABLE"
            + " both_, DESCRIPTOR(rowtime), INTERVAL '1' SECOND)) GROUP BY window_start,"
            + " window_end",
        "INSERT INTO a VALUES (0), (1000)",
        "ADVANCE CLOCK BY INTERVAL '9.999' SECOND");
    assertThat(db.rows("SELECT n FROM counts")).isEmpty();

    run("ADVANCE CLOCK BY INTERVAL '0.001' SECOND");
    assertThat(db.rows("SELECT n FROM counts")).containsExactly("1");
    db.assertRefused("22000", "INSERT INTO a VALUES (NOW() + INTERVAL '2' DAY)")
        .hasMessageContaining("MAX_FUTURE");
  }

  @Test
  void aSinkShowsItsRowsAndPayloadsAndWithAKeyTheLastOfEach() throws SQLException {
    run(
        "CREATE CONNECTION k WITH (TYPE='kafka', SERVER='@')",
        "CREATE STREAM s (id STRING, v BIGINT) WITH (DATASOURCE='a')",
        "CREATE SINK texts WITH (TYPE='mqtt', DATASOURCE='o', DATA_TEMPLATE='{\"text\":"
            + " \"{{.id}}!\"}', SEND_ERROR=true)",
        "CREATE SINK small WITH (TYPE='kafka', CONF_KEY='k', DATASOURCE='o', KEY='id')",
        "CREATE QUERY a AS INSERT INTO texts SELECT STREAM id, 6 / v AS n FROM s WHERE id = 'x'",
        "CREATE QUERY b AS INSERT INTO small SELECT STREAM id, SUM(v) AS total FROM s GROUP BY id"
            + " HAVING SUM(v) < 10",
        "INSERT INTO s VALUES ('x', 2), ('y', 1)",
        "INSERT INTO s VALUES ('x', 3), ('y', 20)",
        "INSERT INTO s VALUES ('x', 0)");

    assertThat(db.rows("SELECT * FROM texts LIMIT 2"))
        .containsExactly("x|3|{\"text\": \"x!\"}", "x|2|{\"text\": \"x!\"}");
    assertThat(db.rows("SELECT _payload LIKE '{\"error\"%' FROM texts WHERE id IS NULL"))
        .containsExactly("true");
    assertThat(db.rows("SELECT id, total FROM small")).containsExactly("x|5");
  }

  @Test
  void aRowWithNoAddressIsRefusedAsInProduction() throws SQLException {
    run(
        "CREATE CONNECTION k WITH (TYPE='kafka', SERVER='@')",
        "CREATE STREAM s (id STRING) WITH (DATASOURCE='a')");
    Map<String, String> sinks =
        Map.of(
            "mqtt", "DATASOURCE='{{.id}}'",
            "kafka", "CONF_KEY='k', DATASOURCE='{{.id}}'",
            "http", "DATASOURCE='http://@/{{.id}}'",
            "file", "DATASOURCE='absent/{{.id}}.json'");
    for (Map.Entry<String, String> sink : sinks.entrySet()) {
      run(
          "CREATE SINK to_%s WITH (TYPE='%<s', %s)".formatted(sink.getKey(), sink.getValue()),
          "CREATE QUERY q_%s AS INSERT INTO to_%<s SELECT STREAM id FROM s"
              .formatted(sink.getKey()));
    }
    run("INSERT INTO s VALUES (NULL), ('a'), ('')");

    for (String sink : sinks.keySet()) {
      assertThat(db.rows("SELECT id FROM to_" + sink)).containsExactly("a");
      assertThat(db.rows("SELECT reason FROM sys.errors WHERE query_id = 'q_" + sink + "'"))
          .hasSize(2)
          .first()
          .asString()
          .contains("is NULL");
    }
  }

  @Test
  void aSinkThatWasGivenTooMuchIsNotReadInPart() throws SQLException {
    run(
        "CREATE STREAM s (v BIGINT) WITH (DATASOURCE='a')",
        "CREATE SINK o WITH (TYPE='mqtt', DATASOURCE='o')",
        "CREATE QUERY q AS INSERT INTO o SELECT STREAM v FROM s");
    try (Appender appender = db.appender("s")) {
      for (int row = 0; row < 100_000; row++) {
        appender.append(row).endRow();
      }
    }
    assertThat(db.rows("SELECT COUNT(*) FROM o")).containsExactly("100000");

    run("INSERT INTO s VALUES (1)");
    assertFails("54000", () -> db.rows("SELECT COUNT(*) FROM o")).hasMessageContaining("100,000");
  }

  @Test
  void aLookupTableHasWhatIsInsertedAtOnce() throws SQLException {
    run(
        "CREATE CONNECTION j WITH (TYPE='jdbc', URL='jdbc:postgresql://@/db')",
        "CREATE TABLE names (id BIGINT, name STRING) WITH (TYPE='jdbc', CONF_KEY='j',"
            + " DATASOURCE='names')",
        "CREATE STREAM s (id BIGINT) WITH (DATASOURCE='a')",
        "CREATE MATERIALIZED VIEW v AS SELECT STREAM s.id, n.name FROM s LEFT JOIN names n ON n.id"
            + " = s.id",
        "INSERT INTO s VALUES (1)",
        "INSERT INTO names (name, id) VALUES ('pump', 1)",
        "INSERT INTO s VALUES (1)",
        "TRUNCATE TABLE names",
        "INSERT INTO names VALUES (1, 'fan')",
        "INSERT INTO s VALUES (1)");
    db.assertRefused("22000", "INSERT INTO names VALUES (2, 'a'), ('two', 'b')")
        .hasMessageContaining("row 2");

    assertThat(db.rows("SELECT name FROM v")).containsExactly("null", "pump", "fan");
    assertThat(db.rows("SELECT * FROM names")).containsExactly("1|fan");
  }

  @Test
  void aQueryForFlinkIsCheckedForItAndRunsInTheEngine() throws SQLException {
    String onFlink =
        "CREATE QUERY %s WITH (ENGINE='flink', CONF_KEY='f', PARALLELISM=4) AS INSERT INTO o SELECT"
            + " STREAM v FROM %s";
    run(
        "CREATE CONNECTION f WITH (TYPE='flink', URL='http://@', STATE_DIR='/absent/state')",
        "CREATE CONNECTION k WITH (TYPE='kafka', SERVER='@')",
        "CREATE STREAM s (v BIGINT) WITH (TYPE='kafka', CONF_KEY='k', DATASOURCE='a')",
        "CREATE STREAM m (v BIGINT) WITH (DATASOURCE='a')",
        "CREATE SINK o WITH (TYPE='kafka', CONF_KEY='k', DATASOURCE='o')",
        onFlink.formatted("q", "s"),
        "INSERT INTO s VALUES (1)",
        "PAUSE QUERY q",
        "INSERT INTO s VALUES (2)",
        "RESUME QUERY q WITH (PARALLELISM=2)",
        "PAUSE QUERY q");
    refused("RESUME QUERY q WITH (SAVEPOINT='/absent/savepoint')", "connectors=memory");

    assertThat(db.rows("SELECT v FROM o")).containsExactly("1", "2");
    refused(onFlink.formatted("r", "m"), "Flink reads Kafka and files");
  }

  @Test
  void theUrlCanChooseTheLifetimeOfAnEngine() throws SQLException {
    String brief = "jdbc:sluice:mem:brief?lifetime=connections";
    String lasting = "jdbc:sluice:mem:lasting?connectors=memory&lifetime=jvm";
    for (String url : List.of(brief, lasting)) {
      try (Connection first = DriverManager.getConnection(url)) {
        first.createStatement().execute("CREATE TABLE t (v BIGINT)");
      }
      try (Connection second = DriverManager.getConnection(url)) {
        assertThat(Results.rows(second, "SHOW TABLES")).hasSize(url.equals(brief) ? 0 : 1);
      }
    }

    assertFails("08001", () -> DriverManager.getConnection(lasting.replace("jvm", "connections")))
        .hasMessageContaining("another lifetime");
    assertFails("08001", () -> DriverManager.getConnection(brief + "s"))
        .hasMessageContaining("jvm or connections");
  }

  @Test
  void anEngineIsNeverSharedWithOneThatHasRealConnectors(@TempDir Path directory)
      throws SQLException {
    String url = "jdbc:sluice:mem:" + getClass().getName();
    for (int test = 0; test < 2; test++) {
      try (Connection fresh = DriverManager.getConnection(url + "?connectors=memory")) {
        fresh.createStatement().execute("CREATE STREAM s (v BIGINT) WITH (TYPE='memory')");
      }
    }
    DriverManager.getConnection(url).close();

    assertFails("08001", () -> DriverManager.getConnection(url + "?connectors=memory"))
        .hasMessageContaining("another connectors");
    assertFails("08001", () -> DriverManager.getConnection(url + ";connectors=memory"))
        .hasMessageContaining("misplaced");
    assertFails("08001", () -> DriverManager.getConnection(url + "2?connectors=mock"))
        .hasMessageContaining("real or memory");
    assertFails(
        "08001",
        () -> DriverManager.getConnection("jdbc:sluice://" + address + "?connectors=memory"));
    Properties beside = new Properties();
    beside.put("connectors", "memory");
    assertFails("08001", () -> DriverManager.getConnection("jdbc:sluice://" + address, beside))
        .hasMessageContaining("only real connectors");
    assertFails("08001", () -> new Database(directory, Map.of("connectors", "memory")))
        .hasMessageContaining("data directory");
  }

  /** An at sign stands for the address. */
  private void run(String... statements) throws SQLException {
    for (String sql : statements) {
      db.run(sql.replace("@", address));
    }
  }

  private void refused(String sql, String reason) {
    assertFails("42P17", () -> run(sql)).hasMessageContaining(reason);
  }
}
