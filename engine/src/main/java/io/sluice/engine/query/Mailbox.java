package io.sluice.engine.query;

import io.sluice.engine.ingest.Reader;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** What a query's feeds have given it and it has not yet worked through, in order. */
final class Mailbox {
  /** From this backlog on, feeds wait. */
  private static final long ROOMY_BYTES = 2 << 20;

  private static final long BYTES_PER_ENTRY = 512;

  private record Entry(Runnable work, long bytes) {}

  private final Deque<Entry> entries = new ArrayDeque<>();
  private final Runnable onRoom;
  private volatile long backlog;
  private volatile boolean stalled;
  private boolean closed;

  Mailbox(Runnable onRoom) {
    this.onRoom = onRoom;
  }

  long backlogBytes() {
    return backlog;
  }

  boolean hasRoom() {
    return backlog < ROOMY_BYTES || stalled;
  }

  /**
   * A query that waits for something outside takes all it is given, so as not to stall its
   * neighbours.
   */
  void setStalled(boolean isStalled) {
    boolean wasFull;
    synchronized (this) {
      wasFull = !hasRoom();
      stalled = isStalled;
      notifyAll();
    }
    if (wasFull) {
      onRoom.run();
    }
  }

  synchronized void add(Runnable work, long bytes) {
    if (!closed) {
      entries.add(new Entry(work, bytes + BYTES_PER_ENTRY));
      backlog = backlog + bytes + BYTES_PER_ENTRY;
    }
  }

  @Nullable Runnable poll() {
    Entry entry;
    boolean madeRoom;
    synchronized (this) {
      entry = entries.poll();
      if (entry == null) {
        return null;
      }
      boolean wasFull = !hasRoom();
      backlog = backlog - entry.bytes;
      madeRoom = wasFull && hasRoom();
      if (madeRoom) {
        notifyAll();
      }
    }
    if (madeRoom) {
      onRoom.run();
    }
    return entry.work;
  }

  synchronized void awaitRoom() {
    try {
      while (!hasRoom()) {
        wait();
      }
    } catch (InterruptedException e) {
      throw Reader.interrupted(e);
    }
  }

  synchronized void close() {
    closed = true;
    entries.clear();
    backlog = 0;
    notifyAll();
  }
}
