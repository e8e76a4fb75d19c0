package io.sluice.engine.journal;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.LongFunction;

/** Numbers the entries of all logs, so that a query on several takes them in one order. */
public final class Sequence {
  /** Shared by the stored journals that are taking an entry, so that one commit serves them all. */
  private final ReadWriteLock disk = new ReentrantReadWriteLock();

  /** Held while a journal in memory takes one. */
  private final Object memory = new Object();

  /** Keeps cuts out of a commit that makes several entries. It comes before the other locks. */
  private final ReadWriteLock commits = new ReentrantReadWriteLock();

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

  /** Runs a commit whose entries no {@link #cut} may part. No other such commit overlaps it. */
  public void uncut(Runnable commit) {
    holding(commits.writeLock(), commit);
  }

  /** Runs a short action that takes what a plain SELECT reads. */
  public void cut(Runnable action) {
    holding(commits.readLock(), action);
  }

  /** Runs a short action while no stream's journal changes. */
  public void still(Runnable action) {
    holding(
        disk.writeLock(),
        () -> {
          synchronized (memory) {
            action.run();
          }
        });
  }

  /** Gives the next number to an action that adds its entry to a journal, or throws. */
  <T> T next(boolean writesToDisk, LongFunction<T> append) {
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

  private static void holding(Lock lock, Runnable action) {
    lock.lock();
    try {
      action.run();
    } finally {
      lock.unlock();
    }
  }
}
