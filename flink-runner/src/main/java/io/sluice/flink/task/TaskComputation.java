package io.sluice.flink.task;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.text.Units;
import io.sluice.core.time.WallClock;
import io.sluice.core.work.Computation;
import io.sluice.flink.report.FailurePolicy;
import java.io.IOException;
import java.util.Optional;
import org.apache.flink.runtime.execution.CancelTaskException;
import org.apache.flink.streaming.runtime.tasks.StreamTask;

/**
 * Stops an operator's work, even inside one expression, when its task is cancelled or its values
 * grow too large. Flink itself only interrupts, and kills the task manager if that does not help.
 */
final class TaskComputation {
  private final Computation computation = new Computation(this::count, WallClock.SYSTEM::millis);
  private long heldBytes;
  private boolean tooLarge;

  TaskComputation(StreamTask<?, ?> task) {
    try {
      task.getCancelables().registerCloseable(computation::stop);
    } catch (IOException alreadyCancelled) {
      throw new CancelTaskException(alreadyCancelled);
    }
  }

  /** Only on the task's thread. */
  void run(FailurePolicy.Work piece) throws Exception {
    Optional<Exception> failure;
    try {
      failure = computation.call(() -> failureOf(piece));
    } catch (Computation.Stopped e) {
      throw tooLarge
          ? new SluiceException(
              ErrorCode.LIMIT_EXCEEDED,
              "The values that one task computes at a time have outgrown a third of its task manager's heap (%s); make them smaller, or raise the task managers' memory"
                  .formatted(Units.SIZE.format(Host.MAX_STATE_BYTES)))
          : new CancelTaskException();
    }
    if (failure.isPresent()) {
      throw failure.get();
    }
  }

  private static Optional<Exception> failureOf(FailurePolicy.Work piece) {
    try {
      piece.run();
      return Optional.empty();
    } catch (Exception e) {
      return Optional.of(e);
    }
  }

  private void count(long change) {
    heldBytes += change;
    if (heldBytes > Host.MAX_STATE_BYTES) {
      tooLarge = true;
      computation.stop();
    }
  }
}
