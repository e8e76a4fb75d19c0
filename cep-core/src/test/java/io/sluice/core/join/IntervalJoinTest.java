package io.sluice.core.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.batch.Batch;
import io.sluice.core.harness.Harness;
import io.sluice.core.harness.Recorder;
import io.sluice.core.harness.Scripts;
import io.sluice.core.harness.Step;
import io.sluice.core.harness.Step.Event;
import io.sluice.core.operator.Operator;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.time.EventModel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class IntervalJoinTest {
  private static final List<Field> KEYED = List.of(new Field("k", DataType.BIGINT));

  static IntStream seeds() {
    return IntStream.range(0, 32);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void agreesWithNestedLoops(int seed) {
    Random random = new Random(seed * 7919L);
    Join join = NestedLoops.randomJoin(seed, random);
    long lower = seed % 5 == 0 ? 0 : random.nextInt(50) - 35L;
    long upper = seed % 5 == 0 ? 0 : lower + random.nextInt(40);
    EventModel model = List.of(EventModel.values()).get(seed % 3);
    List<Step> script =
        seed % 4 == 1
            ? interleave(
                random,
                Scripts.lateEvents(random, model, 70),
                Scripts.lateEvents(random, model, 70))
            : interleave(
                random, Scripts.events(random, model, 70), Scripts.events(random, model, 70));
    List<Event> left = starts(script, 0);
    List<Event> right = starts(script, 1);
    NestedLoops naive = new NestedLoops(join, left, right);
    List<Event> expected =
        naive
            .result(
                IntStream.range(0, left.size()).boxed().toList(),
                IntStream.range(0, right.size()).boxed().toList(),
                (one, other) ->
                    other.start() >= one.start() + lower && other.start() <= one.start() + upper)
            .stream()
            .map(naive::row)
            .toList();

    IntervalJoinSpec spec = new IntervalJoinSpec(join, lower, upper);
    Harness harness = new Harness(spec, 2, Scripts.FIELDS, spec.outputFields());
    if (join.type() != Join.Type.INNER) {
      harness = harness.inAnyOrder();
    }
    Recorder actual = seed % 7 < 3 ? harness.runToEnd(script) : harness.runUntilEmpty(script);
    assertThat(Harness.canonical(actual.events())).isEqualTo(Harness.canonical(expected));
  }

  /** The events of a port, less its end edges and those that both CTIs had passed. */
  private static List<Event> starts(List<Step> script, int wanted) {
    List<Event> events = new ArrayList<>();
    long[] ctis = {Long.MIN_VALUE, Long.MIN_VALUE};
    int port = 0;
    for (Step step : script) {
      if (step instanceof Step.Port next) {
        port = next.number();
      } else if (step instanceof Step.Advance advance) {
        ctis[port] = advance.cti();
      } else if (step instanceof Event event
          && port == wanted
          && event.closes() == Batch.NO_ARRIVAL
          && event.start() >= Math.min(ctis[0], ctis[1])) {
        events.add(event);
      }
    }
    return events;
  }

  private static List<Step> interleave(Random random, List<Step> left, List<Step> right) {
    List<Iterator<Step>> inputs = List.of(left.iterator(), right.iterator());
    List<Step> script = new ArrayList<>();
    while (inputs.get(0).hasNext() || inputs.get(1).hasNext()) {
      int port = random.nextInt(2);
      script.add(new Step.Port(port));
      for (int run = 1 + random.nextInt(25); run > 0 && inputs.get(port).hasNext(); run--) {
        script.add(inputs.get(port).next());
      }
    }
    return script;
  }

  private static IntervalJoinSpec keyed(Join.Type type, long lower, long upper) {
    return new IntervalJoinSpec(
        new Join(type, KEYED, KEYED, List.of(0), List.of(0), null), lower, upper);
  }

  @Test
  void aMatchNeedsNoCtiAndPaddingWaitsUntilTheLowerOneHasPassed() {
    IntervalJoinSpec spec = keyed(Join.Type.LEFT, 0, 5);
    Recorder recorder = new Recorder(spec.outputFields());
    Operator join = spec.create(recorder, recorder);
    join.input(0).accept(Harness.batch(KEYED, List.of(Event.point(10, 1L), Event.point(10, 2L))));
    join.input(1).accept(Harness.batch(KEYED, List.of(Event.point(15, 1L))));
    assertThat(recorder.events().stream().map(Harness::show)).containsExactly("+15[1, 1]");

    join.input(0).advance(100);
    join.input(1).advance(15);
    assertThat(recorder.events()).hasSize(1);
    assertThat(recorder.cti()).isEqualTo(10);
    assertThat(join.deadline()).isEqualTo(16);
    assertThat(join.inputCtiFor(11)).isEqualTo(16);

    join.input(1).finish();
    assertThat(recorder.events().stream().map(Harness::show))
        .containsExactly("+15[1, 1]", "+10[2, null]");
    assertThat(recorder.cti()).isEqualTo(95);
    assertThat(recorder.finished()).isFalse();
  }

  @Test
  void openBoundsAndManyCandidatesLoseNoPair() {
    IntervalJoinSpec spec = keyed(Join.Type.FULL, Long.MIN_VALUE, Long.MAX_VALUE);
    List<Step> script = new ArrayList<>(Collections.nCopies(2500, Event.point(-7, 1L)));
    script.addAll(List.of(new Step.Advance(0), new Step.Port(1), new Step.Advance(1L << 40)));
    script.addAll(Collections.nCopies(3, Event.point(1L << 40, 1L)));
    assertThat(new Harness(spec, 2, KEYED, spec.outputFields()).runToEnd(script).rows())
        .hasSize(7500)
        .containsOnly(List.of(1L, 1L));
  }
}
