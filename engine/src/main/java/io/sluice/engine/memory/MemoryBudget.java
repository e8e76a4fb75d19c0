package io.sluice.engine.memory;

import io.sluice.core.spi.SluiceException;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Adds up the state and the unread results of all queries, and fails the largest query while the
 * sum is over the limit. Safe for many threads.
 */
public final class MemoryBudget {
  private final Settings settings;
  private final long limit;
  private final AtomicLong total = new AtomicLong();
  private final Set<Account> accounts = ConcurrentHashMap.newKeySet();

  public MemoryBudget(Settings settings) {
    this.settings = settings;
    this.limit = settings.number(Setting.MAX_QUERY_MEMORY);
  }

  public Account newAccount() {
    return new Account();
  }

  /** How many more bytes all queries together may hold. */
  public long room() {
    return limit - total.get();
  }

  private void enforce() {
    while (total.get() > limit && evictLargest()) {
      // One may not be enough.
    }
  }

  private boolean evictLargest() {
    List<Holding> evicted = List.of();
    long largest = 0;
    synchronized (this) {
      if (total.get() <= limit) {
        return false;
      }
      for (Account account : accounts) {
        List<Holding> holdings = List.copyOf(account.holdings);
        long bytes = holdings.stream().mapToLong(holding -> holding.bytes).sum();
        if (bytes > largest) {
          largest = bytes;
          evicted = holdings;
        }
      }
      evicted.forEach(Holding::close);
    }
    SluiceException error =
        new EvictedException(
            "The state and unread results of all queries passed %s, and this query was stopped as the largest, with %,d KiB. Read faster, keep less state, run fewer queries, or give the gateway more heap"
                .formatted(settings.describe(Setting.MAX_QUERY_MEMORY), largest >> 10),
            largest);
    evicted.forEach(holding -> holding.evict.accept(error));
    return !evicted.isEmpty();
  }

  /** What one query holds. Its results may outlast it. */
  public final class Account {
    private final List<Holding> holdings = new CopyOnWriteArrayList<>();

    private Account() {}

    /**
     * Adds one thing that takes memory.
     *
     * @param evict frees it without blocking, and tells the reader why
     */
    public synchronized Holding hold(Consumer<SluiceException> evict) {
      Holding holding = new Holding(this, evict);
      holdings.add(holding);
      accounts.add(this);
      return holding;
    }

    private synchronized void release(Holding holding) {
      holdings.remove(holding);
      if (holdings.isEmpty()) {
        accounts.remove(this);
      }
    }
  }

  /** A query's state, or its unread results. */
  public final class Holding implements AutoCloseable {
    private final Account account;
    private final Consumer<SluiceException> evict;
    private volatile long bytes;
    private boolean closed;

    private Holding(Account account, Consumer<SluiceException> evict) {
      this.account = account;
      this.evict = evict;
    }

    /** Notes its size. Calls nothing else, so the caller may hold a lock. */
    public synchronized void resize(long newBytes) {
      if (!closed && newBytes != bytes) {
        total.addAndGet(newBytes - bytes);
        bytes = newBytes;
      }
    }

    /** How large it can be before any query is evicted, given what the others hold now. */
    public long room() {
      return limit - total.get() + bytes;
    }

    /** To be called after it has grown, with no lock held: any query may be evicted, this too. */
    public void makeRoom() {
      enforce();
    }

    @Override
    public synchronized void close() {
      resize(0);
      closed = true;
      account.release(this);
    }
  }
}
