package io.sluice.core.window;

import static io.sluice.core.harness.Step.Event.point;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.batch.Batch;
import io.sluice.core.harness.Harness;
import io.sluice.core.harness.Recorder;
import io.sluice.core.harness.Scripts;
import io.sluice.core.harness.Step;
import io.sluice.core.harness.Step.Advance;
import io.sluice.core.harness.Step.Event;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.EventModel;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class WindowEdgeCaseTest {
  private static final List<Field> FIELDS = List.of(new Field("v", DataType.BIGINT));
  private static final long HOUR = 3_600_000;
  private static final long DAY = 24 * HOUR;
  private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

  private static Harness counting(Window window, boolean lifetimes, Integer... keys) {
    WindowSpec spec =
        new WindowAggregateSpec(
            window,
            FIELDS,
            List.of(keys),
            List.of(AggregateCall.of(AggregateKind.COUNT)),
            WindowSpec.ALL_VISIBLE,
            lifetimes);
    return new Harness(spec, FIELDS, spec.outputFields());
  }

  private static long at(String instant) {
    return Instant.parse(instant).toEpochMilli();
  }

  @ParameterizedTest
  @CsvSource({
    "Europe/Berlin, 2024-10-26T22:00:00Z, 25",
    "Europe/Berlin, 2024-03-30T23:00:00Z, 23",
    "America/Sao_Paulo, 2018-11-04T03:00:00Z, 23",
    "America/Havana, 2024-11-03T04:00:00Z, 25",
    "Asia/Kolkata, 2024-01-01T18:30:00Z, 24"
  })
  void daysStartAtLocalMidnight(ZoneId zone, String midnight, long hours) {
    long start = at(midnight);
    long end = start + hours * HOUR;
    List<Event> hourly =
        LongStream.rangeClosed(-1, hours).mapToObj(hour -> point(start + hour * HOUR, 1L)).toList();
    assertThat(counting(new Window.Tumble(DAY, 0, zone), false).runToEnd(hourly).rows())
        .containsExactly(
            List.of(1L, start - DAY, start),
            List.of(hours, start, end),
            List.of(1L, end, end + DAY));
  }

  @ParameterizedTest
  @ValueSource(strings = {"2024-03-29T23:00:00Z", "2024-10-25T22:00:00Z"})
  void windowsAcrossAClockChangeComeOnceAndHoldTheEventsWithinTheirBounds(String from) {
    List<Event> events =
        LongStream.range(0, 200).mapToObj(i -> point(at(from) + i * HOUR / 3, 1L)).toList();
    for (Window window :
        List.of(
            new Window.Cumulate(HOUR / 2, DAY, 0, BERLIN),
            new Window.Hop(HOUR, DAY, 0, BERLIN),
            new Window.Hop(DAY, 2 * DAY, HOUR, BERLIN))) {
      List<List<Object>> rows = counting(window, false).runToEnd(events).rows();
      assertThat(rows)
          .doesNotHaveDuplicates()
          .isNotEmpty()
          .isEqualTo(counting(window, true).runToEnd(events).rows());
      for (List<Object> row : rows) {
        assertThat(row.get(0))
            .isEqualTo(
                events.stream()
                    .filter(
                        event ->
                            event.start() >= (Long) row.get(1) && event.start() < (Long) row.get(2))
                    .count());
      }
    }
  }

  @Test
  void shorterWindowsIgnoreTheZone() {
    assertThat(
            counting(new Window.Tumble(HOUR, 0, ZoneId.of("Asia/Kolkata")), false)
                .runToEnd(List.of(point(5, 1L)))
                .rows())
        .containsExactly(List.of(1L, 0L, HOUR));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aJumpOfCenturiesVisitsNoEmptyWindow(boolean lifetimes) {
    long later = 100_000 * DAY;
    assertThat(
            counting(new Window.Hop(1, 2, 0, ZoneOffset.UTC), lifetimes)
                .runUntilEmpty(List.of(point(0, 1L), point(later, 1L)))
                .rows())
        .containsExactly(
            List.of(1L, -1L, 1L),
            List.of(1L, 0L, 2L),
            List.of(1L, later - 1, later + 1),
            List.of(1L, later, later + 2));
  }

  @Test
  void aWindowLargerThanABatchIsOneUpdate() {
    List<Event> events = LongStream.range(0, 5000).mapToObj(key -> point(1, key)).toList();
    assertThat(counting(new Window.Tumble(10, 0), false, 0).runUntilEmpty(events).updates())
        .singleElement()
        .satisfies(update -> assertThat(update).hasSize(5000));
  }

  @Test
  void tooManyWindowsForOneEventFailTheQuery() {
    long limit = Recorder.MAX_WINDOWS;
    Harness tumble = counting(new Window.Tumble(1, 0), true);
    assertThat(tumble.runToEnd(List.of(point(0, 1L).endingAt(limit))).rows()).hasSize((int) limit);
    List<Runnable> tooMany =
        List.of(
            () -> counting(new Window.Hop(1, limit + 1, 0, ZoneOffset.UTC), false).run(List.of()),
            () ->
                counting(new Window.Cumulate(1, limit + 1, 0, ZoneOffset.UTC), false)
                    .run(List.of()),
            () -> tumble.run(List.of(point(0, 1L).endingAt(limit + 1), new Advance(0))),
            () -> tumble.run(List.of(point(0, 1L).endingAt(Batch.OPEN), new Advance(1000 * DAY))));
    for (Runnable run : tooMany) {
      assertThatThrownBy(run::run)
          .isInstanceOf(SluiceException.class)
          .hasMessageContaining("--max-windows-per-event");
    }
  }

  @Test
  void aSlidingWindowThatEndsAtTheEpochIsNoSpecialCase() {
    List<Step> script = List.of(point(-9, 1L), new Advance(-8), point(0, 1L));
    assertThat(counting(new Window.Sliding(5), false).runToEnd(script).rows())
        .containsExactly(List.of(1L, -14L, -9L), List.of(1L, -5L, 0L));
  }

  @Test
  void aSizeOfZeroIsRefused() {
    assertThatThrownBy(() -> new Window.Tumble(0, 0))
        .hasMessage("A window's size must be positive, not 0");
  }

  @Test
  void anEndEdgeWhoseStartWasNeverSeenClosesNothing() {
    List<Event> edges =
        List.of(
            point(1, 1L).endingAt(Batch.OPEN), point(3, 1L).closing(77), point(5, 1L).closing(0));
    assertThat(counting(new Window.Snapshot(), true).runToEnd(edges).rows())
        .containsExactly(List.of(1L, 1L, 5L));
  }

  @ParameterizedTest
  @EnumSource(WindowPropertyTest.Kind.class)
  void retimedResultsStartAtTheirBoundAndNeverBeforeTheCti(WindowPropertyTest.Kind kind) {
    Random random = new Random(kind.name().hashCode());
    for (int round = 0; round < 10; round++) {
      Window window = kind.random(random);
      if (window instanceof Window.Session session
          && session.longest() == Window.Session.UNLIMITED) {
        window =
            new Window.Session(List.of(), session.gap(), session.longest(), session.atMultiples());
      }
      WindowSpec spec = new WindowAggregateSpec(window, Scripts.FIELDS, List.of(), List.of());
      RetimeSpec.Bound bound = round % 2 == 0 ? RetimeSpec.Bound.START : RetimeSpec.Bound.END;
      int column = round % 2;
      Recorder recorder = new Recorder(spec.outputFields());
      Operator retime = new RetimeSpec(column, bound, window).create(recorder, recorder);
      Receiver input = spec.create(recorder, retime.input(0)).input(0);
      List<Step> script = Scripts.events(random, EventModel.POINT, 100);
      for (Step step : script) {
        if (step instanceof Event event) {
          input.accept(Harness.batch(Scripts.FIELDS, List.of(event)));
        } else {
          input.advance(((Advance) step).cti());
        }
      }
      assertThat(recorder.events())
          .isNotEmpty()
          .allMatch(event -> event.get(column).equals(event.start()));
      assertThat(recorder.cti()).isGreaterThan(Scripts.inTimeOrder(script).get(0).start());
      assertThat(retime.inputCtiFor(recorder.cti() + 1))
          .isGreaterThanOrEqualTo(Scripts.lastCti(script));
    }
  }

  @Test
  void partitionedSessionsCannotBeRetimedByTheirStart() {
    Window sessions = new Window.Session(List.of(0), 5, Window.Session.UNLIMITED);
    assertThatThrownBy(() -> new RetimeSpec(0, RetimeSpec.Bound.START, sessions))
        .hasMessageContaining("use window_end");
  }
}
