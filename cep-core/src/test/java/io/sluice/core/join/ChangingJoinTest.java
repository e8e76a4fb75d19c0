package io.sluice.core.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.datawindow.DataWindow;
import io.sluice.core.datawindow.DataWindowSpec;
import io.sluice.core.harness.Harness;
import io.sluice.core.harness.NaiveDataWindow;
import io.sluice.core.harness.Recorder;
import io.sluice.core.harness.Scripts;
import io.sluice.core.harness.Step;
import io.sluice.core.harness.Step.Event;
import io.sluice.core.harness.Tree;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class ChangingJoinTest {
  private static final List<Field> KEYED =
      List.of(new Field("k", DataType.BIGINT), new Field("name", DataType.STRING));

  /** An update of one input; its rows are named by their numbers. */
  private record Change(
      int port, long time, int order, List<Integer> leaving, List<Integer> entering) {}

  static IntStream seeds() {
    return IntStream.range(0, 24);
  }

  /** The updates of the join, where each inner list of changes is one update. */
  private static List<List<String>> expected(NestedLoops naive, Iterable<List<Change>> updates) {
    List<List<Integer>> held = List.of(new ArrayList<>(), new ArrayList<>());
    List<List<String>> expected = new ArrayList<>();
    Set<NestedLoops.Pair> before = Set.of();
    for (List<Change> update : updates) {
      for (Change change : update) {
        held.get(change.port).addAll(change.entering);
        held.get(change.port).removeAll(change.leaving);
      }
      Set<NestedLoops.Pair> after = naive.result(held.get(0), held.get(1), (left, right) -> true);
      expected.add(naive.change(before, after, update.get(0).time));
      before = after;
    }
    expected.removeIf(List::isEmpty);
    return expected;
  }

  private static void assertGives(Recorder actual, List<List<String>> expected) {
    assertThat(actual.canonicalUpdates()).isEqualTo(expected);
    for (List<Event> update : actual.updates()) {
      assertThat(update).isSortedAccordingTo(Comparator.comparing(event -> !event.removal()));
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void anImmediateJoinAgreesWithNestedLoops(int seed) {
    Random random = new Random(seed * 7919L);
    Join join = NestedLoops.randomJoin(seed, random);
    List<List<Object>> choices =
        Stream.generate(() -> Scripts.values(random)).limit(seed < 16 ? 15 : 60).toList();
    List<Event> rows = new ArrayList<>();
    List<List<Integer>> present = List.of(new ArrayList<>(), new ArrayList<>());
    List<List<Change>> updates = new ArrayList<>();
    List<Step> script = new ArrayList<>();
    int port = 0;
    for (long time = 0; time < 60; time++) {
      if (random.nextInt(3) == 0) {
        port = 1 - port;
        script.add(new Step.Port(port));
      }
      Change change = new Change(port, time, 0, new ArrayList<>(), new ArrayList<>());
      for (int i = 0, size = 1 + random.nextInt(4); i < size; i++) {
        Event event = Event.of(time, choices.get(random.nextInt(choices.size()))).continuing(i > 0);
        Optional<Integer> oldestEqual =
            present.get(port).stream()
                .filter(row -> rows.get(row).values().equals(event.values()))
                .findFirst();
        if (oldestEqual.isPresent() && random.nextInt(4) > 0) {
          present.get(port).remove(oldestEqual.get());
          change.leaving.add(oldestEqual.get());
          script.add(event.asRemoval());
        } else {
          present.get(port).add(rows.size());
          change.entering.add(rows.size());
          rows.add(event);
          script.add(event);
        }
      }
      updates.add(List.of(change));
    }
    ChangingJoinSpec spec =
        new ChangingJoinSpec(join, ChangingJoinSpec.Mode.IMMEDIATE, StateTtl.FOREVER);
    assertGives(
        new Harness(spec, 2, Scripts.FIELDS, spec.outputFields()).run(script),
        expected(new NestedLoops(join, rows, rows), updates));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aJoinOfDataWindowsAgreesWithNestedLoops(int seed) {
    Random random = new Random(seed * 104_729L);
    List<List<Event>> events = List.of(new ArrayList<>(), new ArrayList<>());
    List<List<Integer>> arrivals = List.of(new ArrayList<>(), new ArrayList<>());
    List<Step> script = new ArrayList<>();
    long[] times = new long[2];
    int port = 0;
    for (int arrival = 0; arrival < 80; arrival++) {
      if (random.nextInt(3) == 0) {
        port = 1 - port;
        script.add(new Step.Port(port));
      }
      times[port] += random.nextInt(3);
      Event event = Event.of(times[port], Scripts.values(random));
      events.get(port).add(event);
      arrivals.get(port).add(arrival);
      script.addAll(List.of(event, new Step.Advance(times[port])));
    }
    checkWindows(
        seed,
        random,
        events,
        arrivals,
        script,
        ChangingJoinSpec.Mode.ORDERED,
        Math.min(times[0], times[1]));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void anEventThatEntersBothWindowsIsOneUpdate(int seed) {
    Random random = new Random(seed * 15_485_863L);
    List<Event> events = new ArrayList<>();
    List<Step> script = new ArrayList<>();
    long time = 0;
    while (events.size() < 50) {
      for (int ties = 1 + random.nextInt(3); ties > 0; ties--) {
        events.add(Event.of(time, Scripts.values(random)));
        script.add(events.get(events.size() - 1));
      }
      script.add(new Step.Advance(time));
      time += 1 + random.nextInt(3);
    }
    script.add(new Step.Advance(time));
    List<Integer> arrivals = IntStream.range(0, events.size()).boxed().toList();
    checkWindows(
        seed,
        random,
        List.of(events, events),
        List.of(arrivals, arrivals),
        script,
        ChangingJoinSpec.Mode.ORDERED_SAME_STREAM,
        time);
  }

  private static void checkWindows(
      int seed,
      Random random,
      List<List<Event>> events,
      List<List<Integer>> arrivals,
      List<Step> script,
      ChangingJoinSpec.Mode mode,
      long until) {
    Join join = NestedLoops.randomJoin(seed, random);
    List<OperatorSpec> windows = new ArrayList<>();
    Map<Change, List<Change>> updates =
        new TreeMap<>(Comparator.comparingLong(Change::time).thenComparingInt(Change::order));
    for (int port = 0; port < 2; port++) {
      DataWindow window = NaiveDataWindow.random(random.nextInt(NaiveDataWindow.KINDS), random);
      windows.add(new DataWindowSpec(window, Scripts.FIELDS));
      for (NaiveDataWindow.Update update :
          NaiveDataWindow.updates(window, events.get(port), until)) {
        int order =
            update.cause() == NaiveDataWindow.CLOCK ? -1 : arrivals.get(port).get(update.cause());
        Change change = new Change(port, update.time(), order, update.leaving(), update.entering());
        updates.computeIfAbsent(change, unused -> new ArrayList<>()).add(change);
      }
    }
    boolean sameStream = mode == ChangingJoinSpec.Mode.ORDERED_SAME_STREAM;
    Tree tree = new Tree(windows, new ChangingJoinSpec(join, mode, StateTtl.FOREVER), sameStream);
    assertGives(
        new Harness(tree, sameStream ? 1 : 2, Scripts.FIELDS, join.outputFields()).run(script),
        expected(new NestedLoops(join, events.get(0), events.get(1)), updates.values()));
  }

  private static Harness keyed(Join.Type type, ChangingJoinSpec.Mode mode, long ttl) {
    Join join = new Join(type, KEYED, KEYED, List.of(0), List.of(0), null);
    return new Harness(new ChangingJoinSpec(join, mode, ttl), 2, KEYED, join.outputFields());
  }

  @ParameterizedTest
  @EnumSource(names = {"IMMEDIATE", "ORDERED"})
  void anUnusedRowIsForgottenWithoutARow(ChangingJoinSpec.Mode mode) {
    List<Step> script =
        List.of(
            Event.point(0, 1L, "used"),
            Event.point(0, 2L, "unused"),
            new Step.Advance(30),
            new Step.Port(1),
            Event.point(9, 1L, "a"),
            Event.point(10, 2L, "b"),
            Event.point(18, 1L, "c"),
            Event.point(28, 1L, "d"),
            new Step.Port(0),
            Event.point(30, 1L, "used").asRemoval());
    assertThat(
            keyed(Join.Type.INNER, mode, 10).runUntilEmpty(script).events().stream()
                .map(Harness::show))
        .containsExactly("+9[1, used, 1, a]", "+18[1, used, 1, c]");
  }

  @Test
  void anUpdateOfManyPairsStaysOneUpdate() {
    List<Step> script = new ArrayList<>();
    for (int i = 0; i < 5000; i++) {
      script.add(Event.point(1, 1L, "left").continuing(i > 0));
    }
    script.addAll(
        List.of(
            new Step.Port(1),
            Event.point(2, 1L, "right"),
            Event.point(3, 1L, "right").asRemoval()));
    assertThat(
            keyed(Join.Type.LEFT, ChangingJoinSpec.Mode.ORDERED, StateTtl.FOREVER)
                .runToEnd(script)
                .updates())
        .extracting(List::size)
        .containsExactly(5000, 10_000, 10_000);
  }

  @Test
  void aPairThatFailsIsReportedOnceAndLeavesItsRowsPadded() {
    Join join =
        new Join(
            Join.Type.LEFT,
            Scripts.FIELDS,
            Scripts.FIELDS,
            List.of(),
            List.of(),
            new NestedLoops.Ascending());
    Event zero = Event.point(1, "k", 0L, 0L, null, null, null, null);
    Recorder recorder =
        new Harness(
                new ChangingJoinSpec(join, ChangingJoinSpec.Mode.IMMEDIATE, StateTtl.FOREVER),
                2,
                Scripts.FIELDS,
                join.outputFields())
            .run(List.of(zero, new Step.Port(1), zero, zero.asRemoval()));
    assertThat(recorder.errors()).containsExactly("Zero: 0");
    assertThat(recorder.events())
        .containsExactly(zero.with(Collections.nCopies(Scripts.FIELDS.size(), null)));
  }
}
