package io.sluice.engine.query;

import io.sluice.engine.memory.MemoryBudget;

/** What one open query counts against the limit for all. Safe for many threads. */
public final class QueryMemory {
  private final MemoryBudget.Account account;
  private final MemoryBudget.Holding state;
  private final MemoryBudget.Holding caches;

  // Guarded by this.
  private long stateBytes;
  private long valueBytes;
  private long queuedBytes;

  QueryMemory(MemoryBudget budget, MemoryBudget.Rank rank, OpenQuery query) {
    account = budget.newAccount();
    state = account.hold(rank, query::evict);
    caches = account.hold(MemoryBudget.Rank.CACHE, unused -> query.dropCaches());
  }

  MemoryBudget.Account account() {
    return account;
  }

  /** How much state the query can have within the limit for all. */
  public long room() {
    return state.room();
  }

  /** To be called with no lock held, as this query or another may be evicted. */
  public void report(long newStateBytes, long newQueuedBytes) {
    synchronized (this) {
      stateBytes = newStateBytes;
      setQueued(newQueuedBytes);
    }
    state.makeRoom();
  }

  /** Counts the values that its expressions hold for a moment. As {@link #report}. */
  public void countValues(long change) {
    synchronized (this) {
      valueBytes += change;
      setQueued(queuedBytes);
    }
    if (change > 0) {
      state.makeRoom();
    }
  }

  /** Counts the events that wait for it. Evicts nothing, so the caller may hold a lock. */
  synchronized void setQueued(long bytes) {
    queuedBytes = bytes;
    state.resize(stateBytes + valueBytes + queuedBytes);
  }

  /** As {@link #setQueued}, for the caches that can be dropped. */
  void setCached(long bytes) {
    caches.resize(bytes);
  }

  void close() {
    state.close();
    caches.close();
  }
}
