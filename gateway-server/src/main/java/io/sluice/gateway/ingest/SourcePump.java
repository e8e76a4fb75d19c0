package io.sluice.gateway.ingest;

import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.core.batch.Batch;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.gateway.work.SerialTask;
import io.sluice.gateway.work.Workers;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries a source's messages from its own thread to a feed on the shared pool. Whatever has
 * arrived by then is one batch. When the feed's queries are busy the inbox fills, and then the
 * source waits.
 */
final class SourcePump implements SourceListener {
  private static final Logger LOG = LoggerFactory.getLogger(SourcePump.class);

  private static final long INBOX_BYTES = 4 << 20;
  private static final long BATCH_BYTES = 1 << 20;
  private static final long BYTES_PER_ENTRY = 128;

  /** A message, or something else that must keep its place among the messages. */
  private record Entry(@Nullable Message message, @Nullable Runnable action, long bytes) {}

  private final Feed feed;
  private final SerialTask task;
  private final Deque<Entry> inbox = new ArrayDeque<>();
  private long inboxBytes;

  SourcePump(Feed feed, Workers workers) {
    this.feed = feed;
    this.task = workers.serial(this::step);
    feed.onRoom(task::wake);
  }

  @Override
  public void onMessage(Message message) throws InterruptedException {
    put(new Entry(message, null, BYTES_PER_ENTRY + message.payload().length));
  }

  @Override
  public void onRejected(String reason, Message message) throws InterruptedException {
    put(
        new Entry(
            null, () -> feed.reject(reason, message), BYTES_PER_ENTRY + message.payload().length));
  }

  @Override
  public void onDisconnected(String reason) {
    inOrder(
        () ->
            feed.setConnected(
                false,
                "is disconnected and will reconnect; messages sent meanwhile may be lost: "
                    + reason));
  }

  @Override
  public void onReconnected() {
    inOrder(() -> feed.setConnected(true, "has reconnected"));
  }

  @Override
  public void onEnd() {
    inOrder(feed::end);
  }

  @Override
  public void onFailure(SluiceException failure) {
    inOrder(() -> feed.fail(failure));
  }

  /** Runs an action after the messages that have arrived so far. */
  void inOrder(Runnable action) {
    add(new Entry(null, action, BYTES_PER_ENTRY));
  }

  private synchronized void put(Entry entry) throws InterruptedException {
    while (inboxBytes >= INBOX_BYTES) {
      wait();
    }
    add(entry);
  }

  private synchronized void add(Entry entry) {
    inbox.add(entry);
    inboxBytes += entry.bytes;
    if (inbox.size() == 1) {
      task.wake();
    }
  }

  private boolean step() {
    if (!feed.hasRoom()) {
      return false;
    }
    List<Message> messages = new ArrayList<>();
    Runnable action = take(messages);
    try {
      feed.publish(messages);
      if (action != null) {
        action.run();
      }
    } catch (RuntimeException | Error e) {
      LOG.error("Decoding {} failed", feed.stream().name(), e);
      feed.fail(
          new SluiceException(
              ErrorCode.INTERNAL_ERROR, "Decoding " + feed.stream().name() + " failed: " + e, e));
    }
    synchronized (this) {
      return !inbox.isEmpty();
    }
  }

  /** Takes messages up to a full batch or to the next action, which it returns. */
  private synchronized @Nullable Runnable take(List<Message> messages) {
    notifyAll();
    long stopAt = inboxBytes - BATCH_BYTES;
    while (!inbox.isEmpty() && messages.size() < Batch.PREFERRED_SIZE && inboxBytes > stopAt) {
      Entry entry = inbox.remove();
      inboxBytes -= entry.bytes;
      if (entry.message == null) {
        return entry.action;
      }
      messages.add(entry.message);
    }
    return null;
  }
}
