package io.sluice.core.time;

import static io.sluice.core.time.Moment.at;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The gate of a live source, under clocks that the test moves. */
class LiveGateTest {
  private static final long OFF = TimePolicy.OFF;
  private static final long DAY = 86_400_000;
  private static final long T = 1000 * DAY;
  private static final List<Field> FIELDS = List.of(new Field("ts", DataType.DATETIME));

  private static TimeGate live(long idleTimeout) {
    return live(idleTimeout, 0);
  }

  private static TimeGate live(long idleTimeout, long delay) {
    return new TimeGate(
        new TimePolicy(
            true,
            1,
            delay,
            LatePolicy.PASS,
            DAY,
            idleTimeout,
            EventModel.POINT,
            true,
            idleTimeout == OFF ? 10_000 : idleTimeout),
        EdgeRules.NONE);
  }

  private static Admission admit(TimeGate gate, String partition, Moment now, long... times) {
    Rows rows = Rows.of(FIELDS, Arrays.stream(times).mapToObj(List::of).toList());
    return gate.admit(rows, (LongColumn) rows.column(0), null, unused -> partition, now);
  }

  /** Ticks as a feed does, and gives the time at which the CTI is reached, or NEVER. */
  private static long await(TimeGate gate, long cti, long from) {
    long now = from;
    for (int ticks = 0; gate.cti() < cti; ticks++) {
      assertThat(ticks).isLessThan(5);
      now = Math.max(now, gate.dueAt(cti, at(now)));
      if (now == TimeGate.NEVER) {
        break;
      }
      gate.tick(at(now));
    }
    return now;
  }

  @ParameterizedTest
  @CsvSource({"5000, 0", "5000, 300", "80000000, 20000"})
  void aFastClockMakesNobodyLate(long lead, long latency) {
    Random random = new Random(lead + latency);
    TimeGate gate = live(OFF);
    admit(gate, "", at(T), T - latency);
    for (long now = T; now < T + 3000; now += random.nextInt(20)) {
      gate.tick(at(now));
      assertThat(admit(gate, "", at(now), now + lead, now - latency).late()).isEmpty();
      assertThat(gate.cti()).isEqualTo(now - latency);
    }
  }

  @Test
  void anEventFromTheFutureWaitsForItsTimeAlsoAcrossARestore() {
    TimeGate first = live(OFF);
    assertThat(admit(first, "", at(T), T - 10, T + 120_000).cti()).isEqualTo(T - 10);
    TimeGate gate = live(OFF);
    gate.restore(first.snapshot());
    assertThat(gate.dependsOnClock()).isTrue();
    assertThat(await(gate, T + 60_000, T)).isEqualTo(T + 61_000);
    assertThat(await(gate, T + 120_001, T + 61_000)).isEqualTo(TimeGate.NEVER);
    assertThat(gate.cti()).isEqualTo(T + 120_000);
    assertThat(gate.dependsOnClock()).isFalse();
  }

  @Test
  void onASlowGatewayTheCtiFollowsItsClockThoughOneDeviceIsFarBehind() {
    TimeGate gate = live(OFF);
    for (long now = T; now <= T + 3000; now += 100) {
      assertThat(admit(gate, "", at(now), now + 120_000, now - 3_600_000).rejected()).isEmpty();
    }
    assertThat(gate.cti()).isEqualTo(T + 2000);
  }

  @Test
  void aFastClockDoesNotOvertakeABacklog() {
    TimeGate gate = live(OFF);
    admit(gate, "", at(T), T, T + DAY);
    gate.setConnected(false, at(T));
    long back = T + 3_600_000;
    assertThat(gate.tick(at(back))).isEqualTo(T);
    gate.setConnected(true, at(back));
    for (long step = 1; step < 3600; step++) {
      assertThat(
              admit(gate, "", at(back + step), T + DAY + 1000 * step - 3_600_000, T + 1000 * step)
                  .late())
          .isEmpty();
    }
  }

  @Test
  void aPartitionIsPassedOverOnlyWhileItIsCaughtUpAndSilent() {
    TimeGate gate = live(OFF);
    gate.setPartitions(Set.of("a", "b", "c"));
    gate.setBehind(Set.of("c"), at(T));
    admit(gate, "a", at(T), 500);
    assertThat(await(gate, 500, T)).isEqualTo(TimeGate.NEVER);
    assertThat(gate.silentAt()).isEqualTo(TimeGate.NEVER);
    gate.setBehind(Set.of(), at(T + 60_000));
    assertThat(await(gate, 500, T + 60_000)).isEqualTo(T + 70_000);
    assertThat(gate.silentAt()).isEqualTo(T + 70_000);
    assertThat(admit(gate, "a", at(T + 71_000), 900).cti()).isEqualTo(900);

    gate.setConnected(false, at(T + 72_000));
    gate.setConnected(true, at(T + 99_000));
    assertThat(admit(gate, "a", at(T + 99_000), 2000).cti()).isEqualTo(900);
  }

  @Test
  void aPartitionThatHasOnlyAFastClockHoldsNothingBack() {
    TimeGate gate = live(OFF);
    gate.setPartitions(Set.of("a", "b"));
    admit(gate, "a", at(T), T - 50);
    assertThat(admit(gate, "b", at(T), T + 5000).cti()).isEqualTo(T - 50);
  }

  @Test
  void idleTimeIsMonotonic() {
    TimeGate gate = live(1000);
    admit(gate, "", at(T), T);
    assertThat(gate.tick(new Moment(T + 2 * DAY, T + 1500, T + 2 * DAY))).isEqualTo(T + 500);
  }

  @ParameterizedTest
  @ValueSource(longs = {30_000, 2 * DAY})
  void processingTimeGoesOnAfterTheClockWasSetBack(long step) {
    TimeGate gate = new TimeGate(TimePolicy.PROCESSING_TIME, EdgeRules.NONE);
    gate.tick(new Moment(T + step, 0, T + step));
    Moment back = new Moment(T, 0, T);
    long due = gate.dueAt(T + step + 1000, back);
    assertThat(due).isEqualTo(step < DAY ? 2000 : 1000);
    assertThat(gate.tick(new Moment(T + due, due, T + due))).isEqualTo(T + step + 1000);
    Moment later = new Moment(T + 60_000, 60_000, T + 60_000);
    assertThat(gate.tick(later)).isEqualTo(later.wall() + (step < DAY ? 0 : step));
    assertThat(gate.strandedBy(later)).isEqualTo(step < DAY ? 0 : step);
  }

  @Test
  void eventTimeIsStrandedOnlyIfTheEventsWentBackToo() {
    TimeGate gate = live(OFF);
    admit(gate, "", at(T), T);
    Moment back = new Moment(T - DAY, T, T);
    assertThat(gate.strandedBy(back)).isZero();
    admit(gate, "", back, T);
    assertThat(gate.strandedBy(back)).isZero();
    admit(gate, "", back, T - DAY);
    assertThat(gate.strandedBy(back)).isEqualTo(DAY);
  }

  @Test
  void aLongerDelayOrAnAdvanceToThePresentIsNoStepOfTheClock() {
    TimeGate prompt = live(OFF);
    admit(prompt, "", at(T), T);
    TimeGate altered = live(OFF, 300_000);
    altered.restore(prompt.snapshot());
    admit(altered, "", at(T + 500), T + 500);
    assertThat(altered.strandedBy(at(T + 500))).isZero();
    altered.advance(T + 400);
    assertThat(altered.strandedBy(at(T + 500))).isZero();
  }

  @Test
  void aSilentPartitionHasTimeForAnEventThatIsOnItsWay() {
    TimeGate gate = live(OFF);
    gate.setPartitions(Set.of("busy", "rare"));
    admit(gate, "busy", at(T), T);
    long now = T + 20_000;
    assertThat(admit(gate, "busy", at(now), now).cti()).isEqualTo(now - 1000);
    assertThat(await(gate, now - 500, now)).isEqualTo(now + 500);
    assertThat(admit(gate, "rare", at(now + 500), now - 50).late()).isEmpty();
  }
}
