package io.sluice.core.datawindow;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.harness.Harness;
import io.sluice.core.harness.Recorder;
import io.sluice.core.harness.Scripts;
import io.sluice.core.harness.Step;
import io.sluice.core.harness.Step.Event;
import io.sluice.core.operator.Operator;
import io.sluice.core.ranking.SortKey;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.time.EventModel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The data windows that are made of rules, and time_length_batch, against plain lists. */
class IntersectionTest {
  private static final int TIME = Scripts.WHOLE;

  @Test
  void holdsWhatEveryRuleHolds() {
    for (int seed = 0; seed < 60; seed++) {
      Random random = new Random(seed);
      List<RetentionRule> rules = new ArrayList<>(List.of(rule(seed % 7, random)));
      while (random.nextBoolean()) {
        rules.add(rule(random.nextInt(7), random));
      }
      List<Integer> keys = random.nextBoolean() ? List.of() : List.of(Scripts.PART);
      List<Step> script = Scripts.lateEvents(random, EventModel.POINT, 40);
      NaiveIntersection naive = new NaiveIntersection(rules, keys);
      Scripts.whenDue(script).stream()
          .filter(sent -> sent.due() <= Scripts.lastCti(script))
          .forEach(naive::take);
      naive.expire(Scripts.lastCti(script));

      Recorder result = run(new DataWindow.Intersection(rules, keys), script);

      assertThat(result.canonicalUpdates())
          .as("seed %d", seed)
          .isEqualTo(naive.updates.stream().map(Harness::canonical).toList());
      assertThat(result.errors()).hasSize(naive.errors);
    }
  }

  @Test
  void releasesABatchByTimeOrByLength() {
    for (int seed = 0; seed < 15; seed++) {
      Random random = new Random(seed);
      DataWindow.TimeLengthBatch window =
          new DataWindow.TimeLengthBatch(1L + random.nextInt(8), 1L + random.nextInt(4));
      List<Step> script = Scripts.lateEvents(random, EventModel.POINT, 40);
      List<List<Event>> updates = new ArrayList<>();
      List<Event> held = new ArrayList<>();
      List<Event> next = new ArrayList<>();
      LongConsumer release =
          time -> {
            updates.add(
                Stream.concat(
                        held.stream().map(event -> event.at(time).asRemoval()),
                        next.stream().map(event -> event.at(time)))
                    .toList());
            held.clear();
            held.addAll(next);
            next.clear();
          };
      List<Scripts.Sent> events = Scripts.whenDue(script);
      long timer = Long.MIN_VALUE;
      for (long now = events.get(0).due(); now <= Scripts.lastCti(script); now++) {
        if (now == timer && held.size() + next.size() > 0) {
          release.accept(now);
          timer = now + window.millis();
        }
        for (Scripts.Sent sent : events) {
          if (sent.due() == now && now - sent.event().start() < window.millis()) {
            next.add(sent.event());
            timer = timer <= now ? now + window.millis() : timer;
            if (next.size() == window.size()) {
              release.accept(now);
              timer = now + window.millis();
            }
          }
        }
      }

      assertThat(run(window, script).updates()).as("seed %d", seed).isEqualTo(updates);
    }
  }

  @Test
  void eachGroupHasTheBatchesOfAStreamOfItsOwn() {
    for (int seed = 0; seed < 24; seed++) {
      Random random = new Random(seed);
      long size = 2L + random.nextInt(5);
      DataWindow batch =
          List.of(
                  new DataWindow.LengthBatch(size),
                  new DataWindow.TimeBatch(size, null),
                  new DataWindow.TimeBatch(size, 3L),
                  new DataWindow.TimeLengthBatch(size, 2))
              .get(seed % 4);
      List<Step> script = Scripts.lateEvents(random, EventModel.POINT, 40);
      List<Event> expected = new ArrayList<>();
      Scripts.whenDue(script).stream()
          .map(sent -> sent.event().get(List.of(Scripts.PART)))
          .distinct()
          .forEach(
              key ->
                  expected.addAll(
                      run(batch, script.stream().filter(step -> isFor(key, step)).toList())
                          .events()));
      DataWindow grouped =
          new DataWindow.Intersection(
              List.of(new RetentionRule.Batched(batch)), List.of(Scripts.PART));

      assertThat(alone(run(grouped, script).events()))
          .as("seed %d", seed)
          .isEqualTo(alone(expected));
    }
  }

  @Test
  void anEventLeavesWithThePreviousValuesThatItEnteredWith() {
    for (int seed = 0; seed < 28; seed++) {
      Random random = new Random(seed);
      List<RetentionRule> rules = new ArrayList<>(List.of(rule(seed % 7, random)));
      if (seed % 2 == 0) {
        rules.add(new RetentionRule.Batched(new DataWindow.TimeLengthBatch(6, 3)));
      }
      DataWindow window =
          new DataWindow.Intersection(
              rules,
              List.of(Scripts.PART),
              List.of(new DataWindow.Previous(1 + random.nextInt(2), Scripts.WHOLE)));
      List<Event> held = new ArrayList<>();

      for (Event row : run(window, Scripts.lateEvents(random, EventModel.POINT, 40)).events()) {
        Event entered = Event.point(0, row.values().toArray());
        assertThat(row.removal() ? held.remove(entered) : held.add(entered))
            .as("seed %d", seed)
            .isTrue();
      }
    }
  }

  private static boolean isFor(List<?> key, Step step) {
    return !(step instanceof Event event) || event.get(List.of(Scripts.PART)).equals(key);
  }

  private static List<String> alone(List<Event> rows) {
    return Harness.canonical(rows.stream().map(row -> row.continuing(false)).toList());
  }

  @Test
  void oneTaskTakesOverTheGroupsOfTwo() {
    List<Field> fields = List.of(new Field("key", DataType.BIGINT));
    for (RetentionRule rule :
        List.of(
            new RetentionRule.Period(5),
            new RetentionRule.Batched(new DataWindow.TimeBatch(5, 0L)))) {
      DataWindowSpec spec =
          new DataWindowSpec(new DataWindow.Intersection(List.of(rule), List.of(0)), fields);
      Recorder result = new Recorder(fields);
      Operator both = spec.create(result, result);
      for (long key = 0; key < 2; key++) {
        Recorder earlier = new Recorder(fields);
        Operator task = spec.create(earlier, earlier);
        task.input(0).accept(Harness.batch(fields, List.of(Event.point(1, key))));
        task.input(0).advance(1);
        Harness.move(task, both, new Random(key));
      }
      both.input(0).advance(100);
      assertThat(
              result.events().stream().filter(Event::removal).map(event -> event.values().get(0)))
          .as(spec.explain())
          .containsExactlyInAnyOrder(0L, 1L);
    }
  }

  private static Recorder run(DataWindow window, List<Step> script) {
    return new Harness(new DataWindowSpec(window, Scripts.FIELDS), Scripts.FIELDS, Scripts.FIELDS)
        .run(script);
  }

  private static RetentionRule rule(int kind, Random random) {
    long size = 2L + random.nextInt(4);
    return switch (kind) {
      case 0 -> new RetentionRule.Last(size, List.of());
      case 1 -> new RetentionRule.Last(1, List.of(Scripts.KEY));
      case 2 -> new RetentionRule.First(size, List.of());
      case 3 -> new RetentionRule.First(1, List.of(Scripts.KEY));
      case 4 -> new RetentionRule.Period(3 * size);
      case 5 -> new RetentionRule.ColumnPeriod(TIME, size);
      default ->
          new RetentionRule.Sorted(
              size,
              List.of(new SortKey(Scripts.WHOLE, random.nextBoolean(), random.nextBoolean())));
    };
  }

  private static final class NaiveIntersection {
    private final List<RetentionRule> rules;
    private final List<Integer> keys;
    private final long period;
    private final List<Event> held = new ArrayList<>();
    private final List<List<Event>> updates = new ArrayList<>();
    private int errors;

    NaiveIntersection(List<RetentionRule> rules, List<Integer> keys) {
      this.rules = rules;
      this.keys = keys;
      period =
          rules.stream()
              .mapToLong(rule -> rule instanceof RetentionRule.Period time ? time.millis() : 9999)
              .min()
              .orElseThrow();
    }

    void expire(long until) {
      for (long start : held.stream().map(Event::start).distinct().sorted().toList()) {
        if (start + period <= until) {
          updates.add(
              held.stream()
                  .filter(event -> event.start() == start)
                  .map(event -> event.at(start + period).asRemoval())
                  .toList());
          held.removeIf(event -> event.start() == start);
        }
      }
    }

    void take(Scripts.Sent sent) {
      expire(sent.due());
      Event event = sent.event();
      if (sent.due() - event.start() >= period
          || rules.stream().anyMatch(rule -> isOvertaken(rule, event))) {
        errors++;
        return;
      }
      for (RetentionRule rule : rules) {
        if (rule instanceof RetentionRule.ColumnPeriod && event.get(TIME) == null) {
          errors++;
          return;
        }
        if (rule instanceof RetentionRule.First first
            && peers(rule, event).size() == first.size()) {
          return;
        }
      }
      held.add(event);
      List<Event> leaving =
          rules.stream().flatMap(rule -> surplus(rule, event)).distinct().toList();
      held.removeAll(leaving);
      updates.add(
          Stream.concat(Stream.of(event), leaving.stream().map(Event::asRemoval))
              .map(row -> row.at(sent.due()))
              .toList());
    }

    private boolean isOvertaken(RetentionRule rule, Event event) {
      return rule instanceof RetentionRule.Last last
          && last.size() == 1
          && peers(rule, event).stream().anyMatch(other -> other.start() > event.start());
    }

    private Stream<Event> surplus(RetentionRule rule, Event event) {
      List<Event> peers = peers(rule, event);
      if (rule instanceof RetentionRule.ColumnPeriod timed) {
        return peers.stream()
            .filter(other -> (long) other.get(TIME) + timed.millis() <= (long) event.get(TIME));
      }
      if (rule instanceof RetentionRule.Sorted sorted) {
        SortKey key = sorted.order().get(0);
        Collections.reverse(peers);
        peers.sort((left, right) -> key.compare(left.get(key.column()), right.get(key.column())));
        return peers.stream().skip(sorted.size());
      }
      return rule instanceof RetentionRule.Last last
          ? peers.stream().limit(Math.max(0, peers.size() - last.size()))
          : Stream.empty();
    }

    private List<Event> peers(RetentionRule rule, Event event) {
      return held.stream()
          .filter(other -> other.get(keys).equals(event.get(keys)))
          .filter(other -> other.get(rule.keys()).equals(event.get(rule.keys())))
          .collect(Collectors.toCollection(ArrayList::new));
    }
  }
}
