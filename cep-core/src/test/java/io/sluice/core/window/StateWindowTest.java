package io.sluice.core.window;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.AggregateKind;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.harness.Harness;
import io.sluice.core.harness.Recorder;
import io.sluice.core.harness.Scripts;
import io.sluice.core.harness.Step;
import io.sluice.core.harness.Step.Event;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.time.EventModel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StateWindowTest {
  private static final int OPENS = Scripts.FIELDS.size();
  private static final int CLOSES = OPENS + 1;
  private static final List<Field> FIELDS =
      Stream.concat(
              Scripts.FIELDS.stream(),
              Stream.of(
                  new Field("opens", DataType.BOOLEAN), new Field("closes", DataType.BOOLEAN)))
          .toList();

  @Test
  void holdsTheEventsBetweenItsConditions() {
    for (int seed = 0; seed < 16; seed++) {
      Random random = new Random(seed);
      boolean adjoins = seed % 2 == 0;
      List<Integer> partition = seed % 4 < 2 ? List.of() : List.of(Scripts.KEY);
      List<Step> script = new ArrayList<>(Scripts.lateEvents(random, EventModel.POINT, 60));
      script.replaceAll(
          step ->
              step instanceof Event event
                  ? event.with(List.of(random.nextInt(3) == 0, random.nextInt(3) == 0))
                  : step);
      Map<List<Object>, List<Event>> open = new HashMap<>();
      List<List<Object>> rows = new ArrayList<>();
      List<List<Object>> counts = new ArrayList<>();
      for (Scripts.Sent sent : Scripts.whenDue(script)) {
        Event event = sent.event().at(sent.due());
        List<Object> key = event.get(partition);
        List<Event> window = open.get(key);
        if (window != null && !(adjoins && (boolean) event.get(OPENS))) {
          window.add(event);
        } else if ((boolean) event.get(OPENS)) {
          open.put(key, new ArrayList<>(List.of(event)));
        }
        if (window != null && (boolean) event.get(adjoins ? OPENS : CLOSES)) {
          open.values().removeIf(each -> !adjoins && each.equals(window));
          List<Long> bounds = List.of(window.get(0).start(), event.start() + 1);
          List<Event> visible =
              window.stream()
                  .filter(each -> Objects.equals(each.get(Scripts.VISIBLE), true))
                  .toList();
          visible.forEach(each -> rows.add(each.with(bounds).values()));
          if (!visible.isEmpty()) {
            counts.add(Event.of(0, key).with(List.of((long) visible.size())).with(bounds).values());
          }
        }
      }
      Window window =
          new Window.State(OPENS, adjoins ? Window.State.NEXT_OPENING : CLOSES, partition);
      List<AggregateCall> count = List.of(AggregateCall.of(AggregateKind.COUNT));

      assertThat(run(new WindowRowsSpec(window, FIELDS, Scripts.VISIBLE), script)).isEqualTo(rows);
      assertThat(
              run(
                  new WindowAggregateSpec(window, FIELDS, partition, count, Scripts.VISIBLE, false),
                  script))
          .isEqualTo(counts);
    }
  }

  @Test
  void keepsOnlyRunningValuesOfAnAggregate() {
    Operator operator =
        new WindowAggregateSpec(
                new Window.State(0, 1, List.of()),
                FIELDS.subList(OPENS, CLOSES + 1),
                List.of(),
                List.of(AggregateCall.of(AggregateKind.COUNT)))
            .create(new Recorder(List.of()), Receiver.untimed(batch -> {}, () -> {}));
    Rows rows =
        Rows.of(
            FIELDS.subList(OPENS, CLOSES + 1), Collections.nCopies(10_000, List.of(true, false)));

    operator.input(0).accept(new Batch(rows, LongStream.range(0, rows.size()).toArray()));
    operator.input(0).advance(rows.size());

    assertThat(operator.stateBytes()).isBetween(1L, 2_000L);
  }

  private static List<List<Object>> run(WindowSpec spec, List<Step> script) {
    return new Harness(spec, FIELDS, spec.outputFields()).runToEnd(script).rows();
  }
}
