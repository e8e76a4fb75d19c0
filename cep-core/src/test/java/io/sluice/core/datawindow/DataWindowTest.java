package io.sluice.core.datawindow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.batch.Batch;
import io.sluice.core.grouping.GroupAggregateSpec;
import io.sluice.core.harness.Harness;
import io.sluice.core.harness.NaiveAggregates;
import io.sluice.core.harness.NaiveDataWindow;
import io.sluice.core.harness.Recorder;
import io.sluice.core.harness.Scripts;
import io.sluice.core.harness.Step;
import io.sluice.core.harness.Step.Event;
import io.sluice.core.harness.Tree;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.time.EventModel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class DataWindowTest {
  private static final List<Field> PAIR =
      List.of(new Field("k", DataType.STRING), new Field("v", DataType.BIGINT));

  static Stream<Arguments> cases() {
    return IntStream.range(0, 4 * NaiveDataWindow.KINDS)
        .mapToObj(seed -> Arguments.of(seed / 4, seed));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void agreesWithAList(int kind, int seed) {
    Random random = new Random(seed * 7919L);
    DataWindow window = NaiveDataWindow.random(kind, random);
    List<Step> script = Scripts.events(random, List.of(EventModel.values()).get(seed % 3), 80);
    List<Event> events =
        Scripts.inTimeOrder(script).stream()
            .filter(event -> event.closes() == Batch.NO_ARRIVAL)
            .toList();
    boolean ends = seed % 2 == 0;
    long until = Scripts.lastCti(script);
    if (ends) {
      until = Math.max(until, events.get(events.size() - 1).start());
    }
    List<List<Event>> expected = new ArrayList<>();
    for (NaiveDataWindow.Update update : NaiveDataWindow.updates(window, events, until)) {
      List<Event> rows = new ArrayList<>();
      update.leaving().forEach(i -> rows.add(events.get(i).at(update.time()).asRemoval()));
      update.entering().forEach(i -> rows.add(events.get(i).at(update.time())));
      expected.add(rows);
    }
    Harness harness =
        new Harness(new DataWindowSpec(window, Scripts.FIELDS), Scripts.FIELDS, Scripts.FIELDS);
    assertThat((ends ? harness.runToEnd(script) : harness.run(script)).updates())
        .isNotEmpty()
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @MethodSource("cases")
  void aggregatesAreThoseOfWhatTheWindowHolds(int kind, int seed) {
    Random random = new Random(seed * 104_729L);
    DataWindow window = NaiveDataWindow.random(kind, random);
    List<AggregateCall> calls = new ArrayList<>(NaiveAggregates.randomCalls(random, true));
    calls.add(AggregateCall.of(AggregateKind.FIRST_VALUE, Scripts.PART));
    calls.add(AggregateCall.of(AggregateKind.COLLECT, Scripts.VISIBLE));
    List<Step> script = Scripts.events(random, EventModel.POINT, 50);
    List<Event> events = Scripts.inTimeOrder(script);
    List<Integer> held = new ArrayList<>();
    List<List<String>> expected = new ArrayList<>();
    Supplier<List<Object>> values =
        () -> NaiveAggregates.results(calls, held.stream().map(events::get).toList());
    for (NaiveDataWindow.Update update :
        NaiveDataWindow.updates(window, events, Scripts.lastCti(script))) {
      Event before = Event.of(update.time(), values.get()).asRemoval();
      held.removeAll(update.leaving());
      held.addAll(update.entering());
      expected.add(Harness.canonical(List.of(before, Event.of(update.time(), values.get()))));
    }
    assertThat(aggregated(window, Scripts.FIELDS, calls).run(script).canonicalUpdates())
        .isEqualTo(expected);
  }

  private static Harness aggregated(
      DataWindow window, List<Field> input, List<AggregateCall> calls) {
    GroupAggregateSpec aggregate =
        new GroupAggregateSpec(
            input,
            List.of(),
            calls,
            GroupAggregateSpec.Shape.PER_GROUP,
            true,
            true,
            StateTtl.FOREVER);
    return new Harness(
        new Tree(List.of(new DataWindowSpec(window, input)), aggregate, false),
        input,
        aggregate.outputFields());
  }

  @Test
  void aReplacedEventIsNotTakenForAnOlderOneWithTheSameValue() {
    Recorder collected =
        aggregated(
                new DataWindow.Length(1, List.of(0)),
                PAIR,
                List.of(AggregateCall.of(AggregateKind.COLLECT, 1)))
            .runToEnd(
                List.of(
                    Event.point(1, "a", 1L),
                    Event.point(2, "b", 2L),
                    Event.point(3, "c", 1L),
                    Event.point(4, "c", 3L)));
    assertThat(collected.rows()).last().isEqualTo(List.of(List.of(1L, 2L, 3L)));
  }

  @Test
  void aTimeBatchReportsOnlyItsFirstEmptyBatchAndThenHoldsNothing() {
    Recorder counts =
        aggregated(
                new DataWindow.TimeBatch(5, null),
                PAIR,
                List.of(AggregateCall.of(AggregateKind.COUNT)))
            .runUntilEmpty(List.of(Event.point(1, "a", 1L), Event.point(5, "b", 1L)));
    assertThat(counts.events().stream().map(Harness::show))
        .containsExactly("-6[0]", "+6[2]", "-11[2]", "+11[0]");
  }

  @Test
  void aBatchOfManyRowsIsOneUpdate() {
    Recorder counts =
        aggregated(
                new DataWindow.LengthBatch(5000),
                PAIR,
                List.of(AggregateCall.of(AggregateKind.COUNT)))
            .runToEnd(Collections.nCopies(10_001, Event.point(1, "a", 1L)));
    assertThat(counts.events().stream().map(Harness::show))
        .containsExactly("-1[0]", "+1[5000]", "-1[5000]", "+1[5000]");
  }

  @Test
  void aWindowOfNoSizeIsRefused() {
    assertThatThrownBy(() -> new DataWindow.LengthBatch(0))
        .hasMessage("The size of a length_batch window must be greater than 0, not 0");
  }

  static IntStream lateSeeds() {
    return IntStream.range(0, 3 * NaiveDataWindow.KINDS);
  }

  @ParameterizedTest
  @MethodSource("lateSeeds")
  void aLateEventEntersAsItComes(int seed) {
    Random random = new Random(seed * 7919L);
    DataWindow window = NaiveDataWindow.random(seed % NaiveDataWindow.KINDS, random);
    List<Step> script = new ArrayList<>(Scripts.lateEvents(random, EventModel.POINT, 60));
    List<Scripts.Sent> sent = Scripts.whenDue(script);
    List<Event> events = sent.stream().map(Scripts.Sent::event).toList();
    long until = Scripts.lastCti(script) + 20;
    script.add(new Step.Advance(until));
    List<List<String>> expected = new ArrayList<>();
    for (NaiveDataWindow.Update update :
        NaiveDataWindow.updates(
            window, events, sent.stream().map(Scripts.Sent::due).toList(), until)) {
      expected.add(
          Stream.concat(
                  update.leaving().stream()
                      .map(event -> events.get(event).at(update.time()).asRemoval()),
                  update.entering().stream().map(event -> events.get(event).at(update.time())))
              .map(Harness::show)
              .toList());
    }

    Recorder actual =
        new Harness(new DataWindowSpec(window, Scripts.FIELDS), Scripts.FIELDS, Scripts.FIELDS)
            .run(script);

    assertThat(actual.updates().stream().map(update -> update.stream().map(Harness::show).toList()))
        .as("%s", window)
        .isEqualTo(expected);
  }
}
