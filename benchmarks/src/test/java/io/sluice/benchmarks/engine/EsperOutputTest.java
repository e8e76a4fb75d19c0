package io.sluice.benchmarks.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares random queries that have an output clause with the real Esper. */
class EsperOutputTest {
  private static final int QUERIES = 100;

  @ParameterizedTest
  @MethodSource("io.sluice.benchmarks.engine.EsperPatternsTest#seeds")
  void givesTheRowsOfEsper(long seed) throws Exception {
    Random random = new Random(seed);
    List<RandomOutput> queries =
        Stream.generate(() -> RandomOutput.of(random))
            .filter(RandomOutput::meansTheSame)
            .limit(QUERIES)
            .toList();
    List<String> texts = queries.stream().map(RandomOutput::text).toList();
    EsperComparison engines = new EsperComparison(random);

    List<List<String>> expected = engines.onEsper(texts);
    List<List<String>> actual = engines.onSluice(texts);

    assertThat(expected.stream().filter(rows -> !rows.isEmpty()))
        .hasSizeGreaterThan(QUERIES * 9 / 10);
    assertSoftly(
        softly -> {
          for (int index = 0; index < QUERIES; index++) {
            long compared =
                queries.get(index).holdsRowsForACount()
                    ? expected.get(index).size()
                    : Long.MAX_VALUE;
            softly
                .assertThat(actual.get(index).stream().limit(compared).sorted().toList())
                .as(texts.get(index))
                .isEqualTo(expected.get(index).stream().sorted().toList());
          }
        });
  }
}
