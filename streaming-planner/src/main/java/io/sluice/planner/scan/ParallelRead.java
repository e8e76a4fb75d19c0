package io.sluice.planner.scan;

import com.google.common.base.Throwables;
import com.google.common.collect.Iterators;
import io.sluice.core.batch.Batch;
import io.sluice.core.scan.Split;
import io.sluice.core.work.Computation;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One reading of a {@link ScanStream}. The query's thread takes the splits in order, a morsel at a
 * time, while helpers read later morsels ahead. A helper never waits: it leaves when enough has
 * been read ahead or another query wants its processor, and is called again when there is room.
 *
 * <p>Its monitor guards all fields that change.
 */
final class ParallelRead {
  /** Read before any helper is called, so that a small query pays no hand-over. */
  private static final long ROWS_ALONE = 1 << 16;

  private static final long FEWEST_ROWS = 1 << 12;
  private static final long MOST_ROWS = 1 << 18;
  private static final long FEWEST_BYTES = 1 << 16;
  private static final long MOST_BYTES = 1 << 21;
  private static final int MORSELS_PER_THREAD = 2;
  private static final long STOP_CHECK_MILLIS = 100;

  /** Of the query's memory, one part in so many may be read ahead. */
  private static final int SHARE_OF_MEMORY = 8;

  private final ScanStream stream;
  private final ScanHost host;
  private final Consumer<Batch> output;
  private final LeafSplits leaves;
  private final Computation helping;
  private final Deque<Morsel> ahead = new ArrayDeque<>();

  /** Those of them that have been read, with the bytes that they count as. */
  private final Map<Morsel, Long> ready = new HashMap<>();

  private int mostAhead;
  private long morselBytes;
  private long morselRows = ROWS_ALONE;
  private long bytesAhead;
  private int helpers;

  /** What has stopped a helper outside a morsel's own work, and may have lost rows. */
  private @Nullable Throwable failure;

  ParallelRead(ScanStream stream, List<Split> parts, Consumer<Batch> output) {
    this.stream = stream;
    this.host = stream.host();
    this.output = output;
    leaves = new LeafSplits(parts, stream.filter());
    helping = new Computation(host::countValues);
  }

  void read() {
    Consumer<Batch> steps = stream.chain(host, output);
    take().deliver(steps);
    try {
      for (Morsel next = next(); next != null; next = next()) {
        callHelpers();
        host.checkAlive();
        next.deliver(steps);
      }
    } finally {
      dismissHelpers();
    }
  }

  /** The morsel whose turn it is. While a helper has that, this thread reads a later one. */
  private @Nullable Morsel next() {
    while (true) {
      Morsel later;
      synchronized (this) {
        if (failure != null) {
          Throwables.throwIfUnchecked(failure);
        }
        if (ahead.isEmpty()) {
          return leaves.hasMore() ? take() : null;
        }
        Long bytes = ready.remove(ahead.getFirst());
        if (bytes != null) {
          count(-bytes);
          return ahead.removeFirst();
        }
        later = takeAhead();
        if (later == null) {
          awaitHelper();
        }
      }
      if (later == null) {
        host.checkAlive();
      } else {
        readAhead(later);
      }
    }
  }

  private synchronized void callHelpers() {
    if (!leaves.hasMore()) {
      return;
    }
    if (mostAhead == 0) {
      long bytes = host.memoryAllowance() / SHARE_OF_MEMORY;
      mostAhead = (int) Math.min(MORSELS_PER_THREAD * (host.helpers() + 1L), bytes / FEWEST_BYTES);
      morselBytes = Math.min(MOST_BYTES, bytes / Math.max(1, mostAhead));
    }
    while (helpers < host.helpers() && hasRoom() && host.tryHelp(() -> helping.run(this::help))) {
      helpers++;
    }
  }

  private void help() {
    try {
      for (Morsel morsel = takeAhead();
          morsel != null;
          morsel = host.isContended() ? null : takeAhead()) {
        readAhead(morsel);
      }
    } catch (RuntimeException | Error e) {
      fail(e);
    } finally {
      synchronized (this) {
        helpers--;
        notifyAll();
      }
    }
  }

  private void readAhead(Morsel morsel) {
    finish(morsel, morsel.readAhead(stream, output, morselBytes()));
  }

  private synchronized void fail(Throwable cause) {
    failure = cause;
  }

  private synchronized long morselBytes() {
    return morselBytes;
  }

  /**
   * A morsel that was not read whole leaves its rest to the query's thread, so the next is smaller.
   */
  private synchronized void finish(Morsel morsel, boolean whole) {
    long bytes = morsel.bytes();
    ready.put(morsel, bytes);
    count(bytes);
    if (!whole) {
      morselRows = Math.max(FEWEST_ROWS, morselRows / 2);
    } else if (bytes < morselBytes / 4) {
      morselRows = Math.min(MOST_ROWS, morselRows * 2);
    }
    notifyAll();
  }

  private synchronized @Nullable Morsel takeAhead() {
    if (!hasRoom() || !leaves.hasMore()) {
      return null;
    }
    try {
      Morsel morsel = take();
      ahead.addLast(morsel);
      return morsel;
    } catch (RuntimeException | Error e) {
      // Noted before the monitor is free, as the query would go on without the leaves.
      fail(e);
      throw e;
    }
  }

  private boolean hasRoom() {
    return ahead.size() < mostAhead && bytesAhead < mostAhead * morselBytes;
  }

  private synchronized Morsel take() {
    List<Split> splits = leaves.take(morselRows);
    return new Morsel(
        host, () -> Iterators.concat(Iterators.transform(splits.iterator(), stream::batches)));
  }

  /** Returns once no helper reads, since the query may then close what they read. */
  private synchronized void dismissHelpers() {
    mostAhead = 0;
    helping.stop();
    while (helpers > 0) {
      awaitHelper();
    }
    count(-bytesAhead);
  }

  private void count(long bytes) {
    bytesAhead += bytes;
    host.countReadAhead(bytes);
  }

  /** Lets go of the monitor until a helper has finished a morsel or left, or for a moment. */
  @SuppressWarnings("WaitNotInLoop") // Both callers loop.
  private void awaitHelper() {
    try {
      wait(STOP_CHECK_MILLIS);
    } catch (InterruptedException e) {
      // A query is stopped by a flag, and a helper's morsel ends soon.
    }
  }
}
