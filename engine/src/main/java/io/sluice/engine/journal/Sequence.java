package io.sluice.engine.journal;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;

/** Numbers the entries of all logs, so that a query on several takes them in one order. */
public final class Sequence {
  /** Held while a journal takes an entry. Those in memory do not wait for the disk's lock. */
  private final Object disk = new Object();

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
    synchronized (disk) {
      synchronized (memory) {
        action.run();
      }
    }
  }

  /** Gives the next number to an action that adds its entry to a journal, or throws. */
  Entry next(boolean writesToDisk, LongFunction<Entry> append) {
    synchronized (writesToDisk ? disk : memory) {
      return append.apply(next());
    }
  }
}
