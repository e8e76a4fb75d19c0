package io.sluice.core.grouping;

import static io.sluice.core.harness.Step.Event.point;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.datawindow.DataWindow;
import io.sluice.core.datawindow.DataWindowSpec;
import io.sluice.core.grouping.GroupAggregateSpec.Shape;
import io.sluice.core.harness.Harness;
import io.sluice.core.harness.NaiveAggregates;
import io.sluice.core.harness.Recorder;
import io.sluice.core.harness.Scripts;
import io.sluice.core.harness.Step;
import io.sluice.core.harness.Tree;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.time.EventModel;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The reference is the window and the grouping apart, each of which has a naive one. */
class SlidingAggregateTest {
  static Stream<Arguments> cases() {
    return Stream.of(Shape.RELATIONAL, Shape.PER_GROUP, Shape.PER_EVENT)
        .flatMap(shape -> IntStream.range(0, 48).mapToObj(seed -> Arguments.of(shape, seed)));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void givesWhatTheWindowAndTheGroupingGiveApart(Shape shape, int seed) {
    Random random = new Random((shape + " " + seed).hashCode() * 7919L);
    boolean timed = seed % 2 == 0;
    DataWindow window =
        timed
            ? new DataWindow.Time(1 + random.nextInt(25))
            : new DataWindow.Length(1 + random.nextInt(12), List.of());
    GroupAggregateSpec grouping =
        new GroupAggregateSpec(
            Scripts.FIELDS,
            List.of(Scripts.KEY, Scripts.PART).subList(0, seed / 2 % 3),
            NaiveAggregates.randomCalls(random, seed >= 24)
                .subList(0, List.of(0, 1, 2, 6).get(random.nextInt(4))),
            shape,
            true,
            seed / 6 % 2 == 0,
            StateTtl.FOREVER);
    List<Step> script =
        Scripts.events(random, List.of(EventModel.values()).get(random.nextInt(3)), 80);

    SlidingAggregateSpec fused = new SlidingAggregateSpec(window, grouping);
    OperatorSpec chained =
        new Tree(List.of(new DataWindowSpec(window, Scripts.FIELDS)), grouping, false);
    Sliding sliding =
        window instanceof DataWindow.Time time
            ? Sliding.time(time.millis(), false)
            : Sliding.length(((DataWindow.Length) window).size());
    Harness together =
        harness(fused, grouping)
            .withTwin(chained::create)
            .withTwin(
                (context, output) ->
                    new SlidingUpdatesOperator(grouping, sliding, context, output));
    Harness apart = harness(chained, grouping).withTwin(fused::create);

    assertThat(
            (timed ? together.runUntilEmpty(script) : together.runToEnd(script)).canonicalUpdates())
        .as("%s, %s", window, grouping.explain())
        .isEqualTo(
            (timed ? apart.runUntilEmpty(script) : apart.runToEnd(script)).canonicalUpdates());
    assertThat(harness(fused.shardedByGroup(), grouping).run(script).canonicalUpdates())
        .as("with its events in the shards of their groups")
        .isEqualTo(apart.run(script).canonicalUpdates());

    List<Step> late = Scripts.lateEvents(random, EventModel.POINT, 80);
    List<List<String>> expected = harness(chained, grouping).run(late).canonicalUpdates();
    assertThat(harness(fused, grouping).run(late).canonicalUpdates())
        .as("with late events")
        .isEqualTo(expected);
    assertThat(harness(fused.shardedByGroup(), grouping).run(late).canonicalUpdates())
        .as("with late events, in shards")
        .isEqualTo(expected);
  }

  @Test
  void aSumThatOverflowsCostsOnlyItsOwnRows() {
    GroupAggregateSpec sum = sum(Shape.PER_GROUP);

    Recorder sums =
        harness(new SlidingAggregateSpec(new DataWindow.Length(2, List.of()), sum), sum)
            .runToEnd(
                List.of(
                    point(0, -1L),
                    point(1, Long.MIN_VALUE),
                    point(2, 5L),
                    point(3, Long.MAX_VALUE),
                    point(4, -2L)));

    assertThat(sums.rows())
        .containsExactly(List.of(-1L), List.of(Long.MIN_VALUE + 5), List.of(Long.MAX_VALUE - 2));
    assertThat(sums.errors()).hasSize(2);
  }

  @Test
  void aWindowThatShrinksAfterABurstKeepsItsEvents() {
    GroupAggregateSpec sum = sum(Shape.PER_EVENT);
    Recorder sums = new Recorder(sum.outputFields());
    Receiver window =
        new SlidingAggregateSpec(new DataWindow.Time(10), sum).create(sums, sums).input(0);

    for (int batch = 0; batch < 10; batch++) {
      window.accept(Harness.batch(sum.input(), Collections.nCopies(4_000, point(0, 1L))));
    }
    window.accept(Harness.batch(sum.input(), List.of(point(5, 7L), point(6, 11L))));
    window.advance(10);
    window.accept(Harness.batch(sum.input(), List.of(point(15, 2L))));
    window.advance(15);

    assertThat(sums.rows()).endsWith(List.of(11L, 40_018L), List.of(2L, 13L));
  }

  private static GroupAggregateSpec sum(Shape shape) {
    return new GroupAggregateSpec(
        List.of(new Field("n", DataType.BIGINT)),
        List.of(),
        List.of(AggregateCall.of(AggregateKind.SUM, 0)),
        shape,
        true,
        false,
        StateTtl.FOREVER);
  }

  private static Harness harness(OperatorSpec spec, GroupAggregateSpec grouping) {
    return new Harness(spec, grouping.input(), grouping.outputFields());
  }
}
