package io.sluice.gateway.client;

import static io.sluice.gateway.client.Database.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.gateway.client.Database.Mode;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ConnectionTest {
  @ParameterizedTest
  @EnumSource
  void listsStreamsAsTables(Mode mode) throws Throwable {
    try (Database db = new Database(mode)) {
      db.run("CREATE STREAM a_b (Price DECIMAL(10, 2), ts DATETIME) WITH (TYPE='memory')");
      db.run("CREATE STREAM axb (v BIGINT) WITH (TYPE='memory')");
      DatabaseMetaData metadata = db.connection().getMetaData();
      assertThat(metadata.getDatabaseProductName()).isEqualTo("Sluice");
      assertThat(metadata.getDriverVersion()).matches("\\d+\\.\\d+.*");
      assertThat(column(metadata.getSchemas(), "TABLE_SCHEM")).containsExactly("public", "sys");
      assertThat(
              column(
                  metadata.getTables(null, "public", "%", new String[] {"TABLE", "VIEW"}),
                  "TABLE_NAME"))
          .containsExactly("a_b", "axb", "s");
      assertThat(column(metadata.getTables(null, null, "A_B", null), "TABLE_NAME"))
          .containsExactly("a_b", "axb");
      assertThat(column(metadata.getTables(null, null, "%\\_%b", null), "TABLE_NAME"))
          .containsExactly("a_b");
      assertThat(column(metadata.getTables(null, null, null, new String[] {"VIEW"}), "TABLE_NAME"))
          .isEmpty();
      assertThat(column(metadata.getPrimaryKeys(null, null, "s"), "COLUMN_NAME")).isEmpty();
      assertThat(column(metadata.getCatalogs(), "TABLE_CAT")).isEmpty();

      ResultSet columns = metadata.getColumns(null, "public", "a\\_b", "%");
      assertThat(columns.next()).isTrue();
      assertThat(columns.getString("COLUMN_NAME")).isEqualTo("Price");
      assertThat(
              List.of(
                  columns.getInt(5),
                  columns.getInt("COLUMN_SIZE"),
                  columns.getInt("DECIMAL_DIGITS")))
          .containsExactly(Types.DECIMAL, 10, 2);
      assertThat(column(columns, "TYPE_NAME")).containsExactly("DATETIME");
    }
  }

  @ParameterizedTest
  @EnumSource
  void acceptsHints(Mode mode) throws Throwable {
    try (Database db = new Database(mode)) {
      Properties fromTool = new Properties();
      fromTool.putAll(Map.of("user", "ann", "password", "x", "ApplicationName", "tool"));
      Connection connection = db.own(DriverManager.getConnection(db.url(), fromTool));
      connection.setAutoCommit(false);
      connection.setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED);
      connection.setClientInfo("ApplicationName", "tool");
      connection.rollback();
      Statement statement =
          connection.createStatement(ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_READ_ONLY);
      statement.setFetchSize(0);
      statement.setEscapeProcessing(false);
      statement.execute("INSERT INTO s VALUES (1)");
      connection.commit();
      connection.rollback();
      statement.execute("INSERT INTO s VALUES (1)");
      connection.rollback();
      assertThat(Database.longs(db.query("SELECT v FROM s"))).containsExactly(1L);

      assertThat(connection.isValid(0)).isTrue();
      connection.close();
      assertThat(connection.isValid(0)).isFalse();
      assertFails("08003", () -> statement.execute("SHOW STREAMS"));
    }
  }

  @Test
  void anEmbeddedEngineIsSharedByNameAndOutlivesItsConnections() throws Exception {
    String url = "jdbc:sluice:mem:" + UUID.randomUUID();
    try (Connection first = DriverManager.getConnection(url + "?maxOpenQueries=5")) {
      first.createStatement().execute("CREATE STREAM s (v BIGINT) WITH (TYPE='memory')");
    }
    try (Connection again = DriverManager.getConnection(url + "?maxOpenQueries=5")) {
      assertThat(again.createStatement().executeUpdate("INSERT INTO s VALUES (1)")).isEqualTo(1);
    }
    assertFails("08001", () -> DriverManager.getConnection(url + "?maxOpenQueries=6"))
        .hasMessageContaining("another maxOpenQueries");
    assertFails("08001", () -> DriverManager.getConnection(url + "2?maxOpenQueries=many"))
        .hasMessageContaining("maxOpenQueries is 'many'");
    assertFails("08001", () -> DriverManager.getConnection(url + "?mqt=x"))
        .hasMessageContaining("Did you mean 'mqtt'");
    assertThat(DriverManager.getDriver(url).getPropertyInfo(url, null))
        .extracting(property -> property.name)
        .contains("mqtt", "maxStreamTime");
  }

  static List<String> column(ResultSet rows, String label) throws SQLException {
    int position = rows.findColumn(label);
    List<String> values = new ArrayList<>();
    while (rows.next()) {
      values.add(rows.getString(position));
    }
    return values;
  }
}
