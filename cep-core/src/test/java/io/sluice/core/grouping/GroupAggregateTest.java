package io.sluice.core.grouping;

import static io.sluice.core.harness.Step.Event.point;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.grouping.GroupAggregateSpec.Shape;
import io.sluice.core.harness.Harness;
import io.sluice.core.harness.NaiveAggregates;
import io.sluice.core.harness.Recorder;
import io.sluice.core.harness.Scripts;
import io.sluice.core.harness.Step;
import io.sluice.core.harness.Step.Advance;
import io.sluice.core.harness.Step.Event;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.window.Window;
import io.sluice.core.window.WindowRowsSpec;
import io.sluice.core.window.WindowSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class GroupAggregateTest {
  private static final List<Field> KEYED = List.of(new Field("k", DataType.BIGINT));

  static Stream<Arguments> cases() {
    return Stream.of(Shape.RELATIONAL, Shape.PER_GROUP, Shape.PER_EVENT)
        .flatMap(shape -> IntStream.range(0, 16).mapToObj(seed -> Arguments.of(shape, seed)));
  }

  private static Harness harness(GroupAggregateSpec spec) {
    return new Harness(spec, spec.input(), spec.outputFields());
  }

  @ParameterizedTest
  @MethodSource("cases")
  void agreesWithRecomputation(Shape shape, int seed) {
    Random random = new Random((shape + " " + seed).hashCode() * 7919L);
    boolean removals = seed % 2 == 0;
    GroupAggregateSpec spec =
        new GroupAggregateSpec(
            Scripts.FIELDS,
            List.of(Scripts.KEY, Scripts.PART).subList(0, random.nextInt(3)),
            // Which of two equal rows a removal means is open, and with it their order.
            NaiveAggregates.randomCalls(random, !removals)
                .subList(0, List.of(0, 1, 6, 6).get(seed / 2 % 4)),
            shape,
            removals,
            random.nextInt(4) > 0,
            StateTtl.FOREVER);
    List<List<Event>> updates = Scripts.updates(random, removals, 40);
    List<List<String>> expected = new ArrayList<>();
    List<Event> present = new ArrayList<>();
    for (List<Event> update : updates) {
      Map<List<Object>, List<Event>> before = Scripts.groups(present, spec.keys());
      for (Event event : update) {
        if (event.removal()) {
          present.remove(present.stream().map(Event::values).toList().indexOf(event.values()));
        } else {
          present.add(event);
        }
      }
      List<Event> rows = naive(spec, update, before, Scripts.groups(present, spec.keys()));
      rows.removeIf(row -> row.removal() && !spec.outputRemovals());
      if (!rows.isEmpty()) {
        expected.add(Harness.canonical(rows));
      }
    }
    Recorder actual = harness(spec).run(Scripts.script(updates));
    assertThat(actual.canonicalUpdates()).as(spec.explain()).isEqualTo(expected);
    for (List<Event> update : actual.updates()) {
      assertThat(update).isSortedAccordingTo(Comparator.comparing(event -> !event.removal()));
    }
  }

  /** In bulk these go column by column, and the harness compares that with row by row. */
  @ParameterizedTest
  @MethodSource("cases")
  void eventsThatAreEachAnUpdateGiveTheSameInAnyBatches(Shape shape, int seed) {
    Random random = new Random((shape + " " + seed).hashCode() * 7919L);
    List<AggregateCall> calls =
        new ArrayList<>(NaiveAggregates.randomCalls(random, true).subList(0, 2));
    calls.add(new AggregateCall(AggregateKind.COUNT, List.of(Scripts.WHOLE), true));
    calls.add(AggregateCall.of(AggregateKind.COUNT, Scripts.KEY));
    GroupAggregateSpec spec =
        new GroupAggregateSpec(
            Scripts.FIELDS,
            List.of(Scripts.KEY, Scripts.PART).subList(0, seed % 3),
            calls,
            shape,
            false,
            seed % 4 > 0,
            StateTtl.FOREVER);
    List<List<Event>> updates =
        Scripts.updates(random, false, 20).stream().flatMap(List::stream).map(List::of).toList();
    assertThat(harness(spec).runToEnd(Scripts.script(updates)).updates()).hasSameSizeAs(updates);
  }

  @Test
  void aSumThatOverflowsAmongManyEventsLosesOnlyItsOwnRows() {
    List<Step> script = new ArrayList<>(Collections.nCopies(2_100, point(0, 1L)));
    script.addAll(
        2_047, List.of(point(0, Long.MAX_VALUE), point(0, 1L), point(0, -Long.MAX_VALUE)));
    Recorder sums =
        keyed(AggregateCall.of(AggregateKind.SUM, 0), List.of(), false, StateTtl.FOREVER)
            .run(script);
    assertThat(sums.events().stream().map(Harness::show).skip(2 * 2_047 - 2))
        .startsWith("+0[2047]", "-0[2047]", "+0[2048]", "-0[2048]")
        .endsWith("+0[2101]");
    assertThat(sums.errors()).hasSize(2);
  }

  private static List<Event> naive(
      GroupAggregateSpec spec,
      List<Event> update,
      Map<List<Object>, List<Event>> before,
      Map<List<Object>, List<Event>> after) {
    BiFunction<Map<List<Object>, List<Event>>, List<Object>, List<Object>> values =
        (groups, key) -> NaiveAggregates.results(spec.calls(), groups.getOrDefault(key, List.of()));
    List<Event> rows = new ArrayList<>();
    if (spec.shape() == Shape.PER_EVENT) {
      update.forEach(event -> rows.add(event.with(values.apply(after, event.get(spec.keys())))));
      return rows;
    }
    boolean always = spec.shape() == Shape.PER_GROUP;
    for (List<Object> key : Scripts.groups(update, spec.keys()).keySet()) {
      Event row = Event.of(update.get(0).start(), key);
      if (!always && spec.calls().isEmpty() && before.containsKey(key) == after.containsKey(key)) {
        continue;
      }
      if (always || before.containsKey(key)) {
        rows.add(row.with(values.apply(before, key)).asRemoval());
      }
      if (always || after.containsKey(key)) {
        rows.add(row.with(values.apply(after, key)));
      }
    }
    return rows;
  }

  private static Harness keyed(AggregateCall call, List<Integer> keys, boolean removals, long ttl) {
    return harness(
        new GroupAggregateSpec(KEYED, keys, List.of(call), Shape.RELATIONAL, removals, true, ttl));
  }

  @Test
  void anUnusedGroupIsForgottenWithoutARow() {
    List<Step> script =
        List.of(
            point(0, 1L),
            point(9, 1L),
            point(12, 2L),
            new Advance(15),
            point(19, 1L),
            point(21, 2L));
    assertThat(
            keyed(AggregateCall.of(AggregateKind.COUNT), List.of(0), false, 10)
                .runUntilEmpty(script)
                .events()
                .stream()
                .map(Harness::show))
        .containsExactly(
            "+0[1, 1]", "-9[1, 1]", "+9[1, 2]", "+12[2, 1]", "+19[1, 1]", "-21[2, 1]", "+21[2, 2]");
  }

  @Test
  void theRemovalOfAForgottenRowIsIgnored() {
    List<Step> script = List.of(point(0, 7L), point(20, 7L).asRemoval(), point(21, 3L));
    assertThat(
            keyed(AggregateCall.of(AggregateKind.MAX, 0), List.of(), true, 10)
                .runUntilEmpty(script)
                .events()
                .stream()
                .map(Harness::show))
        .containsExactly("+0[7]", "+21[3]");
  }

  @Test
  void aRowThatFailedIsReportedOnceAndNeverRemoved() {
    Recorder sums =
        keyed(AggregateCall.of(AggregateKind.SUM, 0), List.of(), false, StateTtl.FOREVER)
            .run(List.of(point(0, 1L), point(1, Long.MAX_VALUE), point(2, -Long.MAX_VALUE)));
    assertThat(sums.events().stream().map(Harness::show))
        .containsExactly("+0[1]", "-1[1]", "+2[1]");
    assertThat(sums.errors()).hasSize(1);
  }

  @Test
  void anAggregateThatDependsOnOrderWaitsForTheCti() {
    List<Step> script = List.of(point(5, 1L), point(3, 2L), point(9, 3L), new Advance(5));
    assertThat(
            keyed(AggregateCall.of(AggregateKind.LAST_VALUE, 0), List.of(), false, StateTtl.FOREVER)
                .run(script)
                .events()
                .stream()
                .map(Harness::show))
        .containsExactly("+3[2]", "-5[2]", "+5[1]");
  }

  @Test
  void anUpdateThatSpansBatchesGivesOneUpdate() {
    GroupAggregateSpec count =
        new GroupAggregateSpec(
            KEYED,
            List.of(),
            List.of(AggregateCall.of(AggregateKind.COUNT)),
            Shape.RELATIONAL,
            false,
            true,
            StateTtl.FOREVER);
    Recorder recorder = new Recorder(count.outputFields());
    Receiver counter = count.create(recorder, recorder).input(0);
    Receiver window =
        new WindowRowsSpec(new Window.Tumble(10, 0), KEYED, WindowSpec.ALL_VISIBLE)
            .create(recorder, counter)
            .input(0);
    window.accept(Harness.batch(KEYED, Collections.nCopies(10_000, point(1, 1L))));
    window.advance(10);
    assertThat(recorder.rows()).containsExactly(List.of(10_000L));
  }
}
