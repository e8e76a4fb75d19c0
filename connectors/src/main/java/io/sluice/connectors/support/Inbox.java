package io.sluice.connectors.support;

import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.SourceListener;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Messages on their way to a source's own thread, bounded by their size. */
public final class Inbox {
  private static final int CAPACITY_BYTES = 1 << 20;
  private static final int OVERHEAD_BYTES = 256;

  /** Either a message or the reason why no more will come. */
  private record Item(@Nullable Message message, String reason) {}

  private final BlockingQueue<Item> items = new LinkedBlockingQueue<>();
  private final Semaphore room = new Semaphore(CAPACITY_BYTES, true);
  private volatile boolean closed;

  /** Adds the message if there is room within the given time and the inbox is open. */
  public boolean offer(Message message, Duration patience) throws InterruptedException {
    if (closed || !room.tryAcquire(weight(message), patience.toNanos(), TimeUnit.NANOSECONDS)) {
      return false;
    }
    return items.add(new Item(message, ""));
  }

  /** Makes {@link #deliverTo} return, after the messages that are waiting. */
  public void finish(String reason) {
    items.add(new Item(null, reason));
  }

  /** Gives the listener each message as it comes, and returns the reason given to finish. */
  public String deliverTo(SourceListener listener) throws InterruptedException {
    while (true) {
      Item item = items.take();
      Message message = item.message();
      if (message == null) {
        return item.reason();
      }
      room.release(weight(message));
      listener.onMessage(message);
    }
  }

  /** Says that nobody will take any more. */
  public void close() {
    closed = true;
  }

  public boolean isClosed() {
    return closed;
  }

  private static int weight(Message message) {
    return Math.min(message.payload().length, CAPACITY_BYTES - OVERHEAD_BYTES) + OVERHEAD_BYTES;
  }
}
