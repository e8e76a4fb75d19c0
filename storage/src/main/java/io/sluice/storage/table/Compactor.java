package io.sluice.storage.table;

import static java.util.Objects.requireNonNull;

import io.sluice.core.spi.SluiceException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Flushes a table's rows from the heap to segments and merges those, one piece of work at a time
 * and on another thread. Called on the table's thread, except where it says.
 */
public final class Compactor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Compactor.class);

  /** Up to this size, rows cost a checkpoint less than a file would. */
  public static final long SMALL_BYTES = 256 << 10;

  /** So many merges may go before the next flush, which is enough for them to keep up. */
  private static final int MERGES_PER_FLUSH = 4;

  /** A burst that is larger than so many buffers is written before the table takes more. */
  private static final int MOST_BUFFERS_SEALED = 3;

  private static final Duration FLUSH_RETRY = Duration.ofSeconds(1);
  private static final Duration MERGE_RETRY = Duration.ofMinutes(1);

  private record Job(
      List<? extends RowRun> runs, boolean flushes, CompletableFuture<Rewrite> result) {}

  private final SortedTable table;
  private final TableStore store;
  private final String owner;
  private final Runnable wake;
  private @Nullable Job job;
  private int mergesDue;
  private boolean mayMerge = true;
  private boolean isLarge;

  // Each is done when the pause after a failure is over.
  private CompletableFuture<?> flushPause = CompletableFuture.completedFuture(true);
  private CompletableFuture<?> mergePause = flushPause;

  private volatile @Nullable String fault;

  /**
   * Does nothing until {@link #maintain} is called.
   *
   * @param owner names the folder of the segments
   * @param wake asks, from any thread, for a call of {@link #maintain}
   */
  public Compactor(SortedTable table, TableStore store, String owner, Runnable wake) {
    this.table = table;
    this.store = store;
    this.owner = owner;
    this.wake = wake;
  }

  /** Takes over the work that is done, and begins the next. It does not wait. */
  public void maintain() {
    if (job != null && job.result.isDone()) {
      finish(job);
      job = null;
    }
    if (table.bytes() > SMALL_BYTES) {
      countAsLarge();
    }
    if (table.sealed() == null) {
      fault = null;
      if (isFull()) {
        table.seal();
      }
    }
    if (job == null) {
      beginNext();
    }
  }

  /** Gives the table a share of the heap for buffers, which makes the others' smaller. */
  public void countAsLarge() {
    if (!isLarge) {
      isLarge = true;
      store.largeTables.incrementAndGet();
    }
  }

  /** Flushes the rows that later checkpoints would write again unchanged. */
  public void noteCheckpoint() {
    HeapRows fresh = table.fresh();
    if (table.sealed() == null
        && fresh.bytes() - fresh.removedBytes() > SMALL_BYTES
        && fresh.isMostlyAtRest()) {
      table.seal();
      maintain();
    }
    fresh.noteCheckpoint();
  }

  /** Whether the table should take no more rows until the next wake. */
  public boolean isCrowded() {
    HeapRows sealed = table.sealed();
    return sealed != null
        && (isFull() || sealed.bytes() > MOST_BUFFERS_SEALED * store.bufferBytes());
  }

  /** Why rows cannot be flushed. It goes on trying. Safe on any thread. */
  public Optional<String> fault() {
    return Optional.ofNullable(fault);
  }

  /** Closes the table too. */
  @Override
  public void close() {
    if (job != null) {
      var unused = job.result.thenAccept(Rewrite::close);
      job = null;
    }
    if (isLarge) {
      isLarge = false;
      store.largeTables.decrementAndGet();
    }
    table.close();
  }

  /**
   * Rows that are replaced all the time stay for as long as they fit, as they are found sooner
   * there.
   */
  private boolean isFull() {
    HeapRows fresh = table.fresh();
    return fresh.bytes() - fresh.removedBytes() > store.bufferBytes()
        || (fresh.size() >= Rewrite.SEGMENT_ROWS && !fresh.isSearched());
  }

  private void beginNext() {
    HeapRows sealed = flushPause.isDone() ? table.sealed() : null;
    mayMerge |= table.takeSparseness();
    if (mayMerge && mergePause.isDone() && (sealed == null || mergesDue > 0)) {
      List<SegmentRows> empty =
          table.segments().stream().filter(segment -> segment.size() == 0).toList();
      if (!empty.isEmpty()) {
        table.replace(empty, List.of());
      }
      List<SegmentRows> chosen = MergePolicy.choose(table.segments(), store);
      mayMerge = !chosen.isEmpty();
      if (mayMerge) {
        mergesDue--;
        begin(chosen, false);
        return;
      }
    }
    if (sealed != null) {
      mergesDue = MERGES_PER_FLUSH;
      begin(List.of(sealed), true);
    }
  }

  private void begin(List<? extends RowRun> runs, boolean flushes) {
    List<TablePart> sources = runs.stream().<TablePart>map(RowRun::snapshot).toList();
    TableSnapshot files = table.snapshot();
    CompletableFuture<Rewrite> result =
        store.inBackground(() -> new Rewrite(table.layout, sources, store, owner));
    job = new Job(runs, flushes, result);
    var unused =
        result.whenComplete(
            (done, failure) -> {
              files.close();
              wake.run();
            });
  }

  private void finish(Job done) {
    try (Rewrite rewrite = done.result.join()) {
      if (table.has(done.runs)) {
        table.replace(done.runs, rewrite.catchUp(table.layout, done.runs, store));
      }
      mayMerge = true;
    } catch (CompletionException e) {
      Throwable cause = requireNonNull(e.getCause());
      String reason = cause instanceof SluiceException ? cause.getMessage() : cause.toString();
      if (!(cause instanceof CancellationException) && !(done.flushes && fault != null)) {
        LOG.warn(
            "The rows of {} cannot be {} for now: {}",
            owner,
            done.flushes ? "stored" : "merged",
            reason);
      }
      if (done.flushes) {
        fault = reason;
        flushPause = pause(FLUSH_RETRY);
      } else {
        mergePause = pause(MERGE_RETRY);
      }
    }
  }

  private CompletableFuture<?> pause(Duration length) {
    CompletableFuture<Boolean> over =
        new CompletableFuture<Boolean>()
            .completeOnTimeout(true, length.toMillis(), TimeUnit.MILLISECONDS);
    var unused = over.thenRun(wake);
    return over;
  }
}
