package io.sluice.engine.memory;

import io.sluice.core.spi.SluiceException;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Adds up what all queries hold. While the sum is over the limit, it evicts the largest holding of
 * the first {@link Rank} that holds much. Safe for many threads.
 */
public final class MemoryBudget {
  /**
   * A rank that holds less than one part in so many of the limit is passed over. Its queries are
   * not the cause, and a reader that keeps up always has a few rows in flight.
   */
  private static final int SPARED_SHARE = 16;

  /** What is held, in the order in which it is given up. */
  public enum Rank {
    /** Rows of lookup tables that can be fetched again. They are dropped, and no query fails. */
    CACHE(""),
    UNREAD_ROWS("the one with the most unread rows"),
    CLIENT_QUERY("the largest of the clients' queries"),
    DURABLE_QUERY("the largest view or standing query"),
    /** The rows of stored tables, which are never given up. */
    TABLE("");

    private final String victim;

    Rank(String victim) {
      this.victim = victim;
    }
  }

  private final Settings settings;
  private final long limit;
  private final AtomicLong total = new AtomicLong();
  private final Set<Holding> all = ConcurrentHashMap.newKeySet();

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

  /** To be called after a holding has grown, with no lock held: any query may be evicted. */
  public void makeRoom() {
    while (room() < 0 && evictOne()) {
      // One may not be enough.
    }
  }

  private boolean evictOne() {
    Holding victim;
    List<Holding> evicted;
    long bytes;
    synchronized (this) {
      victim = room() < 0 ? victim() : null;
      if (victim == null) {
        return false;
      }
      evicted = victim.rank == Rank.CACHE ? List.of(victim) : List.copyOf(victim.account.holdings);
      bytes = evicted.stream().mapToLong(holding -> holding.bytes).sum();
      evicted.forEach(victim.rank == Rank.CACHE ? cache -> cache.resize(0) : Holding::close);
    }
    SluiceException error =
        new EvictedException(
            "What all queries hold passed %s, and this query was stopped as %s, with %,d KiB. Read faster, keep less state, run fewer queries, or give the gateway more heap"
                .formatted(
                    settings.describe(Setting.MAX_QUERY_MEMORY), victim.rank.victim, bytes >> 10),
            bytes);
    evicted.forEach(holding -> holding.evict.accept(error));
    return true;
  }

  private @Nullable Holding victim() {
    for (Rank rank : EnumSet.range(Rank.CACHE, Rank.DURABLE_QUERY)) {
      List<Holding> ranked = all.stream().filter(holding -> holding.rank == rank).toList();
      long spared = rank == Rank.CACHE ? 0 : limit / SPARED_SHARE;
      if (ranked.stream().mapToLong(holding -> holding.bytes).sum() > spared) {
        return Collections.max(ranked, Comparator.comparingLong(holding -> holding.bytes));
      }
    }
    return null;
  }

  /**
   * What one query holds, all of which goes if the query is evicted. Its results may outlast it.
   */
  public final class Account {
    private final List<Holding> holdings = new CopyOnWriteArrayList<>();

    private Account() {}

    /**
     * Adds one thing that takes memory.
     *
     * @param evict frees it without blocking, and tells the reader why
     */
    public Holding hold(Rank rank, Consumer<SluiceException> evict) {
      Holding holding = new Holding(this, rank, evict);
      holdings.add(holding);
      all.add(holding);
      return holding;
    }
  }

  /** A query's state, its caches, or its unread results. */
  public final class Holding implements AutoCloseable {
    private final Account account;
    private final Rank rank;
    private final Consumer<SluiceException> evict;
    private volatile long bytes;
    private boolean closed;

    private Holding(Account account, Rank rank, Consumer<SluiceException> evict) {
      this.account = account;
      this.rank = rank;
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
      return MemoryBudget.this.room() + bytes;
    }

    /** As {@link MemoryBudget#makeRoom}. */
    public void makeRoom() {
      MemoryBudget.this.makeRoom();
    }

    @Override
    public synchronized void close() {
      resize(0);
      closed = true;
      account.holdings.remove(this);
      all.remove(this);
    }
  }
}
