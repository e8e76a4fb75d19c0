package io.sluice.engine.journal;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;

/** Puts the entries of all logs in one order, in which they also become visible. */
public final class Sequence {
  /** Held for a write to the disk, so that entries for memory do not wait for it. */
  private final Object commit = new Object();

  private final List<Runnable> waiting = new ArrayList<>();
  private long last;

  /** The number of the entry that is being written, or 0. */
  private long pending;

  Sequence(long last) {
    this.last = last;
  }

  /** All entries up to this number are visible. */
  public synchronized long settled() {
    return pending == 0 ? last : pending - 1;
  }

  /** Runs the action once the entries up to the number are visible. */
  public void whenSettled(long number, Runnable action) {
    synchronized (this) {
      if (settled() < number) {
        waiting.add(action);
        return;
      }
    }
    action.run();
  }

  /** Runs a short action while no log changes. */
  public void still(Runnable action) {
    synchronized (commit) {
      synchronized (this) {
        action.run();
      }
    }
  }

  /** Gives the next number to an action that makes its entry visible, or throws. */
  void next(boolean writesToDisk, LongConsumer append) {
    if (!writesToDisk) {
      synchronized (this) {
        append.accept(++last);
      }
      return;
    }
    synchronized (commit) {
      try {
        append.accept(reserve());
      } finally {
        settle().forEach(Runnable::run);
      }
    }
  }

  private synchronized long reserve() {
    pending = ++last;
    return pending;
  }

  private synchronized List<Runnable> settle() {
    pending = 0;
    List<Runnable> due = List.copyOf(waiting);
    waiting.clear();
    return due;
  }
}
