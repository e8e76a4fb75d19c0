package io.sluice.gateway.login;

import static java.util.Objects.requireNonNull;

import io.sluice.connectors.support.Daemons;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Runs tasks on one thread, taking turns between their owners. Bounded for each and for all. */
final class FairQueue implements AutoCloseable {
  private static final int MAX_WAITING_PER_OWNER = 32;
  private static final int MAX_WAITING = 1_000;

  /** The owners in the order of their turns. */
  private final Map<String, Queue<Runnable>> lines = new LinkedHashMap<>();

  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(task -> Daemons.newThread("logins", task));
  private int waiting;

  /** Whether there was room. */
  synchronized boolean offer(String owner, Runnable task) {
    Queue<Runnable> line = lines.getOrDefault(owner, new ArrayDeque<>());
    if (waiting == MAX_WAITING || line.size() == MAX_WAITING_PER_OWNER || thread.isShutdown()) {
      return false;
    }
    line.add(task);
    lines.put(owner, line);
    waiting++;
    thread.execute(() -> next().run());
    return true;
  }

  @Override
  public synchronized void close() {
    thread.shutdownNow();
  }

  private synchronized Runnable next() {
    String owner = lines.keySet().iterator().next();
    Queue<Runnable> line = requireNonNull(lines.remove(owner));
    Runnable task = line.remove();
    if (!line.isEmpty()) {
      lines.put(owner, line);
    }
    waiting--;
    return task;
  }
}
