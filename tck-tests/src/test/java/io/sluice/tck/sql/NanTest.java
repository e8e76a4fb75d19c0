package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.Results;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.StringJoiner;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A NaN equals nothing and has no order, whichever operator makes the comparison. */
class NanTest {
  private static final List<String> VALUES = List.of("CAST('NaN' AS FLOAT)", "0e0", "5e0", "NULL");

  private Database database;

  @BeforeEach
  void fill() throws SQLException {
    database = new Database();
    database.run("CREATE STREAM t (id BIGINT, f FLOAT) WITH (TYPE='memory', RETAIN='1d')");
    insert();
  }

  @AfterEach
  void close() throws SQLException {
    database.close();
  }

  @Test
  void inExpressions() throws SQLException {
    assertThat(
            database.rows(
                "SELECT f = f, f <> f, NULLIF(f, f), f IS NOT DISTINCT FROM f + 0, f IS DISTINCT"
                    + " FROM 0, GREATEST(5, f, 1), LEAST(f, 1) FROM t WHERE id IN (0, 1, 3)"))
        .containsExactly(
            "false|true|NaN|true|true|NaN|NaN",
            "true|false|null|true|false|5.0|0.0",
            "null|null|null|true|true|null|null");
  }

  @Test
  void asAKeyOfAJoin() throws SQLException {
    assertThat(database.rows("SELECT a.id, b.id FROM t a LEFT JOIN t b ON a.f = b.f ORDER BY 1"))
        .containsExactly("0|null", "1|1", "2|2", "3|null");
    assertThat(database.rows("SELECT a.id, b.id FROM t a JOIN t b ON a.f IS NOT DISTINCT FROM b.f"))
        .containsExactlyInAnyOrder("0|0", "1|1", "2|2", "3|3");
    assertThat(
            database.rows(
                "SELECT a.id FROM t a ASOF JOIN t b MATCH_CONDITION a.f >= b.f ON a.id = b.id"))
        .containsExactlyInAnyOrder("1", "2");
    assertThat(database.rows("SELECT id FROM t a WHERE EXISTS (SELECT 1 FROM t WHERE f = a.f)"))
        .containsExactly("1", "2");
  }

  @Test
  void asAKeyOfAContinuousJoin() throws SQLException {
    ResultSet pairs =
        database.query("SELECT STREAM a.id, b.id FROM t a JOIN t b ON a.f * 2 = b.f * 2");
    insert();
    database.run("ADVANCE STREAM t TO END");

    assertThat(Results.rest(pairs)).containsExactlyInAnyOrder("1|1", "2|2");
  }

  /** The reference is the same comparison with each of the subquery's values. */
  @ParameterizedTest
  @ValueSource(strings = {"0", "1", "0 1 2", "0 3", "1 2"})
  void beforeASubquery(String ids) throws SQLException {
    List<String> members = List.of(ids.split(" "));
    String subquery = "(SELECT f FROM t WHERE id IN (%s))".formatted(String.join(", ", members));
    StringJoiner quantified = new StringJoiner(", ", "SELECT ", " FROM t");
    StringJoiner writtenOut = new StringJoiner(", ", "SELECT ", " FROM t");
    for (String operator : List.of("=", "<>", "<", ">=")) {
      List<String> comparisons =
          members.stream()
              .map(
                  id ->
                      "f %s CAST(%s AS FLOAT)"
                          .formatted(operator, VALUES.get(Integer.parseInt(id))))
              .toList();
      quantified.add("f %s ANY %s, f %1$s ALL %2$s".formatted(operator, subquery));
      writtenOut.add(String.join(" OR ", comparisons)).add(String.join(" AND ", comparisons));
    }

    assertThat(database.rows(quantified.toString()))
        .isEqualTo(database.rows(writtenOut.toString()));
  }

  private void insert() throws SQLException {
    for (int id = 0; id < VALUES.size(); id++) {
      database.run("INSERT INTO t VALUES (%d, %s)".formatted(id, VALUES.get(id)));
    }
  }
}
