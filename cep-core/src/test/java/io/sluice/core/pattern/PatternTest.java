package io.sluice.core.pattern;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.batch.Column;
import io.sluice.core.harness.Harness;
import io.sluice.core.harness.Recorder;
import io.sluice.core.harness.Scripts;
import io.sluice.core.harness.Step;
import io.sluice.core.harness.Step.Advance;
import io.sluice.core.harness.Step.Event;
import io.sluice.core.layout.Derivation;
import io.sluice.core.operator.Operator;
import io.sluice.core.pattern.NaiveMatcher.Condition;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class PatternTest {
  /** Room for the clocks of a hundred keys. */
  private static final long IDLE_BYTES = 100 * 224;

  static final int VALUE = 1;

  private static final int ID = 2;
  private static final List<Field> INPUT =
      List.of(
          new Field("k", DataType.STRING),
          new Field("v", DataType.BIGINT),
          new Field("id", DataType.BIGINT));
  private static final List<Integer> ALL = List.of(0, 1, 2);
  private static final RowPattern A = new RowPattern.Variable(0);
  private static final RowPattern B = new RowPattern.Variable(1);
  private static final RowPattern C = new RowPattern.Variable(2);
  private static final Skip PAST_LAST_ROW = new Skip(Skip.Target.PAST_LAST_ROW, List.of(), "");
  private static final Term CURRENT = new Term.Current(VALUE);
  private static final Condition ANY_ROW = new Condition(List.of(), values -> true);
  private static final List<Term> FIRST_AND_LAST =
      List.of(new Term.Navigation(ALL, true, 0, ID, false), new Term.Current(ID));

  static IntStream seeds() {
    return IntStream.range(0, 500);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void agreesWithBacktracking(int seed) {
    Random random = new Random(new Random(seed).nextLong());
    RowPattern pattern =
        new RowPattern.Sequence(List.of(pattern(random, 2), pattern(random, random.nextInt(3))));
    List<Condition> conditions = Stream.generate(() -> condition(random)).limit(3).toList();
    Skip.Target target =
        random.nextBoolean()
            ? Skip.Target.PAST_LAST_ROW
            : List.of(Skip.Target.values()).get(random.nextInt(4));
    PatternSpec spec =
        spec(
            pattern,
            conditions,
            new Skip(target, variables(random), target.name()),
            random.nextBoolean() ? PatternSpec.ANY_LENGTH : 1 + random.nextInt(12),
            random.nextBoolean(),
            measures(random));
    // With many keys, most steps repeat what another key has shown, and some fill the cache.
    assertAgrees(spec, pattern, conditions, script(random, seed % 40 == 0 ? 100 : 3));

    // With WITHIN a key's lag is steady, or its matches could run out before its events come.
    int jitter = spec.within() == PatternSpec.ANY_LENGTH ? 5 : 1;
    List<Step> skewed = new ArrayList<>();
    for (long time = 0; time < 27; time++) {
      long key = time % 3;
      skewed.add(new Advance(time));
      skewed.add(
          Event.point(
              time - 9 * key - random.nextInt(jitter), "k" + key, (long) random.nextInt(4), time));
    }
    assertAgrees(spec, pattern, conditions, skewed);
  }

  @Test
  void keysThatNeverReturnDoNotPileUp() {
    PatternSpec spec = spec(A, List.of(ANY_ROW), PAST_LAST_ROW, 10, false, FIRST_AND_LAST);
    Recorder recorder = new Recorder(spec.outputFields());
    Operator operator = spec.create(recorder, recorder);
    long most = 0;
    for (long first = 0; first < 140_000; first += 1000) {
      operator
          .input(0)
          .accept(
              Harness.batch(
                  INPUT,
                  LongStream.range(first, first + 1000)
                      .mapToObj(id -> Event.point(id, "k" + id, 0L, id))
                      .toList()));
      operator.input(0).advance(first + 1000);
      most = Math.max(most, operator.stateBytes());
    }
    operator
        .input(0)
        .accept(
            Harness.batch(
                    INPUT,
                    List.of(Event.point(4, "k5", 0L, 1L), Event.point(139_000, "k6", 0L, 2L)))
                .behind(140_000));

    assertThat(most).isLessThan(16 << 20);
    assertThat(recorder.errors()).singleElement().asString().contains("is late", "k5");
    assertThat(recorder.rows()).hasSize(140_001);
  }

  /** Such matches outgrow the shapes that keys share, and take them up again when they end. */
  @ParameterizedTest
  @ValueSource(longs = {PatternSpec.ANY_LENGTH, 40, 90})
  void longMatchesAgreeWithBacktracking(long within) {
    RowPattern pattern = new RowPattern.Sequence(List.of(A, some(B), C));
    Term first = new Term.Navigation(List.of(0), false, 0, VALUE, false);
    List<Condition> conditions =
        List.of(
            ANY_ROW,
            new Condition(List.of(CURRENT), values -> values.get(0) > 0),
            new Condition(List.of(CURRENT, first), values -> values.get(0) < values.get(1) / 8));
    Random random = new Random(within);
    List<Step> script = new ArrayList<>();
    for (long id = 0; id < 1500; id++) {
      script.add(Event.point(id / 2, "k" + random.nextInt(4), (long) random.nextInt(30), id));
      script.add(new Advance(id / 2));
    }
    assertAgrees(
        spec(pattern, conditions, PAST_LAST_ROW, within, false, FIRST_AND_LAST),
        pattern,
        conditions,
        script);
  }

  @Test
  void rowsOfAnyWidthAndTypeComeBackAsTheyWere() {
    List<Field> fields =
        Collections.nCopies(18, Scripts.FIELDS).stream().flatMap(List::stream).toList();
    PatternSpec spec =
        new PatternSpec(
            fields,
            List.of(Scripts.LOOSE, Scripts.KEY),
            Automaton.of(some(A), List.of("A")),
            List.of(new PatternSpec.Variable("A", null)),
            PAST_LAST_ROW,
            100,
            true,
            false,
            IntStream.range(0, fields.size()).<Term>mapToObj(Term.Current::new).toList(),
            fields);
    Random random = new Random(1);
    List<Event> events = new ArrayList<>();
    for (long time = 0; time < 200; time++) {
      events.add(
          Event.of(
              time / 2,
              Stream.generate(() -> Scripts.values(random))
                  .limit(18)
                  .flatMap(List::stream)
                  .toList()));
    }
    assertThat(
            Harness.canonical(
                new Harness(spec, fields, fields)
                    .keepingIdleKeys(IDLE_BYTES)
                    .runUntilEmpty(events)
                    .events()))
        .isEqualTo(Harness.canonical(events));
  }

  private static void assertAgrees(
      PatternSpec spec, RowPattern pattern, List<Condition> conditions, List<Step> script) {

    List<List<String>> expected = new ArrayList<>();
    Map<String, Long> clocks = new HashMap<>();
    Scripts.whenDue(script).stream()
        .map(Scripts.Sent::event)
        .filter(
            event ->
                clocks.merge(String.valueOf(event.get(0)), event.start(), Math::max)
                    == event.start())
        .collect(Collectors.groupingBy(event -> String.valueOf(event.get(0))))
        .values()
        .forEach(
            rows ->
                new NaiveMatcher(spec, pattern, conditions, rows)
                    .matches()
                    .forEach(match -> expected.add(Harness.canonical(match))));
    assertThat(harness(spec).runToEnd(script).canonicalUpdates())
        .as("%s, %s", pattern, spec.explain())
        .containsExactlyInAnyOrderElementsOf(expected);
    if (spec.within() != PatternSpec.ANY_LENGTH && !spec.numbersMatches()) {
      assertThat(harness(spec).runUntilEmpty(script).canonicalUpdates())
          .containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  @Test
  void aGreedyMatchHoldsTimeBackUntilWithinEndsIt() {
    PatternSpec spec = spec(some(A), List.of(ANY_ROW), PAST_LAST_ROW, 10, false, FIRST_AND_LAST);
    Event first = Event.point(100, "k", 0L, 1L);
    Event second = Event.point(104, "k", 0L, 2L);

    Recorder waiting = harness(spec).run(List.of(first, second, new Advance(109)));
    assertThat(waiting.rows()).isEmpty();
    assertThat(waiting.cti()).isEqualTo(104);

    Recorder ended = harness(spec).run(List.of(first, second, new Advance(110)));
    assertThat(ended.events()).containsExactly(Event.point(104, 1L, 2L));
    assertThat(ended.cti()).isEqualTo(110);
  }

  @Test
  void theWaysOfMatchingTheSameRowsDoNotMultiply() {
    RowPattern ambiguous =
        new RowPattern.Sequence(List.of(some(some(new RowPattern.Choice(List.of(A, B)))), C));
    List<Condition> conditions =
        List.of(ANY_ROW, ANY_ROW, new Condition(List.of(CURRENT), values -> values.get(0) == 1));
    List<Step> script = new ArrayList<>();
    for (long row = 0; row <= 1000; row++) {
      script.add(Event.point(row, "k", row / 1000, row));
      script.add(new Advance(row));
    }

    PatternSpec spec =
        spec(ambiguous, conditions, PAST_LAST_ROW, PatternSpec.ANY_LENGTH, false, FIRST_AND_LAST);
    assertThat(harness(spec).runToEnd(script).rows()).containsExactly(List.of(0L, 1000L));
  }

  private static RowPattern some(RowPattern body) {
    return new RowPattern.Repetition(body, 1, RowPattern.Repetition.UNBOUNDED, true);
  }

  private static Harness harness(PatternSpec spec) {
    return new Harness(spec, INPUT, spec.outputFields()).keepingIdleKeys(IDLE_BYTES);
  }

  private static PatternSpec spec(
      RowPattern pattern,
      List<Condition> conditions,
      Skip skip,
      long within,
      boolean allRows,
      List<Term> measures) {
    return new PatternSpec(
        INPUT,
        List.of(0),
        Automaton.of(
            pattern, IntStream.range(0, conditions.size()).mapToObj(i -> "V" + i).toList()),
        IntStream.range(0, conditions.size())
            .mapToObj(i -> new PatternSpec.Variable("V" + i, formula(conditions.get(i))))
            .toList(),
        skip,
        within,
        allRows,
        false,
        measures,
        fields(measures));
  }

  private static List<Field> fields(List<Term> terms) {
    return terms.stream()
        .map(term -> term instanceof Term.Navigation named && named.column() == Term.CLASSIFIER)
        .map(classifier -> new Field("term", classifier ? DataType.STRING : DataType.BIGINT))
        .toList();
  }

  private static Formula formula(Condition condition) {
    Program.Loop loop =
        (inputs, size, outputs, selected, failures) -> {
          int count = 0;
          for (int row = 0; row < size; row++) {
            List<Long> values = new ArrayList<>();
            for (Column input : inputs) {
              values.add((Long) input.box(row, DataType.BIGINT));
            }
            if (condition.test().test(values)) {
              selected[count++] = row;
            }
          }
          return count;
        };
    return new Formula(
        condition.terms(), fields(condition.terms()), () -> loop, List.of(), List.of());
  }

  private static Term sum(List<Integer> variables, boolean isFinal) {
    Program.Loop copy =
        (inputs, size, outputs, selected, failures) -> {
          outputs[0].copy(0, inputs[0], 0);
          return 1;
        };
    List<Field> value = fields(List.of(CURRENT));
    return new Term.Aggregate(
        variables,
        AggregateCall.of(AggregateKind.SUM, 0),
        new Formula(
            List.of(CURRENT),
            value,
            () -> copy,
            value,
            List.of(new Derivation(List.of(new Derivation.Node(Derivation.Action.COLUMN, "", 0))))),
        isFinal);
  }

  private static RowPattern pattern(Random random, int depth) {
    if (depth == 0) {
      return new RowPattern.Variable(random.nextInt(3));
    }
    List<RowPattern> parts =
        Stream.generate(() -> pattern(random, random.nextInt(depth))).limit(3).toList();
    int least = random.nextInt(5) / 2;
    return switch (random.nextInt(10)) {
      case 0, 1 -> new RowPattern.Sequence(parts.subList(0, 2));
      case 2, 3 -> new RowPattern.Choice(parts);
      case 4 -> new RowPattern.Permutation(parts);
      case 5 -> new RowPattern.Exclusion(parts.get(0));
      default ->
          new RowPattern.Repetition(
              pattern(random, depth - 1),
              least,
              random.nextBoolean() ? RowPattern.Repetition.UNBOUNDED : least + random.nextInt(3),
              random.nextInt(3) > 0);
    };
  }

  private static Condition condition(Random random) {
    long constant = random.nextInt(4);
    return switch (random.nextInt(8)) {
      case 0 -> ANY_ROW;
      case 1, 2 ->
          new Condition(
              List.of(CURRENT, navigation(random, VALUE, false)),
              values -> values.get(1) == null || values.get(0) >= values.get(1));
      case 3 ->
          new Condition(
              List.of(sum(variables(random), false)),
              values -> values.get(0) == null || values.get(0) < 3 + constant);
      case 4 -> new Condition(List.of(CURRENT), values -> values.get(0) == constant);
      default -> new Condition(List.of(CURRENT), values -> values.get(0) != constant);
    };
  }

  private static List<Term> measures(Random random) {
    List<Term> measures = new ArrayList<>(FIRST_AND_LAST);
    measures.add(new Term.Navigation(ALL, false, 0, Term.CLASSIFIER, false));
    measures.add(navigation(random, ID, random.nextBoolean()));
    ALL.forEach(variable -> measures.add(sum(List.of(variable), random.nextBoolean())));
    if (random.nextInt(3) == 0) {
      measures.add(new Term.MatchNumber());
    }
    return measures;
  }

  private static Term navigation(Random random, int column, boolean isFinal) {
    return new Term.Navigation(
        variables(random), random.nextBoolean(), random.nextInt(5) / 2, column, isFinal);
  }

  private static List<Integer> variables(Random random) {
    return Stream.of(random.nextInt(3), random.nextInt(3)).distinct().toList();
  }

  /** Events somewhat out of order and with ties; few for each key, as backtracking is slow. */
  private static List<Step> script(Random random, int keys) {
    List<Step> script = new ArrayList<>();
    long cti = 0;
    for (long id = 0; id < 9L * keys; id++) {
      String key = id % keys == 0 ? null : "k" + id % keys;
      script.add(Event.point(cti + random.nextInt(3), key, (long) random.nextInt(4), id));
      if (random.nextInt(2 * keys) < 3) {
        cti += random.nextInt(4);
        script.add(new Advance(cti));
      }
    }
    return script;
  }
}
