package io.sluice.core.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WallClockTest {
  private static final long DAY = 86_400_000;
  private static final long START = 1000 * DAY;

  private long elapsed;
  private long error;
  private final WallClock clock = new WallClock(() -> START + elapsed + error, () -> elapsed - 5);

  /** By how much it is wrong after a while. */
  private long errorAfter(long millis) {
    clock.now();
    elapsed += millis;
    return clock.millis() - START - elapsed;
  }

  @ParameterizedTest
  @ValueSource(longs = {2 * DAY, -2 * DAY, 5000})
  void aBriefStepIsNotFollowed(long step) {
    error = step;
    assertThat(errorAfter(15_000)).isZero();
    assertThat(clock.now().latest()).isEqualTo(START + elapsed + Math.max(0, step));
    error = 0;
    assertThat(errorAfter(WallClock.PROBATION_MILLIS)).isZero();
    error = step;
    assertThat(errorAfter(15_000)).isZero();
  }

  @ParameterizedTest
  @ValueSource(longs = {2 * DAY, -2 * DAY})
  void aLastingStepIsFollowedAndItsCorrectionAtOnce(long step) {
    error = step;
    assertThat(errorAfter(WallClock.PROBATION_MILLIS)).isEqualTo(step);
    assertThat(clock.now().latest()).isEqualTo(START + elapsed + Math.max(0, step));
    error = 300;
    assertThat(errorAfter(0)).isEqualTo(300);
  }

  @Test
  void aSmallAdjustmentIsFollowedAtOnce() {
    error = -400;
    assertThat(errorAfter(0)).isEqualTo(-400);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5})
  void noStepMakesAStampOlderThanItIs(int seed) {
    record Stamp(long elapsed, long wall) {}
    Random random = new Random(seed);
    List<Stamp> stamps = new ArrayList<>();
    long age = 600_000;
    for (int round = 0; round < 400; round++) {
      if (round < 300 && random.nextInt(8) == 0) {
        error = (random.nextInt(5) - 2) * DAY;
      }
      elapsed += random.nextInt(40_000);
      stamps.add(new Stamp(elapsed, clock.millis()));
      long earliest = clock.ago(age);
      assertThat(stamps).allMatch(stamp -> stamp.wall >= earliest || elapsed - stamp.elapsed > age);
    }
    assertThat(clock.ago(age)).isEqualTo(clock.millis() - age);
  }
}
