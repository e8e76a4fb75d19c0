package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The slips of a newcomer, and the habits of other dialects: each error says what to write. */
class MistakesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          SELECT * FORM s                                  | should 'FORM' be FROM?
          SELECT * FROM s WHER v = 1                       | should 'WHER' be WHERE?
          SELECT v FROM s GROUPBY v                        | should 'GROUPBY' be GROUP BY?
          SELECT STRAEM * FROM s                           | should 'STRAEM' be STREAM?
          SELECT * FROM (SELCT * FROM s)                   | should 'SELCT' be SELECT?
          SELECT COUNT(DISTNCT v) FROM s                   | should 'DISTNCT' be DISTINCT?
          SELECT STRAEM v FROM s                           | did you mean STREAM?
          SELECT * FROM orders 5                           | did not expect '5'; expected something like ',' or 'AS' or 'WHERE' or the end$
          SELECT * FROM                                    | ends too soon; expected a name$
          SELECT * FROM s WHERE v >                        | ends too soon; expected a name or a value$
          SELECT * FROM s WHERE v > AND v < 5              | column 27: did not expect 'AND'; expected a name or a value
          SELECT * FROM s WHERE v 5                        | an operator or the end$
          SELECT CASE WHEN v > 1 2 END FROM s              | an operator or ',' or 'THEN'$
          SELECT * FROM s WHERE v BETWEEN 1                | as in v BETWEEN 1 AND 5
          SELECT name 'n' FROM s                           | double quotes around an alias
          SELECT * FROM (SNAPSHOT(TABLE s))                | put TABLE before
          SELECT * FROM s WHERE v = SELECT 1               | goes in brackets
          SELECT v FROM s ORDER BY v UNION SELECT 1        | expected something like
          SELECT (1 ORDER BY 1)                            | at the end of a query
          SELECT CURSOR(SELECT 1)                          | in plain brackets
          SELECT SUM(v) OVER (ORDER BY v ROWS (SELECT 1) PRECEDING) FROM s | move it to FROM
          SELECT * FROM s WHERE (name, v)                  | WHERE takes a condition, and this is a STRUCT
          SELECT * FROM s a JOIN s b ON ROW(a.v > b.v)     | ON takes a condition, and this is a STRUCT
          SELECT CAST(name AS VARCHAR(99999999999)) FROM s | this number is too large
          SELECT * STREAM FROM s                           | right after SELECT
          INSERT INTO s VALUE ('a', 1)                     | should 'VALUE' be VALUES
          INSERT INTO s VALUES ('a' 1)                     | an operator or ',' or '\\)'$
          INSERT INTO VALUES ('a', 1)                      | expected a name; to use a reserved word
          ADVANCE s TO END                                 | write ADVANCE STREAM name TO
          ADVANCE STREAM orders END                        | expected 'TO'$
          PAUSE q                                          | write PAUSE QUERY
          RESUME q                                         | write RESUME QUERY
          CANCEL '7'                                       | as in CANCEL QUERY '7'
          ~  s.v ~                                         | column 3: a statement starts with
          CREATE STREAM t AS v                             | expected a query
          CREATE STREAM t (v, w INT)                       | a type follows each column's name
          CREATE STREAM t (v INT 5)                        | expected '\\(' or '\\)' or ','
          CREATE STREAM t (v w STRING)                     | commas separate columns
          SELECT v, FROM s                                 | remove the comma
          SELECT STREAM FROM s                             | name the columns or write \\*
          SELECT * FROM s WHERE v == 1                     | a single =
          SELECT * FROM s WHERE v > 1 && v < 4             | write AND
          SELECT v::int FROM s                             | write CAST
          SELECT TOP 5 * FROM s                            | end the query with LIMIT
          SELECT * FROM s EMIT CHANGES                     | write SELECT STREAM
          SELECT * FROM STREAM s                           | right after SELECT
          SELECT COUNT(*) FROM s WINDOW TUMBLING (SIZE 1)  | GROUP BY TUMBLINGWINDOW
          SELECT NOW() - INTERVAL '5 minutes'              | a unit follows the quotes
          SELECT * FROM s WHERE name = 'boiler             | column 30: this quote is never closed
          SELECT * FROM s WHERE name = \u2018a\u2019       | column 30: this is a curly quote
          SELECT\u00a0* FROM s                             | invisible character U\\+00A0
          SELECT (v FROM s                                 | a '\\(' is never closed
          SELECT v) FROM s                                 | a '\\)' has no
          SELECT * FROM s SELECT 2                         | end the one before it with ';'
          SHOW STREAMS CREATE SINK k                       | end the one before it with ';'
          SELECT v, select FROM s                          | put it in double quotes
          SHOW DATABASES                                   | SHOW takes STREAMS
          CREATE INDEX i ON s (v)                          | CREATE takes STREAM
          DROP s                                           | DROP takes STREAM
          CREATE STREAM t WITH (TYPE='memory')             | list the columns
          CREATE STREAM my-stream ()                       | with a hyphen in double quotes
          CREATE STREAM t () WITH ('connector'='kafka')    | a key takes no quotes
          CREATE STREAM t () WITH (RETAIN=1d)              | whole value in single quotes
          CREATE STREAM t () WITH (DATASOURCE=a/b)         | whole value in single quotes
          CREATE STREAM t () WITH (QOS=1 TYPE='mqtt')      | expected '\\)' or ','
          CREATE STREAM t () WITH (QOS=1                   | is never closed
          CREATE STREAM t (v INT w INT)                    | commas separate columns
          SELECT * FROM s WHERE v => 1                     | write >=
          CREATE STREAM t () WITH (TOPIC='a')              | the keys here are .*DATASOURCE
          SELECT * FROM ss                                 | the nearest name is 's'
          SELECT * FROM orders                             | SHOW STREAMS lists those that do
          DROP QUERY alerts                                | SHOW QUERIES lists
          CREATE STREAM t (v STRNG)                        | did you mean STRING?
          CREATE STREAM t (v JSON)                         | there are BOOLEAN, INT, BIGINT
          CREATE STREAM t (v INT PRIMARY KEY)              | only a name and a type
          INSERT INTO s SELECT STREAM * FROM s             | use CREATE QUERY
          CREATE QUERY q AS SELECT STREAM * FROM s         | AS INSERT INTO target
          CANCEL QUERY 7                                   | CANCEL QUERY '7'
          SELECT AVERAGE(v) FROM s                         | did you mean AVG?
          SELECT LEN(name) FROM s                          | did you mean LENGTH?
          SELECT absent FROM s                             | DESCRIBE lists the columns
          SELECT name, SUM(v) FROM s                       | add it to GROUP BY
          SELECT * FROM s WHERE SUM(v) > 1                 | with HAVING
          SELECT v FROM s a, s b                           | name or alias before it
          SELECT NOW() - 5                                 | '<DATETIME> - <INTEGER>'.*, '<DATETIME> - <DATETIME_INTERVAL>'$
          SELECT STREAM window_end FROM s GROUP BY TUMBLINGWINDOW(ss, 1) | it is window_end\\(\\)
          """)
  void theErrorSaysWhatToWrite(String sql, String advice) throws Exception {
    try (Database database = new Database(Map.of())) {
      database.run("CREATE STREAM s (name STRING, v BIGINT) WITH (TYPE='memory')");

      assertThatThrownBy(() -> database.run(sql))
          .isInstanceOf(SQLException.class)
          .hasMessageFindingMatch(advice);
    }
  }
}
