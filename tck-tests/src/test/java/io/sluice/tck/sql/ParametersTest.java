package io.sluice.tck.sql;

import static io.sluice.tck.Results.assertFails;
import static io.sluice.tck.Results.rest;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ParametersTest {
  private Database database;

  @BeforeEach
  void declareStreams() throws SQLException {
    database = new Database();
    database.run(
        "CREATE STREAM typed (k STRING, v BIGINT, ts DATETIME) WITH (TYPE='memory',"
            + " TIMESTAMP='ts')",
        "CREATE STREAM schemaless () WITH (TYPE='memory', TIMESTAMP='ts')");
  }

  @AfterEach
  void disconnect() throws SQLException {
    database.close();
  }

  static Stream<Arguments> queries() {
    return Stream.of("typed", "schemaless")
        .flatMap(
            stream ->
                Stream.of(
                    query(stream, "v FROM %s WHERE v > ? LIMIT ?", "2 3", 1, 2),
                    query(stream, "v FROM %s LIMIT ?", "", 0),
                    query(stream, "v FROM %s WHERE v > ?", "3 4", 2.5),
                    query(stream, "v FROM %s WHERE v = ?", "", (Object) null),
                    query(stream, "v FROM %s WHERE k = ?", "3", "it's"),
                    query(stream, "v FROM %s WHERE k LIKE ? OR v IN (?, ?)", "1 3 4", "it%", 1L, 4),
                    query(
                        stream,
                        "v FROM %s WHERE ts BETWEEN ? AND ?",
                        "2 3",
                        Instant.ofEpochMilli(2000),
                        new Timestamp(3000)),
                    query(
                        stream, "v * ?, ? FROM %s WHERE ? IS NULL LIMIT 1", "10|x", 10, "x", null),
                    query(
                        stream,
                        "SUM(v + ?) FROM %s GROUP BY TUMBLINGWINDOW(ss, 3) HAVING MAX(v) > ?",
                        "9",
                        1,
                        2)));
  }

  private static Arguments query(String stream, String text, String rows, Object... parameters) {
    return Arguments.of(
        "SELECT STREAM " + text.formatted(stream), stream, rows, Arrays.asList(parameters));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("queries")
  void aParameterActsAsItsValue(String sql, String stream, String rows, List<Object> parameters)
      throws SQLException {
    PreparedStatement statement = database.connection().prepareStatement(sql);
    for (int i = 0; i < parameters.size(); i++) {
      statement.setObject(i + 1, parameters.get(i));
    }

    assertThat(String.join(" ", feed(statement.executeQuery(), stream))).isEqualTo(rows);
  }

  @Test
  void aStatementRunsAgainWithOtherValues() throws SQLException {
    PreparedStatement statement =
        database.connection().prepareStatement("SELECT STREAM k FROM typed WHERE v = ?");
    assertThat(statement.getParameterMetaData().getParameterTypeName(1)).isEqualTo("BIGINT");

    statement.setLong(1, 1);
    assertThat(feed(statement.executeQuery(), "typed")).containsExactly("a");
    statement.setLong(1, 4);
    assertThat(feed(statement.executeQuery(), "typed")).containsExactly("d");
  }

  @Test
  void aLimitMustBeGivenAndBeACount() throws SQLException {
    PreparedStatement statement =
        database.connection().prepareStatement("SELECT STREAM v FROM typed LIMIT ?");
    assertFails("07001", statement::executeQuery);

    for (Object count : Arrays.asList(-1, 1.5, "many", null)) {
      statement.setObject(1, count);
      assertThatThrownBy(statement::executeQuery, "LIMIT %s", count)
          .isInstanceOfSatisfying(
              SQLException.class, e -> assertThat(Messages.isClean(e)).as(e.getMessage()).isTrue());
    }
  }

  private List<String> feed(ResultSet result, String stream) throws SQLException {
    database.run(
        "INSERT INTO "
            + stream
            + " (k, v, ts) VALUES ('a', 1, 1000), ('b', 2, 2000), ('it''s', 3, 3000), ('d', 4,"
            + " 4000)",
        "ADVANCE STREAM " + stream + " TO END");
    return rest(result);
  }
}
