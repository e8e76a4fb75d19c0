package io.sluice.core.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.harness.Harness;
import io.sluice.core.harness.Recorder;
import io.sluice.core.harness.Step;
import io.sluice.core.harness.Step.Event;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.operator.Operator;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class AsofJoinTest {
  private static final List<Field> FIELDS =
      List.of(new Field("k", DataType.BIGINT), new Field("id", DataType.BIGINT));

  static IntStream seeds() {
    return IntStream.range(0, 40);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void agreesWithASearchOfAllEvents(int seed) {
    Random random = new Random(seed * 7919L);
    boolean expires = seed % 4 == 0;
    List<Integer> key = seed % 7 == 0 ? List.of() : List.of(0);
    Join.Type type = random.nextBoolean() ? Join.Type.LEFT : Join.Type.INNER;
    AsofJoinSpec spec =
        new AsofJoinSpec(
            new Join(type, FIELDS, FIELDS, key, key, null),
            seed % 5 == 0 ? random.nextInt(-4, 5) : random.nextInt(2),
            expires ? 6 : StateTtl.FOREVER);
    List<Step> script = script(random, expires ? 0 : 8);
    Search expected = new Search(spec, script);

    Harness harness = new Harness(spec, 2, FIELDS, spec.join().outputFields()).withUnevenPorts();
    Recorder actual = expires ? harness.runUntilEmpty(script) : harness.runToEnd(script);

    assertThat(expected.rows).isNotEmpty();
    assertThat(Harness.canonical(actual.events())).isEqualTo(Harness.canonical(expected.rows));
    assertThat(actual.errors()).hasSize(expected.reported);
  }

  @Test
  void aKeyHoldsOneRowHoweverManyEventsItHas() {
    AsofJoinSpec spec =
        new AsofJoinSpec(
            new Join(Join.Type.LEFT, FIELDS, FIELDS, List.of(0), List.of(0), null),
            0,
            StateTtl.FOREVER);
    Recorder recorder = new Recorder(spec.join().outputFields());
    Operator join = spec.create(recorder, recorder);
    Set<Long> sizes = new HashSet<>();
    for (long time = 0; time < 1000; time++) {
      for (int port = 0; port < 2; port++) {
        join.input(port).accept(Harness.batch(FIELDS, List.of(Event.point(time, 1L, time))));
        join.input(port).advance(time + 1);
      }
      sizes.add(join.stateBytes());
    }

    assertThat(sizes).hasSize(1);
    assertThat(recorder.rows()).hasSize(1000).allMatch(row -> row.get(1).equals(row.get(3)));
  }

  /** Runs of each input's events, with many ties, and up to {@code lateness} behind its CTI. */
  private static List<Step> script(Random random, int lateness) {
    List<Step> script = new ArrayList<>();
    long[] ctis = {0, 0};
    for (int port = 0; port < 2; port++) {
      script.addAll(List.of(new Step.Port(port), new Step.Advance(0)));
    }
    for (long id = 0; id < 200; ) {
      int port = random.nextInt(2);
      script.add(new Step.Port(port));
      for (int run = random.nextInt(8); run >= 0; run--) {
        Long key = random.nextInt(10) == 0 ? null : Long.valueOf(random.nextInt(4));
        script.add(Event.point(ctis[port] + random.nextInt(-lateness, 6), key, id++));
        if (random.nextBoolean()) {
          ctis[port] += random.nextInt(1, ctis[port] < ctis[1 - port] ? 5 : 3);
          script.add(new Step.Advance(ctis[port]));
        }
      }
    }
    return script;
  }

  /** Keeps every event, and decides each left one as soon as the CTIs allow. */
  private static final class Search {
    final List<Event> rows = new ArrayList<>();
    int reported;
    private final AsofJoinSpec spec;
    private final long[] ctis = {-1000, -1000};
    private final List<Event> waiting = new ArrayList<>();
    private final List<Event> given = new ArrayList<>();
    private final List<Event> right = new ArrayList<>();

    Search(AsofJoinSpec spec, List<Step> script) {
      this.spec = spec;
      int port = 0;
      for (Step step : script) {
        if (step instanceof Step.Port next) {
          port = next.number();
        } else if (step instanceof Step.Advance advance) {
          ctis[port] = advance.cti();
        } else {
          take(port, (Event) step);
        }
        giveThrough(Math.min(ctis[0], ctis[1] + spec.gap() - 1));
      }
      giveThrough(Long.MAX_VALUE);
    }

    private void take(int port, Event event) {
      if (port == 1) {
        right.add(event);
        reported += sameKey(given, event).anyMatch(left -> left.start() >= place(event)) ? 1 : 0;
      } else if (sameKey(right, event)
          .anyMatch(
              other ->
                  place(other) > event.start()
                      && place(other) <= ctis[0]
                      && other.start() <= ctis[1])) {
        reported++;
      } else {
        waiting.add(event);
      }
    }

    private void giveThrough(long time) {
      waiting.sort(Comparator.comparingLong(Event::start));
      while (!waiting.isEmpty() && waiting.get(0).start() <= time) {
        Event left = waiting.remove(0);
        given.add(left);
        Optional<Event> partner =
            sameKey(right, left)
                .filter(other -> place(other) <= left.start())
                .reduce((one, later) -> later.start() >= one.start() ? later : one)
                .filter(other -> isRemembered(other, left));
        if (partner.isPresent() || spec.join().type() == Join.Type.LEFT) {
          rows.add(left.with(partner.map(Event::values).orElse(Arrays.asList(null, null))));
        }
      }
    }

    private boolean isRemembered(Event partner, Event left) {
      long used = place(partner);
      for (Event use : sameKey(given, left).toList()) {
        if (use.start() - used >= spec.ttl()) {
          return false;
        }
        used = Math.max(used, use.start());
      }
      return true;
    }

    private long place(Event ofRight) {
      return ofRight.start() + spec.gap();
    }

    private Stream<Event> sameKey(List<Event> events, Event event) {
      return events.stream()
          .filter(
              other ->
                  spec.join().leftKeys().isEmpty()
                      || (other.get(0) != null && other.get(0).equals(event.get(0))));
    }
  }
}
