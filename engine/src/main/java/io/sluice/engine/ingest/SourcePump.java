package io.sluice.engine.ingest;

import io.sluice.connectors.spi.Gap;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.Position;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.core.batch.Batch;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.WallClock;
import io.sluice.core.work.Computation;
import io.sluice.engine.scheduler.SerialTask;
import io.sluice.engine.scheduler.Workers;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries a source's messages from its own thread to a feed. Whatever has arrived by then is one
 * batch, and so one commit. When the feed's queries are busy or its journal cannot be written the
 * inbox fills, and then the source waits.
 */
final class SourcePump implements SourceListener {
  private static final Logger LOG = LoggerFactory.getLogger(SourcePump.class);
  private static final long INBOX_BYTES = 4 << 20;
  private static final long BATCH_BYTES = 1 << 20;
  private static final long BYTES_PER_ENTRY = 128;
  private static final long RETRY_MILLIS = 250;

  /** A message, or something else that must keep its place among the messages. */
  private record Entry(@Nullable Message message, @Nullable Runnable action, long bytes) {}

  private final Feed feed;
  private final Workers workers;
  private final boolean resumed;
  private final Consumer<SluiceException> onFailure;
  private final SerialTask task;
  private final Deque<Entry> inbox = new ArrayDeque<>();
  private long inboxBytes;

  /** Held for a step, and guards what has been taken from the inbox and not yet published. */
  private final Object stepping = new Object();

  private final List<Message> taken = new ArrayList<>();
  private @Nullable Runnable takenAction;
  private long retryAt = Long.MIN_VALUE;
  private boolean heldBack;
  private volatile boolean closed;
  private volatile Computation publishing = new Computation();

  /**
   * A {@code resumed} source loses nothing while it is away, and its feed may wait for the disk.
   */
  SourcePump(Feed feed, Workers workers, boolean resumed, Consumer<SluiceException> onFailure) {
    this.feed = feed;
    this.workers = workers;
    this.resumed = resumed;
    this.onFailure = onFailure;
    this.task = resumed ? workers.serialBlocking(this::step) : workers.serialRelay(this::step);
  }

  @Override
  public void onMessage(Message message) throws InterruptedException {
    put(entryOf(message));
  }

  @Override
  public synchronized boolean offer(Message message) {
    boolean hasRoom = inboxBytes < INBOX_BYTES;
    if (hasRoom) {
      add(entryOf(message));
    }
    return hasRoom;
  }

  @Override
  public void onRejected(String reason, Message message) throws InterruptedException {
    put(
        new Entry(
            null,
            () -> {
              feed.reject(reason, message);
              message
                  .position()
                  .ifPresent(
                      position -> feed.note(Map.of(position.partition(), position.offset())));
              message.acknowledge();
            },
            BYTES_PER_ENTRY + message.size()));
  }

  @Override
  public void onPartitions(Map<String, String> offsets) throws InterruptedException {
    CountDownLatch stored = new CountDownLatch(1);
    inOrder(
        () -> {
          feed.setPartitions(offsets);
          stored.countDown();
        });
    // Until they are stored, a restart would begin at the newest message instead.
    if (resumed && !stored.await(5, TimeUnit.SECONDS)) {
      LOG.debug("The offsets of {} are not stored yet", feed.stream().name());
    }
  }

  @Override
  public void onBacklog(Set<String> partitions) {
    inOrder(() -> feed.setBehind(partitions));
  }

  @Override
  public void onDisconnected(String reason) {
    inOrder(() -> feed.setOutage(outage(reason)));
  }

  @Override
  public void onReconnected() {
    inOrder(() -> feed.setOutage(null));
  }

  @Override
  public void onGap(Gap gap) {
    inOrder(() -> feed.addGap(gap));
  }

  @Override
  public void onPosition(Position position) {
    inOrder(() -> feed.store(Map.of(position.partition(), position.offset())));
  }

  @Override
  public void onEnd() {
    inOrder(feed::end);
  }

  @Override
  public void onFailure(SluiceException failure) {
    inOrder(() -> onFailure.accept(failure));
  }

  String outage(String reason) {
    return (resumed ? ": " : "; messages sent meanwhile may be lost: ") + reason;
  }

  /** Runs an action after the messages that have arrived so far. */
  void inOrder(Runnable action) {
    add(new Entry(null, action, BYTES_PER_ENTRY));
  }

  boolean isClosed() {
    return closed;
  }

  void wake() {
    stopIfUnwanted();
    task.wake();
  }

  /** Returns once the feed has what has arrived so far, whatever room its readers have. */
  void drain() {
    synchronized (stepping) {
      while (!closed && (backlog() > 0 || !taken.isEmpty() || takenAction != null)) {
        publishNext();
      }
    }
  }

  /** Gives up the messages in hand, which stay unacknowledged, and takes no more. */
  void stopComputing() {
    closed = true;
    publishing.stop();
  }

  synchronized int backlog() {
    return inbox.size();
  }

  /** Once this returns, nothing more reaches the feed or is acknowledged. */
  void close() {
    synchronized (stepping) {
      closed = true;
      setHeldBack(false);
    }
    synchronized (this) {
      inbox.clear();
      inboxBytes = 0;
      notifyAll();
    }
  }

  private static Entry entryOf(Message message) {
    return new Entry(message, null, BYTES_PER_ENTRY + message.size());
  }

  private synchronized void put(Entry entry) throws InterruptedException {
    while (inboxBytes >= INBOX_BYTES) {
      wait();
    }
    add(entry);
  }

  private synchronized void add(Entry entry) {
    if (!closed) {
      inbox.add(entry);
      inboxBytes += entry.bytes;
      if (inbox.size() == 1) {
        task.wake();
      }
    }
  }

  private boolean step() {
    synchronized (stepping) {
      publishing = new Computation();
      stopIfUnwanted();
      if (closed) {
        return false;
      }
      if (WallClock.SYSTEM.monotonic() < retryAt || !feed.log().hasRoom()) {
        setHeldBack(heldBack || backlog() > 0);
        return false;
      }
      try {
        publishNext();
      } catch (Computation.Stopped unwanted) {
        taken.clear();
        return true;
      } catch (RuntimeException | Error e) {
        if (e instanceof SluiceException unwritten
            && unwritten.code() == ErrorCode.STORAGE_FAILED) {
          return holdBack(unwritten);
        }
        LOG.error("Decoding {} failed", feed.stream().name(), e);
        closed = true;
        onFailure.accept(
            new SluiceException(
                ErrorCode.INTERNAL_ERROR, "Decoding " + feed.stream().name() + " failed: " + e, e));
      }
      setHeldBack(false);
    }
    return backlog() > 0;
  }

  /** A feed that has lost its last reader can close only once it computes no time. */
  private void stopIfUnwanted() {
    Computation current = publishing;
    if (feed.computesTimes() && feed.log().cursors().isEmpty() && feed.log().journal().isEmpty()) {
      current.stop();
    }
  }

  private void publishNext() {
    if (taken.isEmpty() && takenAction == null) {
      takenAction = take();
    }
    publishing.run(() -> feed.publish(taken));
    if (takenAction != null) {
      takenAction.run();
    }
    taken.clear();
    takenAction = null;
  }

  /** The time in which messages wait here is no silence of the source. */
  private void setHeldBack(boolean held) {
    if (heldBack != held) {
      heldBack = held;
      feed.setHeldBack(held);
    }
  }

  /** Keeps what no sender takes back, to try it again. */
  private boolean holdBack(SluiceException unwritten) {
    taken.removeIf(message -> message.refuse(unwritten.getMessage()));
    if (taken.isEmpty() && takenAction == null) {
      return backlog() > 0;
    }
    setHeldBack(true);
    retryAt = WallClock.SYSTEM.monotonic() + RETRY_MILLIS;
    var unused = workers.after(RETRY_MILLIS + RETRY_MILLIS / 10, task::wake);
    return false;
  }

  /** Takes messages up to a full batch or to the next action, which it returns. */
  private synchronized @Nullable Runnable take() {
    notifyAll();
    long stopAt = inboxBytes - BATCH_BYTES;
    while (!inbox.isEmpty() && taken.size() < Batch.PREFERRED_SIZE && inboxBytes > stopAt) {
      Entry entry = inbox.remove();
      inboxBytes -= entry.bytes;
      if (entry.message == null) {
        return entry.action;
      }
      taken.add(entry.message);
    }
    return null;
  }
}
