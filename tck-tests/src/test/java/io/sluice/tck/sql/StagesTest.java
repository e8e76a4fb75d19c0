package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a gateway with no Flink in it says about {@code ENGINE='flink'}. */
class StagesTest {
  private static final String CREATE =
      "CREATE QUERY q WITH (ENGINE='flink', CONF_KEY='cluster', PARALLELISM=4) AS INSERT INTO ";

  private Database database;

  @BeforeEach
  void define(@TempDir Path files) throws SQLException {
    database = new Database(Map.of("filesDir", files));
    database.run(
        "CREATE CONNECTION cluster WITH (TYPE='flink', STATE_DIR='/state')",
        "CREATE STREAM s (k STRING, v BIGINT, ts DATETIME) WITH (TYPE='kafka', DATASOURCE='s',"
            + " TIMESTAMP='ts')",
        "CREATE STREAM f (k STRING, v BIGINT) WITH (TYPE='file', DATASOURCE='f.csv')",
        "CREATE STREAM m (k STRING) WITH (TYPE='memory')",
        "CREATE STREAM radio (k STRING) WITH (DATASOURCE='radio')",
        "CREATE SINK log WITH (TYPE='kafka', DATASOURCE='log')",
        "CREATE SINK by_k WITH (TYPE='kafka', DATASOURCE='by_k', KEY='k')");
  }

  @AfterEach
  void close() throws SQLException {
    database.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          k, SUM(v) FROM s GROUP BY k | false
          k, SUM(v) FROM s#time(1 sec) GROUP BY k HAVING SUM(v) > 1 | false
          k, v FROM s#unique(k) | false
          k, v FROM s#length(5) | true
          k, v FROM s#groupwin(k)#length(2) | true
          k, v FROM s#unique(v) | true
          """)
  void aKeyThatRowsMayShareKeepsItsLatestRow(String select, boolean keeps) throws SQLException {
    assertThat(
            database.rows("EXPLAIN " + CREATE + "by_k SELECT STREAM " + select).stream()
                .anyMatch(line -> line.contains("Keep the latest row")))
        .isEqualTo(keeps);
  }

  /** The stages are listed from the sink back. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          log SELECT STREAM v FROM s WHERE v > 0 | partition
          log SELECT STREAM k, SUM(v) FROM s GROUP BY k | (k); partition
          log SELECT STREAM k, SUM(v) FROM f GROUP BY k | (k); file
          log SELECT STREAM SUM(v) FROM s | one; partition
          log SELECT STREAM k, SUM(v) FROM s GROUP BY k, TUMBLINGWINDOW(ss, 1) | (k); partition
          log SELECT STREAM k, SUM(v) FROM s#time(1 sec) GROUP BY k | (k); partition
          log SELECT STREAM k, SUM(v) FROM s#length(5) GROUP BY k | one; partition
          log SELECT STREAM k, SUM(v) FROM s#groupwin(k)#length(5) GROUP BY k | (k); partition
          log SELECT STREAM SUM(v) FROM s#unique(k) | one; partition
          log SELECT STREAM MAX(n) FROM (SELECT k, COUNT(*) AS n FROM s GROUP BY k, TUMBLINGWINDOW(ss, 1)) | one; (k); partition
          log SELECT STREAM n AS k, COUNT(*) FROM (SELECT k, COUNT(*) AS n FROM s GROUP BY k) GROUP BY n | one; partition
          by_k SELECT STREAM n AS k, COUNT(*) FROM (SELECT k, COUNT(*) AS n FROM s GROUP BY k) GROUP BY n | (k); (k); partition
          log SELECT STREAM a.k FROM s a JOIN s b ON a.v = b.v AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '1' SECOND | (v); partition; partition
          log SELECT STREAM * FROM s MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts MEASURES A.v AS v PATTERN (A B) DEFINE B AS v > 1) | (k); partition
          """)
  void explainSaysWhereEachStageRuns(String insert, String stages) throws SQLException {
    assertThat(
            database.rows("EXPLAIN " + CREATE + insert).stream()
                .map(String::strip)
                .filter(line -> line.startsWith("Stage "))
                .map(
                    line ->
                        line.replace("Stage on 4 tasks, by ", "")
                            .replace(
                                "Stage on one task, as it has no single key to be split by", "one")
                            .replace("Stage on one task, as its source has no partitions", "file"))
                .collect(Collectors.joining("; ")))
        .isEqualTo(stages);
  }

  @Test
  void saysWhatToAdd() {
    database
        .assertRefused("42P17", CREATE + "log SELECT STREAM * FROM s")
        .hasMessageContainingAll("sluice-flink.jar", "plugins/", "--data-dir");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          log SELECT STREAM * FROM m     | 'm' is a stream of TYPE='memory'. Copy it to Kafka with a local standing query
          log SELECT STREAM * FROM radio | 'radio' is a stream of TYPE='mqtt'. Copy it to Kafka
          m SELECT STREAM k FROM s       | write to a sink with TYPE='kafka'
          """)
  void refusesWhatAJobCannotReach(String insert, String words) {
    database.assertRefused("42P17", CREATE + insert).hasMessageContaining(words);
  }

  @Test
  void aLocalQueryTakesNoKeyOfACluster() throws SQLException {
    String insert = " AS INSERT INTO m SELECT STREAM k FROM other";
    database.run("CREATE STREAM other (k STRING) WITH (TYPE='memory')", "CREATE QUERY q" + insert);
    database
        .assertRefused("42P17", "CREATE QUERY r WITH (PARALLELISM=2)" + insert)
        .hasMessageContainingAll("PARALLELISM", "ENGINE='flink'");
    database
        .assertRefused("42P17", "RESUME QUERY q WITH (SAVEPOINT='/a')")
        .hasMessageContainingAll("SAVEPOINT", "ENGINE='flink'");
    assertThat(database.rows("EXPLAIN QUERY q"))
        .isEqualTo(database.rows("EXPLAIN SELECT STREAM k FROM other"));
  }
}
