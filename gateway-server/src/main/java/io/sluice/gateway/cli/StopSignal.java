package io.sluice.gateway.cli;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Turns SIGINT and SIGTERM into a request to stop, and holds the JVM until this is closed. */
final class StopSignal implements AutoCloseable {
  private static final long LONGEST_STOP_SECONDS = 30;

  private final CompletableFuture<Void> requested = new CompletableFuture<>();
  private final CountDownLatch closed = new CountDownLatch(1);

  StopSignal() {
    Runtime.getRuntime().addShutdownHook(new Thread(this::requestAndWait, "sluice-stop"));
  }

  CompletableFuture<Void> requested() {
    return requested;
  }

  @Override
  public void close() {
    closed.countDown();
  }

  private void requestAndWait() {
    requested.complete(null);
    try {
      if (!closed.await(LONGEST_STOP_SECONDS, TimeUnit.SECONDS)) {
        System.err.println(
            "sluice: Gave up waiting for a clean stop after " + LONGEST_STOP_SECONDS + " s");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
