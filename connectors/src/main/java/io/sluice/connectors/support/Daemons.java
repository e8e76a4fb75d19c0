package io.sluice.connectors.support;

import java.util.concurrent.CompletableFuture;

/** Makes threads that never keep a JVM alive. */
public final class Daemons {
  private Daemons() {}

  public static Thread newThread(String name, Runnable task) {
    Thread thread = new Thread(task, "sluice-" + name);
    thread.setDaemon(true);
    return thread;
  }

  /** Starts a task on a thread that nobody interrupts. Joining the result ignores interrupts. */
  public static CompletableFuture<Void> runUndisturbed(String name, Runnable task) {
    return CompletableFuture.runAsync(task, runnable -> newThread(name, runnable).start());
  }
}
