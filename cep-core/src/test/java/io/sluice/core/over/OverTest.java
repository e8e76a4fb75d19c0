package io.sluice.core.over;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.harness.Harness;
import io.sluice.core.harness.NaiveAggregates;
import io.sluice.core.harness.Recorder;
import io.sluice.core.harness.Scripts;
import io.sluice.core.harness.Step;
import io.sluice.core.harness.Step.Event;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.ranking.DeduplicateSpec;
import io.sluice.core.time.EventModel;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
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
            .withTwin((context, output) -> new OverOperator(spec, context, output));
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
