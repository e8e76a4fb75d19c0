package io.sluice.tck.jdbc;

import static io.sluice.tck.Results.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.Results;
import io.sluice.tck.jdbc.Server.Reach;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The listings of the catalog, as Sluice's driver and Avatica's give them. */
class ListingsTest {
  private static Server server;

  @BeforeAll
  static void start() throws SQLException {
    server =
        new Server(
            Reach.REMOTE,
            """
            CREATE STREAM a_b (id BIGINT, Price DECIMAL(10, 2), ts DATETIME, name STRING, f FLOAT,
              tags ARRAY(STRING)) WITH (TYPE='memory')
            """,
            "CREATE STREAM AXB () WITH (TYPE='memory')",
            "CREATE STREAM \"100%\" (rowtime DATETIME) WITH (TYPE='memory', TIMESTAMP='rowtime')",
            "CREATE STREAM dear AS SELECT STREAM id FROM a_b WHERE price > 10");
  }

  @AfterAll
  static void stop() throws Exception {
    server.close();
  }

  static Stream<Named<DatabaseMetaData>> drivers() throws SQLException {

    return Stream.of(
        Named.of("Sluice", server.connect(server.url()).getMetaData()),
        Named.of("JSON", server.connectStock("JSON").getMetaData()),
        Named.of("protobuf", server.connectStock("PROTOBUF").getMetaData()));
  }

  @ParameterizedTest
  @MethodSource("drivers")
  void listsTablesByTypeSchemaAndName(DatabaseMetaData metadata) throws SQLException {
    assertThat(rows(metadata.getCatalogs())).isEmpty();
    assertThat(rows(metadata.getPrimaryKeys(null, null, "a_b"))).isEmpty();
    assertThat(rows(metadata.getIndexInfo(null, null, "a_b", false, false))).isEmpty();
    assertThat(rows(metadata.getSchemas())).containsExactly("public|null", "sys|null");
    assertThat(rows(metadata.getTableTypes())).containsExactly("SYSTEM TABLE", "TABLE", "VIEW");
    assertThat(rows(metadata.getTables(null, null, "%", null), "TABLE_TYPE", "TABLE_NAME"))
        .startsWith("SYSTEM TABLE|errors")
        .endsWith("TABLE|100%", "TABLE|a_b", "TABLE|AXB", "TABLE|dear");
    assertThat(
            rows(
                metadata.getTables(null, null, null, new String[] {"TABLE", "VIEW"}),
                "TABLE_SCHEM"))
        .containsOnly("public");
  }

  @ParameterizedTest
  @MethodSource("drivers")
  void aResultNamesTheTableOfEachPlainColumn(DatabaseMetaData metadata) throws SQLException {
    Map<String, String> tables =
        Map.of(
            "SELECT x.id AS n, x.id + 1, d.id FROM A_B x JOIN dear d ON x.id = d.id LIMIT 0",
                "public.a_b . public.dear",
            "SELECT IRSTREAM name, COUNT(*) FROM a_b GROUP BY name LIMIT 0", ". public.a_b .",
            "SELECT STREAM * FROM dear /*+ REPLAY('1m') */ LIMIT 0", "public.dear",
            "SELECT kind FROM sys.queries LIMIT 0", "sys.queries",
            "SHOW SINKS", ". .");
    for (Map.Entry<String, String> query : tables.entrySet()) {
      try (PreparedStatement statement =
          metadata.getConnection().prepareStatement(query.getKey())) {
        for (ResultSetMetaData columns :
            List.of(statement.getMetaData(), statement.executeQuery().getMetaData())) {
          StringJoiner names = new StringJoiner(" ");
          for (int column = 1; column <= columns.getColumnCount(); column++) {
            // Avatica's protobuf client turns an empty name into null.
            names.add(
                Objects.toString(columns.getSchemaName(column), "")
                    + "."
                    + Objects.toString(columns.getTableName(column), ""));
          }
          assertThat(names).as(query.getKey()).hasToString(query.getValue());
        }
      }
    }
  }

  @ParameterizedTest
  @MethodSource("drivers")
  void matchesPatternsAsNamesAreMatched(DatabaseMetaData metadata) throws SQLException {
    assertThat(names(metadata, null, "PUBLIC", "a_b")).containsExactly("a_b", "AXB");
    assertThat(names(metadata, "", "p%", "a\\_b")).containsExactly("a_b");
    assertThat(names(metadata, null, "", "%\\%")).containsExactly("100%");
    assertThat(names(metadata, null, "public", "a.b")).isEmpty();
    assertThat(names(metadata, "other", null, null)).isEmpty();
    assertThat(rows(metadata.getSchemas(null, "s_s"), "TABLE_SCHEM")).containsExactly("sys");
    assertThat(
            rows(metadata.getColumns(null, null, "a\\_b", "t%"), "COLUMN_NAME", "ORDINAL_POSITION"))
        .containsExactly("ts|3", "tags|6");
  }

  @ParameterizedTest
  @MethodSource("drivers")
  void describesColumns(DatabaseMetaData metadata) throws SQLException {
    assertThat(
            rows(
                metadata.getColumns(null, "public", "a_b", null),
                "COLUMN_NAME",
                "DATA_TYPE",
                "TYPE_NAME",
                "COLUMN_SIZE",
                "DECIMAL_DIGITS",
                "NUM_PREC_RADIX",
                "IS_NULLABLE"))
        .containsExactly(
            "id|-5|BIGINT|19|0|10|YES",
            "Price|3|DECIMAL|10|2|10|YES",
            "ts|93|DATETIME|23|3|null|YES",
            "name|12|STRING|2147483647|null|null|YES",
            "f|8|FLOAT|15|null|10|YES",
            "tags|2003|ARRAY(STRING)|null|null|null|YES",
            "document|12|STRING|2147483647|null|null|YES");
  }

  @ParameterizedTest
  @MethodSource("drivers")
  void listsKeywordsEscapesAndTypes(DatabaseMetaData metadata) throws SQLException {

    assertThat(metadata.getSQLKeywords().split(","))
        .contains("STREAM", "IRSTREAM", "ADVANCE", "LIMIT")
        .doesNotContain("SELECT", "FROM");
    assertThat(metadata.getStringFunctions().split(","))
        .contains("UCASE")
        .doesNotContain("SOUNDEX");
    assertThat(rows(metadata.getTypeInfo(), "DATA_TYPE").stream().map(Integer::valueOf))
        .isSorted()
        .hasSize(14);
  }

  @Test
  void namesTheGatewaysProduct() throws SQLException {
    DatabaseMetaData metadata = server.connection().getMetaData();
    assertThat(metadata.getDatabaseProductName()).isEqualTo("Sluice");
    assertThat(metadata.getDatabaseProductVersion())
        .startsWith(metadata.getDatabaseMajorVersion() + "." + metadata.getDatabaseMinorVersion());
  }

  @Test
  void theEmptySchemaIsTheOneThatNeedsNoNaming() throws SQLException {
    assertThat(names(server.connection().getMetaData(), null, "", "%"))
        .containsExactly("100%", "a_b", "AXB", "dear");
  }

  @Test
  void listsRowtimeWhereAStarLeavesItOut() throws SQLException {
    Connection connection = server.connection();
    assertThat(
            rows(
                connection.getMetaData().getPseudoColumns(null, "public", "%", "%"),
                "TABLE_NAME",
                "COLUMN_NAME",
                "DATA_TYPE"))
        .containsExactly("a_b|rowtime|93", "AXB|rowtime|93", "dear|rowtime|93");
    assertThat(rows(connection, "SELECT STREAM rowtime FROM dear LIMIT 0")).isEmpty();
  }

  @Test
  void aLiteralOfEachListedTypeHasThatType() throws SQLException {
    Connection connection = server.connection();
    List<String> literals = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    try (ResultSet types = connection.getMetaData().getTypeInfo()) {
      while (types.next()) {
        String name = types.getString("TYPE_NAME");
        String prefix = types.getString("LITERAL_PREFIX");
        String text =
            switch (name) {
              case "DATETIME" -> "2020-01-02 03:04:05";
              case "DATE" -> "2020-01-02";
              case "TIME" -> "03:04:05";
              default -> "01";
            };
        String size =
            switch (name) {
              case "ARRAY" -> "(STRING)";
              case "STRUCT" -> "(x STRING)";
              default -> "";
            };
        literals.add(
            (prefix == null
                    ? "CAST(NULL AS " + name + size + ")"
                    : prefix + text + types.getString("LITERAL_SUFFIX"))
                + " AS c"
                + literals.size());
        expected.add("c" + expected.size() + " " + name + size);
      }
    }

    assertThat(
            Results.columns(
                connection.prepareStatement("SELECT " + String.join(", ", literals)).getMetaData()))
        .isEqualTo(expected);
  }

  /** H2 is an independent reading of the same specification. */
  @Test
  void everyListingHasTheColumnsThatAnotherDriverHas() throws Exception {
    DatabaseMetaData ours = server.connection().getMetaData();
    try (Connection h2 = DriverManager.getConnection("jdbc:h2:mem:")) {
      List<Method> listings =
          Stream.of(DatabaseMetaData.class.getMethods())
              .filter(method -> method.getReturnType() == ResultSet.class)
              .toList();
      assertThat(listings).hasSize(26);
      SoftAssertions softly = new SoftAssertions();
      for (Method listing : listings) {
        Object[] arguments = SampleArguments.of(listing, List.of("s")).get(0);
        List<String> columns = shape((ResultSet) listing.invoke(ours, arguments));
        List<String> theirs = shape((ResultSet) listing.invoke(h2.getMetaData(), arguments));
        // H2 adds a column of its own to the client info properties.
        theirs.removeIf(column -> column.startsWith("VALUE "));
        softly.assertThat(columns).as(listing.getName()).isEqualTo(theirs);
      }
      softly.assertAll();
    }
  }

  private static List<String> shape(ResultSet listing) throws SQLException {
    ResultSetMetaData metadata = listing.getMetaData();
    List<String> columns = new ArrayList<>();
    for (int column = 1; column <= metadata.getColumnCount(); column++) {
      String label = metadata.getColumnLabel(column);
      columns.add(
          label.startsWith("RESERVED") ? label : label + " " + metadata.getColumnType(column));
    }
    return columns;
  }

  private static List<String> names(
      DatabaseMetaData metadata, String catalog, String schema, String table) throws SQLException {
    return rows(metadata.getTables(catalog, schema, table, null), "TABLE_NAME");
  }
}
