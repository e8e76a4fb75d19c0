package io.sluice.core.ranking;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.harness.Harness;
import io.sluice.core.harness.Scripts;
import io.sluice.core.harness.Step.Event;
import io.sluice.core.keyed.StateTtl;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TopNTest {
  static IntStream seeds() {
    return IntStream.range(0, 36);
  }

  private static Ranking randomRanking(Random random, int seed) {
    return new Ranking(
        List.of(Ranking.Kind.values()).get(seed % 3),
        List.of(Scripts.PART).subList(0, random.nextInt(2)),
        List.of(new SortKey(Scripts.WHOLE, random.nextBoolean(), random.nextBoolean())),
        random.nextInt(8) == 0 ? Long.MAX_VALUE : 1 + random.nextInt(4));
  }

  /** The top rows of one partition, each with its rank. */
  private static List<Event> top(Ranking ranking, List<Event> rows) {
    SortKey key = ranking.order().get(0);
    ToLongFunction<Event> score =
        event ->
            event.get(key.column()) instanceof Long value
                ? (key.descending() ? -value : value)
                : (key.nullsFirst() ? -99 : 99);
    List<Event> sorted = rows.stream().sorted(Comparator.comparingLong(score)).toList();
    List<Event> top = new ArrayList<>();
    for (int i = 0; i < sorted.size(); i++) {
      long own = score.applyAsLong(sorted.get(i));
      LongStream better = sorted.stream().mapToLong(score).filter(other -> other < own);
      long ahead =
          switch (ranking.function()) {
            case ROW_NUMBER -> i;
            case RANK -> better.count();
            case DENSE_RANK -> better.distinct().count();
          };
      if (ahead < ranking.limit()) {
        top.add(sorted.get(i).with(List.of(ahead + 1)));
      }
    }
    return top;
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void eachUpdateIsTheDifferenceBetweenTwoTops(int seed) {
    Random random = new Random(seed * 7919L);
    TopNSpec spec =
        new TopNSpec(
            Scripts.FIELDS,
            randomRanking(random, seed),
            random.nextBoolean(),
            seed % 2 == 0,
            StateTtl.FOREVER);
    List<List<Event>> updates = Scripts.updates(random, spec.inputRemovals(), 40);
    List<Event> present = new ArrayList<>();
    List<List<Object>> before = List.of();
    List<List<String>> expected = new ArrayList<>();
    for (List<Event> update : updates) {
      for (Event event : update) {
        if (event.removal()) {
          present.removeIf(row -> row.values().equals(event.values()));
        } else {
          present.add(event);
        }
      }
      List<List<Object>> after =
          Scripts.groups(present, spec.ranking().partition()).values().stream()
              .flatMap(rows -> top(spec.ranking(), rows).stream())
              .map(row -> row.values().subList(0, spec.outputFields().size()))
              .toList();
      List<Event> changes = new ArrayList<>();
      long time = update.get(0).start();
      before.stream()
          .filter(row -> !after.contains(row))
          .forEach(row -> changes.add(Event.of(time, row).asRemoval()));
      after.stream()
          .filter(Predicate.not(before::contains))
          .forEach(row -> changes.add(Event.of(time, row)));
      if (!changes.isEmpty()) {
        expected.add(Harness.canonical(changes));
      }
      before = after;
    }
    assertThat(
            new Harness(spec, spec.input(), spec.outputFields())
                .run(Scripts.script(updates))
                .canonicalUpdates())
        .as(spec.explain())
        .isEqualTo(expected);
  }

  @Test
  void expiredPartitionsLeaveNoState() {
    Random random = new Random(1);
    TopNSpec spec = new TopNSpec(Scripts.FIELDS, randomRanking(random, 0), true, true, 3);
    assertThat(
            new Harness(spec, spec.input(), spec.outputFields())
                .runUntilEmpty(Scripts.script(Scripts.updates(random, true, 60)))
                .rows())
        .isNotEmpty();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void eachWindowGivesItsTopInOrder(int seed) {
    Random random = new Random(seed * 7919L);
    WindowTopNSpec spec = new WindowTopNSpec(Scripts.FIELDS, randomRanking(random, seed));
    List<List<Event>> windows = new ArrayList<>();
    for (long end = 10; end <= 30; end += 10) {
      long time = end - 1;
      windows.add(
          Stream.generate(() -> Event.of(time, Scripts.values(random)))
              .limit(1 + random.nextInt(150))
              .toList());
    }
    assertThat(
            new Harness(spec, spec.input(), spec.outputFields())
                .runUntilEmpty(Scripts.script(windows))
                .updates())
        .isEqualTo(
            windows.stream()
                .flatMap(
                    window -> Scripts.groups(window, spec.ranking().partition()).values().stream())
                .map(rows -> top(spec.ranking(), rows))
                .toList());
  }
}
