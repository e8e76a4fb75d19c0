package io.sluice.engine.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RelayTest {
  /** What the pool has been given, and the test runs by hand. */
  private final Queue<Runnable> queued = new ArrayDeque<>();

  private final Executor pool = queued::add;
  private final List<String> steps = new ArrayList<>();
  private final SerialTask first = task("first", pool);
  private final SerialTask second = task("second", pool);

  @Test
  void theFirstTaskWokenGoesOnInTheSameThreadAndOthersGoToThePool() {
    SerialTask elsewhere = task("elsewhere", Runnable::run);
    runRelay(() -> wake(false, elsewhere, first, second, first));

    assertThat(steps).containsExactly("elsewhere", "first");
    queued.remove().run();
    assertThat(steps).containsExactly("elsewhere", "first", "second");
    assertThat(queued).isEmpty();
  }

  @Test
  void aRelayWithMoreToDoLeavesItsSuccessorToThePool() {
    runRelay(() -> wake(true, first));

    assertThat(steps).isEmpty();
    assertThat(queued).hasSize(2);
  }

  @Test
  void aStepThatThrowsLosesNoWakeUp() {
    assertThatThrownBy(
            () ->
                runRelay(
                    () -> {
                      first.wake();
                      throw new IllegalStateException();
                    }))
        .isInstanceOf(IllegalStateException.class);
    second.wake();
    queued.forEach(Runnable::run);

    assertThat(steps).containsExactly("first", "second");
  }

  @Test
  void aGuestRunsATaskOnlyWhileItsStepsHaveBeenQuick() {
    AtomicBoolean slow = new AtomicBoolean();
    SerialTask task =
        new SerialTask(
            pool,
            () -> {
              if (slow.get()) {
                Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(60));
              }
              return false;
            },
            false,
            Activity.UNCOUNTED);
    BooleanSupplier ranAsGuest =
        () -> {
          Relay.onGuest(pool, () -> !wake(false, task));
          Runnable onPool = queued.poll();
          if (onPool != null) {
            onPool.run();
          }
          return onPool == null;
        };

    assertThat(ranAsGuest.getAsBoolean()).isFalse();
    await().atMost(Duration.ofMinutes(1)).until(ranAsGuest::getAsBoolean);
    slow.set(true);
    var unused = ranAsGuest.getAsBoolean();
    assertThat(ranAsGuest.getAsBoolean()).isFalse();
    assertThat(ranAsGuest.getAsBoolean()).isFalse();
  }

  private void runRelay(BooleanSupplier step) {
    new SerialTask(pool, step, true, Activity.UNCOUNTED).wake();
    queued.remove().run();
  }

  private SerialTask task(String name, Executor executor) {
    return new SerialTask(executor, () -> !steps.add(name), false, Activity.UNCOUNTED);
  }

  private static boolean wake(boolean more, SerialTask... tasks) {
    Stream.of(tasks).forEach(SerialTask::wake);
    return more;
  }
}
