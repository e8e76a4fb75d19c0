package io.sluice.engine.table;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import java.util.concurrent.atomic.AtomicLong;

/** Bounds the changes that open transactions hold in the heap. Safe for many threads. */
final class TransactionMemory {
  /** All open transactions together may hold as much as so many of the largest. */
  private static final int LARGEST_AT_ONCE = 2;

  private final Settings settings;
  private final AtomicLong pendingBytes = new AtomicLong();

  TransactionMemory(Settings settings) {
    this.settings = settings;
  }

  /**
   * Whether a transaction that holds so much may hold more. If so, that counts until it is
   * released.
   */
  boolean reserve(long held, long more) {
    long most = mostBytesOfOne();
    boolean fits = held + more <= most && pendingBytes.get() + more <= LARGEST_AT_ONCE * most;
    pendingBytes.addAndGet(fits ? more : 0);
    return fits;
  }

  long mostBytesOfOne() {
    return settings.number(Setting.MAX_TRANSACTION_SIZE);
  }

  void release(long bytes) {
    pendingBytes.addAndGet(-bytes);
  }

  SluiceException tooLarge() {
    return new SluiceException(
        ErrorCode.LIMIT_EXCEEDED,
        "The transaction's changes outgrow %s, or those of all open transactions twice that. Commit in smaller steps; only one that writes nothing but a single table, which no continuous query or view follows, can be of any size"
            .formatted(settings.describe(Setting.MAX_TRANSACTION_SIZE)));
  }
}
