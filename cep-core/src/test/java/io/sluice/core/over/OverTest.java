package io.sluice.core.over;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.harness.Harness;
import io.sluice.core.harness.NaiveAggregates;
import io.sluice.core.harness.Recorder;
import io.sluice.core.harness.Scripts;
import io.sluice.core.harness.Step;
import io.sluice.core.harness.Step.Event;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.operator.Operator;
import io.sluice.core.ranking.DeduplicateSpec;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.time.EventModel;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** OVER and deduplication against a naive recomputation. */
class OverTest {
  static IntStream seeds() {
    return IntStream.range(0, 100);
  }

  private static OverFrame randomFrame(Random random, boolean boundedRange) {
    long to = random.nextInt(3) == 0 ? random.nextInt(4) : 0;
    boolean unbounded = !boundedRange && random.nextInt(4) == 0;
    return new OverFrame(
        boundedRange || random.nextInt(3) == 0,
        unbounded ? OverFrame.UNBOUNDED : to + random.nextInt(12),
        to);
  }

  /** The events of the same key since it was last forgotten, up to and with its ties. */
  private static List<Event> history(List<Event> events, int index, List<Integer> key, long ttl) {
    List<Event> history = new ArrayList<>();
    Event current = events.get(index);
    for (Event event : events) {
      if (event.start() <= current.start() && event.get(key).equals(current.get(key))) {
        if (!history.isEmpty() && event.start() - history.get(history.size() - 1).start() >= ttl) {
          history.clear();
        }
        history.add(event);
      }
    }
    return history;
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void overAgreesWithRecomputation(int seed) {
    Random random = new Random(seed * 7919L);
    boolean boundedRange = seed % 4 == 0;
    List<OverCall> calls = new ArrayList<>();
    // One frame that ends at the current row has an operator of its own.
    boolean oneFrame = seed >= 40;
    OverFrame frame =
        oneFrame
            ? new OverFrame(seed % 2 == 0, random.nextInt(12), 0)
            : randomFrame(random, boundedRange);
    for (AggregateCall call : NaiveAggregates.randomCalls(random, true)) {
      frame = !oneFrame && random.nextInt(3) == 0 ? randomFrame(random, boundedRange) : frame;
      calls.add(new OverCall.Aggregate(call, frame));
    }
    if (!boundedRange && !oneFrame) {
      int fallback = random.nextBoolean() ? Scripts.PART : OverCall.Lag.NO_DEFAULT;
      calls.add(
          random.nextInt(6),
          new OverCall.Lag(Scripts.WHOLE, random.nextInt(4), fallback, random.nextBoolean()));
    }
    if (seed % 4 == 3) {
      // Calls that all look a few rows back have an operator of their own.
      calls.removeIf(OverCall.Aggregate.class::isInstance);
      calls.add(
          new OverCall.Lag(
              Scripts.MONEY, 1 + random.nextInt(8), OverCall.Lag.NO_DEFAULT, random.nextBoolean()));
    }
    long ttl = seed % 4 == 1 ? 8 : StateTtl.FOREVER;
    OverSpec spec =
        new OverSpec(
            Scripts.FIELDS, List.of(Scripts.KEY).subList(0, random.nextInt(2)), calls, ttl);
    List<Step> script = Scripts.events(random, EventModel.POINT, 70);
    List<Event> events = Scripts.inTimeOrder(script);
    List<String> expected = new ArrayList<>();
    for (int i = 0; i < events.size(); i++) {
      Event event = events.get(i);
      List<Event> history = history(events, i, spec.partition(), ttl);
      expected.add(
          Harness.show(
              event.with(calls.stream().map(call -> naive(call, history, event)).toList())));
    }
    Harness harness =
        new Harness(spec, spec.input(), spec.outputFields())
            .withTwin((context, output) -> new OverOperator(spec, context, output))
            .keepingIdleKeys(boundedRange ? 64 << 10 : 0);
    Recorder actual = seed % 4 < 2 ? harness.runUntilEmpty(script) : harness.runToEnd(script);
    assertThat(actual.events().stream().map(Harness::show)).as(spec.explain()).isEqualTo(expected);
    assertThat(actual.updates()).hasSameSizeAs(events);

    boolean waitsForTies =
        calls.stream()
            .anyMatch(call -> call instanceof OverCall.Aggregate each && each.frame().range());
    long released = Scripts.lastCti(script) - (waitsForTies ? 1 : 0);
    assertThat(harness.run(script).events())
        .hasSize((int) events.stream().filter(event -> event.start() <= released).count());
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void overTakesLateEventsThatAreInOrderForTheirKey(int seed) {
    Random random = new Random(seed * 104729L);
    List<OverCall> calls = new ArrayList<>();
    OverFrame frame =
        seed % 4 == 1 ? OverFrame.rows(random.nextInt(6)) : randomFrame(random, seed % 4 == 0);
    if (seed % 4 == 3) {
      calls.add(
          new OverCall.Lag(
              Scripts.MONEY, 1 + random.nextInt(3), OverCall.Lag.NO_DEFAULT, random.nextBoolean()));
    } else {
      NaiveAggregates.randomCalls(random, true)
          .forEach(call -> calls.add(new OverCall.Aggregate(call, frame)));
    }
    boolean ties = seed % 4 != 3 && frame.range();
    OverSpec spec =
        new OverSpec(
            Scripts.FIELDS,
            List.of(Scripts.KEY).subList(0, Math.min(1, random.nextInt(4))),
            calls,
            StateTtl.FOREVER);
    List<Step> script = Scripts.lateEvents(random, EventModel.POINT, 70);
    List<Scripts.Sent> sent = new ArrayList<>(Scripts.sent(script));
    sent.sort(Comparator.comparingLong(each -> each.due() - (ties && each.isLate() ? 1 : 0)));
    List<Event> taken = new ArrayList<>();
    for (Scripts.Sent each : sent) {
      long least = each.event().start() + (ties ? 0 : 1);
      if (!each.isLate()
          || taken.stream()
              .noneMatch(
                  other ->
                      other.start() >= least
                          && other
                              .get(spec.partition())
                              .equals(each.event().get(spec.partition())))) {
        taken.add(each.event());
      }
    }
    List<String> expected = new ArrayList<>();
    for (int i = 0; i < taken.size(); i++) {
      Event event = taken.get(i);
      List<Event> history = history(taken, i, spec.partition(), StateTtl.FOREVER);
      expected.add(
          Harness.show(
              event.with(calls.stream().map(call -> naive(call, history, event)).toList())));
    }

    Recorder actual =
        new Harness(spec, spec.input(), spec.outputFields())
            .withTwin((context, output) -> new OverOperator(spec, context, output))
            .runToEnd(script);

    assertThat(actual.events().stream().map(Harness::show)).as(spec.explain()).isEqualTo(expected);
    assertThat(actual.errors()).hasSize(sent.size() - taken.size());
  }

  @Test
  void keysThatNeverReturnDoNotPileUpAndNoFrameIsGivenInPart() {
    List<Field> fields = List.of(new Field("k", DataType.BIGINT));
    OverSpec spec =
        new OverSpec(
            fields,
            List.of(0),
            List.of(
                new OverCall.Aggregate(AggregateCall.of(AggregateKind.COUNT), OverFrame.range(10))),
            StateTtl.FOREVER);
    Recorder recorder = new Recorder(spec.outputFields());
    Operator over = spec.create(recorder, recorder);
    long[] bytes = new long[2];
    for (long first = 0; first < 80_000; first += 1000) {
      over.input(0)
          .accept(
              Harness.batch(
                  fields,
                  LongStream.range(first, first + 1000)
                      .mapToObj(key -> Event.point(key, key))
                      .toList()));
      over.input(0).advance(first + 1000);
      bytes[(int) (first / 40_000)] = over.stateBytes();
    }
    over.input(0)
        .accept(
            Harness.batch(fields, List.of(Event.point(5, 0L), Event.point(70_005, 70_000L)))
                .behind(80_000));

    assertThat(bytes[1]).isEqualTo(bytes[0]);
    assertThat(recorder.errors()).singleElement().asString().contains("is late", "[0]");
    assertThat(recorder.rows()).hasSize(80_001).last().isEqualTo(List.of(70_000L, 2L));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void deduplicationLetsNoOlderEventReplaceANewerOne(int seed) {
    DeduplicateSpec spec =
        new DeduplicateSpec(
            Scripts.FIELDS, List.of(Scripts.KEY, Scripts.PART), seed % 2 == 0, StateTtl.FOREVER);
    List<Step> script = Scripts.lateEvents(new Random(seed * 7919L), EventModel.POINT, 70);
    Map<List<Object>, Event> kept = new HashMap<>();
    List<List<Event>> expected = new ArrayList<>();
    int lost = 0;
    for (Scripts.Sent each : Scripts.whenDue(script)) {
      Event event = each.event();
      Event before = kept.putIfAbsent(event.get(spec.keys()), event);
      if (before == null) {
        expected.add(List.of(spec.keepLast() ? event.at(each.due()) : event));
      } else if (event.start() < before.start()) {
        lost++;
      } else if (spec.keepLast()) {
        kept.put(event.get(spec.keys()), event);
        expected.add(List.of(before.at(each.due()).asRemoval(), event.at(each.due())));
      }
    }

    Recorder actual = new Harness(spec, spec.input(), spec.input()).runToEnd(script);

    assertThat(actual.updates()).isEqualTo(expected);
    assertThat(actual.errors()).hasSize(lost);
  }

  private static Object naive(OverCall call, List<Event> history, Event current) {
    int position = history.indexOf(current);
    if (call instanceof OverCall.Lag lag) {
      List<Event> counted = new ArrayList<>(history.subList(0, position));
      counted.removeIf(event -> lag.ignoreNulls() && event.get(lag.column()) == null);
      counted.add(current);
      int index = counted.size() - 1 - (int) lag.offset();
      if (index >= 0) {
        return counted.get(index).get(lag.column());
      }
      return lag.defaultColumn() == OverCall.Lag.NO_DEFAULT
          ? null
          : current.get(lag.defaultColumn());
    }
    OverCall.Aggregate aggregate = (OverCall.Aggregate) call;
    OverFrame frame = aggregate.frame();
    List<Event> inFrame = new ArrayList<>();
    for (int i = 0; i < history.size(); i++) {
      long distance = frame.range() ? current.start() - history.get(i).start() : position - i;
      if (distance >= frame.to() && distance <= frame.from()) {
        inFrame.add(history.get(i));
      }
    }
    return NaiveAggregates.result(aggregate.call(), inFrame);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void deduplicationAgreesWithRecomputation(int seed) {
    long ttl = seed % 4 < 2 ? 6 : StateTtl.FOREVER;
    DeduplicateSpec spec =
        new DeduplicateSpec(Scripts.FIELDS, List.of(Scripts.KEY, Scripts.PART), seed % 2 == 0, ttl);
    List<Step> script = Scripts.events(new Random(seed * 7919L), EventModel.POINT, 70);
    List<Event> events = Scripts.inTimeOrder(script);
    List<List<Event>> expected = new ArrayList<>();
    for (int i = 0; i < events.size(); i++) {
      Event event = events.get(i);
      List<Event> history = history(events, i, spec.keys(), ttl);
      int position = history.indexOf(event);
      if (position == 0) {
        expected.add(List.of(event));
      } else if (spec.keepLast()) {
        expected.add(List.of(history.get(position - 1).at(event.start()).asRemoval(), event));
      }
    }
    Harness harness = new Harness(spec, spec.input(), spec.input());
    assertThat(
            (ttl == StateTtl.FOREVER ? harness.runToEnd(script) : harness.runUntilEmpty(script))
                .updates())
        .isEqualTo(expected);
  }
}
