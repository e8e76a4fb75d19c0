package io.sluice.connectors.support;

import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.SourceListener;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Messages on their way to a source's own thread, bounded by their size. One that finds that thread
 * idle is offered to the listener at once.
 */
public final class Inbox {
  private static final int CAPACITY_BYTES = 1 << 20;
  private static final int OVERHEAD_BYTES = 256;
  private static final long POLL_MILLIS = 50;

  /** A message, a rejected message with its reason, or only the reason why no more will come. */
  private record Item(@Nullable Message message, String reason) {}

  private final Semaphore room = new Semaphore(CAPACITY_BYTES, true);

  private volatile boolean closed;

  // Guarded by this.

  private final Deque<Item> items = new ArrayDeque<>();

  /** Set only while the source's thread is not calling it. */
  private @Nullable SourceListener waitingListener;

  /** Adds the message once there is room. False if the inbox is closed first. */
  public boolean put(Message message) throws InterruptedException {
    return putRejected("", message);
  }

  /** As {@link #put}, for input that the listener is to be told was rejected. */
  public boolean putRejected(String reason, Message message) throws InterruptedException {
    return (reason.isEmpty() && passOn(message)) || putWhenRoom(reason, message);
  }

  /** Adds the message, or a rejected one if there is a reason, unless room takes too long. */
  public boolean offer(String reason, Message message, Duration patience)
      throws InterruptedException {
    return !closed
        && room.tryAcquire(weight(message), patience.toMillis(), TimeUnit.MILLISECONDS)
        && add(new Item(message, reason));
  }

  /** Makes {@link #deliverTo} return, after the messages that are waiting. */
  public void finish(String reason) {
    add(new Item(null, reason));
  }

  /** Gives the listener each message as it comes, and returns the reason given to finish. */
  public String deliverTo(SourceListener listener) throws InterruptedException {
    while (true) {
      Item item = next(listener);
      Message message = item.message();
      if (message == null) {
        return item.reason();
      }
      room.release(weight(message));
      if (item.reason().isEmpty()) {
        listener.onMessage(message);
      } else {
        listener.onRejected(item.reason(), message);
      }
    }
  }

  /** Says that nobody will take any more. */
  public void close() {
    closed = true;
  }

  public boolean isClosed() {
    return closed;
  }

  private boolean putWhenRoom(String reason, Message message) throws InterruptedException {
    while (!closed) {
      if (room.tryAcquire(weight(message), POLL_MILLIS, TimeUnit.MILLISECONDS)) {
        return add(new Item(message, reason));
      }
    }
    return false;
  }

  private synchronized boolean passOn(Message message) {
    return !closed && waitingListener != null && items.isEmpty() && waitingListener.offer(message);
  }

  private synchronized boolean add(Item item) {
    notifyAll();
    return items.add(item);
  }

  private synchronized Item next(SourceListener listener) throws InterruptedException {
    if (items.isEmpty()) {
      waitingListener = listener;
      try {
        while (items.isEmpty()) {
          wait();
        }
      } finally {
        waitingListener = null;
      }
    }
    return items.remove();
  }

  private static int weight(Message message) {
    return Math.min(message.payload().length, CAPACITY_BYTES - OVERHEAD_BYTES) + OVERHEAD_BYTES;
  }
}
