package io.sluice.core.time;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.convert.Times;
import io.sluice.core.harness.Recorder;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EventTimeAssignerTest {
  private static final List<Field> FIELDS = List.of(new Field("ts", DataType.DATETIME));

  @ParameterizedTest
  @ValueSource(longs = {500, TimePolicy.OFF})
  void aRestoreChangesNoCti(long idleTimeout) {
    TimePolicy policy =
        new TimePolicy(
            true,
            1,
            0,
            LatePolicy.PASS,
            TimePolicy.OFF,
            idleTimeout,
            EventModel.POINT,
            true,
            idleTimeout);
    EventTimeSpec spec =
        new EventTimeSpec("d", FIELDS, 0, policy, new Times(null, null, ZoneOffset.UTC), true);
    EventTimeAssigner steady = create(spec);
    EventTimeAssigner restored = create(spec);
    Random random = new Random(idleTimeout);
    for (long now = 100_000; now < 160_000; now += random.nextInt(400)) {
      long time = now + (random.nextInt(10) == 0 ? 5000 : -3000);
      boolean hasEvent = random.nextInt(4) == 0;
      byte[] saved = restored.snapshot(0);
      restored = create(spec);
      restored.restore(0, 1, saved);
      for (EventTimeAssigner each : List.of(steady, restored)) {
        if (hasEvent) {
          each.accept(new Batch(Rows.of(FIELDS, List.of(List.of(time))), new long[] {now}));
        }
        each.advance(now);
      }
      assertThat(restored.cti()).isEqualTo(steady.cti());
    }
  }

  private static EventTimeAssigner create(EventTimeSpec spec) {
    Recorder host = new Recorder(FIELDS);
    return spec.create(host, host);
  }
}
