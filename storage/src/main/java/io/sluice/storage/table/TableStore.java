package io.sluice.storage.table;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Ints;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.ValueSizes;
import io.sluice.storage.segment.Segment;
import io.sluice.storage.segment.SegmentFile;
import io.sluice.storage.segment.SegmentStore;
import java.util.BitSet;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * What the tables of one engine share: segments, heap, threads and a cache. Safe for many threads.
 */
public final class TableStore implements AutoCloseable {
  private static final long MOST_BUFFERED_BYTES = 64 << 20;
  private static final long MOST_SEGMENT_BYTES = 12 << 20;
  private static final long HEAP_PER_REWRITE = 512 << 20;
  private static final int BYTES_PER_PAGE = 200;

  private record PageKey(SegmentFile file, int column, int page) {}

  private record CachedPage(Column values, long bytes) {}

  final SegmentStore segments;
  final boolean isInHeap;

  /** The tables that share {@link #bytesOfAll}. */
  final AtomicInteger largeTables = new AtomicInteger();

  private final long bytesOfOne;
  private final long bytesOfAll;
  private final Executor threads;

  /** A rewrite holds all its rows in the heap. */
  private final int mostRewrites =
      Ints.constrainToRange(
          (int) (Runtime.getRuntime().maxMemory() / HEAP_PER_REWRITE),
          1,
          Runtime.getRuntime().availableProcessors());

  private final Semaphore rewrites = new Semaphore(mostRewrites, true);
  private final Cache<PageKey, CachedPage> pages;
  private volatile boolean closed;

  /**
   * Sizes its buffers to fit in the limits on the state of queries.
   *
   * @param isInHeap whether the segments are, and so count against those limits
   * @param bytesOfOne the heap that one query may hold
   * @param bytesOfAll the heap that all may hold together
   * @param threads may wait for the disk
   */
  public TableStore(
      SegmentStore segments, boolean isInHeap, long bytesOfOne, long bytesOfAll, Executor threads) {
    this.segments = segments;
    this.isInHeap = isInHeap;
    this.bytesOfOne = bytesOfOne;
    this.bytesOfAll = bytesOfAll;
    this.threads = threads;
    this.pages =
        CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 16))
            .<PageKey, CachedPage>weigher(
                (key, page) -> Ints.saturatedCast(BYTES_PER_PAGE + page.bytes))
            .build();
  }

  /** How much a table gathers in the heap before it writes a segment. */
  public long bufferBytes() {
    long share = bytesOfAll / 8 / Math.max(1, largeTables.get());
    return Math.min(MOST_BUFFERED_BYTES, Math.min(bytesOfOne / 16, share));
  }

  /** Returns once no table writes any more. */
  @Override
  public void close() {
    closed = true;
    rewrites.acquireUninterruptibly(mostRewrites);
    rewrites.release(mostRewrites);
    pages.invalidateAll();
  }

  /** The heap that the rows of a full segment take. */
  long segmentBytes() {
    return Math.min(MOST_SEGMENT_BYTES, bytesOfOne / 8);
  }

  /** Runs the work on another thread, in its turn. */
  <T> CompletableFuture<T> inBackground(Supplier<T> work) {
    return CompletableFuture.supplyAsync(
        () -> {
          rewrites.acquireUninterruptibly();
          try {
            if (closed) {
              throw new CancellationException("The engine is stopping");
            }
            return work.get();
          } finally {
            rewrites.release();
          }
        },
        threads);
  }

  /** A decoded page, which lookups of neighbouring keys find again. */
  Column page(Segment segment, int column, int page) {
    PageKey key = new PageKey(segment.file(), column, page);
    CachedPage known = pages.getIfPresent(key);
    if (known != null) {
      return known.values;
    }
    CachedPage read = standalone(segment.readPage(column, page, null, 0), segment.rowsOf(page));
    pages.put(key, read);
    return read.values;
  }

  /** A page of ids would keep its whole dictionary, long after that has left its own cache. */
  private static CachedPage standalone(Column values, int rows) {
    if (!(values instanceof ObjectColumn objects) || objects.dictionary() == null) {
      return new CachedPage(values, values.estimateBytes(rows));
    }
    long bytes = (long) Integer.BYTES * rows;
    BitSet counted = new BitSet();
    for (int row = 0; row < rows; row++) {
      if (!counted.get(objects.ids()[row])) {
        counted.set(objects.ids()[row]);
        bytes += ValueSizes.estimate(objects.get(row));
      }
    }
    return new CachedPage(new ObjectColumn(objects.values(), objects.nulls()), bytes);
  }
}
