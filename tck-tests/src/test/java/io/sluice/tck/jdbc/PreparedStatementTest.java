package io.sluice.tck.jdbc;

import static io.sluice.tck.Results.assertFails;
import static io.sluice.tck.Results.rows;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.tck.Results;
import io.sluice.tck.jdbc.Server.Reach;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.StringReader;
import java.math.BigDecimal;
import java.net.URI;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.Date;
import java.sql.JDBCType;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.util.Calendar;
import java.util.Collections;
import java.util.TimeZone;
import javax.sql.rowset.serial.SerialBlob;
import javax.sql.rowset.serial.SerialClob;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class PreparedStatementTest {
  private static Server server;
  private static Connection connection;

  @BeforeAll
  static void start() throws SQLException {
    server = new Server(Reach.REMOTE);
    connection = server.connection();
  }

  @AfterAll
  static void stop() throws Exception {
    server.close();
  }

  @Test
  void everySetterKeepsItsValue() throws Exception {
    Calendar tokyo = Calendar.getInstance(TimeZone.getTimeZone("Asia/Tokyo"));
    PreparedStatement select = selectParameters(27);
    select.setBoolean(1, true);
    select.setByte(2, (byte) -8);
    select.setShort(3, (short) 16);
    select.setInt(4, 32);
    select.setLong(5, Long.MIN_VALUE);
    select.setFloat(6, 0.5f);
    select.setDouble(7, 0.1);
    select.setBigDecimal(8, new BigDecimal("1.50"));
    select.setString(9, "it's");
    select.setNString(10, "温度");
    select.setBytes(11, new byte[] {1, -1});
    select.setDate(12, Date.valueOf("2020-01-02"));
    select.setDate(13, new Date(-3_600_000), tokyo);
    select.setTime(14, Time.valueOf("03:04:05"));
    select.setTime(15, new Time(0), tokyo);
    select.setTimestamp(16, new Timestamp(1), tokyo);
    select.setAsciiStream(17, stream("abc"), 2);
    select.setBinaryStream(18, stream("abc"));
    select.setCharacterStream(19, new StringReader("abc"), 1L);
    select.setNCharacterStream(20, new StringReader("x".repeat(3)));
    select.setBlob(21, new SerialBlob(new byte[] {2}));
    select.setClob(22, new SerialClob("clob".toCharArray()));
    select.setNClob(23, new StringReader("nclob"));
    select.setURL(24, URI.create("http://h/p").toURL());
    select.setArray(25, connection.createArrayOf("INTEGER", new Object[] {1, 2}));
    select.setNull(26, Types.VARCHAR);
    select.setObject(27, new StringReader("object"));

    assertThat(rows(select.executeQuery()))
        .containsExactly(
            "true|-8|16|32|-9223372036854775808|0.5|0.1|1.50|it's|温度|01ff|2020-01-02|1970-01-01"
                + "|03:04:05.000|09:00:00.000|1970-01-01 00:00:00.001|ab|616263|a|xxx|02|clob|nclob"
                + "|http://h/p|[1,2]|null|object");
  }

  @Test
  void aNullAmongChoicesLeavesTheTypeToTheOthers() throws SQLException {
    PreparedStatement select =
        connection.prepareStatement(
            "SELECT COALESCE(?, t), IFNULL(?, t), CASE WHEN t IS NULL THEN ? ELSE t END,"
                + " COALESCE(?, ?) FROM (VALUES (TIMESTAMP '2024-01-01 00:00:00')) AS v(t)");
    for (int parameter = 1; parameter <= 5; parameter++) {
      select.setNull(parameter, Types.TIMESTAMP);
    }

    assertThat(rows(select.executeQuery()))
        .containsExactly("2024-01-01 00:00:00.000|".repeat(3) + "null");
  }

  @Test
  void setObjectConvertsToTheTypeThatItNames() throws SQLException {
    PreparedStatement select = selectParameters(7);
    select.setObject(1, "12", Types.BIGINT);
    select.setObject(2, 7, JDBCType.DOUBLE);
    select.setObject(3, 1.255, Types.DECIMAL, 2);
    select.setObject(4, 5, Types.VARCHAR);
    select.setObject(5, "2020-01-02 03:04:05", Types.TIMESTAMP);
    select.setObject(6, "03:04", Types.TIME);
    select.setObject(7, 1, Types.BOOLEAN);
    ResultSet row = select.executeQuery();

    assertThat(Results.columns(row.getMetaData()))
        .containsExactly(
            "? BIGINT", "? FLOAT", "? DECIMAL", "? STRING", "? DATETIME", "? TIME", "? BOOLEAN");
    assertThat(rows(row))
        .containsExactly("12|7.0|1.26|5|2020-01-02 03:04:05.000|03:04:00.000|true");
    assertFails("22000", () -> select.setObject(1, 1.5, Types.BIGINT));
    assertFails("22018", () -> select.setObject(1, "many", Types.BIGINT));
    assertFails("22000", () -> select.setBinaryStream(1, stream("a"), 2))
        .hasMessageContaining("ended after 1");
  }

  @Test
  void describesItselfBeforeItRuns() throws SQLException {
    server.run("CREATE STREAM d (id INT, price DECIMAL(8, 2)) WITH (TYPE='memory')");
    PreparedStatement query = connection.prepareStatement("SELECT STREAM * FROM d WHERE id = ?");
    PreparedStatement insert = connection.prepareStatement("INSERT INTO d (price) VALUES (?)");
    ParameterMetaData price = insert.getParameterMetaData();

    assertThat(Results.columns(query.getMetaData())).containsExactly("id INTEGER", "price DECIMAL");
    assertThat(query.getParameterMetaData().getParameterType(1)).isEqualTo(Types.INTEGER);
    assertThat(insert.getMetaData()).isNull();
    assertThat(new int[] {price.getParameterCount(), price.getPrecision(1), price.getScale(1)})
        .containsExactly(1, 8, 2);
    assertThat(price.getParameterClassName(1)).isEqualTo(BigDecimal.class.getName());
    assertFails("07009", () -> price.isNullable(2));
  }

  @Test
  void aPreparedBatchIsWrittenWholeOrNotAtAll() throws SQLException {
    server.run("CREATE STREAM p (v TINYINT) WITH (TYPE='memory')");
    ResultSet written = connection.createStatement().executeQuery("SELECT STREAM v FROM p");
    PreparedStatement insert =
        connection.prepareStatement("INSERT INTO p VALUES (?)", Statement.RETURN_GENERATED_KEYS);

    addBatch(insert, 1, 2);
    assertThat(insert.executeLargeBatch()).containsExactly(1, 1);
    assertThat(insert.getGeneratedKeys().next()).isFalse();
    addBatch(insert, 3, 1_000);
    assertThatThrownBy(insert::executeBatch)
        .isInstanceOfSatisfying(
            BatchUpdateException.class, e -> assertThat(e.getUpdateCounts()).isEmpty());
    assertThat(insert.executeBatch()).isEmpty();
    insert.setInt(1, 4);
    assertFails("02000", insert::executeQuery).hasMessageContaining("was not run");

    server.run("ADVANCE STREAM p TO END");
    assertThat(rows(written)).containsExactly("1", "2");
  }

  @Test
  void aBatchOfTextsStopsAtItsFirstFailure() throws SQLException {
    Statement statement = connection.createStatement();
    statement.addBatch("CREATE STREAM t (v INT) WITH (TYPE='memory')");
    statement.addBatch("INSERT INTO t VALUES (1), (2)");
    statement.addBatch("SHOW STREAMS");
    statement.addBatch("DROP STREAM t");

    assertThatThrownBy(statement::executeBatch)
        .isInstanceOfSatisfying(
            BatchUpdateException.class,
            e -> assertThat(e.getLargeUpdateCounts()).containsExactly(0, 2));
    assertThat(statement.executeUpdate("INSERT INTO t VALUES (3)", new String[] {"v"})).isOne();
  }

  @Test
  void isBeforeFirstTellsAFiniteResultWithNoRows() throws SQLException {
    server.run("CREATE STREAM quiet (v INT) WITH (TYPE='memory')");
    try (Statement statement = connection.createStatement()) {
      assertThat(statement.executeQuery("SELECT 1 LIMIT 0").isBeforeFirst()).isFalse();
      assertThat(statement.executeQuery("SELECT STREAM v FROM quiet").isBeforeFirst()).isTrue();
      ResultSet one = statement.executeQuery("SELECT 1");
      assertThat(one.isBeforeFirst()).isTrue();
      assertThat(one.isBeforeFirst()).isTrue();
      assertThat(rows(one)).containsExactly("1");
    }
  }

  private static PreparedStatement selectParameters(int count) throws SQLException {
    return connection.prepareStatement(
        "SELECT " + String.join(", ", Collections.nCopies(count, "?")));
  }

  private static void addBatch(PreparedStatement insert, int... values) throws SQLException {
    for (int value : values) {
      insert.setInt(1, value);
      insert.addBatch();
    }
  }

  private static InputStream stream(String text) {
    return new ByteArrayInputStream(text.getBytes(US_ASCII));
  }
}
