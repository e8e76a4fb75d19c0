package io.sluice.connectors.client.mqtt;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/**
 * What has arrived, on its way from Paho's threads to the one reader. It goes in batches, since a
 * hand-over costs more than a message. Its lock guards all but {@code taken}.
 */
final class IncomingQueue {
  private static final int CAPACITY_BYTES = 512 << 10;
  private static final int OVERHEAD_BYTES = 256;

  private final CompletableFuture<IOException> ended = new CompletableFuture<>();
  private Queue<Incoming> waiting = new ArrayDeque<>();
  private Queue<Incoming> taken = new ArrayDeque<>();
  private long bytes;
  private boolean discards;

  /** The reader may not see it before the next {@link #handOver}. */
  synchronized void add(Incoming next) {
    if (!discards) {
      waiting.add(next);
      bytes += OVERHEAD_BYTES;
      bytes += next instanceof Incoming.Publish message ? message.payload().length : 0;
    }
  }

  synchronized void addAtOnce(Incoming next) {
    add(next);
    notifyAll();
  }

  /** Wakes the reader, and waits until there is room for more. */
  synchronized void handOver() throws InterruptedIOException {
    if (!waiting.isEmpty()) {
      notifyAll();
    }
    try {
      while (bytes > CAPACITY_BYTES && !discards) {
        wait();
      }
    } catch (InterruptedException e) {
      throw new InterruptedIOException();
    }
  }

  /** The first reason is what {@link #take} throws, after all that has arrived. */
  void end(IOException reason) {
    ended.complete(reason);
    synchronized (this) {
      notifyAll();
    }
  }

  CompletableFuture<IOException> ended() {
    return ended;
  }

  /** Says that nobody will take any more. */
  synchronized void discard() {
    discards = true;
    waiting.clear();
    notifyAll();
  }

  Incoming take() throws IOException, InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    if (taken.isEmpty()) {
      swap();
    }
    return taken.remove();
  }

  private synchronized void swap() throws IOException, InterruptedException {
    while (waiting.isEmpty()) {
      if (ended.isDone()) {
        throw ended.join();
      }
      wait();
    }
    Queue<Incoming> emptied = taken;
    taken = waiting;
    waiting = emptied;
    bytes = 0;
    notifyAll();
  }
}
