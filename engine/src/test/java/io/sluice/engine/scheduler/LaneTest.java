package io.sluice.engine.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import io.sluice.core.work.Computation;
import io.sluice.core.work.YieldPoint;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LaneTest {
  private final Workers workers = new Workers();
  private final Lane lane = workers.selecting();

  @AfterEach
  void close() {
    workers.close();
  }

  @Test
  void tasksThatNeverYieldKeepNoOtherFromRunning() throws InterruptedException {
    CountDownLatch started = new CountDownLatch(3 * lane.width());
    for (int task = 0; task < 3 * lane.width(); task++) {
      lane.execute(
          () -> {
            started.countDown();
            Uninterruptibles.awaitUninterruptibly(started);
          });
    }

    assertThat(started.await(1, TimeUnit.MINUTES)).isTrue();
  }

  @Test
  void longTasksAllGetOnAndAllStop() throws InterruptedException {
    int tasks = 3 * lane.width();
    Computation computation = new Computation();
    CountDownLatch gotOn = new CountDownLatch(tasks);
    CountDownLatch stopped = new CountDownLatch(tasks);
    for (int task = 0; task < tasks; task++) {
      lane.execute(
          () -> {
            try {
              computation.run(() -> passUntilStopped(gotOn));
            } catch (Computation.Stopped e) {
              stopped.countDown();
            }
          });
    }

    assertThat(gotOn.await(1, TimeUnit.MINUTES)).isTrue();
    computation.stop();
    assertThat(stopped.await(1, TimeUnit.MINUTES)).isTrue();
  }

  @Test
  void writersThatQueueForOneLockTakeFewThreads() throws InterruptedException {
    int tasks = 2000;
    Object disk = new Object();
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    CountDownLatch written = new CountDownLatch(tasks);
    for (int task = 0; task < tasks; task++) {
      workers.block(
          () -> {
            threads.add(Thread.currentThread());
            synchronized (disk) {
              LockSupport.parkNanos(200_000);
            }
            written.countDown();
          });
    }

    assertThat(written.await(1, TimeUnit.MINUTES)).isTrue();
    assertThat(threads).hasSizeLessThan(tasks / 10);
  }

  @Test
  void writesToTheDiskDoNotQueueBehindSlowSinks() throws Exception {
    int sinks = 2000;
    AtomicInteger begun = new AtomicInteger();
    CountDownLatch answered = new CountDownLatch(1);
    CompletableFuture<Integer> begunBeforeTheWrite = new CompletableFuture<>();
    try {
      for (int sink = 0; sink < sinks; sink++) {
        workers
            .serialSending(
                () -> {
                  begun.incrementAndGet();
                  Uninterruptibles.awaitUninterruptibly(answered);
                  return false;
                },
                () -> false)
            .wake();
      }
      workers.block(() -> begunBeforeTheWrite.complete(begun.get()));

      assertThat(begunBeforeTheWrite.get(1, TimeUnit.MINUTES)).isLessThan(sinks * 9 / 10);
    } finally {
      answered.countDown();
    }
  }

  @Test
  void sinksThatAreKnownToBeSlowWaitForNoTurnAndTakeNone() throws Exception {
    int sinks = 200;
    CountDownLatch begun = new CountDownLatch(sinks);
    CountDownLatch answered = new CountDownLatch(1);
    Set<String> pools = ConcurrentHashMap.newKeySet();
    CompletableFuture<String> quick = new CompletableFuture<>();
    Supplier<String> pool = () -> Thread.currentThread().getName().replaceAll("\\d", "");
    try {
      for (int sink = 0; sink < sinks; sink++) {
        workers
            .serialSending(
                () -> {
                  pools.add(pool.get());
                  begun.countDown();
                  Uninterruptibles.awaitUninterruptibly(answered);
                  return false;
                },
                () -> true)
            .wake();
      }
      workers.serialSending(() -> !quick.complete(pool.get()), () -> false).wake();

      assertThat(begun.await(1, TimeUnit.MINUTES)).isTrue();
      assertThat(pools).hasSize(1).doesNotContain(quick.get(1, TimeUnit.MINUTES));
    } finally {
      answered.countDown();
    }
  }

  /** Counts down once it has had several slices. */
  private static void passUntilStopped(CountDownLatch gotOn) {
    for (int round = 1; ; round++) {
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(1));
      YieldPoint.current().pass();
      if (round == 100) {
        gotOn.countDown();
      }
    }
  }
}
