package io.sluice.tck.sql;

import static io.sluice.tck.outside.AvroRecords.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.tck.Results;
import io.sluice.tck.outside.AvroRecords;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reads what Avro's own library writes, and payloads that nothing should write. */
class AvroTest {
  private static final String EVERY_TYPE =
      schema(
          "Event",
          """
          {'name':'ok','type':'boolean'},{'name':'i','type':'int'},{'name':'l','type':'long'},
          {'name':'f','type':'float'},{'name':'d','type':'double'},{'name':'s','type':['null','string']},
          {'name':'e','type':{'type':'enum','name':'Unit','symbols':['C','F']}},
          {'name':'b','type':'bytes'},
          {'name':'price','type':{'type':'bytes','logicalType':'decimal','precision':6,'scale':2}},
          {'name':'born','type':{'type':'int','logicalType':'date'}},
          {'name':'ts','type':{'type':'long','logicalType':'timestamp-micros'}},
          {'name':'a','type':{'type':'array','items':'long'}},
          {'name':'m','type':{'type':'map','values':'int'}},
          {'name':'mixed','type':['int','string']},
          {'name':'r','type':{'type':'record','name':'Link','fields':[
            {'name':'v','type':'int'},{'name':'tail','type':['null','Link']}]}}
          """);
  private static final String EVENT =
      """
      {"ok":true,"i":-3,"l":9007199254740993,"f":1.5,"d":-0.25,"s":{"string":"é"},"e":"F","b":"AB",
       "price":"\\u00ff\\u0001","born":19723,"ts":-1500,"a":[1,2],"m":{"k":7},"mixed":{"int":4},
       "r":{"v":1,"tail":{"Link":{"v":2,"tail":null}}}}
      """;

  @TempDir Path files;
  private Database database;
  private int written;

  @BeforeEach
  void connect() throws Exception {
    Files.createDirectory(files.resolve("messages"));
    database = new Database(Map.of("filesDir", files));
  }

  @AfterEach
  void disconnect() throws Exception {
    database.close();
  }

  @Test
  void eachTypeBecomesItsColumn() throws Exception {
    write(AvroRecords.write(EVERY_TYPE, EVENT));
    define(EVERY_TYPE, "");
    assertThat(
            Results.take(
                database.query(
                    "SELECT STREAM ok, i, l, f, d, s, e, b = X'4142', price, CAST(born AS STRING),"
                        + " CAST(ts AS BIGINT), a[1] + a[2], m, mixed, s.r.v, s.r.tail FROM s"),
                2))
        .containsExactly(
            "true|-3|9007199254740993|1.5|-0.25|é|F|true|-2.55|2024-01-01|-2|3|{\"k\":7}|4|1|{\"v\":2,\"tail\":null}");
  }

  @Test
  void declaredColumnsPickFieldsAndMustExist() throws Exception {
    write(AvroRecords.write(EVERY_TYPE, EVENT));
    define(EVERY_TYPE, "TS BIGINT, m STRUCT(k BIGINT), i FLOAT");
    assertThat(Results.take(database.query("SELECT STREAM ts, s.m.k, i FROM s"), 2))
        .containsExactly("-1500|7|-3.0");
    database.run("DROP STREAM s");
    assertThatThrownBy(() -> createStream("absent BIGINT")).hasMessageContaining("no field absent");
  }

  @Test
  void aDamagedMessageCostsOnlyItself() throws Exception {
    byte[] good = AvroRecords.write(EVERY_TYPE, EVENT);
    Random random = Fuzzing.random(1);
    for (int i = 0; i < 100; i++) {
      byte[] mutant = Arrays.copyOf(good, i % 4 == 0 ? 1 + random.nextInt(99) : good.length);
      mutant[random.nextInt(mutant.length)] = (byte) random.nextInt(256);
      write(mutant);
      write(good);
    }
    define(EVERY_TYPE, "");
    ResultSet rows = database.query("SELECT STREAM meta(file), * FROM s");
    assertThat(Results.take(rows, 201))
        .filteredOn(row -> row.matches("(?s)messages/\\d\\d[13579]\\|.*"))
        .hasSize(100);
    assertThat(Results.warnings(rows).stream().map(warning -> warning.split(" \\[", 2)[0]))
        .isNotEmpty()
        .allMatch(Messages::isClean);
  }

  @Test
  void aFewBytesCannotAskForMuchMemoryOrStack() throws Exception {
    for (String payload :
        new String[] {"feffffff07", "00 feffffff07", "00 00" + "02 00 00".repeat(5000), "000000"}) {
      write(HexFormat.of().parseHex(payload.replace(" ", "")));
    }
    define(
        schema(
            "Node",
            "{'name':'a','type':{'type':'array','items':'null'}},{'name':'s','type':'string'},{'name':'tail','type':['null','Node']}"),
        "s STRING");
    ResultSet rows = database.query("SELECT STREAM meta(file) FROM s");
    assertThat(Results.take(rows, 2)).containsExactly("messages/003");
    assertThat(String.join("\n", Results.warnings(rows)))
        .contains("far more values than it has bytes", "it ends too soon", "nested deeper than");
  }

  @Test
  void aContainerFileIsRefusedByName() throws Exception {
    write(HexFormat.of().parseHex("4f626a0104166176726f2e736368656d61"));
    define(schema("Event", "{'name':'n','type':'int'}"), "");
    ResultSet rows = database.query("SELECT STREAM n FROM s");
    assertThat(Results.take(rows, 1)).isEmpty();
    assertThat(Results.warnings(rows)).singleElement().asString().contains("container file");
  }

  private void write(byte[] payload) throws IOException {
    Files.write(files.resolve("messages/%03d".formatted(written++)), payload);
  }

  private void define(String schema, String columns) throws SQLException {
    database.run("CREATE AVRO SCHEMA event AS '" + schema + "'");
    createStream(columns);
  }

  private void createStream(String columns) throws SQLException {
    database.run(
        "CREATE STREAM s (%s) WITH (TYPE='file', DATASOURCE='messages', FORMAT='avro', SCHEMAID='event')"
            .formatted(columns));
  }

  @Test
  void valuesThatTakeNoBytesAreBoundedByTheMessagesSize() throws Exception {
    // 90,000 empty records, then 100 symbols of 10,000 letters, then three records and one symbol.
    for (String payload : List.of("a0fe0a00 00", "00 c801" + "00".repeat(101), "0600 020000")) {
      write(HexFormat.of().parseHex(payload.replace(" ", "")));
    }
    define(
        schema(
            "Event",
            "{'name':'a','type':{'type':'array','items':{'type':'record','name':'Empty','fields':[]}}},"
                + "{'name':'b','type':{'type':'array','items':{'type':'enum','name':'E','symbols':['%s']}}}"
                    .formatted("x".repeat(10_000))),
        "a STRING, b STRING");
    assertThat(Results.take(database.query("SELECT STREAM meta(file) FROM s"), 3))
        .containsExactly("messages/002");
  }

  @Test
  void everyValueFitsTheTextOrStructThatStandsForIt() throws Exception {
    String schema =
        schema(
            "Event",
            """
            {'name':'wei','type':{'type':'bytes','logicalType':'decimal','precision':64,'scale':9}},
            {'name':'u','type':['long','bytes']},
            {'name':'v','type':['long',{'type':'fixed','name':'Two','size':2}]},
            {'name':'m','type':{'type':'map','values':{'type':'long','logicalType':'timestamp-micros'}}}
            """);
    write(
        AvroRecords.write(
            schema,
            """
            {"wei":"\\u0005","u":{"bytes":"\\u00ff"},"v":{"Two":"AB"},"m":{"Sent":7,"seen":2000}}
            """));
    define(schema, "wei STRING, u STRING, v STRING, m STRUCT(sent BIGINT, seen DATETIME)");
    assertThat(
            Results.take(
                database.query(
                    "SELECT STREAM wei, u, v, s.m.sent, CAST(s.m.seen AS BIGINT) FROM s"),
                2))
        .containsExactly("0.000000005|/w==|QUI=|7|2");
  }
}
