package io.sluice.core.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class InputCtisTest {
  private final InputCtis ctis = new InputCtis();

  private InputCtis.Input add(long delay, long idleTimeout) {
    return ctis.add(
        new TimePolicy(
            true,
            1,
            delay,
            LatePolicy.PASS,
            TimePolicy.OFF,
            idleTimeout,
            EventModel.POINT,
            true,
            10));
  }

  private static long follow(InputCtis.Input input) {
    input.follow();
    return input.followed();
  }

  @Test
  void aSilentInputFollowsTheSlowestThatIsNotAndThenTheFurthest() {
    InputCtis.Input slow = add(0, TimePolicy.OFF);
    InputCtis.Input fast = add(0, TimePolicy.OFF);
    InputCtis.Input silent = add(30, TimePolicy.OFF);
    fast.advance(900);
    List.of(slow, fast).forEach(input -> input.setSilent(false, 50_000));
    silent.setSilent(true, 50_000);
    assertThat(follow(silent)).isEqualTo(TimeGate.NO_CTI);
    slow.advance(100);
    assertThat(follow(silent)).isEqualTo(70);
    assertThat(ctis.lead()).isEqualTo(FutureEvents.GRACE_MILLIS);
    slow.setSilent(true, 50_000);
    fast.setSilent(true, 50_000);
    assertThat(follow(slow)).isEqualTo(900);
    assertThat(follow(silent)).isEqualTo(870);
  }

  @Test
  void anIdleInputWithNoEventBringsTheWallClockOnceAllAreSilent() {
    InputCtis.Input alarms = add(0, TimePolicy.OFF);
    InputCtis.Input answers = add(0, 1000);
    answers.setSilent(true, 50_000);
    alarms.setSilent(true, 50_000);
    assertThat(follow(alarms)).isEqualTo(TimeGate.NO_CTI);
    alarms.setSilent(false, 50_000);
    alarms.advance(40_000);
    assertThat(follow(answers)).isEqualTo(40_000);
    alarms.setSilent(true, 50_000);
    assertThat(follow(alarms)).isEqualTo(49_000);
    assertThat(follow(answers)).isEqualTo(49_000);
  }

  @Test
  void aSilentInputLeavesTimeForAnEventThatIsOnItsWay() {
    InputCtis.Input busy = add(0, TimePolicy.OFF);
    InputCtis.Input rare = add(0, TimePolicy.OFF);
    rare.setSilent(true, 10_000);
    busy.setSilent(false, 50_000);
    busy.advance(49_990);
    assertThat(follow(rare)).isEqualTo(49_000);
    busy.setSilent(true, 60_000);
    assertThat(follow(rare)).isEqualTo(49_990);
  }
}
