package io.sluice.tck.jdbc;

import static io.sluice.tck.Results.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.jdbc.Server.Reach;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds each answer that metadata gives about SQL against what that SQL does. */
class SupportedFeaturesTest {
  private static Server server;

  @BeforeAll
  static void start() throws SQLException {
    server =
        new Server(
            Reach.EMBEDDED,
            "CREATE STREAM t (k INT, v INT) WITH (TYPE='memory')",
            "CREATE TABLE altered (k INT, v INT)",
            "INSERT INTO t VALUES (1, 20), (2, 10), (3, NULL)");
  }

  @AfterAll
  static void stop() throws Exception {
    server.close();
  }

  /** The question, the SQL, and the rows that it gives if the answer is yes. */
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          supportsAlterTableWithAddColumn | ALTER TABLE altered ADD COLUMN w INT |
          supportsAlterTableWithDropColumn | ALTER TABLE altered DROP COLUMN v |
          supportsColumnAliasing | SELECT k AS x FROM t WHERE k = 1 | 1
          supportsConvert | SELECT {fn CONVERT('1', SQL_INTEGER)} | 1
          supportsTableCorrelationNames | SELECT x.k FROM t x WHERE x.k = 1 | 1
          supportsExpressionsInOrderBy | SELECT k FROM t ORDER BY -k | 3 2 1
          supportsOrderByUnrelated | SELECT k FROM t WHERE k < 3 ORDER BY v | 2 1
          supportsGroupBy | SELECT k FROM t GROUP BY k HAVING k = 1 | 1
          supportsGroupByUnrelated | SELECT COUNT(*) FROM t GROUP BY k | 1 1 1
          supportsGroupByBeyondSelect | SELECT k FROM t GROUP BY k, v HAVING v = 10 | 2
          supportsLikeEscapeClause | SELECT 'a%' LIKE 'a!%' ESCAPE '!' | true
          supportsNonNullableColumns | CREATE TABLE n (k INT NOT NULL) |
          supportsMinimumSQLGrammar | DELETE FROM altered WHERE k = 0 |
          supportsANSI92EntryLevelSQL | CREATE TABLE r (k INT REFERENCES altered (k)) |
          supportsLimitedOuterJoins | SELECT COUNT(*) FROM t a LEFT JOIN t b ON a.k = b.v | 3
          supportsOuterJoins | SELECT COUNT(*) FROM t a RIGHT JOIN t b ON a.k = b.v | 3
          supportsFullOuterJoins | SELECT COUNT(*) FROM t a FULL JOIN t b ON a.k = b.v | 6
          supportsSchemasInDataManipulation | INSERT INTO public.altered (k) VALUES (1) |
          supportsSchemasInTableDefinitions | CREATE STREAM public.q (k INT) WITH (TYPE='memory') |
          supportsCatalogsInDataManipulation | SELECT k FROM sluice.public.t WHERE k = 1 | 1
          supportsSelectForUpdate | SELECT k FROM t WHERE k = 1 FOR UPDATE | 1
          supportsStoredProcedures | {call p()} |
          supportsSubqueriesInComparisons | SELECT k FROM t WHERE v = (SELECT MIN(v) FROM t) | 2
          supportsSubqueriesInExists | SELECT COUNT(*) FROM t WHERE EXISTS (SELECT 1 FROM t) | 3
          supportsSubqueriesInIns | SELECT k FROM t WHERE k * 20 IN (SELECT v FROM t) | 1
          supportsSubqueriesInQuantifieds | SELECT k FROM t WHERE k >= ALL (SELECT k FROM t) | 3
          supportsCorrelatedSubqueries | SELECT k FROM t a WHERE EXISTS (SELECT 1 FROM t b WHERE b.v > a.v) | 2
          supportsUnion | SELECT 1 FROM t UNION SELECT 1 FROM t | 1
          supportsUnionAll | SELECT 1 FROM t WHERE k = 1 UNION ALL SELECT 1 | 1 1
          supportsMixedCaseQuotedIdentifiers | CREATE STREAM "T" (k INT) WITH (TYPE='memory') |
          nullsAreSortedHigh | (SELECT v FROM t ORDER BY v LIMIT 1) UNION ALL (SELECT v FROM t ORDER BY v DESC LIMIT 1) | 10 null
          nullsAreSortedAtEnd | SELECT v FROM t ORDER BY v DESC | 20 10 null
          nullPlusNonNullIsNull | `SELECT 'a' || CAST(v AS STRING) FROM t WHERE k = 3` | null
          """)
  void theAnswerIsWhatTheSqlDoes(String question, String sql, String expected) throws Exception {
    Connection connection = server.connection();
    Object answer = DatabaseMetaData.class.getMethod(question).invoke(connection.getMetaData());

    String outcome;
    try (Statement statement = connection.createStatement()) {
      outcome =
          String.join(" ", statement.execute(sql) ? rows(statement.getResultSet()) : List.of());
    } catch (SQLException refusal) {
      outcome = refusal.getMessage();
    }

    assertThat(outcome.equals(expected == null ? "" : expected)).as(outcome).isEqualTo(answer);
  }
}
