package io.sluice.engine.journal;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.LongFunction;

/** Numbers the entries of all logs, so that a query on several takes them in one order. */
public final class Sequence {
  /** Shared by the stored journals that are taking an entry, so that one commit serves them all. */
  private final ReadWriteLock disk = new ReentrantReadWriteLock();

  /** Held while a journal in memory takes one. */
  private final Object memory = new Object();

  private final AtomicLong last;

  Sequence(long last) {
    this.last = new AtomicLong(last);
  }

  /** Every entry whose append has returned has at most this number. */
  public long last() {
    return last.get();
  }

  public long next() {
    return last.incrementAndGet();
  }

  /** Runs a short action while no stream's journal changes. */
  public void still(Runnable action) {
    disk.writeLock().lock();
    try {
      synchronized (memory) {
        action.run();
      }
    } finally {
      disk.writeLock().unlock();
    }
  }

  /** Gives the next number to an action that adds its entry to a journal, or throws. */
  Entry next(boolean writesToDisk, LongFunction<Entry> append) {
    if (!writesToDisk) {
      synchronized (memory) {
        return append.apply(next());
      }
    }
    disk.readLock().lock();
    try {
      return append.apply(next());
    } finally {
      disk.readLock().unlock();
    }
  }
}
