package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.jdbc.Appender;
import io.sluice.tck.Results;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Damaged SQL gives rows or a clean error, with advice if it does not parse. Only memory streams
 * are ever read.
 */
@ResourceLock(Fuzzing.PROCESSOR)
class MutatedSqlTest {
  private static final int MUTANTS_OF_EACH = Fuzzing.rounds(3);
  private static final Pattern TOKEN =
      Pattern.compile("'[^']*'|\\w+|/\\*\\+|\\*/|->|<>|[<>]=|\\|\\||\\S");
  private static final String CHARACTERS = "'\"`()[],.;*-+/\\?#%:{}0e_ \n\0é日";
  private static final List<String> ODD_TOKENS =
      List.of(
          "NULL",
          "*",
          "?",
          "0",
          "-1",
          "''",
          "1e999",
          "99999999999999999999",
          "2147483648",
          "0.5",
          "()",
          "TRUE",
          "rowtime",
          "DISTINCT",
          "DEFAULT",
          "x'00'",
          "COUNT(*)",
          "(SELECT 1)",
          "s.*",
          "INTERVAL '0' SECOND",
          "INTERVAL '1' MONTH",
          "ARRAY[1]",
          "ROW(1, 2)",
          "window_end");
  private static final List<String> COLUMNS = List.of("k", "v", "f", "b", "ts", "a", "r", "y");

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void aMutantGivesRowsOrACleanError(long seed) throws Exception {
    Random random = Fuzzing.random(seed);
    List<String> corpus = corpus();
    List<String> vocabulary =
        corpus.stream().flatMap(sql -> tokens(sql).stream()).distinct().toList();
    List<String> faults = new ArrayList<>();
    try (Database database = new Database()) {
      declareStreams(database);
      for (String sql : corpus) {
        for (int i = 0; i < MUTANTS_OF_EACH; i++) {
          String mutant = mutate(sql, vocabulary, random);
          try {
            attempt(database, mutant).stream()
                .filter(warning -> !Messages.isClean(warning))
                .limit(1)
                .forEach(warning -> faults.add(mutant + "\n  warned " + warning));
          } catch (SQLException e) {
            if (!Messages.isClean(e) || Messages.lacksAdvice(e)) {
              faults.add(mutant + "\n  " + e.getSQLState() + " " + e.getMessage());
            }
          }
        }
      }
    }
    assertThat(String.join("\n", faults)).isEmpty();
  }

  @Test
  void theCorpusItselfRuns() throws Exception {
    List<String> faults = new ArrayList<>();
    try (Database database = new Database()) {
      declareStreams(database);
      for (String sql : corpus()) {
        try {
          attempt(database, sql);
        } catch (SQLException e) {
          faults.add(sql + "\n  " + e.getMessage());
        }
      }
    }
    assertThat(String.join("\n", faults)).isEmpty();
  }

  private static void declareStreams(Database database) throws SQLException {
    database.run(
        """
        CREATE OR REPLACE STREAM s (k STRING, v BIGINT, f FLOAT, b BOOLEAN, ts DATETIME,
          a ARRAY(BIGINT), r STRUCT(x BIGINT, z STRING), y BYTEA)
        WITH (TYPE='memory', TIMESTAMP='ts')\
        """,
        "CREATE OR REPLACE STREAM u () WITH (TYPE='memory')");
  }

  /** A mutant may have made a stream of any type, which must never be read. */
  private static void reset(Database database) {
    try (ResultSet streams = database.query("SHOW STREAMS")) {
      while (streams.next()) {
        database.run(
            "DROP STREAM IF EXISTS \"%s\" CASCADE"
                .formatted(streams.getString(1).replace("\"", "\"\"")));
      }
      declareStreams(database);
    } catch (SQLException e) {
      throw new AssertionError("The streams cannot be declared afresh", e);
    }
  }

  /** Runs a statement, feeds it if it is a query, and gives its warnings. */
  private static List<String> attempt(Database database, String sql) throws SQLException {
    try (Statement statement = database.connection().createStatement()) {
      statement.setQueryTimeout(60);
      if (!statement.execute(sql)) {
        reset(database);
        return List.of();
      }
      ResultSet result = statement.getResultSet();
      try (Appender typed = database.appender("s")) {
        for (int i = 0; i < 3; i++) {
          typed.append("a").append(i).append(i / 2.0).append(i > 0).append(i * 1500L);
          typed.append(List.of(1L, 2L)).append(List.of(1L, "z")).append(new byte[] {1}).endRow();
        }
        typed.appendNull().appendNull().appendNull().appendNull().append(9000L);
        typed.appendNull().appendNull().appendNull().endRow();
      }
      database.run(
          "INSERT INTO u (k, v, f, b, a) VALUES ('a', 1, 0.5, TRUE, 'x'), (2, 'b', NULL, 0, NULL)",
          "ADVANCE STREAM s TO END",
          "ADVANCE STREAM u TO END");
      // The stream of errors has no end to wait for.
      Results.take(result, sql.contains("errors") ? 0 : Integer.MAX_VALUE);
      return Results.warnings(result);
    }
  }

  private static String mutate(String sql, List<String> vocabulary, Random random) {
    List<String> tokens = tokens(sql);
    int at = random.nextInt(tokens.size());
    switch (random.nextInt(12)) {
      case 0 -> tokens.remove(at);
      case 1 -> Collections.swap(tokens, at, random.nextInt(tokens.size()));
      case 2 -> tokens.add(at, pick(vocabulary, random));
      case 3 -> tokens.set(at, pick(vocabulary, random));
      case 4 -> {
        int offset = random.nextInt(sql.length());
        return switch (random.nextInt(3)) {
          case 0 -> sql.substring(0, offset);
          case 1 -> sql.substring(0, offset) + sql.substring(offset + 1);
          default ->
              sql.substring(0, offset)
                  + CHARACTERS.charAt(random.nextInt(CHARACTERS.length()))
                  + sql.substring(offset);
        };
      }
      default -> {
        // Another value in a value's place mostly still parses, and so reaches the planner.
        List<Integer> values =
            IntStream.range(0, tokens.size())
                .filter(i -> COLUMNS.contains(tokens.get(i)) || tokens.get(i).matches("[0-9'].*"))
                .boxed()
                .toList();
        tokens.set(
            values.isEmpty() ? at : pick(values, random),
            pick(random.nextBoolean() ? COLUMNS : ODD_TOKENS, random));
      }
    }
    return String.join(" ", tokens);
  }

  private static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static List<String> tokens(String sql) {
    return new ArrayList<>(TOKEN.matcher(sql).results().map(match -> match.group()).toList());
  }

  private static List<String> corpus() throws IOException {
    try (InputStream input = MutatedSqlTest.class.getResourceAsStream("corpus.sql")) {
      return new String(input.readAllBytes(), StandardCharsets.UTF_8).lines().toList();
    }
  }
}
