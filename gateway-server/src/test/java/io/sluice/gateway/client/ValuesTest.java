package io.sluice.gateway.client;

import static io.sluice.gateway.client.Database.assertFails;
import static io.sluice.gateway.client.Database.longs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.gateway.client.Database.Mode;
import io.sluice.jdbc.Appender;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Statement;
import java.sql.Struct;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ValuesTest {
  /** In the hour that the tests' zone lives through twice. */
  private static final Instant INSTANT = Instant.parse("2024-11-03T04:45:00.123Z");

  @ParameterizedTest
  @EnumSource
  void parametersKeepTheirValues(Mode mode) throws Throwable {
    try (Database db = new Database(mode)) {
      Map<String, List<Object>> valuesByType = new LinkedHashMap<>();
      valuesByType.put("BOOLEAN", List.of(true, false));
      valuesByType.put("TINYINT", List.of(-128));
      valuesByType.put("SMALLINT", List.of(32_767));
      valuesByType.put("INT", List.of(Integer.MIN_VALUE));
      valuesByType.put("BIGINT", List.of(Long.MIN_VALUE, Long.MAX_VALUE, (1L << 53) + 1));
      valuesByType.put(
          "FLOAT", List.of(Double.NaN, Double.NEGATIVE_INFINITY, -0.0, Double.MIN_VALUE));
      valuesByType.put("DECIMAL(19, 4)", List.of(new BigDecimal("-123456789012345.6780")));
      valuesByType.put("STRING", List.of("", "it's 温度 \uD83C\uDF21"));
      valuesByType.put("BYTEA", List.of(new byte[0], new byte[] {0, -1}));
      valuesByType.put(
          "DATETIME", List.of(Timestamp.from(INSTANT), Timestamp.from(Instant.ofEpochMilli(-1))));
      valuesByType.put("DATE", List.of(Date.valueOf("2024-02-29")));
      valuesByType.put("TIME", List.of(Time.valueOf("23:59:58")));
      for (Map.Entry<String, List<Object>> type : valuesByType.entrySet()) {
        db.run("CREATE STREAM t (x " + type.getKey() + ") WITH (TYPE='memory')");
        ResultSet rows = db.query("SELECT STREAM x FROM t");
        PreparedStatement insert = db.connection().prepareStatement("INSERT INTO t VALUES (?)");
        for (Object value : type.getValue()) {
          insert.setObject(1, value);
          assertThat(insert.executeUpdate()).isEqualTo(1);
          assertThat(rows.next()).isTrue();
          assertThat(rows.getObject(1)).as(type.getKey()).isEqualTo(value);
          assertThat(rows.getMetaData().getColumnClassName(1))
              .isEqualTo(value.getClass().getName());
        }
        insert.setNull(1, Types.NULL);
        insert.execute();
        assertThat(rows.next()).isTrue();
        assertThat(rows.getString(1)).isNull();
        assertThat(rows.wasNull()).isTrue();
        db.run("DROP STREAM t");
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aDatetimeIsTheSameInstantInEveryForm(Mode mode) throws Throwable {
    try (Database db = new Database(mode)) {
      db.run("CREATE STREAM t (ts DATETIME) WITH (TYPE='memory')");
      ResultSet rows = db.query("SELECT STREAM ts FROM t");
      PreparedStatement insert = db.connection().prepareStatement("INSERT INTO t VALUES (?)");
      LocalDateTime utc = LocalDateTime.ofInstant(INSTANT, ZoneOffset.UTC);
      Calendar tokyo = Calendar.getInstance(TimeZone.getTimeZone("Asia/Tokyo"));
      insert.setTimestamp(1, Timestamp.from(INSTANT), tokyo);
      insert.addBatch();
      for (Object form :
          List.of(INSTANT, utc, INSTANT.atOffset(ZoneOffset.ofHours(2)), INSTANT.toEpochMilli())) {
        insert.setObject(1, form);
        insert.addBatch();
      }
      for (int count : insert.executeBatch()) {
        assertThat(count).isEqualTo(1);
        assertThat(rows.next()).isTrue();
        assertThat(rows.getTimestamp(1).toInstant()).isEqualTo(INSTANT);
        assertThat(rows.getTimestamp(1, tokyo).toInstant()).isEqualTo(INSTANT);
        assertThat(rows.getObject(1, Instant.class)).isEqualTo(INSTANT);
        assertThat(rows.getObject(1, OffsetDateTime.class)).isEqualTo(utc.atOffset(ZoneOffset.UTC));
        assertThat(rows.getObject(1, LocalDateTime.class)).isEqualTo(utc);
        assertThat(rows.getLong(1)).isEqualTo(INSTANT.toEpochMilli());
        assertThat(rows.getString(1)).isEqualTo("2024-11-03 04:45:00.123");
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void arraysAndStructsNest(Mode mode) throws Throwable {
    try (Database db = new Database(mode)) {
      db.run(
          "CREATE STREAM t (a ARRAY(STRUCT(n BIGINT, b BYTEA, times ARRAY(DATETIME)))) WITH"
              + " (TYPE='memory')");
      ResultSet rows = db.query("SELECT STREAM a FROM t");
      Connection connection = db.connection();
      Struct element =
          connection.createStruct(
              "e",
              new Object[] {
                Long.MAX_VALUE,
                new byte[] {1, 2},
                connection.createArrayOf("TIMESTAMP", new Object[] {INSTANT, null})
              });
      PreparedStatement insert = connection.prepareStatement("INSERT INTO t VALUES (?)");
      insert.setArray(1, connection.createArrayOf("STRUCT", new Object[] {element, null}));
      insert.execute();

      assertThat(rows.next()).isTrue();
      assertThat(rows.getString(1))
          .isEqualTo(
              "[{\"n\":9223372036854775807,\"b\":\"AQI=\",\"times\":[\"2024-11-03T04:45:00.123Z\",null]},null]");
      Struct[] structs = (Struct[]) rows.getArray(1).getArray();
      assertThat(structs).hasSize(2).containsNull();
      Object[] fields = structs[0].getAttributes();
      assertThat(fields).startsWith(Long.MAX_VALUE, new byte[] {1, 2});
      assertThat((Timestamp[]) ((Array) fields[2]).getArray())
          .containsExactly(Timestamp.from(INSTANT), null);
      assertThat(longs(rows.getArray(1).getResultSet())).containsExactly(1L, 2L);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aSchemalessFieldHasTheClassOfItsValue(Mode mode) throws Exception {
    try (Database db = new Database(mode)) {
      db.run("CREATE STREAM t () WITH (TYPE='memory')");
      ResultSet rows = db.query("SELECT STREAM x FROM t LIMIT 7");
      try (Appender appender = db.sluice().appender("t")) {
        for (String json :
            List.of("1", "1.5", "true", "\"a\"", "[1, null]", "{\"y\": {}}", "null")) {
          appender.append("{\"x\": " + json + "}").endRow();
        }
      }
      List<Object> values = new ArrayList<>();
      while (rows.next()) {
        values.add(rows.getObject(1));
      }
      assertThat(values).containsExactly(1L, 1.5, true, "a", "[1,null]", "{\"y\":{}}", null);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aGetterConvertsOrSaysWhyNot(Mode mode) throws Throwable {
    try (Database db = new Database(mode)) {
      ResultSet rows = db.query("SELECT STREAM v, '12' AS digits, 'twelve' AS word FROM s");
      db.feed(1L << 40, (1L << 40) + 1);
      assertThat(rows.next()).isTrue();
      assertThat(rows.getBigDecimal("v")).isEqualTo(BigDecimal.valueOf(1L << 40));
      assertThat(rows.getInt("digits")).isEqualTo(12);
      assertFails("22003", () -> rows.getInt("v"));
      assertFails("22018", () -> rows.getDouble("word")).hasMessageContaining("twelve");
      assertFails("22018", () -> rows.getTimestamp("word"));
      assertFails("22018", () -> rows.getArray("v"));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aQueryTakesParameters(Mode mode) throws Throwable {
    try (Database db = new Database(mode)) {
      PreparedStatement query =
          db.connection().prepareStatement("SELECT STREAM v FROM s WHERE v > ? LIMIT 2");
      assertThat(query.getParameterMetaData().getParameterType(1)).isEqualTo(Types.BIGINT);
      assertThat(query.getMetaData().getColumnLabel(1)).isEqualTo("v");
      assertFails("07001", query::executeQuery);
      assertFails("07009", () -> query.setInt(2, 0));
      query.setInt(1, 4);
      ResultSet rows = query.executeQuery();
      db.feed(0, 10);
      assertThat(longs(rows)).containsExactly(5L, 6L);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aFailedBatchSaysWhatWasDone(Mode mode) throws Throwable {
    try (Database db = new Database(mode)) {
      ResultSet rows = db.query("SELECT STREAM v FROM s");
      PreparedStatement insert = db.connection().prepareStatement("INSERT INTO s VALUES (?)");
      for (Object value : List.of(1, "one")) {
        insert.setObject(1, value);
        insert.addBatch();
      }
      assertThatThrownBy(insert::executeBatch)
          .isInstanceOfSatisfying(
              BatchUpdateException.class, e -> assertThat(e.getUpdateCounts()).isEmpty());
      Statement statement = db.connection().createStatement();
      for (String value : List.of("2", "'two'", "3")) {
        statement.addBatch("INSERT INTO s VALUES (" + value + ")");
      }
      assertThatThrownBy(statement::executeBatch)
          .isInstanceOfSatisfying(
              BatchUpdateException.class, e -> assertThat(e.getUpdateCounts()).containsExactly(1));
      db.run("ADVANCE STREAM s TO END");
      assertThat(longs(rows)).containsExactly(2L);
    }
  }
}
