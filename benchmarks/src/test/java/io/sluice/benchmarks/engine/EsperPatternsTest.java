package io.sluice.benchmarks.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares the rows of random patterns with those of the real Esper. */
class EsperPatternsTest {
  private static final int PATTERNS = 40;

  /** From {@code -Dseed}, as many as {@code -Dseeds}. */
  static LongStream seeds() {
    return LongStream.range(
        Long.getLong("seed", 1), Long.getLong("seed", 1) + Long.getLong("seeds", 1));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void givesTheRowsOfEsper(long seed) throws Exception {
    Random random = new Random(seed);
    List<String> queries =
        Stream.generate(() -> new RandomPattern(random))
            .filter(pattern -> !pattern.columns.isEmpty())
            .limit(PATTERNS)
            .map(
                pattern ->
                    "%s from pattern [%s]"
                        .formatted(String.join(", ", pattern.columns), pattern.text))
            .toList();
    compare(queries, random, true);
  }

  /** The queries lack their SELECT. If {@code timed}, the rows' times are compared too. */
  static void compare(List<String> queries, Random random, boolean timed) throws Exception {
    EsperComparison engines = new EsperComparison(random);

    List<List<String>> expected =
        engines.onEsper(select(timed ? "current_timestamp" : "0", queries));
    List<List<String>> actual = engines.onSluice(select(timed ? "rowtime" : "0", queries));

    assertThat(expected.stream().filter(rows -> !rows.isEmpty()))
        .hasSizeGreaterThan(queries.size() / 2);
    assertSoftly(
        softly -> {
          for (int index = 0; index < queries.size(); index++) {
            softly
                .assertThat(actual.get(index).stream().sorted().toList())
                .as(queries.get(index))
                .isEqualTo(expected.get(index).stream().sorted().toList());
          }
        });
  }

  private static List<String> select(String time, List<String> queries) {
    return queries.stream().map(query -> "select " + time + ", " + query).toList();
  }
}
