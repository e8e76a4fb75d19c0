package io.sluice.core.result;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.harness.Harness;
import io.sluice.core.harness.Recorder;
import io.sluice.core.harness.Step.Event;
import io.sluice.core.operator.Operator;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EmitEveryTest {
  private static final List<Field> FIELDS =
      List.of(new Field("k", DataType.STRING), new Field("v", DataType.BIGINT));
  private static final EmitEverySpec SPEC = new EmitEverySpec(1000, List.of(0), FIELDS);

  private final Recorder recorder = new Recorder(FIELDS);
  private Operator operator = SPEC.create(recorder, recorder);

  private void send(Event... events) {
    operator.input(0).accept(Harness.batch(FIELDS, List.of(events)));
  }

  private void tick(long now) {
    while (operator.wallDeadline() <= now) {
      operator.onWallClock(now);
    }
  }

  private void restore() {
    Operator restored = SPEC.create(recorder, recorder);
    Harness.move(operator, restored, new Random(1));
    operator = restored;
  }

  @Test
  void eachPeriodGivesTheLatestRowOfEachKey() {
    assertThat(operator.wallDeadline()).isEqualTo(Operator.NO_DEADLINE);
    send(Event.point(1, "a", 1L), Event.point(2, "b", 2L));
    tick(5300);
    send(Event.point(3, "a", 3L));
    restore();
    tick(5999);
    assertThat(recorder.events()).isEmpty();
    assertThat(operator.wallDeadline()).isEqualTo(6000);

    operator.input(0).advance(7);
    tick(6000);
    assertThat(operator.stateBytes()).isZero();
    assertThat(operator.wallDeadline()).isEqualTo(Operator.NO_DEADLINE);

    send(Event.point(8, "a", 4L));
    tick(6000);
    assertThat(operator.wallDeadline()).isEqualTo(7000);
    operator.input(0).finish();
    assertThat(recorder.canonicalUpdates())
        .containsExactly(List.of("+7[a, 3]", "+7[b, 2]"), List.of("+8[a, 4]"));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void aResultWithRemovalsIsRightAtTheEndOfEachPeriod(int seed) {
    Random random = new Random(seed);
    Map<String, Long> result = new HashMap<>();
    Map<Object, Object> shown = new HashMap<>();
    for (long period = 1; period < 30; period++) {
      for (int left = random.nextInt(12); left > 0; left--) {
        String key = "k" + random.nextInt(4);
        if (result.containsKey(key)) {
          send(Event.point(period, key, result.remove(key)).asRemoval());
        }
        if (random.nextInt(4) > 0) {
          result.put(key, (long) random.nextInt(3));
          send(Event.point(period, key, result.get(key)));
        }
        tick(1000 * period);
      }
      if (period % 5 == 0) {
        restore();
      }
      int seen = recorder.events().size();
      tick(1000 * (period + 1));
      for (Event row : recorder.events().subList(seen, recorder.events().size())) {
        if (row.removal()) {
          assertThat(shown.remove(row.get(0))).isEqualTo(row.get(1));
        } else {
          assertThat(shown.put(row.get(0), row.get(1))).isNull();
        }
      }
      assertThat(shown).isEqualTo(result);
    }
  }
}
