package io.sluice.flink.report;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/** Decides which failures Flink should try to get over. */
public final class FailurePolicy {
  /** Work of a task. */
  @FunctionalInterface
  public interface Work {
    void run() throws Exception;
  }

  private FailurePolicy() {}

  public static void guard(Work work) throws Exception {
    try {
      work.run();
    } catch (SluiceException e) {
      throw of(e);
    }
  }

  /** What a restart would only meet again ends the job, which keeps its last checkpoint. */
  public static RuntimeException of(SluiceException failure) {
    return mayPass(failure) ? failure : new SuppressRestartsException(failure);
  }

  public static boolean mayPass(SluiceException failure) {
    return failure.code() == ErrorCode.SOURCE_UNAVAILABLE
        || failure.code() == ErrorCode.STORAGE_FAILED;
  }
}
