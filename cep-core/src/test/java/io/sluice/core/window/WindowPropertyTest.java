package io.sluice.core.window;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.harness.Harness;
import io.sluice.core.harness.NaiveAggregates;
import io.sluice.core.harness.Scripts;
import io.sluice.core.harness.Step;
import io.sluice.core.harness.Step.Event;
import io.sluice.core.time.EventModel;
import io.sluice.core.window.NaiveWindows.Cut;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every window, in both forms and with random aggregates, against a naive recomputation. Every
 * other script has late events.
 */
class WindowPropertyTest {
  private static final int SEEDS = 8;

  enum Kind {
    TUMBLE,
    HOP,
    CUMULATE,
    SESSION,
    SNAPSHOT,
    SLIDING,
    COUNT;

    Window random(Random random) {
      long size = 1L + random.nextInt(25);
      long step = 1L + random.nextInt(12);
      long offset = random.nextInt(61) - 30L;
      return switch (this) {
        case TUMBLE -> new Window.Tumble(size, offset);
        case HOP -> new Window.Hop(step, size, offset, ZoneOffset.UTC);
        case CUMULATE -> new Window.Cumulate(step, size, offset, ZoneOffset.UTC);
        case SESSION ->
            new Window.Session(
                randomColumns(random),
                step,
                random.nextBoolean() ? size : Window.Session.UNLIMITED,
                size % 2 == 0);
        case SNAPSHOT -> new Window.Snapshot();
        case SLIDING -> new Window.Sliding(size);
        case COUNT -> new Window.Count(1 + size / 3, step);
      };
    }
  }

  static Stream<Arguments> cases() {
    return Arrays.stream(Kind.values())
        .flatMap(
            kind ->
                Arrays.stream(EventModel.values())
                    .flatMap(
                        model ->
                            IntStream.range(0, model == EventModel.POINT ? 2 * SEEDS : SEEDS / 2)
                                .mapToObj(seed -> Arguments.of(kind, model, seed))));
  }

  private static Random random(Kind kind, EventModel model, int seed) {
    return new Random(new Random((kind + " " + model + " " + seed).hashCode()).nextLong());
  }

  private static List<Integer> randomColumns(Random random) {
    return Stream.of(Scripts.PART, Scripts.KEY).filter(unused -> random.nextBoolean()).toList();
  }

  @ParameterizedTest
  @MethodSource("cases")
  void aggregates(Kind kind, EventModel model, int seed) {
    Random random = random(kind, model, seed);
    WindowAggregateSpec spec =
        new WindowAggregateSpec(
            kind.random(random),
            Scripts.FIELDS,
            randomColumns(random),
            NaiveAggregates.randomCalls(random, random.nextBoolean()).stream()
                .filter(call -> seed % 2 == 0 || !takesLateEventsAsTheyCome(call))
                .toList(),
            random.nextBoolean() ? Scripts.VISIBLE : WindowSpec.ALL_VISIBLE,
            model != EventModel.POINT);
    check(
        spec,
        model,
        script(kind, model, seed, random, 70),
        Harness::canonical,
        cut ->
            Scripts.groups(visible(spec, cut), spec.keys()).entrySet().stream()
                .map(
                    group ->
                        Event.of(cut.time(), group.getKey())
                            .with(NaiveAggregates.results(spec.calls(), group.getValue()))
                            .with(List.of(cut.start(), cut.end())))
                .toList());
  }

  @ParameterizedTest
  @MethodSource("cases")
  void rows(Kind kind, EventModel model, int seed) {
    Random random = random(kind, model, seed);
    WindowRowsSpec spec =
        new WindowRowsSpec(
            kind.random(random),
            Scripts.FIELDS,
            random.nextBoolean() ? Scripts.VISIBLE : WindowSpec.ALL_VISIBLE);
    check(
        spec,
        model,
        script(kind, model, seed, random, 40),
        update -> update.stream().map(Harness::show).toList(),
        cut ->
            visible(spec, cut).stream()
                .map(event -> event.at(cut.time()).with(List.of(cut.start(), cut.end())))
                .toList());
  }

  /** The reference knows the end of an edge too early to cut snapshots as a late start does. */
  private static List<Step> script(
      Kind kind, EventModel model, int seed, Random random, int count) {
    return seed % 2 == 0 || (kind == Kind.SNAPSHOT && model == EventModel.EDGE)
        ? Scripts.events(random, model, count)
        : Scripts.lateEvents(random, model, count);
  }

  private static boolean takesLateEventsAsTheyCome(AggregateCall call) {
    return call.dependsOnOrder() && (call.distinct() || call.user() != null);
  }

  private static List<Event> visible(WindowSpec spec, Cut cut) {
    return cut.events().stream()
        .filter(
            event ->
                spec.visible() == WindowSpec.ALL_VISIBLE
                    || Boolean.TRUE.equals(event.get(spec.visible())))
        .toList();
  }

  private static void check(
      WindowSpec spec,
      EventModel model,
      List<Step> script,
      Function<List<Event>, List<String>> shown,
      Function<Cut, List<Event>> naive) {
    long cti = Scripts.lastCti(script);
    List<Event> events = Scripts.inTimeOrder(script);
    long afterLatest = Math.max(cti, events.get(events.size() - 1).start() + 1);
    List<Step> toEnd = new ArrayList<>(script);
    if (model == EventModel.EDGE) {
      // As the gate does, since the latest event may be one that the window does not see.
      toEnd.add(new Step.Advance(afterLatest));
    }
    Function<Stream<Cut>, List<List<String>>> updates =
        cuts -> cuts.map(naive).filter(rows -> !rows.isEmpty()).map(shown).toList();
    List<List<String>> all =
        updates.apply(NaiveWindows.cut(spec.window(), script, afterLatest).stream());
    List<List<String>> closed =
        updates.apply(
            NaiveWindows.cut(spec.window(), script, afterLatest + 1).stream()
                .filter(cut -> cut.closedAt() <= cti));
    Harness harness = new Harness(spec, spec.input(), spec.outputFields());
    if (spec instanceof WindowAggregateSpec groups && groups.hasPanes()) {
      // Panes that leave one by one can also run the windows whose panes leave together.
      Grid grid = new Grid((Window.Fixed) spec.window());
      harness.withTwin(
          (context, output) ->
              new PaneOperator(
                  groups, grid, new SlidingPanes(groups, context), null, context, output));
    }
    assertThat(harness.runToEnd(toEnd).updates().stream().map(shown))
        .as(spec.explain())
        .isEqualTo(all);
    if (model == EventModel.EDGE
        || spec.window() instanceof Window.Count
        || script.size() % 2 == 0) {
      assertThat(harness.run(script).updates().stream().map(shown))
          .as(spec.explain())
          .isEqualTo(closed);
    } else {
      assertThat(harness.runUntilEmpty(script).updates().stream().map(shown))
          .as(spec.explain())
          .isEqualTo(all);
    }
  }
}
